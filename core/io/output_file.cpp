#include "core/io/output_file.hpp"

#include <algorithm>
#include <cerrno>
#include <system_error>

#include "core/image/error.hpp"
#include "core/platform/paths.hpp"

namespace cairn::io {
namespace {

namespace fs = std::filesystem;

// Small enough that cancelling is prompt.
constexpr std::size_t kPiece = std::size_t{8} << 20;

[[noreturn]] void fail_to_write(const fs::path& path, int code) {
  switch (code) {
    case EEXIST: throw FileError(path, "the file already exists", Advice::overwrite);
    case ENOSPC: throw FileError(path, "the disk is full", "Free some space, or save to another drive.");
    case EFBIG: throw FileError(path, "the file is too large for this drive", "Save to another drive.");
    case ENOENT:
    case ENOTDIR: throw FileError(path, "its folder does not exist", "Create the folder, or choose another.");
    case EACCES:
    case EPERM:
    case EROFS: throw FileError(path, "its folder is read-only", "Choose another folder.");
    case EBUSY:
      throw FileError(path, "another program has the file open", "Close it there, or choose another name.");
    case EILSEQ: throw FileError(path, "this drive does not allow the name", "Choose another name.");
    case ENAMETOOLONG: throw FileError(path, "the name is too long", "Choose a shorter one.");
    default:
      throw FileError(path, "the file cannot be written (" + std::generic_category().message(code) + ")",
                      "Save to another drive.");
  }
}

template <class Step>
void checked(const fs::path& path, const Step& step) {
  try {
    step();
  } catch (const std::system_error& error) {
    fail_to_write(path, error.code().value());
  }
}

/// Saving over a link replaces the file that it points to, as editors do.
fs::path resolve(const fs::path& path) {
  if (platform::status_of(path)) return platform::real_path(path);
  return path.has_parent_path() ? path : "." / path;
}

}  // namespace

OutputFile::OutputFile(fs::path path, bool overwrite, std::stop_token stop)
    : path_(std::move(path)), target_(resolve(path_)), overwrite_(overwrite), stop_(std::move(stop)) {
  check_destination(path_, overwrite);
  checked(path_, [&] { pending_ = std::make_unique<platform::PendingFile>(target_.parent_path()); });
}

void OutputFile::check_destination(const fs::path& path, bool overwrite) {
  const fs::path target = resolve(path);
  std::error_code error;
  const fs::file_status existing = fs::symlink_status(target, error);
  if (error && existing.type() != fs::file_type::not_found) fail_to_write(path, error.value());
  if (fs::exists(existing)) {
    if (!fs::is_regular_file(existing) && !fs::is_symlink(existing)) {
      throw FileError(path, "a folder or a device has this name", "Choose another name.");
    }
    if (!overwrite) fail_to_write(path, EEXIST);
    if (fs::is_regular_file(existing) && !platform::is_writable(target)) {
      throw FileError(path, "the file is write-protected", "Choose another name.");
    }
  }
  if (!fs::is_directory(target.parent_path(), error)) fail_to_write(path, ENOENT);
  if (!platform::is_writable(target.parent_path())) fail_to_write(path, EACCES);
}

void OutputFile::append(std::span<const std::byte> bytes) {
  while (!bytes.empty()) {
    throw_if_cancelled(stop_);
    const std::size_t count = std::min(bytes.size(), kPiece);
    checked(path_, [&] { pending_->file().write_at(size_, bytes.first(count)); });
    size_ += static_cast<std::int64_t>(count);
    bytes = bytes.subspan(count);
    if (size_ - synced_ >= static_cast<std::int64_t>(kPiece)) {
      pending_->start_sync(synced_, size_ - synced_);
      synced_ = size_;
    }
  }
}

void OutputFile::patch(std::int64_t offset, std::string_view bytes) {
  throw_if_cancelled(stop_);
  checked(path_, [&] { pending_->file().write_at(offset, std::as_bytes(std::span(bytes))); });
}

void OutputFile::commit() {
  throw_if_cancelled(stop_);
  checked(path_, [&] {
    if (pending_->file().status().size != size_) fail_to_write(path_, EIO);
    pending_->publish(target_, overwrite_);
  });
}

}  // namespace cairn::io
