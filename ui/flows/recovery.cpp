#include "ui/flows/recovery.hpp"

#include "core/platform/file_lock.hpp"
#include "ui/session/session.hpp"

namespace cairn::ui {
namespace {

constexpr int kMostPlaces = 256;
constexpr int kKeepAfterMilliseconds = 700;

std::shared_ptr<const StoredRecipe> unsaved_work(Session& session) {
  if (!session.document().unsaved()) return nullptr;
  return std::make_shared<const StoredRecipe>(StoredRecipe{session.document().recipe_to_recover()});
}

/// Without any work, the file goes.
void write_work(const StoredRecipe* work, const std::filesystem::path& file) {
  if (work != nullptr && !work->recipe.inputs.empty()) return save_text(file, recipe_to_text(*work, file));
  std::error_code ignored;
  std::filesystem::remove(file, ignored);
}

}  // namespace

Recovery::Recovery(Session& session, const std::filesystem::path& folder) : session_(session) {
  if (folder.empty()) return;
  claim_places(folder / "recovery");
  if (!own_.lock) {
    session.log().add(Severity::warning,
                      tr("Work cannot be recovered after a crash, because Cairn cannot write to %1.")
                          .arg(display_text(folder.string())));
    return;
  }
  writer_ = std::make_unique<Worker>();
  keep_soon_.setSingleShot(true);
  keep_soon_.setInterval(kKeepAfterMilliseconds);
  connect(&keep_soon_, &QTimer::timeout, this, [this] { keep_work(); });
  connect(&session.document(), &Document::changed, this, [this] {
    if (!keep_soon_.isActive()) keep_soon_.start();
  });
}

Recovery::~Recovery() {
  if (!writer_) return;
  writer_.reset();
  write_work(nullptr, own_.recipe);
}

void Recovery::leave_for_next_start() {
  if (!writer_) return;
  writer_.reset();
  try {
    write_work(unsaved_work(session_).get(), own_.recipe);
  } catch (const std::exception& error) {
    qWarning("The latest changes were not kept: %s", error.what());
  }
}

void Recovery::claim_places(const std::filesystem::path& folder) {
  std::error_code ignored;
  std::filesystem::create_directories(folder, ignored);
  for (int number = 0; number < kMostPlaces; ++number) {
    const std::filesystem::path lock = folder / (std::to_string(number) + ".lock");
    if (own_.lock && !std::filesystem::exists(lock, ignored)) return;
    Place place{folder / (std::to_string(number) + ".cairn"), platform::try_lock(lock)};
    if (!place.lock) continue;
    if (!std::filesystem::exists(place.recipe, ignored)) {
      if (!own_.lock) own_ = std::move(place);
    } else if (!abandoned_.lock || std::filesystem::last_write_time(place.recipe, ignored) >
                                       std::filesystem::last_write_time(abandoned_.recipe, ignored)) {
      abandoned_ = std::move(place);
    }
  }
}

void Recovery::discard_abandoned() {
  keep_work(std::exchange(abandoned_.recipe, {}));
}

void Recovery::keep_work(const std::filesystem::path& replaced) {
  if (!writer_) return;
  writer_->post(
      [work = unsaved_work(session_), file = own_.recipe, replaced](const std::stop_token&) {
        write_work(work.get(), file);
        std::error_code ignored;
        if (!replaced.empty()) std::filesystem::remove(replaced, ignored);
      },
      [this](const Outcome& outcome) {
        if (outcome.error.isEmpty()) return;
        session_.log().add(Severity::warning,
                           tr("This work cannot be recovered after a crash. %1").arg(outcome.error),
                           "recovery");
      });
}

}  // namespace cairn::ui
