#pragma once

#include <functional>
#include <memory>
#include <span>

#include "core/image/error.hpp"
#include "core/image/image.hpp"
#include "core/ops/device_info.hpp"
#include "core/ops/stacker.hpp"
#include "core/ops/steps.hpp"

namespace cairn {

class Combiner;
class Developer;
class FocusMerger;
class WarpPlan;
struct FocusShape;
struct Transform;

/// A device is missing or has failed. After a sticky failure no GPU works until the program restarts.
class DeviceError : public Error {
 public:
  explicit DeviceError(const std::string& cause, std::string remedy = {}, bool sticky = false)
      : Error(cause, std::move(remedy)), sticky_(sticky) {}

  bool sticky() const { return sticky_; }

 private:
  bool sticky_;
};

/// A back end's memory, or its budget, is spent. Smaller pieces of work may still fit.
class OutOfMemory : public Error {
 public:
  using Error::Error;
};

/// Memory of a back end, which must outlive it.
using Buffer = std::unique_ptr<std::byte, std::function<void(std::byte*)>>;

/// Runs steps in order on planes in a back end's memory. One thread may use it at a time.
class PlaneProcessor {
 public:
  virtual ~PlaneProcessor() = default;

  /// If so, steps take host planes as they are.
  virtual bool works_in_host_memory() const = 0;
  virtual Buffer allocate(std::int64_t bytes) = 0;
  /// Both planes have the same area. The host's memory is free again when the call returns.
  virtual void upload(const Plane& host, const Plane& target) = 0;
  virtual void download(const Plane& source, const Plane& host) = 0;
  /// May return before the step has run; a failure then surfaces in download().
  virtual void run(const Step& step, const std::stop_token& stop) = 0;
};

/// A CPU or one GPU. Any thread may use it, and it outlives what it starts.
class Backend {
 public:
  virtual ~Backend() = default;

  virtual DeviceInfo info() const = 0;
  /// `frames` is how many are expected: a hint for sizing buffers.
  virtual std::unique_ptr<Stacker> start_stack(const Shape& shape, std::int64_t frames) = 0;
  virtual std::unique_ptr<PlaneProcessor> start_processor() = 0;

  // A back end that lacks one of these throws DeviceError.

  virtual std::unique_ptr<Combiner> start_combiner();
  virtual std::unique_ptr<Developer> start_developer();
  virtual std::unique_ptr<FocusMerger> start_focus(const FocusShape& shape);

  /// Fills the samples of `result`, which is float and has the frame's channels, with the frame moved by
  /// `to_result`. What the frame does not cover is missing. Several threads may call it at once.
  void warp(const Image& frame, const Transform& to_result, Image& result, const std::stop_token& stop);
  void warp_by(const Image& frame, const WarpPlan& plan, Image& result, const std::stop_token& stop);
};

/// The usable GPUs; with none, the cause and what to do about it.
struct GpuSurvey {
  std::vector<DeviceInfo> devices;
  std::string reason;
  std::string remedy;
};

/// How the engine finds GPUs without knowing CUDA.
class GpuDriver {
 public:
  virtual ~GpuDriver() = default;

  virtual GpuSurvey survey() = 0;
  /// Opens a surveyed device. `memory_budget` is in bytes, 0 for no limit.
  virtual std::unique_ptr<Backend> open(const std::string& id, std::int64_t memory_budget) = 0;
};

}  // namespace cairn
