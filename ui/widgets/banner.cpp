#include "ui/widgets/banner.hpp"

#include <QBoxLayout>
#include <QLabel>
#include <QPushButton>

#include "ui/widgets/parts.hpp"

namespace cairn::ui {

Banner::Banner(const char* name) : text_(make_paragraph({}, "")), buttons_(make_row(8)) {
  setObjectName(name);
  set_role(this, "banner");
  QBoxLayout* layout = make_row(14, this);
  layout->setContentsMargins(14, 7, 12, 7);
  layout->addWidget(text_, 1);
  layout->addLayout(buttons_);
  hide();
}

void Banner::offer(const QString& text, const std::vector<Choice>& choices) {
  text_->setText(text);
  setAccessibleName(text);
  for (QPushButton* earlier : findChildren<QPushButton*>()) {
    earlier->hide();
    earlier->deleteLater();
  }
  for (const Choice& choice : choices) {
    QPushButton* button = make_button(choice.text, choice.name, &choice == &choices.front() ? "primary" : "");
    connect(button, &QPushButton::clicked, this, [this, chosen = choice.chosen] {
      hide();
      if (chosen) chosen();
    });
    buttons_->addWidget(button);
  }
  show();
}

}  // namespace cairn::ui
