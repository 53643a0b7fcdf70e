#pragma once

#include <mutex>
#include <set>
#include <vector>

#include "core/image/error.hpp"

namespace cairn {

/// What a warning is about, which also says how long it stays true.
enum class Concern { file, calibration, selection, result, device };

struct Diagnostic {
  Concern concern = Concern::result;
  /// Full sentences that name no flag and no control.
  std::string text;
  /// Set if it is about one frame.
  std::filesystem::path frame = {};
  Advice advice = Advice::none;
  /// Set if it arose in making a master, such as "flats".
  std::string master = {};

  /// With a front end's words for the advice; by default the command line's.
  std::string message(const std::function<std::string(Advice)>& words = with_flags) const {
    return (master.empty() ? "" : "In the " + master + ": ") + text +
           (advice == Advice::none ? "" : " " + words(advice));
  }
};

/// A job's warnings. The same one is given once, however often work is repeated. Any thread may add to it.
class Diagnostics {
 public:
  explicit Diagnostics(std::function<void(const Diagnostic&)> tell) : tell_(std::move(tell)) {}

  /// Only records it. False if it is known.
  bool note(const Diagnostic& diagnostic) {
    const std::scoped_lock lock(mutex_);
    const bool is_new = known_.insert(diagnostic.message()).second;
    if (is_new) all_.push_back(diagnostic);
    return is_new;
  }
  void warn(const Diagnostic& diagnostic) {
    if (note(diagnostic)) tell_(diagnostic);
  }
  /// For the readers and writers, which warn in words.
  Warn warner(Concern concern, const std::filesystem::path& frame = {}) {
    return [=, this](const std::string& text) { warn({concern, text, frame}); };
  }
  const std::vector<Diagnostic>& all() const { return all_; }

 private:
  std::function<void(const Diagnostic&)> tell_;
  std::mutex mutex_;
  std::set<std::string> known_;
  std::vector<Diagnostic> all_;
};

}  // namespace cairn
