#include "app/cli/options.hpp"

#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <algorithm>

#include "app/cli/orders.hpp"
#include "app/cli/syntax.hpp"
#include "app/gpu_choice.hpp"
#include "core/image/version.hpp"

namespace cairn::cli {
namespace {

void add_argument(CLI::App& command, const Argument& argument) {
  const auto take = [&argument](const std::string& text) { argument.value.take(text, argument.long_name()); };
  if (argument.value.form == Value::Form::flag) {
    command.add_flag_callback(
        argument.names, [take] { take("true"); }, argument.help);
    return;
  }
  const auto take_all = [take](const std::vector<std::string>& texts) { std::ranges::for_each(texts, take); };
  CLI::Option* option =
      argument.repeats()
          ? command.add_option_function<std::vector<std::string>>(argument.names, take_all, argument.help)
                ->allow_extra_args(!argument.is_option())
          : command.add_option_function<std::string>(argument.names, take, argument.help);
  option->type_name(argument.is_option() ? argument.value.pattern : "")->required(argument.required);
}

void add_subcommand(CLI::App& app, const Subcommand& subcommand, Options& options) {
  CLI::App& command =
      *app.add_subcommand(std::string(subcommand.name.word), std::string(subcommand.name.purpose));
  if (!subcommand.name.aliases.empty()) command.alias(std::string(subcommand.name.aliases));
  command.footer("")->callback([&] {
    options.command = subcommand.command;
    if (subcommand.step != nullptr) options.recipe.edits = {*subcommand.step};
  });
  for (const Argument& argument : subcommand.arguments) {
    add_argument(command, argument);
    if (argument.value.form == Value::Form::steps) command.footer("Steps:\n" + describe_steps());
  }
}

}  // namespace

std::optional<Options> parse_options(std::vector<std::string> arguments) {
  Options options;
  const std::vector<Subcommand> syntax = syntax_of(options);
  CLI::App app(kSummary, "cairn");
  // Or /photos would be an option on Windows.
  app.allow_windows_style_options(false);
  app.set_version_flag("--version", std::string("cairn ") + version() + " (" + describe_gpu_support() + ")");
  const auto add_page = [&](const char* name, const char* help, auto page) {
    const auto print = [&syntax, page] {
      fmt::print("{}", page(syntax));
      throw CLI::Success();
    };
    app.add_flag_callback(name, print, help);
  };
  add_page("--manual-page", "Print the manual page, in roff", manual_page);
  add_page("--completion", "Print the completion script for bash", bash_completion);
  app.require_subcommand(1);
  std::vector<std::string_view> names;
  for (const Subcommand& subcommand : syntax) {
    add_subcommand(app, subcommand, options);
    names.push_back(subcommand.name.word);
  }
  app.footer(fmt::format("Examples:\n{}\nExit codes: {}", kExamples, kExitCodes));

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
                     fmt::format("Use one of {}; see cairn --help.", fmt::join(names, ", ")));
  }
  for (const CLI::Option* option : app.get_subcommands().front()->parse_order())
    options.given.insert(option->get_name());
  if (options.command == Command::stack && options.output.folder_format &&
      !names_a_folder(options.output.path))
    throw UsageError("--format is for a folder, and a file's extension picks its format",
                     "End OUT in / to make it a folder.");
  if (options.command == Command::align) {
    options.recipe.along = Along::none;
    if (!options.given.contains("--align")) options.recipe.align = Alignment::automatic;
  }
  return options;
}

}  // namespace cairn::cli
