#include "ui/widgets/step_card.hpp"

#include <QBoxLayout>
#include <QCheckBox>
#include <QComboBox>
#include <QLabel>
#include <QPushButton>
#include <cmath>

#include "core/image/maths.hpp"
#include "core/recipe/options.hpp"
#include "ui/base/text.hpp"
#include "ui/widgets/parts.hpp"
#include "ui/widgets/value_slider.hpp"

namespace cairn::ui {
namespace {

/// For numbers in the file's own units.
ValueSlider::Range stored_range(double full_scale, double usual_most) {
  return {0, std::min(usual_most, 1e6), 1e9, full_scale <= 1 ? 4 : 0, -1e9};
}

ValueSlider::Range range_of(const std::string& key, const Value& value, const EditedFacts& facts) {
  if (key == "level") return stored_range(facts.full_scale, facts.brightest);
  if (const auto& dial = value.dial)
    return {dial->from, dial->to, dial->highest, key == "black" || key == "white" ? 3 : 2, dial->lowest};
  const double usual = key == "radius" ? 50 : key == "pixels" ? 1000 : facts.source_side;
  return {1.0 * value.lowest, std::min<double>(usual, value.highest), 1.0 * value.highest};
}

QString text_of(std::string_view text) {
  return display_text(std::string(text));
}

}  // namespace

StepCard::StepCard(const Card& card, const EditedFacts& facts)
    : card_(card),
      facts_(facts),
      made_for_(facts),
      on_(make_tick({}, "step_on", tr("Switch this step on or off"))),
      body_(new QWidget) {
  const Choice name = name_of(card.edit);
  setObjectName("card_" + text_of(name.word));
  set_role(this, "step");
  on_->setAccessibleName(text_of(name.label));
  QPushButton* title = make_button(text_of(name.label), "step_title", "step-title");
  title->setToolTip(text_of(name.purpose));
  QBoxLayout* heading = make_row(0);
  heading->addWidget(on_);
  heading->addWidget(title, 1);

  QGridLayout* form = make_form();
  form->setColumnMinimumWidth(0, 62);
  form->setVerticalSpacing(4);
  add_wide(form, make_paragraph(text_of(name.purpose)));
  if (std::holds_alternative<step::Colours>(card.edit)) {
    for (std::size_t channel = 0; channel < facts.tints.size(); ++channel) add_channel(form, channel);
  } else {
    for (std::size_t place = 0; place < parameters_of(card_.edit).size(); ++place) add_parameter(form, place);
  }
  QBoxLayout* actions = make_row(12);
  const auto add_action = [&](const QString& text, const char* button_name,
                              const std::function<void()>& act) {
    QPushButton* button = make_button(text, button_name, "link");
    connect(button, &QPushButton::clicked, this, act);
    actions->addWidget(button);
  };
  add_action(tr("Earlier"), "step_earlier", [this] { emit move_wanted(-1); });
  add_action(tr("Later"), "step_later", [this] { emit move_wanted(1); });
  actions->addStretch();
  add_action(tr("Remove"), "step_remove", [this] { emit removal_wanted(); });
  QBoxLayout* inside = make_column(5, body_);
  inside->setContentsMargins(0, 0, 0, 5);
  inside->addLayout(form);
  inside->addLayout(actions);
  body_->hide();

  QBoxLayout* layout = make_column(2, this);
  layout->setContentsMargins(9, 1, 9, 1);
  layout->addLayout(heading);
  layout->addWidget(body_);
  connect(title, &QPushButton::clicked, this, &StepCard::opening_wanted);
  connect(on_, &QCheckBox::clicked, this, [this](bool on) { emit edited({card_.edit, on}, false); });
  show_card(card, facts);
}

bool StepCard::serves(const Card& card, const EditedFacts& facts) const {
  const bool same_scale =
      facts.full_scale == made_for_.full_scale && facts.source_side == made_for_.source_side;
  const bool same_channels =
      !std::holds_alternative<step::Colours>(card.edit) || facts.tints.size() == made_for_.tints.size();
  return name_of(card.edit).word == name_of(card_.edit).word && same_scale && same_channels;
}

void StepCard::show_card(const Card& card, const EditedFacts& facts) {
  card_ = card;
  facts_ = facts;
  on_->setChecked(card.on);
  for (const auto& follow : followers_) follow();
}

void StepCard::set_open(bool open) {
  body_->setVisible(open);
}

void StepCard::add_parameter(QGridLayout* form, std::size_t place) {
  const auto [key, value] = parameters_of(card_.edit).at(place);
  const auto current = [this, place] { return parameters_of(card_.edit).at(place).second.get().at(0); };
  // Whoever changes a step wants to see it.
  const auto set = [this, place](const std::string& text, bool continuous) {
    Card changed{card_.edit};
    parameters_of(changed.edit).at(place).second.set(text);
    emit edited(changed, continuous);
  };
  const QString name = "step_" + display_text(key);
  if (value.form == Value::Form::word) {
    QComboBox* box = make_choice_among(qPrintable(name), value.choices);
    connect(box, &QComboBox::activated, this, [=, choices = value.choices] {
      set(std::string(choices.at(box->currentData().toInt()).word), false);
    });
    followers_.emplace_back([=, choices = value.choices] {
      box->setCurrentIndex(box->findData(
          static_cast<int>(std::ranges::find(choices, current(), &Choice::word) - choices.begin())));
    });
    add_row(form, capitalised(display_text(key)), box);
    return;
  }
  auto* slider = new ValueSlider(name, range_of(key, value, facts_));
  connect(slider, &ValueSlider::edited, this,
          [set](double number) { set(QString::number(number, 'g', 10).toStdString(), true); });
  followers_.emplace_back([=] { slider->show_value(display_text(current()).toDouble()); });
  add_row(form, capitalised(display_text(key)), slider);
}

void StepCard::change_tint(std::size_t channel, bool continuous,
                           const std::function<void(ChannelLook&)>& change) {
  step::Colours colours = std::get<step::Colours>(card_.edit);
  // What the file says stays unsaid, so that a range goes on following the samples until it is set.
  for (std::size_t i = colours.tints.size(); i < facts_.tints.size(); ++i)
    colours.tints.push_back({.shown = facts_.tints[i].shown});
  change(colours.tints.at(channel));
  emit edited({colours}, continuous);
}

void StepCard::add_channel(QGridLayout* form, std::size_t channel) {
  const ChannelLook& look = facts_.tints[channel];
  // The card's own settings are newer than the last picture's.
  const auto tint = [this, channel] {
    const step::Tints& own = std::get<step::Colours>(card_.edit).tints;
    ChannelLook shown = facts_.tints.at(channel);
    if (channel >= own.size()) return shown;
    return ChannelLook{shown.name, own[channel].colour ? own[channel].colour : shown.colour,
                       own[channel].range ? own[channel].range : shown.range, own[channel].shown};
  };
  const QString number = QString::number(channel + 1);
  QCheckBox* shown = make_tick(
      plain_menu_text(look.name.empty() ? tr("Channel %1").arg(number) : display_text(look.name).left(16)),
      qPrintable("channel_" + number), tr("Show this channel"));
  QComboBox* colour = make_choice(qPrintable("colour_" + number), {});
  colour->setAccessibleName(tr("Colour of channel %1").arg(number));
  colour->setPlaceholderText(tr("The file's"));
  const auto named = std::span(step::kNamedColours).first(step::kDistinctColours);
  for (const step::NamedColour& one : named) colour->addItem(capitalised(text_of(one.name)));
  auto* line = new QWidget;
  QBoxLayout* row = make_row(6, line);
  row->addWidget(shown, 1);
  row->addWidget(colour, 1);
  add_wide(form, line);
  connect(shown, &QCheckBox::clicked, this,
          [=, this](bool on) { change_tint(channel, false, [on](ChannelLook& one) { one.shown = on; }); });
  connect(colour, &QComboBox::activated, this, [=, this](int item) {
    change_tint(channel, false, [&](ChannelLook& one) { one.colour = named[item].colour; });
  });
  followers_.emplace_back([=] {
    shown->setChecked(tint().shown);
    const auto found = std::ranges::find(named, tint().colour, &step::NamedColour::colour);
    colour->setCurrentIndex(found == named.end() ? -1 : static_cast<int>(found - named.begin()));
  });

  for (const int end : {0, 1}) {
    const ValueSlider::Range range = stored_range(
        facts_.full_scale, std::max((*look.range)[1], std::min(facts_.brightest, 2 * (*look.range)[1])));
    auto* slider = new ValueSlider((end == 0 ? "low_" : "high_") + number, range);
    add_row(form, end == 0 ? tr("Black at") : tr("Full at"), slider);
    connect(slider, &ValueSlider::edited, this, [=, this](double value) {
      std::array<double, 2> ends = *tint().range;
      ends.at(end) = value;
      // The other end gives way.
      if (ends[0] >= ends[1])
        ends.at(1 - end) = value + (end == 0 ? 1 : -1) * maths::pow(10, -range.decimals);
      change_tint(channel, true, [&](ChannelLook& one) { one.range = ends; });
    });
    followers_.emplace_back([=] { slider->show_value(tint().range->at(end)); });
  }
}

}  // namespace cairn::ui
