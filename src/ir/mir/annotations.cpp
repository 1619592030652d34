#include "ir/mir/annotations.h"

#include <charconv>

#include "ir/mir/form.h"
#include "ir/pseudo.h"
#include "isa/op_info.h"

namespace swell {
namespace {
struct FlagWord {
  char word[16];
  uint32_t flag;
};
constexpr FlagWord kMirFlags[] = {
    {"frame-setup", InstFlag::FrameSetup},
    {"frame-destroy", InstFlag::FrameDestroy},
    {"nnan", InstFlag::NoNans},
    {"ninf", InstFlag::NoInfinities},
    {"nsz", InstFlag::NoSignedZeros},
    {"arcp", InstFlag::AllowReciprocal},
    {"contract", InstFlag::AllowContraction},
    {"afn", InstFlag::Approximate},
    {"reassoc", InstFlag::AllowReassociation},
    {"nuw", InstFlag::NoUnsignedWrap},
    {"nsw", InstFlag::NoSignedWrap},
    {"exact", InstFlag::Exact},
    {"nofpexcept", InstFlag::NoFpException},
    {"disjoint", InstFlag::Disjoint},
    {"nomerge", 0},
    {"unpredictable", 0},
    {"noconvergent", 0},
    {"nneg", 0},
    {"nusw", 0},
    {"samesign", 0},
    {"inbounds", 0},
};
constexpr FlagWord kSwellFlags[] = {
    {"exec-setup", InstFlag::ExecSetup}, {"bundled", InstFlag::BundledWithPrevious}, {"pinned", InstFlag::Pinned},
    {"whole-wave", InstFlag::WholeWave}, {"denormals", InstFlag::NeedsDenormals},
};

constexpr char kModifiers[][8] = {"neg", "abs", "hi", "hihi", "neghi", "sext", "bit6", "bit7"};
constexpr char kSymbolParts[][16] = {"",         "rel32-lo", "rel32-hi", "gotprel32-lo", "gotprel32-hi",
                                     "abs32-lo", "abs32-hi"};
constexpr char kOrderings[][10] = {"", "unordered", "monotonic", "acquire", "release", "acq_rel", "seq_cst"};
constexpr char kScopes[][13] = {"singlethread", "wavefront", "workgroup", "agent", ""};

std::string scopeName(const MemoryAccess& memory) {
  const std::string scope = kScopes[unsigned(memory.scope)];
  if (!memory.oneAddressSpace) return scope;
  return scope.empty() ? "one-as" : scope + "-one-as";
}

bool isDefault(const MemoryAccess& memory) {
  return memory.space == AddressSpace::Flat && memory.ordering == Ordering::NotAtomic && !memory.isVolatile &&
         !memory.isNontemporal && !memory.isInvariant && !memory.alignLog2;
}

bool contains(std::string_view text, std::string_view part) { return text.find(part) != std::string_view::npos; }

/// The number after `key` in `text`, or 0.
uint32_t numberAfter(std::string_view text, std::string_view key) {
  uint32_t number = 0;
  if (const size_t at = text.find(key); at != std::string_view::npos)
    std::from_chars(text.data() + at + key.size(), text.data() + text.size(), number);
  return number;
}
}  // namespace

std::string flagWords(uint32_t flags) {
  std::string words;
  for (const FlagWord& row : kMirFlags)
    if (flags & row.flag) append(words, "{} ", row.word);
  return words;
}

bool findFlagWord(std::string_view word, uint32_t& flag) {
  for (const FlagWord& row : kMirFlags)
    if (row.word == word) return flag = row.flag, true;
  return false;
}

std::string memoryOperandText(const Inst& inst) {
  const MemoryAccess& memory = inst.memory;
  const OpInfo* const row = inst.isHardware() ? &info(inst.op()) : nullptr;
  if (row ? isDefault(memory) || !row->accessesMemory() : isDefault(memory) && !inst.is(Pseudo::Fence)) return {};
  std::string text = "(";
  if (memory.isVolatile) text += "volatile ";
  if (memory.isNontemporal) text += "non-temporal ";
  if (memory.isInvariant) text += "invariant ";
  if (!row) text += "access ";
  if (row && row->has(Trait::Loads)) text += "load ";
  if (row && row->has(Trait::Stores)) text += "store ";
  if (memory.ordering != Ordering::NotAtomic) {
    if (const std::string scope = scopeName(memory); !scope.empty()) append(text, "syncscope(\"{}\") ", scope);
    append(text, "{} ", kOrderings[unsigned(memory.ordering)]);
  }
  text += row && row->memoryBytes ? format("(s{})", 8 * row->memoryBytes) : "unknown-size";
  append(text, ", align {}", 1U << memory.alignLog2);
  if (memory.space != AddressSpace::Flat) append(text, ", addrspace {}", unsigned(memory.space));
  return text + ')';
}

MemoryAccess readMemoryOperand(std::string_view text) {
  MemoryAccess memory;
  // The names of IR values follow the size, and may look like any keyword.
  const std::string_view head = text.substr(0, text.find_first_of("%@`"));
  memory.isVolatile = contains(head, "volatile ");
  memory.isNontemporal = contains(head, "non-temporal ");
  memory.isInvariant = contains(head, "invariant ");
  for (unsigned at = 1; at < std::size(kOrderings); ++at)
    if (contains(head, kOrderings[at])) memory.ordering = Ordering(at);
  for (unsigned at = 0; at < unsigned(Scope::System); ++at)
    if (contains(head, kScopes[at])) memory.scope = Scope(at);
  memory.oneAddressSpace = contains(head, "one-as");
  if (const uint32_t space = numberAfter(text, ", addrspace "); space <= unsigned(AddressSpace::Buffer))
    memory.space = AddressSpace(space);
  const uint32_t alignBytes = numberAfter(text, ", align ");
  while (memory.alignLog2 < 15 && 2U << memory.alignLog2 <= alignBytes) ++memory.alignLog2;
  return memory;
}

std::string commentWords(const Inst& inst, bool isInBraces) {
  std::string words;
  for (const FlagWord& row : kSwellFlags)
    if (inst.has(row.flag) && !(isInBraces && row.flag == InstFlag::BundledWithPrevious))
      append(words, " {}", row.word);
  if (inst.memory.isUnclobbered) words += " unclobbered";
  if (inst.memory.isInQuietLoop) words += " quiet";
  if (inst.memory.skipsLocal) words += " skips-local";
  if (inst.memory.skipsGlobal) words += " skips-global";
  if (inst.memory.object) append(words, " object={}", inst.memory.object);
  if (inst.is(Pseudo::Opaque)) return words;
  if (!inst.isGeneric() && inst.variant) append(words, " variant={}", inst.variant);
  if (inst.isHardware()) return words;
  if (inst.mods.offset) append(words, " offset={}", inst.mods.offset);
  if (inst.mods.control) append(words, " control={}", inst.mods.control);
  if (inst.mods.cache) append(words, " cache={}", inst.mods.cache);
  return words;
}

std::string hiddenModifierWords(const Inst& inst, std::string_view slots) {
  std::string words;
  for (unsigned at = 0; at < inst.operands().size(); ++at) {
    // The result's modifier lies among those of the first source.
    const unsigned source = at < inst.resultCount ? 0 : at - inst.resultCount;
    const bool hasSlot = source < 3 && slots.find(char(Slot::Mods0 + source)) != std::string_view::npos;
    if (const unsigned mods = inst.operands()[at].mods; mods && !hasSlot) append(words, " mods{}={}", at, mods);
  }
  return words;
}

bool applyCommentWord(Inst& inst, std::string_view word) {
  for (const FlagWord& row : kSwellFlags)
    if (row.word == word) return inst.flags |= row.flag, true;
  if (word == "unclobbered") return inst.memory.isUnclobbered = true;
  if (word == "quiet") return inst.memory.isInQuietLoop = true;
  if (word == "skips-local") return inst.memory.skipsLocal = true;
  if (word == "skips-global") return inst.memory.skipsGlobal = true;
  const uint32_t number = numberAfter(word, "=");
  if (const uint32_t at = numberAfter(word, "mods"); word.starts_with("mods") && at < inst.operands().size())
    return (inst.operands()[at].mods = uint8_t(number)) == number;
  if (word.starts_with("object=")) return (inst.memory.object = uint8_t(number)) == number;
  if (inst.is(Pseudo::Opaque)) return false;
  if (word.starts_with("variant=")) return (inst.variant = uint16_t(number)) == number;
  if (word.starts_with("control=") && inst.isPseudo()) return inst.mods.control = number, true;
  return false;
}

std::string modifierWords(unsigned mods) {
  std::string words;
  for (unsigned bit = 0; bit < std::size(kModifiers); ++bit)
    if (mods >> bit & 1) append(words, "{} ", kModifiers[bit]);
  return words;
}

uint8_t findModifierWord(std::string_view word) {
  for (unsigned bit = 0; bit < std::size(kModifiers); ++bit)
    if (kModifiers[bit] == word) return uint8_t(1U << bit);
  return 0;
}

std::string symbolPartWord(SymbolPart part) {
  return part == SymbolPart::Whole
             ? ""
             : format("target-flags(amdgpu-{})", kSymbolParts[unsigned(part) % std::size(kSymbolParts)]);
}

std::string unquote(std::string_view written) {
  if (written.size() < 2 || written.front() != '"') return std::string(written);
  const std::string_view quoted = written.substr(1, written.size() - 2);
  std::string name;
  for (size_t at = 0; at < quoted.size(); ++at) {
    uint8_t code = 0;
    const char* const digits = quoted.data() + at + 1;
    const bool isEscape =
        quoted[at] == '\\' && at + 2 < quoted.size() && std::from_chars(digits, digits + 2, code, 16).ptr == digits + 2;
    name += isEscape ? static_cast<char>(code) : quoted[at];
    if (isEscape) at += 2;
  }
  return name;
}

std::string quoteIfNeeded(std::string_view name) {
  const auto isDigit = [](char letter) { return letter >= '0' && letter <= '9'; };
  bool isPlain = !name.empty() && !isDigit(name[0]);
  for (const char letter : name)
    isPlain &= isDigit(letter) || letter == '_' || letter == '.' || ((letter | 32) >= 'a' && (letter | 32) <= 'z');
  if (isPlain) return std::string(name);
  std::string quoted = "\"";
  for (const char letter : name) {
    const auto code = static_cast<unsigned char>(letter);
    if (code >= ' ' && code < 127 && letter != '"' && letter != '\\') {
      quoted += letter;
    } else {
      append(quoted, "\\{:x}{:x}", code >> 4, code & 15);
    }
  }
  return quoted + '"';
}
}  // namespace swell
