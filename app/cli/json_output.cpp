#include "app/cli/json_output.hpp"

#include <nlohmann/json.hpp>

#include "core/io/text.hpp"
#include "core/platform/paths.hpp"

namespace cairn::cli {
namespace {

using Json = nlohmann::ordered_json;

std::string text_of(const Json& json) {
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

template <class T>
Json or_null(const std::optional<T>& value) {
  return value ? Json(*value) : Json();
}

/// JSON holds only Unicode, so any other name is given a second time, in a spelling that loses nothing.
void add_exact_path(Json& json, const std::filesystem::path& path) {
  const Json name = platform::spelling(path);
  const auto dumped = [&](Json::error_handler_t handler) { return name.dump(-1, ' ', false, handler); };
  if (dumped(Json::error_handler_t::replace) != dumped(Json::error_handler_t::ignore))
    json["path_escaped"] = io::escape(platform::spelling(path), io::Alphabet::utf8);
}

Json transform_json(const std::optional<Transform>& transform) {
  if (!transform) return nullptr;
  const auto& m = transform->matrix;
  return {{m[0], m[1], m[2]}, {m[3], m[4], m[5]}, {m[6], m[7], m[8]}};
}

Json quality_json(const std::optional<FrameQuality>& quality) {
  if (!quality) return nullptr;
  return {{"sharpness", quality->sharpness},
          {"noise", quality->noise},
          {"background", quality->background},
          {"stars", quality->stars},
          {"star_width", or_null(quality->star_width)},
          {"roundness", or_null(quality->roundness)}};
}

Json alignment_json(const Findings& findings) {
  if (!findings.alignment || !findings.reference) return nullptr;
  return {{"method", word_for(*findings.alignment)},
          {"reference", platform::spelling(findings.reference->path)},
          {"page", findings.reference->page}};
}

Json device_json(const DeviceInfo& device) {
  Json json{{"id", device.id},
            {"name", device.name},
            {"total_memory", device.total_memory},
            {"free_memory", device.free_memory}};
  if (!device.gpu) {
    json["threads"] = device.threads;
    json["simd"] = device.simd;
    return json;
  }
  const GpuLimits& gpu = *device.gpu;
  json["threads_per_block"] = gpu.threads_per_block;
  json["block_size"] = gpu.block_size;
  json["grid_size"] = gpu.grid_size;
  json["shared_memory_per_block"] = gpu.shared_memory_per_block;
  json["multiprocessors"] = gpu.multiprocessors;
  json["compute_capability"] = std::to_string(gpu.compute_major) + "." + std::to_string(gpu.compute_minor);
  json["driver"] = gpu.driver;
  json["watchdog"] = gpu.watchdog;
  return json;
}

}  // namespace

std::string report_json(const Report& report, const std::optional<std::string>& error) {
  Json frames = Json::array();
  for (const FrameReport& frame : report.frames) {
    frames.push_back({{"path", platform::spelling(frame.path)},
                      {"page", or_null(frame.page)},
                      {"used", frame.used},
                      {"reason", or_null(frame.reason)},
                      {"transform", transform_json(frame.transform)},
                      {"quality", quality_json(frame.quality)},
                      {"rejected", or_null(frame.rejected)},
                      {"weight", or_null(frame.weight)}});
    add_exact_path(frames.back(), frame.path);
  }
  Json saved = Json::array();
  for (const std::filesystem::path& path : report.saved) saved.push_back(platform::spelling(path));
  return text_of({{"device", report.device},
                  {"warnings", report.warnings},
                  {"seconds", report.seconds},
                  {"frames", frames},
                  {"alignment", alignment_json(report.findings)},
                  {"saved", saved},
                  {"error", or_null(error)}});
}

std::string devices_json(const DeviceInfo& cpu, const GpuSurvey& gpus) {
  Json devices = Json::array({device_json(cpu)});
  for (const DeviceInfo& gpu : gpus.devices) devices.push_back(device_json(gpu));
  const bool available = !gpus.devices.empty();
  const Json cuda{{"available", available},
                  {"reason", available ? Json() : Json(gpus.reason)},
                  {"remedy", available ? Json() : Json(gpus.remedy)}};
  return text_of({{"devices", devices}, {"cuda", cuda}});
}

std::string plan_json(const Orders& orders, std::span<const SceneReading> readings) {
  const auto names = [](const Paths& paths) { return Json(platform::spellings_of(paths)); };
  Json groups = Json::array();
  for (std::size_t place = 0; place < orders.groups.size(); ++place) {
    const FrameGroup& group = orders.groups[place].group;
    Headers frames = group.frames;
    std::erase_if(frames, [](const SharedHeader& file) { return !file->problem.empty(); });
    Json calibration = Json::array();
    for (const CalibrationSet& set : orders.calibration[place]) {
      if (orders.groups[place].recipe.calibration.empty()) break;
      calibration.push_back({{"frames", names(paths_of(set.lights))},
                             {"darks", names(set.files.darks)},
                             {"flats", names(set.files.flats)},
                             {"biases", names(set.files.biases)},
                             {"flat_darks", names(set.files.flat_darks)}});
    }
    // As the header spells it.
    const std::string& spelt = group.filter.empty() || frames.front()->capture.filter.empty()
                                   ? group.filter
                                   : frames.front()->capture.filter;
    groups.push_back({{"name", group.name},
                      {"scene", word_for(readings[place].scene)},
                      {"reason", readings[place].reason},
                      {"frames", names(paths_of(frames))},
                      {"filter", spelt.empty() ? Json() : Json(spelt)},
                      {"exposure", or_null(total_exposure(frames))},
                      {"calibration", calibration}});
  }
  Json passed_over = Json::array();
  for (const PassedOver& file : orders.passed_over) {
    passed_over.push_back({{"path", platform::spelling(file.path)}, {"reason", file.reason}});
    add_exact_path(passed_over.back(), file.path);
  }
  return text_of({{"groups", groups}, {"passed_over", passed_over}, {"warnings", orders.warnings}});
}

std::string files_json(const std::vector<DescribedFile>& files) {
  Json list = Json::array();
  for (const DescribedFile& file : files) {
    Json json{{"path", platform::spelling(file.path)}};
    add_exact_path(json, file.path);
    for (const Fact& fact : file.facts)
      std::visit([&](const auto& value) { json[fact.key] = value; }, fact.value);
    json["error"] = or_null(file.error);
    list.push_back(std::move(json));
  }
  return text_of({{"files", list}});
}

}  // namespace cairn::cli
