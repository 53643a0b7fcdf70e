#pragma once

// jpeglib.h needs FILE and size_t declared first.
#include <cstdio>
//
#include <jpeglib.h>
//
#include <jerror.h>

#include <array>
#include <string_view>

#include "core/io/formats/long_jump.hpp"

namespace cairn::io {

inline constexpr int kMetadataMarker = JPEG_APP0 + 1;
inline constexpr int kProfileMarker = JPEG_APP0 + 2;
inline constexpr int kPhotoshopMarker = JPEG_APP0 + 13;
/// A recipe can outgrow the 64 KB of one segment, so it has a run of its own.
inline constexpr int kRecipeMarker = JPEG_APP0 + 9;

inline constexpr std::string_view kExifPrefix{"Exif\0\0", 6};
inline constexpr std::string_view kXmpPrefix{"http://ns.adobe.com/xap/1.0/\0", 29};
inline constexpr std::string_view kRecipePrefix{"Cairn\0", 6};

[[noreturn]] inline void give_up(j_common_ptr jpeg, LongJump& jump) {
  if (jpeg->err->msg_code == JERR_OUT_OF_MEMORY) jump.run_out_of_memory();
  std::array<char, JMSG_LENGTH_MAX> message{};
  jpeg->err->format_message(jpeg, message.data());
  jump.give_up(message.data());
}

}  // namespace cairn::io
