#include "tests/ui/window_rig.hpp"

#include <QApplication>
#include <QComboBox>
#include <QDropEvent>
#include <QLabel>
#include <QLineEdit>
#include <QListView>
#include <QMimeData>
#include <QSlider>
#include <QWindow>
#include <cmath>

#include "tests/support/images.hpp"
#include "tests/support/references.hpp"
#include "tests/support/system.hpp"
#include "tests/ui/window_scenes.hpp"
#include "ui/base/theme.hpp"
#include "ui/widgets/radius_control.hpp"

namespace cairn::test {
namespace {

/// Drops a window's requests to be repainted.
class RepaintFilter : public QObject {
 public:
  using QObject::QObject;

 protected:
  bool eventFilter(QObject* /*watched*/, QEvent* event) override {
    return event->type() == QEvent::UpdateRequest;
  }
};

}  // namespace

void use_bare_look() {
  ui::theme::prepare();
  qApp->setStyleSheet("/* The window sets its own only where there is none. */");
}

WindowRig::WindowRig(std::unique_ptr<GpuDriver> driver, const Resources& resources,
                     const ui::UserFolders& folders)
    : devices(std::move(driver), resources),
      session(devices, folder / "sample"),
      viewer(session),
      window(session, viewer, "a test build", folders),
      canvas_(find<ui::ImageCanvas>()) {
  // The tests of the finish switch it on.
  session.document().finishes = false;
  window.installEventFilter(new RepaintFilter(&window));
  window.resize(1440, 880);
  window.show();
  if (!QTest::qWaitForWindowExposed(&window)) throw std::runtime_error("the window did not appear");
}

WindowRig::~WindowRig() {
  if (window.isVisible()) window.grab();
}

std::filesystem::path WindowRig::frame_path(int number) const {
  return folder / "frames" / (std::to_string(number) + ".tif");
}

std::vector<Image> WindowRig::write_frames(int count, const Shape& shape) const {
  return write_noise(folder / "frames", count, shape);
}

bool WindowRig::drop(const ui::Paths& paths) {
  QByteArray list;
  for (const auto& path : paths)
    list += (kOnWindows ? "file:///" : "file://") +
            QByteArray::fromStdString(path.generic_string()).toPercentEncoding("/:") + "\r\n";
  QMimeData mime;
  mime.setData("text/uri-list", list);
  const QPoint place(window.width() / 2, window.height() - 30);
  const Qt::DropActions offered = Qt::CopyAction | Qt::MoveAction;
  QDragEnterEvent enter(place, offered, &mime, Qt::LeftButton, Qt::ShiftModifier);
  QCoreApplication::sendEvent(window.windowHandle(), &enter);
  QDropEvent drop(place, offered, &mime, Qt::LeftButton, Qt::ShiftModifier);
  QCoreApplication::sendEvent(window.windowHandle(), &drop);
  return drop.isAccepted() && drop.dropAction() == Qt::CopyAction;
}

void WindowRig::click(const char* button) const {
  auto* found = find<QAbstractButton>(button);
  if (!found->isVisible() || !found->isEnabled())
    throw std::logic_error(std::string("cannot click ") + button);
  QTest::mouseClick(found, Qt::LeftButton, {}, QPoint(8, found->height() / 2));
  QCoreApplication::sendPostedEvents(nullptr, QEvent::DeferredDelete);
}

void WindowRig::choose(const char* choice, const QString& item) const {
  auto* found = find<QComboBox>(choice);
  if (!found->isVisible() || found->findText(item) < 0)
    throw std::logic_error("cannot choose " + item.toStdString());
  found->setCurrentText(item);
}

QString WindowRig::text(const char* label) const {
  return find<QLabel>(label)->text();
}

void WindowRig::type_name(const QString& name) const {
  auto* field = find<QLineEdit>("name");
  field->selectAll();
  QTest::keyClicks(field, name);
  QCoreApplication::processEvents();
}

void WindowRig::drag_radius(int radius) const {
  auto* slider = find<QSlider>("radius_slider");
  slider->setSliderDown(true);
  slider->setValue(ui::RadiusControl::position_of(radius));
  slider->setSliderDown(false);
}

bool WindowRig::settle() {
  const auto idle = [this] { return session.idle() && viewer.idle(); };
  return wait_until([&] {
    // Layouts and zero-length timers can still ask for work.
    for (int pass = 0; pass < 3 && idle(); ++pass) QCoreApplication::processEvents();
    return idle();
  });
}

std::string WindowRig::screen_difference(const Image& expected) {
  if (!settle()) return "the window stayed busy";
  click("actual_size");
  if (!settle()) return "the window stayed busy at 1:1";
  if (!canvas().caution().isEmpty()) return "the picture is marked " + canvas().caution().toStdString();
  if (canvas().viewport().image_size() != QSize(expected.width(), expected.height()))
    return "the size differs";
  const QRect place(canvas().viewport().to_screen({0, 0}).toPoint(), canvas().viewport().image_size());
  return picture_difference(canvas().grab().toImage().copy(place), {}, expected);
}

QString WindowRig::messages(ui::Severity severity) {
  const QAbstractItemModel* shown = find<QListView>("messages")->model();
  QStringList lines;
  for (int row = 0; row < shown->rowCount(); ++row) {
    if (session.log().messages().at(row).severity == severity)
      lines << shown->index(row, 0).data().toString();
  }
  return lines.join('\n');
}

bool WindowRig::stayed_on_gpu() {
  return canvas().rendering().device == "cuda:0" && session.monitor().status().failure.isEmpty() &&
         !messages(ui::Severity::note).contains("on the CPU");
}

void move_mouse(QWidget* widget, QPointF position, Qt::MouseButtons held) {
  QMouseEvent move(QEvent::MouseMove, position, widget->mapToGlobal(position), Qt::NoButton, held, {});
  QCoreApplication::sendEvent(widget, &move);
}

bool wait_until(const std::function<bool()>& done) {
  const QDeadlineTimer deadline(60'000);
  // Workers wake the loop themselves; this is for what sends no event.
  QTimer wake;
  wake.start(10);
  while (!done()) {
    if (deadline.hasExpired()) return false;
    QCoreApplication::processEvents(QEventLoop::WaitForMoreEvents);
  }
  QCoreApplication::sendPostedEvents(nullptr, QEvent::DeferredDelete);
  return true;
}

void wait_for_stop(const std::stop_token& stop) {
  std::mutex mutex;
  std::unique_lock lock(mutex);
  std::condition_variable_any().wait(lock, stop, [] { return false; });
}

std::string picture_difference(const QImage& picture, QPoint corner, const Image& expected) {
  if (!QRect(0, 0, expected.width(), expected.height()).contains(QRect(corner, picture.size())) ||
      picture.isNull())
    return "the size differs";
  for (int y = 0; y < picture.height(); ++y) {
    for (int x = 0; x < picture.width(); ++x) {
      const QRgb pixel = picture.pixel(x, y);
      const std::array shown{qRed(pixel), qGreen(pixel), qBlue(pixel)};
      for (int channel = 0; channel < 3; ++channel) {
        const double wanted = expected.at(corner.x() + x, corner.y() + y, channel % expected.channels()) *
                              255 / opaque_value(expected.type());
        if (std::abs(shown.at(channel) - wanted) <= 0.51) continue;
        return QString("(%1, %2) shows %3, not %4")
            .arg(x)
            .arg(y)
            .arg(shown.at(channel))
            .arg(wanted)
            .toStdString();
      }
    }
  }
  return {};
}

Image mean_of(const std::vector<Image>& frames, const std::vector<int>& chosen) {
  std::vector<Image> used;
  used.reserve(chosen.size());
  for (const int frame : chosen) used.push_back(frames.at(frame).clone());
  return reference_stack(used, StackMethod::mean, SampleType::u16,
                         used.front().type() == SampleType::u8 ? 257 : 1);
}

Image eroded(const Image& image, int radius) {
  return reference_edits(image, std::array<Edit, 1>{Morph{MorphOp::erode, Footprint::disc, radius}});
}

}  // namespace cairn::test
