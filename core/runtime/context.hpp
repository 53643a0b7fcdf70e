#pragma once

#include "core/runtime/device_pool.hpp"
#include "core/runtime/diagnostics.hpp"

namespace cairn {

/// What a job is busy with, for showing progress.
enum class Stage { checking, stacking, editing, saving, reading, calibrating, aligning };

constexpr const char* title_of(Stage stage) {
  switch (stage) {
    case Stage::checking: return "Checking";
    case Stage::stacking: return "Stacking";
    case Stage::editing: return "Editing";
    case Stage::saving: return "Saving";
    case Stage::reading: return "Reading";
    case Stage::calibrating: return "Calibrating";
    case Stage::aligning: return "Aligning";
  }
  return "";
}

/// A job's surroundings. Callbacks may be empty; they are called one at a time, on any thread.
struct JobContext {
  DevicePool& devices;
  DeviceChoice device = {};
  std::stop_token stop = {};
  Warn warn = {};
  /// Without this callback the failure goes to `warn`. It is among the report's warnings either way.
  DeviceFailed device_failed = {};
  std::function<void(Stage, std::int64_t done, std::int64_t total)> progress = {};
  /// If set, it gets the warnings in place of `warn`, to word them itself.
  std::function<void(const Diagnostic&)> diagnose = {};
};

}  // namespace cairn
