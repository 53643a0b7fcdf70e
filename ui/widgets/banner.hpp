#pragma once

#include <QWidget>
#include <functional>

class QBoxLayout;
class QLabel;

namespace cairn::ui {

/// A strip with an offer that can wait, and so deserves no dialog.
class Banner : public QWidget {
  Q_OBJECT

 public:
  struct Choice {
    QString text;
    const char* name;
    std::function<void()> chosen = {};
  };

  explicit Banner(const char* name);

  /// Replaces the last offer. Any choice closes the banner; the first is the recommended one.
  void offer(const QString& text, const std::vector<Choice>& choices);

 private:
  QLabel* text_;
  QBoxLayout* buttons_;
};

}  // namespace cairn::ui
