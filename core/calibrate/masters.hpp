#pragma once

#include "core/calibrate/header_check.hpp"
#include "core/calibrate/hot_pixels.hpp"

namespace cairn {

/// The masters of one set of lights, ready to be applied: (light − dark) ÷ (flat ÷ its mean).
class Masters {
 public:
  /// Gives the recipe's stack in float. `name` is such as "flats".
  using Stack = std::function<Image(const std::string& name, const Recipe& recipe)>;

  /// Checks the files against the lights, and has each kind stacked into a master.
  Masters(const Calibration& given, const Lights& lights, bool skip_bad, Runtime& runtime,
          const Stack& stack);

  /// What the masters take up.
  std::int64_t bytes() const { return dark_.shape().bytes() + flat_.shape().bytes(); }

  /// The light with its masters and repairs. Its metadata gains the full scale, and the saturation that
  /// calibrating leaves. Any thread may call it. Throws FileError if the masters do not fit the frame.
  Undeveloped calibrate(const std::shared_ptr<const Image>& light, Metadata& metadata,
                        const std::filesystem::path& path, const std::stop_token& stop) const;

 private:
  double scale_of(const Image& light) const;
  float dark_gain_for(double scale) const;
  /// True if the dark was turned.
  bool turn_dark_to_fit(const Image& light, const std::optional<Mosaic>& mosaic, const std::stop_token& stop);
  void warn_of_bright_dark(const Lights& lights, const Image& first, const std::filesystem::path& path,
                           const std::string& name, Runtime& runtime) const;
  Undeveloped calibrate_as_it_lies(const std::shared_ptr<const Image>& light, Metadata& metadata,
                                   const std::filesystem::path& path, const std::stop_token& stop) const;

  std::optional<double> guessed_scale_;
  /// Frames share them, and may outlive the masters.
  std::shared_ptr<Image> dark_image_ = std::make_shared<Image>();
  std::shared_ptr<Image> flat_image_ = std::make_shared<Image>();
  /// The dark, else the bias. Either image is empty if there is none.
  Image& dark_ = *dark_image_;
  /// Divided by its mean.
  Image& flat_ = *flat_image_;
  std::shared_ptr<const StoredSamples> dark_samples_;
  std::shared_ptr<const StoredSamples> flat_samples_;
  HotPixels hot_pixels_;
  /// Set if the masters follow the lights' stored rows: the orientation that they were given.
  std::optional<int> orientation_;
  bool lights_are_fits_ = false;
  /// Nearly the highest of each, which say how low a saturated sample can come out.
  double dark_top_ = 0;
  double flat_top_ = 1;
};

}  // namespace cairn
