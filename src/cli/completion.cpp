#include "cli/completion.h"

#include <algorithm>

#include "cli/command_table.h"
#include "support/text.h"
#include "swell/swell.h"

namespace swell {
namespace {
template <class Items>
std::string namesOf(const Items& items) {
  std::string names;
  for (const auto& item : items) append(names, fmt::runtime(names.empty() ? "{}" : " {}"), item.name);
  return names;
}

/// The values that a flag takes, with spaces between them, where they are few.
std::string choicesOf(const FlagDescription& flag) {
  std::string choices;
  if (flag.valueName == "CHIP")
    for (size_t at = 0; swell_target(at); ++at)
      append(choices, fmt::runtime(at ? " {}" : "{}"), swell_target(at)->name);
  if (flag.valueName.find('|') != std::string_view::npos) choices = flag.valueName;
  std::ranges::replace(choices, '|', ' ');
  return choices;
}

/// The operands of a command that takes no files.
std::string choicesOf(const CommandDescription& command) {
  return command.command ? "" : command.name == "print" ? namesOf(printTopics()) : namesOf(allCommands());
}

bool takesPath(const FlagDescription& flag) {
  return flag.valueName == "FILE" || flag.valueName == "DIR" || flag.valueName == "PATH";
}

/// For text between apostrophes, in any of the three shells.
std::string quotable(std::string_view text) {
  std::string out;
  for (const char& letter : text) out += letter == '\'' ? std::string_view("'\\''") : std::string_view(&letter, 1);
  return out;
}
}  // namespace

std::string bashCompletion() {
  std::string commands, values;
  for (const CommandDescription& command : allCommands()) {
    std::string flags;
    for (const FlagDescription& flag : command.flags()) {
      append(flags, fmt::runtime(flags.empty() ? "{}" : " {}"), flag.spelling);
      const std::string line = format("    {}) words='{}' ;;\n", flag.spelling, choicesOf(flag));
      if (!choicesOf(flag).empty() && values.find(line) == values.npos) values += line;
    }
    append(
        commands,
        fmt::runtime(command.command ? "    {}) [[ $current != -* ]] || words='{}' ;;\n" : "    {}) words='{}' ;;\n"),
        command.name, command.command ? flags : choicesOf(command));
  }
  return format(R"(# shellcheck shell=bash
_swell() {{
  local current=${{COMP_WORDS[COMP_CWORD]}} previous=${{COMP_WORDS[COMP_CWORD - 1]}} words=
  # bash makes three words of -mcpu=gfx942.
  if [[ $current == = ]]; then
    current=
  elif [[ $previous == = ]]; then
    previous=${{COMP_WORDS[COMP_CWORD - 2]}}
  fi
  case ${{COMP_WORDS[1]}} in
{}  esac
  case $previous in
{}  esac
  ((COMP_CWORD > 1)) || words='{} --help --version'
  mapfile -t COMPREPLY < <(compgen -W "$words" -- "$current")
}}
complete -o default -F _swell swell
)",
                commands, values, namesOf(allCommands()));
}

std::string zshCompletion() {
  std::string names, commands;
  for (const CommandDescription& command : allCommands()) {
    append(names, "    '{}:{}'\n", command.name, quotable(command.summary));
    append(commands, "  {}) _arguments", command.name);
    for (const FlagDescription& flag : command.flags()) {
      const std::string choices = choicesOf(flag);
      const std::string action = !choices.empty() ? format("({})", choices) : takesPath(flag) ? "_files" : " ";
      const bool hasValue = !flag.valueName.empty();
      append(commands, " \\\n    '*{}{}[{}]{}'", flag.spelling,
             !hasValue                   ? ""
             : flag.spelling.size() == 2 ? "+"
                                         : "=",
             quotable(flag.help), hasValue ? ":value:" + action : "");
    }
    append(commands, fmt::runtime(command.command ? " \\\n    '*:file:_files' ;;\n" : " '1:name:({})' ;;\n"),
           choicesOf(command));
  }
  return format(R"(#compdef swell
if ((CURRENT == 2)); then
  local -a names=(
{}  )
  _describe command names
  return
fi
shift words
((CURRENT--))
case $words[1] in
{}esac
)",
                names, commands);
}

std::string fishCompletion() {
  std::string out;
  for (const CommandDescription& command : allCommands()) {
    append(out, "complete -c swell -n __fish_use_subcommand -f -a {} -d '{}'\n", command.name,
           quotable(command.summary));
    const std::string start = format("complete -c swell -n '__fish_seen_subcommand_from {}'", command.name);
    if (!command.command) append(out, "{} -f -a '{}'\n", start, choicesOf(command));
    for (const FlagDescription& flag : command.flags()) {
      const bool isLong = flag.spelling.starts_with("--");
      append(out, "{} -{} {}", start,
             isLong                      ? 'l'
             : flag.spelling.size() == 2 ? 's'
                                         : 'o',
             flag.spelling.substr(1 + isLong));
      if (!flag.valueName.empty()) append(out, fmt::runtime(takesPath(flag) ? " -r" : " -x -a '{}'"), choicesOf(flag));
      append(out, " -d '{}'\n", quotable(flag.help));
    }
  }
  return out;
}
}  // namespace swell
