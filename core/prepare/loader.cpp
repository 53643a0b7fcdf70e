#include "core/prepare/loader.hpp"

#include <algorithm>

#include "core/calibrate/masters.hpp"
#include "core/runtime/workers.hpp"
#include "core/stack/admission.hpp"

namespace cairn {
namespace {

Image read_page(ImageReader& reader, const std::filesystem::path& path, std::int64_t page, const Warn& warn,
                const std::stop_token& stop) {
  if (page >= reader.info().axes.frames()) throw FileError(path, "the file has changed and lost pages");
  return reader.read(page, warn, stop);
}

Image developed(Image image, Debayer debayer, const std::optional<Metadata>& reference,
                const std::stop_token& stop) {
  const Metadata like = reference.value_or(image.metadata);
  return develop(std::move(image), debayer, like, stop);
}

}  // namespace

void Loader::develop_like(const Frame& reference) {
  reference_ = open_frame(reference)->info().metadata;
}

void Loader::calibrate(const Catalog& batch) {
  if (calibrator_ || log_.recipe().calibration.empty()) return;
  const std::vector<Frame> lights = batch.all_frames();
  auto calibrator = std::make_shared<const Masters>(log_, lights);
  // Guessed before calibration, which moves the numbers.
  if (batch.needs_scale) guessed_scale_ = guess_full_scale(lights);
  calibrator_ = std::move(calibrator);
}

std::int64_t Loader::master_bytes() const {
  return calibrator_ ? calibrator_->bytes() : 0;
}

Image Loader::read(const Frame& frame, const Warn& warn) {
  std::unique_ptr<ImageReader> reader;
  if (const std::scoped_lock lock(mutex_); kept_path_ == frame.path && !kept_.empty()) {
    reader = std::move(kept_.back());
    kept_.pop_back();
  }
  if (!reader) reader = open_frame(frame);
  Image image = read_page(*reader, frame.path, frame.page, warn, log_.stop());
  const SampleType stored = image.type();
  if (calibrator_) {
    if (stored == SampleType::f32 && !image.metadata.full_scale) image.metadata.full_scale = guessed_scale_;
    image = calibrator_->apply(image, frame.path);
  }
  image = developed(std::move(image), log_.recipe().debayer, reference_, log_.stop());
  if (const Shape shape{image.width(), image.height(), image.channels(), stored}; shape != frame.shape)
    throw FileError(frame.path, "the file changed while Cairn worked, to " + describe(shape), "Try again.");
  if (reader->info().axes.frames() > 1) {
    const std::scoped_lock lock(mutex_);
    if (std::exchange(kept_path_, frame.path) != frame.path) kept_.clear();
    kept_.push_back(std::move(reader));
  }
  return image;
}

void Loader::stream(std::span<const Frame> frames, std::int64_t spare_bytes,
                    const std::function<void(const Frame&, Image&)>& use) {
  std::vector<const Frame*> good;
  std::int64_t largest = 1;
  for (const Frame& frame : frames) {
    if (!log_.report().frames[frame.entry].reason) good.push_back(&frame);
    const std::int64_t calibrated = calibrator_ ? byte_count(frame.shape.samples(), SampleType::f32) : 0;
    largest = std::max(largest, frame.shape.bytes() + calibrated);
  }
  run_in_order(log_, good.size(), (spare_bytes - master_bytes()) / largest, [&](std::size_t i) {
    const Frame& frame = *good[i];
    return fetch_frame(
        log_, frame, [&](const Warn& warn) { return read(frame, warn); }, use);
  });
}

std::function<void()> fetch_frame(JobLog& log, const Frame& frame,
                                  const std::function<Image(const Warn&)>& fetch,
                                  const std::function<void(const Frame&, Image&)>& use) {
  std::vector<std::string> warnings;
  try {
    auto image =
        std::make_shared<Image>(fetch([&](const std::string& warning) { warnings.push_back(warning); }));
    return [&log, &frame, &use, warnings, image] {
      for (const std::string& warning : warnings) log.warn(warning);
      Image handed = std::move(*image);
      use(frame, handed);
    };
  } catch (const FileError& error) {
    if (frame.entry == kNotReported) throw;
    return [&log, &frame, error] {
      log.set_aside(frame.entry, error);
      log.stop_if_any_is_bad();
    };
  }
}

double Loader::guess_full_scale(std::span<const Frame> frames) {
  ScaleSurvey scales;
  stream(frames, log_.resources().memory,
         [&](const Frame& frame, const Image& image) { scales.add(frame, image); });
  return scales.guess(log_);
}

std::shared_ptr<const Image> load_frame(const std::filesystem::path& path, std::int64_t page, Debayer debayer,
                                        const Warn& warn, const std::stop_token& stop) {
  auto image = std::make_shared<Image>(
      developed(read_page(*open_image(path), path, page, warn, stop), debayer, std::nullopt, stop));
  if (image->type() == SampleType::f32) image->metadata.full_scale = full_scale(*image);
  return image;
}

}  // namespace cairn
