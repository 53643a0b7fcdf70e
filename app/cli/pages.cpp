// The manual page and the completion script.

#include <fmt/format.h>

#include <map>

#include "app/cli/syntax.hpp"
#include "core/image/version.hpp"
#include "core/recipe/options.hpp"

namespace cairn::cli {
namespace {

constexpr const char* kManual = R"(.TH CAIRN 1 "" "Cairn {}"
.SH NAME
cairn, cairn-gui \- stack images, and apply greyscale and morphology
.SH SYNOPSIS
.nf
{}\fBcairn\-gui\fR [INPUT... | RECIPE]
.fi
.SH DESCRIPTION
{}
An INPUT is an image file, or a folder whose images are taken in natural order.
The pages of a multi-page file are frames.
\fBcairn\-gui\fR opens the window.
\fBcairn\fR COMMAND \fB\-\-help\fR lists the options that a command takes.
\fBcairn \-\-version\fR names the GPUs that this build supports.
.SH COMMANDS
{}.SH OPTIONS
{}.SH EXIT STATUS
{}
.SH EXAMPLES
.nf
{}.fi
)";

constexpr const char* kCompletion = R"(# shellcheck shell=bash

_cairn() {{
  local current=$2 previous=$3 command=${{COMP_WORDS[1]}} words=
  if [[ $current == -* ]]; then previous=; fi
  case $previous in
{}    *)
      if ((COMP_CWORD == 1)); then
        words="{}--help --version"
      elif [[ $current == -* ]]; then
        case $command in
{}        esac
      fi
      ;;
  esac
  # With no match, bash completes file names.
  mapfile -t COMPREPLY < <(compgen -W "$words" -- "$current")
  if [[ ${{COMPREPLY[0]:-}} == *: ]]; then compopt -o nospace; fi
}}

complete -o default -F _cairn cairn
)";

/// A plain hyphen could not be pasted into a shell.
std::string roff(std::string_view text) {
  std::string escaped;
  for (const char letter : text) escaped += letter == '-' ? std::string("\\-") : std::string(1, letter);
  return escaped;
}

std::string usage_of(const Argument& argument) {
  if (argument.is_option())
    return fmt::format("\\fB{}\\fR {}", roff(argument.names), roff(argument.value.pattern));
  return fmt::format(fmt::runtime(argument.required ? "{}{}" : "[{}{}]"), argument.names,
                     argument.repeats() ? "..." : "");
}

/// A step that needs parameters ends in the colon that they follow.
std::string words_for(const Value& value) {
  std::string words;
  for (const Choice& choice : value.choices) {
    Edit edit;
    const bool goes_on =
        value.form == Value::Form::steps && kind_of(edit).set(choice.word) &&
        std::ranges::any_of(parameters_of(edit), [](const auto& one) { return !is_optional(one.second); });
    words += fmt::format("{}{}{}", words.empty() ? "" : " ", choice.word, goes_on ? ":" : "");
  }
  return words;
}

}  // namespace

std::string manual_page(const std::vector<Subcommand>& syntax) {
  std::string synopsis;
  std::string commands;
  std::string options;
  std::set<std::string> listed;
  for (const Subcommand& command : syntax) {
    commands += fmt::format(".TP\n\\fB{}\\fR\n{}.\n", command.name.word, roff(command.name.purpose));
    synopsis += fmt::format("\\fBcairn {}\\fR", command.name.word);
    for (const Argument& argument : command.arguments) {
      if (argument.required || !argument.is_option()) synopsis += " " + usage_of(argument);
      if (listed.insert(argument.names).second)
        options += fmt::format(".TP\n{}\n{}.\n", usage_of(argument), roff(argument.help));
    }
    synopsis += " [OPTION]...\n";
  }
  return fmt::format(kManual, version(), synopsis, kSummary, commands, options, kExitCodes, roff(kExamples));
}

std::string bash_completion(const std::vector<Subcommand>& syntax) {
  std::map<std::string, std::string> words_after;
  std::string names;
  std::string options;
  for (const Subcommand& command : syntax) {
    names += fmt::format("{} ", command.name.word);
    options += fmt::format("          {}{}{}) words=\"", command.name.word,
                           command.name.aliases.empty() ? "" : " | ", command.name.aliases);
    for (const Argument& argument : command.arguments) {
      if (argument.is_option()) options += argument.long_name() + " ";
      if (argument.value.choices.empty()) continue;
      words_after[argument.is_option() ? argument.long_name() : std::string(command.name.word)] =
          words_for(argument.value);
    }
    options += "--help\" ;;\n";
  }
  std::string values;
  for (const auto& [previous, words] : words_after)
    values += fmt::format("    {}) words=\"{}\" ;;\n", previous, words);
  return fmt::format(kCompletion, values, names, options);
}

}  // namespace cairn::cli
