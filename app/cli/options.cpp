#include "app/cli/options.hpp"

#include <CLI/CLI.hpp>
#include <algorithm>

#include "app/cli/values.hpp"
#include "app/gpu_choice.hpp"
#include "core/image/version.hpp"
#include "core/recipe/json.hpp"

namespace cairn::cli {
namespace {

using Text = const std::string&;

constexpr const char* kFooter = R"(Examples:
  cairn sample night
  cairn stack night -o night.tif
  cairn stack night -o stars.png --then grey --then tophat:12
  cairn morph erode scan.tif -o eroded.tif --radius 5

Exit codes: 0 done, 1 the job failed, 2 wrong usage, 3 the device is missing or failed, 130 interrupted.)";

CLI::Option* add_value(CLI::App& command, Text name, Text value, Text help,
                       const std::function<void(Text)>& take) {
  return command.add_option_function<std::string>(name, take, help)->type_name(value);
}

void add_inputs(CLI::App& command, Options& options, Text name, Text help) {
  const auto take = [&](const std::vector<std::string>& paths) {
    options.inputs.assign(paths.begin(), paths.end());
  };
  command.add_option_function<std::vector<std::string>>(name, take, help)->type_name("")->required();
}

void add_device_options(CLI::App& command, Options& options) {
  add_value(command, "--device", "auto|cpu|cuda[:N]", "Where to compute; only auto falls back to the CPU",
            [&](Text text) { options.device.id = parse_device(text); });
  add_value(command, "--memory", "SIZE",
            "Memory to work in, such as 512M (default: half of what is available)",
            [&](Text text) { options.resources.memory = parse_size(text, "--memory"); });
  add_value(command, "--gpu-memory", "SIZE", "GPU memory to work in, such as 2G (default: what is free)",
            [&](Text text) { options.resources.gpu_memory = parse_size(text, "--gpu-memory"); });
  add_value(command, "--threads", "N", "CPU threads (default: one for each core)",
            [&](Text text) { options.resources.threads = parse_integer(text, 1, 1024, "--threads"); });
  command.add_flag("-q,--quiet", options.quiet, "Print only warnings and errors");
}

void add_job_options(CLI::App& command, Options& options, Text output_help) {
  Output& output = options.output;
  add_inputs(command, options, "INPUT", "Image files, or folders of them");
  add_value(command, "-o,--output", "OUT", output_help, [&](Text text) { output.path = text; })->required();
  add_value(command, "--depth", "8|16|32f",
            "The saved samples (default: what the job gained, as far as the format allows)",
            [&](Text text) { output.depth = parse_depth(text); });
  command.add_flag("--unit-range", output.unit_range, "Save floats from 0 to 1, for photo editors");
  command.add_flag("--stretch", output.stretch, "Lift faint data so that it can be seen");
  command.add_flag("--stretch-if-dark", output.stretch_if_dark, "Stretch only a nearly black 8-bit result");
  add_value(command, "--quality", "1..100", "JPEG quality (default: 95)",
            [&](Text text) { output.save.jpeg_quality = parse_integer(text, 1, 100, "--quality"); });
  add_value(command, "--debayer", "auto|none|RGGB|BGGR|GRBG|GBRG",
            "The colour sensor's pattern (default: as the file says)", [&](Text text) {
              options.recipe.debayer = static_cast<Debayer>(parse_name(text, kDebayerWords, "--debayer"));
            });
  command.add_flag("--skip-bad", options.recipe.skip_bad, "Leave out damaged or odd frames, with a warning");
  command.add_flag("--overwrite", output.save.overwrite, "Replace an existing OUT (never an input)");
  add_value(command, "--report", "FILE.json", "Write the device, warnings, timings and frames used",
            [&](Text text) { options.report = text; });
  add_value(command, "--save-recipe", "FILE.cairn", "Also write the recipe, for cairn replay",
            [&](Text text) { options.save_recipe = text; });
  command.add_flag_callback(
      "--no-recipe", [&] { output.embed_recipe = false; },
      "Leave the recipe, which names your files, out of OUT");
  add_device_options(command, options);
}

CLI::App& add_command(CLI::App& app, Options& options, Command command, Text name, Text help) {
  return *app.add_subcommand(name, help)
              ->footer("")
              ->preparse_callback(
                  [&options, command](std::size_t /*remaining*/) { options.command = command; });
}

void add_method(CLI::App& stack, Options& options) {
  Recipe& recipe = options.recipe;
  add_value(stack, "--method", "METHOD",
            "mean (the default, also spelt average), sum, min, max, median, stddev, sigma, winsor, robust "
            "(the one to remove outliers with) or focus",
            [&](Text text) { recipe.method = parse_method(text); });
  add_value(
      stack, "--sigma", "K|LOW,HIGH", "How many spreads from the median a sample is rejected (default: 3)",
      [&](Text text) { std::tie(recipe.rejection.low, recipe.rejection.high) = parse_thresholds(text); });
  add_value(stack, "--grow", "0..100", "Widen each frame's rejected areas by this many pixels",
            [&](Text text) { recipe.rejection.grow = parse_integer(text, 0, kMaxGrow, "--grow"); });
  add_value(stack, "--rejection-map", "FILE", "Also save the share of frames rejected at each pixel",
            [&](Text text) { options.output.rejection_map = text; });
  add_value(stack, "--normalize", "none|offset|gain",
            "Match each frame's level to the reference's (default: none)", [&](Text text) {
              recipe.normalize = static_cast<Normalize>(parse_name(text, kNormalizeNames, "--normalize"));
            });
  add_value(stack, "--weight", "none|noise", "Let noisy frames count for less (default: none)",
            [&](Text text) {
              recipe.weight = static_cast<Weighting>(parse_name(text, kWeightingNames, "--weight"));
            });
}

void add_alignment(CLI::App& stack, Options& options) {
  Recipe& recipe = options.recipe;
  add_value(stack, "--align", "none|auto|shift|stars|features",
            "Move the frames onto each other first (default: none)", [&](Text text) {
              recipe.align = static_cast<Alignment>(parse_name(text, kAlignmentNames, "--align"));
            });
  add_value(
      stack, "--reference", "FILE",
      "The frame that the others are matched to; of several pages, the first (default: a good, central one)",
      [&](Text text) { recipe.reference = FrameKey{text}; });
  add_value(stack, "--crop", "none|common", "Keep only what every aligned frame covers (default: none)",
            [&](Text text) { recipe.crop = static_cast<Crop>(parse_name(text, kCropNames, "--crop")); });
  add_value(stack, "--keep-best", "PERCENT", "Stack only the sharpest frames",
            [&](Text text) { recipe.keep_best = parse_percent(text, "--keep-best"); });
  stack.add_flag("--measure", recipe.measure_quality, "Report each frame's quality even without aligning");
  add_value(stack, "--save-aligned", "FOLDER", "Also save each frame as it was stacked",
            [&](Text text) { options.output.aligned_folder = text; });
}

void add_calibration(CLI::App& stack, Calibration& calibration) {
  const auto add = [&](Text name, std::vector<std::filesystem::path>& group, Text help) {
    const auto take = [&group](const std::vector<std::string>& paths) {
      group.assign(paths.begin(), paths.end());
    };
    stack.add_option_function<std::vector<std::string>>(name, take, help)
        ->type_name("P")
        ->allow_extra_args(false);
  };
  add("--dark", calibration.darks, "A master dark, or a folder of darks; these four may be repeated");
  add("--flat", calibration.flats, "A master flat, or a folder of flats");
  add("--bias", calibration.biases, "A master bias, or a folder of bias frames");
  add("--flat-dark", calibration.flat_darks, "A master dark for the flats, or a folder of them");
}

void add_stack(CLI::App& app, Options& options) {
  static constexpr std::array<std::string_view, 2> kAxes{"z", "t"};
  CLI::App& stack = add_command(app, options, Command::stack, "stack", "Combine images into one");
  Recipe& recipe = options.recipe;
  stack.add_flag("--auto", options.automatic,
                 "Recognise the scene, choose the settings that are not given, and leave out unfit frames");
  add_method(stack, options);
  const auto take_steps = [&](const std::vector<std::string>& steps) {
    std::ranges::transform(steps, std::back_inserter(recipe.edits), parse_edit);
  };
  stack
      .add_option_function<std::vector<std::string>>(
          "--then", take_steps, "grey, or OPERATION:RADIUS[:SHAPE] as in morph; may be repeated")
      ->type_name("STEP")
      ->allow_extra_args(false);
  add_value(stack, "--along", "z|t", "The axis of a multi-page file to stack along (default: z, else t)",
            [&](Text text) { recipe.along = parse_name(text, kAxes, "--along") == 0 ? Along::z : Along::t; });
  add_alignment(stack, options);
  add_calibration(stack, recipe.calibration);
  add_value(stack, "--depth-map", "FILE", "With --method focus, also save which frame was sharp where",
            [&](Text text) { options.output.depth_map = text; });
  add_job_options(stack, options, "The result: .tif, .fits, .png, .jpg or .bmp");
}

void add_edits(CLI::App& app, Options& options, Morph& morph) {
  const std::string output_help = "The result; with several inputs, a folder";
  CLI::App& grey = add_command(app, options, Command::each, "grey", "Turn each image to greyscale");
  grey.alias("gray")->callback([&] { options.recipe.edits = {Grey{}}; });
  add_job_options(grey, options, output_help);

  CLI::App& command = add_command(app, options, Command::each, "morph", "Apply morphology to each image");
  command.callback([&] { options.recipe.edits = {morph}; });
  add_value(command, "OPERATION", "", "erode, dilate, open, close, gradient, tophat or blackhat",
            [&](Text text) { morph.op = parse_morph_op(text); })
      ->required();
  add_value(command, "-r,--radius", "0..1000", "In pixels", [&](Text text) {
    morph.radius = parse_radius(text);
  })->required();
  add_value(command, "--shape", "disc|square|diamond", "The footprint (default: disc)",
            [&](Text text) { morph.footprint = parse_footprint(text); });
  add_job_options(command, options, output_help);
}

void add_replay(CLI::App& app, Options& options) {
  CLI::App& replay =
      add_command(app, options, Command::replay, "replay", "Make a result again from its recipe");
  add_value(replay, "RECIPE", "", "A .cairn file, or an image that Cairn saved", [&](Text text) {
    options.recipe_file = text;
  })->required();
  add_job_options(replay, options, "The result; for several images of grey or morph, a folder");
  replay.get_option("INPUT")->required(false)->description("Other frames to use the settings on");
  add_value(replay, "--search", "FOLDER", "Where to look for files that have moved",
            [&](Text text) { options.search = text; });
  replay.add_flag("--print-command", options.print_command, "Print the command that does this, and stop");
}

void add_queries(CLI::App& app, Options& options) {
  CLI::App& info =
      add_command(app, options, Command::info, "info", "Show what Cairn understands of each file");
  add_inputs(info, options, "FILE", "Image files, or folders of them");
  info.add_flag("--json", options.json, "Print JSON");
  add_command(app, options, Command::devices, "devices", "List the CPU and GPUs, with their limits")
      .add_flag("--json", options.json, "Print JSON");
  add_device_options(
      add_command(app, options, Command::selftest, "selftest", "Check the devices against known answers"),
      options);
  CLI::App& sample =
      add_command(app, options, Command::sample, "sample", "Write a generated batch to try Cairn on");
  add_value(sample, "FOLDER", "", "Where to write it", [&](Text text) {
    options.output.path = text;
  })->required();
  sample.add_flag("--overwrite", options.output.save.overwrite, "Replace files of the same names");
  sample.add_flag("-q,--quiet", options.quiet, "Print only errors");
}

}  // namespace

std::optional<Options> parse_options(std::vector<std::string> arguments) {
  Options options;
  Morph morph;
  CLI::App app(
      "Cairn stacks images, and applies greyscale and morphology, with the same bits on CPU and GPU.",
      "cairn");
  app.set_version_flag("--version", std::string("cairn ") + version() + " (" + describe_gpu_support() + ")");
  app.require_subcommand(1);
  add_stack(app, options);
  add_edits(app, options, morph);
  add_replay(app, options);
  add_queries(app, options);
  app.footer(kFooter);

  const std::string first = arguments.empty() ? "" : arguments.front();
  for (std::string& argument : arguments) {
    // CLI11 would take a folder called "[Ha]" for a list.
    const std::size_t value = argument.starts_with("--") ? argument.find('=') + 1 : 0;
    if (argument[value] == '[' && argument.ends_with(']')) argument.insert(value, "./");
  }
  std::ranges::reverse(arguments);  // CLI11 takes them from the back.
  try {
    app.parse(arguments);
  } catch (const CLI::Success& request) {
    app.exit(request);
    return std::nullopt;
  } catch (const CLI::ParseError& error) {
    if (!app.get_subcommands().empty()) {
      throw UsageError(error.what(), "See cairn " + app.get_subcommands().front()->get_name() + " --help.");
    }
    throw UsageError(first.empty() ? "No command was given" : "There is no command \"" + first + "\"",
                     "Use stack, grey, morph, replay, info, devices, selftest or sample; see cairn --help.");
  }
  for (const CLI::Option* option : app.get_subcommands().front()->parse_order())
    options.given.insert(option->get_name());
  return options;
}

}  // namespace cairn::cli
