#include <algorithm>

#include "core/output/finisher.hpp"
#include "core/output/recipe_embedding.hpp"
#include "core/prepare/loader.hpp"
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
void make_names_unique(std::vector<Task>& tasks, JobLog& log) {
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
    log.warn(task->source.frames.front().path.string() + " becomes " + task->output.path.string() +
             ", as another file has its name.");
  }
}

/// Without some of its pages, a file's two axes no longer hold.
void drop_bad_pages(InputFile& file, const Report& report) {
  std::erase_if(file.frames,
                [&](const Frame& frame) { return report.frames[frame.entry].reason.has_value(); });
  const std::int64_t pages = std::ssize(file.frames);
  if (pages != file.axes.frames()) file.axes = file.axes.slices > 1 ? Axes{pages, 1} : Axes{1, pages};
}

/// All pages of a file must be alike to be saved as one.
void set_aside_odd_pages(InputFile& file, JobLog& log) {
  std::vector<Shape> shapes(file.frames.size());
  std::ranges::transform(file.frames, shapes.begin(), &Frame::shape);
  const Shape usual = most_common(shapes);
  for (const Frame& frame : file.frames) {
    if (frame.shape == usual) continue;
    log.set_aside(frame.entry,
                  {frame.path, "it is " + describe(frame.shape) + ", but the others are " + describe(usual)});
  }
  drop_bad_pages(file, log.report());
}

std::vector<Task> plan_tasks(const Output& output, bool into_folder, JobLog& log) {
  std::vector<Task> tasks;
  for (InputFile& file : read_headers(log)) {
    set_aside_odd_pages(file, log);
    const Frame& first = file.frames.front();
    Task task{file, output, first.shape};
    try {
      task.shape = edited_shape(first.shape, log.recipe().edits);
    } catch (const UsageError&) {
      throw;
    } catch (const Error& error) {
      for (const Frame& frame : file.frames)
        log.set_aside(frame.entry, {frame.path, error.what(), error.remedy()});
      continue;
    }
    if (into_folder) task.output.path = name_in_folder(first.path, output);
    task.shape.type = saved_depth(task.output, first.shape.type);
    tasks.push_back(std::move(task));
  }
  log.stop_if_any_is_bad();
  if (tasks.empty()) throw_no_frames(log.report());
  make_names_unique(tasks, log);
  return tasks;
}

void choose_device(const std::vector<Task>& tasks, JobLog& log) {
  double seconds = 0;
  std::int64_t bytes = 0;
  for (const Task& task : tasks) {
    const Shape& shape = task.source.frames.front().shape;
    const std::int64_t pages = task.source.axes.frames();
    seconds +=
        static_cast<double>(pages) * cpu_edit_seconds(shape, log.recipe().edits, log.resources().threads);
    bytes += 2 * pages * shape.bytes();
  }
  log.choose_device(seconds, gpu_seconds(bytes));
}

/// The full scale that float files without one share. A lone frame can tell its own.
std::optional<double> shared_scale(const std::vector<Task>& tasks, Loader& reader) {
  std::vector<Frame> frames;
  for (const Task& task : tasks) {
    if (task.source.needs_scale)
      frames.insert(frames.end(), task.source.frames.begin(), task.source.frames.end());
  }
  return frames.size() > 1 ? std::optional(reader.guess_full_scale(frames)) : std::nullopt;
}

/// A page turned out bad while its file was being written.
struct BadPage {
  std::size_t entry = 0;
  FileError error;
};

/// What makes this file alone.
Recipe recipe_of(const Task& task, const Recipe& batch) {
  const std::string& path = task.source.frames.front().path.native();
  Recipe recipe;
  recipe.inputs = {
      *std::ranges::find_if(batch.inputs, [&](const Input& input) { return input.path.native() == path; })};
  recipe.edits = batch.edits;
  recipe.debayer = batch.debayer;
  recipe.skip_bad = batch.skip_bad;
  return recipe;
}

void save_file(const Task& task, std::optional<double> scale, Loader& reader, JobLog& log,
               const std::function<void(std::int64_t page)>& starting) {
  const auto read_page = [&](std::int64_t page) {
    const StageTimer timer(log, "read");
    const Frame& frame = task.source.frames[page];
    starting(page);
    try {
      auto image = std::make_shared<Image>(reader.read(frame, log.warner()));
      if (image->type() == SampleType::f32 && !image->metadata.full_scale) {
        image->metadata.full_scale = scale ? *scale : full_scale(*image);
      }
      return image;
    } catch (const FileError& error) {
      throw BadPage{frame.entry, error};
    }
  };
  Finisher finisher(log, task.output, task.shape.type);
  finisher.measure_pages(task.source.axes.frames(), read_page);
  const Recipe recipe = recipe_of(task, log.recipe());
  save_frames(
      task.output.path, task.source.axes, [&](std::int64_t page) { return finisher.finish(read_page(page)); },
      with_recipe(recipe, task.output, log.stop(), log.warner()), log.warner(), log.stop());
  log.report().saved.push_back(task.output.path);
  for (const Frame& frame : task.source.frames) log.report().frames[frame.entry].used = true;
}

}  // namespace

void save_each(const Recipe& recipe, const Output& output, bool into_folder, const JobContext& context,
               Report& report) {
  JobLog log(recipe, context, report);
  const StageTimer timer(log, "total");
  if (!into_folder) {
    if (recipe.inputs.size() > 1) throw UsageError("Several inputs need a folder to be saved in");
    saved_depth(output, SampleType::u8);  // Wrong usage is told before any file is read.
  }
  std::vector<Task> tasks = plan_tasks(output, into_folder, log);

  std::vector<fs::path> paths;
  std::int64_t total = 0;
  for (const Task& task : tasks) {
    paths.push_back(task.output.path);
    total += task.source.axes.frames();
  }
  protect_inputs(recipe, paths);
  choose_device(tasks, log);
  if (into_folder) make_folder(output.path, "With several inputs, the output must be a folder.");
  for (const Task& task : tasks) check_can_save(task.output.path, task.shape, task.source.axes, output.save);

  Loader reader(log);
  const std::optional<double> scale = shared_scale(tasks, reader);
  std::int64_t done = 0;
  for (Task& task : tasks) {
    const std::int64_t pages = task.source.axes.frames();
    // A file is begun again without a page that turns out bad.
    for (drop_bad_pages(task.source, report); !task.source.frames.empty();
         drop_bad_pages(task.source, report)) {
      try {
        save_file(task, scale, reader, log,
                  [&](std::int64_t page) { log.progress(Stage::saving, done + page, total); });
        break;
      } catch (const BadPage& bad) {
        log.set_aside(bad.entry, bad.error);
        log.stop_if_any_is_bad();
      }
    }
    done += pages;
  }
  if (report.saved.empty()) throw_no_frames(report);
}

}  // namespace cairn
