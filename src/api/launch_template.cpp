#include "api/launch_template.h"

#include <algorithm>
#include <cctype>

#include "support/error.h"
#include "support/json_text.h"

namespace swell {
namespace {
/// Room for most kernels' first workgroup.
constexpr unsigned kBufferElements = 65536, kLocalBytes = 4096, kUsualWorkgroupSize = 256;

struct ElementType {
  std::string_view inOpenCl, inLaunchFile;
  unsigned bytes;
};
constexpr ElementType kElementTypes[] = {
    {"int", "i32", 4},  {"long", "i64", 8},  {"short", "i16", 2},  {"uchar", "u8", 1},
    {"char", "i8", 1},  {"uint", "u32", 4},  {"ushort", "u16", 2}, {"ulong", "u64", 8},
    {"half", "f16", 2}, {"float", "f32", 4}, {"double", "f64", 8},
};

/// Of "float4*", say. Without a name that tells, an integer of `bytes`, or else a byte.
const ElementType& elementTypeOf(std::string_view typeName, unsigned bytes) {
  const std::string_view stem = typeName.substr(0, typeName.find_last_not_of("0123456789* ") + 1);
  const auto* found = std::ranges::find(kElementTypes, stem, &ElementType::inOpenCl);
  if (found == std::end(kElementTypes) || found->bytes > bytes)
    found = std::ranges::find(kElementTypes, bytes == 2 || bytes == 4 || bytes == 8 ? bytes : 1, &ElementType::bytes);
  return *found;
}

std::string argumentTemplate(const ArgumentMetadata& argument, const std::string& saveAs) {
  if (argument.valueKind == "by_value")
    return format(R"({{"type": "{}", "value": 0}})", elementTypeOf(argument.typeName, argument.sizeBytes).inLaunchFile);
  if (argument.valueKind == "dynamic_shared_pointer") return format(R"({{"local": {}}})", kLocalBytes);
  if (argument.valueKind != "global_buffer") return "null";
  const std::string_view type =
      argument.typeName.empty() ? "f32" : elementTypeOf(argument.typeName, UINT32_MAX).inLaunchFile;
  return format(R"({{"type": "{}", "count": {}, "save": "{}"}})", type, kBufferElements, saveAs);
}

/// A kernel's name may hold anything, a slash included.
std::string fileStem(std::string name) {
  std::ranges::replace_if(name, [](unsigned char letter) { return letter > 127 || !std::isalnum(letter); }, '_');
  return name.substr(0, 64);
}

std::string launchTemplate(const EntrySummary& entry, const InfoOptions& options) {
  const LoadedKernel& kernel = entry.facts;
  const uint32_t* const required = kernel.requiredWorkgroupSize;
  const unsigned size =
      options.workgroupSize ? options.workgroupSize : std::min(kernel.maxWorkgroupSize, kUsualWorkgroupSize);
  const std::string block =
      required[0] ? format("{}, {}, {}", required[0], required[1], required[2]) : format("{}, 1, 1", size);
  std::string out = "  {\n";
  append(out, "    \"{}\": {},\n", entry.isShader ? "shader" : "kernel", jsonString(kernel.name));
  append(out, "    \"grid\": [1, 1, 1],\n    \"block\": [{}],\n    \"lds\": {},\n    \"args\": [", block,
         options.dynamicLdsBytes);
  for (size_t at = 0; at < kernel.arguments.size(); ++at)
    append(out, "{}\n      {}", at ? "," : "",
           argumentTemplate(kernel.arguments[at], format("{}.{}.npy", fileStem(kernel.name), at)));
  return out + (kernel.arguments.empty() ? "]\n  }" : "\n    ]\n  }");
}
}  // namespace

std::string writeLaunchTemplate(const CodeSummary& summary, const InfoOptions& options) {
  if (summary.entries.empty()) fail("there is no kernel to launch");
  std::string out;
  for (const EntrySummary& entry : summary.entries)
    append(out, "{}\n{}", out.empty() ? "[" : ",", launchTemplate(entry, options));
  return out + "\n]\n";
}
}  // namespace swell
