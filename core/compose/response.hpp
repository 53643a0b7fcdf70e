#pragma once

#include <algorithm>
#include <optional>
#include <span>
#include <vector>

namespace cairn {

/// How a camera's numbers, as shares of the full scale, stand for light.
class Response {
 public:
  /// They are proportional to it.
  Response() = default;
  /// The light at even steps from 0 to 1, rising. Empty for sRGB.
  explicit Response(std::span<const float> lights);

  bool is_linear() const { return lights_.empty(); }
  float to_light(float value) const { return is_linear() ? value : look_up(lights_, value); }
  /// In place, from numbers that end at `white` to their light times `gain`. What is missing stays so.
  void to_light(std::span<float> values, float white, float gain) const;
  /// In place. It stops at 0 and at `white`, and what is missing becomes 0. Not for a linear response.
  void from_light(std::span<float> lights, float white) const;

 private:
  static float look_up(const std::vector<float>& table, float at) {
    const float place = (at > 0 ? std::min(at, 1.0F) : 0) * static_cast<float>(table.size() - 2);
    const auto below = static_cast<int>(place);
    return table[below] + (place - static_cast<float>(below)) * (table[below + 1] - table[below]);
  }

  /// Each ends with its last entry twice. The second goes by the root of the light.
  std::vector<float> lights_;
  std::vector<float> values_;
};

/// What the exposures of one view have in common, and how they differ.
struct Bracketing {
  Response response;
  /// In the frames' order, relative to the darkest.
  std::vector<double> exposures;
};

struct ExposureSample {
  /// The same scatter of pixels in every frame, as shares of its clipping level; NaN where it has none.
  std::vector<float> values;
  /// Its clipping level as a share of the full scale.
  double white = 1;
  /// From its header, in any unit.
  std::optional<double> exposure;
};

/// Compares the frames' histograms, which movers hardly change: Grossberg and Nayar, "Determining the camera
/// response from images", 2003. `claimed` is what the files say of themselves, which is corrected where the
/// frames contradict it. With `may_be_linear`, they say nothing.
Bracketing compare_exposures(std::span<const ExposureSample> frames, const Response& claimed,
                             bool may_be_linear);

}  // namespace cairn
