#include "core/stack/result.hpp"

#include <algorithm>

#include "core/io/capture.hpp"
#include "core/io/carry_over.hpp"
#include "core/ops/host_planes.hpp"

namespace cairn {
namespace {

/// Sky coordinates hold for the reference's pixels only.
std::optional<FitsHeader> header_of(const Frame& reference, Debayer debayer) {
  try {
    const auto reader = open_series(reference.path, reference.series);
    return developed_metadata(reader->info().shape, reader->info().metadata, debayer).fits;
  } catch (const FileError&) {
    return std::nullopt;
  }
}

}  // namespace

std::function<StackDepth(const Admission&)> viewing_depth(const Recipe& recipe) {
  return [method = recipe.method, unrounded = !keeps_released_bits(recipe.edits)](const Admission& admitted) {
    if (unrounded) return StackDepth{SampleType::f32};
    const SampleType own = admitted.frames().front().shape.type;
    // A composed result has other tones than its frame, even if there is only one.
    const bool unchanged = admitted.frames().size() == 1 && about(method).integrator != Integrator::composed;
    return StackDepth{unchanged ? own : gained_depth(method, own)};
  };
}

ResultLayout::ResultLayout(const Integration& work, const Admission& admission)
    : work_(work), admission_(admission) {
  const Plan& plan = work.plan;
  if (admission.frames().empty() && work.catalog.stacks.size() == 1) work.catalog.throw_no_frames();
  if (admission.frames().empty()) {
    throw FileError(plan.reference.path,
                    "page " + std::to_string(plan.reference.page + 1) +
                        " and all others of its stack are bad, so the result would lack a page");
  }
  const StackDepth depth = work.wishes.depth(admission);
  const SampleType stored = work.catalog.shape.type;
  full_scale_ = stored == SampleType::f32
                    ? admission.scales().shared(work.runtime.diagnostics, work.guessed_scale)
                    : opaque_value(stored);
  metadata_ = admission.result(work.settings.method);
  change_ = depth_change(white_at(depth.type, metadata_, full_scale_), depth.type, depth.unit_range,
                         has(work.settings.method, kAddsLight));
  if (depth.type != SampleType::u16) metadata_.sensor_white.reset();
  if (!admission.has_reference() && work.settings.aligned)
    metadata_.fits = header_of(plan.reference, work.loader.debayer);
  if (plan.grid) replace_sky_coordinates(metadata_, header_of(*plan.grid, work.loader.debayer));
  admission.correct_header(work.settings.method, metadata_);
  metadata_.full_scale = change_.full_scale;
  const Rect& area = plan.area;
  // An earlier stack that is opened by itself keeps its own.
  if (admission.frames().size() > 1 || admission.frames().front().movement) metadata_.covered = plan.covered;
  // Neither is as bright as a frame.
  if (has(work.settings.method, kAddsLight) || work.settings.method == StackMethod::stddev)
    std::ranges::for_each(metadata_.channels, [](ChannelLook& look) { look.range.reset(); });
  if (area != bounds(plan.shape))
    crop_metadata(metadata_, plan.shape, {area.x, area.y, area.width, area.height});
}

Integrated ResultLayout::holding(Image image) const {
  image.metadata = metadata_;
  return {std::move(image), {}, admission_.frames(), {}, full_scale_};
}

Integrated ResultLayout::blank() const {
  return holding(work_.wishes.blank ? work_.wishes.blank(shape()) : Image(shape()));
}

Integrated ResultLayout::converted(const Image& floats) const {
  const Rect& area = work_.plan.area;
  Converted result = area == bounds(floats.shape())
                         ? convert_depth(floats, change_, work_.runtime.stop())
                         : convert_depth(cut_out(floats, area), change_, work_.runtime.stop());
  warn_of({result.clipped});
  return holding(std::move(result.image));
}

Image ResultLayout::at_depth(Image floats) const {
  if (change_.type == SampleType::f32 && change_.rescale.divisor == 1) return floats;
  Converted result = convert_depth(floats, change_, work_.runtime.stop());
  result.image.metadata.sensor_white = metadata_.sensor_white;
  warn_of({result.clipped});
  return std::move(result.image);
}

void ResultLayout::warn_of(const Tally<std::int64_t>& tally) const {
  constexpr std::int64_t kSamplesForOneOvershoot = 10'000;
  constexpr std::int64_t kSamplesForOneBurnt = 50;
  Diagnostics& diagnostics = work_.runtime.diagnostics;
  const bool adds = has(work_.settings.method, kAddsLight);
  // Cameras burn the whites of an 8-bit picture themselves, and any gain or spline takes some of those
  // higher.
  const bool burnt = work_.catalog.shape.type == SampleType::u8 &&
                     work_.settings.method != StackMethod::hdr &&
                     tally.clipped < shape().samples() / kSamplesForOneBurnt;
  if (burnt && !adds) return;
  const bool slight = work_.wishes.tolerates_overshoot && !adds &&
                      tally.clipped < shape().samples() / kSamplesForOneOvershoot;
  if (tally.clipped > 0 && slight) diagnostics.note(clipping(tally.clipped, change_.type));
  if (tally.clipped > 0 && !slight) diagnostics.warn(clipping(tally.clipped, change_.type));
  if (adds && tally.partial > 0) {
    diagnostics.warn(
        {Concern::result,
         "Coverage is uneven: " + std::to_string(tally.partial) +
             " samples of the sum come from only some of the frames, and are darker for it. The mean "
             "allows for this."});
  }
}

Diagnostic clipping(std::int64_t samples, SampleType type) {
  return {Concern::result,
          std::to_string(samples) + (samples == 1 ? " sample was" : " samples were") + " clipped to the " +
              describe(type) + " range.",
          {},
          Advice::keep_floats};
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
