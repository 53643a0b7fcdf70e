#include "core/io/meta/ome_set.hpp"

#include <fmt/core.h>
#include <tiff.h>

#include <algorithm>
#include <map>

#include "core/io/file_memo.hpp"
#include "core/io/meta/ome.hpp"
#include "core/io/meta/tags.hpp"
#include "core/io/text.hpp"
#include "core/platform/paths.hpp"

namespace cairn::io {
namespace {

namespace fs = std::filesystem;

constexpr std::int64_t kLargestDescription = 64 << 20;
constexpr const char* kKeepSetTogether =
    "Keep all files of the data set in one folder, under their own names.";

/// A parsed description.
class OmeDocument {
 public:
  OmeDocument(std::string_view text, const SourceFile& file) {
    if (!trimmed(text).starts_with('<') && !text.starts_with("\xEF\xBB\xBF<")) return;
    if (!contains(text, "<OME") && !contains(text, ":OME")) return;
    const pugi::xml_parse_result parsed = document_.load_buffer(text.data(), text.size());
    if (parsed.status == pugi::status_out_of_memory) throw std::bad_alloc();
    if (!parsed) file.fail_damaged("its OME description is not well-formed");
    if (const auto roots = ome_children(document_, "OME"); !roots.empty()) root = roots[0];
    for (const pugi::xml_node& image : ome_children(root, "Image")) {
      const auto pixels = ome_children(image, "Pixels");
      if (pixels.empty()) continue;
      for (const pugi::xml_node& block : ome_children(pixels[0], "TiffData")) {
        for (const pugi::xml_node& uuid : ome_children(block, "UUID")) {
          series_of_.try_emplace(std::string(trimmed(uuid.child_value())), series.size());
          series_of_.try_emplace(uuid.attribute("FileName").value(), series.size());
        }
      }
      series.push_back(pixels[0]);
    }
    series_of_.erase("");
  }

  /// The first with planes in that file.
  std::optional<std::size_t> series_in(const std::string& uuid, const fs::path& path) const {
    const auto found = series_of_.find(series_of_.contains(uuid) ? uuid : path.filename().string());
    return found == series_of_.end() ? std::nullopt : std::optional(found->second);
  }

  pugi::xml_node root;
  std::vector<pugi::xml_node> series;

 private:
  pugi::xml_document document_;
  std::map<std::string, std::size_t> series_of_;
};

fs::path beside(const SourceFile& file, const std::string& name) {
  const fs::path relative = fs::path(name).lexically_normal();
  if (name.empty()) file.fail("some of its planes are in a file that it does not name", kKeepSetTogether);
  if (relative.has_root_path() || *relative.begin() == ".." || contains(name, ":/") || contains(name, "\\")) {
    file.fail(
        fmt::format("it refers to \"{}\" outside its own folder, which Cairn does not open", printable(name)),
        kKeepSetTogether);
  }
  fs::path path = file.path().parent_path() / relative;
  if (std::error_code absent; !fs::exists(path, absent))
    file.fail(fmt::format("{}, which belongs to its data set, is missing", printable(name)),
              kKeepSetTogether);
  return path;
}

/// Of a TIFF file or a companion. Each file of a large set asks for the same one.
std::shared_ptr<const OmeDocument> document_in(const SourceFile& file) {
  static FileMemo<const OmeDocument> documents(2);
  return documents.of(file, [&] {
    const TagReader tags(
        [&](std::int64_t offset, std::int64_t count) { return file.read_some(offset, count); },
        kLargestDescription);
    const auto is_description = [](std::uint16_t id) { return id == TIFFTAG_IMAGEDESCRIPTION; };
    return std::make_shared<const OmeDocument>(
        tags.first_offset() > 0
            ? tags.read(tags.first_offset(), is_description)[TIFFTAG_IMAGEDESCRIPTION].text()
            : file.read_some(0, kLargestDescription),
        file);
  });
}

/// Turns names into paths, with an empty one for the file itself.
void find_files(Hyperstack& stack, const std::string& own_uuid, const SourceFile& file) {
  for (Hyperstack::File& one : stack.files) {
    // A lone file may have been renamed.
    const bool own = !own_uuid.empty() && !one.uuid.empty() ? one.uuid == own_uuid
                                                            : stack.files.size() == 1 && file.series() == 0;
    one.path = own || (one.uuid.empty() && one.path.empty()) ? fs::path()
                                                             : beside(file, platform::spelling(one.path));
    if (one.path == file.path()) one.path.clear();
  }
}

}  // namespace

std::optional<Hyperstack> parse_ome(std::string_view description, const SourceFile& file,
                                    int samples_per_page) {
  auto document = std::make_shared<const OmeDocument>(description, file);
  const std::string own_uuid = document->root.attribute("UUID").value();
  if (const auto links = ome_children(document->root, "BinaryOnly"); !links.empty()) {
    const fs::path described_in = beside(file, links[0].attribute("MetadataFile").value());
    try {
      document = document_in(SourceFile(described_in));
    } catch (const FileError& error) {
      file.fail("its description is in " + std::string(error.what()), error.remedy());
    }
    if (!document->series_in(own_uuid, file.path()))
      file.fail(described_in.filename().string() + ", which should describe it, does not list it",
                kKeepSetTogether);
  }
  if (document->series.empty()) return std::nullopt;

  const auto count = static_cast<int>(document->series.size());
  const std::size_t own = document->series_in(own_uuid, file.path()).value_or(0);
  const std::size_t chosen = file.checked_series(count).value_or(own);
  Hyperstack stack = read_ome_pixels(document->series[chosen], samples_per_page, file);
  stack.series = count;
  find_files(stack, own_uuid, file);
  // The positions of a stage each have their own files, so none of this file is left unused.
  const auto holds_planes = [&](const pugi::xml_node& pixels) {
    return pixels != document->series[chosen] &&
           std::ranges::any_of(ome_children(pixels, "TiffData"), [&](const auto& block) {
             const auto uuids = ome_children(block, "UUID");
             return uuids.empty() || own_uuid.empty() || trimmed(uuids[0].child_value()) == own_uuid;
           });
  };
  stack.leaves_series_out = file.series() == 0 && std::ranges::any_of(document->series, holds_planes);
  return stack;
}

fs::path first_file_of_companion(const SourceFile& companion) {
  const std::shared_ptr<const OmeDocument> document = document_in(companion);
  if (document->series.empty()) companion.fail_damaged("it describes no image");
  const std::size_t chosen = companion.checked_series(static_cast<int>(document->series.size())).value_or(0);
  for (const pugi::xml_node& block : ome_children(document->series[chosen], "TiffData")) {
    for (const pugi::xml_node& uuid : ome_children(block, "UUID"))
      return beside(companion, uuid.attribute("FileName").value());
  }
  companion.fail_unsupported("OME-XML files that name no TIFF file", "Export it as OME-TIFF first.");
}

std::string ome_uuid_of(std::string_view description) {
  pugi::xml_document document;
  // What was parsed before the cut is kept, and the root's attributes come first.
  constexpr std::size_t kRoomForRoot = 4096;
  document.load_buffer(description.data(), std::min(description.size(), kRoomForRoot));
  const auto roots = ome_children(document, "OME");
  return roots.empty() ? "" : roots[0].attribute("UUID").value();
}

}  // namespace cairn::io
