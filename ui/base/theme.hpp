#pragma once

#include <QColor>

class QApplication;

namespace cairn::ui::theme {

// The dark look. Code that paints takes the current one from colours().
inline constexpr QColor kCanvas{0x16, 0x17, 0x19};
inline constexpr QColor kPanel{0x20, 0x21, 0x24};
inline constexpr QColor kControl{0x31, 0x33, 0x37};
inline constexpr QColor kRaised{0x46, 0x49, 0x4f};
inline constexpr QColor kLine{0x36, 0x38, 0x3c};
inline constexpr QColor kText{0xe8, 0xea, 0xed};
inline constexpr QColor kMutedText{0x9a, 0xa0, 0xa6};
inline constexpr QColor kDisabledText{0x6b, 0x70, 0x76};
inline constexpr QColor kAccent{0x5a, 0xa9, 0xf2};
inline constexpr QColor kSelection{0x29, 0x3c, 0x50};
inline constexpr QColor kGood{0x6f, 0xcf, 0x87};
inline constexpr QColor kWarning{0xf2, 0xb5, 0x55};
inline constexpr QColor kError{0xff, 0x7b, 0x72};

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
const Colours& colours();
/// Recolours every window.
void set_look(Look look);

/// Sets the style, colours, font and icon of every window.
void apply(QApplication& application);
/// The same without the look, which MainWindow then sets once its widgets are in place. Under a style sheet,
/// every widget is styled again each time that an ancestor gets a parent, which doubles the time to start.
void prepare();

}  // namespace cairn::ui::theme
