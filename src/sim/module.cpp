#include "sim/module.h"

#include <algorithm>

#include "sim/host_pages.h"
#include "sim/program.h"
#include "support/error.h"
#include "support/suggest.h"

namespace swell::sim {
namespace {
constexpr size_t kImageAlignment = 64 << 10;

const char* nameOf(const LoadedSegment& segment) {
  if (segment.isExecutable) return "the code";
  return segment.isWritable ? "the global variables" : "the constants";
}
}  // namespace

Module::Module(Device& device, std::shared_ptr<const CodeObject> object, Constants constants)
    : device_(device), object_(std::move(object)) {
  if (object_->image.size() >> 30) fail("the code object is larger than 1 GiB");
  const auto pages = std::make_shared<HostPages>(object_->image.size(), kImageAlignment);
  const std::span<uint8_t> bytes = pages->bytes();
  base_ = device.memory().place(bytes, Placement::Aligned);
  std::ranges::copy(object_->relocatedImage(base_), reinterpret_cast<char*>(bytes.data()));
  image_ = {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
  for (const LoadedKernel& kernel : object_->kernels) kernels_.emplace(kernel.name, &kernel);

  for (const LoadedSegment& segment : object_->segments) {
    SWELL_CHECK(segment.address + segment.sizeBytes <= bytes.size());
    const bool isWritable = segment.isWritable || (!segment.isExecutable && constants == Constants::Writable);
    device.memory().map({base_ + segment.address, segment.sizeBytes, bytes.data() + segment.address, isWritable,
                         nameOf(segment), pages});
  }
  pages_ = pages;
}

Module::~Module() {
  for (const LoadedSegment& segment : object_->segments) device_.memory().unmap(base_ + segment.address);
}

const LoadedKernel& Module::kernelNamed(const std::string& name) const {
  if (const auto found = kernels_.find(name); found != kernels_.end()) return *found->second;
  if (object_->findShader(name))
    fail("the code object has no such kernel; it is a shader, so name it with the key 'shader'");
  fail("the code object has no such kernel{}", suggestEntryPoint(name));
}

const ObjectSymbol& Module::shaderNamed(const std::string& name) const {
  if (kernels_.contains(name)) fail("this is a kernel, so name it with the key 'kernel'");
  const ObjectSymbol* const symbol = object_->findSymbol(name);
  if (!symbol || !symbol->isDefined) fail("the code object has no such shader{}", suggestEntryPoint(name));
  return *symbol;
}

uint64_t Module::addressOf(const std::string& symbol) const {
  const ObjectSymbol* const found = object_->findSymbol(symbol);
  if (!found || !found->isDefined) fail("the code object does not define '{}'", symbol);
  return base_ + found->address;
}

/// "; did you mean...?", or the names that there are.
std::string Module::suggestEntryPoint(const std::string& name) const {
  constexpr size_t kMostListed = 8;
  std::vector<std::string_view> names;
  for (const LoadedKernel& kernel : object_->kernels) names.push_back(kernel.name);
  for (const LoadedShader& shader : object_->shaders) names.push_back(shader.name);
  std::string text = suggestionFor(name, names);
  if (!text.empty()) return text;
  for (size_t index = 0; index < std::min(names.size(), kMostListed); ++index)
    append(text, "{} '{}'", index ? "," : "; it has", names[index]);
  if (names.size() > kMostListed) append(text, " and {} more", names.size() - kMostListed);
  return text;
}

std::unique_ptr<Program> Module::takeProgram(const LoadedKernel& kernel) {
  const std::lock_guard lock(mutex_);
  auto node = programs_.extract(&kernel);
  return node ? std::move(node.mapped()) : nullptr;
}

void Module::keepProgram(const LoadedKernel& kernel, std::unique_ptr<Program> program) {
  const std::lock_guard lock(mutex_);
  programs_.emplace(&kernel, std::move(program));
}
}  // namespace swell::sim
