// How a Session saves results and recipes.

#include "ui/session.hpp"

namespace cairn::ui {

JobRunner::Job Session::result_job(const Output& output) const {
  const bool ready = result_.state == Source::State::ready;
  const bool only_result =
      output.rejection_map.empty() && output.depth_map.empty() && output.aligned_folder.empty();
  return [order = recipe(), findings = ready ? findings_ : state_.stored_findings, output,
          stacked = ready && only_result ? result_.image : nullptr](const JobContext& context,
                                                                    Report& report) mutable {
    if (findings) order.findings = *findings;
    save_stack(order, output, context, report, stacked);
  };
}

void Session::save_result(const Output& output) {
  save(output.path, result_job(output));
}

void Session::export_result(const Output& output, std::function<void(bool)> done) {
  jobs_.run(tr("Saving"), monitor_.choice().value_or(DeviceChoice{}), result_job(output),
            [this, done = std::move(done)](const Outcome& outcome, const Report&, double) {
              if (!outcome.error.isEmpty()) log_.add(Severity::error, outcome.error);
              done(outcome.succeeded());
            });
}

void Session::save_each_frame(const Output& output) {
  Recipe order{
      .inputs = frames_.inputs(), .edits = settings().edits, .debayer = settings().debayer, .skip_bad = true};
  save(output.path, [order = std::move(order), output](const JobContext& context, Report& report) {
    save_each(order, output, true, context, report);
  });
}

void Session::save_recipe_as(const std::filesystem::path& file, const Output& saving) {
  const bool ready = result_.state == Source::State::ready;
  save(file, [stored = StoredRecipe{recipe(), saving_settings(saving)}, file,
              findings = ready ? findings_ : state_.stored_findings](const JobContext& context,
                                                                     Report& report) mutable {
    if (findings) stored.recipe.findings = *findings;
    save_recipe(file, std::move(stored), context.stop);
    report.saved.push_back(file);
  });
}

void Session::save(const std::filesystem::path& target, JobRunner::Job job) {
  ++saves_running_;
  jobs_.run(
      tr("Saving"), monitor_.choice().value_or(DeviceChoice{}), std::move(job),
      [this, target, id = state_.id](const Outcome& outcome, const Report& report, double seconds) {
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
          saved_id_ = id;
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
