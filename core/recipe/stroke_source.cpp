#include "core/recipe/stroke_source.hpp"

namespace cairn {
namespace {

std::string spelling_with_page(const FrameKey& frame) {
  return platform::spelling(platform::tidy_path(frame.path)) +
         (frame.page > 0 ? "#" + std::to_string(frame.page + 1) : "");
}

}  // namespace

bool is_named_by(const std::string& source, const FrameKey& frame) {
  std::string end = platform::spelling(platform::normal_path(platform::path_spelt(source)));
  while (end.starts_with("../")) end.erase(0, 3);
  const std::string whole = spelling_with_page(frame);
  return whole == end || whole.ends_with('/' + end);
}

std::size_t count_named_by(const std::string& source, std::span<const Input> files, std::int64_t page) {
  std::set<std::filesystem::path> named;
  for (const Input& file : files) {
    if (is_named_by(source, {file.path, page})) named.insert(platform::tidy_path(file.path));
  }
  return named.size();
}

std::string stroke_source_of(const FrameKey& frame, std::span<const Input> files) {
  std::string whole = spelling_with_page(frame);
  for (std::size_t slash = whole.rfind('/'); slash > 0 && slash != std::string::npos;
       slash = whole.rfind('/', slash - 1)) {
    if (std::string end = whole.substr(slash + 1); count_named_by(end, files, frame.page) <= 1) return end;
  }
  return whole;
}

}  // namespace cairn
