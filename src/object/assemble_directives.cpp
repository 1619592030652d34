#include <bit>
#include <cstddef>
#include <utility>

#include "object/assembler.h"
#include "object/bytes.h"
#include "object/descriptor_directives.h"
#include "object/yaml.h"

namespace swell {
namespace {
using Contents = ObjectContents;

/// The user SGPRs that the descriptor's inputs take.
unsigned neededUserSgprs(const KernelDescriptor& descriptor) {
  const unsigned pairs = descriptor.dispatchPointer + descriptor.queuePointer + descriptor.kernargPointer +
                         descriptor.dispatchId + descriptor.flatScratchInit;
  return 4U * descriptor.privateSegmentBuffer + 2 * pairs + descriptor.privateSegmentSize + descriptor.preloadedDwords;
}
}  // namespace

void Assembler::readDirective() {
  const std::string_view name = scanner_.takeWord();
  const auto symbol = [&]() -> Contents::Symbol& { return contents_.symbols[symbolNamed(scanner_.takeName())]; };
  const auto firstOfList = [&] {
    const std::string first = scanner_.takeName();
    return scanner_.expect(","), first;
  };
  if (name == ".text" || name == ".data" || name == ".bss" || name == ".rodata")
    return scanner_.rewind(statementStart_), readSection();
  if (name == ".section") return readSection();
  if (name == ".amdgcn_target") return readTarget();
  if (name == ".amdhsa_code_object_version") return void(contents_.version = unsigned(parseNumber(4, 6)));
  if (name == ".amdhsa_kernel") return readKernelDescriptor();
  if (name == ".amdgpu_metadata") return readMetadata(".end_amdgpu_metadata");
  if (name == ".amdgpu_pal_metadata") return readMetadata(".end_amdgpu_pal_metadata");

  if (name == ".globl" || name == ".global") return void(symbol().binding = elf::Symbol::Global);
  if (name == ".weak") return void(symbol().binding = elf::Symbol::Weak);
  if (name == ".local") return void(symbol().binding = elf::Symbol::Local);
  if (name == ".hidden") return void(symbol().visibility = elf::Symbol::Hidden);
  if (name == ".protected") return void(symbol().visibility = elf::Symbol::Protected);
  if (name == ".type") return readSymbolType();
  if (name == ".comm") return readCommon();
  if (name == ".set" || name == ".equ") return readAssignment(firstOfList());
  if (name == ".size") {
    const uint32_t sized = symbolNamed(firstOfList());
    const uint64_t sizeBytes = parseLateNumber(UINT32_MAX);
    return void(contents_.symbols[sized].sizeBytes = sizeBytes);
  }

  if (name == ".p2align" || name == ".p2alignl") return readAlignment(name == ".p2align" ? 1 : 4);
  if (name == ".byte") return readData(1);
  if (name == ".short") return readData(2);
  if (name == ".long" || name == ".int") return readData(4);
  if (name == ".quad") return readData(8);
  if (name == ".ascii" || name == ".asciz" || name == ".string") return readStrings(name != ".ascii");
  if (name == ".zero" || name == ".space") return emit({"\0", 1}, uint64_t(parseNumber(0, INT64_MAX)));
  if (name == ".fill") return readFill();

  if (name == ".file") return readFile();
  if (name == ".loc") return readLocation();
  const bool isOnlyForTools =
      name == ".ident" || name == ".amd_amdgpu_isa" || name.starts_with(".addrsig") || name.starts_with(".cfi_");
  if (!isOnlyForTools) fail("the directive '{}' is not supported", name);
  scanner_.takeRestOfLine();
}

void Assembler::readTarget() {
  const std::string triple = scanner_.takeString();
  const size_t chip = triple.find("-gfx");
  if (chip == triple.npos) fail("expected a target such as \"amdgcn-amd-amdhsa--gfx942\"");
  const Target stated = findTarget(std::string_view(triple).substr(chip + 1), features_);
  if (target_ && target_->name != stated.name)
    fail("the text is for {}, but the target is {}", stated.name, target_->name);
  target_ = stated;
  const auto names = [&](std::string_view system) { return triple.find(system) != triple.npos; };
  contents_.abi = names("-amdhsa-")   ? elf::kAbiHsa
                  : names("-amdpal-") ? elf::kAbiPal
                  : names("-mesa3d-") ? elf::kAbiMesa
                                      : elf::kAbiNone;
}

void Assembler::readSection() {
  const std::string name = scanner_.takeName();
  const std::string flags = scanner_.accept(",") && scanner_.peek() == '"' ? scanner_.takeString() : "";
  scanner_.takeRestOfLine();
  const auto has = [&](char flag) { return flags.find(flag) != flags.npos; };
  isInDroppedSection_ = false;
  if (name.starts_with(".text") || has('x')) return void(section_ = Contents::Code);
  if (name.starts_with(".bss")) return void(section_ = Contents::Zeros);
  if (name.starts_with(".data") || has('w')) return void(section_ = Contents::Data);
  section_ = Contents::Constants;
  isInDroppedSection_ = !name.starts_with(".rodata") && !has('a');
}

void Assembler::readAlignment(unsigned fillBytes) {
  const uint64_t alignBytes = uint64_t{1} << parseNumber(0, 16);
  if (scanner_.accept(",")) {
    const int64_t fill = parseNumber(0, fillBytes == 1 ? UINT8_MAX : UINT32_MAX);
    emit({reinterpret_cast<const char*>(&fill), fillBytes}, (roundUp(offset(), alignBytes) - offset()) / fillBytes);
  }
  if (!isInDroppedSection_) contents_.align(section_, alignBytes);
}

void Assembler::readData(unsigned bytes) {
  do {
    const size_t start = scanner_.position();
    emitValue(parseExpression(scanner_, *this), bytes, start);
  } while (scanner_.accept(","));
}

void Assembler::readStrings(bool endsWithZero) {
  do emit(scanner_.takeString().append(endsWithZero, '\0'));
  while (scanner_.accept(","));
}

void Assembler::readFill() {
  const auto times = static_cast<uint64_t>(parseNumber(0, INT64_MAX));
  const auto bytes = static_cast<size_t>(scanner_.accept(",") ? parseNumber(1, 8) : 1);
  const int64_t fill = scanner_.accept(",") ? parseNumber(INT32_MIN, UINT32_MAX) & UINT32_MAX : 0;
  emit({reinterpret_cast<const char*>(&fill), bytes}, times);
}

void Assembler::readSymbolType() {
  Contents::Symbol& symbol = contents_.symbols[symbolNamed(scanner_.takeName())];
  scanner_.expect(",");
  if (scanner_.accept("@function")) return void(symbol.type = elf::Symbol::Function);
  if (!scanner_.accept("@object")) scanner_.refuseExpecting("@function or @object");
  symbol.type = elf::Symbol::Object;
}

void Assembler::readCommon() {
  const uint32_t symbol = symbolNamed(scanner_.takeName());
  scanner_.expect(",");
  const auto sizeBytes = static_cast<uint64_t>(parseNumber(0, UINT32_MAX));
  const uint64_t alignBytes = std::bit_ceil(static_cast<uint64_t>(scanner_.accept(",") ? parseNumber(0, 1 << 16) : 4));
  define(symbol, Contents::Zeros, contents_.align(Contents::Zeros, alignBytes));
  contents_.symbols[symbol].sizeBytes = sizeBytes;
  contents_.sections[Contents::Zeros].zeroBytes += sizeBytes;
}

void Assembler::readAssignment(const std::string& name) {
  const Quantity value = parseExpression(scanner_, *this);
  Name& entry = names_[name];
  if (entry.symbol != Quantity::kNone && contents_.symbols[entry.symbol].section != Contents::Undefined)
    fail("'{}' is already defined", name);
  entry.value = value;
}

void Assembler::readFile() {
  if (scanner_.peek() == '"') return void(scanner_.takeString());
  const int64_t number = parseNumber(0, UINT32_MAX);
  std::string path = scanner_.takeString();
  if (scanner_.peek() == '"') {
    const std::string name = scanner_.takeString();
    path = name.starts_with('/') || path.empty() ? name : path + '/' + name;
  }
  scanner_.takeRestOfLine();
  files_[number] = static_cast<uint32_t>(contents_.lines.files.size());
  contents_.lines.files.push_back(path.substr(0, path.find('\0')));
}

void Assembler::readLocation() {
  const auto file = files_.find(parseNumber(0, UINT32_MAX));
  if (file == files_.end()) fail("no .file has this number");
  const auto line = static_cast<uint32_t>(parseNumber(0, UINT32_MAX));
  const auto column = static_cast<uint32_t>(isDigit(scanner_.peek()) ? parseNumber(0, UINT32_MAX) : 0);
  scanner_.takeRestOfLine();
  const uint64_t address = contents_.sections[Contents::Code].size();
  contents_.lines.rows.push_back({address / 4 * 4, file->second, line, column});
}

void Assembler::readKernelDescriptor() {
  const Target& chip = target();
  const std::string name = scanner_.takeName();
  KernelDescriptor descriptor;
  for (const DescriptorField& field : descriptorFields())
    if (field.existsOn(chip)) field.set(descriptor, field.usual);
  descriptor.wave32 = chip.waveSize == 32;
  descriptor.wgpMode = !chip.cuMode;
  RegisterCounts counts;
  bool countsVgprs = false, countsSgprs = false;

  for (scanner_.endLine(); !scanner_.acceptWord(".end_amdhsa_kernel"); scanner_.endLine()) {
    if (scanner_.atEnd()) fail("no '.end_amdhsa_kernel' follows");
    if (scanner_.atLineEnd()) continue;
    const size_t start = scanner_.position();
    scanner_.expect(".amdhsa_");
    const std::string_view key = scanner_.takeWord();
    const auto fields = descriptorFields();
    const auto field = std::find_if(fields.begin(), fields.end(),
                                    [&](const DescriptorField& it) { return it.name == key && it.existsOn(chip); });
    const auto value = [&](uint32_t most) { return static_cast<uint32_t>(parseLateNumber(most)); };
    if (field != fields.end()) {
      field->set(descriptor, value(UINT32_MAX >> (32 - field->width)));
    } else if (key == "next_free_vgpr") {
      counts.vgprs = value(chip.addressableVgprs * (chip.hasUnifiedVgprs ? 2U : 1U));
      countsVgprs = true;
    } else if (key == "next_free_sgpr") {
      counts.sgprs = value(chip.addressableSgprs);
      countsSgprs = true;
    } else if (key == "accum_offset" && chip.hasUnifiedVgprs) {
      counts.accumulatorOffset = value(chip.addressableVgprs);
    } else if (key == "reserve_vcc" || key == "reserve_flat_scratch") {
      (key == "reserve_vcc" ? counts.usesVcc : counts.usesFlatScratch) = value(1);
    } else if (key == "reserve_xnack_mask") {
      value(1);
    } else {
      scanner_.refuseAt(start, format("a descriptor for {} has no '.amdhsa_{}'", chip.name, key));
    }
  }
  if (!countsVgprs || !countsSgprs) fail("a descriptor needs .amdhsa_next_free_vgpr and .amdhsa_next_free_sgpr");
  if (neededUserSgprs(descriptor) > 16)
    fail("the descriptor asks for {} user SGPRs, but there are 16", neededUserSgprs(descriptor));
  descriptor.userSgprs = std::max<unsigned>(descriptor.userSgprs, neededUserSgprs(descriptor));
  setRegisterCounts(descriptor, counts, chip);

  if (section_ == Contents::Zeros || isInDroppedSection_)
    fail("a descriptor must be in a section that is loaded, such as .rodata");
  const uint32_t entry = symbolNamed(name), own = symbolNamed(name + ".kd");
  define(own, section_, contents_.align(section_, sizeof descriptor));
  Contents::Symbol& symbol = contents_.symbols[own];
  symbol.type = elf::Symbol::Object;
  symbol.binding = contents_.symbols[entry].binding == elf::Symbol::Weak ? elf::Symbol::Weak : elf::Symbol::Global;
  symbol.visibility = std::exchange(contents_.symbols[entry].visibility, elf::Symbol::Protected);
  symbol.sizeBytes = sizeof descriptor;
  constexpr int64_t kField = offsetof(KernelDescriptor, entryOffsetBytes);
  contents_.fixups.push_back({section_, offset() + kField, elf::Relocation::Rel64, entry, kField});
  emit({reinterpret_cast<const char*>(&descriptor), sizeof descriptor});
}

void Assembler::readMetadata(std::string_view end) {
  const unsigned line = scanner_.lineOf(statementStart_) + 1;
  scanner_.endLine();
  contents_.metadata = msgpack::Writer().node(parseYaml(scanner_.takeLinesBefore(end), line)).take();
  scanner_.expect(end);
}
}  // namespace swell
