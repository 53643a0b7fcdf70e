// live_bench DEVICE THREADS: from a change of setting to the exact picture, for 32 frames of 24 MP at 16
// bits. A GPU shows the whole image, and the CPU 1400 × 900 pixels at 1:1. Prints Markdown.

#include <cstdio>
#include <random>

#include "app/gpu_choice.hpp"
#include "core/engine/live_stack.hpp"
#include "core/engine/preview.hpp"
#include "tests/bench/measure.hpp"

namespace cairn::bench {
namespace {

constexpr int kFrames = 32;

Recipe write_frames(const std::filesystem::path& folder) {
  constexpr int kShift = 1009;
  std::mt19937 random(1);
  std::normal_distribution<float> normal(1500, 50);
  std::vector<std::uint16_t> pool(kWidth * kHeight + kFrames * kShift);
  for (std::uint16_t& sample : pool)
    sample = static_cast<std::uint16_t>(random() % 1000 == 0 ? 4000 : normal(random));
  Recipe recipe;
  Image frame({kWidth, kHeight, 1, SampleType::u16});
  for (int i = 0; i < kFrames; ++i) {
    std::copy_n(pool.begin() + i * kShift, kWidth * kHeight, frame.samples<std::uint16_t>().begin());
    recipe.inputs.push_back({folder / (std::to_string(i) + ".fits")});
    save_image(recipe.inputs.back().path, frame);
  }
  return recipe;
}

void run(const std::filesystem::path& folder, const std::string& device, int threads) {
  DevicePool devices(make_gpu_driver(), {0, 0, threads});
  Recipe recipe = write_frames(folder);
  const bool on_cpu = device == "cpu";
  const Rect visible = on_cpu ? Rect{2000, 1500, 1400, 900} : Rect{0, 0, kWidth, kHeight};
  LiveStack live;
  Preview preview(devices, {});
  Report report;

  const auto to_picture = [&] {
    const auto start = std::chrono::steady_clock::now();
    double taken = 0;
    std::stop_source stop;
    const auto show = [&](const LiveResult& result) {
      preview.exact({result.image, {}, visible, on_cpu ? 1 : 5, true, {device}});
      taken = std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count();
      stop.request_stop();
    };
    try {
      show(live.stack(recipe, {devices, {device}, stop.get_token()}, report, {visible, false, show}));
    } catch (const Cancelled&) {  // NOLINT(bugprone-empty-catch)
      // The rest of the image is not what is timed.
    }
    return taken;
  };
  const auto median_of_nine = [&](const std::function<void(int)>& change) {
    std::vector<double> times;
    for (int i = 0; i < 9; ++i) {
      change(i);
      times.push_back(to_picture());
    }
    std::ranges::sort(times);
    return times[times.size() / 2];
  };

  live.stack(recipe, {devices, {device}}, report);
  std::printf("| On %s, ms | New setting | Frame unticked |\n|---|--:|--:|\n", device.c_str());
  for (const StackMethod method : {StackMethod::mean, StackMethod::median, StackMethod::sigma,
                                   StackMethod::winsor, StackMethod::robust}) {
    recipe.method = method;
    const double setting = median_of_nine([&](int i) { recipe.rejection.high = 2.5 + 0.1 * i; });
    const double tick = median_of_nine([&](int i) { recipe.inputs[3].ticked = i % 2 == 0; });
    std::printf("| %s | %.1f | %.1f |\n",
                std::string(kStackMethodNames.at(static_cast<std::size_t>(method))).c_str(), setting, tick);
  }
}

}  // namespace
}  // namespace cairn::bench

int main(int argc, char** argv) {
  std::string folder = "/var/tmp/cairn-bench-XXXXXX";
  if (argc != 3 || mkdtemp(folder.data()) == nullptr) return 2;
  int status = 0;
  try {
    cairn::bench::run(folder, argv[1], std::stoi(argv[2]));
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    status = 1;
  }
  std::error_code ignored;
  std::filesystem::remove_all(folder, ignored);
  return status;
}
