#pragma once

#include <atomic>
#include <deque>

#include "core/io/stored_frame.hpp"
#include "core/ops/combiner.hpp"
#include "core/stack/background_field.hpp"

namespace cairn {

/// What normalising does to one channel of a frame: sample × gain + offset, in float.
struct Adjustment {
  float gain = 1;
  float offset = 0;

  bool operator==(const Adjustment&) const = default;
};

/// What more is done to a frame as it is read.
struct Refinement {
  /// Empty, or the nodes of a BackgroundField for each channel in turn, which is added after the adjustment.
  std::vector<float> field = {};
  /// Stored samples from `ceiling` up give way to these frames'. See outshone_pixels().
  std::vector<int> witnesses = {};
  float ceiling = 0;
  /// Set if the noise that this warp left uneven is to be evened out.
  std::optional<Transform> uneven_after = {};

  bool operator==(const Refinement&) const = default;
};

/// Frames fit neither in memory nor on the disk.
class NoScratchSpace : public Error {
 public:
  using Error::Error;
};

/// Frames of one size, each in memory, in a scratch file that has no name, or left in its own uncompressed
/// file. They are read as floats if any is float, misses samples or is adjusted.
class Store : public FrameSet {
 public:
  explicit Store(const Shape& shape);

  /// Plans for this many more decoded frames. Those that would take the store beyond `memory` bytes go to the
  /// disk, whose space is claimed now. Throws NoScratchSpace.
  void reserve(std::int64_t frames, std::int64_t frame_bytes, std::int64_t memory);
  /// Each returns the frame's number.
  int add(Image frame);
  int add(const io::StoredFrame& frame);
  /// Empty, or one for each channel of each frame in turn. Refinements need them, and are one for each frame.
  void adjust(std::vector<Adjustment> adjustments, std::vector<Refinement> refinements = {});

  std::int64_t bytes_in_memory() const { return in_memory_; }
  /// Throws FileError if a frame's own file has changed since it was added.
  void require_unchanged(int frame) const;
  /// As it was added.
  SampleType type_of(int frame) const { return slots_[frame].type; }
  bool is_in_its_file(int frame) const { return slots_[frame].stored.has_value(); }
  /// Whether a zero was among the corners that have been read from a frame's own file.
  bool showed_black_corner(int frame) const { return black_corners_[frame]; }
  /// As read(), but always in float.
  void read_floats(int frame, const Rect& area, float* samples, std::int64_t pitch, bool adjusted) const;

  Shape shape() const override;
  int size() const override { return static_cast<int>(slots_.size()); }
  std::uint64_t revision() const override { return revision_; }
  bool reads_upward() const override;
  void read(int frame, const Rect& area, std::byte* samples, std::int64_t pitch) const override;
  const Image* in_memory(int frame) const override;

 private:
  struct Slot {
    SampleType type = SampleType::u8;
    /// One of these three holds the samples.
    std::unique_ptr<const Image> image = nullptr;
    std::optional<io::StoredFrame> stored = {};
    std::int64_t scratch_offset = 0;
    /// Null beyond the number of files that may stay open.
    std::shared_ptr<const io::SourceFile> file = nullptr;
  };

  int add_slot(Slot slot);
  void claim_scratch(std::int64_t bytes);
  void read_levelled(int frame, const Rect& area, float* samples, std::int64_t pitch) const;
  void note_corners(int frame, const Rect& area, const std::byte* samples) const;
  void read_own_type(int frame, const Rect& area, std::byte* samples, std::int64_t pitch) const;

  Shape shape_;
  std::vector<Slot> slots_;
  std::vector<Adjustment> adjustments_;
  std::vector<Refinement> refinements_;
  mutable std::deque<std::atomic<bool>> black_corners_;
  std::uint64_t revision_;
  std::int64_t memory_ = 0;
  std::int64_t in_memory_ = 0;
  std::int64_t files_left_to_open_;
  platform::File scratch_;
  std::int64_t scratch_used_ = 0;
};

}  // namespace cairn
