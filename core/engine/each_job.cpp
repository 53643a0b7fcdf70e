// save_each(): the pipeline without its stacking, once for each file.

#include "core/engine/pipeline.hpp"
#include "core/output/recipe_embedding.hpp"
#include "core/runtime/cost.hpp"

namespace cairn {
namespace {

namespace fs = std::filesystem;

/// One file to write.
struct Task {
  InputFile source;
  Output output;
  Shape shape;
};

/// Keeps the input's name if its format can hold the result.
fs::path name_in_folder(const fs::path& input, const Output& output) {
  const std::optional<FileFormat> format = output_format(input);
  const SampleType needed = output.depth.value_or(output.unit_range ? SampleType::f32 : SampleType::u8);
  const fs::path name = output.path / input.filename();
  return format && deepest_type(*format) >= needed ? name : fs::path(name).replace_extension(".tif");
}

/// Where two results would share a name, the file that had it keeps it and the other gets a number.
void make_names_unique(std::vector<Task>& tasks, Diagnostics& diagnostics) {
  std::set<fs::path> taken;
  std::vector<Task*> clashing;
  for (const bool own_name : {true, false}) {
    for (Task& task : tasks) {
      if ((task.output.path.filename() == task.source.frames.front().path.filename()) != own_name) continue;
      if (!taken.insert(task.output.path).second) clashing.push_back(&task);
    }
  }
  for (Task* task : clashing) {
    const fs::path wanted = task->output.path;
    for (int number = 2; !taken.insert(task->output.path).second; ++number) {
      task->output.path.replace_filename(wanted.stem().string() + "-" + std::to_string(number) +
                                         wanted.extension().string());
    }
    const fs::path& source = task->source.frames.front().path;
    diagnostics.warn(
        {Concern::selection,
         source.string() + " becomes " + task->output.path.string() + ", as another file has its name.",
         source});
  }
}

/// Without some of its pages, a file's two axes no longer hold.
void drop_bad_pages(InputFile& file, const Catalog& catalog) {
  std::erase_if(file.frames, [&](const Frame& frame) { return catalog.is_out(frame); });
  const std::int64_t pages = std::ssize(file.frames);
  if (pages != file.axes.frames()) file.axes = file.axes.slices > 1 ? Axes{pages, 1} : Axes{1, pages};
}

std::vector<Task> plan_tasks(Pipeline& pipeline, const Output& output, bool into_folder) {
  std::vector<InputFile> files = pipeline.list_files();
  Catalog& catalog = pipeline.catalog();
  Diagnostics& diagnostics = pipeline.runtime.diagnostics;
  std::vector<Task> tasks;
  for (InputFile& file : files) {
    // All pages of a file must be alike to be saved as one.
    std::vector<Shape> shapes(file.frames.size());
    std::ranges::transform(file.frames, shapes.begin(), &Frame::shape);
    const Shape usual = most_common(shapes);
    for (const Frame& frame : file.frames) catalog.require_shape(frame, usual, diagnostics);
    drop_bad_pages(file, catalog);
    Task task{file, output, usual};
    try {
      const std::vector<Edit>& edits = pipeline.recipe.edits;
      const std::filesystem::path& path = file.frames.front().path;
      task.shape = keeps_released_bits(edits)
                       ? edited_shape(usual, edits)
                       : check_edits(usual, open_series(path, file.frames.front().series)->info().metadata,
                                     file.axes.slices, edits);
      const auto flat = std::ranges::find_if(edits, works_slice_by_slice);
      if (file.axes.slices > 1 && flat != edits.end()) {
        diagnostics.warn(
            {Concern::result,
             path.string() + " is a volume, and " + to_text(*flat) + " works on each slice by itself." +
                 (std::holds_alternative<Morph>(*flat) ? " A ball or a cube works in three dimensions." : ""),
             path});
      }
    } catch (const UsageError&) {
      throw;
    } catch (const Error& error) {
      for (const Frame& frame : file.frames)
        catalog.set_aside(frame.entry, {frame.path, error.what(), error.remedy()}, diagnostics);
      continue;
    }
    if (into_folder) task.output.path = name_in_folder(file.frames.front().path, output);
    task.shape.type = saved_depth(task.output, usual.type);
    tasks.push_back(std::move(task));
  }
  catalog.stop_if_any_is_bad();
  if (tasks.empty()) catalog.throw_no_frames();
  make_names_unique(tasks, diagnostics);
  return tasks;
}

/// A page turned out bad while its file was being written.
struct BadPage {
  std::size_t entry = 0;
  FileError error;
};

void save_file(Pipeline& pipeline, const Task& task, std::optional<double> scale) {
  Runtime& runtime = pipeline.runtime;
  const Recipe& all = pipeline.recipe;
  const std::vector<Frame>& frames = task.source.frames;
  const auto read_page = [&](std::int64_t page) {
    const Stopwatch watch(runtime.timings, "read");
    const Frame& frame = frames[page];
    try {
      auto image = std::make_shared<Image>(
          pipeline.loader().read(frame, runtime.diagnostics.warner(Concern::file, frame.path)));
      if (image->type() == SampleType::f32 && !image->metadata.full_scale)
        image->metadata.full_scale = scale ? *scale : full_scale(*image);
      return image;
    } catch (const FileError& error) {
      throw BadPage{frame.entry, error};
    }
  };
  const Recipe alone{.inputs = {all.inputs[pipeline.catalog().entries()[frames.front().entry].input]},
                     .edits = all.edits,
                     .debayer = all.debayer,
                     .skip_bad = all.skip_bad};
  Finisher finisher(runtime, all.edits, task.output, task.shape.type);
  pipeline.save(task.output, with_recipe(alone, alone.findings, true, task.output, runtime), task.source.axes,
                finisher, read_page);
  for (const Frame& frame : frames) pipeline.used[frame.entry] = {};
}

void save_files(Pipeline& pipeline, const Output& output, bool into_folder) {
  Runtime& runtime = pipeline.runtime;
  std::vector<Task> tasks = plan_tasks(pipeline, output, into_folder);
  Catalog& catalog = pipeline.catalog();
  std::vector<fs::path> paths;
  std::vector<Frame> without_scale;
  double seconds = 0;
  std::int64_t bytes = 0;
  for (const Task& task : tasks) {
    const std::vector<Frame>& frames = task.source.frames;
    paths.push_back(task.output.path);
    if (task.source.needs_scale) without_scale.insert(without_scale.end(), frames.begin(), frames.end());
    pipeline.pages_to_save += std::ssize(frames);
    seconds += static_cast<double>(frames.size()) *
               cpu_edit_seconds(frames.front().shape, pipeline.recipe.edits, runtime.workers.threads);
    bytes += 2 * std::ssize(frames) * frames.front().shape.bytes();
  }
  protect_inputs(pipeline.recipe, paths);
  runtime.device.choose(seconds, gpu_seconds(bytes), runtime.timings);
  if (into_folder) make_folder(output.path, "With several inputs, the output must be a folder.");
  for (const Task& task : tasks)
    check_can_save(task.output.path, task.shape, saved_axes(output, task.source.axes), output.save);

  // Float files without a full scale share one. A lone frame can tell its own.
  std::optional<double> scale;
  if (without_scale.size() > 1) scale = guess_full_scale(without_scale, catalog, pipeline.loader(), runtime);
  for (Task& task : tasks) {
    // A file is begun again without a page that turns out bad.
    for (drop_bad_pages(task.source, catalog); !task.source.frames.empty();
         drop_bad_pages(task.source, catalog)) {
      try {
        save_file(pipeline, task, scale);
        break;
      } catch (const BadPage& bad) {
        catalog.set_aside(bad.entry, bad.error, runtime.diagnostics);
        catalog.stop_if_any_is_bad();
      }
    }
  }
  if (pipeline.saved.empty()) catalog.throw_no_frames();
}

}  // namespace

void save_each(const Recipe& recipe, const Output& output, bool into_folder, const JobContext& context,
               Report& report) {
  run_once(recipe, context, report, [&](Pipeline& pipeline) {
    if (!into_folder && recipe.inputs.size() > 1)
      throw UsageError("Several inputs need a folder to be saved in");
    if (!into_folder) saved_depth(output, SampleType::u8);  // Wrong usage is told before any file is read.
    save_files(pipeline, output, into_folder);
  });
}

}  // namespace cairn
