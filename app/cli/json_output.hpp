#pragma once

#include <string>
#include <vector>

#include "app/cli/orders.hpp"
#include "core/engine/job.hpp"
#include "core/io/file_facts.hpp"

// The JSON that scripts rely on. Bytes of a name that are not UTF-8 become U+FFFD.

namespace cairn::cli {

/// `error` is why the job failed, if it did.
std::string report_json(const Report& report, const std::optional<std::string>& error);
std::string devices_json(const DeviceInfo& cpu, const GpuSurvey& gpus);

/// With a reading for each group.
std::string plan_json(const Orders& orders, std::span<const SceneReading> readings);

struct DescribedFile {
  std::filesystem::path path;
  std::vector<Fact> facts;
  std::optional<std::string> error;
};

std::string files_json(const std::vector<DescribedFile>& files);

}  // namespace cairn::cli
