// What the scripts need and the command line does not offer, through the released headers alone.
//
//   released_probe digest FILE...    a line for each: its shape, and a hash of its decoded samples
//   released_probe notes FILE        the metadata that cairn info leaves out or abridges
//   released_probe replay RECIPE OUT REJECTION_MAP DEPTH_MAP ALIGNED_FOLDER    the last three may be empty

#include <iomanip>
#include <iostream>
#include <sstream>

#include "core/engine/job.hpp"
#include "core/engine/recipe_file.hpp"

using namespace cairn;

namespace {

/// 64-bit FNV-1a.
class Hash {
 public:
  Hash& add(const void* data, std::int64_t size) {
    for (std::int64_t i = 0; i < size; ++i)
      value_ = (value_ ^ static_cast<const std::uint8_t*>(data)[i]) * 0x100000001b3;
    return *this;
  }
  std::string text() const {
    std::ostringstream text;
    text << std::hex << std::setw(16) << std::setfill('0') << value_;
    return text.str();
  }

 private:
  std::uint64_t value_ = 0xcbf29ce484222325;
};

void print_digest(const std::filesystem::path& file) {
  const auto reader = open_image(file);
  const FileInfo& info = reader->info();
  Hash hash;
  for (std::int64_t frame = 0; frame < info.axes.frames(); ++frame) {
    const Image image = reader->read(frame, [](const std::string&) {}, {});
    hash.add(image.bytes(), image.shape().bytes());
    if (image.has_alpha()) hash.add(image.alpha_bytes(), image.shape().plane_bytes());
  }
  std::cout << info.shape.width << 'x' << info.shape.height << 'x' << info.shape.channels << ' '
            << describe(info.shape.type) << " z" << info.axes.slices << " t" << info.axes.times;
  // It decides what the samples mean.
  if (info.metadata.full_scale) std::cout << " of " << *info.metadata.full_scale;
  std::cout << ' ' << hash.text() << '\n';
}

void print_notes(const std::filesystem::path& file) {
  const Metadata notes = open_image(file)->read(0, [](const std::string&) {}, {}).metadata;
  const auto print_hash = [](const char* name, const auto& bytes) {
    if (!bytes.empty())
      std::cout << name << '=' << Hash().add(bytes.data(), std::ssize(bytes)).text() << '\n';
  };
  print_hash("recipe", notes.recipe);
  print_hash("icc_profile", notes.icc_profile);
  print_hash("exif", notes.exif);
  std::cout << std::setprecision(9) << "history=" << notes.history << '\n';
  if (notes.frame_exposure_seconds) std::cout << "frame_exposure=" << *notes.frame_exposure_seconds << '\n';
  if (notes.raw) {
    std::cout << "to_srgb=";
    for (const float entry : notes.raw->to_srgb) std::cout << entry << ' ';
    std::cout << '\n';
  }
  if (!notes.fits) return;
  std::cout << "cards=";
  for (const std::string& card : notes.fits->cards) std::cout << card << '|';
  std::cout << '\n';
}

void replay(std::span<const std::string> paths) {
  const StoredRecipe stored = open_recipe(paths[0]);
  Output output = stored.saving;
  output.path = paths[1];
  output.rejection_map = paths[2];
  output.depth_map = paths[3];
  output.aligned_folder = paths[4];
  DevicePool devices(nullptr);
  Report report;
  save_stack(stored.recipe, output, {devices}, report);
}

}  // namespace

int main(int count, char** arguments) try {
  const std::string command = count > 2 ? arguments[1] : "";
  const std::vector<std::string> paths(arguments + std::min(count, 2), arguments + count);
  if (command == "digest") {
    for (const std::string& path : paths) print_digest(path);
  } else if (command == "notes") {
    print_notes(paths[0]);
  } else if (command == "replay" && paths.size() == 5) {
    replay(paths);
  } else {
    std::cerr << "See the top of probe.cpp for the commands.\n";
    return 2;
  }
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
