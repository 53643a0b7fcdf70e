#include "core/catalog/catalog.hpp"

#include <algorithm>
#include <atomic>
#include <map>

#include "core/runtime/workers.hpp"

namespace cairn {
namespace {

struct Header {
  InputFile file;
  std::optional<FileError> error;
};

Header read_header(const Input& input, Debayer debayer) {
  Header header;
  if (!input.ticked) return header;
  try {
    const FileStamp stamp = FileStamp::of(input.path);
    const auto reader = open_image(input.path);
    const FileInfo& info = reader->info();
    header.file.axes = info.axes;
    if (info.metadata.raw && debayer != Debayer::none)
      header.file.turned = info.metadata.raw->orientation >= 5;
    for (std::int64_t page = 0; page < info.axes.frames(); ++page) {
      if (input.left_out.contains(page)) continue;
      const Shape shape = developed_shape(reader->frame_shape(page), info.metadata, debayer);
      header.file.frames.push_back({input.path, page, 0, shape, stamp});
      header.file.needs_scale |= shape.type == SampleType::f32 && !info.metadata.full_scale;
    }
  } catch (const FileError& error) {
    header.error = error;
  }
  return header;
}

void check_frame_count(std::size_t frames) {
  if (frames <= kMaxFrames) return;
  throw Error("There are more than " + with_commas(kMaxFrames) + " frames, which is Cairn's limit",
              "Stack them in several batches.");
}

/// Lists the input's frames in page order: those to read, and those that Cairn set aside beforehand.
void list_frames(const Input& input, InputFile& file, JobLog& log) {
  std::vector<FrameReport>& entries = log.report().frames;
  const auto numbered = [&](std::int64_t page) {
    return file.axes.frames() > 1 ? std::optional(page) : std::nullopt;
  };
  auto aside = input.set_aside.begin();
  const auto list_set_aside_before = [&](std::int64_t end) {
    for (; aside != input.set_aside.end() && aside->first < end; ++aside) {
      const auto& [page, reason] = *aside;
      if (input.ticked ? !input.left_out.contains(page) : page != 0) continue;
      entries.push_back({input.path, numbered(page), false, reason});
      log.warn_of_leaving_out(entries.back());
    }
  };
  for (Frame& frame : file.frames) {
    list_set_aside_before(frame.page);
    frame.entry = entries.size();
    entries.push_back({frame.path, numbered(frame.page), false, std::nullopt});
  }
  list_set_aside_before(file.axes.frames());
}

void turn(InputFile& file, bool turned) {
  if (!file.turned || std::exchange(*file.turned, turned) == turned) return;
  for (Frame& frame : file.frames) std::swap(frame.shape.width, frame.shape.height);
}

/// RAW frames all take the reference's orientation, or the first's. Their own may differ at random, as when a
/// camera points straight up.
void turn_alike(std::vector<InputFile>& files, const Recipe& recipe) {
  if (!std::ranges::all_of(files, [](const InputFile& file) { return file.turned.has_value(); })) return;
  std::vector<Shape> sensors;
  for (InputFile file : files) {
    turn(file, false);
    sensors.push_back(file.frames.front().shape);
  }
  const std::optional<bool> turned =
      recipe.reference ? read_header({recipe.reference->path}, recipe.debayer).file.turned
                       : files[std::ranges::find(sensors, most_common(sensors)) - sensors.begin()].turned;
  for (InputFile& file : files) {
    if (turned) turn(file, *turned);
  }
}

bool stacks_along_z(const Axes& axes, Along along) {
  return along == Along::automatic ? axes.slices > 1 : along == Along::z;
}

/// A lone file with one axis has only that to stack along, whatever its header calls it.
Along usable_axis(const std::vector<InputFile>& files, JobLog& log) {
  const Along asked = log.recipe().along;
  const Axes& axes = files.front().axes;
  const bool absent = (asked == Along::z && axes.slices == 1) || (asked == Along::t && axes.times == 1);
  if (axes.frames() == 1 || !absent) return asked;
  log.warn(
      files.front().frames.front().path.string() + " has no " + (asked == Along::z ? "z" : "t") +
      " axis, so " +
      (files.size() > 1 ? "the files were stacked page by page." : "its pages were stacked as they are."));
  return files.size() > 1 ? asked : Along::automatic;
}

}  // namespace

std::unique_ptr<ImageReader> open_frame(const Frame& frame) {
  const auto require_unchanged = [&] {
    if (FileStamp::of(frame.path) == frame.stamp) return;
    if (std::error_code absent; !std::filesystem::exists(frame.path, absent))
      throw FileError(frame.path, "the file went away while Cairn worked",
                      "Check that its drive is connected.");
    throw FileError(frame.path, "the file changed while Cairn worked",
                    "Try again once nothing is writing to it.");
  };
  std::unique_ptr<ImageReader> reader;
  try {
    reader = open_image(frame.path);
  } catch (const FileError&) {
    require_unchanged();
    throw;
  }
  require_unchanged();
  return reader;
}

std::vector<InputFile> read_headers(JobLog& log) {
  const StageTimer timer(log, "check");
  const std::vector<Input>& inputs = log.recipe().inputs;
  if (inputs.empty()) throw UsageError("There are no images to work on");
  check_frame_count(inputs.size());

  std::vector<Header> headers(inputs.size());
  std::atomic<std::int64_t> done = 0;
  run_in_parallel(log, inputs.size(), [&](std::size_t i) {
    headers[i] = read_header(inputs[i], log.recipe().debayer);
    log.progress(Stage::checking, ++done, std::ssize(inputs));
  });

  std::vector<InputFile> files;
  std::vector<FrameReport>& entries = log.report().frames;
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    auto& [file, error] = headers[i];
    if (error) {
      entries.push_back({inputs[i].path, std::nullopt, false, std::nullopt});
      log.set_aside(entries.size() - 1, *error);
      continue;
    }
    list_frames(inputs[i], file, log);
    check_frame_count(entries.size());
    if (!file.frames.empty()) files.push_back(std::move(file));
  }
  return files;
}

std::vector<Frame> Catalog::all_frames() const {
  std::vector<Frame> frames;
  for (const auto& stack : stacks) frames.insert(frames.end(), stack.begin(), stack.end());
  return frames;
}

Catalog sort_into_stacks(std::vector<InputFile> files, JobLog& log) {
  if (files.empty()) {
    log.stop_if_any_is_bad();
    throw_no_frames(log.report());
  }
  turn_alike(files, log.recipe());
  const Along along = usable_axis(files, log);
  const auto stacks_in = [&](const Axes& axes) {
    return stacks_along_z(axes, along) ? axes.times : axes.slices;
  };
  std::vector<Shape> shapes;
  for (const InputFile& file : files) {
    for (const Frame& frame : file.frames) shapes.push_back(frame.shape);
  }
  Catalog batch{most_common(shapes), {}, {}};

  std::vector<std::int64_t> stack_counts;
  for (const InputFile& file : files) {
    stack_counts.insert(stack_counts.end(), std::ranges::count(file.frames, batch.shape, &Frame::shape),
                        stacks_in(file.axes));
  }
  const std::int64_t stacks = most_common(stack_counts);
  batch.stacks.resize(stacks);

  for (InputFile& file : files) {
    const bool along_z = stacks_along_z(file.axes, along);
    for (Frame& frame : file.frames) {
      if (frame.shape != batch.shape) {
        log.set_aside(frame.entry, {frame.path, "it is " + describe(frame.shape) + ", but the others are " +
                                                    describe(batch.shape)});
      } else if (stacks_in(file.axes) != stacks) {
        log.set_aside(frame.entry,
                      {frame.path, "it holds " + std::to_string(stacks_in(file.axes)) +
                                       " stacks, but the others hold " + std::to_string(stacks)});
      } else {
        batch.result_axes = along_z ? Axes{1, stacks} : Axes{stacks, 1};
        batch.needs_scale |= file.needs_scale;
        batch.stacks[along_z ? frame.page / file.axes.slices : frame.page % file.axes.slices].push_back(
            std::move(frame));
      }
    }
  }
  log.stop_if_any_is_bad();
  std::erase_if(batch.stacks, [](const auto& stack) { return stack.empty(); });
  (batch.result_axes.slices > 1 ? batch.result_axes.slices : batch.result_axes.times) =
      std::ssize(batch.stacks);
  return batch;
}

void throw_no_frames(const Report& report) {
  for (const FrameReport& frame : report.frames) {
    if (frame.reason) throw Error("No frame can be used. " + frame.path.string() + ": " + *frame.reason);
  }
  throw Error("Every frame is left out");
}

}  // namespace cairn
