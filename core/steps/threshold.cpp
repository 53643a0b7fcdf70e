#include "core/steps/threshold.hpp"

#include "core/steps/voxels.hpp"

namespace cairn::step {
namespace {

/// The highest float that is not above the level, so that floats compare as with the level itself.
float float_under(double level) {
  const auto nearest = static_cast<float>(level);
  return nearest > level ? std::nextafter(nearest, neutral<float>(Extreme::max)) : nearest;
}

/// As scikit-image: a bin for each whole number, or 256 bins for other samples.
double otsu_level(std::span<const float> values, bool integer_file) {
  double low = std::numeric_limits<double>::infinity();
  double high = -low;
  bool whole = integer_file;
  for (const float value : values) {
    if (!is_finite(value)) continue;
    low = std::min<double>(low, value);
    high = std::max<double>(high, value);
    whole = whole && value == std::floor(value);
  }
  if (!(low < high)) return high;
  whole = whole && high - low <= 65535;
  const int bins = whole ? static_cast<int>(high - low) + 1 : 256;
  const double width = whole ? 1 : (high - low) / bins;
  std::vector<double> counts(bins);
  for (const float value : values) {
    if (is_finite(value)) ++counts[std::min(static_cast<int>((value - low) / width), bins - 1)];
  }

  double count = 0;
  double total = 0;
  for (int bin = 0; bin < bins; ++bin) {
    count += counts[bin];
    total += counts[bin] * bin;
  }
  double under = 0;
  double total_under = 0;
  double widest = -1;
  int best = 0;
  for (int bin = 0; bin + 1 < bins; ++bin) {
    under += counts[bin];
    total_under += counts[bin] * bin;
    const double gap = total_under / under - (total - total_under) / (count - under);
    if (const double variance = under * (count - under) * gap * gap; variance > widest)
      std::tie(widest, best) = std::pair(variance, bin);
  }
  return low + (best + (whole ? 0 : 0.5)) * width;
}

}  // namespace

void Threshold::bind(Sheet& sheet) const {
  sheet.map([limit = float_under(level), white = static_cast<float>(sheet.white)](const Plane& source,
                                                                                  std::size_t) {
    return formula::Thresholded{source, limit, white};
  });
  sheet.finish_tones();
}

void Otsu::apply(Volume& volume) {
  const auto white = static_cast<float>(full_scale(*volume.slices.front()));
  change_voxels(volume, [&](Voxels& voxels) {
    const double level = otsu_level(voxels.values, white == 255 || white == 65535);
    for (float& value : voxels.values) value = is_nan(value) ? value : value > level ? white : 0;
  });
  volume.tones = Tones::finished;
}

}  // namespace cairn::step
