#pragma once

#include "core/engine/device_pool.hpp"
#include "core/engine/recipe.hpp"
#include "core/runtime/context.hpp"

namespace cairn {

struct FrameReport {
  std::filesystem::path path;
  /// Set for a page of a multi-page file, counted from 0.
  std::optional<std::int64_t> page;
  bool used = false;
  /// Why a bad frame was left out, without its path: a phrase such as "the file ends early".
  std::optional<std::string> reason;
  /// Set if frames were aligned.
  std::optional<Transform> transform = {};
  std::optional<FrameQuality> quality = {};
  /// The share of its samples, 0 to 1, that a rejecting method dropped.
  std::optional<double> rejected = {};
  /// Set if frames were weighted; the best has 1.
  std::optional<double> weight = {};
};

/// What a job did. It is written as the job ends, also if that is by a failure.
struct Report {
  std::string device = "cpu";
  /// Set if the job would have used a GPU, had there been a usable one.
  std::string why_no_gpu;
  std::vector<std::string> warnings;
  std::map<std::string, double> seconds;
  /// In input order, without the pages that the recipe leaves out.
  std::vector<FrameReport> frames;
  std::vector<std::filesystem::path> saved;
  /// The recipe's findings, and what this job added to them.
  Findings findings;
};

// Jobs block until they are done. They throw UsageError, DeviceError, another Error, std::bad_alloc or
// Cancelled.

/// The stack before its edits, at the depth that a TIFF gets by default; a single frame keeps its depth. For
/// steps other than greyscale and flat morphology it is float. Of a file with two axes, the first stack.
/// LiveStack must give the same.
std::shared_ptr<const Image> stack_for_viewing(const Recipe& recipe, const JobContext& context,
                                               Report& report);

/// The same in float, in the frames' units and with their full scale recorded.
std::shared_ptr<const Image> stack_in_float(const Recipe& recipe, const JobContext& context, Report& report);

/// Stacks, edits and saves. `stacked` may be that, or a LiveStack's image, for the same frames and method; it
/// spares reading them again where that gives the same bits.
void save_stack(const Recipe& recipe, const Output& output, const JobContext& context, Report& report,
                const std::shared_ptr<const Image>& stacked = nullptr);

/// The same, but false with nothing saved if that would take reading the frames again.
bool save_without_frames(const Recipe& recipe, const Output& output, const JobContext& context,
                         Report& report, const std::shared_ptr<const Image>& stacked);

/// Edits each file and saves it by itself. With `into_folder`, the output is a folder, made if need be, where
/// files keep their names (as TIFF if Cairn cannot write their format); otherwise there is one input.
void save_each(const Recipe& recipe, const Output& output, bool into_folder, const JobContext& context,
               Report& report);

/// One page of a file, demosaiced if need be, with its full scale known.
std::shared_ptr<const Image> load_frame(const std::filesystem::path& path, std::int64_t page, Debayer debayer,
                                        const Warn& warn, const std::stop_token& stop);
/// `series` is as in Recipe.
std::shared_ptr<const Image> load_from_series(const FrameKey& key, int series, Debayer debayer,
                                              const Warn& warn, const std::stop_token& stop);

}  // namespace cairn
