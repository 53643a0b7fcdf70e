#pragma once

#include <algorithm>

#include "core/recipe/recipe.hpp"
#include "core/runtime/runtime.hpp"

namespace cairn {

/// Frame::entry of a reference that takes no part, and so has no place in the catalog.
inline constexpr std::size_t kUnlisted = static_cast<std::size_t>(-1);

/// A frame to read. Two are equal if they are the same page of the same file.
struct Frame : FrameKey {
  /// Its place in the catalog.
  std::size_t entry = 0;
  /// Once developed, as its header promises.
  Shape shape;
  /// Of its file, when it was listed.
  FileStamp stamp = {};
  /// In a plan, what takes it onto the reference. Nothing for a frame that is used as it lies.
  std::optional<Transform> movement = {};
  /// As Recipe::series.
  int series = 0;
  /// In a plan, what bends it beyond its movement, and where in the result it takes part if not everywhere.
  Bending bending = {};
  Shared<Stencil> part = {};
};

/// The file of each.
std::vector<std::filesystem::path> files_of(std::span<const Frame> frames);

/// A readable input, from its header alone.
struct InputFile {
  Axes axes;
  std::vector<Frame> frames;
  /// Float samples with no recorded full scale.
  bool needs_scale = false;
  /// Set for a RAW file that will be developed: whether its camera was on its side.
  std::optional<bool> turned;
};

/// Which frames there are, in which stacks, and why others are left out.
class Catalog {
 public:
  struct Entry : FrameKey {
    /// Its file's place among the recipe's inputs, and that file's axes.
    std::size_t input = 0;
    Axes axes = {};
    /// Why it is left out, and whether that is a fault which this catalog found.
    std::optional<std::string> reason = {};
    bool bad = false;

    std::optional<std::int64_t> numbered_page() const {
      return axes.frames() > 1 ? std::optional(page) : std::nullopt;
    }
  };

  /// Without `skips_bad`, a bad frame ends the job.
  explicit Catalog(bool skips_bad) : skips_bad_(skips_bad) {}

  /// Reads every input's header, lists its frames and sets aside the files that cannot be opened.
  std::vector<InputFile> list(const Recipe& recipe, Runtime& runtime);
  /// Sets aside the frames that differ from most. Throws if a bad frame stops the job, or none is left.
  void sort_into_stacks(std::vector<InputFile> files, const Recipe& recipe, Diagnostics& diagnostics);

  /// In input order, without the pages that the user left out.
  const std::vector<Entry>& entries() const { return entries_; }
  bool is_out(const Frame& frame) const { return frame.entry != kUnlisted && entries_[frame.entry].reason; }
  std::vector<Frame> all_frames() const;
  /// The frame that `key` names, however its path is spelt. One that is in no stack is kUnlisted.
  Frame find(const FrameKey& key) const;

  void leave_out(const Frame& frame, std::string reason) { entries_[frame.entry].reason = std::move(reason); }
  /// For a fault. It warns if such frames are skipped.
  void set_aside(std::size_t entry, const FileError& error, Diagnostics& diagnostics);
  /// Sets the frame aside unless it has that shape.
  bool require_shape(const Frame& frame, const Shape& usual, Diagnostics& diagnostics);
  /// Unless they are skipped, this ends the job with the first bad frame.
  void stop_if_any_is_bad() const;
  [[noreturn]] void throw_no_frames() const;

  /// Gives each frame that is not left out to `work`, on up to `room` threads. Then, in order, it passes on
  /// the frame's warnings and does what `work` returned, or sets the frame aside if that threw FileError.
  void for_each(std::span<const Frame> frames, Runtime& runtime, std::int64_t room,
                const std::function<InTurn(const Frame&, const Warn&)>& work);

  /// The rest is set by sort_into_stacks(). Every frame of the stacks has this shape.
  Shape shape;
  /// One stack, or one for each step of the axis that survives.
  std::vector<std::vector<Frame>> stacks;
  Axes result_axes;
  bool needs_scale = false;

 private:
  void list_frames(const Input& input, std::size_t place, InputFile& file, Diagnostics& diagnostics);

  bool skips_bad_;
  std::vector<Entry> entries_;
  int series_ = 0;
  std::optional<FileError> first_fault_;
};

/// Of equally common values, the first.
template <class Value>
Value most_common(const std::vector<Value>& values) {
  std::map<Value, std::size_t> counts;
  for (const Value& value : values) ++counts[value];
  return std::ranges::max(values, {}, [&](const Value& value) { return counts[value]; });
}

}  // namespace cairn
