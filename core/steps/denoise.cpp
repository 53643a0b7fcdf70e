#include "core/steps/denoise.hpp"

#include "core/image/maths.hpp"
#include "core/steps/blur.hpp"
#include "core/steps/gauge.hpp"

namespace cairn::step {
namespace {

using Matrix = std::array<std::array<float, 3>, 3>;

/// To brightness, orange against blue and green against purple (YCoCg), and back.
constexpr Matrix kToOpponents{{{0.25F, 0.5F, 0.25F}, {0.5F, 0, -0.5F}, {-0.25F, 0.5F, -0.25F}}};
constexpr Matrix kFromOpponents{{{1, 1, -1}, {1, 0, 1}, {1, -1, -1}}};
/// The deviation that white noise of deviation 1 has at each scale.
constexpr std::array<double, Denoise::kScales> kNoiseAtScale{0.889, 0.2, 0.086, 0.041};

struct Shrinking {
  std::array<float, Denoise::kScales> variances{};
  float strength = 0;
};

Shrinking shrinking_for(const Patches& patches, std::span<const float> weights, double amount) {
  Shrinking shrinking{{}, static_cast<float>(std::min(0.95, 1.4 * amount))};
  const double limit = 1.5 + 2 * amount;
  double noise = std::numeric_limits<double>::infinity();
  for (int scale = 0; scale < Denoise::kScales; ++scale) {
    // Demosaicing and warping make noise coarser than white. Far more than that would be the picture itself.
    noise = std::min(noise_in(patches, weights, 1 << scale), (scale < 3 ? 1.7 : 1.1) * noise);
    shrinking.variances[scale] = static_cast<float>(maths::pow(limit * noise * kNoiseAtScale[scale], 2));
  }
  return shrinking;
}

void mix_channels(const PassWork& work, const Matrix& matrix) {
  work.make_channels(3, [&](std::size_t row) {
    const auto [first, second, third] = matrix[row];
    return formula::Mixed{{work.channel(0), work.channel(1), work.channel(2)}, {first, second, third}};
  });
}

void shrink_channels(const PassWork& work, const std::vector<Shrinking>& channels) {
  // A small copy is only a draft, and its samples are too far apart to be smoothed alike.
  if (work.scale > 1) return;
  const HalfKernel spline{0.25F, 0.0625F};
  for (std::size_t channel = 0; channel < channels.size(); ++channel) {
    HeldPlane& total = work.layers.channels[channel];
    HeldPlane finer = total;
    int remaining = Denoise::reach();
    for (int scale = 0; scale < Denoise::kScales; ++scale) {
      remaining -= 2 << scale;
      HeldPlane coarser = blurred(work, finer.plane, spline, 1 << scale, work.area.grown(remaining));
      total = work.compute(formula::Shrunk{total.plane, finer.plane, coarser.plane,
                                           channels[channel].variances[scale], channels[channel].strength},
                           work.area);
      finer = std::move(coarser);
    }
  }
}

}  // namespace

void Denoise::bind(Sheet& sheet, Gauge& gauge) const {
  if (amount == 0) return;
  const Patches& patches = gauge.patches(sheet, Gauge::Look::quick);
  const bool colour = sheet.is_colour();
  std::vector<Shrinking> channels;
  for (int channel = 0; channel < sheet.shape.channels; ++channel) {
    std::vector<float> weights(sheet.shape.channels);
    weights[channel] = 1;
    if (colour) std::ranges::copy(kToOpponents[channel], weights.begin());
    channels.push_back(
        shrinking_for(patches, weights, colour && channel > 0 ? std::min(1.0, 2 * amount) : amount));
  }
  if (colour) sheet.add([](const PassWork& work) { mix_channels(work, kToOpponents); });
  sheet.add([channels](const PassWork& work) { shrink_channels(work, channels); },
            [](int scale) { return scale > 1 ? 0 : reach(); });
  if (colour) sheet.add([](const PassWork& work) { mix_channels(work, kFromOpponents); });
}

}  // namespace cairn::step
