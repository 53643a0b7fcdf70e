// Session's batch and settings. Its stacking and saving have files of their own.

#include "ui/session.hpp"

#include <algorithm>
#include <numeric>

#include "core/engine/sample_batch.hpp"

namespace cairn::ui {
namespace {

bool same_preparation(const Recipe& left, const Recipe& right) {
  return left.align == right.align && left.reference == right.reference && left.debayer == right.debayer &&
         left.along == right.along;
}

bool same_stack(Recipe left, const Recipe& right) {
  left.edits = right.edits;
  left.scene = right.scene;
  left.set_by_user = right.set_by_user;
  return left == right;
}

std::vector<FileHeader> read_headers_of(const Recipe& recipe, const std::stop_token& stop) {
  std::vector<FileHeader> headers;
  const auto read = [&](const std::filesystem::path& path) {
    throw_if_cancelled(stop);
    headers.push_back(read_header(path));
  };
  for (const Input& input : recipe.inputs) read(input.path);
  const Calibration& calibration = recipe.calibration;
  for (const Paths* files :
       {&calibration.darks, &calibration.flats, &calibration.biases, &calibration.flat_darks}) {
    std::ranges::for_each(*files, read);
  }
  return headers;
}

bool differ_only_in_radius(std::vector<Edit> left, const std::vector<Edit>& right) {
  auto* before = left.empty() ? nullptr : std::get_if<Morph>(&left.back());
  const auto* after = right.empty() ? nullptr : std::get_if<Morph>(&right.back());
  if (after == nullptr) return false;
  // The first move of the slider also switches the step on.
  if (before == nullptr) return true;
  before->radius = after->radius;
  return left == right;
}

}  // namespace

Session::Session(DevicePool& devices, std::filesystem::path sample_folder)
    : devices_(devices),
      sample_folder_(std::move(sample_folder)),
      monitor_(devices),
      scanner_(frames_, devices),
      jobs_(devices),
      live_(jobs_) {
  state_.settings.skip_bad = true;
  connect(&frames_, &FrameList::about_to_edit, this, [this](const QString& name) {
    begin_change(name, Pace::single);
    state_.opened.reset();
    calibration_before_ = frames_.calibration();
  });
  connect(&frames_, &FrameList::selection_edited, this, &Session::follow_frames);
  connect(&scanner_, &FrameScanner::listed, this, &Session::announce_listing);
  connect(&scanner_, &FrameScanner::finished, this, &Session::start_stack_when_possible);
  connect(&scanner_, &FrameScanner::failed, this,
          [this](const QString& error) { log_.add(Severity::error, error); });
  connect(&monitor_, &DeviceMonitor::changed, this, &Session::start_stack_when_possible);
  connect(&monitor_, &DeviceMonitor::failed, this,
          [this](const QString& error) { log_.add(Severity::error, error); });
  connect(&monitor_, &DeviceMonitor::short_of_memory, this, [this] {
    log_.add(Severity::note,
             tr("The GPU ran short of memory and went on in smaller pieces, with the same result."));
  });
  connect(&jobs_, &JobRunner::warned, this, [this](const QString& text, const QString& details) {
    log_.add(Severity::warning, text, {}, details);
  });
  connect(&jobs_, &JobRunner::device_failed, &monitor_, &DeviceMonitor::report_failure);
  connect(&jobs_, &JobRunner::became_idle, &monitor_, &DeviceMonitor::refresh);
  connect(&live_, &LiveRunner::glimpsed, this,
          [this](const LiveResult& glimpse) { show_interim(glimpse.image, glimpse.rejected); });
  monitor_.pick("auto");
}

bool Session::idle() const {
  return !stack_wanted_ && !scanner_.scanning() && jobs_.idle() && monitor_.idle();
}

bool Session::unsaved() const {
  if (frames_.rowCount() == 0 || state_.id == saved_id_) return false;
  const auto is_sample = [this](int row) { return frames_.at(row).id.path.parent_path() == sample_folder_; };
  return !is_sample(0) || !is_sample(frames_.rowCount() - 1);
}

Recipe Session::recipe() const {
  Recipe recipe = state_.settings;
  recipe.inputs = state_.opened ? state_.opened->recipe.inputs : frames_.all_inputs();
  recipe.calibration = state_.opened ? state_.opened->recipe.calibration : frames_.calibration();
  // The choice is hidden then, and must not refuse a file that lacks the axis.
  if (!state_.opened && !frames_.has_two_axes()) recipe.along = Along::automatic;
  return recipe;
}

std::shared_ptr<const DatedFindings> Session::known_findings() const {
  return result_.state == Source::State::ready ? findings_ : state_.stored_findings;
}

Recipe Session::recipe_to_recover() const {
  // Recovered work without a scene is sorted and looked at afresh, which must keep what was settled.
  Recipe work = recipe();
  if (state_.scene_settled && (state_.look_wanted || !work.scene)) {
    for (std::size_t setting = 0; setting < kSettingNames.size(); ++setting)
      work.set_by_user.insert(static_cast<Setting>(setting));
  }
  work.scene = work.scene.value_or(Scene::plain);
  if (state_.look_wanted) work.scene.reset();
  return work;
}

void Session::add(const Paths& paths, std::optional<Role> group) {
  if (!paths.empty()) scanner_.add(paths, group);
}

void Session::add_sample() {
  const auto files = std::make_shared<Paths>();
  jobs_.run(
      tr("Making the sample"), {},
      [files, folder = sample_folder_](const JobContext& context, Report&) {
        *files = write_sample_batch(folder, true, context.stop);
      },
      [this, files](const Outcome& outcome, const Report&, double) {
        if (outcome.succeeded()) add(*files);
        if (!outcome.error.isEmpty()) log_.add(Severity::error, outcome.error);
      });
}

void Session::clear() {
  scanner_.cancel_all();
  if (frames_.rowCount() == 0) return;
  std::vector<int> rows(frames_.rowCount());
  std::iota(rows.begin(), rows.end(), 0);
  frames_.remove(std::move(rows));
  log_.clear();
}

Session::Snapshot Session::prepare(StoredRecipe checked, FileStamps files, Origin origin,
                                   const std::stop_token& stop) {
  Recipe& recipe = checked.recipe;
  // Work that a crash cut short before Cairn had looked at it, or even told its darks from its lights.
  const bool unseen = origin == Origin::recovered && !recipe.scene;
  State state{.look_wanted = unseen, .scene_settled = !unseen};
  state.stored_findings = std::make_shared<const DatedFindings>(
      DatedFindings{std::exchange(recipe.findings, {}), std::move(files)});
  state.settings = recipe;
  state.settings.inputs = std::vector<Input>();
  state.settings.calibration = {};
  state.settings.skip_bad = true;
  state.reading = {.scene = recipe.scene.value_or(Scene::plain),
                   .settings = {recipe.method, recipe.rejection, recipe.normalize, recipe.weight,
                                recipe.align, recipe.crop}};
  FrameList::Snapshot frames = FrameList::snapshot_of(recipe, read_headers_of(recipe, stop),
                                                      unseen ? std::nullopt : std::optional(Role::light));
  if (!unseen) state.opened = std::make_shared<const StoredRecipe>(std::move(checked));
  return {std::move(state), std::move(frames)};
}

void Session::open(Snapshot prepared, Origin origin) {
  begin_change(tr("opening a recipe"), Pace::single);
  prepared.state.id = state_.id;
  if (origin == Origin::saved) saved_id_ = state_.id;
  log_.clear();
  // The files may have changed since they were last held.
  live_.release();
  restore(prepared);
}

void Session::restore(const Snapshot& snapshot) {
  if (scanner_.scanning()) scanner_.cancel_all();
  if (looking_) looking_->request_stop();
  const FrameList::Snapshot before = frames_.snapshot();
  const bool same_rows = before.rows == snapshot.frames.rows;
  const bool same_frames = same_rows && before.ticked == snapshot.frames.ticked;
  const State old = std::exchange(state_, snapshot.state);
  if (!same_frames) frames_.restore(snapshot.frames);
  scanner_.read_missing_headers();
  if (frames_.rowCount() > 0) log_.set_batch_folder(frames_.at(0).id.path.parent_path());
  if (!same_frames || state_.look_wanted || !same_stack(old.settings, settings())) {
    outdate(same_rows && same_preparation(old.settings, settings()) ? Prepared::useful : Prepared::useless);
  }
  emit edits_changed();
  emit state_changed();
}

void Session::begin_change(const QString& name, Pace pace) {
  emit about_to_change(name, pace);
  state_.id = ++last_id_;
}

void Session::change(const QString& name, const std::function<void(Recipe&)>& edit,
                     std::optional<Setting> setting, Pace pace) {
  Recipe changed = settings();
  edit(changed);
  if (changed == settings()) return;
  if (setting) changed.set_by_user.insert(*setting);
  // What Cairn chose to go with its own method, such as matching levels, would distort the user's sum.
  if (changed.scene && (setting == Setting::method || setting == Setting::align)) {
    apply_scene(changed, *changed.scene, state_.reading);
  }
  begin_change(name, pace);
  adopt_settings(std::move(changed));
}

void Session::adopt_settings(Recipe changed) {
  const Recipe old = std::exchange(state_.settings, std::move(changed));
  const bool prepared_alike = same_preparation(old, settings());
  if (!prepared_alike) state_.stored_findings.reset();
  if (!same_stack(old, settings())) outdate(prepared_alike ? Prepared::useful : Prepared::useless);
  if (old.edits != settings().edits) emit edits_changed();
  emit state_changed();
}

void Session::set_method(StackMethod method) {
  change(
      tr("the method"), [method](Recipe& recipe) { recipe.method = method; }, Setting::method);
}

void Session::set_along(Along along) {
  change(tr("the axis"), [along](Recipe& recipe) { recipe.along = along; });
}

void Session::set_edits(const std::vector<Edit>& edits) {
  const bool radius = differ_only_in_radius(settings().edits, edits);
  change(
      radius ? tr("the morphology") : tr("the edit"), [&](Recipe& recipe) { recipe.edits = edits; }, {},
      radius ? Pace::continuous : Pace::single);
}

void Session::set_reference(int row) {
  if (row >= 0 && !frames_.at(row).is_light()) {
    return log_.add(Severity::note, tr("A calibration frame cannot be the reference."));
  }
  change(tr("the reference"), [&](Recipe& recipe) {
    recipe.reference.reset();
    if (row >= 0) recipe.reference = FrameKey{frames_.at(row).id.path, frames_.at(row).id.page};
  });
}

void Session::pick_scene(Scene scene) {
  begin_change(tr("the kind of batch"), Pace::single);
  state_.scene_settled = true;
  Recipe changed = settings();
  changed.set_by_user.clear();
  apply_scene(changed, scene, state_.reading);
  adopt_settings(std::move(changed));
}

void Session::announce_listing(int added, int repeated) {
  if (repeated > 0) log_.add(Severity::note, tr("Passed over %1 already listed").arg(count_files(repeated)));
  if (added == 0) return;
  log_.set_batch_folder(frames_.at(0).id.path.parent_path());
  log_.add(Severity::note, tr("Added %1").arg(count_files(added)));
  // They may prove to be calibration frames.
  state_.stored_findings.reset();
  state_.look_wanted = true;
  if (looking_) looking_->request_stop();
  outdate(Prepared::useless);
  emit state_changed();
}

void Session::follow_frames() {
  scanner_.read_missing_headers();
  const bool calibrated_alike = frames_.calibration() == calibration_before_;
  if (!calibrated_alike) state_.stored_findings.reset();
  const auto& reference = settings().reference;
  const int reference_row = reference ? frames_.row_of({reference->path, reference->page}) : -1;
  if (reference && (reference_row < 0 || !frames_.at(reference_row).is_light())) {
    state_.settings.reference.reset();
    state_.stored_findings.reset();
  }
  // After so large a change it may be another kind of batch.
  const int lights = frames_.count(Role::light);
  if (2 * lights <= state_.lights_looked_at ||
      (!state_.scene_settled && lights >= 2 * state_.lights_looked_at)) {
    state_.look_wanted = true;
    frames_.take_back_set_aside();
  }
  if (frames_.rowCount() == 0) {
    state_ = {.id = state_.id, .settings = {.inputs = {}, .edits = settings().edits, .skip_bad = true}};
  }
  if (looking_ && lights != state_.lights_looked_at) looking_->request_stop();
  outdate(calibrated_alike && !state_.look_wanted ? Prepared::useful : Prepared::useless);
  emit state_changed();
}

}  // namespace cairn::ui
