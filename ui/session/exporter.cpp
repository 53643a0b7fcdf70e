#include "ui/session/exporter.hpp"

#include "core/recipe/inputs.hpp"

namespace cairn::ui {
namespace {

JobRunner::Job refusal(const Error& error) {
  return [error](const JobContext&, Report&) { throw Error(error); };
}

QString describe_saved(const Paths& saved, const std::filesystem::path& target) {
  const QString place = display_text(target.string());
  const auto count = std::ssize(saved);
  if (std::ranges::count(saved, target) > 0)
    return count == 1 ? place : Exporter::tr("%1 and %2 beside it").arg(place, count_files(count - 1));
  return Exporter::tr("%1 in %2")
      .arg(count_files(count), count == 0 ? place : display_text(saved.front().parent_path().string()));
}

}  // namespace

JobRunner::Job Exporter::result_job(const Output& output) {
  if (scheduler_.result().state != Source::State::ready)
    return refusal(Error("The stack is not ready", "Save it once it is on screen."));
  return
      [jobs = &jobs_, scheduler = &scheduler_, stack = scheduler_.live().stack(), order = document_.recipe(),
       others = document_.frames().other_files(), output](const JobContext& context, Report& report) mutable {
        protect_inputs({.inputs = std::move(others), .edits = {}},
                       Paths{output.path, output.rejection_map, output.depth_map});
        try {
          stack->save(order, output, context, report);
        } catch (const InputChanged& changed) {
          jobs->deliver([scheduler] { scheduler->restack(); });
          throw FileError(changed.path(), changed.cause(),
                          "The frames are being stacked again: look at the new result, then save it.");
        }
      };
}

void Exporter::save_result(const Output& output) {
  save(output.path, result_job(output), Keeps::work);
}

void Exporter::export_result(const Output& output, std::function<void()> done) {
  jobs_.run(tr("Saving"), monitor_.choice().value_or(DeviceChoice{}), result_job(output),
            [this, done = std::move(done)](const JobEnd& end) {
              if (!end.error.isEmpty()) log_.add(Severity::error, end.error);
              done();
            });
}

void Exporter::save_each_frame(const Output& output) {
  const Recipe& settings = document_.settings();
  Recipe order{.inputs = document_.frames().inputs(),
               .edits = settings.edits,
               .debayer = settings.debayer,
               .skip_bad = true};
  // They take no part, but a job replaces none of its inputs.
  std::ranges::move(document_.frames().other_files(), std::back_inserter(order.inputs));
  const auto job = [order = std::move(order), output](const JobContext& context, Report& report) {
    save_each(order, output, true, context, report);
  };
  save(output.path, job, Keeps::nothing);
}

void Exporter::save_recipe_as(const std::filesystem::path& file, const Output& saving) {
  auto job = [stored = StoredRecipe{document_.recipe(), saving_settings(saving)}, file,
              known = scheduler_.known_findings()](const JobContext& context, Report& report) mutable {
    if (known) stored.recipe.findings = *known;
    refresh_findings(stored.recipe);
    save_recipe(file, std::move(stored), context.stop);
    report.saved.push_back(file);
  };
  save(file, std::move(job), Keeps::work);
}

void Exporter::save(const std::filesystem::path& target, JobRunner::Job job, Keeps keeps) {
  // A dark whose header is still to come would be taken for a light.
  if (!document_.frames().all_placed())
    job = refusal(Error("The frames are still being read", "Try again in a moment."));
  ++saves_running_;
  jobs_.run(tr("Saving"), monitor_.choice().value_or(DeviceChoice{}), std::move(job),
            [this, target, keeps, state = document_.state().id](const JobEnd& end) {
              --saves_running_;
              const QString saved = describe_saved(end.report.saved, target);
              const QString kept =
                  end.report.saved.empty() ? tr("Nothing was saved.") : tr("Saved only %1.").arg(saved);
              if (end.succeeded()) {
                log_.add(Severity::note, tr("Saved %1 (%2)").arg(saved, describe_seconds(end.seconds)));
                if (keeps == Keeps::work) document_.mark_saved(state);
              } else if (end.cancelled) {
                log_.add(Severity::warning, tr("Saving was cancelled. %1").arg(kept));
              } else {
                log_.add(Severity::error, end.error + " " + kept);
              }
              emit finished(target, end.succeeded());
            });
}

}  // namespace cairn::ui
