#include "ui/widgets/result_handle.hpp"

#include <QApplication>
#include <QDrag>
#include <QMimeData>
#include <QMouseEvent>
#include <QUuid>

#include "ui/session/session.hpp"
#include "ui/widgets/parts.hpp"

namespace cairn::ui {
namespace {

void remove_old_folders(const std::filesystem::path& folder) {
  const auto yesterday = std::filesystem::file_time_type::clock::now() - std::chrono::hours(24);
  std::error_code ignored;
  for (const auto& entry : std::filesystem::directory_iterator(folder, ignored)) {
    if (entry.last_write_time(ignored) < yesterday) std::filesystem::remove_all(entry.path(), ignored);
  }
}

}  // namespace

ResultHandle::ResultHandle(Session& session, const std::filesystem::path& cache, Describe describe)
    : session_(session), folder_(cache.empty() ? cache : cache / "dragged"), describe_(std::move(describe)) {
  setObjectName("result_handle");
  set_role(this, "grip");
  setToolTip(
      tr("Drag this into a folder or another program, to give it the result as it is shown, as a TIFF"));
  setCursor(Qt::OpenHandCursor);
  connect(&session.scheduler(), &Scheduler::result_changed, this, &ResultHandle::refresh);
  refresh();
}

void ResultHandle::refresh() {
  setText(writing_ ? tr("Writing the file…") : tr("Drag the result out"));
  if (folder_.empty() || !session_.result().image) return hide();
  if (parentWidget() != nullptr) show();
}

bool ResultHandle::is_current() const {
  const Source& result = session_.result();
  const Output wanted = describe_({});
  return result.state == Source::State::ready && image_.lock() == result.image &&
         edits_ == session_.settings().edits && wanted.stretch == output_.stretch &&
         wanted.embed_recipe == output_.embed_recipe;
}

std::unique_ptr<QMimeData> ResultHandle::cargo() const {
  if (std::error_code ignored; writing_ || !is_current() || !std::filesystem::exists(output_.path, ignored))
    return nullptr;
  auto mime = std::make_unique<QMimeData>();
  mime->setData("text/uri-list", file_address(output_.path).toLatin1() + "\r\n");
  return mime;
}

void ResultHandle::write_file() {
  const std::filesystem::path folder = folder_ / to_path(QUuid::createUuid().toString(QUuid::Id128));
  output_ = describe_(folder);
  image_ = session_.result().image;
  edits_ = session_.settings().edits;
  writing_ = true;
  refresh();
  session_.jobs().look_up(
      [folder](const std::stop_token&) {
        std::error_code told_by_saving;
        remove_old_folders(folder.parent_path());
        std::filesystem::create_directories(folder, told_by_saving);
      },
      {});
  session_.exporter().export_result(output_, [this] {
    writing_ = false;
    refresh();
    drag_if_ready();
  });
}

void ResultHandle::drag_if_ready() {
  std::unique_ptr<QMimeData> mime = pulled_ ? cargo() : nullptr;
  if (!mime) return;
  pulled_ = false;
  pressed_at_.reset();
  // Later, because a drag runs an event loop of its own.
  auto* drag = new QDrag(this);
  drag->setMimeData(mime.release());
  drag->setPixmap(QApplication::windowIcon().pixmap(QSize(40, 40), devicePixelRatioF()));
  QTimer::singleShot(0, drag, [drag] { drag->exec(Qt::CopyAction); });
}

void ResultHandle::mousePressEvent(QMouseEvent* event) {
  if (event->button() != Qt::LeftButton || session_.result().state != Source::State::ready) return;
  pressed_at_ = event->pos();
  if (!writing_ && !cargo()) write_file();
}

void ResultHandle::mouseMoveEvent(QMouseEvent* event) {
  pulled_ |=
      pressed_at_ && (event->pos() - *pressed_at_).manhattanLength() >= QApplication::startDragDistance();
  drag_if_ready();
}

void ResultHandle::mouseReleaseEvent(QMouseEvent* /*event*/) {
  if (pulled_ && writing_) {
    session_.log().add(Severity::note, tr("The file was not ready yet. Drag again in a moment."));
  }
  pulled_ = false;
  pressed_at_.reset();
}

}  // namespace cairn::ui
