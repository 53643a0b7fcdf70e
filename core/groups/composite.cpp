#include "core/groups/composite.hpp"

#include <algorithm>
#include <cmath>

#include "core/io/text.hpp"
#include "core/ops/pixel_maths.hpp"
#include "core/ops/tone.hpp"

namespace cairn {
namespace {

struct Palette {
  std::string_view name;
  std::array<std::string_view, 3> filters;
  bool takes_luminance = false;
};

/// The first that a target has the filters for.
constexpr std::array<Palette, 4> kPalettes{{{"RGB", {"R", "G", "B"}, true},
                                            {"BVR", {"R", "V", "B"}, true},
                                            {"SHO", {"SII", "Ha", "OIII"}},
                                            {"HOO", {"Ha", "OIII", "OIII"}}}};

/// In the units whose white is `scale`, with NaN for what is missing.
void copy_as_floats(const Image& stack, double scale, std::span<float> into) {
  const auto gain = static_cast<float>(stack.type() == SampleType::f32 ? 1 : scale / full_scale(stack));
  with_sample_type(stack.type(), [&]<class T>(T) {
    for (std::size_t i = 0; i < into.size(); ++i)
      into[i] = stack.has_alpha() && stack.alpha<T>()[i] == 0
                    ? missing_float()
                    : static_cast<float>(stack.samples<T>()[i]) * gain;
  });
}

/// Puts the luminance, fitted to the colours' mean by least squares, in the place of that mean. The fit is of
/// boxes, whose noise would otherwise flatten its slope.
void lend_detail(std::span<const float> luminance, Image& colour) {
  constexpr std::int64_t kBox = 8;
  const std::array planes{colour.plane<float>(0), colour.plane<float>(1), colour.plane<float>(2)};
  const auto mean_at = [&](std::int64_t i) { return (planes[0][i] + planes[1][i] + planes[2][i]) / 3; };
  std::vector<std::pair<double, double>> boxes;
  std::pair<double, double> centre;
  for (std::int64_t top = 0; top + kBox <= colour.height(); top += kBox) {
    for (std::int64_t left = 0; left + kBox <= colour.width(); left += kBox) {
      double own = 0;
      double wanted = 0;
      for (std::int64_t i = 0; i < kBox * kBox; ++i) {
        const std::int64_t at = (top + i / kBox) * colour.width() + left + i % kBox;
        own += luminance[at] / static_cast<double>(kBox * kBox);
        wanted += mean_at(at) / static_cast<double>(kBox * kBox);
      }
      if (!std::isfinite(own + wanted)) continue;
      boxes.emplace_back(own, wanted);
      centre = {centre.first + own, centre.second + wanted};
    }
  }
  centre = {centre.first / static_cast<double>(boxes.size()),
            centre.second / static_cast<double>(boxes.size())};
  double covariance = 0;
  double variance = 0;
  for (const auto& [own, wanted] : boxes) {
    covariance += (own - centre.first) * (wanted - centre.second);
    variance += (own - centre.first) * (own - centre.first);
  }
  if (!(covariance > 0)) return;
  for (std::int64_t i = 0; i < colour.shape().pixels(); ++i) {
    const auto lift = static_cast<float>((luminance[i] - centre.first) * covariance / variance +
                                         centre.second - mean_at(i));
    if (!std::isfinite(lift)) continue;
    for (const std::span<float>& plane : planes) plane[i] += lift;
  }
}

Metadata composite_metadata(const Composite& composite, std::span<const Image* const> stacks) {
  Metadata metadata = stacks.front()->metadata;
  metadata.frame_count = 0;
  metadata.exposure_seconds = 0;
  // HOO uses one stack twice.
  for (std::size_t i = 0; i < stacks.size(); ++i) {
    if (i > 0 && stacks[i] == stacks[i - 1]) continue;
    if (const auto& own = stacks[i]->metadata.covered)
      metadata.covered = own->clipped(metadata.covered.value_or(*own));
    *metadata.frame_count += stacks[i]->metadata.frame_count.value_or(1);
    *metadata.exposure_seconds += stacks[i]->metadata.exposure_seconds.value_or(std::nan(""));
  }
  if (std::isnan(*metadata.exposure_seconds)) metadata.exposure_seconds.reset();
  metadata.history = composite.palette + " composite of " + std::to_string(*metadata.frame_count) + " frames";
  metadata.icc_profile.clear();
  if (metadata.fits) {
    std::erase_if(metadata.fits->cards, [](const std::string& card) {
      return card.starts_with("FILT") || card.starts_with("INSFLNAM");
    });
  }
  return metadata;
}

}  // namespace

std::vector<Composite> composites_of(std::span<const FrameGroup> groups) {
  std::map<FrameKey, std::map<std::string_view, std::size_t>> targets;
  for (std::size_t i = 0; i < groups.size(); ++i) {
    const FrameGroup& group = groups[i];
    const auto in_colour = [](const SharedHeader& file) {
      return file->problem.empty() && file->shapes.front().channels != 1;
    };
    if (!group.shared_reference || std::ranges::any_of(group.frames, in_colour)) continue;
    std::size_t& place = targets[*group.shared_reference].emplace(group.filter, i).first->second;
    if (group.frames.size() > groups[place].frames.size()) place = i;
  }
  std::vector<Composite> composites;
  for (const auto& [reference, places] : targets) {
    const auto* palette = std::ranges::find_if(kPalettes, [&known = places](const Palette& one) {
      return std::ranges::all_of(one.filters,
                                 [&](std::string_view filter) { return known.contains(filter); });
    });
    if (palette == kPalettes.end()) continue;
    Composite& composite = composites.emplace_back(Composite{"composite", std::string(palette->name), {}});
    for (const std::string_view filter : palette->filters) composite.groups.push_back(places.at(filter));
    if (!palette->takes_luminance || !places.contains("L")) continue;
    composite.palette.insert(0, "L");
    composite.groups.push_back(places.at("L"));
  }
  std::ranges::stable_sort(composites, std::greater(), [&](const Composite& composite) {
    std::size_t frames = 0;
    for (const std::size_t place : composite.groups) frames += groups[place].frames.size();
    return frames;
  });
  for (std::size_t i = 0; composites.size() > 1 && i < composites.size(); ++i) {
    const FrameGroup& red = groups[composites[i].groups.front()];
    const std::string target =
        red.name.ends_with(" " + red.filter) ? red.name.substr(0, red.name.rfind(' ')) : red.name;
    composites[i].name = free_name(target + " composite", [&](const std::string& name) {
      const auto has_it = [&](const auto& one) { return io::lower_case(one.name) == name; };
      return std::ranges::any_of(groups, has_it) || std::ranges::any_of(composites, has_it);
    });
  }
  return composites;
}

Image compose(const Composite& composite, std::span<const Image* const> stacks, const std::stop_token& stop) {
  const Image& first = *stacks.front();
  double scale = 0;
  for (const Image* stack : stacks) {
    if (stack->width() != first.width() || stack->height() != first.height() || stack->channels() != 1)
      throw Error("The filters' stacks differ in size, so they make no composite",
                  "Give each the same drizzle, and stack them without cropping.");
    scale = std::max(scale, full_scale(*stack));
  }
  Image colour({first.width(), first.height(), 3, SampleType::f32});
  for (int channel = 0; channel < 3; ++channel) {
    throw_if_cancelled(stop);
    copy_as_floats(*stacks[channel], scale, colour.plane<float>(channel));
  }
  if (stacks.size() > 3) {
    std::vector<float> luminance(first.shape().pixels());
    copy_as_floats(*stacks[3], scale, luminance);
    lend_detail(luminance, colour);
  }
  // A pixel that one filter misses would have a colour that nothing in the sky has.
  const std::span<float> samples = colour.samples<float>();
  for (std::int64_t i = 0, pixels = first.shape().pixels(); i < pixels; ++i) {
    if (std::isnan(samples[i] + samples[pixels + i] + samples[2 * pixels + i]))
      samples[i] = samples[pixels + i] = samples[2 * pixels + i] = missing_float();
  }
  colour.metadata = composite_metadata(composite, stacks);
  colour.metadata.full_scale = scale;
  return colour;
}

}  // namespace cairn
