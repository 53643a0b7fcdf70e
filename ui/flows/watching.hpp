#pragma once

#include <QTimer>

#include "core/groups/arrivals.hpp"
#include "ui/session/session.hpp"

namespace cairn::ui {

/// Adds a folder's images to a session as they turn up.
class Watching : public QObject {
  Q_OBJECT

 public:
  Watching(Session& session, QObject* parent);

  void start(const std::filesystem::path& folder);
  void stop();

 signals:
  void changed(bool watching);

 private:
  void look();

  Session& session_;
  std::shared_ptr<Arrivals> arrivals_;
  QTimer timer_;
  Worker worker_;
};

}  // namespace cairn::ui
