#pragma once

#include "core/align/sketch.hpp"
#include "core/catalog/decoder.hpp"
#include "core/ops/preparation.hpp"
#include "core/prepare/shelf.hpp"
#include "core/prepare/traits.hpp"

namespace cairn {

/// A frame that has been read once, and any part of which can now be prepared.
struct Loaded {
  std::shared_ptr<const Undeveloped> frame;
  /// Once developed.
  Traits traits;
  /// Of its stored samples. It is found only where something needs it.
  std::optional<double> saturation;
  /// What reading it had to say.
  std::vector<std::string> warnings;
};

/// What has been made of frames' files, so that none is decoded or measured twice. Nothing is given for a
/// file that has changed since. Any thread may call it.
class FrameCache {
 public:
  /// No setting bears on these. A frame is no longer kept once it is taken.
  void keep(const Frame& frame, Decoded decoded, const Budget& budget);
  std::optional<Decoded> take_decoded(const Frame& frame);

  // These hold for one way of calibrating and developing. They are null if not kept.
  void keep(const Frame& frame, std::shared_ptr<const Loaded> loaded);
  std::shared_ptr<const Loaded> loaded(const Frame& frame);
  void keep(const Frame& frame, std::shared_ptr<const align::Sketch> sketch, const Budget& budget);
  std::shared_ptr<const align::Sketch> sketch(const Frame& frame);
  void forget_sketch(const Frame& frame);

  std::int64_t bytes();
  /// Lets go of every sketch, and of all frames but these.
  void keep_only(std::span<const Frame> frames);
  /// Lets go of all but what is only decoded.
  void forget_developed();

  Shelf shelf;

 private:
  struct Entry {
    FileStamp stamp;
    std::shared_ptr<const Loaded> loaded;
    std::shared_ptr<const align::Sketch> sketch;
  };

  Entry& entry_of(const Frame& frame);

  std::mutex mutex_;
  std::map<FrameKey, std::pair<FileStamp, Decoded>> decoded_;
  std::map<FrameKey, Entry> entries_;
  std::int64_t decoded_bytes_ = 0;
  std::int64_t sketch_bytes_ = 0;
};

}  // namespace cairn
