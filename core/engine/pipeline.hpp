#pragma once

#include "core/analysis/survey.hpp"
#include "core/engine/job.hpp"
#include "core/engine/retained.hpp"
#include "core/output/finisher.hpp"
#include "core/scene/scene.hpp"

namespace cairn {

/// One run through the stages. Each does only what is not retained, and only once a later one needs it.
class Pipeline {
 public:
  /// Gives `work` a pipeline, and writes the report however that ends.
  static void run(const Recipe& recipe, const JobContext& context, Report& report, Retained& retained,
                  const std::function<void(Pipeline&)>& work);

  /// The inputs' files, for a job that stacks nothing. Call this or sort_frames(), but not both.
  std::vector<InputFile> list_files();
  /// The catalog stage. After either, catalog() and loader() can be used.
  const Catalog& sort_frames();
  Catalog& catalog() { return *catalog_; }
  /// The frames' sample type, if an earlier run has left their catalog.
  std::optional<SampleType> known_frame_type() const {
    return retained_.catalog ? std::optional(retained_.catalog->shape.type) : std::nullopt;
  }
  Loader& loader() { return *loader_; }

  /// Under "auto", picks the device that would finish this many of the stacks, and the edits, first.
  void choose_device(std::size_t stacks, std::span<const Edit> edits);
  /// The frames that are unfit for the recipe's scene. What it reads and measures serves the later stages.
  std::vector<UnfitFrame> screen();
  /// The stages up to select, for one of the catalog's stacks. `alone`, it is cropped without regard to the
  /// others.
  const Plan& plan(std::size_t stack, bool alone = false);
  /// The stages up to integrate.
  Integrated stack(std::size_t stack, const Wishes& wishes);
  /// The last two stages: takes each page through the steps, and writes the file.
  void save(const Output& output, const SaveOptions& options, const Axes& axes, Finisher& finisher,
            const FrameSource& page);

  /// Gives again the warnings that came with what is retained, up to this stage.
  void repeat_warnings(PipelineStage last);
  const Findings& findings() const { return retained_.findings; }

  const Recipe& recipe;
  Runtime runtime;
  /// Whether to measure frames even if no setting needs it.
  bool wants_quality = false;
  /// For progress, if save() is called for several files.
  std::int64_t pages_to_save = 0;
  /// For the report: by entry, the frames that were used, with their figures.
  std::map<std::size_t, FrameReport> used;
  std::vector<std::filesystem::path> saved;

 private:
  Pipeline(const Recipe& order, const JobContext& context, Retained& retained)
      : recipe(order), runtime(context), retained_(retained) {}

  void calibrate();
  void make_room(std::size_t stack, const Wishes& wishes);
  std::shared_ptr<const MasterSets> make_masters();
  Image stack_master(const std::string& name, const Recipe& order);
  Plan& select(std::size_t stack);
  bool hold_for_later(const Integration& work);
  bool aligns() const { return recipe.align != Alignment::none; }
  bool measures() const { return wants_quality || recipe.measure_quality || recipe.keep_best < 100; }
  /// In percent. Local alignment chooses among all, for each place.
  double whole_frames_kept() const { return recipe.align == Alignment::local ? 100 : recipe.keep_best; }
  void write(Report& report) const;

  Retained& retained_;
  std::shared_ptr<Catalog> catalog_;
  std::optional<Loader> loader_;
  std::int64_t pages_saved_ = 0;
};

/// Runs a pipeline that retains nothing.
void run_once(const Recipe& recipe, const JobContext& context, Report& report,
              const std::function<void(Pipeline&)>& work);
/// Its first stack.
Image stack_once(const Recipe& recipe, const JobContext& context, Report& report,
                 const std::function<StackDepth(const Admission&)>& depth);

}  // namespace cairn
