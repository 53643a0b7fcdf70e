#include "ui/widgets/stack_section.hpp"

#include <QBoxLayout>
#include <QCheckBox>
#include <QComboBox>
#include <QLabel>
#include <QMenu>
#include <QPushButton>
#include <QScopedValueRollback>

#include "core/recipe/compatibility.hpp"
#include "ui/base/names.hpp"
#include "ui/widgets/parts.hpp"
#include "ui/widgets/value_slider.hpp"

namespace cairn::ui {
namespace {

constexpr ValueSlider::Range kThresholds{0.1, 8, kMaxThreshold, 1};
const Output kNoOutput;

}  // namespace

StackSection::StackSection(Session& session, Viewer* viewer)
    : session_(session), viewer_(viewer), options_(options_of(session.settings(), kNoOutput)) {
  QGridLayout* main = make_form();
  auto* details = new QWidget;
  QGridLayout* more = make_form();
  details->setLayout(more);
  details->hide();
  add_series(main);
  add_axis(main);
  add_method(main);
  add_thresholds(main, more);
  add_alignment(main);
  add_drizzle(main);
  for (const Option& option : options_) {
    if (!option.label.empty() && !shown_.contains(option.key)) add_option(more, option.key);
  }
  add_reference(more);
  add_calibration(more);

  QPushButton* toggle = make_button(tr("More: calibration, weights, crop"), "more", "link");
  toggle->setCheckable(true);
  connect(toggle, &QPushButton::toggled, details, [toggle, details](bool open) {
    toggle->setText(open ? tr("Fewer settings") : tr("More: calibration, weights, crop"));
    details->setVisible(open);
  });
  QBoxLayout* layout = make_column(8, this);
  layout->addLayout(main);
  layout->addWidget(toggle, 0, Qt::AlignLeft);
  layout->addWidget(details);

  connect(&session.document(), &Document::changed, this, &StackSection::refresh);
  connect(&session.scheduler(), &Scheduler::result_changed, this, &StackSection::refresh);
  connect(&session.scanner(), &FrameScanner::finished, this, &StackSection::refresh);
  refresh();
}

bool StackSection::stacks() const {
  return session_.settings().along != Along::none && !session_.document().is_single_image();
}

void StackSection::refresh() {
  const QScopedValueRollback guard(refreshing_, true);
  for (const auto& follow : followers_) follow();
}

QWidget* StackSection::add_option(QGridLayout* form, std::string_view key,
                                  const std::function<bool()>& serves) {
  shown_.insert(key);
  const auto option = std::ranges::find(options_, key, &Option::key);
  const Value& value = option->value;
  const std::string name(key);
  const QString label = display_text(std::string(option->label));
  const auto set = [=, this](std::string_view text, Document::Pace pace) {
    if (refreshing_) return;
    const auto edit = [&](Recipe& recipe) {
      Output unused;
      options_of(recipe, unused)[option - options_.begin()].value.set(text);
    };
    session_.document().change(tr("the change to %1").arg(label), edit, option->setting, pace);
  };
  QWidget* control = nullptr;
  if (value.form == Value::Form::number) {
    const ValueSlider::Range range{1.0 * value.lowest, 1.0 * value.usual, 1.0 * value.highest};
    auto* slider = new ValueSlider(display_text(name), range, ' ' + display_text(std::string(value.unit)));
    connect(slider, &ValueSlider::edited, this,
            [set](double number) { set(std::to_string(qRound(number)), Document::Pace::continuous); });
    followers_.emplace_back(
        [slider, &value] { slider->show_value(display_text(value.get()[0]).toDouble()); });
    control = slider;
  } else {
    static const std::vector<Choice> kFlag{{"false", "No"}, {"true", "Yes"}};
    const std::vector<Choice>& choices = value.form == Value::Form::flag ? kFlag : value.choices;
    QComboBox* box = make_choice_among(name.c_str(), choices);
    connect(box, &QComboBox::currentIndexChanged, this,
            [=, &choices] { set(choices.at(box->currentData().toInt()).word, Document::Pace::single); });
    followers_.emplace_back([box, &choices, &value] {
      const auto place = std::ranges::find(choices, value.get()[0], &Choice::word) - choices.begin();
      box->setCurrentIndex(box->findData(static_cast<int>(place)));
    });
    control = box;
  }
  show_while({add_row(form, label, control, display_text(std::string(option->help))), control}, [this, option,
                                                                                                 serves] {
    if (serves && !serves()) return false;
    const bool combines = option->stage == PipelineStage::integrate || option->stage == PipelineStage::level;
    const bool compares = option->stage != PipelineStage::catalog;
    return (option->suits == nullptr || option->suits(session_.settings().method)) &&
           !(combines && !stacks()) && !(compares && session_.document().is_single_image());
  });
  return control;
}

void StackSection::show_while(const QList<QWidget*>& widgets, std::function<bool()> wanted) {
  followers_.emplace_back([widgets, wanted = std::move(wanted)] {
    const bool shown = wanted();
    for (QWidget* widget : widgets) widget->setVisible(shown);
  });
}

void StackSection::add_method(QGridLayout* form) {
  add_option(form, "method");
  QLabel* purpose = make_paragraph();
  purpose->setObjectName("method_purpose");
  add_wide(form, purpose);
  show_while({purpose}, [this] { return stacks(); });
  followers_.emplace_back([this, purpose] { purpose->setText(purpose_of(session_.settings().method)); });
}

void StackSection::add_thresholds(QGridLayout* form, QGridLayout* more) {
  const auto rejecting = [this] { return stacks() && rejects(session_.settings().method); };
  const auto apart = [this] {
    const Rejection& rejection = session_.settings().rejection;
    return thresholds_apart_ || rejection.low != rejection.high;
  };
  const auto add = [&](const char* name, const QString& label, const QString& tip, bool low, bool high) {
    auto* slider = new ValueSlider(name, kThresholds);
    show_while({add_row(form, label, slider, tip), slider},
               [=] { return rejecting() && apart() == (low != high); });
    connect(slider, &ValueSlider::edited, this, [this, low, high](double value) {
      // Or the two sliders would become one as they pass each other.
      thresholds_apart_ = low != high;
      const auto edit = [&](Recipe& recipe) {
        if (low) recipe.rejection.low = value;
        if (high) recipe.rejection.high = value;
      };
      session_.document().change(tr("the threshold"), edit, Setting::threshold, Document::Pace::continuous);
    });
    followers_.emplace_back([this, slider, high] {
      const Rejection& rejection = session_.settings().rejection;
      slider->show_value(high ? rejection.high : rejection.low);
    });
  };
  add("threshold", tr("Threshold"),
      tr("How far a sample may differ before it is rejected. Lower rejects more."), true, true);
  add("low", tr("Low"), tr("The threshold for samples that are too dark. Lower rejects more."), true, false);
  add("high", tr("High"), tr("The threshold for samples that are too bright. Lower rejects more."), false,
      true);

  QCheckBox* separate = make_tick(tr("Separate low and high thresholds"), "separate_thresholds",
                                  tr("For instance, to be strict with bright trails only"));
  add_wide(more, separate);
  connect(separate, &QCheckBox::clicked, this, [this](bool ticked) {
    thresholds_apart_ = ticked;
    const auto join = [](Recipe& recipe) { recipe.rejection.low = recipe.rejection.high; };
    if (!ticked) session_.document().change(tr("joining the thresholds"), join, Setting::threshold);
    refresh();
  });
  show_while({separate}, rejecting);
  followers_.emplace_back([separate, apart] { separate->setChecked(apart()); });
}

void StackSection::add_alignment(QGridLayout* form) {
  auto* align = static_cast<QComboBox*>(add_option(form, "align"));
  followers_.emplace_back([this, align] {
    const Recipe& settings = session_.settings();
    const bool still =
        settings.scene == Scene::moving_subjects && !settings.set_by_user.contains(Setting::align);
    align->setItemText(
        align->findData(static_cast<int>(Alignment::none)),
        still && settings.align == Alignment::none ? tr("None needed") : label_of(Alignment::none));
    const auto& found = session_.scheduler().findings().alignment;
    const bool known = settings.align == Alignment::automatic && found && session_.result().image;
    align->setItemText(
        align->findData(static_cast<int>(Alignment::automatic)),
        known ? tr("Automatic: %1").arg(label_of(*found).toLower()) : label_of(Alignment::automatic));
  });
}

void StackSection::add_drizzle(QGridLayout* form) {
  constexpr std::array kScales{0.0, 1.0, 1.5, 2.0, 3.0};
  QComboBox* scale = make_choice("drizzle", {tr("Off"), tr("1 ×"), tr("1.5 ×"), tr("2 ×"), tr("3 ×")});
  show_while({add_row(form, tr("Drizzle"), scale,
                      tr("Finer detail from many dithered frames with very small stars")),
              scale},
             [this] {
               const Recipe& settings = session_.settings();
               const bool of_sky = settings.scene == Scene::night_sky || settings.align == Alignment::stars;
               return settings.drizzle != 0 || (stacks() && of_sky && can_drizzle(settings));
             });
  connect(scale, &QComboBox::currentIndexChanged, this, [=, this](int index) {
    if (refreshing_) return;
    session_.document().change(tr("drizzle"), [&](Recipe& recipe) { recipe.drizzle = kScales.at(index); });
  });
  auto* drop = new ValueSlider("drop", {0.1, 1, 1, 2});
  show_while({add_row(form, tr("Drop"), drop, tr("Smaller drops are sharper, and need more frames")), drop},
             [this] { return session_.settings().drizzle != 0; });
  connect(drop, &ValueSlider::edited, this, [this](double value) {
    const auto edit = [&](Recipe& recipe) { recipe.drop = value; };
    session_.document().change(tr("the drop"), edit, {}, Document::Pace::continuous);
  });
  followers_.emplace_back([=, this] {
    scale->setCurrentIndex(
        static_cast<int>(std::ranges::lower_bound(kScales, session_.settings().drizzle) - kScales.begin()));
    drop->show_value(session_.settings().drop);
  });
}

void StackSection::add_series(QGridLayout* form) {
  const auto count = [this] { return session_.document().series_of(session_.document().shown_group()); };
  auto* slider = static_cast<ValueSlider*>(add_option(form, "series", [count] { return count() > 1; }));
  followers_.emplace_back([slider, count] { slider->set_most(count()); });
}

void StackSection::add_axis(QGridLayout* form) {
  constexpr std::array kAxes{Along::automatic, Along::t, Along::none};
  QComboBox* along = make_choice("along", {{}, tr("Time (t)"), tr("Nothing: keep every frame")});
  QLabel* label = add_row(
      form, tr("Combine"), along,
      tr("The axis to combine. The other one stays. Frames that are kept can be aligned and finished."));
  const auto paged = [this] { return steps_along_axis() > 1; };
  show_while({label, along}, paged);
  connect(along, &QComboBox::currentIndexChanged, this, [=, this](int index) {
    if (refreshing_) return;
    session_.document().change(tr("the axis"), [&](Recipe& recipe) {
      recipe.along = kAxes.at(index);
      recipe.frames.reset();
    });
  });
  followers_.emplace_back([=, this] {
    const bool two = session_.frames().has_two_axes();
    const Along chosen = session_.settings().along;
    along->setItemText(0, two ? tr("Slices (z)") : tr("All frames"));
    offer_item(along, 1, two);
    along->setCurrentIndex(chosen == Along::none ? 2 : chosen == Along::t && two ? 1 : 0);
  });

  for (const auto end : {&FrameRange::first, &FrameRange::last}) {
    const bool first = end == &FrameRange::first;
    auto* slider = new ValueSlider(first ? "first_frame" : "last_frame", {1, 1, 1});
    show_while({add_row(form, first ? tr("From") : tr("To"), slider,
                        tr("The slices or frames to use. Slices count at every time point.")),
                slider},
               paged);
    const auto range = [this] {
      return session_.settings().frames.value_or(FrameRange{1, steps_along_axis()});
    };
    connect(slider, &ValueSlider::edited, this, [=, this](double value) {
      FrameRange moved = range();
      moved.*end = qRound(value);
      if (moved.first > moved.last) moved = {moved.*end, moved.*end};
      const auto edit = [&](Recipe& recipe) {
        recipe.frames = moved == FrameRange{1, steps_along_axis()} ? std::nullopt : std::optional(moved);
      };
      session_.document().change(tr("the range of frames"), edit, {}, Document::Pace::continuous);
    });
    followers_.emplace_back([=, this] {
      slider->set_most(steps_along_axis());
      slider->show_value(range().*end);
    });
  }
}

int StackSection::steps_along_axis() const {
  const auto rows = session_.frames().rows();
  const auto light = std::ranges::find_if(rows, &Row::is_light);
  if (light == rows.end()) return 1;
  const Axes& axes = light->axes;
  const Along along = session_.settings().along;
  const bool timed = axes.slices == 1 || (axes.times > 1 && (along == Along::t || along == Along::none));
  return static_cast<int>(timed ? axes.times : axes.slices);
}

void StackSection::add_reference(QGridLayout* form) {
  enum Item { kAutomatic, kSelected, kChosen };
  QComboBox* reference = make_choice("reference", {{}, tr("The selected frame")});
  add_row(form, tr("Reference"), reference, tr("The frame whose framing and brightness the result takes"));
  connect(reference, &QComboBox::activated, this, [this](int item) {
    const int row = viewer_ == nullptr ? -1 : viewer_->current_row();
    if (item == kAutomatic) session_.document().set_reference(-1);
    if (item == kSelected && row >= 0) session_.document().set_reference(row);
    if (item == kSelected && row < 0)
      session_.log().add(Severity::note, tr("Select a frame in the list first."));
    refresh();
  });
  followers_.emplace_back([this, reference] {
    const auto name_of = [this](const std::optional<FrameKey>& key) {
      const int row = key ? session_.frames().row_of(*key) : -1;
      return row < 0 ? QString() : session_.frames().at(row).name();
    };
    const auto& chosen = session_.settings().reference;
    const QString found = chosen ? QString() : name_of(session_.scheduler().findings().reference);
    reference->setItemText(kAutomatic, found.isEmpty() ? tr("Automatic") : tr("Automatic: %1").arg(found));
    if (!chosen) reference->removeItem(kChosen);
    if (chosen && reference->count() == kChosen) reference->addItem({});
    if (chosen) reference->setItemText(kChosen, name_of(chosen));
    reference->setCurrentIndex(chosen ? kChosen : kAutomatic);
  });
}

void StackSection::add_calibration(QGridLayout* form) {
  auto* menu = new QMenu(this);
  menu->setToolTipsVisible(true);
  for (const Role group : kCalibrationRoles) {
    menu->addAction(label_of(group) + "…", this, [this, group] { emit calibration_wanted(group); })
        ->setToolTip(purpose_of(group));
  }
  QPushButton* add = make_button(tr("Add darks, flats, bias…"), "add_calibration");
  add->setMenu(menu);
  add_row(form, tr("Calibration"), add,
          tr("Dropped calibration frames sort themselves, by header or folder name"));
  QLabel* summary = make_paragraph();
  summary->setObjectName("calibration");
  add_wide(form, summary);
  followers_.emplace_back([this, summary] {
    QStringList counts;
    for (const Role group : kCalibrationRoles) {
      const int count = session_.frames().count(group);
      if (count > 0) counts << tr("%1: %2").arg(label_of(group)).arg(count);
    }
    summary->setText(counts.join(" · "));
    summary->setVisible(!counts.isEmpty());
  });
}

}  // namespace cairn::ui
