#pragma once

#include <QAbstractButton>
#include <QTest>
#include <stdexcept>

#include "tests/support/environment.hpp"
#include "tests/support/fake_gpu.hpp"
#include "ui/main_window.hpp"
#include "ui/viewer.hpp"
#include "ui/widgets/image_canvas.hpp"

namespace cairn::test {

/// A shown window with a scratch folder, worked through events as a user would.
class WindowRig {
 public:
  /// Without `folders` the window remembers nothing, so no test touches the user's own.
  explicit WindowRig(std::unique_ptr<GpuDriver> driver, const Resources& resources = {},
                     const ui::UserFolders& folders = {});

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
  ui::ImageCanvas& canvas() const { return *find<ui::ImageCanvas>(); }

  /// Writes noise frames named 1.tif, 2.tif, … into the folder "frames".
  std::vector<Image> write_frames(int count, const Shape& shape) const;
  std::filesystem::path frame_path(int number) const;

  /// Sends a drag and a drop to the window system's window, over the status panel.
  bool drop(const ui::Paths& paths);
  void click(const char* button) const;
  /// Picks the item of a choice that has this text.
  void choose(const char* choice, const QString& item) const;
  /// A label's text.
  QString text(const char* label) const;
  /// Types a name into the open save dialog.
  void type_name(const QString& name) const;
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
};

void move_mouse(QWidget* widget, QPointF position, Qt::MouseButtons held);

/// The 16-bit mean of some integer frames, by the definition.
Image naive_mean(const std::vector<Image>& frames, const std::vector<int>& chosen);
Image naive_disc_erosion(const Image& image, int radius);
Image read_image(const std::filesystem::path& path, std::int64_t page = 0);

}  // namespace cairn::test

#define COMPARE_SCREEN(rig, expected)                            \
  do {                                                           \
    const std::string found = (rig).screen_difference(expected); \
    QVERIFY2(found.empty(), found.c_str());                      \
  } while (false)
