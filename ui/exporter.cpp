// How a Session saves results and recipes.

#include "core/output/finisher.hpp"
#include "ui/session.hpp"

namespace cairn::ui {
namespace {

JobRunner::Job refusal(const Error& error) {
  return [error](const JobContext&, Report&) { throw Error(error); };
}

JobRunner::Job refusal_while_reading() {
  // A dark whose header is still to come would be taken for a light.
  return refusal(Error("The frames are still being read", "Try again in a moment."));
}

/// Saves the result on screen without `gone`, a file that it was made from, or not at all.
void save_without(const std::filesystem::path& gone, const Recipe& recipe, const Output& output,
                  const JobContext& context, Report& report, const std::shared_ptr<const Image>& stacked) {
  if (!save_without_frames(recipe, output, context, report, stacked)) {
    throw FileError(gone, "it has gone since it was stacked, and this kind of file needs the frames again",
                    stacked ? "Put it back or untick it, or save just a TIFF at the automatic depth."
                            : "Put it back or untick it.");
  }
  context.warn(
      gone.string() +
      " has gone since it was stacked. The result is the one on screen, but its recipe needs that file.");
}

}  // namespace

JobRunner::Job Session::result_job(const Output& output) {
  if (result_.state != Source::State::ready)
    return refusal(Error("The stack is not ready", "Save it once it is on screen."));
  return [this, order = recipe(), others = frames_.other_files(), result = result_, output](
             const JobContext& context, Report& report) mutable {
    const FileStamps::Changes changes = result.findings->changes();
    if (!changes.changed.empty()) {
      jobs_.deliver([this] { restack(); });
      throw FileError(changes.changed.front(), "it has changed since it was stacked",
                      "The frames are being stacked again: look at the new result, then save it.");
    }
    const Paths targets{output.path, output.rejection_map, output.depth_map};
    protect_inputs(order, targets);
    protect_inputs({.inputs = std::move(others), .edits = {}}, targets);
    order.findings = changes.unticked.empty() ? result.findings->findings : result.findings->current();
    const auto stacked = result.more_pages ? nullptr : result.image;
    if (changes.gone.empty()) {
      save_stack(order, output, context, report, stacked);
    } else {
      save_without(changes.gone.front(), order, output, context, report, stacked);
    }
    // A save that reads no frame would not find these out again.
    if (report.frames.empty()) std::ranges::for_each(result.warnings, context.warn);
  };
}

void Session::save_result(const Output& output) {
  save(output.path, result_job(output), Keeps::work);
}

void Session::export_result(const Output& output, std::function<void(bool)> done) {
  jobs_.run(tr("Saving"), monitor_.choice().value_or(DeviceChoice{}), result_job(output),
            [this, done = std::move(done)](const Outcome& outcome, const Report&, double) {
              if (!outcome.error.isEmpty()) log_.add(Severity::error, outcome.error);
              done(outcome.succeeded());
            });
}

void Session::save_each_frame(const Output& output) {
  if (!frames_.all_placed()) return save(output.path, refusal_while_reading(), Keeps::nothing);
  Recipe order{
      .inputs = frames_.inputs(), .edits = settings().edits, .debayer = settings().debayer, .skip_bad = true};
  // They take no part, but a job replaces none of its inputs.
  std::ranges::move(frames_.other_files(), std::back_inserter(order.inputs));
  const auto job = [order = std::move(order), output](const JobContext& context, Report& report) {
    save_each(order, output, true, context, report);
  };
  save(output.path, job, Keeps::nothing);
}

void Session::save_recipe_as(const std::filesystem::path& file, const Output& saving) {
  if (!frames_.all_placed()) return save(file, refusal_while_reading(), Keeps::nothing);
  auto job = [stored = StoredRecipe{recipe(), saving_settings(saving)}, file, known = known_findings()](
                 const JobContext& context, Report& report) mutable {
    if (known) stored.recipe.findings = known->current();
    save_recipe(file, std::move(stored), context.stop);
    report.saved.push_back(file);
  };
  save(file, std::move(job), Keeps::work);
}

void Session::save(const std::filesystem::path& target, JobRunner::Job job, Keeps keeps) {
  ++saves_running_;
  jobs_.run(
      tr("Saving"), monitor_.choice().value_or(DeviceChoice{}), std::move(job),
      [this, target, keeps, id = state_.id](const Outcome& outcome, const Report& report, double seconds) {
        --saves_running_;
        const QString place = display_text(target.string());
        const auto count = std::ssize(report.saved);
        const QString saved =
            std::ranges::count(report.saved, target) == 0
                ? tr("%1 in %2")
                      .arg(count_files(count),
                           display_text((count == 0 ? target : report.saved.front().parent_path()).string()))
            : count == 1 ? place
                         : tr("%1 and %2 beside it").arg(place, count_files(count - 1));
        const QString kept = count == 0 ? tr("Nothing was saved.") : tr("Saved only %1.").arg(saved);
        if (outcome.succeeded()) {
          if (keeps == Keeps::work) saved_id_ = id;
          if (!report.seconds.empty()) stage_seconds_ = report.seconds;
          log_.add(Severity::note, tr("Saved %1 (%2)").arg(saved, describe_seconds(seconds)));
          emit state_changed();
        } else if (outcome.cancelled) {
          log_.add(Severity::warning, tr("Saving was cancelled. %1").arg(kept));
        } else {
          log_.add(Severity::error, outcome.error + " " + kept);
        }
        emit save_finished(target, outcome.succeeded());
      });
}

}  // namespace cairn::ui
