#include "tests/ui/window_monkey.hpp"

#include <QComboBox>
#include <QListView>
#include <QSlider>
#include <cmath>
#include <numeric>

#include <QTest>
#include "tests/support/files.hpp"
#include "tests/support/images.hpp"
#include "ui/flows/opening.hpp"

namespace cairn::test {
namespace {

constexpr Shape kMonkeyShape{48, 40, 3, SampleType::u16};
constexpr int kGoodFrames = 7;
constexpr int kTrailLength = 60;

/// Soft spots that lie a little differently in each frame, so that alignment has something to find.
Image spotted_frame(int number) {
  Image frame = random_image(kMonkeyShape, number);
  std::mt19937 places(1);
  std::vector<double> light(kMonkeyShape.pixels(), 14'000 + 700 * number);
  for (int spot = 0; spot < 24; ++spot) {
    const QPoint centre(static_cast<int>(places() % kMonkeyShape.width) + number % 3,
                        static_cast<int>(places() % kMonkeyShape.height) + number % 2);
    for (int at = 0; at < kMonkeyShape.pixels(); ++at) {
      const QPoint away = QPoint(at % kMonkeyShape.width, at / kMonkeyShape.width) - centre;
      light[at] += 12'000 * std::exp(-QPoint::dotProduct(away, away) / 6.0);
    }
  }
  for (int channel = 0; channel < kMonkeyShape.channels; ++channel) {
    const auto plane = frame.plane<std::uint16_t>(channel);
    for (std::size_t at = 0; at < plane.size(); ++at)
      plane[at] = static_cast<std::uint16_t>(light[at] + plane[at] % 600);
  }
  return frame;
}

}  // namespace

WindowMonkey::WindowMonkey(WindowRig& rig, unsigned seed) : rig_(rig), random_(seed) {
  write_files();
  add_list_deeds();
  add_setting_deeds();
  add_finish_deeds();
  add_view_deeds();
  add_other_deeds();
}

void WindowMonkey::write_files() {
  std::filesystem::create_directory(rig_.folder / "frames");
  const auto next = [this](const std::string& name) {
    return files_.emplace_back(rig_.folder / "frames" / name);
  };
  for (int number = 1; number <= kGoodFrames; ++number)
    save_image(next(std::to_string(number) + ".tif"), spotted_frame(number));
  save_image(next("copy.tif"), spotted_frame(2));
  save_image(next("dark.tif"), constant_image(kMonkeyShape, 900));
  save_image(next("wide.tif"), random_image({49, 40, 3, SampleType::u16}, 1));
  write_file(next("damaged.tif"), "II*");
  save_pages(next("pages.tif"), {2, 1}, std::array{spotted_frame(8), spotted_frame(9)});
}

void WindowMonkey::act() {
  int lot = below(std::accumulate(deeds_.begin(), deeds_.end(), 0,
                                  [](int total, const Deed& deed) { return total + deed.weight; }));
  const Deed& deed = *std::ranges::find_if(deeds_, [&](const Deed& one) { return (lot -= one.weight) < 0; });
  trail_ << deed.name;
  if (trail_.size() > kTrailLength) trail_.removeFirst();
  deed.run();
  // Results arrive between some actions and pile up behind others.
  const int pause = below(8);
  const bool busy = !rig_.session.idle() || !rig_.viewer.idle();
  if (pause < 4)
    QCoreApplication::processEvents(pause < 2 && busy ? QEventLoop::WaitForMoreEvents
                                                      : QEventLoop::AllEvents);
}

std::function<void()> WindowMonkey::any_action(const std::vector<const char*>& names) {
  std::vector<QAction*> actions(names.size());
  std::ranges::transform(names, actions.begin(),
                         [this](const char* name) { return rig_.find<QAction>(name); });
  return [this, actions] {
    QAction* action = actions[below(actions.size())];
    if (action->isEnabled()) action->trigger();
  };
}

std::function<void()> WindowMonkey::any_item(const char* choice) {
  return [this, box = rig_.find<QComboBox>(choice)] {
    // The first items are the plain ones, with which a stack mostly succeeds.
    int listed = 0;
    while (listed < box->count() && !static_cast<QListView*>(box->view())->isRowHidden(listed)) ++listed;
    const int item = below(listed);
    box->setCurrentIndex(std::min(item, below(listed + 1)));
  };
}

std::function<void()> WindowMonkey::on_any_row(const std::function<void(int)>& run) {
  return [this, run] {
    const int lot = below(1000);
    if (const int rows = rig_.session.frames().rowCount(); rows > 0) run(lot % rows);
  };
}

std::function<void()> WindowMonkey::dragging(const char* tool) {
  return [this, button = rig_.find<QAbstractButton>(tool), canvas = &rig_.canvas()] {
    const auto place = [&](int left, int top) {
      return canvas->viewport().to_screen(QPointF(left + below(12), top + below(10))).toPoint();
    };
    const QPoint from = place(0, 0);
    const QPoint to = place(24, 20);
    if (button->isHidden()) return;
    if (!button->isChecked()) button->click();
    QTest::mousePress(canvas, Qt::LeftButton, {}, from);
    move_mouse(canvas, to, Qt::LeftButton);
    QTest::mouseRelease(canvas, Qt::LeftButton, {}, to);
  };
}

void WindowMonkey::add_list_deeds() {
  ui::FrameList& frames = rig_.session.frames();
  ui::Document& document = rig_.session.document();
  const auto drop_some = [this] {
    ui::Paths some;
    for (int count = 1 + below(4); count > 0; --count) some.push_back(files_[below(files_.size())]);
    rig_.drop(some);
  };
  const auto move = [this, &frames](int row) {
    frames.move_to({row}, below(4) == 0 ? Role::dark : Role::light);
  };
  deeds_.insert(
      deeds_.end(),
      {{"drop files", 8, drop_some},
       {"drop the folder", 2, [this] { rig_.drop({rig_.folder / "frames"}); }},
       {"tick", 14, on_any_row([&frames](int row) { frames.set_ticked({row}, !frames.at(row).used()); })},
       {"remove", 5, on_any_row([&frames](int row) { frames.remove({row}); })},
       {"move", 2, on_any_row(move)},
       {"show a group", 3, [this, &document] { document.show_group(below(document.group_count())); }},
       {"merge groups", 2,
        [this, &document] {
          document.merge_groups({0, below(document.group_count())});
        }},
       {"move to a group", 1, on_any_row([this, &document](int row) {
          document.move_to_group({row}, below(document.group_count() + 1) - 1);
        })},
       {"reference", 2,
        on_any_row([this](int row) { rig_.session.document().set_reference(row % 2 == 0 ? -1 : row); })},
       {"all rows", 2, any_action({"tick_all", "tick_all", "tick_all", "untick_all", "remove", "clear"})}});
}

void WindowMonkey::add_setting_deeds() {
  for (const char* choice : {"align", "normalize", "weight", "crop", "operation", "shape"})
    deeds_.push_back({choice, 2, any_item(choice)});
  deeds_.push_back({"method", 8, any_item("method")});
  for (const char* name : {"threshold_slider", "grow_slider", "keep_best_slider", "radius_slider"}) {
    // Larger radii would leave these frames flat, and a smaller share nothing to stack.
    const auto drag = [this, slider = rig_.find<QSlider>(name), from_top = name[0] == 'k'] {
      slider->setSliderDown(true);
      for (int step = below(3); step >= 0; --step) {
        const int distance = below(slider->maximum() / 3);
        slider->setValue(from_top ? slider->maximum() - distance : distance);
      }
      slider->setSliderDown(false);
    };
    deeds_.push_back({name, 3, drag});
  }
  for (const char* name : {"grey", "morphology"})
    deeds_.push_back({name, 2, [tick = rig_.find<QAbstractButton>(name)] { tick->toggle(); }});
  deeds_.push_back(
      {"scene", 1,
       any_action({"plain", "plain", "moving-subjects", "star-trails", "handheld", "night-sky"})});
}

void WindowMonkey::add_finish_deeds() {
  const auto drizzle = [this, box = rig_.find<QComboBox>("drizzle")] {
    const int scale = below(2) * below(box->count());
    if (!box->isHidden()) box->setCurrentIndex(scale);
  };
  deeds_.insert(deeds_.end(),
                {{"drizzle", 4, drizzle},
                 {"retouch", 5, dragging("retouch")},
                 {"paint the sky", 1, dragging("paint_sky")},
                 {"crop the picture", 1, dragging("crop_tool")},
                 {"straighten", 1, dragging("straighten_tool")},
                 {"add a step", 2, any_action({"add_rotate", "add_sharpen", "add_exposure", "add_stretch"})},
                 {"remove the steps", 3, [this] { rig_.session.document().set_cards("no steps", {}); }}});
}

void WindowMonkey::add_view_deeds() {
  const auto inspect = [this] { rig_.viewer.inspect(QPoint(below(30), below(30))); };
  const auto point = [this, canvas = &rig_.canvas()] {
    move_mouse(canvas, QPoint(below(canvas->width()), below(canvas->height())), Qt::NoButton);
  };
  deeds_.insert(
      deeds_.end(),
      {{"zoom", 6, any_action({"zoom_in", "zoom_in", "zoom_out", "fit", "actual_size"})},
       {"mode", 5, any_action({"show_frame", "show_result", "compare", "next_frame", "previous_frame"})},
       {"layers", 4, any_action({"stretch", "rejected", "frame_quality"})},
       {"show a frame", 2, on_any_row([this](int row) { rig_.viewer.show_frame(row); })},
       {"inspect", 2, inspect},
       {"point", 2, point}});
}

void WindowMonkey::add_other_deeds() {
  const auto recipe = rig_.folder / "kept.cairn";
  const auto pick_device = [this] {
    rig_.session.monitor().pick(std::array{"auto", "cpu", "cpu", "cuda:0"}.at(below(4)));
  };
  const auto save_recipe = [this, recipe, action = rig_.find<QAction>("save_recipe")] {
    if (action->isEnabled()) rig_.session.exporter().save_recipe_as(recipe, {});
  };
  const auto save_result = [this] {
    rig_.session.exporter().save_result({.path = rig_.folder / "stack.tif", .save = {.overwrite = true}});
  };
  deeds_.insert(
      deeds_.end(),
      {{"undo", 10, any_action({"undo"})},
       {"redo", 6, any_action({"redo"})},
       {"cancel", 3, any_action({"cancel_job"})},
       {"device", 3, pick_device},
       {"save the recipe", 1, save_recipe},
       {"open the recipe", 1, [recipe, opening = rig_.find<ui::Opening>()] { opening->open_recipe(recipe); }},
       {"save the result", 1, save_result}});
}

}  // namespace cairn::test
