#include <fmt/core.h>

#include <thread>

#include "app/cli/commands.hpp"
#include "app/cli/orders.hpp"
#include "app/gpu_choice.hpp"
#include "core/engine/running_stack.hpp"
#include "core/groups/arrivals.hpp"
#include "core/groups/header_split.hpp"
#include "core/io/inputs.hpp"
#include "core/io/output_file.hpp"
#include "core/output/finisher.hpp"
#include "core/recipe/compatibility.hpp"

namespace cairn::cli {
namespace {

constexpr std::chrono::milliseconds kBetweenLooks{100};
/// While the whole stack takes no longer, it is made again for each new file.
constexpr std::chrono::milliseconds kQuickStack{700};

class Watch {
 public:
  Watch(Options options, Console& console, const std::stop_token& stop)
      : options_(std::move(options)),
        console_(console),
        devices_(make_gpu_driver(), options_.resources),
        context_{devices_, options_.device, stop},
        arrivals_(options_.inputs,
                  options_.recursive ? Search::all_subfolders
                  : sorts(options_)  ? Search::named_subfolders
                                     : Search::no_subfolders,
                  {options_.output.path, options_.output.rejection_map, options_.output.depth_map,
                   options_.output.mask}) {
    options_.inputs.clear();
    options_.recipe.skip_bad = true;
    options_.output.stretch_if_dark |= options_.automatic;
  }

  void take_arrivals() {
    const Paths files = arrivals_.take(context_.stop);
    if (files.empty()) return;
    note_arrival(files);
    const Headers headers = read_headers(files, {devices_.resources().threads, context_.stop});
    has_lights_ |=
        std::ranges::any_of(headers, [](const SharedHeader& file) { return file->role == Role::light; });
    if (sorts(options_) && !has_lights_) return console_.note("Calibration frames came. Waiting for lights.");
    if (running_ && sorts(options_) &&
        !std::ranges::all_of(headers, std::bind_front(continues_the_run, std::cref(run_))))
      running_.reset();
    if (!running_) return surviving([&] { stack_all_and_time(); });
    run_.insert(run_.end(), headers.begin(), headers.end());
    for (const std::filesystem::path& file : files) {
      surviving([&] {
        running_->add(file, options_.output);
        console_.note(fmt::format("Added {}: {} frames.", file.string(), running_->frames()));
      });
    }
  }

  /// Two looks show that a file has stopped changing.
  void finish() {
    for (int look = 0; look < 2; ++look) note_arrival(arrivals_.take({}));
    for (const std::filesystem::path& file : arrivals_.waiting())
      console_.warn(file.string() + " was left out, since it is not whole.");
    running_.reset();
    if (options_.inputs.empty()) return console_.note("No frame came, so nothing was saved.");
    if (!exact_) stack_all({});
  }

 private:
  void note_arrival(const Paths& files) {
    exact_ &= files.empty();
    Paths& all = options_.inputs;
    all.insert(all.end(), files.begin(), files.end());
    // As a folder gives them, since their order decides the last bits.
    std::ranges::sort(all, in_natural_order);
  }

  /// One bad frame, or too few so far, must not end the night's work.
  void surviving(const std::function<void()>& work) {
    try {
      work();
    } catch (const UsageError&) {
      throw;
    } catch (const DeviceError&) {
      throw;
    } catch (const Error& error) {
      console_.warn(error.message());
    }
  }

  std::optional<Recipe> stack_all(const std::stop_token& stop) {
    std::optional<Recipe> made = run_job(options_, console_, stop);
    exact_ = options_.output.save.overwrite = true;
    return made;
  }

  void stack_all_and_time() {
    const auto start = std::chrono::steady_clock::now();
    std::optional<Recipe> made = stack_all(context_.stop);
    if (!made) return;
    const bool slow = std::chrono::steady_clock::now() - start > kQuickStack;
    made->reference = made->findings.reference.value_or(FrameKey{made->inputs.front().path});
    run_.clear();
    for (const Input& input : made->inputs) run_.push_back(read_header(input.path));
    auto& kept = sorts(options_) ? options_.steady_reference : options_.recipe.reference;
    if (!options_.recipe.reference && std::exchange(kept, made->reference) != made->reference)
      console_.note("The reference is " + made->reference->path.string() + ".");
    // Until then, --auto may not know the scene.
    constexpr std::size_t kTellingFrames = 3;
    if (slow && read_header(made->reference->path)->problem.empty() &&
        made->inputs.size() >= kTellingFrames && RunningStack::suits(*made))
      running_.emplace(std::move(*made), context_);
  }

  Options options_;
  Console& console_;
  DevicePool devices_;
  JobContext context_;
  Arrivals arrivals_;
  std::optional<RunningStack> running_;
  /// The lights of the running stack.
  Headers run_;
  bool has_lights_ = false;
  /// Whether OUT is the stack of all the files so far.
  bool exact_ = false;
};

}  // namespace

void run_watch(const Options& options, Console& console, const std::stop_token& stop) {
  for (const std::filesystem::path& input : options.inputs) {
    if (!std::filesystem::exists(input)) throw FileError(input, "there is no such folder to watch");
  }
  if (!options.automatic) check_settings(options.recipe);
  if (!names_a_folder(options.output.path)) {
    saved_depth(options.output, SampleType::u8);
    io::OutputFile::check_destination(options.output.path, options.output.save.overwrite);
  }
  Watch watch(options, console, stop);
  console.note("Watching for frames. Ctrl-C saves the final stack and ends.");
  try {
    for (;; std::this_thread::sleep_for(kBetweenLooks)) {
      throw_if_cancelled(stop);
      watch.take_arrivals();
    }
  } catch (const Cancelled&) {
    watch.finish();
  }
}

}  // namespace cairn::cli
