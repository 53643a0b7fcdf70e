#include "core/output/finisher.hpp"

#include <algorithm>

#include "core/align/sketch.hpp"
#include "core/io/written_formats.hpp"
#include "core/stack/result.hpp"
#include "core/steps/own_finish.hpp"

namespace cairn {
namespace {

constexpr double kDarkMedian = 0.02;
/// The limit for a picture with little in it that is bright.
constexpr double kDarkSky = 0.05;

/// A planet or a cell on black is as bright as it should be, and a stretch would burn it out.
bool shows_something_bright(const Levels& levels, double white) {
  return levels.highlight > 0.4 * white;
}

/// A dim planet only needs more exposure. A sky's stretch would burn it out, and bring up the noise around
/// it.
std::optional<ToneCurve> curve_for_lone_body(const Image& image, const std::stop_token& stop) {
  const Levels levels = measure_levels(image);
  if (levels.specimen || levels.highest <= levels.median || !align::sketch_frame(image, stop).lone_body)
    return std::nullopt;
  return ToneCurve{levels.median, levels.highest, 0.5, levels.linear};
}

void add_to_history(Metadata& metadata, const std::string& step) {
  metadata.history += (metadata.history.empty() ? "" : ", then ") + step;
}

}  // namespace

SampleType saved_depth(const Output& output, SampleType gained) {
  const std::optional<FileFormat> format = output_format(output.path);
  if (!format) {
    throw UsageError("Cairn cannot tell a format that it writes from the name " + output.path.string(),
                     "End it in " + describe_written_extensions() + ".");
  }
  const SampleType deepest = deepest_type(*format);
  const SampleType depth =
      output.depth.value_or(output.unit_range ? SampleType::f32 : std::min(gained, deepest));
  if (depth > deepest) {
    throw UsageError(std::string(format_name(*format)) + " cannot hold " + describe(depth) + " samples",
                     "Save as TIFF or FITS, or choose a lower depth.");
  }
  if (output.unit_range && depth != SampleType::f32) {
    throw UsageError("The range 0 to 1 needs float samples", "Use --depth 32f, or leave out --unit-range.");
  }
  return depth;
}

Axes saved_axes(const Output& output, const Axes& axes) {
  if (output.page > axes.frames())
    throw Error("There is no page " + std::to_string(output.page) + ": the result has " +
                std::to_string(axes.frames()));
  return output.page > 0 ? Axes() : axes;
}

void make_folder(const std::filesystem::path& folder, const std::string& remedy) {
  std::error_code error;
  std::filesystem::create_directories(folder, error);
  if (error) throw FileError(folder, "the folder cannot be made (" + error.message() + ")", remedy);
}

Levels spanning(std::vector<Levels> images) {
  std::ranges::sort(images, {}, &Levels::median);
  Levels all = images[images.size() / 2];
  for (const Levels& one : images) {
    all.lowest = std::min(all.lowest, one.lowest);
    all.highlight = std::max(all.highlight, one.highlight);
    all.highest = std::max(all.highest, one.highest);
    all.spread = std::max(all.spread, all.median - one.median + one.spread);
    if (!one.sky) all.sky.reset();
    if (!all.sky || !one.sky) continue;
    SkyLevels& sky = *all.sky;
    for (int channel = 0; channel < 3; ++channel) {
      const double below = (sky.background[channel] - one.sky->background[channel]) * sky.gains[channel];
      sky.lowest = std::min(sky.lowest, one.sky->lowest - below);
      sky.highlight = std::max(sky.highlight, one.sky->highlight - below);
      sky.spread = std::max(sky.spread, one.sky->spread + below);
    }
  }
  return all;
}

bool Finisher::applies_curve(const Metadata& metadata) const {
  return output_.stretch || may_stretch_dark() || (metadata.linear && saved_ == SampleType::u8);
}

void Finisher::open(const Axes& axes, FrameSource pages) {
  pages_ = std::move(pages);
  one_page_ = axes.frames() == 1;
  const bool may_stretch = output_.stretch || may_stretch_dark();
  if (takes_floats()) {
    series_.emplace(axes, pages_);
    if (!may_stretch) return;
    const StagedPage lead = stage(series_->lead());
    stretch_ = stretch_for(lead, lead.gauge->levels());
  } else if (may_stretch && axes.frames() > 1) {
    std::vector<Levels> each(axes.frames());
    for (std::int64_t index = 0; index < axes.frames(); ++index) each[index] = measure_levels(*pages_(index));
    stretch_ = stretch_after(edits_, spanning(std::move(each)));
  }
}

StagedPage Finisher::stage(std::int64_t page) {
  return series_->stage(
      page, steps_,
      [this](const auto& work) {
        const Stopwatch watch(runtime_.timings, "edit");
        runtime_.device.run(work);
      },
      runtime_.stop());
}

std::shared_ptr<const Image> Finisher::through_steps(std::int64_t page) {
  const StagedPage staged = stage(page);
  const Stopwatch watch(runtime_.timings, "edit");
  toned_ = staged.sheet.tones == Tones::finished;
  auto result = std::make_shared<Image>();
  const auto make = [&](Backend& backend) {
    *result = make_image(backend, *staged.image, staged.sheet, runtime_.stop());
  };
  // Without passes, the page need not visit a card.
  staged.sheet.passes.empty() ? make(runtime_.device.pool.cpu()) : runtime_.device.run(make);
  for (const Edit& edit : steps_) add_to_history(result->metadata, to_text(edit));
  return result;
}

std::shared_ptr<const Image> Finisher::finish(std::int64_t page) {
  std::shared_ptr<const Image> image = takes_floats() ? through_steps(page) : pages_(page);
  const Stopwatch watch(runtime_.timings, "edit");
  if (toned_ || !may_stretch_dark()) return finished(std::move(image), output_.stretch && !toned_);
  if (!dark_) {
    auto plain = unstretched(image);
    const Levels levels = measure_levels(*plain);
    const double white = opaque_value(saved_);
    dark_ = (levels.median < kDarkMedian * white || levels.faint()) && !shows_something_bright(levels, white);
    if (!*dark_) return plain;
    if (one_page_ && !removes_background(edits_)) {
      if (const auto curve = curve_for_lone_body(*image, runtime_.stop())) stretch_ = curve;
    }
    runtime_.diagnostics.warn(
        {Concern::result, "The result would be nearly black at 8 bits, so it was stretched."});
  }
  return *dark_ ? finished(std::move(image), true) : unstretched(std::move(image));
}

/// Deciding takes the stack at its full depth, from which a sum could not be brought back to its own numbers.
bool Finisher::may_stretch_dark() const {
  return output_.stretch_if_dark && !output_.stretch && saved_ == SampleType::u8 && !keeps_numbers_;
}

/// Changes the depth first and edits then, so that the bits are those of a job that never considered
/// stretching.
std::shared_ptr<const Image> Finisher::unstretched(std::shared_ptr<const Image> image) {
  if (!image->metadata.linear && image->type() != saved_) {
    Converted converted = convert_depth(
        *image, depth_change(white_at(saved_, image->metadata, full_scale(*image)), saved_, false),
        runtime_.stop());
    warn_of_clipping(converted);
    image = std::make_shared<const Image>(std::move(converted.image));
  }
  return finished(std::move(image), false);
}

std::shared_ptr<const Image> Finisher::finished(std::shared_ptr<const Image> image, bool stretch) {
  const double scale = white_at(saved_, image->metadata, full_scale(*image));
  const DepthChange change = depth_change(scale, saved_, output_.unit_range,
                                          keeps_numbers_ && takes_floats() && !toned_ && !stretch);
  const bool curves = stretch || (image->metadata.linear && saved_ == SampleType::u8);
  const bool converts = saved_ != image->type() || change.rescale.divisor != 1;
  if (stretch && !stretch_) stretch_ = stretch_after(edits_, measure_levels(*image));

  // Grey at the old depth would be a second rounding.
  const bool grey_while_converting =
      converts && !curves && image->channels() == 3 && edits_.size() == 1 && edits_.front() == Edit(Grey{});
  std::shared_ptr<Image> result = edits_.empty() || grey_while_converting ? nullptr : edited(*image);
  if (curves || converts) {
    const Image& from = result ? *result : *image;
    Converted converted =
        curves ? convert_through(stretch && stretch_ ? *stretch_ : ToneCurve{0, scale, 0.5, true}, from,
                                 change, runtime_.stop())
        : grey_while_converting ? convert_to_grey(from, change, runtime_.stop())
                                : convert_depth(from, change, runtime_.stop());
    if (!stretch) warn_of_clipping(converted);
    result = std::make_shared<Image>(std::move(converted.image));
  }
  if (result) {
    for (const Edit& edit : edits_) add_to_history(result->metadata, to_text(edit));
    if (stretch) add_to_history(result->metadata, "stretch");
    image = std::move(result);
  }
  warn_if_dark(*image);
  return image;
}

std::shared_ptr<Image> Finisher::edited(const Image& image) {
  auto result = std::make_shared<Image>();
  runtime_.device.run(
      [&](Backend& backend) { *result = apply_edits(backend, image, edits_, runtime_.stop()); });
  return result;
}

void Finisher::warn_of_clipping(const Converted& converted) {
  // Sharpening and saturation take some of a finished picture's samples past the ends, as they are meant to.
  if (toned_) return;
  // Moving pixels overshoots only beside those that were at the ends already.
  const bool only_moved = takes_floats() && std::ranges::all_of(steps_, moves_pixels);
  if (converted.clipped > (only_moved ? converted.image.shape().samples() / 50 : 0))
    runtime_.diagnostics.warn(clipping(converted.clipped, saved_));
}

void Finisher::warn_if_dark(const Image& image) {
  if (toned_ || saved_ != SampleType::u8 || output_.stretch || may_stretch_dark()) return;
  const Levels levels = measure_levels(image);
  const double white = opaque_value(saved_);
  if (levels.median < (levels.faint() ? kDarkSky : kDarkMedian) * white &&
      !shows_something_bright(levels, white))
    runtime_.diagnostics.warn(
        {Concern::result, "The result is nearly black at 8 bits.", {}, Advice::stretch});
}

}  // namespace cairn
