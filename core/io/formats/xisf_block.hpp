#pragma once

#include <pugixml.hpp>
#include <span>
#include <string>
#include <vector>

#include "core/io/source_file.hpp"

namespace cairn::io {

/// The data of an XISF element, wherever in the file and however packed. See XISF 1.0, section 10.
class XisfBlock {
 public:
  /// Fails unless all of it lies in this file, which must outlive it.
  XisfBlock(const pugi::xml_node& element, const SourceFile& file);

  /// Once unpacked.
  std::int64_t size() const { return size_; }
  /// Where it starts in the file, if it can be used as it lies.
  std::optional<std::int64_t> plain_start() const;
  /// Fills size() bytes, and tests any checksum.
  void read(std::byte* bytes, const std::stop_token& stop) const;

 private:
  enum class Codec { none, zlib, lz4, zstd };
  struct Part {
    std::int64_t packed;
    std::int64_t unpacked;
  };

  void locate(const pugi::xml_node& element);
  void read_packing(const pugi::xml_node& holder);
  void unpack(std::span<const std::byte> packed, std::span<std::byte> bytes) const;
  void test_checksum(std::span<const std::byte> stored) const;

  const SourceFile& file_;
  /// −1 for data in the header.
  std::int64_t start_ = -1;
  std::string in_header_;
  std::int64_t stored_size_ = 0;
  std::int64_t size_ = 0;
  Codec codec_ = Codec::none;
  std::vector<Part> parts_;
  /// The size of the items whose bytes were sorted by their place, or 1.
  std::int64_t shuffle_ = 1;
  std::string checksum_;
};

}  // namespace cairn::io
