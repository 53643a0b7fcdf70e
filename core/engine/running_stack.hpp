#pragma once

#include "core/engine/job.hpp"

namespace cairn {

struct Retained;

/// A picture that takes each further frame at the same cost. New frames are aligned and levelled, but neither
/// weighted nor rejected, and nothing is cropped, so it only stands in for the stack until that is made.
class RunningStack {
 public:
  /// Whether frames can be added one by one to the result of this recipe.
  static bool suits(const Recipe& recipe);

  /// Stacks the frames so far. The recipe must name its reference.
  RunningStack(Recipe recipe, const JobContext& context);
  ~RunningStack();

  /// Adds the file's frames and saves the picture, without a recipe. Throws as a job does, as for a frame
  /// that cannot be matched.
  void add(const std::filesystem::path& file, const Output& output);
  std::int64_t frames() const { return frames_; }

 private:
  void blend(const Image& with_reference, std::int64_t added);

  Recipe recipe_;
  const JobContext& context_;
  std::unique_ptr<Retained> retained_;
  std::shared_ptr<const Image> reference_;
  std::shared_ptr<Image> picture_;
  std::int64_t frames_ = 0;
};

}  // namespace cairn
