#include "ui/application.hpp"

#include <clocale>

#include "core/platform/terminal.hpp"
#include "ui/workers/worker.hpp"

namespace cairn::ui {

Application::Application(int& count, char** arguments) : QApplication(count, arguments) {
  // Qt has just adopted the user's locale, and the format libraries read and print numbers with C functions.
  std::setlocale(LC_NUMERIC, "C");
  platform::survive_file_size_limit();
}

bool Application::notify(QObject* receiver, QEvent* event) {
  try {
    return QApplication::notify(receiver, event);
  } catch (...) {
    emit broke(describe_current_exception());
    return true;
  }
}

}  // namespace cairn::ui
