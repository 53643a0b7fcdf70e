#include "core/io/formats/tiff_handle.hpp"

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdio>

#include "core/io/pieces.hpp"
#include "core/io/text.hpp"

namespace cairn::io {
namespace {

using Message = std::array<char, 256>;

Message formatted(const char* format, va_list arguments) {
  Message message{};
  std::vsnprintf(message.data(), message.size(), format, arguments);
  return message;
}

int keep_first(void* complaint, const Message& message) {
  auto& text = *static_cast<std::string*>(complaint);
  if (text.empty()) text = message.data();
  return 1;
}

int on_error(TIFF*, void* complaint, const char*, const char* format, va_list arguments) {
  return keep_first(complaint, formatted(format, arguments));
}

/// The JPEG, fax and PackBits codecs only warn when they make up pixels.
int on_warning(TIFF*, void* complaint, const char*, const char* format, va_list arguments) {
  constexpr std::array kSigns{"Premature",  "Corrupt",     "Line length mismatch",
                              "Discarding", "Terminating", "Improper JPEG strip",
                              "Not enough"};
  const Message message = formatted(format, arguments);
  const bool lost =
      std::ranges::any_of(kSigns, [&](const char* sign) { return contains(message.data(), sign); });
  return lost && !contains(message.data(), "extraneous bytes") ? keep_first(complaint, message) : 1;
}

/// libtiff has no error codes, and uses these words also for sizes that make no sense.
bool tells_of_no_memory(std::string_view complaint) {
  constexpr std::array kSigns{"no space for",    "out of memory",     "failed to allocate",
                              "cannot allocate", "not enough memory", "insufficient memory"};
  const std::string text = lower_case(complaint);
  return std::ranges::any_of(kSigns, [&](const char* sign) { return contains(text, sign); });
}

}  // namespace

TiffHandle::TiffHandle(const SourceFile& file) : file_(file) {
  // Room for any message, so that the handlers cannot throw inside libtiff.
  complaint_.reserve(sizeof(Message));
  const std::unique_ptr<TIFFOpenOptions, decltype(&TIFFOpenOptionsFree)> options(TIFFOpenOptionsAlloc(),
                                                                                 TIFFOpenOptionsFree);
  if (!options) throw std::bad_alloc();
  TIFFOpenOptionsSetErrorHandlerExtR(options.get(), on_error, &complaint_);
  TIFFOpenOptionsSetWarningHandlerExtR(options.get(), on_warning, &complaint_);
  // "c" keeps strips as the file has them.
  tiff_.reset(TIFFClientOpenExt(
      "TIFF", "rmc", this, on_read, [](thandle_t, void*, tmsize_t) -> tmsize_t { return -1; }, on_seek,
      [](thandle_t) { return 0; },
      [](thandle_t handle) -> toff_t { return static_cast<TiffHandle*>(handle)->file_.size(); }, nullptr,
      nullptr, options.get()));
  check_directory(tiff_ != nullptr);
}

bool TiffHandle::next_page() {
  if (TIFFLastDirectory(get()) != 0) return false;
  ++pages_seen_;
  check_directory(TIFFReadDirectory(get()) != 0);
  return true;
}

void TiffHandle::go_to(std::uint64_t directory_offset, std::stop_token stop) {
  stop_ = std::move(stop);
  check_directory(TIFFSetSubDirectory(get(), directory_offset) != 0);
}

void TiffHandle::check_directory(bool succeeded) {
  if (read_failure_) std::rethrow_exception(std::exchange(read_failure_, nullptr));
  // libtiff takes a cut within the chain of pages for its end.
  if (std::exchange(hit_end_, false)) {
    file_.fail_cut(pages_seen_ == 0 ? "before its first page is complete"
                                    : "after page " + std::to_string(pages_seen_));
  }
  // Complaints about single tags do not matter once the directory is read.
  if (succeeded) complaint_.clear();
  check_decoding(succeeded);
}

void TiffHandle::check_decoding(bool succeeded) {
  hit_end_ = false;
  if (read_failure_) std::rethrow_exception(std::exchange(read_failure_, nullptr));
  if (succeeded && complaint_.empty()) return;
  const std::string detail = complaint_.empty() ? "a TIFF page cannot be read" : complaint_;
  complaint_.clear();
  if (errno == ENOMEM && tells_of_no_memory(detail)) throw std::bad_alloc();
  file_.fail_damaged(detail);
}

tmsize_t TiffHandle::on_read(thandle_t handle, void* bytes, tmsize_t count) {
  auto& self = *static_cast<TiffHandle*>(handle);
  try {
    const std::span wanted(static_cast<std::byte*>(bytes), count);
    std::size_t done = 0;
    in_pieces(count, self.stop_, [&](std::int64_t first, std::int64_t size) {
      done += self.file_.read_some(static_cast<std::int64_t>(self.position_ + first),
                                   wanted.subspan(first, size));
    });
    self.position_ += done;
    self.hit_end_ |= done < wanted.size();
    return static_cast<tmsize_t>(done);
  } catch (...) {
    self.read_failure_ = std::current_exception();
    return -1;
  }
}

toff_t TiffHandle::on_seek(thandle_t handle, toff_t offset, int whence) {
  auto& self = *static_cast<TiffHandle*>(handle);
  if (whence == SEEK_CUR) offset += self.position_;
  if (whence == SEEK_END) offset += self.file_.size();
  return self.position_ = offset;
}

}  // namespace cairn::io
