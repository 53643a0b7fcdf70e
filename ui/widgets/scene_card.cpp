#include "ui/widgets/scene_card.hpp"

#include <QBoxLayout>
#include <QImage>
#include <QLabel>
#include <QMenu>
#include <QPainter>
#include <QPushButton>

#include "ui/base/names.hpp"
#include "ui/session/session.hpp"
#include "ui/widgets/parts.hpp"

namespace cairn::ui {
namespace {

constexpr QSize kCandidateSize(104, 72);

/// Of two readings that fit, the one that is not in use.
std::optional<Scene> other_reading(const Document::State& state) {
  const SceneReading& reading = state.reading;
  if (state.look_wanted || !reading.other) return std::nullopt;
  return state.settings.scene == reading.scene ? reading.other : reading.scene;
}

/// Cut to the button's shape, with a rim if it is the one in use.
QIcon candidate_icon(const SceneThumbnail& thumbnail, const QColor& rim, qreal pixel_ratio) {
  const QImage whole(thumbnail.greys.data(), thumbnail.width, thumbnail.height, thumbnail.width,
                     QImage::Format_Grayscale8);
  QPixmap picture(kCandidateSize * pixel_ratio);
  picture.fill(Qt::black);
  QRectF target({}, QSizeF(whole.size()).scaled(picture.size(), Qt::KeepAspectRatioByExpanding));
  target.moveCenter(QRectF(picture.rect()).center());
  QPainter painter(&picture);
  painter.setRenderHint(QPainter::SmoothPixmapTransform);
  painter.drawImage(target, whole);
  painter.setPen(QPen(rim, 4 * pixel_ratio));
  painter.drawRect(picture.rect());
  painter.end();
  picture.setDevicePixelRatio(pixel_ratio);
  return picture;
}

}  // namespace

SceneCard::SceneCard(Session& session)
    : session_(session),
      name_(make_paragraph({}, "heading")),
      setup_(make_paragraph()),
      other_(make_button({}, "other_scene", "link")),
      menu_(new QMenu(this)),
      caveat_(make_paragraph(tr("Following the stars smears the ground."))),
      candidates_(make_candidates()) {
  set_role(this, "card");
  name_->setObjectName("scene");
  setup_->setObjectName("scene_setup");
  caveat_->setObjectName("scene_caveat");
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
  layout->addWidget(caveat_);
  layout->addWidget(other_, 0, Qt::AlignLeft);
  layout->addWidget(candidates_);

  connect(other_, &QPushButton::clicked, this, [this] {
    if (const auto other = other_reading(session_.document().state())) session_.document().pick_scene(*other);
  });
  connect(&session.document(), &Document::changed, this, &SceneCard::refresh);
  connect(&session.scheduler(), &Scheduler::result_changed, this, &SceneCard::refresh);
  refresh();
}

QWidget* SceneCard::make_candidates() {
  auto* box = new QWidget;
  box->setObjectName("scene_candidates");
  QBoxLayout* row = make_row(8);
  for (std::size_t i = 0; i < pictures_.size(); ++i) {
    pictures_[i] = make_button({}, i == 0 ? "first_candidate" : "second_candidate", "link");
    pictures_[i]->setAccessibleName(i == 0 ? tr("First candidate") : tr("Second candidate"));
    pictures_[i]->setIconSize(kCandidateSize);
    connect(pictures_[i], &QPushButton::clicked, this, [this, i] {
      const SceneReading& reading = session_.document().state().reading;
      session_.document().pick_scene(i == 0 ? reading.scene : reading.other.value_or(reading.scene));
    });
    captions_[i] = make_paragraph();
    captions_[i]->setFixedWidth(kCandidateSize.width());
    QBoxLayout* column = make_column(2);
    column->addWidget(pictures_[i], 0, Qt::AlignLeft);
    column->addWidget(captions_[i]);
    column->addStretch();
    row->addLayout(column);
  }
  row->addStretch();
  QBoxLayout* layout = make_column(4, box);
  layout->addWidget(make_paragraph(tr("It could be either. Pick one:")));
  layout->addLayout(row);
  return box;
}

void SceneCard::refresh_candidates() {
  const Document::State& state = session_.document().state();
  const SceneReading& reading = state.reading;
  const bool split = reading.split && other_reading(state);
  candidates_->setVisible(split);
  for (std::size_t i = 0; split && i < pictures_.size(); ++i) {
    const Scene scene = i == 0 ? reading.scene : *reading.other;
    const QColor rim =
        state.settings.scene == scene ? palette().color(QPalette::Link) : QColor(Qt::transparent);
    pictures_[i]->setIcon(candidate_icon(reading.thumbnails[i], rim, devicePixelRatioF()));
    pictures_[i]->setAccessibleName(label_of(scene));
    pictures_[i]->setToolTip(purpose_of(scene));
    captions_[i]->setText(label_of(scene));
  }
}

void SceneCard::refresh() {
  const Document::State& state = session_.document().state();
  const std::optional<Scene>& scene = state.settings.scene;
  const bool undecided = state.look_wanted && !state.scene_settled;
  const bool looking = undecided && session_.result().state == Source::State::working;
  const bool single = session_.document().is_single_image();
  name_->setText(single      ? tr("One image")
                 : looking   ? tr("Looking at the frames…")
                 : undecided ? tr("Not looked at yet")
                 : scene     ? label_of(*scene)
                             : tr("From a recipe"));
  setup_->setText(single      ? tr("Add more like it to stack them.")
                  : undecided ? tr("Cairn picks the settings.")
                              : describe_setup());
  const bool as_read = !undecided && scene == state.reading.scene && !state.reading.reason.empty();
  setToolTip(as_read ? plain_tooltip(capitalised(display_text(state.reading.reason)) + '.') : QString());
  const auto other = other_reading(state);
  other_->setVisible(other && !state.reading.split);
  if (other) other_->setText(tr("Or: %1").arg(label_of(*other)));
  caveat_->setVisible(!undecided && state.reading.landscape && state.settings.align != Alignment::none &&
                      state.settings.align != Alignment::nightscape);
  refresh_candidates();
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
