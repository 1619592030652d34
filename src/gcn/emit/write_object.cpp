#include "gcn/emit/write_object.h"

#include <algorithm>
#include <cstddef>

#include "gcn/emit/describe_module.h"
#include "object/bytes.h"
#include "object/link.h"
#include "object/padding.h"

namespace swell {
namespace {
using Contents = ObjectContents;

uint8_t abiOf(OperatingSystem system) {
  constexpr uint8_t kAbis[] = {elf::kAbiHsa, elf::kAbiPal, elf::kAbiMesa, elf::kAbiNone};
  return kAbis[static_cast<unsigned>(system)];
}

uint32_t relocationFor(SymbolPart part) {
  using Type = elf::Relocation;
  constexpr uint32_t kTypes[] = {Type::Abs32Lo,    Type::Rel32Lo, Type::Rel32Hi, Type::GotRel32Lo,
                                 Type::GotRel32Hi, Type::Abs32Lo, Type::Abs32Hi};
  return kTypes[static_cast<unsigned>(part)];
}

Contents::Symbol declare(const Symbol& symbol, ObjectKind kind) {
  constexpr uint8_t kBindings[] = {elf::Symbol::Local, elf::Symbol::Global, elf::Symbol::Weak};
  constexpr uint8_t kVisibilities[] = {elf::Symbol::DefaultVisibility, elf::Symbol::Hidden, elf::Symbol::Protected};
  // As after linking, what is hidden is local. The loader only looks up an undefined symbol that has no type.
  const bool isHidden =
      symbol.visibility == Symbol::Visibility::Hidden && symbol.isDefined && kind == ObjectKind::Linked;
  const uint8_t type = symbol.kind == Symbol::Kind::Function ? elf::Symbol::Function : elf::Symbol::Object;
  return {.name = symbol.name,
          .type = symbol.isDefined ? type : uint8_t{elf::Symbol::NoType},
          .binding = kBindings[isHidden ? 0 : static_cast<unsigned>(symbol.binding)],
          .visibility = kVisibilities[static_cast<unsigned>(symbol.visibility)]};
}

void place(Contents& contents, uint32_t symbol, Contents::SectionId section, uint64_t alignBytes, uint64_t sizeBytes) {
  contents.symbols[symbol].section = section;
  contents.symbols[symbol].offset = contents.align(section, alignBytes);
  contents.symbols[symbol].sizeBytes = sizeBytes;
}

void addDescriptor(Contents& contents, const Function& kernel, const Target& target) {
  Contents::Symbol& entry = contents.symbols[index(kernel.symbol)];
  const KernelDescriptor descriptor = describeKernel(kernel, entry.sizeBytes, target).descriptor;
  const uint64_t offset = contents.align(Contents::Constants, sizeof descriptor);
  appendBytes(contents.sections[Contents::Constants].bytes, descriptor);
  constexpr int64_t kField = offsetof(KernelDescriptor, entryOffsetBytes);
  contents.fixups.push_back(
      {Contents::Constants, offset + kField, elf::Relocation::Rel64, index(kernel.symbol), kField});

  // The loader passes over a local descriptor.
  if (entry.binding == elf::Symbol::Local) entry.binding = elf::Symbol::Global;
  const uint8_t visibility =
      entry.visibility == elf::Symbol::DefaultVisibility ? entry.visibility : uint8_t{elf::Symbol::Protected};
  entry.visibility = elf::Symbol::Protected;
  contents.symbols.push_back({kernel.name + ".kd", Contents::Constants, elf::Symbol::Object, entry.binding, visibility,
                              offset, sizeof descriptor});
}

void addFunction(Contents& contents, const Function& function, const EncodedFunction& code) {
  const uint64_t sizeBytes = 4 * code.words.size();
  place(contents, index(function.symbol), Contents::Code,
        uint64_t{1} << std::max<unsigned>(entryAlignLog2(function), code.alignLog2), sizeBytes);
  const uint64_t start = contents.symbols[index(function.symbol)].offset;
  contents.sections[Contents::Code].bytes.append(reinterpret_cast<const char*>(code.words.data()), sizeBytes);
  for (const SymbolUse& use : code.symbolUses)
    contents.fixups.push_back(
        {Contents::Code, start + uint64_t{4} * use.dword, relocationFor(use.part), index(use.symbol), use.addend});
  const uint32_t firstScope = appendScopes(contents.lines, code.scopes, 0);
  for (const LineRow& row : code.lines)
    contents.lines.rows.push_back(
        {start + row.address, row.file, row.line, row.column, row.scope ? firstScope + row.scope : 0});
  if (!code.lines.empty()) contents.lines.rows.push_back({start + sizeBytes, code.lines.back().file});
}

void addVariable(Contents& contents, uint32_t at, const Symbol& variable) {
  const bool isZero = variable.bytes.empty() && variable.relocations.empty();
  const Contents::SectionId id = variable.kind == Symbol::Kind::Constant && variable.relocations.empty()
                                     ? Contents::Constants
                                 : isZero ? Contents::Zeros
                                          : Contents::Data;
  place(contents, at, id, variable.alignBytes, variable.sizeBytes);
  Contents::Section& section = contents.sections[id];
  const uint64_t start = section.size();
  if (id == Contents::Zeros) return void(section.zeroBytes += variable.sizeBytes);
  (section.bytes += variable.bytes).resize(start + variable.sizeBytes);
  for (const DataRelocation& relocation : variable.relocations)
    contents.fixups.push_back(
        {id, start + relocation.offsetBytes, elf::Relocation::Abs64, index(relocation.symbol), relocation.addend});
}

void padCode(std::string& code, const Target& target) {
  const TailPadding padding = tailPadding(target);
  const uint64_t size = roundUp(code.size(), uint64_t{1} << padding.alignLog2) + uint64_t{4} * padding.dwords;
  while (code.size() < size) appendBytes(code, padding.word);
}

/// A declaration that nothing uses must not make the loader look for it.
void dropUnusedDeclarations(Contents& contents) {
  std::vector<bool> isUsed(contents.symbols.size());
  for (const Contents::Fixup& fixup : contents.fixups) isUsed[fixup.symbol] = true;
  for (size_t at = 0; at < isUsed.size(); ++at)
    if (!isUsed[at] && contents.symbols[at].section == Contents::Undefined) contents.symbols[at] = {};
}
}  // namespace

std::string writeCodeObject(const Module& module, std::span<const EncodedFunction> code, const Target& target) {
  SWELL_CHECK(code.size() == module.functions.size());
  const ObjectKind kind = module.options.leavesUnlinked ? ObjectKind::Relocatable : ObjectKind::Linked;
  Contents contents{.abi = abiOf(module.operatingSystem),
                    .version = module.codeObjectVersion,
                    .metadata = writeMetadata(module, target)};
  contents.lines.files = module.sourceFiles;
  contents.symbols.reserve(module.symbols.size() + code.size());
  for (const Symbol& symbol : module.symbols) contents.symbols.push_back(declare(symbol, kind));
  size_t codeBytes = 2048;
  for (const EncodedFunction& function : code) codeBytes += 4 * function.words.size() + 256;
  contents.sections[Contents::Code].bytes.reserve(codeBytes);

  for (size_t at = 0; at < code.size(); ++at) {
    const Function& function = module.functions[at];
    addFunction(contents, function, code[at]);
    if (function.isKernel() && module.operatingSystem == OperatingSystem::Hsa)
      addDescriptor(contents, function, target);
  }
  if (!code.empty()) padCode(contents.sections[Contents::Code].bytes, target);
  for (uint32_t at = 0; at < module.symbols.size(); ++at)
    if (const Symbol& symbol = module.symbols[at]; symbol.isDefined && symbol.kind != Symbol::Kind::Function)
      addVariable(contents, at, symbol);
  dropUnusedDeclarations(contents);
  return writeObjectFile(std::move(contents), target, kind);
}
}  // namespace swell
