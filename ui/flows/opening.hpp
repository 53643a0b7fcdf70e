#pragma once

#include "ui/session/preferences.hpp"
#include "ui/session/session.hpp"

class QWidget;

namespace cairn::ui {

class Banner;

/// Gets frames and recipes into a session: file dialogs, drops, and recipes whose files have moved.
class Opening : public QObject {
  Q_OBJECT

 public:
  /// Calls its argument once the user agrees that the present work may be replaced.
  using Permission = std::function<void(const std::function<void()>&)>;
  using Origin = Document::Origin;

  Opening(Session& session, Preferences& preferences, Banner& banner, Permission may_replace,
          QWidget* window);

  /// Opens a lone .cairn file, and adds anything else as frames.
  void open(const Paths& paths);
  void open_recipe(const std::filesystem::path& file, Origin origin = Origin::saved);
  /// Looks in a folder for the files that the recipe being opened lacks.
  void find_files_in(const std::filesystem::path& folder);

  void choose_images(std::optional<Role> group = {});
  void choose_folder();
  void choose_recipe();
  void choose_image_with_recipe();

 signals:
  void recipe_opened(const std::filesystem::path& file, cairn::ui::Document::Origin origin);

 private:
  /// A recipe on its way in.
  struct Arrival;

  void examine(const std::shared_ptr<Arrival>& arrival,
               const std::function<void(Arrival&, const std::stop_token&)>& first);
  void offer_search(const std::shared_ptr<Arrival>& arrival);
  void accept(const Arrival& arrival);
  void offer_carried_recipe();
  void choose_recipe_file(const QString& title, const QString& filter);
  QString last_folder() const;

  Session& session_;
  Preferences& preferences_;
  Banner& banner_;
  Permission may_replace_;
  QWidget* window_;
  std::shared_ptr<Arrival> waiting_;
  /// What is being added, to be remembered if it holds any image.
  Paths adding_;
};

}  // namespace cairn::ui
