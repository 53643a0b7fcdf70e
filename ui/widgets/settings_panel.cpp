#include "ui/widgets/settings_panel.hpp"

#include <QBoxLayout>
#include <QCheckBox>
#include <QComboBox>
#include <QLabel>

#include "ui/base/names.hpp"
#include "ui/widgets/parts.hpp"
#include "ui/widgets/radius_control.hpp"
#include "ui/widgets/scene_card.hpp"
#include "ui/widgets/stack_section.hpp"

namespace cairn::ui {

SettingsPanel::SettingsPanel(Session& session, Viewer* viewer)
    : session_(session),
      grey_(make_tick(tr("Greyscale"), "grey", tr("Turn the result grey"))),
      morphology_(
          make_tick(tr("Morphology"), "morphology", tr("Shrink, grow or pick out things by their size"))),
      operation_(make_choice_among("operation", choices_of<MorphOp>())),
      shape_(make_choice_among("shape", choices_of<Footprint>())),
      radius_(new RadiusControl),
      operation_hint_(make_paragraph()) {
  set_role(grey_, "heading");
  set_role(morphology_, "heading");
  auto* stack = new StackSection(session, viewer);
  QBoxLayout* layout = make_column(10, this);
  layout->setContentsMargins(15, 12, 12, 8);
  layout->addWidget(new SceneCard(session));
  layout->addSpacing(2);
  layout->addWidget(stack);
  layout->addWidget(make_rule(Qt::Horizontal));
  layout->addWidget(grey_);
  layout->addWidget(make_rule(Qt::Horizontal));
  layout->addWidget(morphology_);
  layout->addLayout(make_morphology_section());
  layout->addStretch();

  // Whoever changes a setting of the step wants to see it.
  const auto switch_on = [this] {
    const QSignalBlocker quiet(morphology_);
    morphology_->setChecked(true);
    apply_edits();
  };
  connect(operation_, &QComboBox::currentIndexChanged, this, switch_on);
  connect(shape_, &QComboBox::currentIndexChanged, this, switch_on);
  connect(radius_, &RadiusControl::adjusted, this, switch_on);
  connect(radius_, &RadiusControl::changed, this, &SettingsPanel::outline_footprint);
  connect(grey_, &QCheckBox::toggled, this, &SettingsPanel::apply_edits);
  connect(morphology_, &QCheckBox::toggled, this, &SettingsPanel::apply_edits);
  connect(&session.document(), &Document::edits_changed, this, &SettingsPanel::show_edits);
  connect(stack, &StackSection::calibration_wanted, this, &SettingsPanel::calibration_wanted);
  show_edits();
}

QLayout* SettingsPanel::make_morphology_section() {
  operation_->setAccessibleName(tr("Operation"));
  shape_->setAccessibleName(tr("Shape"));
  shape_->setToolTip(tr("The shape that the operation works with"));
  operation_hint_->setObjectName("operation_hint");
  auto* both = new QWidget;
  QBoxLayout* row = make_row(6, both);
  row->addWidget(operation_, 1);
  row->addWidget(shape_, 1);
  QGridLayout* form = make_form();
  add_row(form, tr("Operation"), both);
  add_row(form, tr("Radius"), radius_,
          tr("The shape's size. It is outlined on the picture while you adjust it."));
  add_wide(form, operation_hint_);
  return form;
}

Morph SettingsPanel::morph() const {
  return {static_cast<MorphOp>(operation_->currentData().toInt()),
          static_cast<Footprint>(shape_->currentData().toInt()), radius_->radius()};
}

std::vector<Edit> SettingsPanel::edits() const {
  std::vector<Edit> steps;
  if (grey_->isChecked()) steps.emplace_back(Grey{});
  if (morphology_->isChecked()) steps.emplace_back(morph());
  return steps;
}

void SettingsPanel::apply_edits() {
  session_.document().set_edits(edits());
  outline_footprint();
}

void SettingsPanel::show_edits() {
  const std::array quiet{QSignalBlocker(grey_), QSignalBlocker(morphology_), QSignalBlocker(operation_),
                         QSignalBlocker(shape_)};
  const std::vector<Edit>& wanted = session_.settings().edits;
  grey_->setChecked(std::ranges::count(wanted, Edit(Grey{})) > 0);
  morphology_->setChecked(false);
  QStringList steps;
  for (const Edit& edit : wanted) {
    steps << display_text(to_text(edit));
    const auto* step = std::get_if<Morph>(&edit);
    if (step == nullptr) continue;
    morphology_->setChecked(true);
    operation_->setCurrentIndex(operation_->findData(static_cast<int>(step->op)));
    shape_->setCurrentIndex(shape_->findData(static_cast<int>(step->footprint)));
    radius_->show_radius(step->radius);
  }
  operation_->setToolTip(purpose_of(morph().op));
  operation_hint_->setText(
      wanted == edits()
          ? purpose_of(morph().op)
          : tr("The recipe's steps are %1. A change here replaces them.").arg(steps.join(", ")));
  operation_hint_->setVisible(morphology_->isChecked());
  outline_footprint();
}

void SettingsPanel::outline_footprint() {
  emit footprint_changed(morphology_->isChecked() && radius_->adjusting() ? std::optional(morph())
                                                                          : std::nullopt);
}

}  // namespace cairn::ui
