// The YAML around MIR's functions. MIR uses so little of YAML that lines and indentation tell all.
#include "ir/mir/read.h"

#include <bit>

#include "ir/mir/embedded_ir.h"
#include "ir/mir/parse_inst.h"
#include "ir/mir/read_body.h"

namespace swell {
namespace {
constexpr size_t kNowhere = std::string_view::npos;

/// A key at the start of a line, with the indented lines under it.
struct Section {
  std::string_view key, value;
  std::string_view text;  ///< all its lines
  std::vector<std::string_view> lines;
};

struct Document {
  std::string_view start;
  std::vector<Section> sections;
  std::string_view properties;  ///< what follows "# swell:"

  const Section* find(std::string_view key) const {
    for (const Section& section : sections)
      if (section.key == key) return &section;
    return nullptr;
  }
  bool says(std::string_view key, std::string_view value) const { return find(key) && find(key)->value == value; }
};

void addLine(const SourceText& source, Document& document, std::string_view line) {
  if (skip(line, "# swell:")) {
    document.properties = trimmed(line);
  } else if (line.starts_with('#') || trimmed(line).empty()) {
    return;
  } else if (line[0] == ' ' || line[0] == '\t' || line[0] == '-') {
    if (document.sections.empty())
      source.reject(trimmed(line), "expected a key at the start of the line, such as 'name:'");
    Section& section = document.sections.back();
    section.lines.push_back(line);
    section.text = {section.text.data(), static_cast<size_t>(line.data() + line.size() - section.text.data())};
  } else {
    std::string_view rest = line;
    const std::string_view key = takeName(rest);
    if (key.empty() || !skip(rest, ":")) source.reject(line, "expected a key and a colon, such as 'name:'");
    if (document.sections.size() > 200) source.reject(line, "too many keys");
    if (document.find(key)) source.reject(line, "the key '{}' comes twice", key);
    document.sections.push_back({key, trimmed(rest), line});
  }
}

std::vector<Document> splitDocuments(const SourceText& source, std::string_view text, std::string& embeddedIr) {
  enum class State : uint8_t { Between, InIr, InFunction } state = State::Between;
  std::vector<Document> documents;
  while (!text.empty()) {
    const std::string_view line = takeLine(text);
    if (line.starts_with("---")) {
      state = trimmed(line.substr(3)).starts_with('|') ? State::InIr : State::InFunction;
      if (state == State::InIr && (!documents.empty() || !embeddedIr.empty()))
        source.reject(line, "the IR module must be the first document");
      if (state == State::InFunction) documents.push_back({line});
    } else if (line.starts_with("...")) {
      state = State::Between;
    } else if (state == State::InIr) {
      append(embeddedIr, "{}\n", line);
    } else if (state == State::InFunction) {
      addLine(source, documents.back(), line);
    } else if (!trimmed(line).empty() && !trimmed(line).starts_with('#')) {
      source.reject(line, "expected '---', which starts a function");
    }
  }
  std::erase_if(documents, [](const Document& document) { return document.sections.empty(); });
  return documents;
}

std::string scalarText(std::string_view value) {
  if (value.size() < 2 || (value[0] != '\'' && value[0] != '"') || value.back() != value[0])
    return std::string(trimmed(value.substr(0, value.find(" #"))));
  std::string text;
  for (size_t at = 1; at + 1 < value.size(); at += 1 + size_t{value[at] == '\'' && value[at + 1] == '\''})
    text += value[at];
  return text;
}

/// The name or number after "key:" in a `{ key: value, ... }`.
std::string_view fieldOf(std::string_view entry, std::string_view key) {
  const size_t at = entry.find(key);
  std::string_view rest = trimmed(entry.substr(at == kNowhere ? entry.size() : at + key.size()));
  skip(rest, "'");
  return takeName(rest);
}

/// The items of a section's list, each from its dash to the next.
std::vector<std::string_view> entriesOf(const Section* section) {
  std::vector<std::string_view> entries;
  for (const std::string_view line : section ? section->lines : std::vector<std::string_view>()) {
    if (trimmed(line).starts_with('-')) {
      entries.push_back(line);
    } else if (!entries.empty()) {
      entries.back() = {entries.back().data(), static_cast<size_t>(line.data() + line.size() - entries.back().data())};
    }
  }
  return entries;
}

void readRegisters(MirScope& scope, const Section* registers) {
  for (const std::string_view entry : entriesOf(registers)) {
    const std::string_view id = fieldOf(entry, "id:");
    if (!parseInteger(id)) scope.source.reject(entry, "expected the register's id");
    scope.setClass(scope.valueNamed(id), fieldOf(entry, "class:"));
  }
}

void readFrame(const SourceText& source, Function& function, const Section* stack) {
  for (const std::string_view entry : entriesOf(stack)) {
    const auto number = [&](std::string_view key) { return parseInteger(fieldOf(entry, key)).value_or(0); };
    const int64_t size = number("size:"), alignment = number("alignment:"), offset = number("offset:");
    if (size < 0 || size > 1 << 24 || alignment > 1 << 16 || !std::has_single_bit(static_cast<uint64_t>(alignment)) ||
        offset < -(1 << 24) || offset > 1 << 24)
      source.reject(entry, "the stack object's offset, size or alignment is out of range");
    function.frame.push_back(
        {uint32_t(size), uint32_t(alignment), int32_t(offset), entry.ends_with("# swell: incoming")});
  }
}

/// A section's text, with its virtual registers numbered as they will be printed.
std::string renumbered(MirScope& scope, const Section& section) {
  const std::string_view markers[] = {"'%", section.key == "registers" ? "id: " : "'%"};
  std::string out;
  for (std::string_view rest = section.text; !rest.empty();) {
    const std::string_view marker = markers[rest.starts_with(markers[1])];
    if (!skip(rest, marker)) {
      out += rest[0];
      rest.remove_prefix(1);
      continue;
    }
    const std::string_view name = takeName(rest);
    append(out, "{}{}", marker, parseInteger(name) ? format("{}", index(scope.valueNamed(name))) : std::string(name));
  }
  return out + '\n';
}

void readProperties(const SourceText& source, std::string_view words, Function& function) {
  while (!words.empty()) {
    std::string_view word = takeWord(words);
    if (word == "logical-graph") {
      function.hasLogicalGraph = true;
    } else if (word == "ordered-loops") {
      function.hasOrderedLoops = true;
    } else if (const int64_t waves = skip(word, "occupancy=") ? parseInteger(word).value_or(0) : 0;
               waves > 0 && waves <= 32) {
      function.occupancy = static_cast<uint32_t>(waves);
    } else {
      source.reject(word, "unknown property '{}'", word);
    }
  }
}

void readFunction(MirScope& scope, const Document& document) {
  Function& function = scope.function;
  function.isSelected = true;
  function.isSsa = !document.says("isSSA", "false");
  function.mirExtras->tracksLiveness = document.says("tracksRegLiveness", "true");
  readProperties(scope.source, document.properties, function);
  readRegisters(scope, document.find("registers"));
  if (function.hasLogicalGraph) readFrame(scope.source, function, document.find("stack"));
  for (const Section& section : document.sections) {
    // The printer writes the first three, and llc works out the others, which a pass may make untrue.
    const std::string_view key = section.key;
    if (key != "name" && key != "body" && key != "isSSA" && key != "noPhis" && key != "noVRegs")
      function.mirExtras->header += renumbered(scope, section);
  }
  const Section* const body = document.find("body");
  if (!body) scope.source.reject(document.start, "the function has no body");
  if (!body->value.starts_with('|')) scope.source.reject(body->value, "expected '|' after 'body:'");
  readBody(scope, body->key, body->lines);
}

Target chooseTarget(const Options& options, std::string_view ir) {
  const std::string_view cpu = options.cpu.empty() ? attributeValue(ir, "target-cpu") : options.cpu;
  if (cpu.empty()) fail("name the chip with -mcpu, such as -mcpu=gfx942");
  const bool asksWave64 = attributeValue(ir, "target-features").find("+wavefrontsize64") != kNowhere;
  const bool namesWaveSize = options.features.find("wavefrontsize") != kNowhere;
  std::string features = options.features;
  if (asksWave64 && !namesWaveSize) features += features.empty() ? "+wavefrontsize64" : ",+wavefrontsize64";
  const Target target = findTarget(cpu, features);
  if (target.isR600()) fail("Swell reads no MIR for {}", target.name);
  return target;
}
}  // namespace

MirFile::MirFile(std::string_view text, const Options& options) {
  const SourceText source(text);
  const std::vector<Document> documents = splitDocuments(source, text, embeddedIr);
  module.options = options;
  target = chooseTarget(options, embeddedIr);
  std::map<std::string, SymbolId> symbols;
  for (const Document& document : documents) {
    const Section* const name = document.find("name");
    if (!name || name->value.empty()) source.reject(document.start, "the function has no name");
    Function& function = module.functions.emplace_back();
    function.module = &module;
    function.name = scalarText(name->value);
    function.symbol = SymbolId(module.symbols.size());
    function.mirExtras = &extras.emplace_back(MirExtras{.embeddedIr = &embeddedIr});
    if (!symbols.try_emplace(function.name, function.symbol).second)
      source.reject(name->value, "there is a function '{}' already", function.name);
    module.symbols.push_back({.name = function.name, .function = &function});
  }
  applyEmbeddedIr(embeddedIr, module);
  for (size_t at = 0; at < documents.size(); ++at) {
    MirScope scope(source, module.functions[at], target, symbols);
    try {
      readFunction(scope, documents[at]);
    } catch (Error& error) {
      error.function = module.functions[at].description();
      throw;
    }
  }
}
}  // namespace swell
