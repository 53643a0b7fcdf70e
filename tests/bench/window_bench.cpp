// Times the real window, offscreen: how soon it appears, the longest stall of its event loop, and how soon it
// stops. "window_bench FOLDER..." times only the stopping, on those batches, and "--watch" a watched folder.

#include <QAbstractButton>
#include <QAction>
#include <QApplication>
#include <QElapsedTimer>
#include <QListView>
#include <QMouseEvent>
#include <QProcess>
#include <QTemporaryDir>
#include <algorithm>
#include <cmath>
#include <ctime>
#include <iostream>
#include <random>

#include "app/gpu_choice.hpp"
#include "ui/base/theme.hpp"
#include "ui/flows/watching.hpp"
#include "ui/main_window.hpp"
#include "ui/session/viewer.hpp"
#include "ui/widgets/image_canvas.hpp"

using namespace cairn;
using namespace cairn::ui;

namespace {

constexpr int kManyFrames = 5000;
constexpr int kLargeFrames = 12;
constexpr Shape kLargeShape{4000, 3000, 3, SampleType::u16};
constexpr int kStarts = 5;
constexpr int kStopMoments = 8;

/// What the program's main() builds, with its folders under `home`.
struct Program {
  explicit Program(const std::filesystem::path& home)
      : devices(make_gpu_driver()),
        session(devices, home / "sample"),
        viewer(session),
        window(session, viewer, {}, {home / "config", home / "state", home / "cache"}) {
    window.resize(1440, 880);
    window.show();
  }

  DevicePool devices;
  Session session;
  Viewer viewer;
  MainWindow window;
};

class QuitOnPaint : public QObject {
 protected:
  bool eventFilter(QObject* /*watched*/, QEvent* event) override {
    if (event->type() != QEvent::Paint) return false;
    QTimer::singleShot(0, [] {
      std::cout << "painted\n" << std::flush;
      QCoreApplication::exit();
    });
    return false;
  }
};

int start_and_quit(const std::filesystem::path& home) {
  QuitOnPaint watcher;
  Program program(home);
  program.window.installEventFilter(&watcher);
  return QApplication::exec();
}

double median_start(const QString& home) {
  std::vector<double> times;
  for (int run = 0; run < kStarts; ++run) {
    QProcess child;
    QElapsedTimer timer;
    timer.start();
    child.start(QCoreApplication::applicationFilePath(), {"--start", home});
    if (!child.waitForReadyRead()) throw Error("The window did not appear");
    times.push_back(static_cast<double>(timer.nsecsElapsed()) / 1e6);
    child.waitForFinished();
  }
  std::sort(times.begin(), times.end());
  return times[kStarts / 2];
}

void write_frames(const std::filesystem::path& folder, int count, const Shape& shape) {
  std::filesystem::create_directory(folder);
  Image image(shape);
  std::minstd_rand random(1);
  for (int number = 1; number <= count; ++number) {
    for (std::uint16_t& sample : image.samples<std::uint16_t>()) sample = 20'000 + random() % 30'000;
    save_image(folder / (std::to_string(number) + ".tif"), image);
  }
}

Image drifted_sky(const Shape& shape, int number) {
  constexpr int kStars = 1500;
  constexpr int kMargin = 40;
  Image image(shape);
  const std::span samples = image.samples<std::uint16_t>();
  std::minstd_rand random(number + 2);
  for (std::uint16_t& sample : samples) sample = 1000 + random() % 64 + random() % 64;
  random.seed(1);
  for (int star = 0; star < kStars; ++star) {
    const auto x = static_cast<std::int64_t>(kMargin + random() % (shape.width - 2 * kMargin) + number % 23);
    const auto y = static_cast<std::int64_t>(kMargin + random() % (shape.height - 2 * kMargin) + number / 23);
    const auto peak = static_cast<double>(500 + random() % 9000);
    for (int down = -5; down <= 5; ++down) {
      for (int across = -5; across <= 5; ++across)
        samples[(y + down) * shape.width + x + across] +=
            std::lround(peak * std::exp(-(across * across + down * down) / 4.0));
    }
  }
  return image;
}

qint64 thread_nanoseconds() {
  timespec used{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
  return used.tv_sec * 1'000'000'000 + used.tv_nsec;
}

/// Does `act` in the event loop, waits for the window to finish, and prints the longest gap between the ticks
/// of a 1 ms timer: by the clock, and in the GUI thread's own time, which other programs disturb less.
void measure(Program& program, const char* name, const std::function<void()>& act) {
  QEventLoop loop;
  QElapsedTimer total;
  qint64 last = 0;
  qint64 longest = 0;
  qint64 last_own = thread_nanoseconds();
  qint64 longest_own = 0;
  int idle_ticks = 0;
  QTimer ticker;
  ticker.setTimerType(Qt::PreciseTimer);
  QObject::connect(&ticker, &QTimer::timeout, &loop, [&] {
    const qint64 now = total.nsecsElapsed();
    longest = std::max(longest, now - std::exchange(last, now));
    const qint64 own = thread_nanoseconds();
    longest_own = std::max(longest_own, own - std::exchange(last_own, own));
    idle_ticks = program.session.idle() && program.viewer.idle() ? idle_ticks + 1 : 0;
    if (idle_ticks == 30) loop.quit();
  });
  total.start();
  ticker.start(1);
  QTimer::singleShot(0, &loop, act);
  loop.exec();
  for (const Message& message : program.session.log().messages()) {
    if (message.severity == Severity::error)
      throw Error("The window reported: " + message.text.toStdString());
  }
  std::cout << QString("| %1 | %2 ms | %3 ms | %4 s |\n")
                   .arg(name)
                   .arg(static_cast<double>(longest) / 1e6, 0, 'f', 0)
                   .arg(static_cast<double>(longest_own) / 1e6, 0, 'f', 0)
                   .arg(static_cast<double>(last) / 1e9, 0, 'f', 2)
                   .toStdString();
}

/// A stroke shows as it is drawn. The result follows when the button is let go.
void measure_a_stroke(Program& program) {
  measure(program, "Take the brush", [&] { program.window.findChild<QAbstractButton*>("retouch")->click(); });
  auto* canvas = program.window.findChild<ImageCanvas*>();
  const auto send = [&](QEvent::Type type, int x) {
    const QPointF place(x, canvas->height() / 2.0);
    QMouseEvent event(type, place, place, Qt::LeftButton, Qt::LeftButton, {});
    QCoreApplication::sendEvent(canvas, &event);
  };
  for (const char* name : {"A first stroke", "A second stroke"}) {
    send(QEvent::MouseButtonPress, 300);
    qint64 longest = 0;
    for (int x = 300; x < 600; x += 5) {
      QElapsedTimer timer;
      timer.start();
      send(QEvent::MouseMove, x);
      canvas->repaint();
      longest = std::max(longest, timer.nsecsElapsed());
    }
    std::cout << "| From a move of the brush to its painting | " << longest / 1'000'000 << " ms | | |\n";
    measure(program, name, [&] { send(QEvent::MouseButtonRelease, 600); });
  }
  if (program.session.settings().retouches.size() != 2) throw Error("The strokes were not taken");
}

void measure_stalls(const std::filesystem::path& home) {
  write_frames(home / "many", kManyFrames, {32, 32, 1, SampleType::u16});
  write_frames(home / "large", kLargeFrames, kLargeShape);
  Program program(home);
  Session& session = program.session;
  const auto trigger = [&](const char* name) { program.window.findChild<QAction*>(name)->trigger(); };
  auto* list = program.window.findChild<QListView*>("frames");
  // The first paint is part of the start.
  QCoreApplication::processEvents();
  std::cout << "| Work | Longest stall | In own time | Done in |\n|---|--:|--:|--:|\n";
  measure(program, "Drop 5,000 frames", [&] { program.window.open({home / "many"}); });
  if (session.frames().used_count() != kManyFrames) throw Error("Not every frame was stacked");
  measure(program, "Scroll to the last", [&] { list->scrollToBottom(); });
  measure(program, "Untick one", [&] { session.frames().set_ticked({7}, false); });
  measure(program, "Change the method", [&] {
    session.document().change(
        {}, [&](Recipe& recipe) { recipe.method = StackMethod::robust; }, Setting::method);
  });
  measure(program, "Plot a pixel", [&] { program.viewer.inspect(QPoint(5, 5)); });
  measure(program, "Show their quality", [&] { trigger("frame_quality"); });
  measure(program, "Save the recipe", [&] { session.exporter().save_recipe_as(home / "many.cairn", {}); });
  measure(program, "Remove them all", [&] { trigger("clear"); });
  measure(program, "Undo that", [&] { trigger("undo"); });
  measure(program, "Redo that", [&] { trigger("redo"); });
  measure(program, "Open the recipe", [&] { program.window.open({home / "many.cairn"}); });
  trigger("clear");
  trigger("frame_quality");
  measure(program, "Drop 12 frames of 12 MP, 16-bit RGB", [&] { program.window.open({home / "large"}); });
  measure(program, "Their median", [&] {
    session.document().change(
        {}, [&](Recipe& recipe) { recipe.method = StackMethod::median; }, Setting::method);
  });
  measure(program, "Compare with a frame", [&] { trigger("compare"); });
  measure(program, "Save as PNG", [&] { session.exporter().save_result({home / "result.png"}); });
  measure_a_stroke(program);
}

/// Handles events until `done` holds.
void run_until(const std::function<bool()>& done) {
  QTimer wake;
  wake.start(1);
  while (!done()) QCoreApplication::processEvents(QEventLoop::WaitForMoreEvents);
}

/// A sky of stars that drifts, written as a camera would, each frame once the one before it shows.
void measure_watching(const std::filesystem::path& home, const Shape& shape, int count) {
  const QTemporaryDir folder;
  const std::filesystem::path frames = to_path(folder.path());
  Program program(home);
  Session& session = program.session;
  program.window.findChild<Watching*>()->start(frames);
  std::vector<double> waits;
  for (int number = 0; number < count; ++number) {
    save_image(frames / (std::to_string(number) + ".fits"), drifted_sky(shape, number));
    QElapsedTimer timer;
    timer.start();
    run_until([&] {
      return session.frames().rowCount() > number &&
             (session.idle() || session.scheduler().shows_all_frames());
    });
    waits.push_back(static_cast<double>(timer.elapsed()) / 1000);
  }
  run_until([&] { return session.idle(); });
  if (session.frames().used_count() != count || session.settings().align == Alignment::none)
    throw Error("The sky was not aligned and stacked");
  const auto around = [&](int frame) {
    std::sort(waits.begin() + frame - 3, waits.begin() + frame + 2);
    return waits[frame - 1];
  };
  std::cout << "Watching " << describe(shape) << ": " << around(10) << " s around frame 10, "
            << around(count - 2) << " s around frame " << count - 2 << '\n';
}

/// Drops a batch and saves its stack in float, which reads the frames again.
class DropAndSave {
 public:
  DropAndSave(const std::filesystem::path& batch, const std::filesystem::path& home)
      : program_(std::make_unique<Program>(home)), saved_(home / "stopped.tif") {
    run_until([this] { return program_->session.idle(); });
    QObject::connect(&program_->session.jobs(), &JobRunner::progressed, &program_->window,
                     [this](const QString& title) { stage_ = (saving_ ? "Save: " : "") + title; });
    timer_.start();
    program_->window.open({batch});
  }

  /// Returns the milliseconds since the drop, once `limit` of them have passed or the save has ended.
  double run(double limit) {
    Session& session = program_->session;
    run_until([&] {
      if (session.idle() && !std::exchange(saving_, true))
        session.exporter().save_result(
            {.path = saved_, .depth = SampleType::f32, .save = {.overwrite = true}});
      return milliseconds() >= limit || session.idle();
    });
    return milliseconds();
  }

  /// The milliseconds until no job runs or, with `close`, until the window and its threads have gone.
  double stop(bool close) {
    timer_.restart();
    if (close) {
      program_->window.close_and_keep_work();
      program_.reset();
    } else {
      program_->session.scheduler().cancel();
      run_until([this] { return program_->session.jobs().idle(); });
    }
    return milliseconds();
  }

  const QString& stage() const { return stage_; }

 private:
  double milliseconds() const { return static_cast<double>(timer_.nsecsElapsed()) / 1e6; }

  std::unique_ptr<Program> program_;
  std::filesystem::path saved_;
  QElapsedTimer timer_;
  QString stage_ = "Scanning";
  bool saving_ = false;
};

void measure_stopping(const Paths& batches, const std::filesystem::path& home) {
  std::cout << "| Batch | Drop and save | Slowest cancel | Slowest close |\n|---|--:|--:|--:|\n";
  for (const std::filesystem::path& batch : batches) {
    const double whole = DropAndSave(batch, home).run(HUGE_VAL);
    QString line = QString("| %1 | %2 s |").arg(display_name(batch), QString::number(whole / 1000, 'f', 1));
    for (const bool close : {false, true}) {
      std::pair<double, QString> slowest;
      for (int moment = 0; moment < kStopMoments; ++moment) {
        DropAndSave work(batch, home);
        work.run(whole * moment / kStopMoments);
        const QString stage = work.stage();
        slowest = std::max(slowest, {work.stop(close), stage});
      }
      line += QString(" %1 ms (%2) |").arg(qRound(slowest.first)).arg(slowest.second);
    }
    std::cout << line.toStdString() << '\n' << std::flush;
  }
}

}  // namespace

int main(int argc, char** argv) {
  const std::vector<std::string> arguments(argv + 1, argv + argc);
  qputenv("QT_QPA_PLATFORM", "offscreen");
  QApplication application(argc, argv);
  theme::prepare();
  Worker::give_way_to_gui();
  try {
    if (arguments.size() == 2 && arguments[0] == "--start") return start_and_quit(arguments[1]);
    const QTemporaryDir home;
    if (arguments == std::vector<std::string>{"--watch"}) {
      measure_watching(to_path(home.path()), {6248, 4176, 1, SampleType::u16}, 40);
      measure_watching(to_path(home.path()), {1500, 1000, 1, SampleType::u16}, 502);
      return 0;
    }
    if (!arguments.empty()) {
      measure_stopping({arguments.begin(), arguments.end()}, to_path(home.path()));
      return 0;
    }
    std::cout << "From starting the process to the painted window, median of " << kStarts << ": "
              << qRound(median_start(home.path())) << " ms\n\n";
    measure_stalls(to_path(home.path()));
    return 0;
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}
