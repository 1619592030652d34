#include <algorithm>
#include <bit>

#include "gcn/emit/describe_module.h"
#include "gcn/emit/write_object.h"
#include "object/disassemble.h"
#include "object/padding.h"
#include "object/yaml.h"

namespace swell {
namespace {
void printHead(std::string& out, const Symbol& symbol, unsigned alignLog2) {
  const std::string name = quotedName(symbol.name);
  // The loader must be able to see a kernel.
  const bool isKernel = symbol.function && symbol.function->isKernel();
  if (symbol.binding != Symbol::Binding::Local || isKernel)
    append(out, fmt::runtime(symbol.binding == Symbol::Binding::Weak ? "\t.weak {}\n" : "\t.globl {}\n"), name);
  if (symbol.visibility != Symbol::Visibility::Default)
    append(out,
           fmt::runtime(symbol.visibility == Symbol::Visibility::Hidden && !isKernel ? "\t.hidden {}\n"
                                                                                     : "\t.protected {}\n"),
           name);
  append(out, "\t.p2align {}\n\t.type {},@{}\n{}:\n", alignLog2, name,
         symbol.kind == Symbol::Kind::Function ? "function" : "object", name);
}

void printDescriptor(std::string& out, const Function& kernel, uint64_t codeBytes, const Target& target) {
  const auto [descriptor, counts] = describeKernel(kernel, codeBytes, target);
  const auto print = [&](std::string_view name, unsigned value) { append(out, "\t\t.amdhsa_{} {}\n", name, value); };
  append(out, "\t.section .rodata,\"a\",@progbits\n\t.p2align 6\n\t.amdhsa_kernel {}\n", quotedName(kernel.name));
  for (const DescriptorField& field : descriptorFields()) {
    const bool isWorthALine =
        field.get(descriptor) || field.usual || field.width == 32 || field.name == "wavefront_size32";
    if (field.existsOn(target) && isWorthALine) print(field.name, field.get(descriptor));
  }
  print("next_free_vgpr", counts.vgprs);
  print("next_free_sgpr", counts.sgprs);
  if (target.hasUnifiedVgprs) print("accum_offset", counts.accumulatorOffset);
  print("reserve_vcc", counts.usesVcc);
  if (!target.hasArchitectedScratch) print("reserve_flat_scratch", counts.usesFlatScratch);
  out += "\t.end_amdhsa_kernel\n";
}

void printBytes(std::string& out, const Symbol& variable, uint64_t from, uint64_t end) {
  constexpr uint64_t kBytesPerLine = 16;
  const uint64_t stored = std::clamp<uint64_t>(variable.bytes.size(), from, end);
  for (uint64_t at = from; at < stored; ++at) {
    append(out, fmt::runtime((at - from) % kBytesPerLine ? ", {}" : "\t.byte {}"),
           static_cast<uint8_t>(variable.bytes[at]));
    if ((at + 1 - from) % kBytesPerLine == 0 || at + 1 == stored) out += '\n';
  }
  if (stored < end) append(out, "\t.zero {}\n", end - stored);
}

void printVariable(std::string& out, const Module& module, const Symbol& variable) {
  const bool isConstant = variable.kind == Symbol::Kind::Constant && variable.relocations.empty();
  const bool isZero = variable.bytes.empty() && variable.relocations.empty();
  out += isConstant ? "\n\t.section .rodata,\"a\",@progbits\n"
         : isZero   ? "\n\t.section .bss,\"aw\",@nobits\n"
                    : "\n\t.data\n";
  printHead(out, variable, std::countr_zero(variable.alignBytes));
  std::vector<DataRelocation> relocations = variable.relocations;
  std::sort(relocations.begin(), relocations.end(),
            [](const auto& left, const auto& right) { return left.offsetBytes < right.offsetBytes; });
  uint64_t done = 0;
  for (const DataRelocation& relocation : relocations) {
    printBytes(out, variable, done, relocation.offsetBytes);
    append(out, fmt::runtime(relocation.addend < 0 ? "\t.quad {}{}\n" : "\t.quad {}+{}\n"),
           quotedName(module.symbols[index(relocation.symbol)].name), relocation.addend);
    done = relocation.offsetBytes + 8;
  }
  printBytes(out, variable, done, variable.sizeBytes);
  append(out, "\t.size {}, {}\n", quotedName(variable.name), variable.sizeBytes);
}

void printPreamble(std::string& out, const Module& module, const Target& target) {
  constexpr std::string_view kSystems[] = {"amd-amdhsa", "amd-amdpal", "mesa-mesa3d", "unknown-unknown"};
  append(out, "\t.amdgcn_target \"amdgcn-{}--{}\"\n", kSystems[static_cast<unsigned>(module.operatingSystem)],
         targetId(target));
  if (module.operatingSystem == OperatingSystem::Hsa)
    append(out, "\t.amdhsa_code_object_version {}\n", module.codeObjectVersion);
  if (target.hasWave32) append(out, "; wave size: {}\n", target.waveSize);
  for (size_t at = 0; at < module.sourceFiles.size(); ++at)
    append(out, "\t.file {} {}\n", at + 1, quotedString(module.sourceFiles[at]));
}
}  // namespace

std::string writeAssembly(const Module& module, std::span<const EncodedFunction> code, const Target& target) {
  const bool isForHsa = module.operatingSystem == OperatingSystem::Hsa;
  std::string out;
  printPreamble(out, module, target);
  for (size_t at = 0; at < code.size(); ++at) {
    const Function& function = module.functions[at];
    out += "\n\t.text\n";
    printHead(out, module.symbols[index(function.symbol)],
              std::max<unsigned>(entryAlignLog2(function), code[at].alignLog2));
    out += code[at].assembly;
    append(out, ".Lfunc_end{}:\n\t.size {}, .Lfunc_end{}-{}\n", at, quotedName(function.name), at,
           quotedName(function.name));
    if (function.isKernel() && isForHsa) printDescriptor(out, function, 4 * code[at].words.size(), target);
  }
  if (const TailPadding padding = tailPadding(target); padding.dwords && !code.empty())
    append(out, "\n\t.text\n\t.p2alignl {}, 0x{:x}\n\t.fill {}, 4, 0x{:x}\n", padding.alignLog2, padding.word,
           padding.dwords, padding.word);
  for (const Symbol& symbol : module.symbols)
    if (symbol.isDefined && symbol.kind != Symbol::Kind::Function) printVariable(out, module, symbol);

  if (const std::string metadata = writeMetadata(module, target); !metadata.empty()) {
    const std::string_view directive = isForHsa ? "amdgpu_metadata" : "amdgpu_pal_metadata";
    append(out, "\n\t.{}\n{}\t.end_{}\n", directive, toYaml(msgpack::parse(metadata)), directive);
  }
  return out;
}
}  // namespace swell
