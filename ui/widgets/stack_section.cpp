#include "ui/widgets/stack_section.hpp"

#include <QBoxLayout>
#include <QCheckBox>
#include <QComboBox>
#include <QLabel>
#include <QMenu>
#include <QPushButton>
#include <QScopedValueRollback>

#include "ui/names.hpp"
#include "ui/widgets/parts.hpp"
#include "ui/widgets/value_slider.hpp"

namespace cairn::ui {
namespace {

constexpr ValueSlider::Range kThresholds{0.1, 8, kMaxThreshold, 1};
constexpr std::array kMethodOrder{
    StackMethod::mean,   StackMethod::sum, StackMethod::robust, StackMethod::median, StackMethod::sigma,
    StackMethod::winsor, StackMethod::max, StackMethod::min,    StackMethod::stddev, StackMethod::focus};

void add_item(QComboBox* choice, const Wording& wording) {
  choice->addItem(wording.name);
  choice->setItemData(choice->count() - 1, wording.purpose, Qt::ToolTipRole);
}

}  // namespace

StackSection::StackSection(Session& session, Viewer* viewer) : session_(session), viewer_(viewer) {
  QGridLayout* main = make_form();
  main->addWidget(make_label(tr("Stack"), "heading"), 0, 0, 1, 2);
  auto* details = new QWidget;
  QGridLayout* more = make_form();
  details->setLayout(more);
  details->hide();
  add_method(main);
  add_thresholds(main, more);
  add_alignment(main);
  add_axis(main);
  add_matching(more);
  add_reference(more);
  add_selection(more);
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

  connect(&session, &Session::state_changed, this, &StackSection::refresh);
  connect(&session, &Session::result_changed, this, &StackSection::refresh);
  connect(&session.scanner(), &FrameScanner::finished, this, &StackSection::refresh);
  refresh();
}

void StackSection::refresh() {
  const QScopedValueRollback guard(refreshing_, true);
  for (const auto& follow : followers_) follow();
}

template <class Enum>
void StackSection::bind(QComboBox* choice, Enum Recipe::*member, const QString& name,
                        std::optional<Setting> setting) {
  connect(choice, &QComboBox::currentIndexChanged, this, [this, member, name, setting](int index) {
    if (refreshing_) return;
    session_.change(
        name, [&](Recipe& recipe) { recipe.*member = static_cast<Enum>(index); }, setting);
  });
  followers_.emplace_back(
      [this, choice, member] { choice->setCurrentIndex(static_cast<int>(session_.settings().*member)); });
}

void StackSection::show_while(const QList<QWidget*>& widgets, std::function<bool()> wanted) {
  followers_.emplace_back([widgets, wanted = std::move(wanted)] {
    const bool shown = wanted();
    for (QWidget* widget : widgets) widget->setVisible(shown);
  });
}

void StackSection::add_method(QGridLayout* form) {
  QComboBox* method = make_choice("method", {});
  for (const StackMethod offered : kMethodOrder) add_item(method, word(offered));
  QLabel* purpose = make_paragraph();
  purpose->setObjectName("method_purpose");
  add_row(form, tr("Method"), method, tr("How each pixel's samples become one value"));
  add_wide(form, purpose);
  connect(method, &QComboBox::currentIndexChanged, this, [this](int index) {
    if (!refreshing_) session_.set_method(kMethodOrder.at(index));
  });
  followers_.emplace_back([this, method, purpose] {
    const StackMethod used = session_.settings().method;
    method->setCurrentIndex(static_cast<int>(std::ranges::find(kMethodOrder, used) - kMethodOrder.begin()));
    purpose->setText(word(used).purpose);
  });
}

void StackSection::add_thresholds(QGridLayout* form, QGridLayout* more) {
  const auto rejecting = [this] { return rejects(session_.settings().method); };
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
      session_.change(tr("the threshold"), edit, Setting::threshold, Session::Pace::continuous);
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
    if (!ticked) session_.change(tr("joining the thresholds"), join, Setting::threshold);
    refresh();
  });
  auto* grow = new ValueSlider("grow", {0, 20, kMaxGrow}, tr(" px"));
  QLabel* label =
      add_row(more, tr("Grow"), grow,
              tr("Widens what is rejected, so that a trail's wings and a passer-by's edges go too"));
  show_while({separate, label, grow}, rejecting);
  connect(grow, &ValueSlider::edited, this, [this](double radius) {
    session_.change(
        tr("growing"), [&](Recipe& recipe) { recipe.rejection.grow = qRound(radius); }, Setting::grow,
        Session::Pace::continuous);
  });
  followers_.emplace_back([this, separate, grow, apart] {
    separate->setChecked(apart());
    grow->show_value(session_.settings().rejection.grow);
  });
}

void StackSection::add_alignment(QGridLayout* form) {
  QComboBox* align = make_choice("align", {});
  for (std::size_t way = 0; way < kAlignmentNames.size(); ++way)
    add_item(align, word(static_cast<Alignment>(way)));
  add_row(form, tr("Align"), align, tr("How the frames are brought onto each other"));
  bind(align, &Recipe::align, tr("the alignment"), Setting::align);
  followers_.emplace_back([this, align] {
    const Recipe& settings = session_.settings();
    const bool still =
        settings.scene == Scene::moving_subjects && !settings.set_by_user.contains(Setting::align);
    align->setItemText(
        0, still && settings.align == Alignment::none ? tr("None needed") : word(Alignment::none).name);
    const auto& found = session_.findings().alignment;
    const bool known = settings.align == Alignment::automatic && found && session_.result().image;
    align->setItemText(
        1, known ? tr("Automatic: %1").arg(word(*found).name.toLower()) : word(Alignment::automatic).name);
  });
}

void StackSection::add_axis(QGridLayout* form) {
  QComboBox* along = make_choice("along", {tr("Slices (z)"), tr("Time (t)")});
  QLabel* label = add_row(form, tr("Along"), along, tr("The axis to combine. The other one stays."));
  QLabel* hint = make_paragraph(tr("The preview shows the first stack. The saved file holds them all."));
  add_wide(form, hint);
  show_while({label, along, hint}, [this] { return session_.frames().has_two_axes(); });
  connect(along, &QComboBox::currentIndexChanged, this, [this](int index) {
    if (!refreshing_) session_.set_along(index == 0 ? Along::automatic : Along::t);
  });
  followers_.emplace_back(
      [this, along] { along->setCurrentIndex(session_.settings().along == Along::t ? 1 : 0); });
}

void StackSection::add_matching(QGridLayout* form) {
  QComboBox* normalize =
      make_choice("normalize", {tr("As they are"), tr("Match by adding"), tr("Match by scaling")});
  add_row(
      form, tr("Levels"), normalize,
      tr("Brings each frame to the reference's brightness: by adding for sky glow, by scaling for exposure"));
  bind(normalize, &Recipe::normalize, tr("matching levels"), Setting::normalize);
  QComboBox* weight = make_choice("weight", {tr("Equal"), tr("By noise")});
  add_row(form, tr("Weights"), weight, tr("By noise, cleaner frames count for more"));
  bind(weight, &Recipe::weight, tr("the weights"), Setting::weight);
}

void StackSection::add_reference(QGridLayout* form) {
  enum Item { kAutomatic, kSelected, kChosen };
  QComboBox* reference = make_choice("reference", {{}, tr("The selected frame")});
  add_row(form, tr("Reference"), reference, tr("The frame whose framing and brightness the result takes"));
  connect(reference, &QComboBox::activated, this, [this](int item) {
    const int row = viewer_ == nullptr ? -1 : viewer_->current_row();
    if (item == kAutomatic) session_.set_reference(-1);
    if (item == kSelected && row >= 0) session_.set_reference(row);
    if (item == kSelected && row < 0)
      session_.log().add(Severity::note, tr("Select a frame in the list first."));
    refresh();
  });
  followers_.emplace_back([this, reference] {
    const auto name_of = [this](const std::optional<FrameKey>& key) {
      const int row = key ? session_.frames().row_of({key->path, key->page}) : -1;
      return row < 0 ? QString() : session_.frames().at(row).name();
    };
    const auto& chosen = session_.settings().reference;
    const QString found = chosen ? QString() : name_of(session_.findings().reference);
    reference->setItemText(kAutomatic, found.isEmpty() ? tr("Automatic") : tr("Automatic: %1").arg(found));
    if (!chosen) reference->removeItem(kChosen);
    if (chosen && reference->count() == kChosen) reference->addItem({});
    if (chosen) reference->setItemText(kChosen, name_of(chosen));
    reference->setCurrentIndex(chosen ? kChosen : kAutomatic);
  });
}

void StackSection::add_selection(QGridLayout* form) {
  QComboBox* crop = make_choice("crop", {tr("None"), tr("To what all cover")});
  add_row(form, tr("Crop"), crop, tr("Trims the edges that only some of the aligned frames reach"));
  bind(crop, &Recipe::crop, tr("the crop"), Setting::crop);
  auto* keep = new ValueSlider("keep_best", {1, 100, 100}, tr(" %"));
  add_row(form, tr("Keep best"), keep, tr("Stacks only this share of the frames, the sharpest first"));
  connect(keep, &ValueSlider::edited, this, [this](double percent) {
    session_.change(
        tr("keeping the best"), [&](Recipe& recipe) { recipe.keep_best = percent; }, {},
        Session::Pace::continuous);
  });
  followers_.emplace_back([this, keep] { keep->show_value(session_.settings().keep_best); });
}

void StackSection::add_calibration(QGridLayout* form) {
  QComboBox* sensor =
      make_choice("debayer", {tr("As the file says"), tr("Keep the mosaic"), "RGGB", "BGGR", "GRBG", "GBRG"});
  add_row(form, tr("Sensor"), sensor,
          tr("The colour filter of raw frames, if their files lack it or have it wrong"));
  bind(sensor, &Recipe::debayer, tr("the sensor"), {});

  auto* menu = new QMenu(this);
  menu->setToolTipsVisible(true);
  for (const Role group : std::span(kRoles).subspan(1)) {
    menu->addAction(word(group).name + "…", this, [this, group] { emit calibration_wanted(group); })
        ->setToolTip(word(group).purpose);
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
    for (const Role group : std::span(kRoles).subspan(1)) {
      const int count = session_.frames().count(group);
      if (count > 0) counts << tr("%1: %2").arg(word(group).name).arg(count);
    }
    summary->setText(counts.join(" · "));
    summary->setVisible(!counts.isEmpty());
  });
}

}  // namespace cairn::ui
