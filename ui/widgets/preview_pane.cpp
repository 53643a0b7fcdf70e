#include "ui/widgets/preview_pane.hpp"

#include <QBoxLayout>
#include <QLabel>
#include <QPushButton>
#include <cmath>

#include "ui/base/text.hpp"
#include "ui/widgets/page_bar.hpp"
#include "ui/widgets/parts.hpp"

namespace cairn::ui {
namespace {

QString describe_pixel(QPoint pixel, const std::vector<double>& values, const EditedFacts& facts) {
  const QStringList colours{PreviewPane::tr("R"), PreviewPane::tr("G"), PreviewPane::tr("B")};
  QString text = PreviewPane::tr("x %1   y %2").arg(pixel.x()).arg(pixel.y()) + "  ";
  if (const auto size = facts.micrometres_per_pixel) {
    const auto length = [&](int pixels) { return display_text(step::describe_length(pixels * *size)); };
    text += PreviewPane::tr("(%1, %2)").arg(length(pixel.x()), length(pixel.y())) + "  ";
  }
  for (int channel = 0; channel < std::ssize(values); ++channel) {
    const bool tinted = facts.tints.size() == values.size();
    const QString name = tinted && !facts.tints[channel].name.empty()
                             ? display_text(facts.tints[channel].name)
                         : values.size() == 1            ? PreviewPane::tr("Value")
                         : values.size() == 3 && !tinted ? colours[channel]
                                                         : PreviewPane::tr("C%1").arg(channel + 1);
    const double value = values[channel];
    text += "   " + name + " " +
            (std::isnan(value) ? PreviewPane::tr("missing") : QString::number(value, 'g', 8));
  }
  return text;
}

}  // namespace

PreviewPane::PreviewPane(Session& session, Viewer& viewer)
    : session_(session),
      viewer_(viewer),
      canvas_(new ImageCanvas),
      notice_(new QWidget),
      notice_title_(make_label({}, "title")),
      notice_text_(make_paragraph({}, "muted")),
      stack_again_(make_button(tr("Stack again"), "stack_again")),
      readout_(make_label({}, "small")),
      footer_(make_row(6)) {
  set_role(this, "well");
  notice_text_->setObjectName("notice");
  notice_text_->setAlignment(Qt::AlignCenter);
  auto* notice_layout = new QVBoxLayout(notice_);
  notice_layout->setContentsMargins(60, 0, 60, 0);
  notice_layout->setSpacing(14);
  notice_layout->addStretch();
  notice_layout->addWidget(notice_title_, 0, Qt::AlignHCenter);
  notice_layout->addWidget(notice_text_);
  notice_layout->addWidget(stack_again_, 0, Qt::AlignHCenter);
  notice_layout->addStretch();
  notice_->setCursor(Qt::ArrowCursor);
  (new QVBoxLayout(canvas_))->addWidget(notice_);

  readout_->setObjectName("readout");
  readout_->setContentsMargins(12, 0, 12, 0);
  readout_->setFixedHeight(30);
  readout_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
  auto* layout = new QVBoxLayout(this);
  layout->setContentsMargins({});
  layout->setSpacing(0);
  layout->addWidget(canvas_, 1);
  layout->addWidget(new PageBar(session, viewer));
  footer_->setContentsMargins(0, 0, 10, 0);
  footer_->addWidget(readout_, 1);
  layout->addLayout(footer_);

  grace_.setSingleShot(true);
  grace_.setInterval(200);
  connect(&grace_, &QTimer::timeout, this, &PreviewPane::update_badges);
  connect(&viewer, &Viewer::requested, this, [this] {
    if (!grace_.isActive()) grace_.start();
  });
  connect(stack_again_, &QPushButton::clicked, &session.scheduler(), &Scheduler::restack);
  connect(&viewer, &Viewer::changed, this, &PreviewPane::follow_source);
  connect(&viewer, &Viewer::render_failed, this, &PreviewPane::show_notice);
  connect(&viewer, &Viewer::rendered, this, [this](const Rendering& rendering) {
    notice_->hide();
    grace_.start();
    // Only the picture tells how large an automatic crop has turned out.
    const Shape& shape = rendering.edited.shape;
    if (rendering.view.image == viewer_.view().image)
      canvas_->set_image_size({static_cast<int>(shape.width), static_cast<int>(shape.height)});
    canvas_->show_rendering(rendering);
    title_ = viewer_.title_of(rendering.view);
    update_badges();
    update_readout();
  });
  connect(&viewer, &Viewer::probed, this, [this](QPoint pixel, const std::vector<double>& values) {
    if (pixel_) pixel_text_ = describe_pixel(pixel, values, canvas_->rendering().edited);
    update_readout();
  });
  connect(canvas_, &ImageCanvas::viewport_changed, this, [this] {
    viewer_.set_region(canvas_->viewport().visible_region(), canvas_->viewport().reduction());
    update_readout();
  });
  connect(canvas_, &ImageCanvas::pointed_at, this, [this](std::optional<QPoint> pixel) {
    if (std::exchange(pixel_, pixel) == pixel) return;
    if (!pixel) pixel_text_.clear();
    viewer_.point_at(pixel);
    update_readout();
  });
  connect(&viewer, &Viewer::rendered_beside, this, [this](const Rendering& rendering) {
    canvas_->show_beside(rendering, viewer_.title_of(rendering.view));
  });
  connect(&viewer, &Viewer::rendered_overlay, canvas_, &ImageCanvas::show_overlay);
  connect(&viewer, &Viewer::story_changed, this, [this] { canvas_->set_marker(viewer_.inspected()); });
  connect(canvas_, &ImageCanvas::picked, &viewer, &Viewer::inspect);
  connect(canvas_, &ImageCanvas::stepped, &viewer, &Viewer::step);
  connect(&session.jobs(), &JobRunner::progressed, this, [this](const QString& stage) {
    const bool waiting =
        viewer_.mode() != Viewer::Mode::frame && viewer_.source().state == Source::State::working;
    if (waiting && !viewer_.source().image) notice_text_->setText(tr("%1…").arg(stage));
  });
  follow_source();
}

void PreviewPane::add_to_footer(QWidget* control) {
  footer_->addWidget(control, 0, Qt::AlignVCenter);
}

void PreviewPane::follow_source() {
  const auto& image = viewer_.source().image;
  // Blinking between the result and a frame must not pass through a blank.
  const bool frame_is_coming =
      viewer_.mode() == Viewer::Mode::frame && viewer_.source().state == Source::State::working;
  if (!image && frame_is_coming && !canvas_->rendering().pixels.isNull()) return update_badges();
  if (!image) {
    show_notice(explain_missing_picture());
    return;
  }
  if (viewer_.keeps_geometry() || canvas_->rendering().pixels.isNull())
    canvas_->set_image_size({static_cast<int>(image->width()), static_cast<int>(image->height())});
  // Another mode may show the same picture, which is then not drawn again.
  if (canvas_->rendering().view == viewer_.view()) title_ = viewer_.title_of(viewer_.view());
  update_badges();
}

void PreviewPane::show_notice(const QString& text) {
  const Source::State state = viewer_.source().state;
  canvas_->show_rendering({});
  notice_title_->setText(viewer_.mode() == Viewer::Mode::frame ? tr("This frame cannot be read")
                                                               : tr("The frames were not stacked"));
  notice_title_->setVisible(state == Source::State::failed);
  notice_text_->setText(text);
  stack_again_->setVisible(viewer_.mode() != Viewer::Mode::frame &&
                           (state == Source::State::cancelled || state == Source::State::failed));
  notice_->show();
  pixel_text_.clear();
  update_readout();
}

QString PreviewPane::explain_missing_picture() const {
  const bool frame = viewer_.mode() == Viewer::Mode::frame;
  switch (viewer_.source().state) {
    case Source::State::working:
      return frame                                   ? tr("Reading the frame…")
             : session_.document().is_single_image() ? tr("Opening…")
                                                     : tr("Stacking…");
    case Source::State::cancelled: return tr("Stacking was cancelled.");
    case Source::State::failed: return viewer_.source().error;
    default: break;
  }
  if (frame) return tr("Pick a frame in the list.");
  if (session_.frames().count(Role::light) > 0) return tr("Tick at least one frame to see a result.");
  return tr(
      "These are calibration frames. Add the frames of your subject, or select these and move them to "
      "Lights with Edit > Move to.");
}

void PreviewPane::update_badges() {
  const Rendering& shown = canvas_->rendering();
  const bool outdated = viewer_.source().state == Source::State::working ||
                        (shown.view != viewer_.view() && !grace_.isActive());
  const std::int64_t few = viewer_.source().draft_frames;
  canvas_->set_badges(title_, few > 0       ? tr("Draft, from %1").arg(count_frames(few))
                              : shown.draft ? tr("Draft")
                              : outdated    ? tr("Updating…")
                                            : viewer_.why_no_comparison());
}

void PreviewPane::update_readout() {
  const double percent = canvas_->viewport().zoom() * 100;
  const QString zoom = tr("%1 %").arg(percent, 0, 'f', percent < 10 ? 1 : 0);
  readout_->setText(canvas_->rendering().pixels.isNull() ? QString() : zoom + "     " + pixel_text_);
}

}  // namespace cairn::ui
