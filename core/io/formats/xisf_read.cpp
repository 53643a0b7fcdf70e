#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "core/io/bytes.hpp"
#include "core/io/file_reader.hpp"
#include "core/io/formats/xisf_block.hpp"
#include "core/io/formats/xisf_write.hpp"
#include "core/io/interleave.hpp"
#include "core/io/meta/notes.hpp"
#include "core/io/meta/xisf_keywords.hpp"
#include "core/io/text.hpp"

namespace cairn::io {
namespace {

/// Parsing takes some ten times as much.
constexpr std::int64_t kLargestXisfHeader = 16 << 20;

struct XisfSamples {
  std::string_view name;
  int bytes;
  SampleType type;
  /// For integers that become floats.
  double white = 0;
};
constexpr std::array kXisfSamples{XisfSamples{"UInt8", 1, SampleType::u8},
                                  XisfSamples{"UInt16", 2, SampleType::u16},
                                  XisfSamples{"UInt32", 4, SampleType::f32, 0x1p32 - 1},
                                  XisfSamples{"UInt64", 8, SampleType::f32, 0x1p64},
                                  XisfSamples{"Float32", 4, SampleType::f32},
                                  XisfSamples{"Float64", 8, SampleType::f32}};

class XisfReader : public FileReader {
 public:
  explicit XisfReader(SourceFile file) : FileReader(std::move(file)) {
    file_.require_size(kXisfHeaderStart);
    const std::int64_t length =
        number_at<std::uint32_t>(file_.read_some(0, kXisfHeaderStart), kXisfSignature.size());
    file_.require_size(static_cast<double>(kXisfHeaderStart + length));
    if (length > kLargestXisfHeader)
      file_.fail_unsupported("XISF headers of over 16 MB", "Save it as FITS first.");
    const std::string header = file_.read_some(kXisfHeaderStart, length);
    pugi::xml_document document;
    const pugi::xml_parse_result parsed =
        document.load_buffer(header.data(), header.size(), pugi::parse_default, pugi::encoding_utf8);
    if (parsed.status == pugi::status_out_of_memory) throw std::bad_alloc();
    if (!parsed) file_.fail_damaged("its XISF header is not well-formed");

    const auto all = document.child("xisf").children("Image");
    const std::vector<pugi::xml_node> images(all.begin(), all.end());
    if (images.empty()) file_.fail("the XISF file holds no image", "Choose a file with an image in it.");
    info_.series = static_cast<int>(images.size());
    const pugi::xml_node& image = images[file_.checked_series(info_.series).value_or(0)];
    const Shape shape = read_layout(image);
    read_metadata(image, shape);
    describe_file("XISF", shape);
  }

  std::optional<SampleLayout> plain_layout(std::int64_t /*frame*/) override {
    const std::optional<std::int64_t> start = block_->plain_start();
    if (!start || alpha_ || narrows() || leaves_series_out()) return std::nullopt;
    SampleLayout layout;
    for (int channel = 0; channel < (interleaved_ ? 1 : info_.shape.channels); ++channel)
      layout.planes.push_back(*start + channel * info_.shape.plane_bytes());
    layout.big_endian = big_endian_;
    return layout;
  }

 private:
  bool narrows() const { return samples_.white > 0 || samples_.bytes == 8; }

  Shape read_layout(const pugi::xml_node& image) {
    const std::string_view format = image.attribute("sampleFormat").value();
    const auto* const known = std::ranges::find(kXisfSamples, format, &XisfSamples::name);
    if (known == kXisfSamples.end())
      file_.fail_unsupported("XISF samples of type \"" + escape(format, Alphabet::utf8) + "\"");
    samples_ = *known;
    const std::string_view space = image.attribute("colorSpace").as_string("Gray");
    if (space != "Gray" && space != "RGB")
      file_.fail_unsupported("XISF files in other spaces than grey and RGB");
    const std::vector<std::string_view> sizes = split(image.attribute("geometry").value(), ':');
    if (sizes.size() != 3) file_.fail_unsupported("XISF images that do not have two dimensions");
    const auto size = [&](int place) { return parse_integer(trimmed(sizes[place])).value_or(0); };
    Shape shape = file_.checked_shape(size(0), size(1), size(2), samples_.type);
    interleaved_ = std::string_view(image.attribute("pixelStorage").value()) == "Normal";
    big_endian_ = std::string_view(image.attribute("byteOrder").value()) == "big";
    block_.emplace(image, file_);
    if (block_->size() < shape.samples() * samples_.bytes) file_.fail_overpromised();
    if (block_->size() > shape.samples() * samples_.bytes)
      file_.fail_damaged("its data is larger than its image");
    const int colours = space == "RGB" ? 3 : 1;
    alpha_ = shape.channels == colours + 1;
    if (alpha_) --shape.channels;
    separate_ = shape.channels != colours;
    return shape;
  }

  void read_metadata(const pugi::xml_node& image, const Shape& shape) {
    Metadata& metadata = info_.metadata = metadata_from_cards(cards_of_xisf_image(image), shape.height);
    metadata.separate_channels = separate_;
    const std::string_view bounds = image.attribute("bounds").value();
    const double white = parse_number(bounds.substr(bounds.find(':') + 1)).value_or(samples_.white);
    if (white > 0) metadata.full_scale = white;
    if (const pugi::xml_node element = image.child("ICCProfile")) {
      const XisfBlock profile(element, file_);
      if (profile.size() <= kLargestXisfHeader) metadata.icc_profile.resize(profile.size());
      if (!metadata.icc_profile.empty())
        profile.read(reinterpret_cast<std::byte*>(metadata.icc_profile.data()), {});
    }
    const pugi::xml_node resolution = image.child("Resolution");
    const auto dots = [&](const char* way) {
      return parse_number(resolution.attribute(way).value()).value_or(0) *
             (std::string_view(resolution.attribute("unit").value()) == "cm" ? kCentimetresInInch : 1);
    };
    set_resolution(metadata, dots("horizontal"), dots("vertical"));
  }

  /// In place. Returns whether that rounded any.
  template <class Code>
  static bool narrow(std::byte* samples, std::int64_t count) {
    bool rounded = false;
    for (std::int64_t i = 0; i < count; ++i) {
      const auto code = static_cast<double>(load<Code>(samples + i * sizeof(Code)));
      const auto value = static_cast<float>(code);
      rounded |= value != code && !std::isnan(code);
      std::memcpy(samples + i * sizeof value, &value, sizeof value);
    }
    return rounded;
  }

  Image decode(std::int64_t, const Warn& warn, const std::stop_token& stop) override {
    if (leaves_series_out()) warn(only_first_of(info_.series, "images"));
    Image image(info_.shape);
    const bool in_place = !alpha_ && !narrows() && (!interleaved_ || image.channels() == 1);
    const platform::Bytes buffer = platform::allocate_bytes(in_place ? 0 : block_->size());
    std::byte* const samples = in_place ? image.bytes() : buffer.get();
    block_->read(samples, stop);
    const std::int64_t count = block_->size() / samples_.bytes;
    if (big_endian_) swap_bytes(samples, count, samples_.bytes);
    if (in_place) return image;

    if (narrows() && (samples_.white == 0   ? narrow<double>(samples, count)
                      : samples_.bytes == 4 ? narrow<std::uint32_t>(samples, count)
                                            : narrow<std::uint64_t>(samples, count)))
      warn(kRoundedToFloat);
    if (alpha_) image.add_alpha();
    if (interleaved_) store_pixels(samples, image.shape().pixels(), image, 0);
    for (int plane = 0; !interleaved_ && plane < planes_with_alpha(image); ++plane)
      std::copy_n(samples + plane * image.shape().plane_bytes(), image.shape().plane_bytes(),
                  plane_or_alpha(image, plane));
    if (alpha_ && samples_.white > 0) {
      for (float& opacity : image.alpha<float>()) opacity = static_cast<float>(opacity / samples_.white);
    }
    return image;
  }

  XisfSamples samples_{};
  std::optional<XisfBlock> block_;
  bool interleaved_ = false;
  bool big_endian_ = false;
  bool alpha_ = false;
  bool separate_ = false;
};

}  // namespace

constinit const Format kXisfFormat{
    .name = "XISF",
    .extensions = "xisf",
    .recognises = [](std::string_view head, const SourceFile&) { return head.starts_with(kXisfSignature); },
    .open = open_with<XisfReader>,
    .writing = Writing{{.id = FileFormat::xisf,
                        .extensions = "xisf",
                        .deepest = SampleType::f32,
                        .carries_recipe = true,
                        .for_measurements = true,
                        .astronomical = true},
                       write_xisf},
};

}  // namespace cairn::io
