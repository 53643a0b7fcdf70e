#include "core/prepare/shelf.hpp"

#include <system_error>

#include "core/ops/device_info.hpp"
#include "core/ops/host_planes.hpp"
#include "core/platform/scratch.hpp"

namespace cairn {
namespace {

constexpr std::int64_t kMostOpenFiles = 512;

[[noreturn]] void fail_scratch(const std::string& what, const std::system_error& error) {
  throw NoScratchSpace("The frames do not fit in memory, and " + what + " in " +
                           platform::scratch_folder().string() + " (" + error.code().message() + ")",
                       "Free some space there, name a larger drive in TMPDIR, or allow more memory.");
}

class SamplesInScratch : public StoredSamples {
 public:
  SamplesInScratch(const std::shared_ptr<const Image>& image, std::shared_ptr<const platform::File> file,
                   std::int64_t offset)
      : StoredSamples(image->shape(), image), file_(std::move(file)), offset_(offset) {
    try {
      file_->write_at(offset_, {image->bytes(), static_cast<std::size_t>(shape().bytes())});
    } catch (const std::system_error& error) {
      fail_scratch("the scratch file cannot be written", error);
    }
  }

 private:
  void read_from_disk(const Planes& target) const override {
    const Rect& area = target.area();
    const int rows = area.width == shape().width ? area.height : 1;
    const auto size = static_cast<std::size_t>(byte_count(std::int64_t{rows} * area.width, shape().type));
    try {
      for (int channel = 0; channel < target.channels; ++channel) {
        for (int y = area.y; y < area.bottom(); y += rows) {
          const std::int64_t first = channel * shape().pixels() + y * shape().width + area.x;
          std::byte* const to = target[channel].cropped({area.x, y, area.width, rows}).data;
          if (file_->read_at(offset_ + byte_count(first, shape().type), {to, size}) != size)
            throw std::system_error(std::make_error_code(std::errc::io_error));
        }
      }
    } catch (const std::system_error& error) {
      fail_scratch("the scratch file cannot be read", error);
    }
  }

  std::shared_ptr<const platform::File> file_;
  std::int64_t offset_;
};

}  // namespace

void SamplesInFile::require_unchanged() const {
  if (file_) return file_->require_unchanged();
  frame_.open();
}

void SamplesInFile::read_from_disk(const Planes& target) const {
  file_ ? frame_.read(*file_, target.area(), target.first.data, target.step)
        : frame_.read(frame_.open(), target.area(), target.first.data, target.step);
  const Rect whole = bounds(shape());
  for (const int y : {0, whole.height - 1}) {
    for (const int x : {0, whole.width - 1}) {
      if (target.area().contains({x, y, 1, 1}) && target.value(x, y, 0) == 0) black_corner_ = true;
    }
  }
}

std::shared_ptr<const SamplesInFile> Shelf::leave_in_file(const io::StoredFrame& frame,
                                                          std::weak_ptr<const Image> image) {
  const std::scoped_lock lock(mutex_);
  std::shared_ptr<const io::SourceFile> file = last_file_.lock();
  if (file && !frame.lies_in(*file)) file.reset();
  if (!file && books_->open_files < std::min(kMostOpenFiles, platform::open_file_limit() / 4)) {
    auto opened = std::make_unique<const io::SourceFile>(frame.open());
    ++books_->open_files;
    file = {opened.release(), [books = books_](const io::SourceFile* closed) {
              delete closed;
              --books->open_files;
            }};
    last_file_ = file;
  }
  return std::make_shared<const SamplesInFile>(frame, std::move(file), std::move(image));
}

std::shared_ptr<const StoredSamples> Shelf::put(const std::shared_ptr<const Image>& image, bool spills) {
  const std::int64_t bytes = image->shape().bytes() + (image->has_alpha() ? image->shape().plane_bytes() : 0);
  std::unique_lock lock(mutex_);
  if (books_->memory + bytes <= limit_) {
    books_->memory += bytes;
    return hold_in_memory({image.get(),
                           [owner = image, bytes, books = books_](const Image* /*same*/) mutable {
                             owner.reset();
                             books->memory -= bytes;
                           }},
                          true);
  }
  if (!spills) return nullptr;
  claim(image->shape().bytes());
  const std::int64_t offset = std::exchange(scratch_used_, scratch_used_ + image->shape().bytes());
  const auto file = scratch_;
  lock.unlock();
  return std::make_shared<const SamplesInScratch>(image, file, offset);
}

void Shelf::claim(std::int64_t bytes) {
  try {
    auto file = scratch_ ? scratch_ : std::make_shared<platform::File>(platform::open_scratch_file());
    platform::claim_space(*file, scratch_used_ + bytes);
    scratch_ = std::move(file);
  } catch (const std::system_error& error) {
    fail_scratch(describe_bytes(bytes) + " of scratch space cannot be had", error);
  }
}

void Shelf::claim_scratch(std::int64_t bytes) {
  const std::scoped_lock lock(mutex_);
  claim(bytes);
}

void Shelf::forget_scratch() {
  const std::scoped_lock lock(mutex_);
  scratch_.reset();
  scratch_used_ = 0;
}

}  // namespace cairn
