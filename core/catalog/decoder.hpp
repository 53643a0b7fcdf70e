#pragma once

#include "core/catalog/catalog.hpp"
#include "core/io/stored_frame.hpp"

namespace cairn {

/// Throws FileError, also if the file has changed: what was found out about the frame would no longer hold.
std::unique_ptr<ImageReader> open_frame(const Frame& frame);

struct Decoded {
  Image image;
  /// Set if it was asked for, and the same samples can be read from the file in parts.
  std::optional<io::StoredFrame> place;
  std::vector<std::string> warnings;
};

/// Reads frames as they are stored. Files are open only while they are being read, so their number has no
/// limit. Any thread may call it.
class Decoder {
 public:
  /// Throws FileError.
  Image decode(const Frame& frame, const Warn& warn, const std::stop_token& stop);
  Decoded decode(const Frame& frame, bool locates, const std::stop_token& stop);

 private:
  std::mutex mutex_;
  /// Open readers of one multi-page file: opening it again would walk all of its pages.
  std::filesystem::path kept_path_;
  std::vector<std::unique_ptr<ImageReader>> kept_;
};

}  // namespace cairn
