#include "core/io/formats/fits_handle.hpp"

#include <algorithm>
#include <array>
#include <cstdlib>

#include "core/io/formats/fits_guards.hpp"
#include "core/io/text.hpp"

// Exported, but declared only in a header of cfitsio's that is not fit for C++.
extern "C" int fits_init_randoms();

namespace cairn::io {
namespace {

constexpr std::string_view kCompressionKeys =
    "TFIELDS TTYPE* TFORM* THEAP ZIMAGE ZCMPTYPE ZBITPIX ZNAXIS* ZTILE* ZNAME* ZVAL* ZMASKCMP ZSIMPLE "
    "ZTENSION ZEXTEND ZBLOCKED ZPCOUNT ZGCOUNT ZHECKSUM ZDATASUM ZQUANTIZ ZDITHER0 ZBLANK ZSCALE ZZERO";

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

}  // namespace

void FitsHandle::Close::operator()(fitsfile* fits) const {
  int status = 0;
  fits_close_file(fits, &status);
}

FitsHandle::FitsHandle(const SourceFile& file) : file_(file), turn_(take_turn()) {
  fitsfile* fits = nullptr;
  int status = 0;
  // The other ways to open a file read brackets, ! and ~ in its name as commands.
  fits_open_diskfile(&fits, file.name_for_library().string().c_str(), READONLY, &status);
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
