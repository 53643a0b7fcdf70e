#include "ui/widgets/brush_section.hpp"

#include <QBoxLayout>
#include <QCheckBox>
#include <QComboBox>
#include <QLabel>
#include <QPushButton>

#include "core/recipe/stroke_source.hpp"
#include "ui/widgets/image_canvas.hpp"
#include "ui/widgets/parts.hpp"
#include "ui/widgets/value_slider.hpp"

namespace cairn::ui {
namespace {

enum BrushSource { kSelectedFrame, kSharpestFrame };

}  // namespace

BrushSection::BrushSection(Session& session, Viewer& viewer, ImageCanvas& canvas)
    : session_(session),
      viewer_(viewer),
      canvas_(canvas),
      show_mask_(make_tick(tr("Show the ground"), "show_mask", tr("Tints what is stacked as it stands"))),
      brush_(new QWidget),
      radius_(new ValueSlider("brush", {1, 200, kWidestBrush}, tr(" px"))),
      source_(make_choice("brush_source", {tr("The selected frame"), tr("The sharpest frame there")})),
      hint_(make_paragraph()) {
  QBoxLayout* buttons = make_row(6);
  for (QPushButton* button :
       {add_task(Task::paint_sky, tr("Paint sky"), "paint_sky", tr("Mark what follows the stars")),
        add_task(Task::paint_ground, tr("Paint ground"), "paint_ground", tr("Mark what stands still")),
        add_task(Task::find_comet, tr("Point at the comet"), "find_comet", tr("If Cairn does not find it")),
        add_task(Task::retouch, tr("Retouch"), "retouch", tr("Paint the result from one frame"))})
    buttons->addWidget(button);
  buttons->addStretch();
  QGridLayout* form = make_form();
  add_row(form, tr("Brush"), radius_);
  source_label_ = add_row(form, tr("Paint from"), source_);
  brush_->setLayout(form);
  radius_->show_value(brush_radius_);
  QBoxLayout* layout = make_column(8, this);
  layout->addWidget(show_mask_);
  layout->addLayout(buttons);
  layout->addWidget(brush_);
  layout->addWidget(hint_);

  connect(show_mask_, &QCheckBox::toggled, &viewer, &Viewer::show_ground);
  connect(radius_, &ValueSlider::edited, this, [this](double radius) {
    brush_radius_ = qRound(radius);
    refresh();
  });
  connect(&canvas, &ImageCanvas::brushed, this, &BrushSection::take_stroke);
  connect(&canvas, &ImageCanvas::tool_dropped, this, [this] {
    // The comparison lacks the steps that crop and turn, and so is not what would be saved.
    if (std::exchange(task_, Task::none) == Task::retouch && viewer_.mode() == Viewer::Mode::compare)
      viewer_.set_mode(Viewer::Mode::result);
    refresh();
  });
  connect(&session.document(), &Document::changed, this, &BrushSection::refresh);
  connect(&viewer, &Viewer::changed, this, &BrushSection::refresh);
  refresh();
}

QPushButton* BrushSection::add_task(Task task, const QString& text, const char* name, const QString& tip) {
  QPushButton* button = buttons_[task] = make_button(text, name);
  button->setToolTip(tip);
  button->setCheckable(true);
  connect(button, &QPushButton::clicked, this, [this, task](bool taken) {
    canvas_.drop_tool();
    if (taken) begin(task);
  });
  return button;
}

bool BrushSection::serves(Task task) const {
  const Recipe& settings = session_.settings();
  if (session_.frames().count(Role::light) < 2 || settings.along == Along::none) return false;
  if (task == Task::find_comet) return settings.align == Alignment::comet;
  if (task != Task::retouch) return settings.align == Alignment::nightscape;
  return settings.drizzle == 0 && !session_.result().more_pages;
}

void BrushSection::begin(Task task) {
  first_place_.reset();
  if (task == Task::find_comet) {
    show_end_frame(false);
  } else if (task == Task::retouch) {
    viewer_.set_mode(Viewer::Mode::compare);
    canvas_.set_wipe(0.2);
  } else {
    viewer_.set_mode(Viewer::Mode::result);
    show_mask_->setChecked(true);
  }
  task_ = task;
  canvas_.take_tool(ImageCanvas::Tool::brush);
  refresh();
  emit unfolded();
}

void BrushSection::take_stroke(const QList<QPointF>& path) {
  if (task_ == Task::find_comet) return take_comet(path.back());
  Stroke stroke{task_ == Task::paint_sky ? kSkyStroke : kGroundStroke, brush_radius_, {}};
  for (const QPointF place : path) {
    const Point at = viewer_.on_reference(place);
    stroke.path.push_back({qRound(at.x), qRound(at.y)});
  }
  if (task_ != Task::retouch) {
    session_.document().change(tr("the stroke"),
                               [&](Recipe& recipe) { recipe.mask_strokes.push_back(stroke); });
  } else if (source_->currentIndex() == kSharpestFrame) {
    const Spot start = stroke.path.front();
    session_.scheduler().live().find_sharpest(Rect{start.x, start.y, 1, 1}.grown(std::max(brush_radius_, 8)),
                                              [this, stroke](const FrameKey& frame) {
                                                viewer_.set_current_row(session_.frames().row_of(frame));
                                                retouch_from(frame, stroke);
                                              });
  } else if (viewer_.current_row() >= 0) {
    retouch_from(session_.frames().at(viewer_.current_row()).id, stroke);
  }
}

void BrushSection::retouch_from(const FrameKey& frame, Stroke stroke) {
  stroke.source = stroke_source_of(frame, session_.document().recipe().inputs);
  session_.document().change(tr("the stroke"), [&](Recipe& recipe) { recipe.retouches.push_back(stroke); });
}

void BrushSection::take_comet(QPointF place) {
  const Point own = viewer_.in_own_pixels(place);
  if (!first_place_) {
    first_place_ = own;
    show_end_frame(true);
    return refresh();
  }
  const std::array places{first_place_->x, first_place_->y, own.x, own.y};
  canvas_.drop_tool();
  viewer_.set_mode(Viewer::Mode::result);
  session_.document().change(tr("the comet's places"), [&](Recipe& recipe) { recipe.comet = places; });
}

void BrushSection::show_end_frame(bool last) {
  const FrameList& frames = session_.frames();
  for (int step = 0; step < frames.rowCount(); ++step) {
    const int row = last ? frames.rowCount() - 1 - step : step;
    if (frames.at(row).used() && frames.at(row).is_light()) return viewer_.show_frame(row);
  }
}

void BrushSection::refresh() {
  if (task_ != Task::none && !serves(task_)) return canvas_.drop_tool();
  for (const auto& [task, button] : buttons_) {
    button->setVisible(serves(task));
    button->setChecked(task == task_);
  }
  show_mask_->setVisible(serves(Task::paint_sky));
  brush_->setVisible(task_ != Task::none && task_ != Task::find_comet);
  source_label_->setVisible(task_ == Task::retouch);
  source_->setVisible(task_ == Task::retouch);
  canvas_.set_brush_radius(task_ == Task::find_comet ? 6 : brush_radius_);
  hint_->setVisible(task_ != Task::none);
  hint_->setText(task_ == Task::retouch ? tr("The frame shows left of the line. The arrow keys pick another.")
                 : task_ != Task::find_comet ? tr("Drag over the picture. Esc puts the brush down.")
                 : first_place_              ? tr("Now click its head in the last frame.")
                                             : tr("Click its head in the first frame."));
}

}  // namespace cairn::ui
