#pragma once

#include "core/io/formats/formats.hpp"

namespace cairn::io {

inline constexpr std::string_view kXisfSignature = "XISF0100";
/// The signature, the header's length and four bytes of nothing.
inline constexpr std::int64_t kXisfHeaderStart = 16;

void write_xisf(OutputFile& file, const SaveJob& job);

}  // namespace cairn::io
