#pragma once

#include "core/steps/edit.hpp"

namespace cairn::ui {

/// A step in the Finish list.
struct Card {
  Edit edit;
  bool on = true;

  bool operator==(const Card&) const = default;
};

using Cards = std::vector<Card>;

Cards cards_of(std::span<const Edit> edits);
/// Of those that are on.
std::vector<Edit> edits_of(const Cards& cards);

/// The place of the last card of that kind, on or off; -1 if there is none.
template <class Step>
int last_card(const Cards& cards) {
  int place = static_cast<int>(cards.size()) - 1;
  while (place >= 0 && !std::holds_alternative<Step>(cards[place].edit)) --place;
  return place;
}

/// Adds a card where it belongs, and returns its place. That is last, but before a scale bar, and before the
/// channels become colours if the step works on their numbers.
int add_card(Cards& cards, const Edit& edit);

/// What is shown of the steps where a frame is looked at, or laid beside the stack: greyscale, flat
/// morphology and the channels' colours.
std::vector<Edit> for_frames(std::span<const Edit> edits);
/// What is shown as "before": the same part of the picture, with its channels' colours.
std::vector<Edit> for_before(std::span<const Edit> edits);

}  // namespace cairn::ui
