#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

// Text handling that does not depend on the user's locale.
namespace cairn::io {

std::string lower_case(std::string_view text);
std::string upper_case(std::string_view text);
/// Without spaces, line ends and NULs at either end.
std::string_view trimmed(std::string_view text);
std::vector<std::string_view> split(std::string_view text, char separator);
bool contains(std::string_view text, std::string_view part);
bool has_at(std::string_view text, std::size_t offset, std::string_view part);
/// "a, b or c", if the conjunction is "or".
std::string listed(const std::vector<std::string>& words, std::string_view conjunction);

/// The finite number that the whole text spells.
std::optional<double> parse_number(std::string_view text);
std::optional<std::int64_t> parse_integer(std::string_view text);

std::string to_base64(std::string_view bytes);
/// Spaces and line ends are passed over. Nothing if the text is not such.
std::optional<std::string> from_base64(std::string_view text);
std::optional<std::string> from_hexadecimal(std::string_view text);

enum class Alphabet { ascii, utf8 };
/// Spells backslashes, control characters and bytes outside the alphabet as \xNN.
std::string escape(std::string_view text, Alphabet alphabet);
std::string unescape(std::string_view text);
/// With only control characters spelt out, so that a file's name or header cannot drive a terminal.
std::string printable(std::string_view text);

}  // namespace cairn::io
