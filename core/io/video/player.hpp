#pragma once

#include <condition_variable>
#include <list>
#include <map>
#include <set>

#include "core/io/video/index.hpp"

namespace cairn::io {

/// Hands a video's pictures to any number of threads. While they ask roughly in order, each picture is
/// decoded once: whoever passes a picture on the way to their own leaves it for the thread that waits for it.
class VideoPlayer {
 public:
  /// One for all who read this file.
  static std::shared_ptr<VideoPlayer> of(const SourceFile& file, std::shared_ptr<const VideoIndex> index);

  VideoPlayer(SourceFile file, std::shared_ptr<const VideoIndex> index)
      : file_(std::move(file)), index_(std::move(index)) {}

  /// Null if the frame is damaged.
  Owned<AVFrame> take(std::int64_t frame, const std::stop_token& stop);

 private:
  /// A cursor, and the frames that it has yet to pass: from `next` to `aim` if it is busy.
  struct Head {
    std::unique_ptr<VideoCursor> cursor;
    std::int64_t next = -1;
    std::int64_t aim = -1;
    bool busy = false;
  };

  bool is_on_the_way(const Head& head, std::int64_t frame) const;
  /// Null if the frame is better waited for.
  Head* head_for(std::int64_t frame);
  void advance(Head& head, std::int64_t frame, std::unique_lock<std::mutex>& lock,
               const std::stop_token& stop);
  void forget_unwanted();

  SourceFile file_;
  std::shared_ptr<const VideoIndex> index_;
  std::mutex mutex_;
  std::condition_variable_any changed_;
  /// The one that was used last comes last.
  std::list<Head> heads_;
  std::multiset<std::int64_t> wanted_;
  std::map<std::int64_t, Owned<AVFrame>> ready_;
};

}  // namespace cairn::io
