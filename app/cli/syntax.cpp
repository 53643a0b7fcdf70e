#include "app/cli/syntax.hpp"

#include <fmt/core.h>

#include "app/cli/values.hpp"
#include "core/recipe/options.hpp"

namespace cairn::cli {
namespace {

using Arguments = std::vector<Argument>;

Arguments joined(const std::vector<Arguments>& lists) {
  Arguments all;
  for (const Arguments& list : lists) all.insert(all.end(), list.begin(), list.end());
  return all;
}

Arguments recipe_options(Options& options, bool for_every_job) {
  Arguments all;
  for (const Option& option : options_of(options.recipe, options.output)) {
    if (option.flag.empty() || option.for_every_job != for_every_job) continue;
    Argument& argument =
        all.emplace_back(Argument{std::string(option.flag), option.value, std::string(option.help)});
    const Value::Texts plain = option.value.get();
    if (argument.repeats()) argument.help += "; may be repeated";
    if (!plain.empty() && option.value.form != Value::Form::flag)
      argument.help += " (default: " + plain[0] + ")";
  }
  return all;
}

Arguments device_options(Options& options) {
  Resources& resources = options.resources;
  return {{"--device", device_id(options.device.id), "Where to compute; only auto falls back to the CPU"},
          {"--memory", byte_size(resources.memory),
           "Memory to work in, such as 512M (default: half of what is available)"},
          {"--gpu-memory", byte_size(resources.gpu_memory),
           "GPU memory to work in, such as 2G (default: what is free)"},
          {"--threads", whole(resources.threads, 1, 1024), "CPU threads (default: one for each core)"},
          {"-q,--quiet", flag(options.quiet), "Print only warnings and errors"}};
}

Arguments job_options(Options& options) {
  return joined(
      {{{"-o,--output", one_file(options.output.path, "OUT"),
         "The result, in the format that its extension names; for several results, a folder", true}},
       recipe_options(options, true),
       {{"--report", one_file(options.report, "FILE.json"),
         "Write the device, warnings, timings and frames used"},
        {"--save-recipe", one_file(options.save_recipe, "FILE.cairn"),
         "Also write the recipe, for cairn replay"}},
       device_options(options)});
}

}  // namespace

std::string describe_steps() {
  std::string lines;
  for (const Edit& kind : every_edit())
    lines += fmt::format("  {:32} {}\n", pattern_of(kind), name_of(kind).purpose);
  return lines;
}

std::vector<Subcommand> syntax_of(Options& options) {
  static const Edit kGrey = Grey{};
  auto& morph = std::get<Morph>(options.morph);
  const Argument inputs{"INPUT", many_files(options.inputs), "Image files, or folders of them", true};
  const Argument json{"--json", flag(options.json), "Print JSON"};
  const Arguments job = job_options(options);
  const Arguments sorting{{"--recursive", flag(options.recursive), "Take the images of every subfolder too"},
                          {"--split", one_of_type<Split>(options.split),
                           "Make a stack for each target, filter and view, or for each file (default: auto "
                           "with --auto, else none)"},
                          {"--format", written_format(options.output.folder_format),
                           "Of the groups in a folder OUT (default: fits if the frames are, else tif)"}};
  Arguments plan{
      inputs,
      json,
      {"--print-commands", flag(options.print_command), "Print a shell command for each group"},
      {"-o,--output", one_file(options.output.path, "FOLDER"), "Where those commands save (default: here)"}};
  std::ranges::copy_if(recipe_options(options, false), std::back_inserter(plan),
                       [](const Argument& argument) { return argument.value.form == Value::Form::files; });
  const Arguments stack{
      inputs,
      {"--auto", flag(options.automatic),
       "Sort the frames into groups, calibrate each, choose the settings that are not "
       "given, and leave out unfit frames"},
      {"--watch", flag(options.watch), "Keep running, and add each new file once it is whole, until Ctrl-C"}};
  const Argument finish{
      "--finish", flag(options.finish),
      "Put Cairn's own steps for the scene before yours, except in FITS, floats and a microscope's TIFF"};
  const auto some_options = [&](std::initializer_list<std::string_view> flags) {
    Arguments chosen = recipe_options(options, false);
    std::erase_if(chosen,
                  [&](const Argument& argument) { return std::ranges::count(flags, argument.names) == 0; });
    return chosen;
  };
  Arguments edit = joined({{inputs}, some_options({"--then"})});
  edit.back().required = true;
  Arguments align =
      joined({{inputs}, some_options({"--align", "--reference", "--crop", "--frames", "--then"})});
  align[1].help = "How to match the frames (default: auto)";
  const Value operation = one_of(morph.op);
  const Arguments morphology{{"OPERATION", operation, operation.allowed, true},
                             inputs,
                             {"-r,--radius", whole(morph.radius, 0, kMaxRadius), "In pixels", true},
                             {"--shape", one_of(morph.footprint),
                              "The footprint; the last three work through a file's slices (default: disc)"}};
  const Arguments replay{
      {"RECIPE", one_file(options.recipe_file), "A .cairn file, or an image that Cairn saved", true},
      {"INPUT", inputs.value, "Other frames to use the settings on"},
      {"--search", one_file(options.search, "FOLDER"), "Where to look for files that have moved"},
      {"--print-command", flag(options.print_command), "Print the command that does this, and stop"}};
  const Arguments sample{
      {"FOLDER", one_file(options.output.path), "Where to write it", true},
      {"--overwrite", flag(options.output.save.overwrite), "Replace files of the same names"},
      device_options(options).back()};
  return {
      {{"stack", "", "Combine images into one"},
       Command::stack,
       joined({stack, sorting, recipe_options(options, false), {finish}, job})},
      {{"align", "", "Move frames onto each other, and save them apart"},
       Command::align,
       joined({align, job})},
      {{"edit", "", "Apply steps to each image"}, Command::each, joined({edit, job})},
      {{"plan", "", "Say what stack --auto would do, and write nothing"},
       Command::plan,
       joined({plan, sorting, device_options(options)})},
      {{"grey", "", "Turn each image to greyscale", "gray"}, Command::each, joined({{inputs}, job}), &kGrey},
      {{"morph", "", "Apply morphology to each image"},
       Command::each,
       joined({morphology, job}),
       &options.morph},
      {{"replay", "", "Make a result again from its recipe"}, Command::replay, joined({replay, job})},
      {{"info", "", "Show what Cairn understands of each file"}, Command::info, {inputs, json}},
      {{"devices", "", "List the CPU and GPUs, with their limits"}, Command::devices, {json}},
      {{"selftest", "", "Check the devices against known answers"},
       Command::selftest,
       device_options(options)},
      {{"sample", "", "Write a generated batch to try Cairn on"}, Command::sample, sample}};
}

}  // namespace cairn::cli
