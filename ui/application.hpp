#pragma once

#include <QApplication>

namespace cairn::ui {

/// Sets the process up for the window, and catches what the GUI thread throws.
class Application : public QApplication {
  Q_OBJECT

 public:
  Application(int& count, char** arguments);

  bool notify(QObject* receiver, QEvent* event) override;

 signals:
  /// An exception cut a change short, so what the window shows can no longer be trusted.
  void broke(const QString& error);
};

}  // namespace cairn::ui
