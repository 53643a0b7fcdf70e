#include "ui/widgets/finish_page.hpp"

#include <QBoxLayout>
#include <QInputDialog>
#include <QJsonArray>
#include <QLabel>
#include <QMenu>
#include <QPushButton>
#include <cmath>
#include <numbers>

#include "core/image/maths.hpp"
#include "core/recipe/options.hpp"
#include "ui/session/preferences.hpp"
#include "ui/widgets/image_canvas.hpp"
#include "ui/widgets/parts.hpp"
#include "ui/widgets/step_card.hpp"

namespace cairn::ui {
namespace {

constexpr auto kPresetsKey = "presets";
constexpr auto kFinishesKey = "finish_automatically";

/// The menu that a step is listed in.
QString family_of(const Edit& edit) {
  using namespace step;
  if (moves_pixels(edit)) return FinishPage::tr("Size and turn");
  if (is_one_of<Morph, Reconstruction>(edit)) return FinishPage::tr("Morphology");
  if (is_one_of<Threshold, Otsu, FillHoles, MinSize, Colours, ScaleBar>(edit))
    return FinishPage::tr("Specimens");
  if (is_one_of<Grey, Balance, AutoBalance, Saturation, Degreen>(edit)) return FinishPage::tr("Colour");
  return is_one_of<Sharpen, Denoise>(edit) ? FinishPage::tr("Detail") : FinishPage::tr("Light");
}

}  // namespace

FinishPage::FinishPage(Session& session, Viewer& viewer, Preferences& preferences, ImageCanvas& canvas)
    : session_(session),
      viewer_(viewer),
      preferences_(preferences),
      canvas_(canvas),
      list_(make_column(4)),
      hint_(make_paragraph()),
      crop_(make_tool(tr("Crop"), "crop_tool", tr("Drag over the part of the picture to keep"))),
      straighten_(make_tool(tr("Straighten"), "straighten_tool",
                            tr("Drag along something that should be level or upright"))) {
  hint_->setObjectName("finish_hint");
  QPushButton* add_step = make_button(tr("Add a step"), "add_step");
  add_step->setMenu(make_add_menu());
  auto* menu = new QMenu(this);
  menu->setObjectName("presets_menu");
  connect(menu, &QMenu::aboutToShow, this, [this, menu] { fill_presets(menu); });
  QPushButton* presets = make_button(tr("Presets"), "presets", "link");
  presets->setMenu(menu);
  QBoxLayout* tools = make_row(6);
  for (QPushButton* button : {add_step, crop_, straighten_}) tools->addWidget(button, 1);

  QBoxLayout* layout = make_column(8, this);
  layout->setContentsMargins(15, 10, 12, 8);
  layout->addLayout(tools);
  layout->addWidget(hint_);
  layout->addLayout(list_);
  layout->addWidget(presets, 0, Qt::AlignLeft);
  layout->addStretch();

  if (const QJsonValue finishes = preferences.value(kFinishesKey); finishes.isBool())
    session.document().finishes = finishes.toBool();
  connect(&canvas, &ImageCanvas::drawn, this, [this](QPointF from, QPointF to) {
    crop_->isChecked() ? crop_to(from, to) : straighten(from, to);
  });
  connect(&canvas, &ImageCanvas::tool_dropped, this, [this] {
    crop_->setChecked(false);
    straighten_->setChecked(false);
    refresh();
  });
  connect(&session.document(), &Document::changed, this, &FinishPage::refresh);
  connect(&viewer, &Viewer::facts_changed, this, &FinishPage::refresh);
  connect(&viewer, &Viewer::changed, this, [this] {
    if (!viewer_.shows_all_steps() && canvas_.tool() != ImageCanvas::Tool::brush) canvas_.drop_tool();
  });
  refresh();
}

QMenu* FinishPage::make_add_menu() {
  auto* menu = new QMenu(this);
  std::map<QString, QMenu*> families;
  for (const Edit& kind : std::initializer_list<Edit>{step::Stretch{}, Grey{}, step::Sharpen{}, step::Crop{},
                                                      Morph{}, step::Otsu{}}) {
    QMenu* family = families[family_of(kind)] = menu->addMenu(family_of(kind));
    family->setToolTipsVisible(true);
  }
  for (const Edit& kind : every_edit()) {
    // Saving makes this one from the colours.
    if (kind == Edit(step::Colours{true})) continue;
    const Choice name = name_of(kind);
    QAction* action =
        families.at(family_of(kind))->addAction(display_text(std::string(name.label)), this, [this, kind] {
          add(kind);
        });
    action->setObjectName("add_" + display_text(std::string(name.word)));
    action->setToolTip(display_text(std::string(name.purpose)));
  }
  return menu;
}

void FinishPage::add(Edit edit) {
  const EditedFacts& facts = viewer_.facts();
  const auto width = static_cast<int>(std::max<std::int64_t>(facts.shape.width, 1));
  if (auto* crop = std::get_if<step::Crop>(&edit))
    *crop = {0, 0, width, static_cast<int>(std::max<std::int64_t>(facts.shape.height, 1))};
  if (auto* resize = std::get_if<step::Resize>(&edit)) resize->width = std::min(resize->width, width);
  if (auto* threshold = std::get_if<step::Threshold>(&edit)) threshold->level = facts.brightest / 4;
  Cards more = cards();
  open_ = add_card(more, edit);
  viewer_.set_mode(viewer_.mode() == Viewer::Mode::frame ? Viewer::Mode::result : viewer_.mode());
  session_.document().set_cards(tr("adding a step"), std::move(more));
}

QPushButton* FinishPage::make_tool(const QString& text, const char* name, const QString& tip) {
  QPushButton* button = make_button(text, name);
  button->setCheckable(true);
  button->setToolTip(tip);
  connect(button, &QPushButton::clicked, this, [this, button](bool taken) {
    viewer_.show_rejected(false);
    viewer_.set_mode(Viewer::Mode::result);
    canvas_.drop_tool();
    button->setChecked(taken);
    if (taken) canvas_.take_tool(button == crop_ ? ImageCanvas::Tool::rectangle : ImageCanvas::Tool::line);
    refresh();
  });
  return button;
}

void FinishPage::crop_to(QPointF from, QPointF to) {
  const QRect area = QRectF(from, to).normalized().toRect() & QRect({}, canvas_.viewport().image_size());
  if (area.width() < 2 || area.height() < 2) return;
  Cards all = cards();
  step::Crop crop{area.x(), area.y(), area.width(), area.height()};
  const auto last = std::ranges::find_if(all.rbegin(), all.rend(),
                                         [](const Card& card) { return card.on && moves_pixels(card.edit); });
  if (auto* earlier = last == all.rend() ? nullptr : std::get_if<step::Crop>(&last->edit)) {
    *earlier = {earlier->x + crop.x, earlier->y + crop.y, crop.width, crop.height};
  } else {
    add_card(all, crop);
  }
  session_.document().set_cards(tr("the crop"), std::move(all));
  canvas_.fit();
}

void FinishPage::straighten(QPointF from, QPointF to) {
  const double tilt =
      std::remainder(maths::atan2(to.y() - from.y(), to.x() - from.x()) * 180 / std::numbers::pi, 90);
  const double degrees = std::round(-100 * tilt) / 100;
  if (degrees == 0) return;
  Cards all = cards();
  // Turning twice would blur and trim twice.
  const auto moves = [](const Card& card) {
    return card.on && moves_pixels(card.edit) && !is_one_of<step::AutoCrop>(card.edit);
  };
  const auto last = std::ranges::find_if(all.rbegin(), all.rend(), moves);
  if (auto* earlier = last == all.rend() ? nullptr : std::get_if<step::Rotate>(&last->edit)) {
    earlier->degrees = std::round(100 * std::remainder(earlier->degrees + degrees, 360)) / 100;
  } else {
    add_card(all, step::Rotate{degrees});
  }
  if (last_card<step::AutoCrop>(all) < last_card<step::Rotate>(all)) add_card(all, step::AutoCrop{});
  session_.document().set_cards(tr("straightening"), std::move(all));
}

void FinishPage::fill_presets(QMenu* menu) {
  menu->clear();
  qDeleteAll(menu->findChildren<QMenu*>(Qt::FindDirectChildrenOnly));
  Document& document = session_.document();
  const auto add_item = [this](QMenu* to, const QString& text, const QString& name,
                               const std::function<void()>& act) {
    QAction* action = to->addAction(text, this, act);
    action->setObjectName(name);
    return action;
  };
  add_item(menu, tr("Cairn's own finish"), "own_finish",
           [&document] { document.set_cards(tr("the preset"), cards_of(document.own_finish())); });
  add_item(menu, tr("No steps"), "no_steps",
           [&document] { document.set_cards(tr("removing the steps"), {}); });
  const QStringList names = preferences_.value(kPresetsKey).toObject().keys();
  for (const QString& name : names)
    add_item(menu, plain_menu_text(name), "preset_" + name, [this, name] { apply_preset(name); });
  menu->addSeparator();
  add_item(menu, tr("Save these steps as…"), "save_preset", [this] {
    ask_for_preset_name();
  })->setEnabled(!session_.settings().edits.empty());
  QMenu* forget = menu->addMenu(tr("Forget"));
  forget->setEnabled(!names.isEmpty());
  for (const QString& name : names) {
    add_item(forget, plain_menu_text(name), "forget_" + name, [this, name] {
      QJsonObject presets = preferences_.value(kPresetsKey).toObject();
      presets.remove(name);
      preferences_.set(kPresetsKey, presets);
    });
  }
  QAction* finishes =
      add_item(menu, tr("Finish new pictures automatically"), kFinishesKey,
               [this, &document] { preferences_.set(kFinishesKey, document.finishes = !document.finishes); });
  finishes->setCheckable(true);
  finishes->setChecked(document.finishes);
}

void FinishPage::ask_for_preset_name() {
  auto* dialog = new QInputDialog(this);
  dialog->setWindowTitle(tr("Save preset"));
  dialog->setLabelText(tr("Name"));
  dialog->setAttribute(Qt::WA_DeleteOnClose);
  connect(dialog, &QInputDialog::textValueSelected, this, [this](const QString& typed) {
    QJsonObject presets = preferences_.value(kPresetsKey).toObject();
    const QString stem = typed.trimmed().isEmpty() ? tr("Preset") : typed.trimmed();
    QString name = stem;
    for (int number = 2; presets.contains(name); ++number) name = stem + ' ' + QString::number(number);
    QJsonArray steps;
    for (const Edit& edit : session_.settings().edits) steps << display_text(to_text(edit));
    presets.insert(name, steps);
    preferences_.set(kPresetsKey, presets);
    session_.log().add(Severity::note, tr("Saved the preset %1").arg(name));
  });
  dialog->open();
}

void FinishPage::apply_preset(const QString& name) {
  Cards steps;
  try {
    for (const QJsonValue step : preferences_.value(kPresetsKey)[name].toArray())
      steps.push_back({parse_edit(step.toString().toStdString())});
  } catch (const Error& error) {
    return session_.log().add(
        Severity::error, tr("The preset %1 cannot be used. %2").arg(name, display_text(error.message())));
  }
  session_.document().set_cards(tr("the preset"), std::move(steps));
}

StepCard* FinishPage::make_card(int place) {
  auto* card = new StepCard(cards().at(place), viewer_.facts());
  const auto change = [this](const QString& name, const std::function<void(Cards&)>& edit,
                             Document::Pace pace = Document::Pace::single) {
    Cards all = cards();
    edit(all);
    session_.document().set_cards(name, std::move(all), pace);
  };
  connect(card, &StepCard::edited, this, [=](const Card& changed, bool continuous) {
    change(
        tr("the change to %1").arg(display_text(std::string(name_of(changed.edit).label))),
        [&](Cards& all) { all.at(place) = changed; },
        continuous ? Document::Pace::continuous : Document::Pace::single);
  });
  connect(card, &StepCard::move_wanted, this, [=, this](int direction) {
    if (place + direction < 0 || place + direction >= std::ssize(cards())) return;
    open_ = place + direction;
    change(tr("moving a step"), [&](Cards& all) { std::swap(all.at(place), all.at(open_)); });
    refresh();
  });
  connect(card, &StepCard::removal_wanted, this, [=, this] {
    open_ = -1;
    change(tr("removing a step"), [&](Cards& all) { all.erase(all.begin() + place); });
  });
  connect(card, &StepCard::opening_wanted, this, [this, place] {
    open_ = open_ == place ? -1 : place;
    refresh();
  });
  return card;
}

void FinishPage::refresh() {
  const int count = static_cast<int>(cards().size());
  // A lone card has nothing to make room for.
  if (count == 1 && shown_.empty()) open_ = 0;
  for (int place = 0; place < std::max<int>(count, shown_.size()); ++place) {
    if (place == std::ssize(shown_)) shown_.push_back(nullptr);
    StepCard*& card = shown_[place];
    if (card != nullptr && (place >= count || !card->serves(cards()[place], viewer_.facts()))) {
      list_->removeWidget(card);
      card->hide();
      card->setObjectName({});
      // One of its buttons may be what asked for this.
      std::exchange(card, nullptr)->deleteLater();
    }
    if (place >= count) continue;
    if (card == nullptr) list_->insertWidget(place, card = make_card(place));
    card->show_card(cards()[place], viewer_.facts());
    card->set_open(place == open_);
    card->show();
  }
  shown_.resize(count);

  const bool volume = viewer_.source().axes.slices > 1 &&
                      std::ranges::any_of(session_.settings().edits, works_slice_by_slice);
  hint_->setText(crop_->isChecked()         ? crop_->toolTip() + '.'
                 : straighten_->isChecked() ? straighten_->toolTip() + '.'
                 : volume     ? tr("Flat shapes work on each slice by itself. A ball or a cube works in 3D.")
                 : count == 0 ? tr("No steps: the picture is as it was made.")
                              : QString());
  hint_->setVisible(!hint_->text().isEmpty());
}

}  // namespace cairn::ui
