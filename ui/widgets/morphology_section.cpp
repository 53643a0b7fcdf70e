#include "ui/widgets/morphology_section.hpp"

#include <QBoxLayout>
#include <QCheckBox>
#include <QComboBox>
#include <QLabel>

#include "ui/base/names.hpp"
#include "ui/widgets/parts.hpp"
#include "ui/widgets/radius_control.hpp"

namespace cairn::ui {

MorphologySection::MorphologySection(Session& session, Viewer& viewer)
    : session_(session),
      viewer_(viewer),
      grey_(make_tick(tr("Greyscale"), "grey", tr("Turn the result grey"))),
      morphology_(
          make_tick(tr("Morphology"), "morphology", tr("Shrink, grow or pick out things by their size"))),
      operation_(make_choice_among("operation", choices_of<MorphOp>())),
      shape_(make_choice_among("shape", choices_of<Footprint>())),
      radius_(new RadiusControl),
      hint_(make_paragraph()) {
  operation_->setAccessibleName(tr("Operation"));
  shape_->setAccessibleName(tr("Shape"));
  shape_->setToolTip(tr("The shape that the operation works with"));
  hint_->setObjectName("operation_hint");
  QBoxLayout* ticks = make_row(6);
  QBoxLayout* choices = make_row(6);
  for (QCheckBox* tick : {grey_, morphology_}) {
    set_role(tick, "heading");
    ticks->addWidget(tick, 1);
  }
  choices->addWidget(operation_, 1);
  choices->addWidget(shape_, 1);
  QGridLayout* form = make_form();
  form->setColumnMinimumWidth(0, 0);
  form->setVerticalSpacing(0);
  add_row(form, tr("Radius"), radius_,
          tr("The shape's size. It is outlined on the picture while you adjust it."));
  QBoxLayout* layout = make_column(6, this);
  layout->setContentsMargins(15, 0, 12, 8);
  layout->addWidget(make_rule(Qt::Horizontal));
  layout->addSpacing(2);
  layout->addLayout(ticks);
  layout->addLayout(choices);
  layout->addLayout(form);
  layout->addWidget(hint_);

  const Cards& cards = session.document().state().cards;
  // Whoever changes a setting of the step wants to see it.
  const auto switch_on = [this, &cards](Document::Pace pace) {
    apply(last_card<Morph>(cards), morph(), true, pace);
  };
  connect(operation_, &QComboBox::currentIndexChanged, this, [=] { switch_on(Document::Pace::single); });
  connect(shape_, &QComboBox::currentIndexChanged, this, [=] { switch_on(Document::Pace::single); });
  connect(radius_, &RadiusControl::adjusted, this, [=] { switch_on(Document::Pace::continuous); });
  connect(radius_, &RadiusControl::changed, this, &MorphologySection::outline_footprint);
  connect(grey_, &QCheckBox::toggled, this,
          [this, &cards](bool on) { apply(last_card<Grey>(cards), Grey{}, on, Document::Pace::single); });
  connect(morphology_, &QCheckBox::toggled, this,
          [this, &cards](bool on) { apply(last_card<Morph>(cards), morph(), on, Document::Pace::single); });
  connect(&session.document(), &Document::edits_changed, this, &MorphologySection::show_edits);
  connect(&viewer, &Viewer::facts_changed, this, &MorphologySection::show_edits);
  connect(&viewer, &Viewer::changed, this, &MorphologySection::show_edits);
  show_edits();
}

Morph MorphologySection::morph() const {
  const auto footprint = static_cast<Footprint>(shape_->currentData().toInt());
  return {static_cast<MorphOp>(operation_->currentData().toInt()), footprint,
          std::min(radius_->radius(), is_solid(footprint) ? kMaxSolidRadius : kMaxRadius)};
}

void MorphologySection::apply(int place, const Edit& edit, bool wanted, Document::Pace pace) {
  Cards cards = session_.document().state().cards;
  if (place < 0 && wanted) add_card(cards, edit);
  if (place >= 0 && wanted) cards[place] = {edit};
  if (place >= 0 && !wanted) cards.erase(cards.begin() + place);
  session_.document().set_cards(pace == Document::Pace::continuous ? tr("the morphology") : tr("the edit"),
                                std::move(cards), pace);
  outline_footprint();
}

void MorphologySection::show_edits() {
  const std::array quiet{QSignalBlocker(grey_), QSignalBlocker(morphology_), QSignalBlocker(operation_),
                         QSignalBlocker(shape_)};
  const Cards& cards = session_.document().state().cards;
  const int grey = last_card<Grey>(cards);
  const int last = last_card<Morph>(cards);
  grey_->setChecked(grey >= 0 && cards[grey].on);
  morphology_->setChecked(last >= 0 && cards[last].on);
  if (last >= 0) {
    const Morph& step = std::get<Morph>(cards[last].edit);
    operation_->setCurrentIndex(operation_->findData(static_cast<int>(step.op)));
    shape_->setCurrentIndex(shape_->findData(static_cast<int>(step.footprint)));
    radius_->show_radius(step.radius);
  }
  const bool volume = viewer_.source().series && viewer_.source().axes.slices > 1;
  for (int item = 0; item < shape_->count(); ++item)
    offer_item(shape_, item, volume || !is_solid(static_cast<Footprint>(shape_->itemData(item).toInt())));
  // What is left from a volume would make the next click an error.
  if (last < 0 && !volume && is_solid(morph().footprint)) shape_->setCurrentIndex(0);

  operation_->setToolTip(purpose_of(morph().op));
  QString hint = purpose_of(morph().op);
  if (const auto pixel = viewer_.facts().micrometres_per_pixel)
    hint += ' ' + tr("The radius is %1.").arg(display_text(step::describe_length(*pixel * morph().radius)));
  if (volume && !is_solid(morph().footprint)) hint += ' ' + tr("Each slice by itself.");
  hint_->setText(hint);
  hint_->setVisible(morphology_->isChecked());
  outline_footprint();
}

void MorphologySection::outline_footprint() {
  Morph outline = morph();
  if (is_solid(outline.footprint))
    outline.footprint = outline.footprint == Footprint::cube ? Footprint::square : Footprint::disc;
  emit footprint_changed(morphology_->isChecked() && radius_->adjusting() ? std::optional(outline)
                                                                          : std::nullopt);
}

}  // namespace cairn::ui
