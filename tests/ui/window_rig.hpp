#pragma once

#include <QAbstractButton>
#include <QTest>
#include <stdexcept>

#include "tests/support/environment.hpp"
#include "tests/support/fake_gpu.hpp"
#include "tests/support/system.hpp"
#include "ui/main_window.hpp"
#include "ui/session/viewer.hpp"
#include "ui/widgets/image_canvas.hpp"

namespace cairn::test {

/// A user's folders, under a name that is not UTF-8.
struct Home {
  Home() = default;
  Home(const Home&) = delete;
  Home& operator=(const Home&) = delete;
  // Qt cannot remove that name.
  ~Home() {
    std::error_code ignored;
    std::filesystem::remove_all(root, ignored);
  }

  ScratchFolder scratch;
  std::filesystem::path root = scratch / (std::string("caf") + kOddLetter);
  ui::UserFolders folders{root / "config", root / "state", root / "cache"};
};

/// For tests that make many windows and look at none: styling is most of a window's cost.
void use_bare_look();

/// A shown window with a scratch folder, worked through events as a user would. It is painted only when it
/// appears, when it is grabbed, and at its end.
class WindowRig {
 public:
  /// Without `folders` the window remembers nothing, so no test touches the user's own.
  explicit WindowRig(std::unique_ptr<GpuDriver> driver, const Resources& resources = {},
                     const ui::UserFolders& folders = {});
  ~WindowRig();

  /// The widget or action of that name, preferring one that is visible.
  template <class T>
  T* find(const char* name = nullptr) const {
    const QList<T*> found = window.findChildren<T*>(name == nullptr ? QString() : QString(name));
    if (found.isEmpty())
      throw std::logic_error(std::string("no such part: ") + (name == nullptr ? "" : name));
    for (T* part : found) {
      if constexpr (requires { part->isVisible(); }) {
        if (part->isVisible()) return part;
      }
    }
    return found.front();
  }
  ui::ImageCanvas& canvas() const { return *canvas_; }

  /// Writes noise frames named 1.tif, 2.tif, … into the folder "frames".
  std::vector<Image> write_frames(int count, const Shape& shape) const;
  std::filesystem::path frame_path(int number) const;

  /// Where the save dialog offers to put the result of that folder: beside it, under the group's name.
  std::filesystem::path proposed(const char* ending) {
    return folder / ui::to_path(ui::display_text(session.document().state().name) + ending);
  }

  /// Sends a drag and a drop to the window system's window, over the status panel.
  bool drop(const ui::Paths& paths);
  void click(const char* button) const;
  /// Picks the item of a choice that has this text.
  void choose(const char* choice, const QString& item) const;
  /// A label's text.
  QString text(const char* label) const;
  /// Types a name into the open save dialog.
  void type_name(const QString& name) const;
  /// Takes the radius slider there and lets go.
  void drag_radius(int radius) const;
  /// Waits until no work is left. False after a minute.
  [[nodiscard]] bool settle();

  /// Empty if, at 1:1, the screen shows `expected`; otherwise the first difference.
  std::string screen_difference(const Image& expected);
  /// The status panel's messages of one severity, a line each.
  QString messages(ui::Severity severity);
  /// Whether the picture was made on the GPU, and nothing fell back to the CPU.
  bool stayed_on_gpu();

  ScratchFolder folder;
  DevicePool devices;
  ui::Session session;
  ui::Viewer viewer;
  ui::MainWindow window;

 private:
  ui::ImageCanvas* canvas_;
};

void move_mouse(QWidget* widget, QPointF position, Qt::MouseButtons held);

/// Handles events until `done` holds. False after a minute.
[[nodiscard]] bool wait_until(const std::function<bool()>& done);
/// Blocks a job until it is cancelled.
void wait_for_stop(const std::stop_token& stop);

/// Empty if the picture shows `expected` from `corner` on, unstretched; otherwise the first difference.
std::string picture_difference(const QImage& picture, QPoint corner, const Image& expected);
/// Short for the references: the 16-bit mean of some integer frames, and erosion by a disc.
Image mean_of(const std::vector<Image>& frames, const std::vector<int>& chosen);
Image eroded(const Image& image, int radius);

}  // namespace cairn::test

#define COMPARE_SCREEN(rig, expected)                            \
  do {                                                           \
    const std::string found = (rig).screen_difference(expected); \
    QVERIFY2(found.empty(), found.c_str());                      \
  } while (false)
