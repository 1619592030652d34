#include "cli/manual.h"

#include "support/text.h"
#include "swell/swell.h"

namespace swell {
namespace {
constexpr std::string_view kGroupTitles[] = {"Output",         "Target",     "Source code", "Code generation",
                                             "Looking inside", "Simulation", "Selection",   "General"};
constexpr std::string_view kConventions =
    "A flag takes one dash or two, and its value after '=' or as the next word. A switch takes '=false'. The file '-' "
    "is standard input or output. An output is replaced in one step, so a failure leaves the old one as it was.";
constexpr size_t kHelpColumns = 100, kMarkdownColumns = 120, kTermColumns = 30;

std::string usageOf(const FlagDescription& flag) {
  if (flag.valueName.empty()) return std::string(flag.spelling);
  const bool isJoined = flag.spelling == "-O", isLlcs = flag.spelling.size() > 2 && flag.spelling[1] != '-';
  return format("{}{}{}", flag.spelling, isJoined ? "" : isLlcs ? "=" : " ", flag.valueName);
}

std::string replaced(std::string_view text, char letter, std::string_view by) {
  std::string out;
  for (const char& each : text) out += each == letter ? by : std::string_view(&each, 1);
  return out;
}

/// The first line is taken to be indented already.
std::string wrapped(std::string_view text, size_t indent, size_t columns) {
  std::string out;
  while (indent + text.size() > columns) {
    const size_t gap = text.rfind(' ', columns - indent);
    if (gap == text.npos) break;
    append(out, "{}\n{}", text.substr(0, gap), std::string(indent, ' '));
    text.remove_prefix(gap + 1);
  }
  return format("{}{}\n", out, text);
}

/// One form of document. A run of `item`s is a list.
class Typesetter {
 public:
  virtual ~Typesetter() = default;
  virtual void heading(std::string_view title) = 0;
  virtual void subheading(std::string_view title) = 0;
  virtual void paragraph(std::string_view text) = 0;
  virtual void usage(std::string_view line) = 0;
  virtual void item(std::string_view term, std::string_view meaning) = 0;
  virtual void examples(std::string_view lines) = 0;

  std::string out;
};

class PlainText final : public Typesetter {
 public:
  void heading(std::string_view) override {}
  void subheading(std::string_view title) override { append(out, "\n{}:\n", title); }
  void paragraph(std::string_view text) override { append(out, "\n{}", wrapped(text, 0, kHelpColumns)); }
  void usage(std::string_view line) override { append(out, "usage: {}\n", line); }
  void item(std::string_view term, std::string_view meaning) override {
    const size_t used = term.size() + 2;
    const std::string gap =
        used + 2 > termColumns ? '\n' + std::string(termColumns, ' ') : std::string(termColumns - used, ' ');
    append(out, "  {}{}{}", term, gap, wrapped(meaning, termColumns, kHelpColumns));
  }
  void examples(std::string_view lines) override { append(out, "\nExamples:\n  {}\n", replaced(lines, '\n', "\n  ")); }

  size_t termColumns = kTermColumns;
};

class Roff final : public Typesetter {
 public:
  void heading(std::string_view title) override {
    std::string capitals(title);
    for (char& letter : capitals) letter = letter >= 'a' && letter <= 'z' ? char(letter - 'a' + 'A') : letter;
    append(out, ".SH {}\n", capitals);
  }
  void subheading(std::string_view title) override { append(out, ".SS {}\n", title); }
  void paragraph(std::string_view text) override { append(out, ".PP\n{}\n", escaped(text)); }
  void usage(std::string_view line) override { append(out, ".B {}\n", escaped(line)); }
  void item(std::string_view term, std::string_view meaning) override {
    append(out, ".TP\n.B {}\n{}\n", escaped(term), escaped(meaning));
  }
  void examples(std::string_view lines) override { append(out, ".SS Examples\n.EX\n{}\n.EE\n", escaped(lines)); }

 private:
  static std::string escaped(std::string_view text) { return replaced(replaced(text, '-', "\\-"), '\'', "\\(aq"); }
};

class Markdown final : public Typesetter {
 public:
  void heading(std::string_view title) override { block(format("## {}\n", title)); }
  void subheading(std::string_view title) override { tableTitle_ = title, isInTable_ = false; }
  void paragraph(std::string_view text) override { block(wrapped(withCode(text), 0, kMarkdownColumns)); }
  void usage(std::string_view line) override { block(format("```text\n{}\n```\n", line)); }
  void item(std::string_view term, std::string_view meaning) override {
    if (!isInTable_) block(format("| {} | |\n| --- | --- |\n", tableTitle_));
    isInTable_ = true;
    append(out, "| `{}` | {} |\n", replaced(term, '|', "\\|"), withCode(meaning));
  }
  void examples(std::string_view lines) override { block(format("```sh\n{}\n```\n", lines)); }

 private:
  void block(std::string_view text) {
    append(out, "\n{}", text);
    tableTitle_ = "Name";
    isInTable_ = false;
  }

  /// Quotation marks become code marks, and an apostrophe stays.
  static std::string withCode(std::string_view text) {
    std::string out(text);
    for (size_t open = out.find('\''); open != out.npos; open = out.find('\'', open + 1))
      if (const size_t close = out.find('\'', open + 1); (!open || out[open - 1] == ' ') && close != out.npos)
        out[open] = out[close] = '`';
    return out;
  }

  std::string_view tableTitle_;
  bool isInTable_ = false;
};

void setList(std::span<const Explained> list, Typesetter& page) {
  for (const Explained& entry : list) page.item(entry.name, entry.meaning);
}

/// In a whole manual, a group that is just as for `swell compile` is named instead of repeated.
void setFlags(const CommandDescription& command, bool isInManual, Typesetter& page) {
  std::string shared;
  for (unsigned group = 0; group < std::size(kGroupTitles); ++group) {
    std::vector<FlagDescription> flags = command.flags();
    std::erase_if(flags, [&](const FlagDescription& flag) { return flag.group != static_cast<FlagGroup>(group); });
    if (isInManual && command.command != Command::Compile)
      std::erase_if(flags, [&](const FlagDescription& flag) {
        if (flag.group == FlagGroup::Output || !flag.belongsTo(Command::Compile)) return false;
        return append(shared, fmt::runtime(shared.empty() ? "'{}'" : ", '{}'"), flag.spelling), true;
      });
    if (!flags.empty()) page.subheading(kGroupTitles[group]);
    for (const FlagDescription& flag : flags) page.item(usageOf(flag), flag.help);
  }
  if (!shared.empty()) page.paragraph(format("These are as for 'swell compile': {}.", shared));
}

void setCommand(const CommandDescription& command, bool isInManual, Typesetter& page) {
  page.heading(format("swell {}", command.name));
  page.usage(format("swell {} {}", command.name, command.operands));
  page.paragraph(format("{}{}. {}", char(command.summary[0] - 'a' + 'A'), command.summary.substr(1), command.details));
  if (command.name == "print") setList(printTopics(), page);
  setFlags(command, isInManual, page);
  std::string lines;
  for (const std::string_view example : command.examples)
    if (!example.empty()) append(lines, fmt::runtime(lines.empty() ? "{}" : "\n{}"), example);
  page.examples(lines);
}

void setOverview(Typesetter& page) {
  page.subheading("Commands");
  for (const CommandDescription& command : allCommands()) page.item(command.name, command.summary);
}

std::string targetNames() {
  std::string names;
  for (size_t at = 0; swell_target(at); ++at) append(names, fmt::runtime(at ? ", {}" : "{}"), swell_target(at)->name);
  return names;
}

std::string setManual(Typesetter& page) {
  setOverview(page);
  page.paragraph(kConventions);
  page.paragraph(format("The chips are {}. The examples run in this order, in a folder that holds Swell's examples/.",
                        targetNames()));
  for (const CommandDescription& command : allCommands()) setCommand(command, true, page);
  page.heading("Environment");
  setList(environmentVariables(), page);
  page.heading("Exit status");
  setList(exitStatuses(), page);
  return std::move(page.out);
}
}  // namespace

std::string programHelp() {
  PlainText page;
  page.termColumns = 12;
  append(page.out, "swell: {}\n\n", kProgramSummary);
  page.usage("swell COMMAND [ARGUMENTS]\n       swell COMMAND --help\n       swell --version");
  setOverview(page);
  page.paragraph(format("Chips: {}.", targetNames()));
  page.paragraph(kConventions);
  page.examples(format("{}\n{}", commandNamed("compile").examples[0], commandNamed("run").examples[0]));
  return std::move(page.out);
}

std::string commandHelp(const CommandDescription& command) {
  PlainText page;
  setCommand(command, false, page);
  return std::move(page.out);
}

std::string manualPage() {
  Roff page;
  append(page.out, ".TH SWELL 1 \"\" \"Swell {}\" \"User Commands\"\n.SH NAME\nswell \\- {}\n", swell_version(),
         kProgramSummary);
  page.heading("Synopsis");
  page.usage("swell COMMAND [ARGUMENTS]");
  page.heading("Description");
  return setManual(page);
}

std::string markdownReference() {
  Markdown page;
  page.out =
      "# Commands\n\n<!-- Made by `swell print markdown`, from src/cli/command_table.cpp and "
      "src/driver/parse_options.cpp. -->\n";
  return setManual(page);
}

std::string targetList() { return replaced(replaced(targetNames(), ',', ""), ' ', "\n") + '\n'; }
}  // namespace swell
