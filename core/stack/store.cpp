#include "core/stack/store.hpp"

#include <algorithm>
#include <atomic>
#include <system_error>

#include "core/ops/device_info.hpp"
#include "core/ops/host_planes.hpp"
#include "core/platform/scratch.hpp"
#include "core/stack/even_noise.hpp"
#include "core/stack/highlights.hpp"

namespace cairn {
namespace {

constexpr std::int64_t kMostOpenFiles = 512;

std::uint64_t new_revision() {
  static std::atomic<std::uint64_t> last = 0;
  return ++last;
}

[[noreturn]] void fail_scratch(const std::string& what, const std::system_error& error) {
  throw NoScratchSpace("The frames do not fit in memory, and " + what + " in " +
                           platform::scratch_folder().string() + " (" + error.code().message() + ")",
                       "Free some space there, name a larger drive in TMPDIR, or allow more memory.");
}

}  // namespace

Store::Store(const Shape& shape)
    : shape_(shape),
      revision_(new_revision()),
      files_left_to_open_(std::min(kMostOpenFiles, platform::open_file_limit() / 4)) {}

void Store::reserve(std::int64_t frames, std::int64_t frame_bytes, std::int64_t memory) {
  memory_ = memory;
  const std::int64_t beyond = frames - std::max<std::int64_t>(0, memory - in_memory_) / frame_bytes;
  if (beyond > 0) claim_scratch(beyond * frame_bytes);
}

void Store::claim_scratch(std::int64_t bytes) {
  try {
    if (scratch_.descriptor() < 0) scratch_ = platform::open_scratch_file();
    platform::claim_space(scratch_, scratch_used_ + bytes);
  } catch (const std::system_error& error) {
    fail_scratch(describe_bytes(bytes) + " of scratch space cannot be had", error);
  }
}

int Store::add(Image frame) {
  if (frame.has_alpha() && has_missing_samples(frame)) frame = transparent_as_nan(frame);
  frame.drop_alpha();
  Slot slot{frame.type()};
  const std::int64_t bytes = frame.shape().bytes();
  if (in_memory_ + bytes <= memory_) {
    frame.metadata = {};
    slot.image = std::make_unique<const Image>(std::move(frame));
    in_memory_ += bytes;
    return add_slot(std::move(slot));
  }
  claim_scratch(bytes);
  try {
    scratch_.write_at(scratch_used_, {frame.bytes(), static_cast<std::size_t>(bytes)});
  } catch (const std::system_error& error) {
    fail_scratch("the scratch file cannot be written", error);
  }
  slot.scratch_offset = std::exchange(scratch_used_, scratch_used_ + bytes);
  return add_slot(std::move(slot));
}

int Store::add(const io::StoredFrame& frame) {
  Slot slot{frame.shape().type, nullptr, frame};
  if (const Slot* last = slots_.empty() ? nullptr : &slots_.back();
      last != nullptr && last->stored && last->stored->path() == frame.path()) {
    slot.file = last->file;
  } else if (files_left_to_open_ > 0) {
    slot.file = std::make_shared<const io::SourceFile>(frame.open());
    --files_left_to_open_;
  }
  return add_slot(std::move(slot));
}

int Store::add_slot(Slot slot) {
  if (slot.type != shape_.type && shape_.type != SampleType::f32) {
    shape_.type = SampleType::f32;
    revision_ = new_revision();
  }
  if (!adjustments_.empty()) adjustments_.resize(adjustments_.size() + shape_.channels);
  if (!refinements_.empty()) refinements_.emplace_back();
  black_corners_.emplace_back(false);
  slots_.push_back(std::move(slot));
  return size() - 1;
}

void Store::adjust(std::vector<Adjustment> adjustments, std::vector<Refinement> refinements) {
  if (std::ranges::count(refinements, Refinement()) == std::ssize(refinements)) refinements.clear();
  if (refinements.empty() && std::ranges::count(adjustments, Adjustment()) == std::ssize(adjustments))
    adjustments.clear();
  if (adjustments != adjustments_ || refinements != refinements_) revision_ = new_revision();
  refinements_ = std::move(refinements);
  adjustments_ = std::move(adjustments);
}

void Store::require_unchanged(int frame) const {
  const Slot& slot = slots_.at(frame);
  if (slot.file) {
    slot.file->require_unchanged();
  } else if (slot.stored) {
    slot.stored->open();
  }
}

Shape Store::shape() const {
  return {shape_.width, shape_.height, shape_.channels, adjustments_.empty() ? shape_.type : SampleType::f32};
}

bool Store::reads_upward() const {
  if (slots_.empty()) return false;
  const std::optional<io::StoredFrame>& stored = slots_.front().stored;
  return stored && stored->bottom_up();
}

const Image* Store::in_memory(int frame) const {
  const Slot& slot = slots_[frame];
  return adjustments_.empty() && slot.type == shape_.type ? slot.image.get() : nullptr;
}

void Store::read(int frame, const Rect& area, std::byte* samples, std::int64_t pitch) const {
  if (shape().type != SampleType::f32) return read_own_type(frame, area, samples, pitch);
  read_floats(frame, area, reinterpret_cast<float*>(samples), pitch, true);
}

void Store::read_floats(int frame, const Rect& area, float* samples, std::int64_t pitch,
                        bool adjusted) const {
  const SampleType type = slots_[frame].type;
  const std::int64_t pixels = area.pixels();
  if (adjusted && !adjustments_.empty()) {
    read_levelled(frame, area, samples, pitch);
    if (refinements_.empty() || refinements_[frame].witnesses.empty()) return;
    const std::vector<bool> outshone = outshone_pixels(*this, frame, refinements_[frame], area,
                                                       [this](int other, const Rect& part, float* into) {
                                                         read_levelled(other, part, into, part.pixels());
                                                       });
    for (std::int64_t i = 0; i < std::ssize(outshone); ++i) {
      for (int channel = 0; outshone[i] && channel < shape_.channels; ++channel)
        samples[channel * pitch + i] = missing_float();
    }
  } else if (type == SampleType::f32) {
    read_own_type(frame, area, reinterpret_cast<std::byte*>(samples), pitch);
  } else {
    const platform::Bytes own = platform::allocate_bytes(byte_count(pixels * shape_.channels, type));
    read_own_type(frame, area, own.get(), pixels);
    with_sample_type(type, [&]<class T>(T) {
      for (int channel = 0; channel < shape_.channels; ++channel)
        std::copy_n(reinterpret_cast<const T*>(own.get()) + channel * pixels, pixels,
                    samples + channel * pitch);
    });
  }
}

void Store::read_levelled(int frame, const Rect& area, float* samples, std::int64_t pitch) const {
  static const Refinement kNone;
  const Refinement& refinement = refinements_.empty() ? kNone : refinements_[frame];
  if (refinement.uneven_after) {
    read_with_even_noise(*this, frame, *refinement.uneven_after, area, samples, pitch);
  } else {
    read_floats(frame, area, samples, pitch, false);
  }
  const std::int64_t pixels = area.pixels();
  const std::size_t nodes = refinement.field.size() / shape_.channels;
  for (int channel = 0; channel < shape_.channels; ++channel) {
    const Adjustment adjustment = adjustments_[frame * shape_.channels + channel];
    float* const plane = samples + channel * pitch;
    // The gain is positive and both are finite, so a NaN stays as it is, and adding 0 settles −0.
    for (std::int64_t i = 0; i < pixels; ++i)
      plane[i] = plane[i] * adjustment.gain + adjustment.offset + 0.0F;
    if (nodes > 0)
      BackgroundField(shape_).add(std::span(refinement.field).subspan(channel * nodes, nodes), area, plane);
  }
}

void Store::note_corners(int frame, const Rect& area, const std::byte* samples) const {
  const Rect whole = bounds(shape_);
  for (const int y : {0, whole.height - 1}) {
    for (const int x : {0, whole.width - 1}) {
      if (!area.contains({x, y, 1, 1})) continue;
      with_sample_type(slots_[frame].type, [&]<class T>(T) {
        if (reinterpret_cast<const T*>(samples)[std::int64_t{y - area.y} * area.width + x - area.x] == 0)
          black_corners_[frame] = true;
      });
    }
  }
}

void Store::read_own_type(int frame, const Rect& area, std::byte* samples, std::int64_t pitch) const {
  const Slot& slot = slots_[frame];
  if (slot.stored) {
    slot.file ? slot.stored->read(*slot.file, area, samples, pitch)
              : slot.stored->read(slot.stored->open(), area, samples, pitch);
    return note_corners(frame, area, samples);
  }
  const int rows = area.width == shape_.width ? area.height : 1;
  const auto size = static_cast<std::size_t>(byte_count(std::int64_t{rows} * area.width, slot.type));
  for (int channel = 0; channel < shape_.channels; ++channel) {
    for (std::int64_t row = 0; row < area.height; row += rows) {
      const std::int64_t from =
          byte_count(channel * shape_.pixels() + (area.y + row) * shape_.width + area.x, slot.type);
      std::byte* const to = samples + byte_count(channel * pitch + row * area.width, slot.type);
      if (slot.image) {
        std::copy_n(slot.image->bytes() + from, size, to);
        continue;
      }
      try {
        if (scratch_.read_at(slot.scratch_offset + from, {to, size}) != size)
          throw std::system_error(std::make_error_code(std::errc::io_error));
      } catch (const std::system_error& error) {
        fail_scratch("the scratch file cannot be read", error);
      }
    }
  }
}

}  // namespace cairn
