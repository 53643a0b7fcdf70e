#include "ui/widgets/inspector.hpp"

#include <QBoxLayout>
#include <QLabel>
#include <QPushButton>
#include <cmath>

#include "ui/session/viewer.hpp"
#include "ui/widgets/dot_plot.hpp"
#include "ui/widgets/histogram_view.hpp"
#include "ui/widgets/parts.hpp"

namespace cairn::ui {
namespace {

/// One channel can reject a whole pixel, so the plot shows the one that explains the most.
int telling_channel(const PixelStory& story) {
  int best = 0;
  std::pair<int, double> most{-1, 0};
  for (std::size_t channel = 0; channel < story.result.size(); ++channel) {
    std::pair<int, double> stray{0, 0};
    for (const PixelStory::Sample& sample : story.samples) {
      const double value = sample.values.at(channel);
      if (!story.low.empty() && (value < story.low.at(channel) || value > story.high.at(channel)))
        ++stray.first;
      stray.second = std::fmax(stray.second, std::abs(value - story.result[channel]));
    }
    if (stray <= most) continue;
    most = stray;
    best = static_cast<int>(channel);
  }
  return best;
}

}  // namespace

Inspector::Inspector(Session& session, Viewer& viewer)
    : session_(session),
      viewer_(viewer),
      pixel_(make_label({}, "heading")),
      channel_button_(make_button({}, "pixel_channel", "link")),
      rejected_(make_label({}, "small")),
      plot_(new DotPlot),
      gain_(make_label({}, "small")),
      histogram_(new HistogramView) {
  pixel_->setObjectName("pixel_title");
  rejected_->setObjectName("pixel_rejected");
  gain_->setObjectName("noise_gain");
  gain_->setToolTip(tr("One frame's noise over the result's, both measured"));
  for (QLabel* label : {rejected_, gain_}) {
    label->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
    label->setAlignment(Qt::AlignRight | Qt::AlignVCenter);
  }
  pixel_->setFixedHeight(20);
  channel_button_->setToolTip(tr("Show the next channel"));
  plot_->setObjectName("pixel_plot");
  plot_->setAccessibleName(tr("The pixel's samples, frame by frame"));
  plot_->setToolTip(
      tr("A dot for each frame; red ones were rejected. The line is the result, and the band is "
         "what is kept. Click a dot to see its frame."));
  plot_->setFixedHeight(84);
  histogram_->setFixedHeight(60);

  QBoxLayout* pixel_heading = make_row(6);
  pixel_heading->addWidget(pixel_);
  pixel_heading->addWidget(channel_button_);
  pixel_heading->addWidget(rejected_, 1);
  QBoxLayout* histogram_heading = make_row(6);
  histogram_heading->addWidget(make_label(tr("Histogram"), "heading"));
  histogram_heading->addWidget(gain_, 1);
  QBoxLayout* layout = make_column(5, this);
  layout->setContentsMargins(15, 0, 12, 10);
  layout->addWidget(make_rule(Qt::Horizontal));
  layout->addLayout(pixel_heading);
  layout->addWidget(plot_, 3);
  layout->addLayout(histogram_heading);
  layout->addWidget(histogram_, 2);

  connect(channel_button_, &QPushButton::clicked, this, [this] {
    chosen_channel_ = channel_ + 1;
    plot_story();
  });
  connect(plot_, &DotPlot::picked, this, [this](int dot) {
    const FrameKey& frame = viewer_.story()->samples.at(dot).frame;
    const int row = session_.frames().row_of(frame);
    if (row >= 0) viewer_.show_frame(row);
  });
  connect(&viewer, &Viewer::story_changed, this, &Inspector::plot_story);
  connect(&viewer, &Viewer::current_changed, this, &Inspector::ring_current_frame);
  connect(&viewer, &Viewer::rendered, this, [this](const Rendering& rendering) {
    // The handles stand on what their step starts from.
    Histogram counts = rendering.histogram;
    for (auto& channel : counts) std::ranges::copy(rendering.edited.histogram_before_levels, channel.begin());
    histogram_->set_histogram(counts);
  });
  connect(histogram_, &HistogramView::levels_dragged, this, &Inspector::set_levels);
  connect(&session.document(), &Document::edits_changed, this, [this] {
    const Cards& cards = session_.document().state().cards;
    const int place = last_card<step::Levels>(cards);
    histogram_->show_levels(place >= 0 && cards[place].on ? std::get<step::Levels>(cards[place].edit)
                                                          : step::Levels());
  });
  connect(&viewer, &Viewer::changed, this, &Inspector::show_gain);
  plot_story();
}

void Inspector::set_levels(const step::Levels& levels) {
  if (!session_.result().image) return;
  if (!viewer_.shows_all_steps()) {
    viewer_.show_rejected(false);
    viewer_.set_mode(Viewer::Mode::result);
  }
  Cards cards = session_.document().state().cards;
  int place = last_card<step::Levels>(cards);
  // Levels end the screen's own stretch, so a step takes that over.
  if (place < 0 && viewer_.stretch() && !viewer_.facts().toned) add_card(cards, step::Stretch{0.8});
  if (place < 0) place = add_card(cards, levels);
  cards[place] = {levels};
  session_.document().set_cards(tr("the levels"), std::move(cards), Document::Pace::continuous);
}

void Inspector::plot_story() {
  const std::optional<QPoint> pixel = viewer_.inspected();
  const std::optional<PixelStory>& story = viewer_.story();
  pixel_->setText(pixel ? tr("Pixel %1, %2").arg(pixel->x()).arg(pixel->y()) : tr("Pixel"));
  const int channels = story ? static_cast<int>(story->result.size()) : 0;
  channel_button_->setVisible(channels > 1);
  if (!pixel) chosen_channel_.reset();
  // Until a pixel is picked, the settings have the room.
  for (QWidget* part : std::initializer_list<QWidget*>{pixel_, rejected_, plot_})
    part->setVisible(pixel.has_value());
  if (channels == 0) {
    rejected_->clear();
    plot_->set_plot({});
    return;
  }
  channel_ = chosen_channel_.value_or(telling_channel(*story)) % channels;
  channel_button_->setText(channels == 3 ? QStringList{tr("red"), tr("green"), tr("blue")}.at(channel_)
                                         : tr("C%1").arg(channel_ + 1));
  DotPlot::Plot plot{.line = story->result.at(channel_), .placeholder = tr("No frame covers this pixel.")};
  if (!std::isfinite(*plot.line)) plot.line.reset();
  if (!story->low.empty() && story->low.at(channel_) <= story->high.at(channel_)) {
    plot.band = {story->low.at(channel_), story->high.at(channel_)};
  }
  for (const auto& sample : story->samples)
    plot.dots.push_back({sample.values.at(channel_), sample.rejected});
  plot.name = [this](int dot) {
    const FrameKey& frame = viewer_.story()->samples.at(dot).frame;
    const int row = session_.frames().row_of(frame);
    return row < 0 ? display_name(frame.path) : session_.frames().at(row).name();
  };
  plot.describe = [](double value) { return QString::number(value, 'g', 6); };
  const auto dropped = std::ranges::count_if(plot.dots, &DotPlot::Dot::flagged);
  rejected_->setText(story->low.empty() ? count_frames(std::ssize(plot.dots))
                                        : tr("%1 of %2 rejected").arg(dropped).arg(plot.dots.size()));
  plot_->setAccessibleDescription(rejected_->text());
  plot_->set_plot(std::move(plot));
  ring_current_frame();
}

void Inspector::ring_current_frame() {
  const int row = viewer_.current_row();
  if (row < 0 || !viewer_.story()) return plot_->set_current(-1);
  const auto& samples = viewer_.story()->samples;
  const auto found = std::ranges::find(samples, session_.frames().at(row).id, &PixelStory::Sample::frame);
  plot_->set_current(found == samples.end() ? -1 : static_cast<int>(found - samples.begin()));
}

void Inspector::show_gain() {
  if (!viewer_.source().image) histogram_->set_histogram({});
  const std::optional<double>& gain = session_.result().noise_gain;
  constexpr double kNoticeable = 1.05;
  gain_->setText(!gain || *gain <= 0        ? QString()
                 : *gain >= kNoticeable     ? tr("%1 × less noise than a frame").arg(*gain, 0, 'f', 1)
                 : *gain * kNoticeable <= 1 ? tr("%1 × the noise of a frame").arg(1 / *gain, 0, 'f', 1)
                                            : tr("As much noise as a frame"));
}

}  // namespace cairn::ui
