#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

// cfitsio's decoders trust a tile's data, and damage makes them read and write outside their buffers. Each of
// these follows the data as its decoder will, and gives the number of bytes that this takes. It gives nothing
// if the data does not describe the tile within its own length.
namespace cairn::io {

std::optional<std::size_t> rice_length(std::string_view data, std::int64_t pixels, int block_pixels,
                                       int pixel_bytes);
/// `most_planes` is the width in bits of the decoder's integers.
std::optional<std::size_t> hcompress_length(std::string_view data, std::int64_t pixels, int most_planes);
/// `data` holds 16-bit words in this machine's byte order.
std::optional<std::size_t> plio_length(std::string_view data);

/// The size that gzip data unpacks to; nothing if it is damaged or would pass `most_bytes`.
std::optional<std::int64_t> gunzipped_size(std::string_view data, std::int64_t most_bytes);

}  // namespace cairn::io
