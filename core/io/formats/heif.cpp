#include <fmt/core.h>
#include <libheif/heif.h>

#include <cerrno>
#include <vector>

#include "core/io/bytes.hpp"
#include "core/io/file_reader.hpp"
#include "core/io/formats/containers.hpp"
#include "core/io/formats/formats.hpp"
#include "core/io/interleave.hpp"
#include "core/io/meta/exif.hpp"
#include "core/io/meta/icc.hpp"
#include "core/io/meta/notes.hpp"
#include "core/io/pixels.hpp"
#include "core/io/text.hpp"
#include "core/platform/shared_library.hpp"

namespace cairn::io {
namespace {

constexpr double kBestHeifRatio = 50'000;
constexpr std::size_t kLargestHeifMetadata = 16 << 20;

/// It brings several codecs, so it is loaded for the first such file.
struct Libheif {
  platform::SharedLibrary heif{"heif", 1};

  CAIRN_IMPORT(heif, heif_context_alloc);
  CAIRN_IMPORT(heif, heif_context_free);
  CAIRN_IMPORT(heif, heif_context_get_number_of_top_level_images);
  CAIRN_IMPORT(heif, heif_context_get_primary_image_handle);
  CAIRN_IMPORT(heif, heif_context_read_from_reader);
  CAIRN_IMPORT(heif, heif_context_set_maximum_image_size_limit);
  CAIRN_IMPORT(heif, heif_decode_image);
  CAIRN_IMPORT(heif, heif_image_get_bits_per_pixel_range);
  CAIRN_IMPORT(heif, heif_image_get_height);
  CAIRN_IMPORT(heif, heif_image_get_plane_readonly);
  CAIRN_IMPORT(heif, heif_image_get_width);
  CAIRN_IMPORT(heif, heif_image_handle_get_height);
  CAIRN_IMPORT(heif, heif_image_handle_get_list_of_metadata_block_IDs);
  CAIRN_IMPORT(heif, heif_image_handle_get_luma_bits_per_pixel);
  CAIRN_IMPORT(heif, heif_image_handle_get_metadata);
  CAIRN_IMPORT(heif, heif_image_handle_get_metadata_size);
  CAIRN_IMPORT(heif, heif_image_handle_get_nclx_color_profile);
  CAIRN_IMPORT(heif, heif_image_handle_get_raw_color_profile);
  CAIRN_IMPORT(heif, heif_image_handle_get_raw_color_profile_size);
  CAIRN_IMPORT(heif, heif_image_handle_get_width);
  CAIRN_IMPORT(heif, heif_image_handle_has_alpha_channel);
  CAIRN_IMPORT(heif, heif_image_handle_is_premultiplied_alpha);
  CAIRN_IMPORT(heif, heif_image_handle_release);
  CAIRN_IMPORT(heif, heif_image_release);
  CAIRN_IMPORT(heif, heif_init);
  CAIRN_IMPORT(heif, heif_nclx_color_profile_free);
};

const Libheif& load_libheif(const SourceFile& file) {
  try {
    static const Libheif kLibrary = [] {
      Libheif loaded;
      loaded.heif_init(nullptr);
      return loaded;
    }();
    return kLibrary;
  } catch (const std::runtime_error& error) {
    file.fail(std::string("libheif, which reads HEIC and AVIF, cannot be loaded (") + error.what() + ")",
              "Install it, or use Cairn's portable installer, which has its own.");
  }
}

class HeifReader : public FileReader {
 public:
  explicit HeifReader(SourceFile file) : FileReader(std::move(file)), lib_(load_libheif(file_)) {
    file_.require_size(promised_size(file_, Container::heif));
    if (!context_) throw std::bad_alloc();
    // It allocates whatever size a grid of tiles claims. The limit is the side of a square.
    lib_.heif_context_set_maximum_image_size_limit(
        context_.get(),
        static_cast<int>(std::min(std::sqrt(static_cast<double>(file_.size()) * kBestHeifRatio), 32768.0)));
    check(lib_.heif_context_read_from_reader(context_.get(), &kInput, this, nullptr));
    heif_image_handle* handle = nullptr;
    check(lib_.heif_context_get_primary_image_handle(context_.get(), &handle));
    handle_.reset(handle);
    Shape shape = file_.checked_shape(
        lib_.heif_image_handle_get_width(handle), lib_.heif_image_handle_get_height(handle), 3,
        lib_.heif_image_handle_get_luma_bits_per_pixel(handle) > 8 ? SampleType::u16 : SampleType::u8);
    file_.require_room_for(static_cast<double>(shape.pixels()), kBestHeifRatio);
    const bool avif = contains(file_.read_some(0, Format::kHeadBytes), "avi");
    // libheif 1.15 foretells the size rightly only if crops and turns are listed in the order that phones
    // use.
    const std::string boxes = file_.read_some(0, 1 << 16);
    if ((contains(boxes, "clap") ? 1 : 0) + (contains(boxes, "irot") ? 1 : 0) > (avif ? 0 : 1)) {
      const Picture picture = decoded(shape.type);
      shape.width = lib_.heif_image_get_width(picture.get(), heif_channel_interleaved);
      shape.height = lib_.heif_image_get_height(picture.get(), heif_channel_interleaved);
    }
    read_metadata();
    describe_file(avif ? "AVIF" : "HEIC", shape);
  }

 private:
  using Picture = std::unique_ptr<heif_image, void (*)(const heif_image*)>;

  static HeifReader& self(void* reader) { return *static_cast<HeifReader*>(reader); }

  static int on_read(void* bytes, std::size_t count, void* reader) {
    HeifReader& own = self(reader);
    try {
      own.file_.read(own.position_, {static_cast<std::byte*>(bytes), count});
    } catch (...) {
      // libheif aborts if it is told of a failure, so it gets zeros, and check() tells.
      own.read_failure_ = std::current_exception();
      std::fill_n(static_cast<std::byte*>(bytes), count, std::byte{0});
    }
    own.position_ += static_cast<std::int64_t>(count);
    return 0;
  }

  static heif_reader make_input() noexcept;
  static const heif_reader kInput;

  void check(const heif_error& error) const {
    if (read_failure_) std::rethrow_exception(read_failure_);
    if (error.code == heif_error_Ok) return;
    if (error.subcode == heif_suberror_Security_limit_exceeded) file_.fail_overpromised();
    if (error.code == heif_error_Memory_allocation_error) throw std::bad_alloc();
    if (error.code == heif_error_Unsupported_feature || error.code == heif_error_Unsupported_filetype)
      file_.fail_unsupported(fmt::format("this kind of HEIF file ({})", trimmed(error.message)));
    file_.fail_damaged(error.message);
  }

  std::string block_of_type(const char* type) const {
    heif_item_id id = 0;
    if (lib_.heif_image_handle_get_list_of_metadata_block_IDs(handle_.get(), type, &id, 1) < 1) return {};
    const std::size_t size = lib_.heif_image_handle_get_metadata_size(handle_.get(), id);
    if (size == 0 || size > kLargestHeifMetadata) return {};
    std::string block(size, '\0');
    check(lib_.heif_image_handle_get_metadata(handle_.get(), id, block.data()));
    return block;
  }

  void read_metadata() {
    Metadata& metadata = info_.metadata;
    if (heif_color_profile_nclx* codes = nullptr;
        lib_.heif_image_handle_get_nclx_color_profile(handle_.get(), &codes).code == heif_error_Ok) {
      const std::unique_ptr<heif_color_profile_nclx, void (*)(heif_color_profile_nclx*)> owner(
          codes, lib_.heif_nclx_color_profile_free);
      metadata.icc_profile =
          profile_for_code_points(codes->color_primaries, codes->transfer_characteristics, 3);
      high_dynamic_range_ = is_high_dynamic_range(codes->transfer_characteristics);
    }
    if (const std::size_t size = lib_.heif_image_handle_get_raw_color_profile_size(handle_.get());
        size > 0 && size <= kLargestHeifMetadata) {
      metadata.icc_profile.resize(size);
      check(lib_.heif_image_handle_get_raw_color_profile(handle_.get(), metadata.icc_profile.data()));
    }
    // The block starts with the distance to its TIFF header. libheif turns the picture by the file's own
    // boxes, which the EXIF orientation only repeats.
    const std::string exif = block_of_type("Exif");
    if (const std::size_t start = std::size_t{4} + __builtin_bswap32(number_at<std::uint32_t>(exif, 0));
        start < exif.size())
      metadata.turned_by = read_exif(std::string_view(exif).substr(start), metadata);
    metadata.xmp_description = description_in_xmp(block_of_type("mime"));
  }

  bool has_alpha() const { return lib_.heif_image_handle_has_alpha_channel(handle_.get()) != 0; }

  Picture decoded(SampleType type) const {
    const heif_chroma shallow = has_alpha() ? heif_chroma_interleaved_RGBA : heif_chroma_interleaved_RGB;
    const heif_chroma deep =
        has_alpha() ? heif_chroma_interleaved_RRGGBBAA_BE : heif_chroma_interleaved_RRGGBB_BE;
    heif_image* picture = nullptr;
    errno = 0;
    const heif_error error = lib_.heif_decode_image(handle_.get(), &picture, heif_colorspace_RGB,
                                                    type == SampleType::u8 ? shallow : deep, nullptr);
    // It blames the file for some allocations that fail.
    if (error.code != heif_error_Ok && errno == ENOMEM) throw std::bad_alloc();
    check(error);
    return {picture, lib_.heif_image_release};
  }

  Image decode(std::int64_t, const Warn& warn, const std::stop_token& stop) override {
    const Shape& shape = info_.shape;
    const bool alpha = has_alpha();
    const bool deep = shape.type == SampleType::u16;
    const Picture owner = decoded(shape.type);
    const heif_image* const picture = owner.get();
    int pitch = 0;
    const std::uint8_t* const rows =
        lib_.heif_image_get_plane_readonly(picture, heif_channel_interleaved, &pitch);
    const int bits = lib_.heif_image_get_bits_per_pixel_range(picture, heif_channel_interleaved);
    if (rows == nullptr || lib_.heif_image_get_width(picture, heif_channel_interleaved) != shape.width ||
        lib_.heif_image_get_height(picture, heif_channel_interleaved) != shape.height || (bits > 8) != deep ||
        bits > 16)
      file_.fail_damaged("its picture is not of the size or depth that its header gives");

    Image image(shape);
    if (alpha) image.add_alpha();
    std::vector<std::uint16_t> wide(deep ? shape.width * planes_with_alpha(image) : 0);
    for (std::int64_t y = 0; y < shape.height; ++y) {
      throw_if_cancelled(stop);
      const std::uint8_t* const row = rows + y * pitch;
      for (std::size_t i = 0; i < wide.size(); ++i) {
        const int code = row[2 * i] << 8 | row[2 * i + 1];
        wide[i] = static_cast<std::uint16_t>(code << (16 - bits));
      }
      store_pixels(
          deep ? reinterpret_cast<const std::byte*>(wide.data()) : reinterpret_cast<const std::byte*>(row),
          shape.width, image, y * shape.width);
    }
    if (alpha && lib_.heif_image_handle_is_premultiplied_alpha(handle_.get()) != 0)
      unpremultiply(image, stop);
    if (high_dynamic_range_) warn(kHighDynamicRange);
    if (const int count = lib_.heif_context_get_number_of_top_level_images(context_.get()); count > 1)
      warn(fmt::format("only the main one of its {} pictures is used.", count));
    return image;
  }

  const Libheif& lib_;
  std::int64_t position_ = 0;
  std::exception_ptr read_failure_;
  std::unique_ptr<heif_context, void (*)(heif_context*)> context_{lib_.heif_context_alloc(),
                                                                  lib_.heif_context_free};
  std::unique_ptr<heif_image_handle, void (*)(const heif_image_handle*)> handle_{
      nullptr, lib_.heif_image_handle_release};
  bool high_dynamic_range_ = false;
};

heif_reader HeifReader::make_input() noexcept {
  heif_reader input{};
  input.reader_api_version = 1;
  input.get_position = [](void* reader) { return self(reader).position_; };
  input.read = on_read;
  input.seek = [](std::int64_t position, void* reader) {
    self(reader).position_ = position;
    return 0;
  };
  input.wait_for_file_size = [](std::int64_t size, void* reader) {
    return size <= self(reader).file_.size() ? heif_reader_grow_status_size_reached
                                             : heif_reader_grow_status_size_beyond_eof;
  };
  return input;
}

const heif_reader HeifReader::kInput = make_input();

bool is_heif(std::string_view head, const SourceFile& /*file*/) {
  return container_of(head) == Container::heif;
}

}  // namespace

constinit const Format kHeifFormat{
    .name = "HEIC, AVIF",
    .extensions = "heic heif hif avif",
    .recognises = is_heif,
    .open = open_with<HeifReader>,
};

}  // namespace cairn::io
