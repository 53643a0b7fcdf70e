#include "ui/base/theme.hpp"

#include <QApplication>
#include <QFile>
#include <QFontDatabase>
#include <QIcon>
#include <QPalette>
#include <QProxyStyle>

namespace cairn::ui::theme {
namespace {

class Style : public QProxyStyle {
 public:
  Style() : QProxyStyle("Fusion") {}

  int styleHint(StyleHint hint, const QStyleOption* option, const QWidget* widget,
                QStyleHintReturn* result) const override {
    // A click on a slider's groove moves the handle there, as in photo editors.
    if (hint == SH_Slider_AbsoluteSetButtons) return Qt::LeftButton;
    // Scrolling a panel must not change the settings that pass under the pointer.
    if (hint == SH_ComboBox_AllowWheelScrolling) return 0;
    if (hint == SH_DialogButtonBox_ButtonsHaveIcons) return 0;
    if (hint == SH_UnderlineShortcut)
      return QApplication::keyboardModifiers().testFlag(Qt::AltModifier) ? 1 : 0;
    return QProxyStyle::styleHint(hint, option, widget, result);
  }
};

constexpr Colours kDark{.canvas = {0x16, 0x17, 0x19},
                        .panel = {0x20, 0x21, 0x24},
                        .control = {0x31, 0x33, 0x37},
                        .hover = {0x3b, 0x3e, 0x43},
                        .inert = {0x29, 0x2b, 0x2e},
                        .raised = {0x46, 0x49, 0x4f},
                        .line = {0x36, 0x38, 0x3c},
                        .text = {0xe8, 0xea, 0xed},
                        .muted = {0x9a, 0xa0, 0xa6},
                        .disabled = {0x6b, 0x70, 0x76},
                        .accent = {0x5a, 0xa9, 0xf2},
                        .glow = {0x8c, 0xc4, 0xf7},
                        .ink = {0x0d, 0x1b, 0x29},
                        .selection = {0x29, 0x3c, 0x50},
                        .good = {0x6f, 0xcf, 0x87},
                        .warning = {0xf2, 0xb5, 0x55},
                        .error = {0xff, 0x7b, 0x72}};

constexpr Colours kLight{.canvas = {0xe9, 0xeb, 0xee},
                         .panel = {0xf9, 0xfa, 0xfb},
                         .control = {0xe6, 0xe8, 0xec},
                         .hover = {0xdc, 0xdf, 0xe4},
                         .inert = {0xf0, 0xf1, 0xf3},
                         .raised = {0xca, 0xce, 0xd5},
                         .line = {0xd5, 0xd8, 0xdd},
                         .text = {0x1d, 0x20, 0x24},
                         .muted = {0x58, 0x5e, 0x66},
                         .disabled = {0x9d, 0xa2, 0xa9},
                         .accent = {0x14, 0x62, 0xb8},
                         .glow = {0x2f, 0x7f, 0xd8},
                         .ink = {0xff, 0xff, 0xff},
                         .selection = {0xd9, 0xe8, 0xf9},
                         .good = {0x1e, 0x8e, 0x3e},
                         .warning = {0x8f, 0x53, 0x00},
                         .error = {0xbd, 0x22, 0x1c}};

// Like the palette and the style sheet, the look belongs to the whole application.
Look current_look = Look::dark;

QPalette make_palette(const Colours& look) {
  QPalette palette(look.control, look.panel);
  for (const auto role : {QPalette::WindowText, QPalette::Text, QPalette::ButtonText, QPalette::ToolTipText,
                          QPalette::HighlightedText}) {
    palette.setColor(role, look.text);
    palette.setColor(QPalette::Disabled, role, look.disabled);
  }
  palette.setColor(QPalette::Base, look.canvas);
  palette.setColor(QPalette::AlternateBase, look.panel);
  palette.setColor(QPalette::ToolTipBase, look.control);
  palette.setColor(QPalette::PlaceholderText, look.muted);
  palette.setColor(QPalette::Highlight,
                   current_look == Look::dark ? look.selection.lighter(140) : look.selection.darker(115));
  palette.setColor(QPalette::Link, look.accent);
  return palette;
}

QString style_sheet(const Colours& look) {
  QFile file(":/theme/style.qss");
  if (!file.open(QIODevice::ReadOnly)) return {};
  QString sheet = QString::fromUtf8(file.readAll());
  const bool dark = current_look == Look::dark;
  const std::initializer_list<std::pair<const char*, QColor>> names{
      {"@canvas", look.canvas},   {"@panel", look.panel},
      {"@control", look.control}, {"@hover", look.hover},
      {"@inert", look.inert},     {"@raised", look.raised},
      {"@line", look.line},       {"@text", look.text},
      {"@muted", look.muted},     {"@disabled", look.disabled},
      {"@accent", look.accent},   {"@glow", look.glow},
      {"@ink", look.ink},         {"@selection", look.selection},
      {"@good", look.good},       {"@warning", look.warning},
      {"@error", look.error},     {"@handle", dark ? look.text : look.accent}};
  for (const auto& [name, colour] : names) sheet.replace(name, colour.name());
  sheet.replace("@tick", dark ? ":/theme/tick.png" : ":/theme/tick-light.png");
  sheet.replace("@menutick", dark ? ":/theme/tick-light.png" : ":/theme/tick.png");
  sheet.replace("@chevron", dark ? ":/theme/chevron.png" : ":/theme/chevron-dark.png");
  return sheet;
}

}  // namespace

Look look() {
  return current_look;
}

const Colours& colours(Look of) {
  return of == Look::dark ? kDark : kLight;
}

void set_look(Look look) {
  current_look = look;
  QApplication::setPalette(make_palette(colours()));
  // Windows names fonts of its own for these, which may be missing under Wine.
  const QString one_family = QString("QMenu, QMenuBar, QAbstractItemView, QToolTip { font-family: '%1'; }")
                                 .arg(QApplication::font().family());
  qApp->setStyleSheet(style_sheet(colours()) + one_family);
}

void apply(QApplication& /*application*/) {
  prepare();
  set_look(current_look);
}

void prepare() {
  QApplication::setStyle(new Style);
  QFont font = QApplication::font();
  if (QFontDatabase::hasFamily("Inter")) font.setFamilies({"Inter"});
  font.setPixelSize(13);
  QApplication::setFont(font);
  QIcon icon;
  for (const int side : {32, 64, 256}) icon.addFile(QString(":/icons/cairn-%1.png").arg(side), {side, side});
  QApplication::setWindowIcon(icon);
}

}  // namespace cairn::ui::theme
