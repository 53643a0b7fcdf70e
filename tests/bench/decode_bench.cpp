// Times Cairn's readers, from opening to a planar image, against the bare libraries decoding into one
// buffer in their own layout. Usage: decode_bench [RAW_FILE]

#include <fitsio.h>
#include <libraw/libraw.h>
#include <png.h>
#include <webp/decode.h>
#include <webp/encode.h>
// jpeglib.h needs FILE declared first.
#include <jpeglib.h>

#include <zstd.h>

#include <QProcess>
#include <ctime>
#include <random>

#include "tests/bench/bare_decoders.hpp"
#include "tests/io/fixtures.hpp"

using namespace cairn;
using namespace cairn::test;

namespace {

constexpr int kWidth = 4000;
constexpr int kHeight = 3000;
constexpr int kRounds = 11;

void require(bool succeeded) {
  if (!succeeded) throw std::runtime_error("a library failed");
}

/// The allocator that Cairn's images use, so that neither side gains from page faults.
class Buffer {
 public:
  explicit Buffer(std::int64_t size) : bytes_(platform::allocate_bytes(size)) {}
  std::uint8_t* at(std::int64_t offset) const {
    return reinterpret_cast<std::uint8_t*>(bytes_.get()) + offset;
  }

 private:
  platform::Bytes bytes_;
};

using InputFile = std::unique_ptr<std::FILE, int (*)(std::FILE*)>;

void bare_tiff(const Path& path) {
  const std::unique_ptr<TIFF, void (*)(TIFF*)> tiff(TIFFOpen(path.c_str(), "rm"), TIFFClose);
  const tmsize_t size = TIFFStripSize(tiff.get());
  const Buffer pixels(size * TIFFNumberOfStrips(tiff.get()));
  for (std::uint32_t strip = 0; strip < TIFFNumberOfStrips(tiff.get()); ++strip) {
    require(TIFFReadEncodedStrip(tiff.get(), strip, pixels.at(strip * size), size) > 0);
  }
}

void bare_jpeg(const Path& path) {
  const InputFile file(std::fopen(path.c_str(), "rb"), std::fclose);
  jpeg_decompress_struct jpeg{};
  jpeg_error_mgr errors{};
  jpeg.err = jpeg_std_error(&errors);
  jpeg_create_decompress(&jpeg);
  jpeg_stdio_src(&jpeg, file.get());
  jpeg_read_header(&jpeg, TRUE);
  jpeg_start_decompress(&jpeg);
  const Buffer pixels(kWidth * kHeight * 3);
  for (int y = 0; y < kHeight; ++y) {
    JSAMPROW row = pixels.at(y * kWidth * 3);
    jpeg_read_scanlines(&jpeg, &row, 1);
  }
  jpeg_destroy_decompress(&jpeg);
}

void bare_png(const Path& path) {
  const InputFile file(std::fopen(path.c_str(), "rb"), std::fclose);
  png_structp png = png_create_read_struct(PNG_LIBPNG_VER_STRING, nullptr, nullptr, nullptr);
  png_infop info = png_create_info_struct(png);
  png_init_io(png, file.get());
  png_read_info(png, info);
  png_set_swap(png);
  const auto row_bytes = static_cast<std::int64_t>(png_get_rowbytes(png, info));
  const Buffer pixels(row_bytes * kHeight);
  for (int y = 0; y < kHeight; ++y) png_read_row(png, pixels.at(y * row_bytes), nullptr);
  png_destroy_read_struct(&png, &info, nullptr);
}

void bare_fits(const Path& path) {
  fitsfile* fits = nullptr;
  int status = 0;
  const Buffer pixels(kWidth * kHeight * 2);
  fits_open_diskfile(&fits, path.c_str(), READONLY, &status);
  int units = 0;
  fits_get_num_hdus(fits, &units, &status);
  fits_movabs_hdu(fits, units, nullptr, &status);
  fits_read_img(fits, TUSHORT, 1, kWidth * kHeight, nullptr, pixels.at(0), nullptr, &status);
  fits_close_file(fits, &status);
  require(status == 0);
}

void bare_webp(const Path& path) {
  const InputFile file(std::fopen(path.c_str(), "rb"), std::fclose);
  const std::size_t size = std::filesystem::file_size(path);
  const Buffer data(static_cast<std::int64_t>(size));
  require(std::fread(data.at(0), 1, size, file.get()) == size);
  const Buffer pixels(kWidth * kHeight * 3);
  require(WebPDecodeRGBInto(data.at(0), size, pixels.at(0), std::size_t{kWidth} * kHeight * 3, kWidth * 3) !=
          nullptr);
}

void bare_raw(const Path& path) {
  const auto raw = std::make_unique<LibRaw>();
  require(raw->open_file(path.c_str()) == 0 && raw->unpack() == 0);
}

/// Gradients under noise, which compress about as photographs do.
Image photograph(int channels, SampleType type) {
  Image image = smooth_image({kWidth, kHeight, channels, type});
  std::minstd_rand random(1);
  with_sample_type(type, [&]<class T>(T) {
    for (T& sample : image.samples<T>())
      sample += static_cast<T>(random() % (type == SampleType::u8 ? 4 : 256));
  });
  return image;
}

std::string lossy_webp(const Image& image) {
  const std::string pixels = interleaved(image);
  std::uint8_t* bytes = nullptr;
  const std::size_t size = WebPEncodeRGB(reinterpret_cast<const std::uint8_t*>(pixels.data()), kWidth,
                                         kHeight, kWidth * 3, 95, &bytes);
  std::string file(bytes, bytes + size);
  WebPFree(bytes);
  return file;
}

/// In the folder of the files.
void run_peer(const Files& files, const char* command) {
  QProcess peer;
  peer.setWorkingDirectory(QString::fromStdString((files / "a").parent_path()));
  peer.startCommand(command);
  require(peer.waitForFinished(-1) && peer.exitCode() == 0);
}

constexpr std::size_t kXisfDataStart = 4096;

std::string xisf_with_zstd(const Image& grey) {
  std::string packed(ZSTD_compressBound(grey.shape().bytes()), '\0');
  packed.resize(ZSTD_compress(packed.data(), packed.size(), grey.bytes(), grey.shape().bytes(), 3));
  const std::string header =
      "<xisf><Image geometry='4000:3000:1' sampleFormat='UInt16' compression='zstd:24000000' "
      "location='attachment:4096:" +
      std::to_string(packed.size()) + "'/></xisf>";
  std::string head = "XISF0100" + bytes_of({static_cast<int>(header.size()), 0}) + header;
  head.resize(kXisfDataStart);
  return head + packed;
}

void bare_zstd(const Path& path) {
  const std::size_t size = file_size(path);
  const Buffer packed(static_cast<std::int64_t>(size));
  const InputFile file(std::fopen(path.c_str(), "rb"), std::fclose);
  require(std::fread(packed.at(0), 1, size, file.get()) == size);
  constexpr std::size_t kBytes = std::size_t{2} * kWidth * kHeight;
  require(ZSTD_decompress(Buffer(kBytes).at(0), kBytes, packed.at(kXisfDataStart), size - kXisfDataStart) ==
          kBytes);
}

/// Processor time, which other work on the machine disturbs less than the clock.
double milliseconds(const std::function<void()>& work) {
  const std::clock_t start = std::clock();
  work();
  return static_cast<double>(std::clock() - start) * 1000 / CLOCKS_PER_SEC;
}

void compare(const char* name, const Path& path, void (*bare)(const Path&)) {
  double ours = HUGE_VAL;
  double theirs = HUGE_VAL;
  for (int round = 0; round < kRounds; ++round) {
    ours = std::min(ours, milliseconds([&] {
                      const auto reader = open_image(path);
                      for (std::int64_t frame = 0; frame < reader->info().axes.frames(); ++frame)
                        reader->read(frame, {}, {});
                    }));
    theirs = std::min(theirs, milliseconds([&] { bare(path); }));
  }
  std::printf("| %s | %.1f | %.1f | %.2f |\n", name, ours, theirs, ours / theirs);
}

}  // namespace

int main(int count, char** arguments) try {
  const Files files;
  const Image rgb = photograph(3, SampleType::u8);
  const Image deep = photograph(3, SampleType::u16);
  const Image grey = photograph(1, SampleType::u16);
  const auto tiff = [&](const Image& image, int codec) {
    TiffMaker(files / "a.tif").page(image, tiff_tag(TIFFTAG_COMPRESSION, codec));
    return files / "a.tif";
  };
  std::printf("| File, 12 megapixels | Cairn (ms) | Library (ms) | Ratio |\n|---|---|---|---|\n");
  compare("JPEG", files.put("a.jpg", jpeg_of(rgb)), bare_jpeg);
  compare("PNG, 8-bit RGB", files.put("a.png", png_of(rgb)), bare_png);
  compare("PNG, 16-bit grey", files.put("a.png", png_of(grey)), bare_png);
  compare("WebP, lossy", files.put("a.webp", lossy_webp(rgb)), bare_webp);
  compare("TIFF, 16-bit grey", tiff(grey, COMPRESSION_NONE), bare_tiff);
  compare("TIFF, 16-bit RGB", tiff(deep, COMPRESSION_NONE), bare_tiff);
  compare("TIFF, 16-bit RGB, deflate", tiff(deep, COMPRESSION_ADOBE_DEFLATE), bare_tiff);
  compare("TIFF, 16-bit RGB, LZW", tiff(deep, COMPRESSION_LZW), bare_tiff);
  compare("FITS, 16-bit grey", files.put("a.fits", fits_of(grey)), bare_fits);
  write_compressed_fits(files / "a.fz", grey, RICE_1);
  compare("FITS, 16-bit grey, Rice", files / "a.fz", bare_fits);
  write_dng(files / "a.dng", grey);
  compare("DNG, uncompressed", files / "a.dng", bare_raw);
  run_peer(files, "gzip -k a.fits");
  compare("FITS, 16-bit grey, gzip", files / "a.fits.gz", bare_fits);
  compare("XISF, 16-bit grey, zstd", files.put("a.xisf", xisf_with_zstd(grey)), bare_zstd);
  run_peer(files, "heif-enc -p preset=ultrafast a.jpg -o a.heic");
  compare("HEIC", files / "a.heic", bare_heif);
  run_peer(
      files,
      "ffmpeg -loop 1 -i a.jpg -vf crop=1920:1080:n:n -frames:v 60 -pix_fmt yuv420p -preset veryfast a.mp4");
  compare("H.264, 60 frames of 1920 × 1080", files / "a.mp4", bare_video);
  run_peer(files, "ffmpeg -i a.mp4 -c:v mjpeg -q:v 3 a.avi");
  compare("MJPEG, the same", files / "a.avi", bare_video);
  if (count > 1) compare("The RAW file given, at its own size", arguments[1], bare_raw);
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
