// Times the real window, offscreen, from a slider event to the painted frame.

#include <QApplication>
#include <QElapsedTimer>
#include <QSlider>
#include <QTemporaryDir>
#include <algorithm>
#include <iostream>
#include <random>

#include "app/gpu_choice.hpp"
#include "ui/base/theme.hpp"
#include "ui/main_window.hpp"
#include "ui/session/viewer.hpp"
#include "ui/widgets/image_canvas.hpp"
#include "ui/widgets/radius_control.hpp"

using namespace cairn;
using namespace cairn::ui;

namespace {

constexpr Shape kShape{6000, 4000, 3, SampleType::u16};
constexpr int kLastRadius = 100;
constexpr int kExitNoDevice = 3;

/// Milliseconds from the event.
struct Timing {
  double first = 0;
  double exact = 0;
};

void write_noise(const std::filesystem::path& path) {
  Image image(kShape);
  std::minstd_rand random(1);
  for (std::uint16_t& sample : image.samples<std::uint16_t>()) sample = 20'000 + random() % 30'000;
  save_image(path, image);
}

void wait_until(Session& session, const std::function<bool()>& done) {
  while (session.log().count(Severity::error) == 0) {
    if (done()) return;
    QCoreApplication::processEvents(QEventLoop::WaitForMoreEvents);
  }
  throw Error("The window reported: " + session.log().messages().front().text.toStdString());
}

Timing time_move(Session& session, ImageCanvas& canvas, const std::function<void()>& move) {
  Timing timing;
  QElapsedTimer timer;
  const QObject listener;
  QObject::connect(&canvas, &ImageCanvas::painted, &listener, [&] {
    if (canvas.rendering().view.edits != session.settings().edits) return;
    const double now = static_cast<double>(timer.nsecsElapsed()) / 1e6;
    if (timing.first == 0) timing.first = now;
    if (timing.exact == 0 && !canvas.rendering().draft) timing.exact = now;
  });
  timer.start();
  move();
  wait_until(session, [&] { return timing.exact > 0; });
  QCoreApplication::processEvents();
  return timing;
}

QString percentiles(std::vector<double> times) {
  std::sort(times.begin(), times.end());
  const auto at = [&](std::size_t percent) { return times.at((times.size() * percent + 99) / 100 - 1); };
  return QString("%1 ms | %2 ms").arg(at(50), 0, 'f', 1).arg(at(95), 0, 'f', 1);
}

int measure(const std::string& device) {
  DevicePool devices(device == "cpu" ? nullptr : make_gpu_driver());
  const DeviceInfo info = devices.select({device}, [](const Error&) {}).info();
  const QTemporaryDir folder;
  const std::filesystem::path file = to_path(folder.filePath("noise.tif"));
  write_noise(file);

  Session session(devices, to_path(folder.path()));
  session.document().finishes = false;
  Viewer viewer(session);
  MainWindow window(session, viewer, {});
  window.resize(1440, 880);
  window.show();
  session.monitor().pick(info.id);
  session.scanner().add({file});
  auto& canvas = *window.findChild<ImageCanvas*>();
  auto& slider = *window.findChild<QSlider*>("radius_slider");
  wait_until(session, [&] {
    return session.idle() && viewer.idle() && !canvas.rendering().pixels.isNull() &&
           session.frames().at(0).thumbnail;
  });

  const std::string name =
      info.gpu ? info.name : info.name + ", " + std::to_string(info.threads) + " threads";
  std::cout << "Slider event to painted frame: " << describe(kShape)
            << ", whole image in a 1440 × 880 window, on " << name << ".\n\n"
            << "| Slider | First frame, median | 95th percentile | Exact frame, median | 95th percentile "
               "|\n|---|---:|---:|---:|---:|\n";
  const auto report = [&](const std::string& what, int moves, const std::function<void(int)>& move) {
    wait_until(session, [&] { return session.idle() && viewer.idle(); });
    std::vector<double> first;
    std::vector<double> exact;
    for (int step = 1; step <= moves; ++step) {
      const Timing timing = time_move(session, canvas, [&] { move(step); });
      if (canvas.rendering().device != info.id) throw Error("The picture was not made on " + info.id);
      first.push_back(timing.first);
      exact.push_back(timing.exact);
    }
    std::cout << "| " << what
              << QString(" | %1 | %2 |\n").arg(percentiles(first), percentiles(exact)).toStdString();
  };
  slider.setSliderDown(true);
  report("Disc erosion, radius 1 to 100", kLastRadius,
         [&](int radius) { slider.setSliderPosition(RadiusControl::position_of(radius)); });
  slider.setSliderDown(false);

  session.document().set_cards(
      {}, {{step::Flatten{}}, {step::Stretch{}}, {step::Saturation{}}, {step::Sharpen{}}});
  for (const char* card : {"flatten", "stretch", "saturation", "sharpen"}) {
    wait_until(session, [&] { return session.idle() && viewer.idle(); });
    auto* own = window.findChild<QWidget*>(QString("card_") + card)->findChild<QSlider*>();
    const int start = own->value();
    report(std::string(card) + ", with all four on", 20, [&](int step) { own->setValue(start + step); });
  }
  return 0;
}

}  // namespace

int main(int argc, char** argv) {
  const std::vector<std::string> arguments(argv + 1, argv + argc);
  const bool device_given = arguments.size() == 2 && arguments[0] == "--device";
  if (!arguments.empty() && !device_given) {
    std::cerr << "Usage: slider_bench [--device cpu|cuda]\n";
    return 2;
  }
  qputenv("QT_QPA_PLATFORM", "offscreen");
  QApplication application(argc, argv);
  theme::apply(application);
  try {
    return measure(device_given ? arguments[1] : "cpu");
  } catch (const DeviceError& error) {
    std::cerr << error.message() << '\n';
    return kExitNoDevice;
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}
