#pragma once

#include <span>
#include <string>
#include <string_view>

#include "core/ops/methods.hpp"
#include "core/steps/edit.hpp"

// Option values as people type them: in any letter case, and the same under any locale.
// Each function throws UsageError, naming `what`, for text that it cannot take.

namespace cairn::cli {

/// The place of `text` among the names.
std::size_t parse_name(std::string_view text, std::span<const std::string_view> names, std::string_view what);
int parse_integer(std::string_view text, int lowest, int highest, std::string_view what);
/// Above 0 and up to 100, with or without a "%".
double parse_percent(std::string_view text, std::string_view what);
/// "512M", "2 GB", "1.5GiB"; units are powers of 1,024.
std::int64_t parse_size(std::string_view text, std::string_view what);

StackMethod parse_method(std::string_view text);
/// "K" or "LOW,HIGH".
std::pair<double, double> parse_thresholds(std::string_view text);
MorphOp parse_morph_op(std::string_view text);
Footprint parse_footprint(std::string_view text);
int parse_radius(std::string_view text);
SampleType parse_depth(std::string_view text);
/// "auto", "cpu", "cuda" or "cuda:N".
std::string parse_device(std::string_view text);
/// What to_text() writes.
Edit parse_edit(std::string_view text);

}  // namespace cairn::cli
