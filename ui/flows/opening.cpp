#include "ui/flows/opening.hpp"

#include <QFileDialog>

#include "core/platform/paths.hpp"
#include "core/recipe/inputs.hpp"
#include "ui/base/names.hpp"
#include "ui/widgets/banner.hpp"

namespace cairn::ui {
namespace {

constexpr auto kFolderKey = "open_folder";
constexpr int kMostNames = 4;

QString list_names(const std::vector<InputProblem>& problems, InputProblem::Kind kind) {
  QStringList names;
  for (const InputProblem& problem : problems) {
    if (problem.kind == kind) names << display_name(problem.path);
  }
  if (names.size() <= kMostNames) return names.join(", ");
  return Opening::tr("%1 and %2 more")
      .arg(names.first(kMostNames - 1).join(", "), QString::number(names.size() - kMostNames + 1));
}

}  // namespace

struct Opening::Arrival {
  std::filesystem::path file;
  Origin origin;
  /// As stored, with the findings that hold again if its files are found.
  StoredRecipe stored = {};
  std::vector<InputProblem> problems = {};
  Document::Snapshot prepared = {};
  bool searched = false;
};

Opening::Opening(Session& session, Preferences& preferences, Banner& banner, Permission may_replace,
                 QWidget* window)
    : QObject(window),
      session_(session),
      preferences_(preferences),
      banner_(banner),
      may_replace_(std::move(may_replace)),
      window_(window) {
  connect(&session.scanner(), &FrameScanner::listed, this, [this](int added) {
    const Paths paths = std::exchange(adding_, {});
    if (added == 0) return;
    preferences_.add_recent(paths);
    banner_.hide();
  });
  connect(&session.scanner(), &FrameScanner::finished, this, &Opening::offer_carried_recipe);
}

void Opening::open(const Paths& paths) {
  if (paths.size() == 1 && has_recipe_extension(paths.front())) {
    return may_replace_([this, file = paths.front()] { open_recipe(file); });
  }
  adding_.clear();
  for (const auto& path : paths) {
    if (!has_recipe_extension(path)) {
      adding_.push_back(path);
    } else {
      session_.log().add(Severity::warning,
                         tr("Passed over %1: open a recipe by itself.").arg(display_name(path)));
    }
  }
  session_.scanner().add(adding_);
}

void Opening::offer_carried_recipe() {
  const FrameList& frames = session_.frames();
  if (frames.rowCount() == 0 || session_.document().state().opened) return;
  const Row& first = frames.at(0);
  if (!first.header || !first.header->has_recipe || first.id.path != frames.at(frames.rowCount() - 1).id.path)
    return;
  banner_.offer(
      tr("%1 was made with Cairn, and carries its recipe.").arg(display_name(first.id.path)),
      {{tr("Open the recipe"), "open_carried_recipe", [this, file = first.id.path] { open_recipe(file); }},
       {tr("Keep the image"), "dismiss_banner"}});
}

void Opening::open_recipe(const std::filesystem::path& file, Origin origin) {
  banner_.hide();
  // A long stack of the old batch would keep the recipe waiting.
  if (!session_.exporter().saving()) session_.scheduler().cancel();
  examine(std::make_shared<Arrival>(Arrival{file, origin}), [](Arrival& arrival, const std::stop_token&) {
    arrival.file = platform::tidy_path(arrival.file);
    arrival.stored = cairn::open_recipe(arrival.file);
  });
}

void Opening::find_files_in(const std::filesystem::path& folder) {
  if (!waiting_) return;
  banner_.hide();
  examine(std::exchange(waiting_, nullptr), [folder](Arrival& arrival, const std::stop_token& stop) {
    find_inputs(arrival.stored, folder, stop);
    arrival.searched = true;
  });
}

void Opening::examine(const std::shared_ptr<Arrival>& arrival,
                      const std::function<void(Arrival&, const std::stop_token&)>& first) {
  session_.jobs().run(
      tr("Checking the recipe's files"), {},
      [arrival, first](const JobContext& context, Report&) {
        first(*arrival, context.stop);
        // Stamped first, so that a change after the check still shows.
        FileStamps files = stamps_of(arrival->stored.recipe);
        StoredRecipe checked = arrival->stored;
        arrival->problems = check_inputs(checked, context.stop);
        refresh(checked.recipe.findings, checked.recipe, StageKeys(checked.recipe), std::move(files));
        arrival->prepared = Document::prepare(std::move(checked), arrival->origin, context.stop);
        // Freeing thousands of paths would stall the window.
        if (arrival->problems.empty()) arrival->stored = {};
      },
      [this, arrival](const Outcome& outcome) {
        if (!outcome.error.isEmpty()) {
          session_.log().add(Severity::error, outcome.error);
          banner_.offer(outcome.error, {{tr("Close"), "dismiss_banner"}});
        }
        if (!outcome.succeeded()) return;
        if (arrival->problems.empty()) return accept(*arrival);
        offer_search(arrival);
      });
}

void Opening::offer_search(const std::shared_ptr<Arrival>& arrival) {
  waiting_ = arrival;
  const QString missing = list_names(arrival->problems, InputProblem::Kind::missing);
  const QString changed = list_names(arrival->problems, InputProblem::Kind::changed);
  QStringList sentences{arrival->searched ? tr("Not all of the recipe's files are in that folder.")
                                          : tr("The recipe's files are not all as it left them.")};
  if (!missing.isEmpty()) sentences << tr("Missing: %1.").arg(missing);
  if (!changed.isEmpty()) sentences << tr("Changed: %1.").arg(changed);
  const auto search = [this, arrival] {
    const QString folder = QFileDialog::getExistingDirectory(
        window_, tr("Find the recipe's files in"), display_text(arrival->file.parent_path().string()));
    if (folder.isEmpty()) return offer_search(arrival);
    find_files_in(to_path(folder));
  };
  banner_.offer(sentences.join(' '),
                {{tr("Find them…"), "find_files", search},
                 {tr("Open anyway"), "open_anyway", [this, arrival] { accept(*arrival); }},
                 {tr("Cancel"), "dismiss_banner"}});
}

void Opening::accept(const Arrival& arrival) {
  const bool altered = arrival.origin == Origin::saved && (arrival.searched || !arrival.problems.empty());
  session_.document().open(arrival.prepared, altered ? Origin::altered : arrival.origin);
  MessageLog& log = session_.log();
  if (arrival.origin == Origin::saved) preferences_.add_recent({arrival.file});
  log.add(Severity::note, arrival.origin == Origin::saved
                              ? tr("Opened the recipe in %1").arg(display_name(arrival.file))
                              : tr("Restored the unsaved work"));
  const QString changed = list_names(arrival.problems, InputProblem::Kind::changed);
  if (!changed.isEmpty()) {
    log.add(
        Severity::warning,
        tr("The result will differ from the saved one, because these files have changed: %1.").arg(changed));
  }
  const auto& opened = arrival.prepared.state.opened;
  if (opened && opened->each && opened->recipe.inputs.size() > 1) {
    log.add(Severity::note, tr("This recipe edits each file by itself. Use Save each."));
  }
  emit recipe_opened(arrival.file, arrival.origin);
}

QString Opening::last_folder() const {
  return display_text(preferences_.path(kFolderKey).string());
}

void Opening::choose_images(std::optional<Role> group) {
  // No filter by extension: formats are told by their content.
  const QStringList names = QFileDialog::getOpenFileNames(
      window_, group ? tr("Add %1").arg(label_of(*group).toLower()) : tr("Add images"), last_folder());
  if (names.isEmpty()) return;
  Paths paths;
  for (const QString& name : names) paths.push_back(to_path(name));
  preferences_.set_path(kFolderKey, paths.front().parent_path());
  if (group) return session_.scanner().add(paths, group);
  open(paths);
}

void Opening::choose_folder() {
  const QString folder = QFileDialog::getExistingDirectory(window_, tr("Add a folder"), last_folder());
  if (folder.isEmpty()) return;
  preferences_.set_path(kFolderKey, to_path(folder));
  open({to_path(folder)});
}

void Opening::choose_recipe() {
  choose_recipe_file(tr("Open a recipe"), tr("Cairn recipes (*.cairn);;All files (*)"));
}

void Opening::choose_image_with_recipe() {
  choose_recipe_file(tr("Open recipe from image"),
                     tr("Images (*.tif *.tiff *.png *.fits *.fit *.fts *.jpg *.jpeg);;All files (*)"));
}

void Opening::choose_recipe_file(const QString& title, const QString& filter) {
  const QString name = QFileDialog::getOpenFileName(window_, title, last_folder(), filter);
  if (name.isEmpty()) return;
  preferences_.set_path(kFolderKey, to_path(name).parent_path());
  may_replace_([this, name] { open_recipe(to_path(name)); });
}

}  // namespace cairn::ui
