#include "core/io/reader.hpp"
#include "core/io/writer.hpp"
#include "tests/released/api/check.hpp"

using namespace cairn;

namespace released {
namespace {

/// A caller's own reader, which overrides only what it must.
class FlatReader : public ImageReader {
 public:
  const FileInfo& info() const override { return info_; }
  Image read(std::int64_t frame, const Warn&, const std::stop_token&) override {
    return flat_image(static_cast<std::uint16_t>(frame));
  }

 private:
  FileInfo info_{"flat", {8, 6, 1, SampleType::u16}, {3, 2}, {}};
};

void check_formats() {
  const auto is = [](FileFormat format, const char* file, std::string_view name, SampleType deepest) {
    return output_format(file) == format && format_name(format) == name && deepest_type(format) == deepest;
  };
  CHECK(is(FileFormat::tiff, "a.TIFF", "TIFF", SampleType::f32));
  CHECK(is(FileFormat::fits, "a.fit", "FITS", SampleType::f32));
  CHECK(is(FileFormat::png, "a.png", "PNG", SampleType::u16));
  CHECK(is(FileFormat::jpeg, "a.jpg", "JPEG", SampleType::u8));
  CHECK(is(FileFormat::bmp, "a.bmp", "BMP", SampleType::u8));
  CHECK(!output_format("a.txt"));
}

void check_pages() {
  FlatReader source;
  const Axes axes = source.info().axes;
  const Shape shape = source.frame_shape(4);
  CHECK(axes.slices == 3 && axes.times == 2 && axes.frames() == 6 && Axes().frames() == 1);
  const SaveOptions options{false, 95, [] { return std::string("words"); }};
  CHECK(options.recipe() == "words");
  const FrameSource pages = [&](std::int64_t frame) {
    return std::make_shared<Image>(source.read(frame, {}, {}));
  };
  check_can_save("pages.tif", shape, axes, options);
  CHECK_THROWS(FileError, check_can_save("pages.png", shape, axes, options));
  save_frames("pages.tif", axes, pages, options, Warn(), std::stop_token());

  const std::unique_ptr<ImageReader> reader = open_image("pages.tif");
  const FileInfo& info = reader->info();
  CHECK(info.format == "ImageJ TIFF" && info.shape == shape && info.axes == axes);
  CHECK(info.metadata.recipe == "words" && reader->frame_shape(5) == shape);
  CHECK(reader->read(5, {}, {}).at(7, 5) == 5);
}

void check_single_files() {
  save_image("one.png", flat_image(1));
  CHECK_THROWS(FileError, save_image("one.png", flat_image(2)));
  save_image("one.png", flat_image(3), {true}, {}, {});
  CHECK(loaded("one.png").at(0, 0) == 3);
  save_text("one.png", "text");
  CHECK(std::filesystem::file_size("one.png") == 4);
  CHECK_THROWS(FileError, open_image("one.png"));
}

}  // namespace

void check_files() {
  check_formats();
  check_pages();
  check_single_files();
}

}  // namespace released
