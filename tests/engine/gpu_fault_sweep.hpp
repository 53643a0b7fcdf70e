#pragma once

#include "tests/engine/gpu_rig.hpp"
#include "tests/engine/user_actions.hpp"

namespace cairn::test {

/// Puts a series of actions through device failures, and compares with what the CPU makes of them.
class FaultSweep {
 public:
  FaultSweep(GpuSetup card, const UserFiles& files, std::vector<UserAction> actions)
      : card_(std::move(card)), files_(files), actions_(std::move(actions)) {
    GpuRig rig(card_, GpuRig::State::closed);
    UserSession session;
    for (std::size_t i = 0; i < actions_.size(); ++i) expected_.push_back(outcome(i, rig, session, {"cpu"}));
  }

  /// Returns how many device calls the actions take.
  std::int64_t run_undisturbed() const {
    GpuRig rig(card_);
    UserSession session;
    for (std::size_t i = 0; i < actions_.size(); ++i) check(i, rig, session, {"cuda"}, "cuda:0");
    return rig.faults().calls;
  }

  /// Throws std::logic_error, saying which promise was broken.
  void run_failing(std::int64_t call, bool sticky, bool fall_back) const {
    GpuRig rig(card_);
    rig.faults().sticky = sticky;
    rig.faults().failing_call = call;
    const char* const cause = sticky ? "illegal memory access" : "too little memory";
    const bool noticed = fall_back ? run_falling_back(rig, cause) : run_stopping(rig, cause);
    // Threads can shorten a run by a few calls.
    if (rig.faults().calls < call) return;
    demand(noticed || !sticky, "a dead GPU went unnoticed");
    demand(rig.devices.gpus().devices.empty() == sticky, "the list of GPUs is wrong");
    demand(rig.faults().live_allocations == 0, "device memory leaked");
    if (!fall_back) return;
    UserSession next;
    check(0, rig, next, {"cuda", true}, sticky ? "cpu" : "cuda:0");
  }

 private:
  /// The results, the rejected shares and the warnings, but for what this action was told about the GPU.
  std::string outcome(std::size_t action, GpuRig& rig, UserSession& session,
                      const DeviceChoice& choice) const {
    const std::size_t told_before = rig.told.size();
    std::string all = actions_[action](session, rig.context(choice));
    for (const FrameReport& frame : session.report.frames)
      all += frame.used ? std::to_string(frame.rejected.value_or(-1)) : "unused";
    for (const std::string& warning : session.report.warnings) {
      if (std::ranges::count(std::span(rig.told).subspan(told_before), warning) == 0) all += warning;
    }
    return all;
  }

  void check(std::size_t action, GpuRig& rig, UserSession& session, const DeviceChoice& choice,
             const std::string& device = {}) const {
    const std::string name = "action " + std::to_string(action);
    demand(outcome(action, rig, session, choice) == expected_[action],
           name + " gave other results or warnings");
    demand(device.empty() || session.report.device == device, name + " ran on " + session.report.device);
  }

  bool run_falling_back(GpuRig& rig, const char* cause) const {
    UserSession session;
    bool moved = false;
    for (std::size_t i = 0; i < actions_.size(); ++i) {
      check(i, rig, session, {"cuda", true});
      moved |= session.report.device == "cpu";
      demand(rig.told.empty() != moved, "the message does not match the device");
    }
    for (const std::string& message : rig.told)
      demand(mentions(message, cause) && mentions(message, "CPU took over"), "the message is: " + message);
    demand(!session.preview || rig.told.size() <= 1, "a drag was told more than once");
    return moved;
  }

  /// The action that stops is the next job: it is done again, with all that the session has kept.
  bool run_stopping(GpuRig& rig, const char* cause) const {
    UserSession session;
    bool stopped = false;
    const auto run = [&](std::size_t action) {
      const bool dead = stopped && rig.faults().sticky;
      check(action, rig, session, {dead ? "auto" : "cuda"}, dead ? "cpu" : "cuda:0");
    };
    for (std::size_t i = 0; i < actions_.size(); ++i) {
      try {
        run(i);
      } catch (const DeviceError& error) {
        demand(!std::exchange(stopped, true), "one failure stopped two actions");
        demand(mentions(error.message(), cause), "the message is: " + error.message());
        demand(!files_.has_output(), "a failed job left a file");
        run(i);
      }
    }
    demand(rig.told.empty(), "the CPU took over unasked");
    return stopped;
  }

  GpuSetup card_;
  const UserFiles& files_;
  std::vector<UserAction> actions_;
  std::vector<std::string> expected_;
};

}  // namespace cairn::test
