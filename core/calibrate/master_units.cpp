#include "core/calibrate/master_units.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/io/meta/fits_cards.hpp"
#include "core/io/text.hpp"
#include "core/ops/quantile.hpp"
#include "core/ops/tone.hpp"

namespace cairn {
namespace {

constexpr double kSixteenBits = 65535;

/// Siril and PixInsight keep the sensor's own numbers, black level and all, or divide them by 65535.
void take_from_sensor_units(Image& master, const std::filesystem::path& path, const Metadata& light) {
  constexpr const char* kRemedy =
      "Give the camera's own RAW files in its place, or a master that Cairn made of them.";
  if (!light.sensor_range)
    throw FileError(path, "its units cannot be matched to RAW lights whose black level differs by colour",
                    kRemedy);
  const auto [black, white] = *light.sensor_range;
  const double to_sensor = kSixteenBits / full_scale(master);
  const double level = typical_sample(master) * to_sensor;
  // Dark current lifts a typical pixel little. A master that was widened by a bit or more lies beyond this.
  if (!(std::abs(level - black) <= 0.25 * black + 0.002 * white)) {
    throw FileError(
        path,
        fmt::format(
            "its level of {:.0f} is not the RAW lights' black level of {:.0f}, so its units are unknown",
            level, black),
        kRemedy);
  }
  const double gain = kSixteenBits / (white - black);
  for (float& sample : master.samples<float>())
    sample = settled(static_cast<float>((sample * to_sensor - black) * gain));
  master.metadata.full_scale = kSixteenBits;
}

}  // namespace

bool is_on_raw_scale(const Metadata& metadata) {
  return metadata.raw || metadata.linear;
}

void adopt_units(Image& master, const FileInfo& file, const std::filesystem::path& path, const Image& light) {
  if (light.metadata.raw && !is_on_raw_scale(file.metadata))
    return take_from_sensor_units(master, path, light.metadata);
  // Floats beyond 1 are taken for 16-bit numbers, but those made from an 8-bit camera's frames are its own.
  const bool guessed = file.shape.type == SampleType::f32 && !file.metadata.full_scale;
  const auto beyond_8_bits = [](float sample) { return sample > 255; };
  if (guessed && light.type() == SampleType::u8 && full_scale(master) > 1 &&
      std::ranges::none_of(master.samples<float>(), beyond_8_bits))
    master.metadata.full_scale = 255;
}

bool says_it_is_corrected(const Metadata& flat) {
  if (!flat.fits) return false;
  // MaxIm DL's card, which others follow: B for bias and D for dark.
  if (io::FitsCards(flat.fits->cards).text("CALSTAT").find_first_of("BD") != std::string::npos) return true;
  return std::ranges::any_of(flat.fits->cards, [](const std::string& card) {
    const std::string text = io::lower_case(card);
    return text.starts_with("history") &&
           (io::contains(text, "calibrated with") || io::contains(text, "calibration with pixinsight"));
  });
}

double typical_sample(const Image& image) {
  constexpr std::size_t kSamples = 20'000;
  std::vector<float> values;
  with_sample_type(image.type(), [&]<class T>(T) {
    const std::span<const T> samples = image.samples<T>();
    for (std::size_t i = 0; i < samples.size(); i += samples.size() / kSamples | 1) {
      if (!is_nan(samples[i])) values.push_back(samples[i]);
    }
  });
  return values.empty() ? missing_float() : quantile(values, 0.5);
}

}  // namespace cairn
