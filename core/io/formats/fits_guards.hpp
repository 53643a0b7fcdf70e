#pragma once

#include <optional>

#include "core/io/meta/fits_cards.hpp"
#include "core/io/source_file.hpp"

// Checks of an extension's header, made before cfitsio parses it.
namespace cairn::io {

/// The header of the extension that starts there, if a whole one does. cfitsio takes keys in any case, and
/// behind HIERARCH too, so they are given in upper case and without that word.
std::optional<FitsCards> extension_at(const SourceFile& file, std::int64_t offset);

/// False for a table with an overlong value, or with one of its first cards broken, after which cfitsio goes
/// on with numbers that it never set.
bool is_safe_to_parse(const FitsCards& header);

/// cfitsio divides by a compressed image's tile sizes, and trusts its codec's settings, without looking.
/// Every card is checked, since it may find any of several with one key.
void check_tiling(const FitsCards& cards, const SourceFile& file);

}  // namespace cairn::io
