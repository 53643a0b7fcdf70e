#include <nettle/base64.h>
#include <nettle/nettle-meta.h>

#include "core/io/text.hpp"

namespace cairn::io {
namespace {

std::optional<std::string> unarmoured(std::string_view text, const nettle_armor& armour) {
  std::vector<std::uint64_t> state(armour.decode_context_size / 8 + 1);
  std::string bytes(armour.decode_length(text.size()), '\0');
  std::size_t size = bytes.size();
  armour.decode_init(state.data());
  if (armour.decode_update(state.data(), &size, reinterpret_cast<std::uint8_t*>(bytes.data()), text.size(),
                           text.data()) == 0)
    return std::nullopt;
  bytes.resize(size);
  return bytes;
}

}  // namespace

std::string to_base64(std::string_view bytes) {
  std::string text(BASE64_ENCODE_RAW_LENGTH(bytes.size()), '\0');
  base64_encode_raw(text.data(), bytes.size(), reinterpret_cast<const std::uint8_t*>(bytes.data()));
  return text;
}

std::optional<std::string> from_base64(std::string_view text) {
  return unarmoured(text, nettle_base64);
}

std::optional<std::string> from_hexadecimal(std::string_view text) {
  return unarmoured(text, nettle_base16);
}

}  // namespace cairn::io
