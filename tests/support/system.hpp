#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>

#include "core/platform/files.hpp"

// What tests ask of the operating system. Each system has a source file.
namespace cairn::test {

inline constexpr bool kOnWindows = std::filesystem::path::preferred_separator != '/';

/// What a name can end in: on Linux, a byte that is not UTF-8.
inline constexpr const char* kOddLetter = kOnWindows ? "é" : "\xE9";

/// A hard one on Windows, where GCC's library makes no other.
inline void make_soft_link(const std::filesystem::path& target, const std::filesystem::path& link) {
  kOnWindows ? std::filesystem::create_hard_link(target, link)
             : std::filesystem::create_symlink(target, link);
}

std::int64_t thread_count();
std::int64_t heap_in_use();

/// A file that others can open by its alias().
platform::File file_in_memory();
void resize_file(const platform::File& file, std::int64_t size);

/// Test programs share the real GPU, unless one wants it alone. False if they cannot agree on that.
bool lock_real_gpu(bool alone);

// Windows has none of the rest, and a test that calls them there fails.

/// Lowers one of the process's limits for its lifetime. A file size limit makes a write fall short and then
/// fail, as a full disk does.
class Limit {
 public:
  enum Kind { open_files, file_size };

  Limit(Kind kind, std::int64_t value);
  Limit(const Limit&) = delete;
  Limit& operator=(const Limit&) = delete;
  ~Limit() { lift_(); }

 private:
  std::function<void()> lift_;
};

bool make_pipe(const std::filesystem::path& path);
bool send_signal(std::int64_t process, int number);
/// Runs the work in a copy of this process, which is killed when the work calls its argument.
void run_until_killed(const std::function<void(const std::function<void()>& kill)>& work);
/// No folder is read-only to root. False if root cannot become another user.
bool run_without_root(const std::function<void()>& work);

}  // namespace cairn::test

#define SKIP_ON_WINDOWS(reason) \
  if (cairn::test::kOnWindows) QSKIP(reason)
