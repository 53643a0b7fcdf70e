#include "core/catalog/catalog.hpp"

#include <atomic>
#include <utility>

#include "core/io/data_sets.hpp"

namespace cairn {
namespace {

struct Listing {
  InputFile file;
  std::optional<FileError> error;
  /// The frame at which the file breaks off, and why it is bad.
  std::optional<std::pair<std::int64_t, FileError>> cut = {};
};

std::optional<std::pair<std::int64_t, FileError>> fault_of_last(const ImageReader& reader,
                                                                const std::vector<Frame>& frames) {
  try {
    if (!frames.empty()) reader.check_frame(frames.back().page);
    return std::nullopt;
  } catch (const FileError& error) {
    return std::pair(frames.back().page, error);
  }
}

Listing read_listing(const Input& input, const Recipe& recipe) {
  const Debayer debayer = recipe.debayer;
  Listing listing;
  if (!input.ticked) return listing;
  try {
    const FileStamp stamp = FileStamp::of(input.path);
    const auto reader = open_series(input.path, recipe.series);
    const FileInfo& info = reader->info();
    InputFile& file = listing.file;
    file.axes = info.axes;
    if (info.metadata.raw && debayer != Debayer::none) file.turned = info.metadata.raw->orientation >= 5;
    for (std::int64_t page = 0; page < info.axes.frames(); ++page) {
      if (input.left_out.contains(page)) continue;
      const Shape shape = developed_shape(reader->frame_shape(page), info.metadata, debayer);
      file.frames.push_back({{input.path, page}, 0, shape, stamp, {}, recipe.series});
      file.needs_scale |= shape.type == SampleType::f32 && !info.metadata.full_scale;
    }
    listing.cut = fault_of_last(*reader, file.frames);
  } catch (const FileError& error) {
    listing.error = error;
  }
  return listing;
}

/// Every file of an OME data set opens all of its series, which is to count once.
std::vector<bool> repeated_data_sets(const std::vector<Input>& inputs, int series) {
  std::vector<bool> repeats(inputs.size());
  DataSets seen(series);
  for (std::size_t i = 0; i < inputs.size(); ++i)
    repeats[i] = inputs[i].ticked && seen.repeats(inputs[i].path);
  return repeats;
}

void check_frame_count(std::size_t frames) {
  if (frames <= kMaxFrames) return;
  throw Error("There are more than " + with_commas(kMaxFrames) + " frames, which is Cairn's limit",
              "Stack them in several batches.");
}

void warn_of_leaving_out(const Catalog::Entry& entry, const std::string& remedy, Diagnostics& diagnostics) {
  const std::string page = entry.numbered_page() ? "page " + std::to_string(entry.page + 1) + " of " : "";
  const Error words("Left out " + page + entry.path.string() + ": " + *entry.reason, remedy);
  diagnostics.warn({Concern::selection, words.message(), entry.path});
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
      recipe.reference ? read_listing({recipe.reference->path}, recipe).file.turned
                       : files[std::ranges::find(sensors, most_common(sensors)) - sensors.begin()].turned;
  for (InputFile& file : files) {
    if (turned) turn(file, *turned);
  }
}

bool runs_along_z(const Axes& axes, Along along) {
  return along == Along::automatic ? axes.slices > 1
         : along == Along::none    ? axes.slices > 1 && axes.times == 1
                                   : along == Along::z;
}

/// Leaves out what lies outside the recipe's range of frames.
void keep_range(std::vector<Listing>& listings, const Recipe& recipe) {
  const auto [first, last] = *recipe.frames;
  const auto require = [end = last](std::int64_t count, const std::string& holder, const char* what) {
    if (end <= count) return;
    throw Error("The range of frames ends at " + std::to_string(end) + ", but " + holder + " only " +
                std::to_string(count) + " " + what);
  };
  std::int64_t singles = 0;
  for (std::size_t i = 0; i < listings.size(); ++i) {
    InputFile& file = listings[i].file;
    const Axes& axes = file.axes;
    if (!recipe.inputs[i].ticked && recipe.inputs[i].set_aside.empty()) continue;
    if (axes.frames() == 1) {
      ++singles;
      if (singles < first || singles > last) listings[i] = {};
      continue;
    }
    const bool along_z = axes.times == 1 || (axes.slices > 1 && runs_along_z(axes, recipe.along));
    require(along_z ? axes.slices : axes.times, recipe.inputs[i].path.string() + " has",
            along_z ? "slices" : "frames");
    std::erase_if(file.frames, [&, from = first, to = last](const Frame& frame) {
      const std::int64_t place = 1 + (along_z ? frame.page % axes.slices : frame.page / axes.slices);
      return place < from || place > to;
    });
  }
  if (singles > 0) require(singles, "there are", "frames");
}

/// A lone file with one axis has only that to stack along, whatever its header calls it.
Along usable_axis(const std::vector<InputFile>& files, Along asked, Diagnostics& diagnostics) {
  const Axes& axes = files.front().axes;
  const bool absent = (asked == Along::z && axes.slices == 1) || (asked == Along::t && axes.times == 1);
  if (axes.frames() == 1 || !absent) return asked;
  const std::filesystem::path& path = files.front().frames.front().path;
  diagnostics.warn({Concern::selection,
                    path.string() + " has no " + word_for(asked) + " axis, so " +
                        (files.size() > 1 ? "the files were stacked page by page."
                                          : "its pages were stacked as they are."),
                    path});
  return files.size() > 1 ? asked : Along::automatic;
}

}  // namespace

std::vector<std::filesystem::path> files_of(std::span<const Frame> frames) {
  std::vector<std::filesystem::path> files(frames.size());
  std::ranges::transform(frames, files.begin(), &Frame::path);
  return files;
}

std::vector<InputFile> Catalog::list(const Recipe& recipe, Runtime& runtime) {
  const Stopwatch watch(runtime.timings, "check");
  const std::vector<Input>& inputs = recipe.inputs;
  if (inputs.empty()) throw UsageError("There are no images to work on");
  check_frame_count(inputs.size());

  series_ = recipe.series;
  const std::vector<bool> repeats = repeated_data_sets(inputs, recipe.series);
  std::vector<Listing> listings(inputs.size());
  std::atomic<std::int64_t> done = 0;
  runtime.workers.in_parallel(inputs.size(), [&](std::size_t i) {
    if (!repeats[i]) listings[i] = read_listing(inputs[i], recipe);
    runtime.progress(Stage::checking, ++done, std::ssize(inputs));
  });

  if (recipe.frames) keep_range(listings, recipe);

  std::vector<InputFile> files;
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    auto& [file, error, cut] = listings[i];
    if (error) {
      entries_.push_back({{inputs[i].path}, i});
      set_aside(entries_.size() - 1, *error, runtime.diagnostics);
      continue;
    }
    list_frames(inputs[i], i, file, runtime.diagnostics);
    if (cut && !file.frames.empty() && file.frames.back().page == cut->first) {
      set_aside(file.frames.back().entry, cut->second, runtime.diagnostics);
      file.frames.pop_back();
    }
    check_frame_count(entries_.size());
    if (!file.frames.empty()) files.push_back(std::move(file));
  }
  return files;
}

/// In page order: those to read, and those that Cairn set aside beforehand.
void Catalog::list_frames(const Input& input, std::size_t place, InputFile& file, Diagnostics& diagnostics) {
  auto aside = input.set_aside.begin();
  const auto list_set_aside_before = [&](std::int64_t end) {
    for (; aside != input.set_aside.end() && aside->first < end; ++aside) {
      const auto& [page, reason] = *aside;
      if (input.ticked ? !input.left_out.contains(page) : page != 0) continue;
      entries_.push_back({{input.path, page}, place, file.axes, reason});
      warn_of_leaving_out(entries_.back(), {}, diagnostics);
    }
  };
  for (Frame& frame : file.frames) {
    list_set_aside_before(frame.page);
    frame.entry = entries_.size();
    entries_.push_back({frame, place, file.axes});
  }
  list_set_aside_before(file.axes.frames());
}

void Catalog::sort_into_stacks(std::vector<InputFile> files, const Recipe& recipe, Diagnostics& diagnostics) {
  if (files.empty()) {
    stop_if_any_is_bad();
    throw_no_frames();
  }
  turn_alike(files, recipe);
  const Along along = usable_axis(files, recipe.along, diagnostics);
  const auto along_z = [&](const Axes& axes) { return runs_along_z(axes, along); };
  const auto stacks_in = [&](const Axes& axes) { return along_z(axes) ? axes.times : axes.slices; };
  std::vector<Shape> shapes;
  for (const InputFile& file : files)
    std::ranges::transform(file.frames, std::back_inserter(shapes), &Frame::shape);
  shape = most_common(shapes);

  std::vector<std::int64_t> counts;
  for (const InputFile& file : files)
    counts.insert(counts.end(), std::ranges::count(file.frames, shape, &Frame::shape), stacks_in(file.axes));
  const std::int64_t count = most_common(counts);
  stacks.resize(count);

  for (InputFile& file : files) {
    const Axes& axes = file.axes;
    for (Frame& frame : file.frames) {
      if (!require_shape(frame, shape, diagnostics)) continue;
      if (stacks_in(axes) != count) {
        set_aside(frame.entry,
                  {frame.path, "it holds " + std::to_string(stacks_in(axes)) +
                                   " stacks, but the others hold " + std::to_string(count)},
                  diagnostics);
        continue;
      }
      result_axes = along_z(axes) ? Axes{1, count} : Axes{count, 1};
      needs_scale |= file.needs_scale;
      stacks[along_z(axes) ? frame.page / axes.slices : frame.page % axes.slices].push_back(std::move(frame));
    }
  }
  stop_if_any_is_bad();
  std::erase_if(stacks, [](const auto& stack) { return stack.empty(); });
  (result_axes.slices > 1 ? result_axes.slices : result_axes.times) = std::ssize(stacks);
}

std::vector<Frame> Catalog::all_frames() const {
  std::vector<Frame> frames;
  for (const auto& stack : stacks) frames.insert(frames.end(), stack.begin(), stack.end());
  return frames;
}

Frame Catalog::find(const FrameKey& key) const {
  std::error_code absent;
  for (const bool by_name : {true, false}) {
    for (const auto& stack : stacks) {
      for (const Frame& frame : stack) {
        if (frame.page == key.page &&
            (by_name ? frame.path == key.path : equivalent(frame.path, key.path, absent)))
          return frame;
      }
    }
  }
  return {key, kUnlisted, shape, FileStamp::of(key.path), {}, series_};
}

void Catalog::set_aside(std::size_t entry, const FileError& error, Diagnostics& diagnostics) {
  Entry& frame = entries_.at(entry);
  frame.reason = error.cause();
  frame.bad = true;
  const std::string page = frame.numbered_page() ? "page " + std::to_string(frame.page + 1) + ": " : "";
  if (!first_fault_) first_fault_.emplace(error.path(), page + error.cause(), error.remedy());
  if (skips_bad_) warn_of_leaving_out(frame, error.remedy(), diagnostics);
}

bool Catalog::require_shape(const Frame& frame, const Shape& usual, Diagnostics& diagnostics) {
  if (frame.shape == usual) return true;
  set_aside(frame.entry,
            {frame.path, "it is " + describe(frame.shape) + ", but the others are " + describe(usual)},
            diagnostics);
  return false;
}

void Catalog::stop_if_any_is_bad() const {
  if (!first_fault_ || skips_bad_) return;
  std::string remedy = first_fault_->remedy();
  const auto add = [&](const std::string& sentence) { remedy += (remedy.empty() ? "" : " ") + sentence; };
  const auto bad = std::ranges::count_if(entries_, &Entry::bad);
  if (bad > 1) add(with_commas(bad) + " frames are bad in all.");
  // Only the command line ever stops here.
  if (std::ssize(entries_) > bad) add("With --skip-bad the job goes on without bad frames.");
  throw FileError(first_fault_->path(), first_fault_->cause(), remedy);
}

void Catalog::throw_no_frames() const {
  for (const Entry& frame : entries_) {
    if (frame.reason) throw Error("No frame can be used. " + frame.path.string() + ": " + *frame.reason);
  }
  throw Error("Every frame is left out");
}

void Catalog::for_each(std::span<const Frame> frames, Runtime& runtime, std::int64_t room,
                       const std::function<InTurn(const Frame&, const Warn&)>& work) {
  std::vector<const Frame*> good;
  for (const Frame& frame : frames) {
    if (!is_out(frame)) good.push_back(&frame);
  }
  runtime.workers.in_order(good.size(), room, [&](std::size_t i) -> InTurn {
    const Frame& frame = *good[i];
    try {
      std::vector<std::string> warnings;
      InTurn rest = work(frame, [&](const std::string& warning) { warnings.push_back(warning); });
      return [&, warnings, rest = std::move(rest)] {
        std::ranges::for_each(warnings, runtime.diagnostics.warner(Concern::file, frame.path));
        if (rest) rest();
      };
    } catch (const FileError& error) {
      if (frame.entry == kUnlisted) throw;
      return [&, error] {
        set_aside(frame.entry, error, runtime.diagnostics);
        stop_if_any_is_bad();
      };
    }
  });
}

}  // namespace cairn
