#pragma once

#include <filesystem>
#include <functional>
#include <stdexcept>
#include <stop_token>
#include <string>
#include <utility>

#include "core/image/advice.hpp"

namespace cairn {

/// A failure in the user's words: what() is the cause, remedy() what to do about it (may be empty).
class Error : public std::runtime_error {
 public:
  explicit Error(const std::string& cause, std::string remedy = {})
      : std::runtime_error(cause), remedy_(std::move(remedy)) {}
  Error(const std::string& cause, Advice advice)
      : std::runtime_error(cause), remedy_(with_flags(advice)), advice_(advice) {}

  const std::string& remedy() const { return remedy_; }
  /// Set if the remedy names a setting.
  Advice advice() const { return advice_; }
  /// Cause and remedy as full sentences.
  std::string message() const { return what() + ("." + (remedy_.empty() ? "" : " " + remedy_)); }

 private:
  std::string remedy_;
  Advice advice_ = Advice::none;
};

/// The request itself is wrong, whatever the files hold.
class UsageError : public Error {
 public:
  using Error::Error;
};

/// One file cannot be read or written. what() is "path: cause".
class FileError : public Error {
 public:
  FileError(const std::filesystem::path& path, const std::string& cause, std::string remedy = {})
      : Error(path.string() + ": " + cause, std::move(remedy)), path_(path), cause_(cause) {}
  FileError(const std::filesystem::path& path, const std::string& cause, Advice advice)
      : Error(path.string() + ": " + cause, advice), path_(path), cause_(cause) {}

  const std::filesystem::path& path() const { return path_; }
  const std::string& cause() const { return cause_; }

 private:
  std::filesystem::path path_;
  std::string cause_;
};

/// The user asked to stop. Not an Error, so that no handler of failures swallows it.
class Cancelled : public std::exception {
 public:
  const char* what() const noexcept override { return "cancelled"; }
};

inline void throw_if_cancelled(const std::stop_token& stop) {
  if (stop.stop_requested()) throw Cancelled();
}

/// Receives a warning as full sentences.
using Warn = std::function<void(const std::string&)>;

}  // namespace cairn
