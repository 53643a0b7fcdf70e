#include "core/catalog/master_kinds.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "core/catalog/filters.hpp"
#include "core/io/text.hpp"
#include "core/platform/paths.hpp"

namespace cairn {
namespace {

/// A cooler holds its temperature to well within this.
constexpr double kTemperatureStep = 3;

bool is_master(const FileHeader& file) {
  const std::string name = bare(platform::spelling(file.path.stem()));
  return file.is_stack || io::contains(name, "master") || io::contains(name, "stacked");
}

std::string kind_key(const FileHeader& file, Role role) {
  if (is_master(file)) return file.path.string();
  // Where the header cannot tell sets apart, their folders do.
  const bool unknown = role == Role::flat ? !file.capture.start : role != Role::bias && !file.exposure;
  return fmt::format("{}|{}|{}|{}|{}|{}|{}", describe(file.stored), bare(file.camera),
                     file.capture.binning.value_or(1), file.gain.value_or(-1),
                     file.capture.offset.value_or(-1), role == Role::flat ? bare(file.filter) : "",
                     unknown ? platform::spelling(file.path.parent_path()) : "");
}

std::vector<Headers> cut_darks(const Headers& darks) {
  std::vector<Headers> kinds;
  for (const Headers& alike :
       cut_at_gaps(darks, &FileHeader::exposure,
                   [](double first, double, double next) { return !same_exposure(first, next); })) {
    std::ranges::move(
        cut_at_gaps(alike, &FileHeader::temperature,
                    [](double, double last, double next) { return next - last > kTemperatureStep; }),
        std::back_inserter(kinds));
  }
  return kinds;
}

}  // namespace

bool same_exposure(double one, double other) {
  return std::abs(one - other) <= std::max(0.001, 0.03 * std::max(one, other));
}

std::vector<Headers> cut_at_gaps(const Headers& files,
                                 const std::function<std::optional<double>(const FileHeader&)>& value,
                                 const std::function<bool(double first, double last, double next)>& apart) {
  std::map<std::optional<double>, std::size_t> run_of;
  for (const SharedHeader& file : files) run_of[value(*file)] = 0;
  std::size_t count = 0;
  std::optional<double> first;
  std::optional<double> last;
  for (auto& [next, run] : run_of) {
    if (!last || apart(*first, *last, *next)) {
      ++count;
      first = next;
    }
    run = count - 1;
    last = next;
  }
  std::vector<Headers> runs(count);
  for (const SharedHeader& file : files) runs[run_of[value(*file)]].push_back(file);
  return runs;
}

std::vector<Headers> cut_into_nights(const Headers& files) {
  constexpr double kHour = 3600;
  return cut_at_gaps(
      files, [](const FileHeader& file) { return file.capture.start; },
      [](double first, double last, double next) {
        return next - last > 8 * kHour || next - first > 18 * kHour;
      });
}

std::vector<Headers> master_kinds(const Headers& files, Role role) {
  std::map<std::string, Headers> by_key;
  for (const SharedHeader& file : files) {
    if (file->problem.empty()) by_key[kind_key(*file, role)].push_back(file);
  }
  std::vector<Headers> kinds;
  for (const auto& [key, alike] : by_key) {
    std::ranges::move(role == Role::flat   ? cut_into_nights(alike)
                      : role == Role::bias ? std::vector<Headers>{alike}
                                           : cut_darks(alike),
                      std::back_inserter(kinds));
  }
  return kinds;
}

std::string describe_kind(const Headers& kind, Role role) {
  const FileHeader& file = *kind[kind.size() / 2];
  std::vector<std::string> facts;
  if (role == Role::flat && !file.filter.empty()) facts.push_back(file.filter);
  if (role == Role::flat && file.capture.start) facts.push_back(iso_time(*file.capture.start).substr(0, 10));
  if (role != Role::flat && role != Role::bias && file.exposure)
    facts.push_back(describe_exposure(*file.exposure));
  if (role != Role::flat && file.gain) facts.push_back(fmt::format("gain {:g}", *file.gain));
  if (role == Role::dark && file.temperature) facts.push_back(fmt::format("{:.0f} °C", *file.temperature));
  if (facts.empty()) facts.push_back("in " + file.path.parent_path().filename().string());
  return fmt::format("{} ({})",
                     kind.size() == 1 ? file.path.filename().string() : fmt::format("{} files", kind.size()),
                     fmt::join(facts, ", "));
}

}  // namespace cairn
