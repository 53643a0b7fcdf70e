#include "core/io/video/player.hpp"

#include <tbb/task_arena.h>

#include "core/io/file_memo.hpp"
#include "core/platform/counters.hpp"

namespace cairn::io {
namespace {

/// For a stack, the thumbnails and the frame on screen.
constexpr std::size_t kMostHeads = 3;
constexpr int kMostDecoderThreads = 8;
/// Decoding this many frames is about as quick as a seek, which empties the decoder's threads.
constexpr std::int64_t kFramesWorthPassing = 16;
/// For the pictures that were passed just before someone asks for them, and for those that threads work on.
constexpr std::int64_t kSpareBytes = 32 << 20;

}  // namespace

std::shared_ptr<VideoPlayer> VideoPlayer::of(const SourceFile& file,
                                             std::shared_ptr<const VideoIndex> index) {
  static FileMemo<VideoPlayer> players(0);
  return players.of(file, [&] { return std::make_shared<VideoPlayer>(file.duplicate(), std::move(index)); });
}

bool VideoPlayer::is_on_the_way(const Head& head, std::int64_t frame) const {
  if (head.next < 0 || head.next > frame) return false;
  if (index_->all_keys) return !head.busy && head.next == frame;
  const std::int64_t reached = head.busy ? head.aim + 1 : head.next;
  return index_->frame_of[index_->start_of[frame]] <= reached + kFramesWorthPassing;
}

VideoPlayer::Head* VideoPlayer::head_for(std::int64_t frame) {
  auto best = heads_.end();
  for (auto head = heads_.begin(); head != heads_.end(); ++head) {
    if (is_on_the_way(*head, frame) && (best == heads_.end() || head->next > best->next)) best = head;
  }
  if (best == heads_.end()) {
    best = std::ranges::find(heads_, false, &Head::busy);
    const bool wants_another = index_->all_keys ? best == heads_.end() : heads_.size() < kMostHeads;
    if (wants_another) best = heads_.emplace(heads_.end());
    if (best == heads_.end()) return nullptr;
    best->next = -1;
  }
  if (best->busy) return nullptr;
  heads_.splice(heads_.end(), heads_, best);
  return &*best;
}

void VideoPlayer::forget_unwanted() {
  auto spare = std::ssize(ready_) - std::clamp<std::int64_t>(kSpareBytes / index_->stored.bytes(), 2, 32);
  std::erase_if(ready_, [&](const auto& picture) { return !wanted_.contains(picture.first) && spare-- > 0; });
}

/// Ends with the frame among those that are ready.
void VideoPlayer::advance(Head& head, std::int64_t frame, std::unique_lock<std::mutex>& lock,
                          const std::stop_token& stop) {
  bool moves = head.next < 0;
  const std::int64_t start = index_->start_of[frame];
  if (moves) head.next = start == 0 ? 0 : std::max<std::int64_t>(index_->frame_of[start], 0);
  while (head.next <= frame) {
    lock.unlock();
    if (!head.cursor) {
      const auto room = static_cast<int>(
          std::clamp<std::int64_t>(4 * kSpareBytes / index_->stored.bytes(), 1, kMostDecoderThreads));
      head.cursor = std::make_unique<VideoCursor>(
          file_, index_->container, index_->packets,
          index_->all_keys ? 1 : std::min(tbb::this_task_arena::max_concurrency(), room));
    }
    if (std::exchange(moves, false)) head.cursor->start_at(start);
    std::optional<VideoCursor::Picture> picture = head.cursor->next(stop);
    platform::add_to(platform::counters().video_pictures);
    lock.lock();
    const std::int64_t shown = picture ? index_->frame_of[picture->packet] : std::ssize(index_->start_of);
    if (shown < head.next) continue;
    // Frames that the decoder left out are damaged.
    for (auto lost = wanted_.lower_bound(head.next); lost != wanted_.end() && *lost < shown; ++lost)
      ready_.try_emplace(*lost);
    if (picture) ready_[shown] = picture->damaged ? nullptr : std::move(picture->frame);
    head.next = shown + 1;
    forget_unwanted();
    changed_.notify_all();
  }
}

Owned<AVFrame> VideoPlayer::take(std::int64_t frame, const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  const auto wish = wanted_.insert(frame);
  Head* head = nullptr;
  const auto leave = [&] {
    wanted_.erase(wish);
    if (head != nullptr) head->busy = false;
    changed_.notify_all();
  };
  try {
    while (!ready_.contains(frame)) {
      if (head != nullptr) head->busy = false;
      head = nullptr;
      if (!changed_.wait(lock, stop,
                         [&] { return ready_.contains(frame) || (head = head_for(frame)) != nullptr; }))
        throw Cancelled();
      if (head == nullptr) break;
      head->busy = true;
      head->aim = frame;
      advance(*head, frame, lock, stop);
    }
  } catch (...) {
    if (!lock.owns_lock()) lock.lock();
    if (head != nullptr) head->next = -1;
    leave();
    throw;
  }
  leave();
  return std::move(ready_.extract(frame).mapped());
}

}  // namespace cairn::io
