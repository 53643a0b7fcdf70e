#include "ui/models/cards.hpp"

#include "core/steps/own_finish.hpp"

namespace cairn::ui {

Cards cards_of(std::span<const Edit> edits) {
  Cards cards;
  for (const Edit& edit : edits) cards.push_back({edit});
  return cards;
}

std::vector<Edit> edits_of(const Cards& cards) {
  std::vector<Edit> edits;
  for (const Card& card : cards) {
    if (card.on) edits.push_back(card.edit);
  }
  return edits;
}

int add_card(Cards& cards, const Edit& edit) {
  using namespace step;
  int place = static_cast<int>(cards.size());
  if (place > 0 && is_one_of<ScaleBar>(cards.back().edit)) --place;
  const int colours = last_card<Colours>(cards);
  if (colours >= 0 && goes_before_colours(edit)) place = colours;
  // Greyscale comes first, as it did when there were only these two.
  if (is_one_of<Grey>(edit) && place > 0 && is_one_of<Morph>(cards[place - 1].edit)) --place;
  cards.insert(cards.begin() + place, {edit});
  return place;
}

std::vector<Edit> for_frames(std::span<const Edit> edits) {
  std::vector<Edit> kept(edits.begin(), edits.end());
  std::erase_if(kept, [](const Edit& edit) {
    return !keeps_released_bits(std::span(&edit, 1)) && !is_one_of<step::Colours>(edit);
  });
  return kept;
}

std::vector<Edit> for_before(std::span<const Edit> edits) {
  std::vector<Edit> kept(edits.begin(), edits.end());
  std::erase_if(kept,
                [](const Edit& edit) { return !moves_pixels(edit) && !is_one_of<step::Colours>(edit); });
  return kept;
}

}  // namespace cairn::ui
