#include "core/io/video/ffmpeg.hpp"

#include <atomic>
#include <cstdarg>

#include "core/io/text.hpp"

namespace cairn::io {
namespace {

/// Some decoders patch over damage, and tell only the log in time.
void watch_log(void* source, int /*level*/, const char* text, va_list /*values*/) {
  if (source == nullptr ||
      !(contains(text, "CRC mismatch") || contains(text, "error while decoding MB") ||
        contains(text, "concealing")) ||
      *static_cast<const AVClass**>(source) != ffmpeg().avcodec_get_class())
    return;
  if (void* const flag = static_cast<AVCodecContext*>(source)->opaque)
    static_cast<std::atomic<bool>*>(flag)->store(true);
}

}  // namespace

const Ffmpeg& ffmpeg() {
  static const Ffmpeg kLibraries = [] {
    Ffmpeg loaded;
    loaded.av_log_set_callback(watch_log);
    return loaded;
  }();
  return kLibraries;
}

void load_ffmpeg(const SourceFile& file) {
  try {
    ffmpeg();
  } catch (const std::runtime_error& error) {
    file.fail(std::string("FFmpeg's libraries, which read video, cannot be loaded (") + error.what() + ")",
              "Install them, or use Cairn's portable installer, which has its own.");
  }
}

}  // namespace cairn::io
