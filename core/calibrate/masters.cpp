#include "core/calibrate/masters.hpp"

#include <fmt/format.h>

#include <array>
#include <cmath>

#include <atomic>
#include "core/calibrate/master_units.hpp"
#include "core/calibrate/stored_order.hpp"
#include "core/catalog/decoder.hpp"
#include "core/cpu/tile_developer.hpp"
#include "core/ops/quantile.hpp"
#include "core/ops/tone.hpp"

namespace cairn {
namespace {

using Paths = std::vector<std::filesystem::path>;

/// The EXIF orientation that reverses the rows.
constexpr int kUpsideDown = 4;

bool is_there(const Image& master) {
  return master.shape().samples() > 0;
}

Recipe master_recipe(const Paths& paths, bool skip_bad) {
  Recipe recipe;
  for (const std::filesystem::path& path : paths) recipe.inputs.push_back({path});
  const bool ready = paths.size() == 1 && open_image(paths.front())->info().axes.frames() == 1;
  recipe.method = ready ? StackMethod::mean : StackMethod::robust;
  recipe.debayer = Debayer::none;
  recipe.skip_bad = skip_bad;
  return recipe;
}

/// Each flat loses its offset before gains are matched, since the offset does not grow with the light.
Recipe flat_recipe(const Calibration& files, bool skip_bad, const Warn& warn) {
  Recipe recipe = master_recipe(files.flats, skip_bad);
  if (recipe.method != StackMethod::robust && !(files.biases.empty() && files.flat_darks.empty())) {
    const Metadata flat = open_image(files.flats.front())->info().metadata;
    if (says_it_is_corrected(flat)) return recipe;
    if (flat.frame_count.value_or(1) > 1 && flat.history.empty()) {
      warn("The bias or flat-dark was subtracted from the master flat " + files.flats.front().string() +
           ". If the program that stacked it did so already, the corners now come out a little too bright.");
    }
  }
  if (recipe.method == StackMethod::robust) recipe.normalize = Normalize::gain;
  recipe.calibration.darks = files.flat_darks;
  if (files.flat_darks.empty()) recipe.calibration.biases = files.biases;
  return recipe;
}

/// The sum and the number of one plane's finite samples, for each colour, which is 0 without a mosaic.
struct ColourTotals {
  std::array<double, 3> sums{};
  std::array<std::int64_t, 3> counts{};

  /// Each colour's are added in their order, which decides the last bit.
  void add_row(std::span<const float> row, const std::uint8_t* colours, int period) {
    if (period == 2 && colours[0] != colours[1]) return add_pairs(row, colours[0], colours[1]);
    for (int phase = 0; const float sample : row) {
      if (std::isfinite(sample)) sums[colours[phase]] += sample;
      counts[colours[phase]] += static_cast<int>(std::isfinite(sample));
      phase = phase + 1 == period ? 0 : phase + 1;
    }
  }

  /// The same with both sums in registers.
  void add_pairs(std::span<const float> row, int even, int odd) {
    std::array<double, 2> own{sums[even], sums[odd]};
    std::array<std::int64_t, 2> found{};
    const auto add = [&](int phase, float sample) {
      own[phase] += std::isfinite(sample) ? sample : 0;
      found[phase] += static_cast<int>(std::isfinite(sample));
    };
    for (std::size_t x = 0; x < row.size(); x += 2) {
      add(0, row[x]);
      if (x + 1 < row.size()) add(1, row[x + 1]);
    }
    std::tie(sums[even], sums[odd]) = std::tuple(own[0], own[1]);
    counts[even] += found[0];
    counts[odd] += found[1];
  }
};

void divide_by_mean(Runtime& runtime, Image& flat, const Mosaic& mosaic, const std::filesystem::path& path) {
  std::atomic<std::int64_t> dead = 0;
  const auto colours_of = [&](std::int64_t y) {
    return &mosaic.colours.at(y % mosaic.period * mosaic.period);
  };
  for (int channel = 0; channel < flat.channels(); ++channel) {
    const auto row = [&](std::int64_t y) {
      return flat.plane<float>(channel).subspan(y * flat.width(), flat.width());
    };
    ColourTotals totals;
    for (std::int64_t y = 0; y < flat.height(); ++y) {
      throw_if_cancelled(runtime.stop());
      totals.add_row(row(y), colours_of(y), mosaic.period);
    }
    std::array<double, 3> means{};
    for (std::size_t colour = 0; colour < means.size(); ++colour) {
      if (totals.counts[colour] == 0 && totals.counts != decltype(totals.counts){}) continue;
      if (totals.sums[colour] <= 0) {
        throw FileError(path, "the flat holds no light once its bias or flat-dark is subtracted",
                        "Check that these are the flats, and that they have not been corrected already.");
      }
      means[colour] = totals.sums[colour] / static_cast<double>(totals.counts[colour]);
    }
    runtime.workers.in_parallel(flat.height(), [&](std::int64_t y) {
      const std::uint8_t* const colours = colours_of(y);
      std::int64_t unlit = 0;
      for (int phase = 0; float& sample : row(y)) {
        const bool lit = sample > 0 && std::isfinite(sample);
        unlit += static_cast<int>(!lit);
        sample = lit ? static_cast<float>(sample / means[colours[phase]]) : missing_float();
        phase = phase + 1 == mosaic.period ? 0 : phase + 1;
      }
      if (unlit > 0) dead += unlit;
    });
  }
  if (dead > 0) {
    runtime.diagnostics.warn({Concern::calibration, "The flat holds no light in " + with_commas(dead.load()) +
                                                        (dead == 1 ? " sample" : " samples") +
                                                        ", which cannot be corrected and count as missing."});
  }
}

/// All but a five-hundredth of a master's samples, such as its hot pixels, lie below this.
double top_of(const Image& master) {
  constexpr std::size_t kSamples = 50'000;
  const std::span<const float> samples = master.samples<float>();
  std::vector<float> values;
  for (std::size_t i = 0; i < samples.size(); i += samples.size() / kSamples | 1) {
    if (std::isfinite(samples[i])) values.push_back(samples[i]);
  }
  return values.empty() ? 0 : quantile(values, 0.998);
}

/// Nothing for a damaged one, which is dealt with when its turn comes.
std::optional<Image> decoded_light(const Frame& frame, const std::stop_token& stop) {
  try {
    return open_frame(frame)->read(frame.page, {}, stop);
  } catch (const FileError&) {
    return std::nullopt;
  }
}

std::optional<Image> first_decoded_light(const Lights& lights, const std::stop_token& stop) {
  for (const Frame& frame : lights.frames) {
    if (std::optional<Image> light = decoded_light(frame, stop)) return light;
  }
  return std::nullopt;
}

/// bias + (dark − bias) × ratio. A dark far below the bias has lost it already, as PixInsight's may have.
void scale_dark(Image& dark, const Image& bias, double ratio) {
  const double bias_gain = full_scale(dark) / full_scale(bias);
  const double bias_level = typical_sample(bias) * bias_gain;
  const bool holds_bias = !(bias_level > 0.001 * full_scale(dark) && typical_sample(dark) < 0.5 * bias_level);
  const std::span<const float> offsets = bias.samples<float>();
  const std::span<float> samples = dark.samples<float>();
  for (std::size_t i = 0; i < samples.size(); ++i) {
    const double offset = offsets[i] * bias_gain;
    samples[i] = settled(static_cast<float>(offset + (samples[i] - (holds_bias ? offset : 0)) * ratio));
  }
}

}  // namespace

Masters::Masters(const Calibration& given, const Lights& lights, bool skip_bad, Runtime& runtime,
                 const Stack& stack)
    : guessed_scale_(lights.guessed_scale) {
  const std::stop_token stop = runtime.stop();
  const Warn warn = runtime.diagnostics.warner(Concern::calibration);
  const CheckedCalibration checked = check_calibration(given, lights, skip_bad, runtime);
  const Calibration& files = checked.files;
  const FileInfo first = open_frame(lights.frames.front())->info();
  const std::optional<Mosaic> mosaic = mosaic_of(first.shape, first.metadata, lights.debayer);
  const int upright = orientation_of(first.metadata);
  lights_are_fits_ = first.metadata.fits.has_value();

  const auto laid_as_lights = [&](const std::string& name, const Recipe& recipe) {
    const FileInfo file = open_image(recipe.inputs.front().path)->info();
    Image master = stack(name, recipe);
    if (!store_rows_alike(first, file)) return master;
    orientation_ = upright;
    return reoriented(std::move(master), orientation_of(file.metadata), upright, stop);
  };
  if (!files.flats.empty()) flat_ = laid_as_lights("flats", flat_recipe(files, skip_bad, warn));

  const bool has_darks = !files.darks.empty();
  if (const Paths& paths = has_darks ? files.darks : files.biases; !paths.empty()) {
    std::optional<Image> light = first_decoded_light(lights, stop);
    if (const int own = light ? orientation_of(light->metadata) : upright; own != upright)
      light = reoriented(std::move(*light), own, upright, stop);
    const auto in_units_of_lights = [&](const std::string& name, const Paths& of) {
      Image master = laid_as_lights(name, master_recipe(of, skip_bad));
      if (light) adopt_units(master, open_image(of.front())->info(), of.front(), *light);
      return master;
    };
    dark_ = in_units_of_lights(has_darks ? "darks" : "bias frames", paths);
    if (checked.dark_scale)
      scale_dark(dark_, in_units_of_lights("bias frames", files.biases), *checked.dark_scale);
    if (has_darks) hot_pixels_ = HotPixels(dark_, mosaic, stop);
    if (light && turn_dark_to_fit(*light, mosaic, stop)) {
      const auto convention = [](const Paths& of) {
        const FileInfo file = open_image(of.front())->info();
        return std::tuple(file.format, orientation_of(file.metadata), file.shape.type);
      };
      const bool flat_too = is_there(flat_) && convention(files.flats) == convention(paths);
      if (flat_too) flat_ = reoriented(std::move(flat_), 1, kUpsideDown, stop);
      warn("The hot pixels of the dark " + paths.front().string() +
           " show that it lies upside down against the lights, so it was flipped" +
           (flat_too ? ", and so was the flat, which is saved as it is." : "."));
    }
    if (light) warn_of_bright_dark(lights, *light, paths.front(), has_darks ? "dark" : "bias", runtime);
    dark_top_ = top_of(dark_);
  }
  if (is_there(flat_)) {
    divide_by_mean(runtime, flat_, mosaic.value_or(Mosaic()), files.flats.front());
    flat_top_ = std::max(1.0, top_of(flat_));
    flat_samples_ = hold_in_memory(flat_image_, true);
  }
  if (is_there(dark_)) dark_samples_ = hold_in_memory(dark_image_, true);
}

double Masters::scale_of(const Image& light) const {
  const bool records_none = light.type() == SampleType::f32 && !light.metadata.full_scale;
  return records_none && guessed_scale_ ? *guessed_scale_ : full_scale(light);
}

float Masters::dark_gain_for(double scale) const {
  return static_cast<float>(is_there(dark_) ? scale / full_scale(dark_) : 1);
}

/// Programs disagree on which way up FITS rows lie, and not all of them say.
bool Masters::turn_dark_to_fit(const Image& light, const std::optional<Mosaic>& mosaic,
                               const std::stop_token& stop) {
  if (light.width() != dark_.width() || light.height() != dark_.height() ||
      light.channels() != dark_.channels())
    return false;
  const float gain = dark_gain_for(scale_of(light));
  const double as_it_is = hot_pixels_.share_seen_in(light, gain, false).value_or(1);
  const double flipped = hot_pixels_.share_seen_in(light, gain, true).value_or(0);
  // Noise in the light lifts up to a third of any samples above their neighbours.
  if (flipped < 0.7 || as_it_is > flipped / 2) return false;
  dark_ = reoriented(std::move(dark_), 1, kUpsideDown, stop);
  hot_pixels_ = HotPixels(dark_, mosaic, stop);
  return true;
}

void Masters::warn_of_bright_dark(const Lights& lights, const Image& first, const std::filesystem::path& path,
                                  const std::string& name, Runtime& runtime) const {
  const double scale = scale_of(first);
  const double dark = typical_sample(dark_) * dark_gain_for(scale);
  // A sky that adds next to nothing may come out a little below a dark that was a little warmer.
  const auto is_below = [&](double level) { return level < dark - 0.1 * std::abs(dark) - 2e-4 * scale; };
  const double level = typical_sample(first);
  if (!is_below(level)) return;
  // The first light may just be a black frame.
  const std::optional<Image> other = decoded_light(lights.frames[lights.frames.size() / 2], runtime.stop());
  if (other && !is_below(typical_sample(*other))) return;
  runtime.diagnostics.warn(
      {Concern::calibration, fmt::format("The {} {} is brighter than the lights, at {:.5g} against {:.5g}, "
                                         "so the result is mostly negative. "
                                         "It may have other units, another offset or a light leak.",
                                         name, path.string(), dark, level)});
}

Undeveloped Masters::calibrate(const std::shared_ptr<const Image>& light, Metadata& metadata,
                               const std::filesystem::path& path, const std::stop_token& stop) const {
  const int own = orientation_of(light->metadata);
  if (orientation_.value_or(own) == own || light->metadata.fits.has_value() != lights_are_fits_)
    return calibrate_as_it_lies(light, metadata, path, stop);
  const auto turned = std::make_shared<const Image>(reoriented(light->clone(), own, *orientation_, stop));
  Image calibrated = cpu::develop_whole(calibrate_as_it_lies(turned, metadata, path, stop), stop);
  return Undeveloped::plain(
      std::make_shared<const Image>(reoriented(std::move(calibrated), *orientation_, own, stop)));
}

Undeveloped Masters::calibrate_as_it_lies(const std::shared_ptr<const Image>& light, Metadata& metadata,
                                          const std::filesystem::path& path,
                                          const std::stop_token& stop) const {
  const Shape shape{light->width(), light->height(), light->channels(), SampleType::f32};
  for (const Image* master : {&dark_, &flat_}) {
    if (is_there(*master) && master->shape() != shape) {
      throw FileError(path, "before demosaicing and turning it is " + describe(shape) +
                                ", but the calibration frames are " + describe(master->shape()));
    }
  }
  const double scale = scale_of(*light);
  Undeveloped frame{Undeveloped::plain(light).samples, dark_samples_, flat_samples_, dark_gain_for(scale)};
  frame.repairs = hot_pixels_.repairs_for(frame, scale, stop);
  metadata.full_scale = scale;
  if (std::optional<double>& top = metadata.saturation)
    top = std::max(*top - dark_top_ * frame.dark_gain, *top / 2) / flat_top_;
  return frame;
}

}  // namespace cairn
