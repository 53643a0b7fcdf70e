#pragma once

#include <span>

#include "core/catalog/catalog.hpp"

namespace cairn {

class Masters;

/// A piece of work for run_in_order(): fetches the frame now, and in its turn gives its warnings and hands it
/// to `use`, or sets it aside.
std::function<void()> fetch_frame(JobLog& log, const Frame& frame,
                                  const std::function<Image(const Warn&)>& fetch,
                                  const std::function<void(const Frame&, Image&)>& use);

/// Reads frames for a job. Files are open only while they are being read, so their number has no limit.
class Loader {
 public:
  explicit Loader(JobLog& log) : log_(log) {}

  /// Colour sensors' frames are developed as `reference` is from now on, instead of each by its own settings.
  void develop_like(const Frame& reference);
  /// What RAW frames are then turned by.
  std::optional<int> orientation() const {
    return reference_ && reference_->raw ? std::optional(reference_->raw->orientation) : std::nullopt;
  }

  /// If the recipe calibrates, makes its masters, once. Frames are calibrated from then on, and so are float
  /// whatever their Frame says, with their full scale recorded.
  void calibrate(const Catalog& batch);
  std::int64_t master_bytes() const;

  /// Any thread may call it. Throws FileError.
  Image read(const Frame& frame, const Warn& warn);

  /// Decodes on all threads, as many frames at once as `spare_bytes` allow, and hands them over one at a
  /// time, in order. Bad frames are set aside. `use` may move from the image.
  void stream(std::span<const Frame> frames, std::int64_t spare_bytes,
              const std::function<void(const Frame&, Image&)>& use);

  /// The full scale of those float frames that record none, from a pass over all of them.
  double guess_full_scale(std::span<const Frame> frames);

 private:
  JobLog& log_;
  std::optional<Metadata> reference_;
  std::shared_ptr<const Masters> calibrator_;
  /// Of float frames that record none.
  std::optional<double> guessed_scale_;
  std::mutex mutex_;
  /// Open readers of one multi-page file: opening it again would walk all of its pages.
  std::filesystem::path kept_path_;
  std::vector<std::unique_ptr<ImageReader>> kept_;
};

}  // namespace cairn
