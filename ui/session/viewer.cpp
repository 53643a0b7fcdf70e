#include "ui/session/viewer.hpp"

namespace cairn::ui {
namespace {

bool same_size(const Image& left, const Image& right) {
  return left.width() == right.width() && left.height() == right.height();
}

}  // namespace

Viewer::Viewer(Session& session)
    : session_(session), previews_(session.devices()), beside_(session.devices()) {
  connect(&session.scheduler(), &Scheduler::result_changed, this, &Viewer::follow_result);
  connect(&session.document(), &Document::edits_changed, this, &Viewer::render);
  connect(&session.monitor(), &DeviceMonitor::changed, this, &Viewer::render);
  connect(&session.frames(), &FrameList::selection_edited, this, &Viewer::follow_rows);
  connect(&session.frames(), &FrameList::replaced, this, &Viewer::follow_rows);
  connect(&session.scanner(), &FrameScanner::passed_over, this, &Viewer::follow_rows);
  connect(&previews_, &PreviewWorker::rendered, this, &Viewer::accept);
  connect(&previews_, &PreviewWorker::probed, this, &Viewer::probed);
  connect(&previews_, &PreviewWorker::failed, this, [this](const View& view, const QString& error) {
    if (view != requested_) return;
    session_.log().add(Severity::error, error);
    emit render_failed(error);
  });
  connect(&beside_, &PreviewWorker::rendered, this, [this](const Rendering& rendering) {
    if (rendering.view.image == requested_beside_.image) emit rendered_beside(rendering);
  });
  connect(&beside_, &PreviewWorker::failed, this, [this](const View& view, const QString& error) {
    if (view != requested_beside_) return;
    session_.log().add(Severity::error, error);
    emit rendered_beside({});
  });
  connect(&overlay_, &OverlayWorker::rendered, this, &Viewer::rendered_overlay);
  connect(&overlay_, &OverlayWorker::failed, this, [this](const QString& error) {
    session_.log().add(Severity::error, tr("The rejected samples cannot be shown. %1").arg(error));
  });
  for (const PreviewWorker* worker : {&previews_, &beside_}) {
    connect(worker, &PreviewWorker::device_failed, &session.monitor(), &DeviceMonitor::report_failure);
  }
}

bool Viewer::shows_all_steps() const {
  return (mode_ == Mode::result || compares_steps()) && !overlay();
}

std::shared_ptr<const Image> Viewer::overlay() const {
  const Source& result = session_.result();
  if (shows_ground_ && result.ground) return result.ground;
  // A drizzled result has more pixels than its map.
  const bool fits = result.rejected && result.image && same_size(*result.rejected, *result.image);
  return shows_rejected_ && fits ? result.rejected : nullptr;
}

Point Viewer::on_reference(QPointF place) const {
  const Point centred{place.x() - 0.5, place.y() - 0.5};
  return session_.result().to_reference(keeps_geometry() ? centred : facts_.from_source.inverse()(centred));
}

Point Viewer::in_own_pixels(QPointF place) const {
  if (!frame_in_place_ || !loaded_) return {place.x() - 0.5, place.y() - 0.5};
  const auto& frames = session_.scheduler().findings().frames;
  const auto found = frames.find(*loaded_);
  const std::optional<Transform> moved = found == frames.end() ? std::nullopt : found->second.transform;
  return moved.value_or(Transform()).inverse()(on_reference(place));
}

void Viewer::show_ground(bool shown) {
  shows_ground_ = shown;
  source_changed();
}

std::vector<Edit> Viewer::shown_edits() const {
  const std::vector<Edit>& all = session_.settings().edits;
  if (shows_all_steps()) return all;
  std::vector<Edit> edits = for_frames(all);
  // Frames take the result's ranges, or stepping through them would flicker.
  for (Edit& edit : edits) {
    auto* colours = std::get_if<step::Colours>(&edit);
    if (colours != nullptr && source().image && std::ssize(facts_.tints) == source().image->channels()) {
      colours->tints.resize(facts_.tints.size());
      for (std::size_t i = 0; i < facts_.tints.size(); ++i) {
        if (!colours->tints[i].range) colours->tints[i].range = facts_.tints[i].range;
      }
    }
  }
  return edits;
}

QPoint Viewer::in_source(QPoint pixel) const {
  if (keeps_geometry()) return pixel;
  const Point place = facts_.from_source.inverse()({1.0 * pixel.x(), 1.0 * pixel.y()});
  return QPointF(place.x, place.y).toPoint();
}

void Viewer::compare_steps(bool wanted) {
  if (std::exchange(compare_steps_, wanted) == wanted || mode_ != Mode::compare) return;
  if (!current_ && !compares_steps()) step(0);
  source_changed();
}

void Viewer::set_page(std::int64_t page) {
  if (std::exchange(page_, page) == page) return;
  session_.scheduler().want_page(page);
  render();
}

QString Viewer::title_of(const View& view) const {
  if (compares_steps())
    return view.edits == session_.settings().edits && view != requested_beside_ ? tr("After") : tr("Before");
  const std::shared_ptr<const Image>& image = view.image;
  if (!image || image != frame_.image)
    return session_.document().is_single_image() ? tr("Image") : tr("Result");
  const bool unaligned = !frame_in_place_ && session_.settings().align != Alignment::none;
  return unaligned ? tr("%1, not aligned").arg(frame_name_) : frame_name_;
}

bool Viewer::stretch() const {
  // Frames of the stack follow the result, or blinking through them could flash.
  const bool as_result = mode_ == Mode::frame && frame_in_place_ && session_.result().faint;
  return stretch_set_by_user_.value_or(as_result || source().faint);
}

bool Viewer::frame_fits_result() const {
  const auto& result = session_.result().image;
  return frame_.image && result && same_size(*frame_.image, *result);
}

QString Viewer::why_no_comparison() const {
  if (mode_ != Mode::compare || compares_steps() || frame_.state == Source::State::working ||
      frame_fits_result())
    return {};
  if (session_.settings().drizzle != 0) return tr("A drizzled result is larger than its frames");
  return frame_.image ? tr("That frame is not in this stack") : tr("That frame cannot be read");
}

void Viewer::set_mode(Mode mode) {
  const Mode before = std::exchange(mode_, mode);
  if (before == mode) return;
  if (mode == Mode::frame) on_result_ = false;
  if (before == Mode::result && current_ != loaded_) load_current_frame();
  if (mode != Mode::result && !current_) step(0);
  source_changed();
}

void Viewer::set_current_row(int row) {
  const auto id = row < 0 ? std::nullopt : std::optional(session_.frames().at(row).id);
  if (std::exchange(current_, id) == id && frame_.state != Source::State::failed) return;
  load_current_frame();
  emit current_changed();
  source_changed();
}

void Viewer::show_frame(int row) {
  set_current_row(row);
  if (mode_ == Mode::result) set_mode(Mode::frame);
}

void Viewer::step(int direction) {
  const FrameList& frames = session_.frames();
  const int count = frames.rowCount();
  const int from = current_row();
  if (count == 0) return;
  if (mode_ == Mode::result && from >= 0) return show_frame(from);
  for (int tried = 1; tried <= count; ++tried) {
    const int row = from < 0 ? tried - 1 : (from + count + tried * direction) % count;
    if (frames.at(row).used() && frames.at(row).is_light()) return show_frame(row);
  }
  if (from < 0) show_frame(0);
}

void Viewer::set_stretch(bool stretch) {
  stretch_set_by_user_ = stretch;
  source_changed();
}

void Viewer::show_rejected(bool shown) {
  shows_rejected_ = shown;
  session_.scheduler().want_rejected(shown);
  if (shown && mode_ == Mode::frame) set_mode(Mode::result);
  source_changed();
}

void Viewer::set_region(const Rect& region, int reduction) {
  region_ = region;
  reduction_ = reduction;
  const QRect seen =
      QRect(in_source({region.x, region.y}), in_source({region.right() - 1, region.bottom() - 1}))
          .normalized();
  session_.scheduler().set_visible(keeps_geometry() ? region
                                                    : Rect{seen.x(), seen.y(), seen.width(), seen.height()});
  render();
}

void Viewer::point_at(std::optional<QPoint> pixel) {
  pointed_at_ = pixel;
  const auto& image = requested_.image;
  if (!pixel || !image ||
      (keeps_geometry() && (pixel->x() >= image->width() || pixel->y() >= image->height())))
    return;
  View view = requested_;
  // A specimen's numbers say more than its colours.
  if (std::ranges::any_of(view.edits, is_one_of<step::Colours>)) {
    view.edits = for_measuring(view.edits);
    std::erase_if(view.edits, [](const Edit& edit) { return name_of(edit).word == "channels"; });
  }
  previews_.probe(view, *pixel);
}

void Viewer::inspect(std::optional<QPoint> pixel) {
  // A frame from outside the stack has other coordinates.
  if (pixel && mode_ == Mode::frame && !frame_in_place_ && pixel != inspected_) return;
  if (std::exchange(inspected_, pixel) != pixel) story_.reset();
  emit story_changed();
  if (!pixel || session_.result().state != Source::State::ready) return;
  session_.scheduler().live().explain(in_source(*pixel),
                                      [this, pixel](const std::optional<PixelStory>& story) {
                                        if (pixel != inspected_) return;
                                        story_ = story;
                                        if (!story) inspected_.reset();
                                        emit story_changed();
                                      });
}

void Viewer::follow_result() {
  const Source& result = session_.result();
  if (!result.image || result.state == Source::State::ready)
    inspect(result.image ? inspected_ : std::nullopt);
  // Alignment, calibration, the sensor or the crop may have changed the frame too.
  if (result.state != Source::State::working) load_current_frame();
  source_changed();
}

void Viewer::follow_rows() {
  if (session_.frames().rowCount() == 0) {
    stretch_set_by_user_.reset();
    facts_ = {};
    set_mode(Mode::result);
  }
  if (!current_ || current_row() >= 0) return;
  set_current_row(-1);
  if (mode_ != Mode::result) step(0);
}

void Viewer::load_current_frame() {
  ++frame_request_;
  loader_.cancel_all();
  if (!current_ || mode_ == Mode::result) {
    loaded_.reset();
    frame_ = {};
    return;
  }
  if (current_ != loaded_) frame_.state = Source::State::working;
  if (session_.result().state != Source::State::ready) return read_current_file();
  session_.scheduler().live().fetch_frame(*current_, [this, request = frame_request_](const Source& frame) {
    if (request != frame_request_) return;
    if (frame.image) return take_frame(frame, true);
    read_current_file();
  });
}

void Viewer::read_current_file() {
  const auto loaded = std::make_shared<Source>();
  loader_.post(
      [this, loaded, id = *current_, series = session_.settings().series,
       debayer = session_.settings().debayer](const std::stop_token& stop) {
        const auto warn = [this](const std::string& warning) {
          loader_.deliver(
              [this, text = display_text(warning)] { session_.log().add(Severity::warning, text); });
        };
        *loaded = Source::of(load_from_series(id, series, debayer, warn, stop));
      },
      [this, loaded, request = frame_request_](const Outcome& outcome) {
        if (outcome.cancelled || request != frame_request_) return;
        take_frame(outcome.succeeded() ? *loaded : Source::lacking(outcome), false);
      });
}

void Viewer::take_frame(const Source& frame, bool from_stack) {
  const int row = current_row();
  if (row < 0) return;
  frame_ = frame;
  loaded_ = current_;
  frame_in_place_ = from_stack || (session_.settings().align == Alignment::none && frame_fits_result());
  frame_name_ = session_.frames().at(row).name();
  source_changed();
}

void Viewer::source_changed() {
  // The canvas answers with the region that suits the new image.
  emit changed();
  render();
}

void Viewer::render() {
  const auto device = session_.monitor().choice();
  if (!source().image || !device || region_.empty()) {
    on_result_ = false;
    if (std::exchange(requested_, {}).image) previews_.clear();
    return render_layers();
  }
  const View view{source().image,
                  shown_edits(),
                  region_,
                  reduction_,
                  stretch(),
                  *device,
                  {},
                  source().series,
                  source().series ? std::min(page_, source().axes.frames() - 1) : 0};
  if (std::exchange(requested_, view) != view) {
    facts_of_requested_.reset();
    previews_.request(view);
    emit requested();
    point_at(pointed_at_);
  } else if (facts_of_requested_) {
    // It may have been drawn under a tint, which leaves out steps that have been removed since.
    take_facts(*facts_of_requested_);
  }
  render_layers();
}

void Viewer::render_layers() {
  const bool on_screen = requested_.image && mode_ != Mode::frame;
  overlay_.request(on_screen && overlay() ? View{overlay(), {}, region_, reduction_, false, {}} : View{});

  View beside;
  if (on_screen && compares_steps()) {
    beside = requested_;
    beside.edits = for_before(beside.edits);
  } else if (on_screen && mode_ == Mode::compare && frame_fits_result()) {
    beside = requested_;
    beside.series.reset();
    beside.stretch_like = std::exchange(beside.image, frame_.image);
  }
  if (std::exchange(requested_beside_, beside) == beside) return;
  if (beside.image) return beside_.request(beside);
  beside_.clear();
  emit rendered_beside({});
}

void Viewer::accept(const Rendering& rendering) {
  // A picture of earlier settings keeps a drag moving, but one of another frame would mislead.
  const bool wanted = rendering.view.image == requested_.image;
  if (!wanted && !(on_result_ && same_size(*rendering.view.image, *requested_.image))) return;
  on_result_ = mode_ != Mode::frame;
  if (rendering.view == requested_) facts_of_requested_ = rendering.edited;
  take_facts(rendering.edited);
  emit rendered(rendering);
}

void Viewer::take_facts(const EditedFacts& facts) {
  if (!shows_all_steps() || facts_ == facts) return;
  facts_ = facts;
  emit facts_changed();
}

}  // namespace cairn::ui
