// A gzip stream has no way in but its start, so the file is unpacked into scratch space and read there.

#include <zlib.h>

#include <algorithm>
#include <system_error>

#include "core/io/bytes.hpp"
#include "core/io/file_memo.hpp"
#include "core/io/file_reader.hpp"
#include "core/io/formats/formats.hpp"
#include "core/io/meta/fits_cards.hpp"
#include "core/io/text.hpp"
#include "core/platform/scratch.hpp"

namespace cairn::io {
namespace {

constexpr std::string_view kGzipMagic = "\x1F\x8B\x08";
constexpr double kBestGzipRatio = 1032;
/// More than any real header.
constexpr std::size_t kMostHeaderBytes = 1000 * kFitsBlockSize;

class Gunzip {
 public:
  explicit Gunzip(const SourceFile& file) : file_(file) {
    constexpr int kGzipWindow = 16 + MAX_WBITS;
    if (inflateInit2(&stream_, kGzipWindow) != Z_OK) throw std::bad_alloc();
  }
  Gunzip(const Gunzip&) = delete;
  Gunzip& operator=(const Gunzip&) = delete;
  ~Gunzip() { inflateEnd(&stream_); }

  /// The next bytes; fewer only at the end.
  std::string read(std::size_t count) {
    std::string bytes(count, '\0');
    stream_.next_out = reinterpret_cast<Bytef*>(bytes.data());
    stream_.avail_out = count;
    while (stream_.avail_out > 0 && !ended_) {
      if (stream_.avail_in == 0) refill(static_cast<std::int64_t>(count));
      const int status = inflate(&stream_, Z_NO_FLUSH);
      if (status == Z_MEM_ERROR) throw std::bad_alloc();
      if (status != Z_OK && status != Z_STREAM_END) file_.fail_damaged("its gzip data cannot be unpacked");
      // Parallel packers write several streams in a row.
      if (status == Z_STREAM_END)
        ended_ =
            file_.read_some(offset_ - stream_.avail_in, 3) != kGzipMagic || inflateReset(&stream_) != Z_OK;
    }
    bytes.resize(count - stream_.avail_out);
    return bytes;
  }

 private:
  void refill(std::int64_t count) {
    input_ = file_.read_some(offset_, std::max<std::int64_t>(count, 4096));
    if (input_.empty()) file_.fail_cut("within its gzip data");
    offset_ += std::ssize(input_);
    stream_.next_in = reinterpret_cast<Bytef*>(input_.data());
    stream_.avail_in = input_.size();
  }

  const SourceFile& file_;
  z_stream stream_{};
  std::string input_;
  std::int64_t offset_ = 0;
  bool ended_ = false;
};

/// Gives `fill` a scratch file, and returns that.
template <class Fill>
std::shared_ptr<platform::File> in_scratch(const SourceFile& file, const Fill& fill) {
  try {
    auto scratch = std::make_shared<platform::File>(platform::open_scratch_file());
    fill(*scratch);
    return scratch;
  } catch (const std::system_error& error) {
    throw Error(file.path().string() + " cannot be unpacked in " + platform::scratch_folder().string() +
                    " (" + error.code().message() + ")",
                "Free some space there, or name a larger drive in TMPDIR.");
  }
}

std::shared_ptr<platform::File> unpacked(const SourceFile& file, const std::stop_token& stop) {
  static FileMemo<platform::File> copies(0);
  return copies.of(file, [&] {
    return in_scratch(file, [&](const platform::File& scratch) {
      Gunzip gunzip(file);
      std::int64_t size = 0;
      for (std::string piece; !(piece = gunzip.read(kPieceBytes)).empty(); size += std::ssize(piece)) {
        throw_if_cancelled(stop);
        scratch.write_at(size, std::as_bytes(std::span(piece)));
      }
    });
  });
}

/// The first header, and a hole where its image would be. Null if it has none.
std::shared_ptr<platform::File> header_alone(const SourceFile& file) {
  Gunzip gunzip(file);
  std::string header;
  FitsCards cards;
  for (bool ended = false; !ended;) {
    const std::string block = gunzip.read(kFitsBlockSize);
    if (block.size() < kFitsBlockSize) file.fail_cut("within its header");
    if (header.size() > kMostHeaderBytes) file.fail_damaged("its FITS header has no end");
    header += block;
    for (std::size_t at = 0; at < block.size() && !ended; at += kFitsCardSize) {
      ended = FitsCards::key_of(std::string_view(block).substr(at)) == "END";
      cards.add(block.substr(at, kFitsCardSize));
    }
  }
  const auto axes = static_cast<int>(std::clamp(cards.number("NAXIS").value_or(0), 0.0, 999.0));
  double bytes = axes > 0 ? std::abs(cards.number("BITPIX").value_or(0)) / 8 : 0;
  for (int axis = 1; axis <= axes; ++axis) bytes *= cards.number("NAXIS" + std::to_string(axis)).value_or(0);
  if (!(bytes >= 1)) return nullptr;
  file.require_room_for(bytes, kBestGzipRatio);
  constexpr auto kBlock = static_cast<std::int64_t>(kFitsBlockSize);
  return in_scratch(file, [&](const platform::File& scratch) {
    scratch.write_at(0, std::as_bytes(std::span(header)));
    scratch.write_at(
        std::ssize(header) + divide_rounding_up(static_cast<std::int64_t>(bytes), kBlock) * kBlock - 1,
        std::array{std::byte{0}});
  });
}

class GzipFitsReader : public ImageReader {
 public:
  explicit GzipFitsReader(SourceFile file) : file_(std::move(file)) {
    const std::shared_ptr<platform::File> header = file_.series() > 1 ? nullptr : header_alone(file_);
    info_ = header ? kFitsFormat.open(file_.with_content(*header))->info() : whole({}).info();
  }

  const FileInfo& info() const override { return info_; }

  Image read(std::int64_t frame, const Warn& warn, const std::stop_token& stop) override {
    Image image = whole(stop).read(frame, warn, stop);
    file_.require_unchanged();
    return image;
  }

 private:
  ImageReader& whole(const std::stop_token& stop) {
    if (!content_) content_ = unpacked(file_, stop);
    if (!whole_) whole_ = kFitsFormat.open(file_.with_content(*content_));
    return *whole_;
  }

  SourceFile file_;
  FileInfo info_;
  std::shared_ptr<platform::File> content_;
  std::unique_ptr<ImageReader> whole_;
};

bool is_gzip_of_fits(std::string_view head, const SourceFile& file) {
  return head.starts_with(kGzipMagic) && Gunzip(file).read(9) == "SIMPLE  =";
}

}  // namespace

constinit const Format kGzipFitsFormat{
    .name = "gzipped FITS",
    .extensions = "fits.gz fit.gz fts.gz",
    .recognises = is_gzip_of_fits,
    .open = open_with<GzipFitsReader>,
};

}  // namespace cairn::io
