#pragma once

#include <QString>

#include "ui/models/frame_list.hpp"

// The window's words for the engine's values.

namespace cairn::ui {

struct Wording {
  QString name;
  /// One line on what it is for.
  QString purpose;
};

Wording word(StackMethod method);
Wording word(Alignment alignment);
Wording word(MorphOp op);
Wording word(Scene scene);
Wording word(Role group);

}  // namespace cairn::ui
