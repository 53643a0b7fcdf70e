#include "core/io/formats/xisf_block.hpp"

#include <libdeflate.h>
#include <lz4.h>
#include <nettle/nettle-meta.h>
#include <zstd.h>

#include <algorithm>
#include <cstring>

#include "core/io/interleave.hpp"
#include "core/io/text.hpp"

namespace cairn::io {
namespace {

std::optional<std::string> decoded_text(std::string_view text, std::string_view encoding) {
  return encoding == "base64" ? from_base64(text) : encoding == "hex" ? from_hexadecimal(text) : std::nullopt;
}

/// −1 unless that field is a number that a file's size could be.
std::int64_t size_in(const std::vector<std::string_view>& fields, std::size_t place) {
  constexpr std::int64_t kLargestBlock = std::int64_t{1} << 46;
  const std::int64_t size = place < fields.size() ? parse_integer(trimmed(fields[place])).value_or(-1) : -1;
  return size < 0 || size > kLargestBlock ? -1 : size;
}

void unshuffle(const std::byte* sorted, std::int64_t size, std::int64_t item_size, std::byte* bytes) {
  const std::int64_t items = size / item_size;
  const auto deal = [&](auto width) {
    for (std::int64_t item = 0; item < items; ++item) {
      for (std::int64_t place = 0; place < width; ++place)
        bytes[item * width + place] = sorted[place * items + item];
    }
  };
  // With a constant width the compiler vectorises it.
  item_size == 2   ? deal(std::integral_constant<int, 2>())
  : item_size == 4 ? deal(std::integral_constant<int, 4>())
                   : deal(item_size);
  std::copy(sorted + items * item_size, sorted + size, bytes + items * item_size);
}

}  // namespace

XisfBlock::XisfBlock(const pugi::xml_node& element, const SourceFile& file) : file_(file) {
  locate(element);
  size_ = stored_size_;
  const pugi::xml_node data = element.child("Data");
  read_packing(data.attribute("compression").empty() ? element : data);
  checksum_ = lower_case((data.attribute("checksum").empty() ? element : data).attribute("checksum").value());
}

void XisfBlock::locate(const pugi::xml_node& element) {
  const std::string_view location = element.attribute("location").value();
  if (location.starts_with("url(") || location.starts_with("path(")) {
    file_.fail("the XISF file only refers to data elsewhere, which Cairn does not open",
               "Save it as one file in PixInsight first.");
  }
  const std::vector<std::string_view> fields = split(location, ':');
  if (location.starts_with("attachment:")) {
    start_ = size_in(fields, 1);
    stored_size_ = size_in(fields, 2);
    if (start_ < 0 || stored_size_ < 0) file_.fail_damaged("the place of its XISF data makes no sense");
    file_.require_size(static_cast<double>(start_ + stored_size_));
    return;
  }
  const pugi::xml_node data = element.child("Data");
  std::optional<std::string> bytes =
      location == "embedded"            ? decoded_text(data.child_value(), data.attribute("encoding").value())
      : location.starts_with("inline:") ? decoded_text(element.child_value(), location.substr(7))
                                        : std::nullopt;
  if (!bytes) file_.fail_damaged("the data in its XISF header cannot be decoded");
  in_header_ = std::move(*bytes);
  stored_size_ = std::ssize(in_header_);
}

void XisfBlock::read_packing(const pugi::xml_node& holder) {
  const std::string_view compression = holder.attribute("compression").value();
  if (compression.empty()) return;
  const std::vector<std::string_view> fields = split(compression, ':');
  const std::string_view name = fields[0].substr(0, fields[0].find('+'));
  codec_ = name == "zlib"                     ? Codec::zlib
           : name == "lz4" || name == "lz4hc" ? Codec::lz4
           : name == "zstd"                   ? Codec::zstd
                                              : Codec::none;
  if (codec_ == Codec::none)
    file_.fail_unsupported("XISF files compressed with " + escape(name, Alphabet::utf8),
                           "Save it with another compression.");
  size_ = size_in(fields, 1);
  if (fields[0].ends_with("+sh")) shuffle_ = size_in(fields, 2);

  Part total{0, 0};
  const std::string_view listed_parts = holder.attribute("subblocks").value();
  if (listed_parts.empty()) total = parts_.emplace_back(Part{stored_size_, size_});
  for (const std::string_view pair :
       listed_parts.empty() ? std::vector<std::string_view>() : split(listed_parts, ':')) {
    const Part part = parts_.emplace_back(Part{size_in(split(pair, ','), 0), size_in(split(pair, ','), 1)});
    total = {total.packed + part.packed, total.unpacked + part.unpacked};
    if (part.packed < 0 || part.unpacked < 0 || total.packed > stored_size_ || total.unpacked > size_)
      size_ = -1;
    if (size_ < 0) break;
  }
  if (size_ < 0 || shuffle_ < 1 || total.packed != stored_size_ || total.unpacked != size_)
    file_.fail_damaged("the sizes of its compressed data make no sense");
  // The best that each codec can do.
  const double ratio = codec_ == Codec::zlib ? 1032 : codec_ == Codec::lz4 ? 256 : 32768;
  if (static_cast<double>(size_) > ratio * static_cast<double>(stored_size_)) file_.fail_overpromised();
}

std::optional<std::int64_t> XisfBlock::plain_start() const {
  return start_ >= 0 && codec_ == Codec::none && checksum_.empty() ? std::optional(start_) : std::nullopt;
}

void XisfBlock::unpack(std::span<const std::byte> packed, std::span<std::byte> bytes) const {
  bool whole = false;
  if (codec_ == Codec::zlib) {
    const std::unique_ptr<libdeflate_decompressor, decltype(&libdeflate_free_decompressor)> inflater(
        libdeflate_alloc_decompressor(), libdeflate_free_decompressor);
    if (!inflater) throw std::bad_alloc();
    whole = libdeflate_zlib_decompress(inflater.get(), packed.data(), packed.size(), bytes.data(),
                                       bytes.size(), nullptr) == LIBDEFLATE_SUCCESS;
  } else if (codec_ == Codec::zstd) {
    whole = ZSTD_decompress(bytes.data(), bytes.size(), packed.data(), packed.size()) == bytes.size();
  } else if (std::max(packed.size(), bytes.size()) <= std::numeric_limits<int>::max()) {
    whole = LZ4_decompress_safe(reinterpret_cast<const char*>(packed.data()),
                                reinterpret_cast<char*>(bytes.data()), static_cast<int>(packed.size()),
                                static_cast<int>(bytes.size())) == std::ssize(bytes);
  }
  // PixInsight stores a part as it is if packing does not shrink it.
  if (!whole && packed.size() != bytes.size()) file_.fail_damaged("its compressed data cannot be unpacked");
  if (!whole) std::ranges::copy(packed, bytes.begin());
}

void XisfBlock::test_checksum(std::span<const std::byte> stored) const {
  if (checksum_.empty()) return;
  std::string name = checksum_.substr(0, checksum_.find(':'));
  std::ranges::replace(name, '-', '_');
  if (name.starts_with("sha_")) name.erase(3, 1);
  const nettle_hash* const hash = nettle_lookup_hash(name.c_str());
  if (hash == nullptr) file_.fail_damaged("its checksum is of no known kind");
  std::vector<std::uint64_t> state(hash->context_size / 8 + 1);
  std::string digest(hash->digest_size, '\0');
  hash->init(state.data());
  hash->update(state.data(), stored.size(), reinterpret_cast<const std::uint8_t*>(stored.data()));
  hash->digest(state.data(), digest.size(), reinterpret_cast<std::uint8_t*>(digest.data()));
  if (decoded_text(std::string_view(checksum_).substr(checksum_.find(':') + 1), "hex") != digest)
    file_.fail_damaged("its data does not match its checksum");
}

void XisfBlock::read(std::byte* bytes, const std::stop_token& stop) const {
  const platform::Bytes buffer = platform::allocate_bytes(codec_ == Codec::none ? 0 : stored_size_);
  std::span<std::byte> stored(codec_ == Codec::none ? bytes : buffer.get(), stored_size_);
  if (start_ >= 0) {
    file_.read(start_, stored, stop);
  } else {
    std::ranges::copy(std::as_bytes(std::span(in_header_)), stored.begin());
  }
  test_checksum(stored);
  if (codec_ == Codec::none) return;
  const platform::Bytes sorted = platform::allocate_bytes(shuffle_ > 1 ? size_ : 0);
  std::byte* to = shuffle_ > 1 ? sorted.get() : bytes;
  for (const Part& part : parts_) {
    throw_if_cancelled(stop);
    unpack(stored.first(part.packed), {to, static_cast<std::size_t>(part.unpacked)});
    stored = stored.subspan(part.packed);
    to += part.unpacked;
  }
  if (shuffle_ > 1) unshuffle(sorted.get(), size_, shuffle_, bytes);
}

}  // namespace cairn::io
