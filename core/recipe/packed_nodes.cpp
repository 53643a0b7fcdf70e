#include "core/recipe/packed_nodes.hpp"

#include <fmt/format.h>
#include <libdeflate.h>

#include "core/image/shape.hpp"
#include "core/io/text.hpp"

namespace cairn {
namespace {

constexpr std::int64_t kBestPacking = 1032;

std::string packed(const Lattice& lattice, std::span<const std::uint8_t> bytes) {
  const std::unique_ptr<libdeflate_compressor, decltype(&libdeflate_free_compressor)> packer(
      libdeflate_alloc_compressor(4), libdeflate_free_compressor);
  if (!packer) throw std::bad_alloc();
  std::string data(libdeflate_zlib_compress_bound(packer.get(), bytes.size()), '\0');
  data.resize(libdeflate_zlib_compress(packer.get(), bytes.data(), bytes.size(), data.data(), data.size()));
  return fmt::format("{} {} {} {} {} {}", lattice.x, lattice.y, lattice.spacing, lattice.columns,
                     lattice.rows, io::to_base64(data));
}

/// A stencil whose nodes are the bytes, `each` for a node.
std::optional<Stencil> unpacked_bytes(std::string_view text, int each) {
  const std::vector<std::string_view> words = io::split(text, ' ');
  if (words.size() != 6) return std::nullopt;
  std::array<int, 5> numbers{};
  for (std::size_t i = 0; i < numbers.size(); ++i) {
    const std::int64_t number = io::parse_integer(words[i]).value_or(-1);
    if (number < (i < 2 ? 0 : 1) || number > (i == 2 ? kWidestSpacing : kMaxSide + 1)) return std::nullopt;
    numbers.at(i) = static_cast<int>(number);
  }
  const Lattice lattice{numbers[0], numbers[1], numbers[2], numbers[3], numbers[4]};
  const std::optional<std::string> data = io::from_base64(words[5]);
  if (!data || lattice.size() * each > kBestPacking * std::ssize(*data)) return std::nullopt;
  Stencil bytes{lattice, std::vector<std::uint8_t>(lattice.size() * each)};
  const std::unique_ptr<libdeflate_decompressor, decltype(&libdeflate_free_decompressor)> unpacker(
      libdeflate_alloc_decompressor(), libdeflate_free_decompressor);
  if (!unpacker) throw std::bad_alloc();
  if (libdeflate_zlib_decompress(unpacker.get(), data->data(), data->size(), bytes.nodes.data(),
                                 bytes.nodes.size(), nullptr) != LIBDEFLATE_SUCCESS)
    return std::nullopt;
  return bytes;
}

}  // namespace

// Each node is stored as its step from the one before, with the low bytes first, which packs well.

std::string pack_nodes(const Mesh& mesh) {
  const std::size_t count = mesh.nodes.size();
  std::vector<std::uint8_t> bytes(4 * count);
  MeshNode before;
  for (std::size_t i = 0; i < count; before = mesh.nodes[i++]) {
    const auto across = static_cast<std::uint16_t>(mesh.nodes[i].x - before.x + 128);
    const auto down = static_cast<std::uint16_t>(mesh.nodes[i].y - before.y + 128);
    bytes[i] = across;
    bytes[count + i] = down;
    bytes[2 * count + i] = across >> 8;
    bytes[3 * count + i] = down >> 8;
  }
  return packed(mesh.lattice, bytes);
}

std::optional<Mesh> unpack_mesh(std::string_view text) {
  const std::optional<Stencil> stored = unpacked_bytes(text, 4);
  if (!stored) return std::nullopt;
  Mesh mesh{stored->lattice};
  const std::size_t count = mesh.nodes.size();
  MeshNode before;
  for (std::size_t i = 0; i < count; before = mesh.nodes[i++]) {
    const auto step = [&](std::size_t at) {
      return (stored->nodes[at] | stored->nodes[2 * count + at] << 8) - 128;
    };
    mesh.nodes[i] = {static_cast<std::int16_t>(before.x + step(i)),
                     static_cast<std::int16_t>(before.y + step(count + i))};
  }
  return mesh;
}

std::string pack_nodes(const Stencil& stencil) {
  return packed(stencil.lattice, stencil.nodes);
}

std::optional<Stencil> unpack_stencil(std::string_view text) {
  return unpacked_bytes(text, 1);
}

}  // namespace cairn
