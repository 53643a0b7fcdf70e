#include "ui/session/document.hpp"

#include "core/engine/group_job.hpp"

namespace cairn::ui {
Document::Document(MessageLog& log, std::filesystem::path sample_folder)
    : log_(log), sample_folder_(std::move(sample_folder)) {
  connect(&frames_, &FrameList::about_to_edit, this, [this](const QString& name) {
    begin_change(name, Pace::single);
    state_.opened.reset();
  });
  connect(&frames_, &FrameList::selection_edited, this, &Document::follow_selection);
}

bool Document::unsaved() const {
  for (int place = 0; place < group_count(); ++place) {
    const std::span<const Row> rows = rows_of(place);
    const State& state = state_of(place);
    if (rows.empty() || (saved_ids_.contains(state.group) && saved_ids_.at(state.group) == state.id))
      continue;
    const auto is_sample = [this](const Row& row) { return row.id.path.parent_path() == sample_folder_; };
    if (!is_sample(rows.front()) || !is_sample(rows.back())) return true;
  }
  return false;
}

void Document::mark_saved(const State& state) {
  saved_ids_[state.group] = state.id;
  emit changed();
}

std::vector<CalibrationSet> Document::calibration_of(int place) const {
  const State& state = state_of(place);
  Library library = frames_.calibration();
  if (library.empty()) return {};
  const Headers lights = headers_in(rows_of(place), Role::light, false);
  if (!state.settings.match_calibration) {
    CalibrationSet all{lights, {}};
    for (const auto& [role, files] : library) all.files.*about(role).list = paths_of(files);
    return {all};
  }
  return match_with_choices(lights, library, state.masters).sets;
}

Recipe Document::recipe_without_inputs(int place) const {
  const State& state = state_of(place);
  Recipe recipe = state.settings;
  recipe.calibration = state.opened ? state.opened->recipe.calibration : files_in(calibration_of(place));
  recipe.match_calibration &= !recipe.calibration.empty();
  use_shared_reference(state.shared_reference, recipe);
  // The choice is hidden then, and must not refuse a file that lacks the axis.
  const auto has_two_axes = [](const Row& row) {
    return row.is_light() && row.axes.slices > 1 && row.axes.times > 1;
  };
  if (state.opened) return recipe;
  const bool paged = std::ranges::any_of(
      rows_of(place), [](const Row& row) { return row.is_light() && row.axes.frames() > 1; });
  if (recipe.along == Along::none ? !paged : std::ranges::none_of(rows_of(place), has_two_axes))
    recipe.along = Along::automatic;
  if (!paged) recipe.frames.reset();
  if (series_of(place) < recipe.series) recipe.series = 0;
  return recipe;
}

Recipe Document::recipe_of(int place) const {
  Recipe recipe = recipe_without_inputs(place);
  const State& state = state_of(place);
  recipe.inputs = state.opened ? state.opened->recipe.inputs : inputs_in(rows_of(place));
  return recipe;
}

Recipe Document::recipe_to_recover() const {
  // Recovered work without a scene is sorted and looked at afresh, which must keep what was settled.
  Recipe work = recipe();
  const bool unseen = state_.needs_a_look() || !others_.empty() || !frames_.all_sorted();
  for (const auto& [role, files] : unseen ? frames_.calibration() : Library())
    work.calibration.*about(role).list = paths_of(files);
  for (const Group& group : others_)
    std::ranges::move(inputs_in(*group.lights), std::back_inserter(work.inputs));
  if (unseen && work.reference != settings().reference) work.reference.reset();
  if (state_.scene_settled && others_.empty() && (unseen || !work.scene)) {
    for (const Setting setting : every<Setting>()) work.set_by_user.insert(setting);
  }
  work.scene = work.scene.value_or(Scene::plain);
  if (unseen) work.scene.reset();
  return work;
}

Document::Snapshot Document::prepare(StoredRecipe checked, Origin origin, const std::stop_token& stop) {
  Recipe& recipe = checked.recipe;
  // Work that a crash cut short before Cairn had looked at it, or even told its darks from its lights.
  const bool unseen = origin == Origin::recovered && !recipe.scene;
  State state{.look_wanted = unseen, .scene_settled = !unseen};
  state.stored_findings = std::make_shared<const Findings>(std::exchange(recipe.findings, {}));
  state.settings = recipe;
  state.cards = cards_of(recipe.edits);
  if (const auto sitter = sitter_of(recipe, std::nullopt, stop))
    state.sitter = std::make_shared<const Sitter>(*sitter);
  state.settings.inputs = std::vector<Input>();
  state.settings.calibration = {};
  state.settings.skip_bad = true;
  state.settings.match_calibration |= unseen || recipe.calibration.empty();
  if (!recipe.inputs.empty()) state.name = recipe.inputs.front().path.parent_path().filename().string();
  state.reading = {.scene = recipe.scene.value_or(Scene::plain),
                   .settings = {recipe.method, recipe.rejection, recipe.normalize, recipe.weight,
                                recipe.align, recipe.crop, recipe.keep_best}};
  Headers headers;
  for (const std::filesystem::path& path : files_named_by(recipe)) {
    throw_if_cancelled(stop);
    headers.push_back(read_header(path));
  }
  FrameList::Snapshot frames =
      FrameList::snapshot_of(recipe, headers, unseen ? std::nullopt : std::optional(Role::light));
  if (!unseen) state.opened = std::make_shared<const StoredRecipe>(std::move(checked));
  return {std::move(state), std::move(frames)};
}

void Document::open(Snapshot prepared, Origin origin) {
  begin_change(tr("opening a recipe"), Pace::single);
  prepared.state.id = state_.id;
  prepared.state.group = state_.group;
  if (origin == Origin::saved) saved_ids_[state_.group] = state_.id;
  log_.clear();
  emit about_to_open();
  restore(prepared);
}

void Document::restore(const Snapshot& snapshot) {
  emit about_to_restore();
  const FrameList::Snapshot before = frames_.snapshot();
  const bool same_rows = before.rows == snapshot.frames.rows;
  const bool same_frames = same_rows && before.ticked == snapshot.frames.ticked;
  const bool same_group = state_.group == snapshot.state.group;
  const bool unseen = std::exchange(state_, snapshot.state).look_wanted || snapshot.state.look_wanted ||
                      !frames_.all_sorted();
  others_ = snapshot.others;
  place_ = snapshot.place;
  list_other_groups();
  if (!same_frames) frames_.restore(snapshot.frames);
  announce(!same_group            ? Frames::other_group
           : unseen || !same_rows ? Frames::replaced
           : same_frames          ? Frames::same
                                  : Frames::selected,
           true);
}

void Document::announce(Frames frames, bool edits_differ) {
  if (frames >= Frames::replaced) found_.reset();
  if (frames >= Frames::replaced && frames_.rowCount() > 0)
    log_.set_batch_folder(frames_.at(0).id.path.parent_path());
  emit recipe_changed(frames);
  if (edits_differ) emit edits_changed();
  emit changed();
}

void Document::begin_change(const QString& name, Pace pace) {
  emit about_to_change(name, pace);
  state_.id = ++last_id_;
}

void Document::change(const QString& name, const std::function<void(Recipe&)>& edit,
                      std::optional<Setting> setting, Pace pace) {
  Recipe edited = settings();
  edit(edited);
  if (edited == settings()) return;
  if (setting) edited.set_by_user.insert(*setting);
  // What Cairn chose to go with its own method, such as matching levels, would distort the user's sum.
  if (edited.scene && (setting == Setting::method || setting == Setting::align))
    apply_scene(edited, *edited.scene, state_.reading);
  begin_change(name, pace);
  if (edited.align != settings().align && !state_.own_steps.empty()) renew_own_steps(edited);
  adopt_settings(std::move(edited));
}

void Document::adopt_settings(Recipe settings) {
  const Recipe old = std::exchange(state_.settings, std::move(settings));
  if (state_.settings.edits != edits_of(state_.cards)) state_.cards = cards_of(state_.settings.edits);
  announce(Frames::same, old.edits != state_.settings.edits);
}

void Document::set_cards(const QString& name, Cards cards, Pace pace) {
  if (cards == state_.cards) return;
  begin_change(name, pace);
  state_.cards = std::move(cards);
  state_.settings.edits = edits_of(state_.cards);
  announce(Frames::same, true);
}

std::vector<Edit> Document::own_finish() const {
  return state_.sitter ? state_.sitter->finish(settings().scene.value_or(Scene::plain), settings().align)
                       : std::vector<Edit>();
}

Subject Document::subject_of(int place) const {
  const State& state = state_of(place);
  return (state.sitter ? *state.sitter : Sitter()).subject(state.settings.scene.value_or(Scene::plain));
}

int Document::series_of(int place) const {
  const std::span<const Row> rows = rows_of(place);
  const auto light = std::ranges::find_if(rows, &Row::is_light);
  return light != rows.end() && light->header ? light->header->series : 1;
}

bool Document::shows_volumes() const {
  const auto paged = [](const Row& row) { return row.is_light() && row.axes.frames() > 1; };
  const auto filmed = [](const Row& row) { return row.is_light() && row.is_video(); };
  return frames_.has_two_axes() || std::ranges::any_of(frames_.rows(), filmed) ||
         (std::ranges::any_of(frames_.rows(), paged) &&
          (settings().scene == Scene::microscope || settings().along == Along::none));
}

/// Steps that the user has changed or added stay.
void Document::renew_own_steps(Recipe& settings) {
  if (!finishes || !state_.sitter) return;
  std::vector<Edit> own = state_.sitter->finish(settings.scene.value_or(Scene::plain), settings.align);
  if (own == state_.own_steps) return;
  Cards given = state_.cards;
  for (const Edit& earlier : state_.own_steps) {
    const auto found = std::ranges::find(given, earlier, &Card::edit);
    if (found == given.end()) return;
    given.erase(found);
  }
  // Work that was recovered has its finish already.
  if (state_.own_steps.empty() && !keeps_released_bits(edits_of(given))) return;
  state_.cards = cards_of(own);
  for (const Card& card : given) state_.cards[add_card(state_.cards, card.edit)].on = card.on;
  state_.own_steps = std::move(own);
  settings.edits = edits_of(state_.cards);
}

void Document::set_reference(int row) {
  if (row >= 0 && !frames_.at(row).is_light())
    return log_.add(Severity::note, tr("A calibration frame cannot be the reference."));
  change(tr("the reference"), [&](Recipe& recipe) {
    recipe.reference = row < 0 ? std::nullopt : std::optional(frames_.at(row).id);
  });
}

void Document::pick_scene(Scene scene) {
  begin_change(tr("the kind of batch"), Pace::single);
  state_.scene_settled = true;
  Recipe edited = settings();
  edited.set_by_user.clear();
  apply_scene(edited, scene, state_.reading);
  renew_own_steps(edited);
  adopt_settings(std::move(edited));
}

void Document::start_afresh() {
  begin_change(tr("starting afresh"), Pace::single);
  restore({{.id = state_.id, .group = state_.id}, FrameList().snapshot()});
}

void Document::follow_added_frames() {
  state_.look_wanted |= state_.lights_looked_at == 0 && !state_.scene_settled;
  announce(Frames::replaced);
}

void Document::follow_selection() {
  const auto is_own = [](const Row& row) { return row.is_light() && row.sorted; };
  if (!others_.empty() && std::ranges::none_of(frames_.rows(), is_own))
    return install(all_groups(), place_, loose_rows());
  std::optional<FrameKey>& reference = state_.settings.reference;
  const int reference_row = reference ? frames_.row_of(*reference) : -1;
  if (reference_row < 0 || !frames_.at(reference_row).is_light()) reference.reset();
  // After so large a change it may be another kind of batch.
  const int lights = frames_.count(Role::light);
  const int before = state_.lights_looked_at;
  if (2 * lights <= before || (!state_.scene_settled && lights >= 2 * before)) {
    state_.look_wanted = true;
    frames_.take_back_set_aside();
  }
  const bool another = state_.look_wanted && lights != before;
  const bool emptied = frames_.rowCount() == 0;
  if (emptied) state_ = {.id = state_.id, .group = state_.group};
  announce(another ? Frames::replaced : Frames::selected, emptied);
}

Recipe Document::begin_look() {
  frames_.take_back_set_aside();
  state_.lights_looked_at = frames_.count(Role::light);
  return recipe();
}

void Document::end_look(const SceneReading& reading, const std::vector<Input>& set_aside,
                        const std::optional<Sitter>& sitter) {
  // A recipe that was saved meanwhile lacks what Cairn chooses here.
  state_.id = ++last_id_;
  state_.look_wanted = state_.has_unseen = false;
  state_.reading = reading;
  if (!state_.scene_settled) apply_scene(state_.settings, reading.scene, reading);
  if (sitter) state_.sitter = std::make_shared<const Sitter>(*sitter);
  renew_own_steps(state_.settings);
  frames_.set_aside(set_aside);
  announce(Frames::selected, true);
}

}  // namespace cairn::ui
