// Aligns and stacks generated frames with Cairn and with its peers, from files to file. Prints Markdown.
//
// Usage: align_bench CAIRN FOLDER [frames|sky|burst]. The frames are made in FOLDER, unless they are there.

#include <cmath>
#include <cstdio>
#include <fstream>
#include <nlohmann/json.hpp>
#include <random>

#include "core/align/sketch.hpp"
#include "core/io/writer.hpp"
#include "tests/align/views.hpp"
#include "tests/bench/measure.hpp"

using namespace cairn;
using namespace cairn::test;
namespace fs = std::filesystem;

namespace {

constexpr int kSkyFrames = 20;
constexpr int kBurstFrames = 8;
constexpr double kBurstNoise = 8;

/// Drifting and turning a little, with a meridian flip halfway.
View sky_view(int index) {
  View view{.width = 4000, .height = 3000, .seed = index + 1};
  view.to_scene = moved(view, 2.37 * index, -1.61 * index, 0.02 * index + (index < kSkyFrames / 2 ? 0 : 180));
  return view;
}

View burst_view(int index) {
  View view{.width = 3000, .height = 2000, .noise = 0};
  const double tilt = 2e-6 * std::sin(2.0 * index);
  view.to_scene =
      moved(view, 25 * std::sin(1.3 * index), 18 * std::sin(2.9 * index), 0.5 * std::sin(0.9 * index))
          .after({{1, 0, 0, 0, 1, 0, tilt, -tilt, 1}});
  return view;
}

Image photograph(const View& view, double noise, unsigned seed) {
  const Image grey = draw_picture(1, view);
  Image colour({view.width, view.height, 3, SampleType::u8});
  std::minstd_rand random(seed);
  std::normal_distribution<float> normal;
  for (int channel = 0; channel < 3; ++channel) {
    std::ranges::transform(
        grey.samples<std::uint16_t>(), colour.plane<std::uint8_t>(channel).begin(), [&](double value) {
          return static_cast<std::uint8_t>(std::lround(
              std::clamp(value / 257 * (1.15 - 0.15 * channel) + noise * normal(random), 0.0, 255.0)));
        });
  }
  return colour;
}

std::string frame_name(const std::string& folder, int index, const char* extension) {
  return folder + "/frame_" + std::to_string(100'001 + index).substr(1) + extension;
}

void make_frames() {
  for (int i = 0; i < kSkyFrames && !fs::exists(frame_name("sky", kSkyFrames - 1, ".fit")); ++i) {
    fs::create_directories("sky");
    Image frame = draw_sky({.stars = 2000, .gradient = 0.02}, sky_view(i));
    add_hot_pixels(frame, 1000);
    save_image(frame_name("sky", i, ".fit"), frame, {.overwrite = true});
  }
  for (int i = 0; i < kBurstFrames && !fs::exists(frame_name("burst", kBurstFrames - 1, ".jpg")); ++i) {
    fs::create_directories("burst");
    save_image(frame_name("burst", i, ".jpg"), photograph(burst_view(i), kBurstNoise, i + 1),
               {.overwrite = true});
  }
}

bool succeeds(const std::string& command) {
  // NOLINTNEXTLINE(bugprone-command-processor): the peers are run as a user runs them.
  return std::system((command + " >log.txt 2>&1").c_str()) == 0;
}

double seconds(const std::string& command) {
  return bench::milliseconds([&] {
           if (!succeeds(command)) throw Error("This failed: " + command, "See log.txt.");
         }) /
         1000;
}

/// The median of three runs. The shell finds the program in $CAIRN.
double cairn_seconds(const std::string& arguments) {
  std::array<double, 3> times{};
  for (double& time : times)
    time = seconds("\"$CAIRN\" stack --device cpu --overwrite --report report.json " + arguments);
  std::ranges::sort(times);
  return times[1];
}

double worst_reported_error(View (*view)(int)) {
  const nlohmann::json frames = nlohmann::json::parse(std::ifstream("report.json")).at("frames");
  double worst = 0;
  for (int i = 0; i < std::ssize(frames); ++i) {
    Transform found;
    for (std::size_t entry = 0; entry < 9; ++entry)
      found.matrix[entry] = frames[i].at("transform")[entry / 3][entry % 3];
    worst = std::max(worst, corner_error(found, view(i).to_scene, view(i)));
  }
  return worst;
}

Image load(const fs::path& path) {
  return open_image(path)->read(0, {}, {});
}

double star_width(const fs::path& path) {
  return align::sketch_frame(load(path)).quality.star_width.value_or(NAN);
}

double megabytes_in(const fs::path& folder) {
  double bytes = 0;
  for (const auto& entry : fs::recursive_directory_iterator(folder)) {
    if (entry.is_regular_file() && !entry.is_symlink()) bytes += static_cast<double>(entry.file_size());
  }
  return bytes / 1e6;
}

void night_sky() {
  std::puts(
      "| Night sky | Seconds | Star width, px | Worst corner, px | Other files left, MB "
      "|\n|---|--:|--:|--:|--:|");
  const std::string first = frame_name("sky", 0, ".fit");
  std::printf("| One frame | | %.3f | | |\n", star_width(first));
  for (const char* leftover : {"siril", "cairn.fit", "siril.fit"}) fs::remove_all(leftover);
  double before = megabytes_in(".");
  const auto left = [&](const char* result) {
    const double now = megabytes_in(".");
    return std::max(now - std::exchange(before, now) - static_cast<double>(fs::file_size(result)) / 1e6, 0.0);
  };
  const double ours = cairn_seconds("sky --align auto --method sigma -o cairn.fit --reference " + first);
  std::printf("| Cairn | %.2f | %.3f | %.3f | %.0f |\n", ours, star_width("cairn.fit"),
              worst_reported_error(sky_view), left("cairn.fit"));
  if (!succeeds("command -v siril-cli"))
    return static_cast<void>(std::puts("Siril was skipped: it is not installed."));

  fs::create_directory("siril");
  for (const auto& entry : fs::directory_iterator("sky"))
    fs::create_symlink(".." / entry.path(), "siril" / entry.path().filename());
  std::ofstream("siril.ssf")
      << "requires 1.0.0\nregister frame_\nstack r_frame_ rej s 3 3 -nonorm -out=../siril.fit\n";
  const double theirs = seconds(R"(XDG_CONFIG_HOME="$PWD" siril-cli -d "$PWD/siril" -s "$PWD/siril.ssf")");
  std::printf("| Siril | %.2f | %.3f | | %.0f |\n\n%.1f times faster.\n\n", theirs, star_width("siril.fit"),
              left("siril.fit"), theirs / ours);
  fs::remove_all("siril");
}

/// Where every frame covers the scene.
double psnr(const fs::path& path, const Image& truth) {
  constexpr int kMargin = 80;
  const Image image = load(path);
  const double unit = opaque_value(image.type()) / 255;
  double sum = 0;
  double count = 0;
  for (int channel = 0; channel < 3; ++channel) {
    for (int y = kMargin; y < truth.height() - kMargin; y += 3) {
      for (int x = kMargin; x < truth.width() - kMargin; ++x, ++count)
        sum += std::pow(image.at(x, y, channel) / unit - truth.at(x, y, channel), 2);
    }
  }
  return 10 * std::log10(255 * 255 * count / sum);
}

void burst() {
  std::puts("| Handheld burst | Seconds | PSNR, dB | Worst corner, px |\n|---|--:|--:|--:|");
  const Image truth = photograph(burst_view(0), 0, 1);
  const std::string first = frame_name("burst", 0, ".jpg");
  std::printf("| One frame | | %.2f | |\n", psnr(first, truth));
  double ours = 0;
  for (const char* method : {"median", "robust"}) {
    ours = cairn_seconds("burst --align auto -o cairn.tif --reference " + first + " --method " + method);
    std::printf("| Cairn, %s | %.2f | %.2f | %.3f |\n", method, ours, psnr("cairn.tif", truth),
                worst_reported_error(burst_view));
  }
  if (!succeeds("command -v align_image_stack"))
    return static_cast<void>(std::puts("align_image_stack was skipped: it is not installed."));
  fs::create_directory("hugin");
  const double theirs = seconds("align_image_stack --use-given-order -a hugin/ burst/*.jpg");
  seconds("\"$CAIRN\" stack hugin --method median --overwrite -o hugin.tif");
  std::printf("| align_image_stack, then an untimed median | %.2f | %.2f | |\n\n%.1f times faster.\n\n",
              theirs, psnr("hugin.tif", truth), theirs / ours);
  fs::remove_all("hugin");
}

}  // namespace

int main(int count, char** arguments) {
  try {
    if (count < 3) throw Error("Usage: align_bench CAIRN FOLDER [frames|sky|burst]");
    setenv("CAIRN", fs::absolute(arguments[1]).c_str(), 1);
    fs::create_directories(arguments[2]);
    fs::current_path(arguments[2]);
    make_frames();
    const std::string part = count > 3 ? arguments[3] : "";
    if (part.empty() || part == "sky") night_sky();
    if (part.empty() || part == "burst") burst();
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
  }
}
