#pragma once

#include <algorithm>
#include <list>
#include <memory>
#include <mutex>

#include "core/io/source_file.hpp"
#include "core/platform/paths.hpp"

namespace cairn::io {

/// What was worked out from a file, for all of its readers while it stays unchanged. Any thread may call it.
template <class Value>
class FileMemo {
 public:
  /// The latest `lasting` values stay even when no reader holds them.
  explicit FileMemo(std::size_t lasting) : lasting_(lasting) {}

  /// `make` returns a shared pointer. Those who ask for the same file meanwhile wait for it.
  template <class Make>
  std::shared_ptr<Value> of(const SourceFile& file, const Make& make) {
    const std::shared_ptr<Entry> entry = entry_for(file);
    const std::scoped_lock lock(entry->making);
    std::shared_ptr<Value> value = entry->value.lock();
    if (!value) entry->value = value = make();
    if (lasting_ > 0) entry->kept = value;
    return value;
  }

 private:
  struct Entry {
    std::filesystem::path path;
    platform::File::Status status;
    std::mutex making;
    std::weak_ptr<Value> value;
    std::shared_ptr<Value> kept;
  };

  std::shared_ptr<Entry> entry_for(const SourceFile& file) {
    constexpr std::size_t kMostInUse = 64;
    const std::filesystem::path path = platform::absolute_path(file.path());
    const std::scoped_lock lock(mutex_);
    const auto known = std::ranges::find_if(
        entries_, [&](const auto& entry) { return entry->path == path && entry->status == file.status(); });
    if (known != entries_.end()) {
      entries_.splice(entries_.begin(), entries_, known);
      return entries_.front();
    }
    const auto& entry = entries_.emplace_front(std::make_shared<Entry>());
    entry->path = path;
    entry->status = file.status();
    if (entries_.size() > (lasting_ > 0 ? lasting_ : kMostInUse)) entries_.pop_back();
    return entry;
  }

  std::size_t lasting_;
  std::mutex mutex_;
  std::list<std::shared_ptr<Entry>> entries_;
};

}  // namespace cairn::io
