#pragma once

#include <QColor>

class QApplication;

namespace cairn::ui::theme {

enum class Look { dark, light };

/// The style sheet names these as @panel, @muted and so on.
struct Colours {
  QColor canvas;
  QColor panel;
  QColor control;
  QColor hover;
  /// A disabled control.
  QColor inert;
  QColor raised;
  QColor line;
  QColor text;
  QColor muted;
  QColor disabled;
  QColor accent;
  /// The accent under the pointer.
  QColor glow;
  /// Text on the accent.
  QColor ink;
  QColor selection;
  QColor good;
  QColor warning;
  QColor error;
};

Look look();
/// Of the current look, unless another is named.
const Colours& colours(Look of = look());
/// Recolours every window.
void set_look(Look look);

/// Sets the style, colours, font and icon of every window.
void apply(QApplication& application);
/// The same without the look, which MainWindow then sets once its widgets are in place. Under a style sheet,
/// every widget is styled again each time that an ancestor gets a parent, which doubles the time to start.
void prepare();

}  // namespace cairn::ui::theme
