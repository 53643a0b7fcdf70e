#include "ui/widgets/scene_card.hpp"

#include <QBoxLayout>
#include <QLabel>
#include <QMenu>
#include <QPushButton>

#include "ui/names.hpp"
#include "ui/session.hpp"
#include "ui/widgets/parts.hpp"

namespace cairn::ui {
namespace {

/// Of two readings that fit, the one that is not in use.
std::optional<Scene> other_reading(const Session::State& state) {
  const SceneReading& reading = state.reading;
  if (state.look_wanted || !reading.other) return std::nullopt;
  return state.settings.scene == reading.scene ? reading.other : reading.scene;
}

}  // namespace

SceneCard::SceneCard(Session& session)
    : session_(session),
      name_(make_paragraph({}, "heading")),
      setup_(make_paragraph()),
      other_(make_button({}, "other_scene", "link")),
      menu_(new QMenu(this)) {
  set_role(this, "card");
  name_->setObjectName("scene");
  setup_->setObjectName("scene_setup");
  menu_->setToolTipsVisible(true);
  for (std::size_t index = 0; index < kSceneNames.size(); ++index) {
    const auto scene = static_cast<Scene>(index);
    QAction* action = menu_->addAction(word(scene).name, this, [this, scene] { session_.pick_scene(scene); });
    action->setObjectName(QString::fromUtf8(kSceneNames.at(index).data()));
    action->setToolTip(word(scene).purpose);
    action->setCheckable(true);
  }
  QPushButton* change = make_button(tr("Change"), "change_scene", "link");
  change->setAccessibleName(tr("Change the kind of batch"));
  change->setToolTip(tr("Take the settings for another kind of batch"));
  change->setMenu(menu_);

  QBoxLayout* line = make_row(8);
  line->addWidget(setup_, 1);
  line->addWidget(change, 0, Qt::AlignTop);
  QBoxLayout* layout = make_column(3, this);
  layout->setContentsMargins(12, 10, 10, 9);
  layout->addWidget(name_);
  layout->addLayout(line);
  layout->addWidget(other_, 0, Qt::AlignLeft);

  connect(other_, &QPushButton::clicked, this, [this] {
    if (const auto other = other_reading(session_.state())) session_.pick_scene(*other);
  });
  connect(&session, &Session::state_changed, this, &SceneCard::refresh);
  connect(&session, &Session::result_changed, this, &SceneCard::refresh);
  refresh();
}

void SceneCard::refresh() {
  const Session::State& state = session_.state();
  const std::optional<Scene>& scene = state.settings.scene;
  const bool undecided = state.look_wanted && !state.scene_settled;
  const bool looking = undecided && session_.result().state == Source::State::working;
  name_->setText(looking     ? tr("Looking at the frames…")
                 : undecided ? tr("Not looked at yet")
                 : scene     ? word(*scene).name
                             : tr("From a recipe"));
  setup_->setText(undecided ? tr("Cairn picks the settings.") : describe_setup());
  const bool as_read = !undecided && scene == state.reading.scene && !state.reading.reason.empty();
  setToolTip(as_read ? plain_tooltip(capitalised(display_text(state.reading.reason)) + '.') : QString());
  const auto other = other_reading(state);
  other_->setVisible(other.has_value());
  if (other) other_->setText(tr("Or: %1").arg(word(*other).name));
  for (int index = 0; index < menu_->actions().size(); ++index) {
    menu_->actions().at(index)->setChecked(scene == static_cast<Scene>(index));
  }
}

QString SceneCard::describe_setup() const {
  const Recipe& settings = session_.settings();
  if (!settings.scene) return tr("With the recipe's settings.");
  if (!settings.set_by_user.empty()) return tr("With your own settings.");
  if (settings.scene == Scene::microscope) {
    if (settings.method == StackMethod::focus) return word(Scene::focus_bracket).purpose;
    if (settings.method == StackMethod::mean) return word(Scene::plain).purpose;
  }
  return word(*settings.scene).purpose;
}

}  // namespace cairn::ui
