// What is not linked yet is saved as a line that names its type and chip, a count, and each part after its size.
#include "runtime/opencl/binary.h"

#include <cstring>

#include "runtime/opencl/gpu.h"
#include "runtime/opencl/result.h"

namespace swell::opencl {
namespace {
std::string headingOf(cl_program_binary_type type) {
  const std::string kind = type == CL_PROGRAM_BINARY_TYPE_LIBRARY ? "library" : "object";
  return "Swell OpenCL " + kind + " for " + Gpu::get().info.target_id + "\n";
}

void appendNumber(std::string& bytes, uint64_t number) {
  bytes.append(reinterpret_cast<char*>(&number), sizeof number);
}

std::optional<uint64_t> takeNumber(std::string_view& bytes) {
  uint64_t number;
  if (bytes.size() < sizeof number) return {};
  std::memcpy(&number, bytes.data(), sizeof number);
  bytes.remove_prefix(sizeof number);
  return number;
}

std::optional<Binary> restoreParts(cl_program_binary_type type, std::string_view bytes) {
  Binary binary{type};
  const std::optional<uint64_t> count = takeNumber(bytes);
  while (!bytes.empty()) {
    const std::optional<uint64_t> size = takeNumber(bytes);
    if (!size || *size > bytes.size()) return {};
    binary.parts.emplace_back(bytes.substr(0, *size));
    bytes.remove_prefix(*size);
  }
  if (binary.parts.empty() || count != binary.parts.size()) return {};
  return binary;
}

bool canBeLoaded(std::string_view code) {
  swell_module* module = nullptr;
  const Result loaded(swell_module_load(Gpu::get().simulator, code.data(), code.size(), "binary", nullptr,
                                        SWELL_SKIP_CONSTRUCTORS, &module));
  const Result unloaded(swell_module_unload(module));
  return loaded.succeeded();
}
}  // namespace

std::string Binary::save() const {
  if (type == CL_PROGRAM_BINARY_TYPE_NONE) return "";
  if (type == CL_PROGRAM_BINARY_TYPE_EXECUTABLE) return parts.front();
  std::string bytes = headingOf(type);
  appendNumber(bytes, parts.size());
  for (const std::string& part : parts) {
    appendNumber(bytes, part.size());
    bytes += part;
  }
  return bytes;
}

std::optional<Binary> Binary::restore(std::string_view bytes) {
  for (const cl_program_binary_type type : {CL_PROGRAM_BINARY_TYPE_COMPILED_OBJECT, CL_PROGRAM_BINARY_TYPE_LIBRARY})
    if (const std::string heading = headingOf(type); bytes.starts_with(heading))
      return restoreParts(type, bytes.substr(heading.size()));
  if (!canBeLoaded(bytes)) return {};
  return Binary{CL_PROGRAM_BINARY_TYPE_EXECUTABLE, {std::string(bytes)}};
}
}  // namespace swell::opencl
