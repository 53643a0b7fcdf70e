#include "ui/widgets/page_bar.hpp"

#include <QBoxLayout>
#include <QLabel>
#include <QSlider>

#include "ui/widgets/parts.hpp"

namespace cairn::ui {

PageBar::PageBar(Session& session, Viewer& viewer)
    : session_(session),
      viewer_(viewer),
      z_(make_axis("z", tr("Slice"))),
      t_(make_axis("t", tr("Time point"))) {
  QBoxLayout* layout = make_row(24, this);
  layout->setContentsMargins(12, 4, 12, 0);
  for (const Axis* axis : {&z_, &t_}) {
    layout->addWidget(axis->row, 1);
    connect(axis->slider, &QSlider::valueChanged, this, [this, axis] { move(*axis); });
  }
  connect(&session.document(), &Document::changed, this, &PageBar::refresh);
  connect(&viewer, &Viewer::changed, this, &PageBar::refresh);
  refresh();
}

PageBar::Axis PageBar::make_axis(const QString& letter, const QString& name) {
  const Axis axis{new QWidget, new QSlider(Qt::Horizontal), make_label({}, "small")};
  axis.slider->setObjectName(letter + "_slider");
  axis.slider->setAccessibleName(name);
  axis.slider->setPageStep(1);
  axis.place->setObjectName(letter + "_place");
  axis.place->setMinimumWidth(64);
  QBoxLayout* row = make_row(8, axis.row);
  row->addWidget(make_label(letter, "heading"));
  row->addWidget(axis.slider, 1);
  row->addWidget(axis.place);
  return axis;
}

int PageBar::volume_row() const {
  const FrameList& frames = session_.frames();
  if (!session_.document().shows_volumes()) return -1;
  const int current = viewer_.current_row();
  if (current >= 0 && frames.at(current).is_light())
    return frames.rows_of_file(frames.at(current).id.path).first;
  return static_cast<int>(std::ranges::find_if(frames.rows(), &Row::is_light) - frames.rows().begin());
}

void PageBar::move(const Axis& axis) {
  const int first = volume_row();
  if (first < 0) return;
  const Axes& result = session_.result().axes;
  const bool in_result =
      session_.settings().along == Along::none || (&axis == &z_ ? result.slices : result.times) > 1;
  const Row& file = session_.frames().at(first);
  const int row =
      session_.frames().row_of({file.id.path, t_.slider->value() * file.axes.slices + z_.slider->value()});
  const bool shows_frame = !in_result || viewer_.mode() != Viewer::Mode::result;
  if (row >= 0 && shows_frame) in_result ? viewer_.set_current_row(row) : viewer_.show_frame(row);
  refresh();
}

void PageBar::show_result_page() {
  const Axes& result = session_.result().axes;
  const Recipe& settings = session_.settings();
  // A range leaves out the first steps of the axis that frames are aligned along.
  const int skipped = settings.along == Along::none && settings.frames ? settings.frames->first - 1 : 0;
  const bool timed = t_.slider->maximum() > 0;
  const std::int64_t z =
      std::clamp<std::int64_t>(z_.slider->value() - (timed ? 0 : skipped), 0, result.slices - 1);
  const std::int64_t t = std::clamp<std::int64_t>(t_.slider->value() - skipped, 0, result.times - 1);
  if (session_.result().image) viewer_.set_page(t * result.slices + z);
}

void PageBar::refresh() {
  const int first = volume_row();
  setVisible(first >= 0);
  if (first < 0) return viewer_.set_page(0);
  const Axes& axes = session_.frames().at(first).axes;
  const int current = viewer_.mode() == Viewer::Mode::result ? -1 : viewer_.current_row();
  for (const Axis* axis : {&z_, &t_}) {
    const auto count = static_cast<int>(axis == &z_ ? axes.slices : axes.times);
    const QSignalBlocker quiet(axis->slider);
    if (axis->slider->maximum() != count - 1) {
      axis->slider->setMaximum(count - 1);
      axis->slider->setValue(axis == &z_ ? count / 2 : 0);
    }
    if (current >= 0) {
      const std::int64_t page = session_.frames().at(current).id.page;
      axis->slider->setValue(static_cast<int>(axis == &z_ ? page % axes.slices : page / axes.slices));
    }
    const bool stacked = viewer_.mode() == Viewer::Mode::result && session_.settings().along != Along::none &&
                         (axis == &z_ ? session_.result().axes.slices : session_.result().axes.times) == 1;
    axis->place->setText(stacked ? tr("combined") : tr("%1 of %2").arg(axis->slider->value() + 1).arg(count));
    axis->row->setVisible(count > 1);
  }
  show_result_page();
}

}  // namespace cairn::ui
