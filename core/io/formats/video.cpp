#include <fmt/core.h>

#include "core/io/file_reader.hpp"
#include "core/io/formats/formats.hpp"
#include "core/io/pixels.hpp"
#include "core/io/video/pictures.hpp"
#include "core/io/video/player.hpp"

namespace cairn::io {
namespace {

class VideoReader : public FileReader {
 public:
  explicit VideoReader(SourceFile file) : FileReader(std::move(file)), index_(index_video(file_)) {
    info_.metadata = index_->metadata;
    info_.video = true;
    const Container container = index_->container;
    describe_file(container == Container::avi        ? "AVI video"
                  : container == Container::matroska ? "Matroska video"
                                                     : "MP4 or QuickTime video",
                  upright_shape(index_->stored, index_->orientation), {1, std::ssize(index_->start_of)});
  }

 private:
  Image decode(std::int64_t frame, const Warn& warn, const std::stop_token& stop) override {
    if (!player_) player_ = VideoPlayer::of(file_, index_);
    const Owned<AVFrame> picture = player_->take(frame, stop);
    if (!picture) file_.fail_damaged(fmt::format("frame {} cannot be decoded", frame + 1));
    std::optional<Image> image = converter_.convert(*picture, *index_);
    if (!image) {
      file_.fail(fmt::format("the video changes its size or kind at frame {}", frame + 1),
                 "Choose a range of frames before that.");
    }
    std::ranges::for_each(index_->warnings, warn);
    return upright(std::move(*image), index_->orientation, stop);
  }

  std::shared_ptr<const VideoIndex> index_;
  std::shared_ptr<VideoPlayer> player_;
  PictureConverter converter_;
};

bool is_video(std::string_view head, const SourceFile& /*file*/) {
  return container_of(head).value_or(Container::heif) != Container::heif;
}

}  // namespace

constinit const Format kVideoFormat{
    .name = "video",
    .extensions = "avi mp4 m4v mov mkv webm",
    .recognises = is_video,
    .open = open_with<VideoReader>,
};

}  // namespace cairn::io
