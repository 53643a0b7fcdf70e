#include <algorithm>
#include <cmath>

#include "core/image/image.hpp"
#include "tests/released/api/check.hpp"

using namespace cairn;

namespace released {
namespace {

void check_shapes() {
  using enum SampleType;
  CHECK(u8 < u16 && u16 < f32);
  CHECK(sample_bytes(u8) == 1 && sample_bytes(u16) == 2 && byte_count(5, f32) == 20);
  CHECK(opaque_value(u8) == 255 && opaque_value(u16) == 65535 && opaque_value(f32) == 1);
  CHECK(kSampleTypeOf<std::uint8_t> == u8 && kSampleTypeOf<std::uint16_t> == u16 &&
        kSampleTypeOf<float> == f32);
  CHECK(with_sample_type(u16, [](auto sample) { return sizeof(sample); }) == 2);
  CHECK(kMaxSide >= 1'000'000 && kMaxPixels >= 4'000'000'000 && kMaxChannels >= 64 && kMaxFrames >= 100'000);

  const Shape shape{5, 4, 3, u16};
  CHECK(shape.width == 5 && shape.height == 4 && shape.channels == 3 && shape.type == u16);
  CHECK(shape.pixels() == 20 && shape.samples() == 60 && shape.plane_bytes() == 40 && shape.bytes() == 120);
  CHECK(Shape() == Shape{0, 0, 1, u8} && Shape() < shape);
  CHECK(describe(f32) == "float" && describe_kind(shape) == "16-bit RGB");
  CHECK(describe(shape) == "5 × 4, 16-bit RGB");

  const Rect rect{1, 2, 3, 4};
  CHECK(rect.x == 1 && rect.y == 2 && rect.width == 3 && rect.height == 4);
  CHECK(rect.right() == 4 && rect.bottom() == 6 && rect.pixels() == 12 && !rect.empty() && Rect().empty());
  CHECK(rect.has_row(5) && !rect.has_row(6) && rect.grown(1).contains(rect) && !rect.contains(rect.grown(1)));
  CHECK(rect.grown(1, 2) == Rect{0, 0, 5, 8} && rect.clipped({0, 0, 2, 3}) == Rect{1, 2, 1, 1});
}

void check_samples() {
  CHECK(Image().shape() == Shape());
  Image image(Shape{3, 2, 2, SampleType::f32});
  CHECK(image.width() == 3 && image.height() == 2 && image.channels() == 2 &&
        image.type() == SampleType::f32);
  std::ranges::fill(image.samples<float>(), -0.0F);
  image.plane<float>(1)[4] = 7;
  image.metadata.history = "by hand";
  CHECK(image.at(1, 1, 1) == 7 && image.at(1, 1) == 0 && image.bytes(1) == image.bytes() + 24);
  CHECK_THROWS(std::logic_error, image.samples<std::uint8_t>());

  CHECK(!image.has_alpha() && image.alpha<float>().empty() && !has_missing_samples(image));
  image.add_alpha();
  CHECK(image.has_alpha() && image.alpha_bytes() != nullptr && image.alpha<float>()[5] == 1);
  settle(image);
  CHECK(!image.has_alpha() && !std::signbit(image.at(0, 0)));
  image.add_alpha();
  image.alpha<float>()[0] = 0;

  const Image copy = image.clone();
  image.drop_alpha();
  CHECK(!image.has_alpha() && has_missing_samples(copy) && copy.metadata.history == "by hand");
  CHECK(copy.bytes() != image.bytes() && copy.alpha_bytes() != nullptr && copy.alpha<float>().size() == 6);
  CHECK(copy.samples<float>()[10] == 7 && copy.plane<float>(1)[4] == 7);
}

void check_metadata() {
  const Mosaic mosaic{2, {0, 1, 1, 2}};
  CHECK(mosaic.period == 2 && mosaic.colours[3] == 2 && mosaic.colour_at(3, 2) == 1 && mosaic != Mosaic());
  const RawColour raw{{2, 1, 3}, {4}, 6};
  CHECK(raw.white_balance[2] == 3 && raw.to_srgb[0] == 4 && raw.orientation == 6);
  const PixelSize size{1, 2, 3, "µm"};
  CHECK(size.width == 1 && size.height == 2 && size.depth == 3 && size.unit == "µm");
  const FitsHeader header{{"card"}, true};
  CHECK(header.cards.at(0) == "card" && header.top_down);

  const Metadata all{1.0,  true, {2}, "history", 3,   4.0,    "recipe", mosaic, raw,   false,
                     size, 5.0,  6.0, 7.0,       8.0, "Dark", "camera", {9},    header};
  CHECK(all.full_scale == 1 && all.linear && all.icc_profile.at(0) == 2 && all.history == "history");
  CHECK(all.frame_count == 3 && all.exposure_seconds == 4 && all.recipe == "recipe" && all.mosaic == mosaic);
  CHECK(all.raw == raw && !all.separate_channels && all.pixel_size == size &&
        all.frame_interval_seconds == 5);
  CHECK(all.frame_exposure_seconds == 6 && all.gain == 7 && all.temperature_celsius == 8);
  CHECK(all.frame_type == "Dark" && all.camera == "camera" && all.exif.at(0) == 9 && all.fits->top_down);
}

void check_developing() {
  Image frame = flat_image(100);
  const Shape shape = frame.shape();
  const auto corner = [&](Debayer debayer) {
    const Mosaic mosaic = mosaic_of(shape, {}, debayer).value();
    return 10 * mosaic.colour_at(0, 0) + mosaic.colour_at(1, 0);
  };
  CHECK(corner(Debayer::rggb) == 1 && corner(Debayer::bggr) == 21);
  CHECK(corner(Debayer::grbg) == 10 && corner(Debayer::gbrg) == 12 &&
        !mosaic_of(shape, {}, Debayer::automatic));
  frame.metadata.mosaic = Mosaic{2, {0, 1, 1, 2}};
  const Metadata metadata = frame.metadata;
  CHECK(developed_shape(shape, metadata, Debayer::automatic).channels == 3);
  CHECK(developed_shape(shape, metadata, Debayer::none) == shape);
  CHECK(!developed_metadata(shape, metadata, Debayer::automatic).mosaic);
  CHECK(develop(std::move(frame), Debayer::automatic, metadata).at(3, 3, 2) == 100);
}

void check_errors() {
  const Error error("Cause", "Remedy.");
  CHECK(std::string(error.what()) == "Cause" && error.remedy() == "Remedy.");
  CHECK(error.message() == "Cause. Remedy." && UsageError("Cause").message() == "Cause.");
  const FileError file("a.tif", "cause", "Remedy.");
  CHECK(file.path() == "a.tif" && file.cause() == "cause" && file.message() == "a.tif: cause. Remedy.");
  CHECK(DeviceError("Cause", "Remedy.", true).sticky() && !DeviceError("Cause").sticky());
  static_assert(std::is_base_of_v<std::runtime_error, Error> && !std::is_base_of_v<Error, Cancelled>);
  static_assert(std::is_base_of_v<Error, UsageError> && std::is_base_of_v<Error, FileError>);
  static_assert(std::is_base_of_v<Error, DeviceError> && std::is_base_of_v<Error, OutOfMemory>);

  std::stop_source source;
  throw_if_cancelled(source.get_token());
  source.request_stop();
  CHECK_THROWS(Cancelled, throw_if_cancelled(source.get_token()));
}

}  // namespace

void check_images() {
  check_shapes();
  check_samples();
  check_metadata();
  check_developing();
  check_errors();
}

}  // namespace released
