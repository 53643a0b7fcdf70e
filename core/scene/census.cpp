#include "core/scene/census.hpp"

#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>

#include <algorithm>

#include "core/catalog/catalog.hpp"

namespace cairn::scene {

Census take_census(const Recipe& recipe, const JobContext& context) {
  // The engine's own sorting decides, so that the two never disagree. Its report lists frames in input order.
  Recipe quiet;
  quiet.along = recipe.along;
  quiet.debayer = recipe.debayer;
  quiet.skip_bad = true;
  std::vector<std::size_t> places;
  for (std::size_t i = 0; i < recipe.inputs.size(); ++i) {
    if (!recipe.inputs[i].ticked) continue;
    quiet.inputs.push_back({recipe.inputs[i].path, recipe.inputs[i].left_out});
    places.push_back(i);
  }
  const JobContext silent{context.devices, context.device, context.stop};
  Report report;
  JobLog log(quiet, silent, report);
  std::vector<InputFile> files;
  Catalog batch;
  try {
    files = read_headers(log);
    batch = sort_into_stacks(files, log);
  } catch (const Error&) {
    // The job itself will say that there is nothing to stack, or too much.
    return {};
  }

  std::vector<Entry> entries(report.frames.size());
  for (const InputFile& file : files) {
    for (const Frame& frame : file.frames) entries[frame.entry] = {0, frame.page, file.axes};
  }
  Census census{{}, {}, batch.shape, {}};
  for (std::size_t i = 0, input = 0; i < entries.size(); ++i) {
    const FrameReport& entry = report.frames[i];
    // A file may be listed twice in a row, and one with every page left out has no entry.
    if (i > 0 && (entry.path != report.frames[i - 1].path || entries[i].page <= entries[i - 1].page)) ++input;
    while (input + 1 < places.size() && quiet.inputs[input].path != entry.path) ++input;
    entries[i].input = places[std::min(input, places.size() - 1)];
    if (entry.reason) {
      census.unfit.push_back(entries[i].unfit(*entry.reason));
    } else {
      census.frames.push_back(entries[i]);
    }
  }
  for (const Frame& frame : batch.stacks[batch.stacks.size() / 2])
    census.one_stack.push_back(entries[frame.entry]);
  return census;
}

std::vector<UnfitFrame> visit_frames(const Recipe& recipe, std::span<const Entry> frames, const Shape& shape,
                                     const JobContext& context,
                                     const std::function<void(std::size_t, Image&)>& use) {
  const Resources& resources = context.devices.resources();
  const auto threads = static_cast<int>(
      std::clamp<std::int64_t>(resources.memory / (2 * shape.bytes() + 1), 1, resources.threads));
  std::vector<std::optional<std::string>> faults(frames.size());
  const auto visit_run = [&](const tbb::blocked_range<std::size_t>& run) {
    // Opening a multi-page file walks all of its pages, so a run of them shares one reader.
    std::unique_ptr<ImageReader> reader;
    for (std::size_t i = run.begin(); i < run.end(); ++i) {
      throw_if_cancelled(context.stop);
      const std::filesystem::path& path = recipe.inputs[frames[i].input].path;
      try {
        if (!reader || frames[i].input != frames[i - 1].input) reader = open_image(path);
        if (reader->info().axes != frames[i].axes)
          throw FileError(path, "the file changed while Cairn worked");
        // A thread that waits within one frame must not start another, beyond the budget.
        tbb::this_task_arena::isolate([&] {
          Image image = reader->read(
              frames[i].page, [](const std::string& /*told_by_the_job*/) {}, context.stop);
          use(i, image);
        });
      } catch (const FileError& error) {
        faults[i] = error.cause();
        reader.reset();
      }
    }
  };
  tbb::task_arena(threads).execute(
      [&] { tbb::parallel_for(tbb::blocked_range<std::size_t>(0, frames.size()), visit_run); });

  std::vector<UnfitFrame> unreadable;
  for (std::size_t i = 0; i < frames.size(); ++i) {
    if (const auto& fault = faults[i]) unreadable.push_back(frames[i].unfit(*fault));
  }
  return unreadable;
}

std::size_t digest_of(const Image& image, const std::stop_token& stop) {
  constexpr std::int64_t kBytesAtOnce = 16 << 20;
  std::size_t digest = 0;
  const auto add = [&](const std::byte* bytes, std::int64_t count) {
    const std::string_view all(reinterpret_cast<const char*>(bytes), count);
    for (std::int64_t first = 0; first < count; first += kBytesAtOnce) {
      throw_if_cancelled(stop);
      digest = 31 * digest + std::hash<std::string_view>()(all.substr(first, kBytesAtOnce));
    }
  };
  add(image.bytes(), image.shape().bytes());
  if (image.has_alpha()) add(image.alpha_bytes(), image.shape().plane_bytes());
  return digest;
}

align::Sketch sketch_of(Image frame, Debayer debayer, const std::stop_token& stop) {
  frame.metadata.mosaic = mosaic_of(frame.shape(), frame.metadata, debayer);
  return align::sketch_frame(frame, stop);
}

}  // namespace cairn::scene
