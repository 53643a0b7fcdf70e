#pragma once

#include <QTimer>
#include <optional>

#include "core/platform/files.hpp"
#include "ui/workers/worker.hpp"

namespace cairn::ui {

class Session;

/// Keeps unsaved work on disk as a recipe, and finds what an earlier run left there by ending abruptly.
///
/// Each running window locks a numbered place, so a recipe whose place is not locked has lost its window.
class Recovery : public QObject {
  Q_OBJECT

 public:
  /// With an empty folder it does nothing.
  Recovery(Session& session, const std::filesystem::path& folder);
  /// An orderly end leaves nothing behind.
  ~Recovery() override;

  /// The newest recipe that was left behind; empty if there is none.
  const std::filesystem::path& abandoned() const { return abandoned_.recipe; }
  /// Deletes that recipe, after keeping the session's present work.
  void discard_abandoned();
  /// Writes the work as it is now, for the next start to offer, and follows it no further.
  void leave_for_next_start();

 private:
  struct Place {
    std::filesystem::path recipe;
    std::optional<platform::File> lock;
  };

  void claim_places(const std::filesystem::path& folder);
  /// `replaced` is deleted once that has worked.
  void keep_work(const std::filesystem::path& replaced = {});

  Session& session_;
  Place own_;
  Place abandoned_;
  QTimer keep_soon_;
  /// Null if no work is being kept.
  std::unique_ptr<Worker> writer_;
};

}  // namespace cairn::ui
