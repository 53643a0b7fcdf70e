#pragma once

#include <atomic>

#include "core/io/stored_frame.hpp"
#include "core/ops/stored_samples.hpp"

namespace cairn {

/// Frames fit neither in memory nor on the disk.
class NoScratchSpace : public Error {
 public:
  using Error::Error;
};

/// Samples that stay in their own uncompressed file.
class SamplesInFile : public StoredSamples {
 public:
  /// `file` may be null; it is then opened for each read.
  SamplesInFile(io::StoredFrame frame, std::shared_ptr<const io::SourceFile> file,
                std::weak_ptr<const Image> image)
      : StoredSamples(frame.shape(), std::move(image)), frame_(std::move(frame)), file_(std::move(file)) {}

  bool reads_upward() const override { return frame_.bottom_up(); }
  void require_unchanged() const override;
  /// Whether a zero was among the corners that have been read.
  bool showed_black_corner() const { return black_corner_; }

 private:
  void read_from_disk(const Planes& target) const override;

  io::StoredFrame frame_;
  std::shared_ptr<const io::SourceFile> file_;
  mutable std::atomic<bool> black_corner_ = false;
};

/// Keeps frames' samples at their own depth: in their files if they are uncompressed, else in memory up to a
/// limit, else in a scratch file that has no name. The samples may outlive it. Any thread may call it.
class Shelf {
 public:
  void set_limit(std::int64_t bytes) { limit_ = bytes; }
  std::int64_t limit() const { return limit_; }
  std::int64_t bytes_in_memory() const { return books_->memory; }
  /// Makes sure of that much more scratch space. Throws NoScratchSpace.
  void claim_scratch(std::int64_t bytes);

  std::shared_ptr<const SamplesInFile> leave_in_file(const io::StoredFrame& frame,
                                                     std::weak_ptr<const Image> image = {});
  /// Null if there is no room in memory, unless it `spills`. Throws NoScratchSpace.
  std::shared_ptr<const StoredSamples> put(const std::shared_ptr<const Image>& image, bool spills);
  /// Lets go of the scratch file once no samples lie in it.
  void forget_scratch();

 private:
  struct Books {
    std::atomic<std::int64_t> memory = 0;
    std::atomic<std::int64_t> open_files = 0;
  };

  void claim(std::int64_t bytes);

  std::atomic<std::int64_t> limit_ = 0;
  std::shared_ptr<Books> books_ = std::make_shared<Books>();
  mutable std::mutex mutex_;
  std::shared_ptr<platform::File> scratch_;
  std::int64_t scratch_used_ = 0;
  /// The pages of one file share it.
  std::weak_ptr<const io::SourceFile> last_file_;
};

}  // namespace cairn
