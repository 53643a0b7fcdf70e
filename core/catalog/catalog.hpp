#pragma once

#include <algorithm>
#include <map>
#include <vector>

#include "core/recipe/stages.hpp"
#include "core/runtime/runtime.hpp"

namespace cairn {

/// A frame to read.
struct Frame {
  std::filesystem::path path;
  std::int64_t page = 0;
  /// Its place in the report.
  std::size_t entry = 0;
  /// Once developed, as its header promises.
  Shape shape;
  /// Of its file, when the job first saw it.
  FileStamp stamp = {};
};

/// Frame::entry of a reference that takes no part, and so has no place in the report.
inline constexpr std::size_t kNotReported = static_cast<std::size_t>(-1);

inline FrameKey key_of(const Frame& frame) {
  return {frame.path, frame.page};
}

/// Throws FileError, also if the file has changed: what was found out about the frame would no longer hold.
std::unique_ptr<ImageReader> open_frame(const Frame& frame);

/// A readable input, from its header alone.
struct InputFile {
  Axes axes;
  std::vector<Frame> frames;
  /// Float samples with no recorded full scale.
  bool needs_scale = false;
  /// Set for a RAW file that will be developed: whether its camera was on its side.
  std::optional<bool> turned;
};

/// Reads every input's header, lists its frames in the report and sets aside the files that cannot be opened.
std::vector<InputFile> read_headers(JobLog& log);

/// Frames of one shape, sorted into the stacks to make.
struct Catalog {
  Shape shape;
  /// One stack, or one for each step of the axis that survives.
  std::vector<std::vector<Frame>> stacks;
  Axes result_axes;
  bool needs_scale = false;

  std::vector<Frame> all_frames() const;
};

/// Sets aside the frames that differ from most. Throws if a bad frame stops the job, or none is left.
Catalog sort_into_stacks(std::vector<InputFile> files, JobLog& log);

/// Of equally common values, the first.
template <class Value>
Value most_common(const std::vector<Value>& values) {
  std::map<Value, std::size_t> counts;
  for (const Value& value : values) ++counts[value];
  return std::ranges::max(values, {}, [&](const Value& value) { return counts[value]; });
}

/// The error for a job whose every frame is bad.
[[noreturn]] void throw_no_frames(const Report& report);

}  // namespace cairn
