#include "tests/ui/window_rig.hpp"

#include <QComboBox>
#include <QDropEvent>
#include <QLabel>
#include <QLineEdit>
#include <QListView>
#include <QMimeData>
#include <QWindow>
#include <cmath>

#include "tests/support/images.hpp"

namespace cairn::test {

WindowRig::WindowRig(std::unique_ptr<GpuDriver> driver, const Resources& resources,
                     const ui::UserFolders& folders)
    : devices(std::move(driver), resources),
      session(devices, folder / "sample"),
      viewer(session),
      window(session, viewer, "a test build", folders) {
  window.resize(1440, 880);
  window.show();
  if (!QTest::qWaitForWindowExposed(&window)) throw std::runtime_error("the window did not appear");
}

std::filesystem::path WindowRig::frame_path(int number) const {
  return folder / "frames" / (std::to_string(number) + ".tif");
}

std::vector<Image> WindowRig::write_frames(int count, const Shape& shape) const {
  std::filesystem::create_directories(folder / "frames");
  std::vector<Image> frames;
  for (int number = 1; number <= count; ++number) {
    frames.push_back(random_image(shape, number));
    save_image(frame_path(number), frames.back());
  }
  return frames;
}

bool WindowRig::drop(const ui::Paths& paths) {
  QByteArray list;
  for (const auto& path : paths) list += "file://" + QByteArray(path.c_str()).toPercentEncoding("/") + "\r\n";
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

bool WindowRig::settle() {
  const auto idle = [this] { return session.idle() && viewer.idle(); };
  return QTest::qWaitFor(
      [&] {
        if (!idle()) return false;
        // Layouts and zero-length timers can still ask for work.
        QTest::qWait(1);
        return idle();
      },
      60'000);
}

std::string WindowRig::screen_difference(const Image& expected) {
  if (!settle()) return "the window stayed busy";
  click("actual_size");
  if (!settle()) return "the window stayed busy at 1:1";
  if (!canvas().caution().isEmpty()) return "the picture is marked " + canvas().caution().toStdString();
  if (canvas().viewport().image_size() != QSize(expected.width(), expected.height()))
    return "the size differs";
  const QImage screen = canvas().grab().toImage();
  const QPoint origin = canvas().viewport().to_screen({0, 0}).toPoint();
  for (int y = 0; y < expected.height(); ++y) {
    for (int x = 0; x < expected.width(); ++x) {
      const QRgb pixel = screen.pixel(origin + QPoint(x, y));
      const std::array shown{qRed(pixel), qGreen(pixel), qBlue(pixel)};
      for (int channel = 0; channel < 3; ++channel) {
        const double wanted =
            expected.at(x, y, channel % expected.channels()) * 255 / opaque_value(expected.type());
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

Image naive_mean(const std::vector<Image>& frames, const std::vector<int>& chosen) {
  Shape shape = frames.front().shape();
  const std::int64_t gain = shape.type == SampleType::u8 ? 257 : 1;
  const std::int64_t count = std::ssize(chosen);
  shape.type = SampleType::u16;
  Image mean(shape);
  for (int channel = 0; channel < shape.channels; ++channel) {
    for (int y = 0; y < shape.height; ++y) {
      for (int x = 0; x < shape.width; ++x) {
        std::int64_t sum = 0;
        for (const int frame : chosen) sum += static_cast<std::int64_t>(frames.at(frame).at(x, y, channel));
        const std::int64_t rounded = (2 * gain * sum + count) / (2 * count);
        set_sample(mean, x, y, channel, static_cast<double>(rounded));
      }
    }
  }
  return mean;
}

Image naive_disc_erosion(const Image& image, int radius) {
  Image eroded(image.shape());
  const Rect whole{0, 0, static_cast<int>(image.width()), static_cast<int>(image.height())};
  for (int channel = 0; channel < image.channels(); ++channel) {
    for (int y = 0; y < whole.height; ++y) {
      for (int x = 0; x < whole.width; ++x) {
        double least = image.at(x, y, channel);
        for (int dy = -radius; dy <= radius; ++dy) {
          for (int dx = -radius; dx <= radius; ++dx) {
            if (dx * dx + dy * dy > radius * radius || !whole.contains({x + dx, y + dy, 1, 1})) continue;
            least = std::min(least, image.at(x + dx, y + dy, channel));
          }
        }
        set_sample(eroded, x, y, channel, least);
      }
    }
  }
  return eroded;
}

Image read_image(const std::filesystem::path& path, std::int64_t page) {
  return open_image(path)->read(page, [](const std::string&) {}, {});
}

}  // namespace cairn::test
