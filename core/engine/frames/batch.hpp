#pragma once

#include <algorithm>
#include <map>
#include <vector>

#include "core/engine/job_log.hpp"

namespace cairn {

/// A frame to read.
struct FrameRef {
  std::filesystem::path path;
  std::int64_t page = 0;
  /// Its place in the report.
  std::size_t entry = 0;
  /// Once developed, as its header promises.
  Shape shape;
};

/// A readable input, from its header alone.
struct SourceFile {
  Axes axes;
  std::vector<FrameRef> frames;
  /// Float samples with no recorded full scale.
  bool needs_scale = false;
};

/// Reads every input's header, lists its frames in the report and sets aside the files that cannot be opened.
std::vector<SourceFile> read_headers(JobLog& log);

/// Frames of one shape, sorted into the stacks to make.
struct Batch {
  Shape shape;
  /// One stack, or one for each step of the axis that survives.
  std::vector<std::vector<FrameRef>> stacks;
  Axes result_axes;
  bool needs_scale = false;

  std::vector<FrameRef> all_frames() const;
};

/// Sets aside the frames that differ from most. Throws if a bad frame stops the job, or none is left.
Batch sort_into_stacks(std::vector<SourceFile> files, JobLog& log);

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
