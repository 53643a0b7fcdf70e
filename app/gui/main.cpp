#include <QMessageBox>
#include <iostream>
#include <string_view>

#include "app/gpu_choice.hpp"
#include "core/image/version.hpp"
#include "core/platform/desktop.hpp"
#include "core/platform/memory.hpp"
#include "core/platform/memory_ceiling.hpp"
#include "core/platform/terminal.hpp"
#include "ui/application.hpp"
#include "ui/base/theme.hpp"
#include "ui/main_window.hpp"
#include "ui/session/viewer.hpp"

namespace {

constexpr int kExitFailed = 1;
constexpr int kExitWrongUsage = 2;
constexpr std::string_view kHelp = R"(Cairn's window: drop images on it to stack them.

Usage: cairn-gui [INPUT... | RECIPE]

  INPUT        an image file, or a folder of images
  RECIPE       a .cairn file; for an image that Cairn saved, the window offers its recipe
  -h, --help   print this help
  --version    print the version
  --           treat everything after it as an INPUT

For scripts, and where there is no display, use the cairn command.
)";

/// Returns once the window has closed: with the failure that closed it, if any.
QString run_window(cairn::ui::Application& application, const cairn::ui::Paths& inputs,
                   const std::stop_token& interrupt) {
  cairn::DevicePool devices(cairn::make_gpu_driver());
  const cairn::platform::MemoryCeiling ceiling(devices.resources().memory);
  const cairn::platform::UserFolders folders = cairn::platform::user_folders();
  cairn::ui::Session session(devices, folders.cache / "sample");
  cairn::ui::Viewer viewer(session);
  QString failure;
  cairn::ui::MainWindow window(session, viewer, cairn::ui::display_text(cairn::describe_gpu_support()),
                               folders);
  const auto end = [&window] {
    // This also ends a file dialog's own loop.
    QApplication::exit();
    window.close_and_keep_work();
  };
  QObject::connect(&application, &cairn::ui::Application::broke, &window, [&](const QString& error) {
    if (std::exchange(failure, error).isEmpty()) end();
  });
  const std::stop_callback interrupted(
      interrupt, [&] { QMetaObject::invokeMethod(&window, end, Qt::QueuedConnection); });
  window.show();
  window.open(inputs);
  QApplication::exec();
  return failure;
}

int show_window(char** argv, const cairn::ui::Paths& inputs) {
  const std::stop_token interrupt = cairn::platform::stop_on_interrupt();
  // Qt is given only the program's name, so that it takes no file for an option of its own.
  int argc = 1;
  cairn::ui::Application application(argc, argv);
  QApplication::setApplicationName("Cairn");
  QApplication::setApplicationVersion(cairn::version());
  QApplication::setDesktopFileName("cairn");
  cairn::ui::theme::prepare();
  cairn::ui::Worker::give_way_to_gui();
  cairn::platform::keep_freed_memory();

  QString failure;
  try {
    failure = run_window(application, inputs, interrupt);
  } catch (...) {
    failure = cairn::ui::describe_current_exception();
  }
  if (failure.isEmpty()) return interrupt.stop_requested() ? cairn::platform::kInterruptedExitCode : 0;
  std::cerr << "cairn-gui: " << failure.toStdString() << '\n';
  QMessageBox notice(
      QMessageBox::Critical, "Cairn",
      QApplication::tr("Cairn had to close. %1\n\nThe next start offers any unsaved work.").arg(failure));
  notice.setTextFormat(Qt::PlainText);
  const std::stop_callback dismissed(
      interrupt, [&] { QMetaObject::invokeMethod(&notice, "close", Qt::QueuedConnection); });
  notice.exec();
  return kExitFailed;
}

}  // namespace

int main(int argc, char** argv) {
  cairn::ui::Paths inputs;
  bool options_ended = false;
  for (const std::string& argument : cairn::platform::program_arguments(argc, argv)) {
    if (options_ended || !argument.starts_with('-')) {
      if (!argument.empty()) inputs.emplace_back(argument);
    } else if (argument == "--") {
      options_ended = true;
    } else if (argument == "--help" || argument == "-h") {
      std::cout << kHelp;
      return 0;
    } else if (argument == "--version") {
      std::cout << "cairn-gui " << cairn::version() << " (" << cairn::describe_gpu_support() << ")\n";
      return 0;
    } else {
      std::cerr << "cairn-gui: unknown option " << argument << ". See cairn-gui --help.\n";
      return kExitWrongUsage;
    }
  }
  if (!cairn::platform::has_display()) {
    std::cerr << "cairn-gui: there is no display. Use \"cairn stack\" to work without one.\n";
    return kExitFailed;
  }
  return show_window(argv, inputs);
}
