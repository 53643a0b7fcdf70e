#include "ui/flows/saving.hpp"

#include <QClipboard>
#include <QFileDialog>
#include <QGuiApplication>
#include <QPushButton>

#include "core/platform/files.hpp"
#include "core/recipe/command.hpp"
#include "ui/session/viewer.hpp"
#include "ui/widgets/parts.hpp"

namespace cairn::ui {
namespace {

constexpr auto kSaveFolderKey = "save_folder";
constexpr auto kEmbedKey = "embed_recipe";

}  // namespace

Saving::Saving(Session& session, Viewer& viewer, Preferences& preferences, QWidget* window)
    : QObject(window), session_(session), viewer_(viewer), preferences_(preferences), window_(window) {
  connect(&session.document(), &Document::changed, this, [this] {
    if (session_.frames().rowCount() == 0) follow_opened_recipe({});
  });
}

void Saving::follow_opened_recipe(const std::filesystem::path& file) {
  const auto& opened = session_.document().state().opened;
  preset_ = opened ? std::optional(opened->saving) : std::nullopt;
  last_output_ = preset_.value_or(Output{});
  recipe_file_ = has_recipe_extension(file) ? file : std::filesystem::path();
  emit recipe_file_changed();
}

std::filesystem::path Saving::batch_folder() const {
  const FrameList& frames = session_.frames();
  if (frames.rowCount() == 0) return to_path(QDir::homePath());
  int row = 0;
  while (row + 1 < frames.rowCount() && !frames.at(row).is_light()) ++row;
  const std::filesystem::path folder = frames.at(row).id.path.parent_path();
  const bool suits = folder != session_.document().sample_folder() && platform::is_writable(folder);
  if (!suits) return to_path(QDir::homePath());
  // Among the frames, a result would be hard to find, and other programs would stack it with them.
  const bool of_many = frames.count(Role::light) > frames.at(row).axes.frames();
  const std::filesystem::path above = folder.parent_path();
  return of_many && above != above.root_path() && platform::is_writable(above) &&
                 folder != to_path(QDir::homePath())
             ? above
             : folder;
}

QString Saving::own_name() const {
  const Document& document = session_.document();
  const auto rows = session_.frames().rows();
  const auto light = std::ranges::find_if(rows, &Row::is_light);
  if (light == rows.end() || light->id.path.parent_path() == document.sample_folder()) return tr("stack");
  if (session_.frames().count(Role::light) > light->axes.frames())
    return document.state().name.empty() ? tr("stack") : display_text(document.state().name);
  const bool edited = document.is_single_image() || document.settings().along == Along::none;
  return display_text(light->id.path.stem().string()) + (edited ? tr("-edited") : tr("-stack"));
}

SaveDialog::Picture Saving::picture_to_save() const {
  const Document& document = session_.document();
  const std::vector<Edit>& edits = document.settings().edits;
  const auto& sitter = document.state().sitter;
  return {viewer_.facts().shape.channels,
          session_.result().axes.frames(),
          viewer_.page(),
          document.subject_of(document.shown_group()),
          sitter && sitter->metadata.fits,
          for_measuring(edits) != edits};
}

std::filesystem::path Saving::propose(const QString& stem, const char* extension) const {
  std::error_code ignored;
  std::filesystem::path folder = preferences_.path(kSaveFolderKey);
  if (!std::filesystem::is_directory(folder, ignored)) folder = batch_folder();
  std::filesystem::path path = folder / to_path(stem + extension);
  for (int number = 2; std::filesystem::is_regular_file(path, ignored); ++number) {
    path = folder / to_path(stem + '-' + QString::number(number) + extension);
  }
  return path;
}

void Saving::remember_choices(const SaveDialog& dialog) {
  const Output output = dialog.output();
  const std::filesystem::path folder = output.path.parent_path();
  if (dialog.embedding_was_chosen()) preferences_.set(kEmbedKey, output.embed_recipe);
  // Whoever saves beside the frames wants that for the next batch too.
  preferences_.set_path(kSaveFolderKey, folder == batch_folder() ? std::filesystem::path() : folder);
}

Output Saving::as_shown(const std::filesystem::path& folder) const {
  return {.path = folder / to_path(own_name() + ".tif"),
          .stretch = viewer_.stretch() && !viewer_.facts().toned,
          .embed_recipe = preferences_.value(kEmbedKey).toBool(true)};
}

void Saving::after_saving(const std::filesystem::path& target, const Then& then) {
  auto* listener = new QObject(this);
  connect(&session_.exporter(), &Exporter::finished, listener,
          [=](const std::filesystem::path& saved, bool succeeded) {
            if (saved != target) return;
            listener->deleteLater();
            if (succeeded && then) then();
          });
}

void Saving::ask_to_save(SaveDialog::Kind kind, const Then& then) {
  const bool result = kind == SaveDialog::Kind::result;
  const bool all = kind == SaveDialog::Kind::all;
  const QString about =
      result ? QString()
      : all  ? tr("Saves each group's stack under its name, and the colour composite of any filters.")
      : session_.exporter().saves_each_aligned()
          ? tr("Saves this group's frames aligned, with these edits but not stacked or calibrated.")
          : tr("Saves %1 under the same names, with these edits but not stacked.")
                .arg(count_files(std::ssize(session_.exporter().ticked_files())));
  auto* dialog =
      new SaveDialog(kind, session_.frames(),
                     result ? propose(own_name(), ".tif") : propose(all ? tr("stacks") : tr("edited"), ""),
                     viewer_.stretch() && !viewer_.facts().toned, window_, about);
  Output preset = preset_.value_or(Output{});
  preset.embed_recipe = preferences_.value(kEmbedKey).toBool(true);
  dialog->preset(preset);
  if (result && session_.settings().along != Along::none) dialog->offer_extras(session_.settings());
  if (result) dialog->describe_picture(picture_to_save(), preset_.has_value());
  dialog->setAttribute(Qt::WA_DeleteOnClose);
  connect(dialog, &QDialog::accepted, this, [this, dialog, result, all, then] {
    if (session_.frames().rowCount() == 0) return;
    const Output output = dialog->output();
    remember_choices(*dialog);
    after_saving(output.path, then);
    if (all) return session_.exporter().save_all(output);
    if (!result) return session_.exporter().save_each_frame(output);
    last_output_ = output;
    last_with_finish_ = dialog->with_finish();
    session_.exporter().save_result(output, last_with_finish_);
  });
  dialog->open();
}

void Saving::ask_to_make_composite() {
  const auto composite = session_.exporter().composite_in({});
  if (!composite) return;
  auto* dialog = new SaveDialog(
      SaveDialog::Kind::linear, session_.frames(), propose(tr("stacks"), ""), false, window_,
      tr("Saves each group's stack and the %1 composite as FITS. The composite then opens in place of the "
         "groups, to be finished.")
          .arg(display_text(composite->palette)));
  dialog->preset({.path = {}, .embed_recipe = preferences_.value(kEmbedKey).toBool(true)});
  dialog->setAttribute(Qt::WA_DeleteOnClose);
  connect(dialog, &QDialog::accepted, this, [this, dialog] {
    const Output output = dialog->output();
    const auto made = session_.exporter().composite_in(output);
    if (!made) return;
    remember_choices(*dialog);
    // The user can go on working while it is being saved.
    after_saving(output.path,
                 [this, file = made->path] { protect_work([this, file] { emit composite_made(file); }); });
    session_.exporter().save_all(output);
  });
  dialog->open();
}

void Saving::ask_to_save_recipe(const Then& then) {
  const std::filesystem::path proposal = recipe_file_.empty() ? propose(own_name(), ".cairn") : recipe_file_;
  auto* dialog = new QFileDialog(window_, tr("Save recipe"), display_text(proposal.string()),
                                 tr("Cairn recipes (*.cairn)"));
  dialog->setAcceptMode(QFileDialog::AcceptSave);
  dialog->setDefaultSuffix("cairn");
  dialog->setAttribute(Qt::WA_DeleteOnClose);
  connect(dialog, &QFileDialog::fileSelected, this, [this, proposal, then](const QString& name) {
    // The dialog cannot give back every byte of a path.
    save_recipe(name == display_text(proposal.string()) ? proposal : to_path(name), then);
  });
  dialog->open();
}

void Saving::save_recipe(std::filesystem::path file, const Then& then) {
  if (!has_recipe_extension(file)) {
    file += kRecipeExtension;
    // The dialog has not asked about replacing this name.
    if (std::error_code ignored; std::filesystem::exists(file, ignored)) {
      return session_.log().add(Severity::error,
                                tr("%1 exists already. Nothing was saved.").arg(display_name(file)));
    }
  }
  after_saving(file, [this, file, then] {
    recipe_file_ = file;
    preferences_.add_recent({file});
    emit recipe_file_changed();
    if (then) then();
  });
  session_.exporter().save_recipe_as(file, last_output_);
}

void Saving::copy_command() {
  if (!session_.frames().all_placed())
    return session_.log().add(Severity::error, tr("The frames are still being read. Try again in a moment."));
  Output output = last_output_;
  if (output.path.empty()) output.path = propose(own_name(), ".tif");
  output.save.overwrite = false;
  const auto command = std::make_shared<std::string>();
  const std::pair<Recipe, Output> order = session_.exporter().order_for(output, last_with_finish_);
  helper_.post(
      [command, recipe = order.first, known = session_.scheduler().known_findings(),
       output = order.second](const std::stop_token&) mutable {
        // The command would choose another reference among the frames that are ticked now.
        if (known) recipe.findings = *known;
        *command = command_line(recipe, output);
      },
      [this, command](const Outcome& outcome) {
        if (!outcome.succeeded()) return session_.log().add(Severity::error, outcome.error);
        QGuiApplication::clipboard()->setText(display_text(*command));
        session_.log().add(Severity::note, tr("Copied the command"));
      });
}

QMessageBox* Saving::make_question(const char* name, const QString& text, const QString& consequence) {
  auto* question = new QMessageBox(QMessageBox::NoIcon, tr("Cairn"), text, QMessageBox::NoButton, window_);
  question->setObjectName(name);
  question->setInformativeText(consequence);
  question->setAttribute(Qt::WA_DeleteOnClose);
  return question;
}

QPushButton* Saving::add_answer(QMessageBox* question, const QString& text, const char* name,
                                QMessageBox::ButtonRole role, const Then& act) {
  QPushButton* button = question->addButton(text, role);
  button->setObjectName(name);
  // Queued, so that the question has closed before the next dialog opens.
  if (act) connect(button, &QPushButton::clicked, this, act, Qt::QueuedConnection);
  if (role == QMessageBox::RejectRole) question->setEscapeButton(button);
  return button;
}

void Saving::protect_work(const Then& then) {
  if (!session_.document().unsaved()) return then();
  QMessageBox* question =
      make_question("unsaved_question", tr("Save this stack first?"),
                    tr("Otherwise its settings and ticks are lost. Your frames stay as they are."));
  // The user can go on working while it is being saved.
  const Then ask_again = [this, then] { protect_work(then); };
  add_answer(question, tr("Don't save"), "discard", QMessageBox::DestructiveRole, then);
  add_answer(question, tr("Cancel"), "keep_working", QMessageBox::RejectRole, {});
  QPushButton* preferred =
      add_answer(question, tr("Save recipe…"), "save_recipe_first", QMessageBox::AcceptRole,
                 [this, ask_again] { ask_to_save_recipe(ask_again); });
  if (session_.document().group_count() > 1) {
    preferred = add_answer(question, tr("Save all…"), "save_all_first", QMessageBox::AcceptRole,
                           [this, ask_again] { ask_to_save(SaveDialog::Kind::all, ask_again); });
  } else if (session_.result().state == Source::State::ready) {
    preferred = add_answer(question, tr("Save result…"), "save_result_first", QMessageBox::AcceptRole,
                           [this, ask_again] { ask_to_save(SaveDialog::Kind::result, ask_again); });
  }
  set_role(preferred, "primary");
  question->setDefaultButton(preferred);
  question->open();
}

void Saving::ask_to_stop(const Then& then) {
  QMessageBox* question =
      make_question("saving_question", tr("Cairn is still saving. Stop and quit?"),
                    tr("The unfinished file is not written. The next start offers to restore unsaved work."));
  add_answer(question, tr("Stop and quit"), "stop_saving", QMessageBox::DestructiveRole, then);
  QPushButton* go_on = add_answer(question, tr("Keep saving"), "keep_saving", QMessageBox::RejectRole, {});
  set_role(go_on, "primary");
  question->setDefaultButton(go_on);
  question->open();
}

}  // namespace cairn::ui
