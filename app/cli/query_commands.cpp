#include <fmt/core.h>

#include "app/cli/commands.hpp"
#include "app/cli/json_output.hpp"
#include "app/gpu_choice.hpp"
#include "core/io/inputs.hpp"
#include "core/io/text.hpp"
#include "core/runtime/self_test.hpp"

namespace cairn::cli {
namespace {

void print_line(const std::string& label, const std::string& value) {
  fmt::print("  {:<24} {}\n", io::printable(label), io::printable(value));
}

void print_device(const DeviceInfo& device) {
  fmt::print("{}: {}\n", device.id, device.name);
  for (const LimitLine& line : describe_limits(device)) print_line(line.label, line.value);
}

void print_no_gpu(const GpuSurvey& gpus) {
  fmt::print("No GPU is used. {}\n", Error(gpus.reason, gpus.remedy).message());
}

std::string shown_value(const Fact& fact) {
  if (const bool* flag = std::get_if<bool>(&fact.value)) return *flag ? "yes" : "no";
  return std::visit([](const auto& value) { return fmt::format("{}", value); }, fact.value);
}

}  // namespace

void run_info(const Options& options, Console& console) {
  std::vector<DescribedFile> files;
  std::vector<FileError> errors;
  for (const std::filesystem::path& path : expand_inputs(options.inputs)) {
    try {
      files.push_back({path, file_facts(open_image(path)->info()), std::nullopt});
    } catch (const FileError& error) {
      files.push_back({path, {}, error.cause()});
      errors.push_back(error);
    }
    if (options.json || files.back().error) continue;
    fmt::print("{}\n", io::printable(path.string()));
    for (const Fact& fact : files.back().facts) print_line(fact.label, shown_value(fact));
  }
  if (options.json) fmt::print("{}", files_json(files));
  if (errors.empty()) return;
  for (std::size_t i = 0; i + 1 < errors.size(); ++i) console.fail(errors[i].message());
  throw FileError(errors.back());
}

void run_devices(const Options& options, Console& console) {
  DevicePool devices(make_gpu_driver());
  // Starting each GPU tells its free memory, and whether it passes the self-test.
  for (const DeviceInfo& gpu : devices.gpus().devices) {
    try {
      devices.select({gpu.id}, {});
    } catch (const DeviceError& error) {
      console.warn(gpu.id + ": " + error.message());
    }
  }
  const GpuSurvey gpus = devices.gpus();
  if (options.json) return fmt::print("{}", devices_json(devices.cpu().info(), gpus));
  print_device(devices.cpu().info());
  for (const DeviceInfo& gpu : gpus.devices) print_device(gpu);
  if (gpus.devices.empty()) print_no_gpu(gpus);
}

void run_selftest(const Options& options) {
  DevicePool devices(make_gpu_driver(), options.resources);
  const auto test = [&](const std::string& id) {
    Backend& backend = devices.select({id}, {});
    self_test(backend);
    if (!options.quiet) fmt::print("{}: {}: self-test passed\n", backend.info().id, backend.info().name);
  };
  if (options.device.id != "auto") return test(options.device.id);
  test("cpu");
  const GpuSurvey gpus = devices.gpus();
  for (const DeviceInfo& gpu : gpus.devices) test(gpu.id);
  if (gpus.devices.empty() && !options.quiet) print_no_gpu(gpus);
}

}  // namespace cairn::cli
