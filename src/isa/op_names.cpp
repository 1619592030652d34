#include <algorithm>
#include <cstddef>
#include <vector>

#include "isa/op_info.h"
#include "target/features.h"

namespace swell {
namespace {
/// The names of all rows in one block, so that the table of their places needs no relocation.
struct NamePool {
#define SWELL_OP(enumerator, names, ...) char of##enumerator[sizeof(names)] = names;
#include "isa/rows/all.inc"
#undef SWELL_OP
};
constexpr NamePool kNamePool;
constexpr uint32_t kNameOffsets[] = {
#define SWELL_OP(enumerator, ...) offsetof(NamePool, of##enumerator),
#include "isa/rows/all.inc"
#undef SWELL_OP
    sizeof(NamePool)};

std::string_view namesOf(Op op) {
  const auto at = static_cast<unsigned>(op);
  return {reinterpret_cast<const char*>(&kNamePool) + kNameOffsets[at], kNameOffsets[at + 1] - kNameOffsets[at] - 1};
}

std::string_view takeWord(std::string_view& words) { return takeUpTo(words, ' '); }

std::string_view baseName(Op op) {
  std::string_view names = namesOf(op);
  return takeWord(names);
}

InstructionSet setNamed(std::string_view name) {
  constexpr std::string_view kNames[kInstructionSets] = {"",       "gfx8",   "gfx9",   "gfx906", "gfx908",
                                                         "gfx90a", "gfx94",  "gfx942", "gfx950", "gfx103",
                                                         "gfx11",  "gfx115", "gfx12"};
  return static_cast<InstructionSet>(std::ranges::find(kNames, name) - kNames);
}

struct Entry {
  std::string_view name;
  Op op;
  bool operator<(const Entry& other) const { return name < other.name; }
};

/// Every name of every row, sorted. It is made on first use, since compiling does not need it.
std::span<const Entry> entriesNamed(std::string_view name) {
  static const std::vector<Entry> kIndex = [] {
    std::vector<Entry> index;
    for (unsigned at = 0; at < kOpCount; ++at)
      for (std::string_view names = namesOf(Op(at)); !names.empty();) {
        const std::string_view word = takeWord(names);
        index.push_back({word.substr(word.find(':') + 1), Op(at)});
      }
    std::sort(index.begin(), index.end());
    return index;
  }();
  const auto [first, last] = std::equal_range(kIndex.begin(), kIndex.end(), Entry{name, Op::None});
  return {first, last};
}
}  // namespace

std::string_view asmName(Op op, const Target& target) {
  std::string_view names = namesOf(op);
  std::string_view name = takeWord(names);
  while (!names.empty()) {
    const std::string_view word = takeWord(names);
    const size_t colon = word.find(':');
    if (setNamed(word.substr(0, colon)) <= target.instructionSet) name = word.substr(colon + 1);
  }
  return name;
}

std::string mirName(Op op) {
  std::string name(baseName(op));
  for (char& letter : name)
    if (letter >= 'a' && letter <= 'z') letter = char(letter - 'a' + 'A');
  return name;
}

Op findOpByMirName(std::string_view name) {
  std::string lower(name);
  for (char& letter : lower) {
    if (letter >= 'a' && letter <= 'z') return Op::None;
    if (letter >= 'A' && letter <= 'Z') letter = char(letter - 'A' + 'a');
  }
  for (const Entry& entry : entriesNamed(lower))
    if (baseName(entry.op) == lower) return entry.op;
  return Op::None;
}

Op findOpByAsmName(std::string_view name, const Target& target) {
  // Like LLVM's assembler, this also takes the name that an instruction has on another generation.
  Op alias = Op::None;
  for (const Entry& entry : entriesNamed(name)) {
    if (!hasOp(target, entry.op)) continue;
    if (asmName(entry.op, target) == name) return entry.op;
    alias = entry.op;
  }
  return alias;
}
}  // namespace swell
