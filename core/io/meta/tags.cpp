#include "core/io/meta/tags.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <unordered_set>

#include "core/io/bytes.hpp"
#include "core/io/text.hpp"

namespace cairn::io {
namespace {

// Real metadata is far smaller; the limits keep a broken count from costing time or memory.
constexpr std::uint64_t kMaxEntries = 4096;
constexpr auto kSignedRatio = static_cast<TagType>(10);
constexpr double kMaxOffset = 0x1p53;

/// 0 for an unknown type.
std::size_t value_size(TagType type) {
  constexpr std::array<std::size_t, 19> kSizes{0, 1, 1, 2, 4, 8, 1, 1, 2, 4, 8, 4, 8, 4, 0, 0, 8, 8, 8};
  const auto index = static_cast<std::size_t>(type);
  return index < kSizes.size() ? kSizes[index] : 0;
}

void append_integer(std::string& bytes, std::uint64_t value, std::size_t size) {
  bytes.append(reinterpret_cast<const char*>(&value), size);
}

void make_little_endian(Tag& tag) {
  const std::size_t size = tag.type == TagType::ratio || tag.type == kSignedRatio ? 4 : value_size(tag.type);
  for (std::size_t at = 0; at < tag.bytes.size(); at += size)
    std::reverse(&tag.bytes[at], &tag.bytes[at] + size);
}

}  // namespace

Tag Tag::integers(TagType type, std::span<const std::int64_t> values) {
  Tag tag{type, {}};
  for (const std::int64_t value : values) append_integer(tag.bytes, value, value_size(type));
  return tag;
}

Tag Tag::string(std::string_view text) {
  return {TagType::text, std::string(text) + '\0'};
}

Tag Tag::fraction(double value) {
  // Readers written in Java take both halves as signed.
  constexpr double kLargest = 2'000'000'000;
  double denominator = 1e9;
  while (denominator > 1 && value * denominator > kLargest) denominator /= 10;
  Tag tag{TagType::ratio, {}};
  append(tag.bytes, static_cast<std::uint32_t>(std::clamp(std::round(value * denominator), 0.0, kLargest)));
  append(tag.bytes, static_cast<std::uint32_t>(denominator));
  return tag;
}

std::size_t Tag::count() const {
  const std::size_t size = value_size(type);
  return size == 0 ? 0 : bytes.size() / size;
}

double Tag::number(std::size_t index) const {
  constexpr auto kBigDirectory = static_cast<TagType>(18);
  if (type == TagType::u8) return number_at<std::uint8_t>(bytes, index);
  if (type == TagType::u16) return number_at<std::uint16_t>(bytes, index * 2);
  if (type == TagType::u32 || type == TagType::directory) return number_at<std::uint32_t>(bytes, index * 4);
  if (type == TagType::u64 || type == kBigDirectory) {
    return static_cast<double>(number_at<std::uint64_t>(bytes, index * 8));
  }
  if (const double below = number_at<std::int32_t>(bytes, index * 8 + 4); type == kSignedRatio && below != 0)
    return number_at<std::int32_t>(bytes, index * 8) / below;
  const double denominator = number_at<std::uint32_t>(bytes, index * 8 + 4);
  if (type != TagType::ratio || denominator == 0) return 0;
  return number_at<std::uint32_t>(bytes, index * 8) / denominator;
}

std::string Tag::text() const {
  return std::string(trimmed(std::string_view(bytes).substr(0, bytes.find('\0'))));
}

double tag_number(const TagDirectory& directory, std::uint16_t id) {
  const auto found = directory.find(id);
  return found == directory.end() ? 0 : found->second.number();
}

TagReader::TagReader(Fetch fetch, std::uint64_t most_bytes)
    : fetch_(std::move(fetch)), most_bytes_(most_bytes) {
  const std::string header = fetch_(0, 16);
  if (!header.starts_with("II") && !header.starts_with("MM")) return;
  big_endian_ = header[0] == 'M';
  if (integer(header, 2, 2) == 43) offset_size_ = 8;
  first_offset_ = static_cast<double>(integer(header, offset_size_, offset_size_));
}

TagReader::TagReader(std::string_view block)
    : TagReader([block](std::int64_t offset, std::int64_t count) {
        return std::string(block.substr(std::min<std::size_t>(offset, block.size()), count));
      }) {}

std::uint64_t TagReader::integer(std::string_view bytes, std::size_t offset, std::size_t size) const {
  if (offset + size > bytes.size()) return 0;
  std::uint64_t value = 0;
  for (std::size_t i = 0; i < size; ++i) {
    value = value << 8 | static_cast<std::uint8_t>(bytes[offset + (big_endian_ ? i : size - 1 - i)]);
  }
  return value;
}

TagDirectory TagReader::read(double offset, const Filter& wanted) const {
  TagDirectory directory;
  if (offset < 8 || offset > kMaxOffset) return directory;
  const auto start = static_cast<std::int64_t>(offset);
  const std::int64_t count_size = offset_size_ == 8 ? 8 : 2;
  const std::size_t entry_size = 4 + 2 * offset_size_;
  const std::uint64_t count = std::min(integer(fetch_(start, count_size), 0, count_size), kMaxEntries);
  const std::string entries = fetch_(start + count_size, count * entry_size);
  std::uint64_t budget = most_bytes_;
  for (std::size_t at = 0; at + entry_size <= entries.size(); at += entry_size) {
    const auto id = static_cast<std::uint16_t>(integer(entries, at, 2));
    Tag tag{static_cast<TagType>(integer(entries, at + 2, 2)), {}};
    const std::uint64_t size =
        std::min(integer(entries, at + 4, offset_size_), budget + 1) * value_size(tag.type);
    if (size == 0 || size > budget || !wanted(id)) continue;
    const std::size_t field = at + 4 + offset_size_;
    const std::uint64_t place = integer(entries, field, offset_size_);
    if (size <= offset_size_) {
      tag.bytes = entries.substr(field, size);
    } else if (static_cast<double>(place) < kMaxOffset) {
      tag.bytes = fetch_(place, size);
    }
    budget -= size;
    if (tag.bytes.size() != size) continue;
    if (big_endian_) make_little_endian(tag);
    directory.emplace(id, std::move(tag));
  }
  return directory;
}

std::int64_t TagReader::count_pages(std::int64_t most) const {
  constexpr std::uint64_t kSubfileType = 254;
  constexpr std::int64_t kUsualDirectory = 512;
  const std::size_t count_size = offset_size_ == 8 ? 8 : 2;
  std::int64_t pages = 0;
  // A chain may be a loop.
  std::unordered_set<std::uint64_t> seen;
  for (auto at = static_cast<std::uint64_t>(std::min(first_offset_, kMaxOffset));
       at != 0 && static_cast<double>(at) < kMaxOffset && pages < most && seen.insert(at).second;) {
    const std::string start = fetch_(at, kUsualDirectory);
    const std::uint64_t entries = std::min(integer(start, 0, count_size), kMaxEntries);
    // Tags are sorted, so that one comes first.
    const bool marked = entries > 0 && integer(start, count_size, 2) == kSubfileType &&
                        (integer(start, count_size + 4 + offset_size_, 4) & ~std::uint64_t{2}) != 0;
    if (!marked) ++pages;
    const std::size_t link = count_size + entries * (4 + 2 * offset_size_);
    at = link + offset_size_ <= start.size() ? integer(start, link, offset_size_)
                                             : integer(fetch_(at + link, offset_size_), 0, offset_size_);
  }
  return pages;
}

std::string TagWriter::header(std::int64_t first_offset, bool big_tiff) {
  std::string bytes = big_tiff ? std::string("II+\0\10\0\0\0", 8) : std::string("II*\0", 4);
  append_integer(bytes, first_offset, big_tiff ? 8 : 4);
  return bytes;
}

std::int64_t TagWriter::add(const TagDirectory& directory, bool chained) {
  const std::size_t offset_size = big_tiff_ ? 8 : 4;
  const std::int64_t offset = start_ + std::ssize(bytes_);
  append_integer(bytes_, directory.size(), big_tiff_ ? 8 : 2);
  const std::size_t values_start =
      start_ + bytes_.size() + directory.size() * (4 + 2 * offset_size) + offset_size;
  std::string values;
  for (const auto& [id, tag] : directory) {
    append(bytes_, id);
    append(bytes_, tag.type);
    append_integer(bytes_, tag.count(), offset_size);
    if (tag.bytes.size() <= offset_size) {
      bytes_ += tag.bytes + std::string(offset_size - tag.bytes.size(), '\0');
    } else {
      append_integer(bytes_, values_start + values.size(), offset_size);
      values += tag.bytes + std::string(tag.bytes.size() % 2, '\0');
    }
  }
  append_integer(bytes_, chained ? values_start + values.size() : 0, offset_size);
  bytes_ += values;
  return offset;
}

}  // namespace cairn::io
