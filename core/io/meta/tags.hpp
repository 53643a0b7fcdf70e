#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <span>
#include <string>
#include <string_view>

// The tag directories that TIFF files and EXIF blocks are made of.
namespace cairn::io {

enum class TagType : std::uint16_t {
  u8 = 1,
  text = 2,
  u16 = 3,
  u32 = 4,
  ratio = 5,
  opaque = 7,
  directory = 13,
  u64 = 16,
};

struct Tag {
  TagType type = TagType::opaque;
  /// The values, little-endian.
  std::string bytes;

  static Tag integers(TagType type, std::span<const std::int64_t> values);
  static Tag integer(TagType type, std::int64_t value) { return integers(type, {&value, 1}); }
  static Tag string(std::string_view text);
  /// The closest fraction of two 32-bit numbers, near enough.
  static Tag fraction(double value);

  std::size_t count() const;
  /// 0 unless the tag has such an unsigned integer, or a fraction.
  double number(std::size_t index = 0) const;
  std::string text() const;
};

using TagDirectory = std::map<std::uint16_t, Tag>;

/// The tag's first number, or 0 if the directory lacks it.
double tag_number(const TagDirectory& directory, std::uint16_t id);

/// Reads directories from a TIFF structure, passing over whatever is broken.
class TagReader {
 public:
  /// Gives up to `count` bytes from `offset`.
  using Fetch = std::function<std::string(std::int64_t offset, std::int64_t count)>;
  using Filter = std::function<bool(std::uint16_t id)>;

  /// A directory's values come to `most_bytes` at most, so that a broken count costs no time or memory.
  explicit TagReader(Fetch fetch, std::uint64_t most_bytes = 1 << 20);
  /// `block` must outlive the reader.
  explicit TagReader(std::string_view block);

  /// 0 if the bytes are no TIFF structure.
  double first_offset() const { return first_offset_; }
  /// Offsets are doubles, as Tag::number() gives them.
  TagDirectory read(double offset, const Filter& wanted) const;
  /// Counts the chained directories that are not marked as a thumbnail or a mask, up to `most`.
  std::int64_t count_pages(std::int64_t most) const;

 private:
  std::uint64_t integer(std::string_view bytes, std::size_t offset, std::size_t size) const;

  Fetch fetch_;
  std::uint64_t most_bytes_;
  bool big_endian_ = false;
  std::size_t offset_size_ = 4;
  double first_offset_ = 0;
};

/// Builds little-endian directories that will lie from `start` on in a file.
class TagWriter {
 public:
  TagWriter(std::int64_t start, bool big_tiff) : start_(start), big_tiff_(big_tiff) {}

  /// The file's first bytes.
  static std::string header(std::int64_t first_offset, bool big_tiff);

  /// Adds a directory and returns its offset. If `chained`, the next one added follows it as a page.
  std::int64_t add(const TagDirectory& directory, bool chained = false);
  TagType offset_type() const { return big_tiff_ ? TagType::u64 : TagType::u32; }
  const std::string& bytes() const { return bytes_; }

 private:
  std::int64_t start_;
  bool big_tiff_;
  std::string bytes_;
};

}  // namespace cairn::io
