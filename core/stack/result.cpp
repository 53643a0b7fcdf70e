#include "core/stack/result.hpp"

#include <algorithm>

#include "core/io/carry_over.hpp"
#include "core/ops/host_planes.hpp"
#include "core/output/finisher.hpp"

namespace cairn {
namespace {

/// Sky coordinates hold for the reference's pixels only.
std::optional<FitsHeader> header_of(const Frame& reference, Debayer debayer) {
  try {
    const auto reader = open_image(reference.path);
    return developed_metadata(reader->info().shape, reader->info().metadata, debayer).fits;
  } catch (const FileError&) {
    return std::nullopt;
  }
}

}  // namespace

SampleType gained_depth(StackMethod method, SampleType frames) {
  if (method == StackMethod::min || method == StackMethod::max) return frames;
  const bool floats =
      method == StackMethod::sum || method == StackMethod::stddev || frames == SampleType::f32;
  return floats ? SampleType::f32 : SampleType::u16;
}

ChooseDepth viewing_depth(StackMethod method, SampleType frames) {
  return [=](const Admission& records) {
    return StackDepth{records.frames() == 1 ? frames : gained_depth(method, frames)};
  };
}

StackResult::StackResult(JobLog& log, const Catalog& batch, const Plan& plan, const Admission& records,
                         const ChooseDepth& choose_depth, std::optional<double> guessed_scale)
    : log_(log), area_(plan.area), channels_(plan.shape.channels) {
  if (records.frames() == 0 && batch.stacks.size() == 1) throw_no_frames(log.report());
  if (records.frames() == 0) {
    throw FileError(plan.reference.path,
                    "page " + std::to_string(plan.reference.page + 1) +
                        " and all others of its stack are bad, so the result would lack a page");
  }
  const StackMethod method = log.recipe().method;
  const StackDepth depth = choose_depth(records);
  full_scale_ = batch.shape.type == SampleType::f32 ? records.scales().shared(log, guessed_scale)
                                                    : opaque_value(batch.shape.type);
  change_ = depth_change(full_scale_, depth.type, depth.unit_range, method == StackMethod::sum);
  metadata_ = records.result(method);
  if (!records.has_reference() && log.recipe().align != Alignment::none)
    metadata_.fits = header_of(plan.reference, log.recipe().debayer);
  metadata_.full_scale = change_.full_scale;
  if (!(area_ == bounds(plan.shape)))
    crop_metadata(metadata_, plan.shape, {area_.x, area_.y, area_.width, area_.height});
}

Image StackResult::blank() const {
  Image image(shape());
  image.metadata = metadata_;
  return image;
}

Image StackResult::converted(const Image& floats) const {
  Converted result = area_ == bounds(floats.shape())
                         ? convert_depth(floats, change_, log_.stop())
                         : convert_depth(cut_out(floats, area_), change_, log_.stop());
  warn_of({result.clipped});
  result.image.metadata = metadata_;
  return std::move(result.image);
}

void StackResult::warn_of(const Tally<std::int64_t>& tally) const {
  warn_of_clipping(log_, tally.clipped, change_.type);
  if (log_.recipe().method == StackMethod::sum && tally.partial > 0) {
    log_.warn("Coverage is uneven: " + std::to_string(tally.partial) +
              " samples of the sum come from only some of the frames, and are darker for it. The mean "
              "allows for this.");
  }
}

Image cut_out(const Image& image, const Rect& area) {
  Image part({area.width, area.height, image.channels(), image.type()});
  for (int channel = 0; channel < image.channels(); ++channel)
    copy_samples(channel_plane(image, channel).cropped(area), channel_plane(part, channel));
  return part;
}

Image narrowed_shares(const Image& shares) {
  Image narrow({shares.width(), shares.height(), 1, SampleType::u8});
  std::ranges::transform(
      shares.samples<std::uint16_t>(), narrow.samples<std::uint8_t>().begin(),
      [](std::uint32_t share) { return static_cast<std::uint8_t>(divide_up(share, 257U)); });
  return narrow;
}

}  // namespace cairn
