#pragma once

#include <QWidget>

#include "core/engine/preview.hpp"
#include "ui/models/cards.hpp"

class QCheckBox;
class QGridLayout;

namespace cairn::ui {

/// One step: its switch, its name, and, once opened, a control for each parameter.
class StepCard : public QWidget {
  Q_OBJECT

 public:
  /// It serves cards of this one's kind.
  StepCard(const Card& card, const EditedFacts& facts);

  /// Whether it has the controls for that card.
  bool serves(const Card& card, const EditedFacts& facts) const;
  /// Without a signal.
  void show_card(const Card& card, const EditedFacts& facts);
  void set_open(bool open);

 signals:
  void edited(const cairn::ui::Card& card, bool continuous);
  /// Up is -1.
  void move_wanted(int direction);
  void removal_wanted();
  void opening_wanted();

 private:
  void add_parameter(QGridLayout* form, std::size_t place);
  void add_channel(QGridLayout* form, std::size_t channel);
  void change_tint(std::size_t channel, bool continuous, const std::function<void(ChannelLook&)>& change);

  Card card_;
  EditedFacts facts_;
  /// The facts that its controls were made for.
  EditedFacts made_for_;
  QCheckBox* on_;
  QWidget* body_;
  std::vector<std::function<void()>> followers_;
};

}  // namespace cairn::ui
