#include "core/calibrate/masters.hpp"

#include <array>
#include <cmath>

#include "core/ops/tone.hpp"

namespace cairn {
namespace {

using Paths = std::vector<std::filesystem::path>;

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
Recipe flat_recipe(const Calibration& files, bool skip_bad) {
  Recipe recipe = master_recipe(files.flats, skip_bad);
  if (recipe.method == StackMethod::robust) recipe.normalize = Normalize::gain;
  recipe.calibration.darks = files.flat_darks;
  if (files.flat_darks.empty()) recipe.calibration.biases = files.biases;
  return recipe;
}

/// Calls visit(sample, colour) for each sample of a plane; the colour is 0 without a mosaic.
template <class Visit>
void for_each_colour(Image& image, int channel, const Mosaic& mosaic, const std::stop_token& stop,
                     Visit visit) {
  for (std::int64_t y = 0; y < image.height(); ++y) {
    throw_if_cancelled(stop);
    const std::uint8_t* const colours = &mosaic.colours.at(y % mosaic.period * mosaic.period);
    int phase = 0;
    for (float& sample : image.plane<float>(channel).subspan(y * image.width(), image.width())) {
      visit(sample, colours[phase]);
      phase = phase + 1 == mosaic.period ? 0 : phase + 1;
    }
  }
}

void divide_by_mean(Runtime& runtime, Image& flat, const Mosaic& mosaic, const std::filesystem::path& path) {
  std::int64_t dead = 0;
  for (int channel = 0; channel < flat.channels(); ++channel) {
    std::array<double, 3> means{};
    std::array<std::int64_t, 3> counts{};
    for_each_colour(flat, channel, mosaic, runtime.stop(), [&](float sample, int colour) {
      if (!std::isfinite(sample)) return;
      means[colour] += sample;
      ++counts[colour];
    });
    for (std::size_t colour = 0; colour < means.size(); ++colour) {
      if (counts[colour] == 0 && counts != decltype(counts){}) continue;
      if (means[colour] <= 0) {
        throw FileError(path, "the flat holds no light once its bias or flat-dark is subtracted",
                        "Check that these are the flats, and that they have not been corrected already.");
      }
      means[colour] /= static_cast<double>(counts[colour]);
    }
    for_each_colour(flat, channel, mosaic, runtime.stop(), [&](float& sample, int colour) {
      const bool lit = sample > 0 && std::isfinite(sample);
      dead += static_cast<int>(!lit);
      sample = lit ? static_cast<float>(sample / means[colour]) : missing_float();
    });
  }
  if (dead > 0) {
    runtime.diagnostics.warn({Concern::calibration, "The flat holds no light in " + with_commas(dead) +
                                                        (dead == 1 ? " sample" : " samples") +
                                                        ", which cannot be corrected and count as missing."});
  }
}

}  // namespace

Masters::Masters(const Calibration& given, const Lights& lights, bool skip_bad, Runtime& runtime,
                 const Stack& stack)
    : guessed_scale_(lights.guessed_scale) {
  const Calibration files = check_calibration(given, lights, skip_bad, runtime);
  const auto first = open_image(lights.frames.front().path);
  const std::optional<Mosaic> mosaic = mosaic_of(first->info().shape, first->info().metadata, lights.debayer);

  if (!files.flats.empty()) {
    flat_ = stack("flats", flat_recipe(files, skip_bad));
    divide_by_mean(runtime, flat_, mosaic.value_or(Mosaic()), files.flats.front());
  }
  if (!files.darks.empty()) {
    dark_ = stack("darks", master_recipe(files.darks, skip_bad));
    hot_pixels_ = HotPixels(dark_, mosaic, runtime.stop());
  } else if (!files.biases.empty()) {
    dark_ = stack("bias frames", master_recipe(files.biases, skip_bad));
  }
}

template <class T>
void Masters::correct(const Image& light, float dark_gain, Image& result, const std::stop_token& stop) const {
  const std::int64_t width = light.width();
  const std::vector<float> zeros(width, 0.0F);
  const std::vector<float> ones(width, 1.0F);
  for (std::int64_t first = 0; first < light.shape().samples(); first += width) {
    throw_if_cancelled(stop);
    const T* const samples = &light.samples<T>()[first];
    const float* const dark = is_there(dark_) ? &dark_.samples<float>()[first] : zeros.data();
    const float* const flat = is_there(flat_) ? &flat_.samples<float>()[first] : ones.data();
    float* const row = &result.samples<float>()[first];
    for (std::int64_t x = 0; x < width; ++x)
      row[x] = (static_cast<float>(samples[x]) - dark[x] * dark_gain) / flat[x] + 0.0F;
    for (std::int64_t x = 0; x < width; ++x) row[x] = is_nan(row[x]) ? missing_float() : row[x];
    if (!light.has_alpha()) continue;
    const T* const alpha = &light.alpha<T>()[first % light.shape().pixels()];
    for (std::int64_t x = 0; x < width; ++x) row[x] = alpha[x] == 0 ? missing_float() : row[x];
  }
}

Image Masters::apply(const Image& light, const std::filesystem::path& path,
                     const std::stop_token& stop) const {
  Image result({light.width(), light.height(), light.channels(), SampleType::f32});
  for (const Image* master : {&dark_, &flat_}) {
    if (is_there(*master) && master->shape() != result.shape()) {
      throw FileError(path, "before demosaicing and turning it is " + describe(result.shape()) +
                                ", but the calibration frames are " + describe(master->shape()));
    }
  }
  const bool records_none = light.type() == SampleType::f32 && !light.metadata.full_scale;
  const double scale = records_none && guessed_scale_ ? *guessed_scale_ : full_scale(light);
  const auto dark_gain = static_cast<float>(is_there(dark_) ? scale / full_scale(dark_) : 1);
  with_sample_type(light.type(), [&]<class T>(T) { correct<T>(light, dark_gain, result, stop); });
  hot_pixels_.repair(result, hot_pixels_.saturated_in(light, scale), dark_gain, stop);
  result.metadata = light.metadata;
  result.metadata.full_scale = scale;
  return result;
}

}  // namespace cairn
