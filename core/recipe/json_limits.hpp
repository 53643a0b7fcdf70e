#pragma once

#include <string_view>
#include <vector>

#include "core/image/error.hpp"
#include "core/image/shape.hpp"

namespace cairn {

/// Follows JSON text as it arrives, and throws Error once it outgrows any real recipe. Parsing takes many
/// times the text's size in memory, so this comes first. Faults of syntax are left to the parser.
class RecipeLimits {
 public:
  void take(std::string_view text) {
    for (const char letter : text) {
      if (++since_mark_ > kLongestValue) throw Error("a value is longer than a megabyte");
      if (in_text_) {
        in_text_ = escaped_ || letter != '"';
        escaped_ = !escaped_ && letter == '\\';
      } else if (letter == '"') {
        in_text_ = true;
      } else if (letter == '[' || letter == '{') {
        if (entries_.size() == kDeepest) throw Error("its lists are nested too deeply");
        entries_.push_back(0);
        count_entry();
      } else if (letter == ',' && !entries_.empty()) {
        count_entry();
      } else if ((letter == ']' || letter == '}') && !entries_.empty()) {
        entries_.pop_back();
      }
    }
  }

 private:
  static constexpr std::size_t kDeepest = 16;
  static constexpr std::int64_t kLongestValue = 1 << 20;
  /// Findings and fingerprints also name files that are no inputs.
  static constexpr std::int64_t kLongestList = 2 * kMaxFrames;
  /// The findings of the most frames with the most channels.
  static constexpr std::int64_t kMostValues = kMaxFrames * (5 * kMaxChannels + 50);

  void count_entry() {
    since_mark_ = 0;
    if (++entries_.back() > kLongestList) throw Error("a list goes beyond the limit of 100,000 frames");
    if (++values_ > kMostValues) throw Error("it holds more than 100,000 frames could need");
  }

  /// How many each open list or object has so far.
  std::vector<std::int64_t> entries_;
  std::int64_t values_ = 0;
  std::int64_t since_mark_ = 0;
  bool in_text_ = false;
  bool escaped_ = false;
};

}  // namespace cairn
