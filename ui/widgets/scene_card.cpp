#include "ui/widgets/scene_card.hpp"

#include <QBoxLayout>
#include <QLabel>
#include <QMenu>
#include <QPushButton>

#include "ui/base/names.hpp"
#include "ui/session/session.hpp"
#include "ui/widgets/parts.hpp"

namespace cairn::ui {
namespace {

/// Of two readings that fit, the one that is not in use.
std::optional<Scene> other_reading(const Document::State& state) {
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
  for (const Scene scene : every<Scene>()) {
    QAction* action =
        menu_->addAction(label_of(scene), this, [this, scene] { session_.document().pick_scene(scene); });
    action->setObjectName(display_text(word_for(scene)));
    action->setToolTip(purpose_of(scene));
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
    if (const auto other = other_reading(session_.document().state())) session_.document().pick_scene(*other);
  });
  connect(&session.document(), &Document::changed, this, &SceneCard::refresh);
  connect(&session.scheduler(), &Scheduler::result_changed, this, &SceneCard::refresh);
  refresh();
}

void SceneCard::refresh() {
  const Document::State& state = session_.document().state();
  const std::optional<Scene>& scene = state.settings.scene;
  const bool undecided = state.look_wanted && !state.scene_settled;
  const bool looking = undecided && session_.result().state == Source::State::working;
  name_->setText(looking     ? tr("Looking at the frames…")
                 : undecided ? tr("Not looked at yet")
                 : scene     ? label_of(*scene)
                             : tr("From a recipe"));
  setup_->setText(undecided ? tr("Cairn picks the settings.") : describe_setup());
  const bool as_read = !undecided && scene == state.reading.scene && !state.reading.reason.empty();
  setToolTip(as_read ? plain_tooltip(capitalised(display_text(state.reading.reason)) + '.') : QString());
  const auto other = other_reading(state);
  other_->setVisible(other.has_value());
  if (other) other_->setText(tr("Or: %1").arg(label_of(*other)));
  for (QAction* action : menu_->actions())
    action->setChecked(scene && action->objectName() == display_text(word_for(*scene)));
}

QString SceneCard::describe_setup() const {
  const Recipe& settings = session_.settings();
  if (!settings.scene) return tr("With the recipe's settings.");
  if (!settings.set_by_user.empty()) return tr("With your own settings.");
  if (settings.scene == Scene::microscope) {
    if (settings.method == StackMethod::focus) return purpose_of(Scene::focus_bracket);
    if (settings.method == StackMethod::mean) return purpose_of(Scene::plain);
  }
  return purpose_of(*settings.scene);
}

}  // namespace cairn::ui
