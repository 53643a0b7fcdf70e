#include "ui/session/exporter.hpp"

#include "core/engine/group_job.hpp"
#include "core/recipe/inputs.hpp"
#include "core/stack/result.hpp"

namespace cairn::ui {
namespace {

JobRunner::Job refusal(const Error& error) {
  return [error](const JobContext&, Report&) { throw Error(error); };
}

JobRunner::Job refusal_while_reading() {
  return refusal(Error("The frames are still being read", "Try again in a moment."));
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

std::pair<Recipe, Output> Exporter::order_for(Output output, bool with_finish) const {
  Recipe recipe = document_.recipe();
  const Subject subject = document_.subject_of(document_.shown_group());
  const bool measured = holds_measurements(output, subject);
  if (measured && !with_finish) recipe.edits = for_measuring(recipe.edits);
  const auto& sitter = document_.state().sitter;
  if (!sitter || output.depth || output.unit_range || output_format(output.path) != FileFormat::tiff)
    return {recipe, output};
  // The numbers on screen are the ones that are saved. A specimen's mean needs floats for that.
  const SampleType stored = sitter->shape.type;
  const bool looks_only = for_measuring(recipe.edits) != recipe.edits;
  if (looks_only && stored == SampleType::f32) {
    output.depth = SampleType::u16;
  } else if (stored == SampleType::f32 && sitter->metadata.linear) {
    // Photo editors would show a camera's own numbers as white.
    output.unit_range = true;
  } else if (!looks_only && recipe.calibration.empty() && document_.is_single_image()) {
    output.depth = stored;
  } else if (measured && !looks_only && recipe.along != Along::none &&
             gained_depth(recipe.method, stored) != stored) {
    output.depth = SampleType::f32;
  }
  return {recipe, output};
}

JobRunner::Job Exporter::result_job(const Output& wanted, bool with_finish) {
  const std::pair<Recipe, Output> settled = order_for(wanted, with_finish);
  if (scheduler_.result().state != Source::State::ready)
    return refusal(Error("The stack is not ready", "Save it once it is on screen."));
  return [jobs = &jobs_, scheduler = &scheduler_, stack = scheduler_.live().stack(), order = settled.first,
          others = document_.frames().other_files(),
          output = settled.second](const JobContext& context, Report& report) mutable {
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

void Exporter::save_result(const Output& output, bool with_finish) {
  save(output.path, result_job(output, with_finish), Keeps::work);
}

void Exporter::export_result(const Output& output, std::function<void()> done) {
  jobs_.run(tr("Saving"), monitor_.choice().value_or(DeviceChoice{}), result_job(output, true),
            [this, done = std::move(done)](const JobEnd& end) {
              if (!end.error.isEmpty()) log_.add(Severity::error, end.error);
              done();
            });
}

std::vector<Input> Exporter::ticked_files() const {
  std::vector<Input> files;
  for (int place = 0; place < document_.group_count(); ++place)
    std::ranges::copy_if(inputs_in(document_.rows_of(place)), std::back_inserter(files), &Input::ticked);
  return files;
}

std::optional<Exporter::CompositeFile> Exporter::composite_in(const Output& folder) const {
  std::vector<FrameGroup> groups;
  for (int place = 0; place < document_.group_count(); ++place) {
    if (FrameGroup group = document_.frame_group(place); !group.frames.empty())
      groups.push_back(std::move(group));
  }
  const std::vector<Composite> all = composites_of(groups);
  if (all.empty()) return std::nullopt;
  const auto own = std::ranges::find_if(all, [&](const Composite& one) {
    return groups[one.groups.front()].shared_reference == document_.state().shared_reference;
  });
  const Composite& composite = own == all.end() ? all.front() : *own;
  return CompositeFile{composite.palette,
                       result_in(folder, composite.name, groups[composite.groups.front()].frames)};
}

void Exporter::save_all(const Output& output) {
  if (!document_.frames().all_sorted()) return save(output.path, refusal_while_reading(), Keeps::nothing);
  std::vector<GroupOrder> orders;
  for (int place = 0; place < document_.group_count(); ++place) {
    const Document::State& state = document_.state_of(place);
    const FrameGroup group = document_.frame_group(place);
    if (group.frames.empty()) continue;
    GroupOrder& order = orders.emplace_back(GroupOrder{group, document_.recipe_of(place)});
    const auto known = place == document_.shown_group() ? scheduler_.known_findings() : state.stored_findings;
    if (known) order.recipe.findings = *known;
    Output own = output;
    own.path = result_in(output, group.name, group.frames);
    const bool measured = holds_measurements(own, document_.subject_of(place));
    if (measured) order.recipe.edits = for_measuring(order.recipe.edits);
    if (!state.needs_a_look()) continue;
    order.finishes = document_.finishes && !measured;
    order.decide = [settled = state.scene_settled](Recipe& recipe, const SceneReading& reading) {
      if (!settled) apply_scene(recipe, reading.scene, reading);
    };
  }
  auto job = [orders = std::move(orders), output](const JobContext& context, Report& report) mutable {
    save_groups(orders, output, context, report);
  };
  save(output.path, std::move(job), Keeps::all_groups);
}

void Exporter::save_each_frame(const Output& output) {
  const Recipe& settings = document_.settings();
  Recipe order{
      .inputs = ticked_files(), .edits = settings.edits, .debayer = settings.debayer, .skip_bad = true};
  // Files keep their formats, so those that hold measurements keep their numbers too.
  const auto& sitter = document_.state().sitter;
  if (document_.subject_of(document_.shown_group()) == Subject::specimen ||
      (sitter && sitter->metadata.fits) || output.depth == SampleType::f32)
    order.edits = for_measuring(order.edits);
  if (saves_each_aligned()) {
    const Recipe shown = document_.recipe();
    const auto known = scheduler_.known_findings();
    std::tie(order.inputs, order.align, order.crop, order.along) =
        std::tuple(shown.inputs, shown.align, shown.crop, Along::none);
    order.reference = shown.reference || !known ? shown.reference : known->reference;
  }
  // They take no part, but a job replaces none of its inputs.
  std::ranges::move(document_.frames().other_files(), std::back_inserter(order.inputs));
  const auto job = [order = std::move(order), output](const JobContext& context, Report& report) {
    if (order.along != Along::none) return save_each(order, output, true, context, report);
    Output folder = output;
    folder.path /= "";
    save_stack(order, folder, context, report);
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
  if (!document_.frames().all_placed()) job = refusal_while_reading();
  std::vector<Document::State> kept_states;
  for (int place = 0; place < document_.group_count(); ++place) {
    if (keeps == Keeps::all_groups || (keeps == Keeps::work && place == document_.shown_group()))
      kept_states.push_back(document_.state_of(place));
  }
  ++saves_running_;
  jobs_.run(tr("Saving"), monitor_.choice().value_or(DeviceChoice{}), std::move(job),
            [this, target, kept_states](const JobEnd& end) {
              --saves_running_;
              const QString saved = describe_saved(end.report.saved, target);
              const QString kept =
                  end.report.saved.empty() ? tr("Nothing was saved.") : tr("Saved only %1.").arg(saved);
              if (end.succeeded()) {
                log_.add(Severity::note, tr("Saved %1 (%2)").arg(saved, describe_seconds(end.seconds)));
                for (const Document::State& state : kept_states) document_.mark_saved(state);
              } else if (end.cancelled) {
                log_.add(Severity::warning, tr("Saving was cancelled. %1").arg(kept));
              } else {
                log_.add(Severity::error, end.error + " " + kept);
              }
              emit finished(target, end.succeeded());
            });
}

}  // namespace cairn::ui
