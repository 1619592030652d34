#include "ir/mir/embedded_ir.h"

#include <charconv>
#include <map>

#include "ir/mir/annotations.h"
#include "ir/module.h"
#include "target/target.h"

namespace swell {
namespace {
struct ConventionName {
  char name[28];
  CallingConvention convention;
};
constexpr ConventionName kConventions[] = {
    {"amdgpu_kernel", CallingConvention::Kernel},
    {"amdgpu_ps", CallingConvention::PixelShader},
    {"amdgpu_cs", CallingConvention::ComputeShader},
    {"amdgpu_cs_chain", CallingConvention::Chain},
    {"amdgpu_cs_chain_preserve", CallingConvention::ChainPreserve},
    {"amdgpu_gs", CallingConvention::OtherShader},
    {"amdgpu_vs", CallingConvention::OtherShader},
    {"amdgpu_hs", CallingConvention::OtherShader},
    {"amdgpu_es", CallingConvention::OtherShader},
    {"amdgpu_ls", CallingConvention::OtherShader},
};
constexpr char kSystems[][8] = {"amdhsa", "amdpal", "mesa3d", "unknown"};
constexpr size_t kNowhere = std::string_view::npos;

std::string_view nameOf(CallingConvention convention) {
  for (const ConventionName& row : kConventions)
    if (row.convention == convention) return row.name;
  return "ccc";
}

std::string attributeText(const Function& function) {
  const FunctionAttributes& attributes = function.attributes;
  std::string text;
  if (function.isKernel())
    append(text, " \"amdgpu-flat-work-group-size\"=\"{},{}\"", attributes.minWorkgroupSize,
           attributes.maxWorkgroupSize);
  if (attributes.minWavesPerSimd && attributes.maxWavesPerSimd)
    append(text, " \"amdgpu-waves-per-eu\"=\"{},{}\"", attributes.minWavesPerSimd, attributes.maxWavesPerSimd);
  if (attributes.minWavesPerSimd && !attributes.maxWavesPerSimd)
    append(text, " \"amdgpu-waves-per-eu\"=\"{}\"", attributes.minWavesPerSimd);
  if (attributes.maxVgprs) append(text, " \"amdgpu-num-vgpr\"=\"{}\"", attributes.maxVgprs);
  if (attributes.maxSgprs) append(text, " \"amdgpu-num-sgpr\"=\"{}\"", attributes.maxSgprs);
  if (!attributes.f32Denormals) text += " \"denormal-fp-math-f32\"=\"preserve-sign,preserve-sign\"";
  if (!attributes.exportsColour) text += " \"amdgpu-color-export\"=\"0\"";
  if (attributes.exportsDepth) text += " \"amdgpu-depth-export\"=\"1\"";
  if (attributes.dynamicVgprBlockSize)
    append(text, " \"amdgpu-dynamic-vgpr-block-size\"=\"{}\"", attributes.dynamicVgprBlockSize);
  return text;
}

/// Reads "A" or "A,B", and leaves alone what is not there.
void readNumbers(std::string_view text, uint32_t& first, uint32_t* second = nullptr) {
  const char* const end = text.data() + text.size();
  const char* const comma = std::from_chars(text.data(), end, first).ptr;
  if (second && comma != end) std::from_chars(comma + 1, end, *second);
}

void applyAttributes(std::string_view text, FunctionAttributes& attributes) {
  readNumbers(attributeValue(text, "amdgpu-flat-work-group-size"), attributes.minWorkgroupSize,
              &attributes.maxWorkgroupSize);
  if (attributes.maxWorkgroupSize == 0 || attributes.maxWorkgroupSize > 1024) attributes.maxWorkgroupSize = 1024;
  readNumbers(attributeValue(text, "amdgpu-waves-per-eu"), attributes.minWavesPerSimd, &attributes.maxWavesPerSimd);
  readNumbers(attributeValue(text, "amdgpu-num-vgpr"), attributes.maxVgprs);
  readNumbers(attributeValue(text, "amdgpu-num-sgpr"), attributes.maxSgprs);
  readNumbers(attributeValue(text, "amdgpu-dynamic-vgpr-block-size"), attributes.dynamicVgprBlockSize);
  attributes.f32Denormals = !attributeValue(text, "denormal-fp-math-f32").starts_with("preserve-sign");
  attributes.exportsColour = attributeValue(text, "amdgpu-color-export") != "0";
  attributes.exportsDepth = attributeValue(text, "amdgpu-depth-export") == "1";
}

/// The name that follows the first `@` of a line.
std::string definedName(std::string_view line) {
  const size_t at = line.find('@');
  if (at == kNowhere) return {};
  line.remove_prefix(at + 1);
  if (!line.starts_with('"')) return std::string(line.substr(0, line.find('(')));
  return unquote(line.substr(0, line.find('"', 1) + 1));
}

std::string_view groupName(std::string_view text) { return text.substr(0, text.find_first_not_of("0123456789", 1)); }
}  // namespace

std::string_view attributeValue(std::string_view text, std::string_view key) {
  const std::string opening = format("\"{}\"=\"", key);
  const size_t at = text.find(opening);
  if (at == kNowhere) return {};
  const std::string_view rest = text.substr(at + opening.size());
  return rest.substr(0, rest.find('"'));
}

std::string describeAsIr(const Module& module, const Target& target) {
  if (target.isR600()) return {};
  std::string ir = format("  target triple = \"amdgcn-amd-{}\"\n", kSystems[unsigned(module.operatingSystem)]);
  for (const Symbol& symbol : module.symbols) {
    if (symbol.kind != Symbol::Kind::Function) {
      append(ir, "  @{} = external addrspace(1) global i8\n", quoteIfNeeded(symbol.name));
    } else if (!symbol.function) {
      append(ir, "  declare void @{}()\n", quoteIfNeeded(symbol.name));
    }
  }
  for (const Function& function : module.functions)
    append(ir, "  define {} void @{}(){} {{ unreachable }}\n", nameOf(function.signature.convention),
           quoteIfNeeded(function.name), attributeText(function));
  return ir;
}

void applyEmbeddedIr(std::string_view ir, Module& module) {
  std::map<std::string, std::string_view> definitions;
  std::map<std::string_view, std::string_view> groups;
  while (!ir.empty()) {
    std::string_view line = ir.substr(0, ir.find('\n'));
    ir.remove_prefix(std::min(ir.size(), line.size() + 1));
    line.remove_prefix(std::min(line.size(), line.find_first_not_of(' ')));
    if (line.starts_with("define ")) definitions[definedName(line)] = line;
    if (line.starts_with("attributes #")) groups[groupName(line.substr(line.find('#')))] = line;
    for (unsigned at = 0; line.starts_with("target triple") && at < std::size(kSystems); ++at)
      if (line.ends_with(format("-{}\"", kSystems[at]))) module.operatingSystem = OperatingSystem(at);
  }
  for (Function& function : module.functions) {
    const std::string_view line = definitions[function.name];
    const std::string_view head = line.substr(0, line.find('@'));
    for (const ConventionName& row : kConventions)
      if (head.find(format(" {} ", row.name)) != kNowhere) function.signature.convention = row.convention;
    const size_t group = line.rfind(" #");
    applyAttributes(format("{} {}", line, group == kNowhere ? "" : groups[groupName(line.substr(group + 1))]),
                    function.attributes);
  }
}
}  // namespace swell
