#include "ui/flows/watching.hpp"

#include "ui/base/text.hpp"

namespace cairn::ui {

Watching::Watching(Session& session, QObject* parent) : QObject(parent), session_(session) {
  timer_.setInterval(200);
  connect(&timer_, &QTimer::timeout, this, &Watching::look);
  connect(&session.document(), &Document::about_to_open, this, &Watching::stop);
}

void Watching::start(const std::filesystem::path& folder) {
  arrivals_ = std::make_shared<Arrivals>(Paths{folder}, Search::all_subfolders);
  timer_.start();
  session_.scheduler().set_watching(true);
  session_.log().add(Severity::note, tr("Watching %1. New frames join the stack.").arg(display_name(folder)));
  emit changed(true);
}

void Watching::stop() {
  timer_.stop();
  session_.scheduler().set_watching(false);
  arrivals_.reset();
  worker_.cancel_all();
  emit changed(false);
}

void Watching::look() {
  // Frames that come faster than they are shown would otherwise restart the stack for ever.
  if (!worker_.idle() || !(session_.idle() || session_.scheduler().shows_all_frames())) return;
  const auto files = std::make_shared<Paths>();
  worker_.post([files, arrivals = arrivals_](const std::stop_token& stop) { *files = arrivals->take(stop); },
               [this, files, arrivals = arrivals_](const Outcome& outcome) {
                 if (arrivals != arrivals_) return;
                 if (!files->empty()) session_.scanner().add(*files);
                 if (outcome.error.isEmpty()) return;
                 session_.log().add(Severity::error,
                                    tr("The folder is no longer watched. %1").arg(outcome.error));
                 stop();
               });
}

}  // namespace cairn::ui
