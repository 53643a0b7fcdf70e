#include "core/io/formats/fits_handle.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cstdlib>

#include "core/io/text.hpp"

// Exported, but declared only in a header of cfitsio's that is not fit for C++.
extern "C" int fits_init_randoms();

namespace cairn::io {
namespace {

constexpr std::string_view kCompressionKeys =
    "TFIELDS TTYPE* TFORM* THEAP ZIMAGE ZCMPTYPE ZBITPIX ZNAXIS* ZTILE* ZNAME* ZVAL* ZMASKCMP ZSIMPLE "
    "ZTENSION ZEXTEND ZBLOCKED ZPCOUNT ZGCOUNT ZHECKSUM ZDATASUM ZQUANTIZ ZDITHER0 ZBLANK ZSCALE ZZERO";

constexpr std::size_t kMostCards = 1 << 20;

/// Serialises the use of a cfitsio that was built without thread support.
std::unique_lock<std::mutex> take_turn() {
  static const bool reentrant = [] {
    // cfitsio fills its dithering table on first use, while a second thread may already be reading it.
    if (fits_init_cfitsio() != 0 || fits_init_randoms() != 0) throw std::bad_alloc();
    return fits_is_reentrant() != 0;
  }();
  static std::mutex mutex;
  return reentrant ? std::unique_lock<std::mutex>() : std::unique_lock(mutex);
}

/// The header of the extension that starts there, if a whole one does. It is in upper case, as cfitsio takes
/// keys in any.
std::optional<FitsCards> extension_at(const SourceFile& file, std::int64_t offset) {
  if (upper_case(file.read_some(offset, 8)) != "XTENSION") return std::nullopt;
  for (FitsCards cards;; offset += kFitsBlockSize) {
    const std::string block = file.read_some(offset, kFitsBlockSize);
    if (block.size() < kFitsBlockSize) return std::nullopt;
    for (std::size_t at = 0; at < block.size(); at += kFitsCardSize) {
      const std::string_view card = std::string_view(block).substr(at, kFitsCardSize);
      if (card.starts_with("END") && FitsCards::key_of(card) == "END") return cards;
      // No real header is this long, and one that lost its end takes in all the data.
      if (cards.all().size() == kMostCards) return std::nullopt;
      cards.add(upper_case(card));
    }
  }
}

/// cfitsio copies a column's or a codec's value into room for the longest that the standard allows.
bool has_overlong_value(std::string_view card) {
  constexpr std::size_t kLongestText = 68;
  const std::size_t equals = card.find('=');
  if (equals == std::string_view::npos || card.find_first_of("TZ") != card.find_first_not_of(' '))
    return false;
  card = card.substr(0, card.find_last_not_of(' ') + 1);
  const std::string_view value = card.substr(std::min(card.find_first_not_of(' ', equals + 1), card.size()));
  if (!value.starts_with('\''))
    return std::min(value.find_first_of(value.starts_with('(') ? ")" : " /"), value.size()) >= kLongestText;
  std::size_t end = 1;
  // A doubled quote stands for one.
  while (end < value.size() && (value[end] != '\'' || value.substr(end).starts_with("''")))
    end += value[end] == '\'' ? 2 : 1;
  return end - 1 > kLongestText;
}

/// Where one of a table's first cards is broken, cfitsio goes on with numbers that it never set.
bool is_safe_to_parse(const FitsCards& header) {
  if (!contains(header.all().front(), "TABLE")) return true;
  constexpr std::array<std::pair<std::string_view, std::int64_t>, 7> kLargest{{{"BITPIX  = ", 8},
                                                                               {"NAXIS   = ", 2},
                                                                               {"NAXIS1  = ", INT32_MAX},
                                                                               {"NAXIS2  = ", INT32_MAX},
                                                                               {"PCOUNT  = ", INT64_MAX / 4},
                                                                               {"GCOUNT  = ", 1},
                                                                               {"TFIELDS = ", 999}}};
  if (header.all().size() <= kLargest.size() || std::ranges::any_of(header.all(), has_overlong_value))
    return false;
  return std::ranges::equal(std::span(header.all()).subspan(1, kLargest.size()), kLargest,
                            [](std::string_view card, const auto& rule) {
                              const std::string_view field = card.substr(0, card.find('/'));
                              if (!field.starts_with(rule.first) || escape(field, Alphabet::ascii) != field)
                                return false;
                              const auto value = parse_integer(field.substr(rule.first.size()));
                              return value && *value >= 0 && *value <= rule.second;
                            });
}

/// cfitsio divides by a compressed image's tile sizes, and trusts its codec's settings, without looking.
/// Every card is checked, since it may find any of several with one key.
void check_tiling(const FitsCards& cards, const SourceFile& file) {
  // cfitsio counts a tile's bytes in an int.
  constexpr double kLargestTile = INT32_MAX / 8;
  const auto mentioned = [&](std::string_view word) {
    return std::ranges::any_of(cards.all(), [&](const auto& card) {
      return trimmed(card).starts_with('Z') && contains(card, word);
    });
  };
  if (!mentioned("ZIMAGE")) return;
  const bool rice = mentioned("'RICE_");
  double tile_pixels = 1;
  for (const std::string& card : cards.all()) {
    const std::string_view line = trimmed(card);
    const std::string_view key = line.substr(0, line.find_first_of("= "));
    // The block size and the bytes of a pixel, in either order.
    const bool rice_setting = rice && (key == "ZVAL1" || key == "ZVAL2") &&
                              cards.text("ZNAME" + std::string(key.substr(4))) != "NOISEBIT";
    if (!rice_setting && !key.starts_with("ZNAXIS") && !key.starts_with("ZTILE")) continue;
    const std::string_view field = line.substr(line.find('=') + 1);
    const std::int64_t value = parse_integer(field.substr(0, field.find('/'))).value_or(0);
    if (value < 1 || value > (rice_setting ? 64 : INT32_MAX) ||
        (rice_setting && !std::has_single_bit<std::uint64_t>(value))) {
      file.fail_damaged("its " + std::string(key) + " makes no sense");
    }
    if (key.starts_with("ZTILE")) tile_pixels *= static_cast<double>(value);
  }
  if (tile_pixels > kLargestTile)
    file.fail_unsupported("FITS files with tiles of over 268 megapixels", "Unpack it first, with astropy.");
}

}  // namespace

void FitsHandle::Close::operator()(fitsfile* fits) const {
  int status = 0;
  fits_close_file(fits, &status);
}

FitsHandle::FitsHandle(const SourceFile& file) : file_(file), turn_(take_turn()) {
  fitsfile* fits = nullptr;
  int status = 0;
  // The other ways to open a file read brackets, ! and ~ in its name as commands.
  fits_open_diskfile(&fits, file.name_for_library().c_str(), READONLY, &status);
  fits_.reset(fits);
  if (status == END_OF_FILE || status == READ_ERROR) file.fail_cut("within its header");
  check(status);
}

void FitsHandle::check(int status) const {
  if (status == 0) return;
  if (status == MEMORY_ALLOCATION) throw std::bad_alloc();
  std::array<char, FLEN_STATUS> text{};
  fits_get_errstatus(status, text.data());
  if (status == FILE_NOT_OPENED)
    file_.fail("the file cannot be opened", "Check that not too many files are open.");
  file_.fail_damaged(text.data());
}

bool FitsHandle::move_to(int unit) {
  // cfitsio parses each header on its way, so each is checked before it gets there.
  int status = 0;
  for (; checked_units_ < unit; ++checked_units_) {
    if (fits_movabs_hdu(fits_.get(), checked_units_, nullptr, &status) != 0) return false;
    const std::optional<FitsCards> header = extension_at(file_, data_end());
    met_broken_header_ = header && !is_safe_to_parse(*header);
    if (!header || met_broken_header_) return false;
    check_tiling(*header, file_);
  }
  return fits_movabs_hdu(fits_.get(), unit, nullptr, &status) == 0;
}

std::vector<std::int64_t> FitsHandle::image_axes() {
  int status = 0;
  int kind = 0;
  int count = 0;
  check(fits_get_hdu_type(fits_.get(), &kind, &status));
  if (kind != IMAGE_HDU) return {};
  check(fits_get_img_dim(fits_.get(), &count, &status));
  if (count < 1) return {};
  std::vector<LONGLONG> sizes(count);
  check(fits_get_img_sizell(fits_.get(), count, sizes.data(), &status));
  if (std::ranges::count(sizes, 0) > 0) return {};
  return {sizes.begin(), sizes.end()};
}

bool FitsHandle::compressed() {
  int status = 0;
  return fits_is_compressed_image(fits_.get(), &status) != 0;
}

FitsCards FitsHandle::cards() {
  char* text = nullptr;
  int count = 0;
  int status = 0;
  fits_hdr2str(fits_.get(), 0, nullptr, 0, &text, &count, &status);
  const std::unique_ptr<char, decltype(&std::free)> owner(text, std::free);
  check(status);
  FitsCards cards;
  for (std::string_view rest = text; rest.size() >= kFitsCardSize; rest.remove_prefix(kFitsCardSize)) {
    const std::string_view card = rest.substr(0, kFitsCardSize);
    if (!trimmed(card).empty()) cards.add(std::string(card.substr(0, card.find_last_not_of(' ') + 1)));
  }
  // cfitsio's own conversion of such a header fails where the image came from an extension.
  if (compressed()) {
    cards.set_integer("BITPIX", parse_integer(cards.text("ZBITPIX")).value_or(0));
    cards.remove(kCompressionKeys);
  }
  return cards;
}

std::int64_t FitsHandle::data_start() {
  LONGLONG start = 0;
  int status = 0;
  check(fits_get_hduaddrll(fits_.get(), nullptr, &start, nullptr, &status));
  return start;
}

std::int64_t FitsHandle::data_end() {
  LONGLONG end = 0;
  int status = 0;
  check(fits_get_hduaddrll(fits_.get(), nullptr, nullptr, &end, &status));
  return end;
}

}  // namespace cairn::io
