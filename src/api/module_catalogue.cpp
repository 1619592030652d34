#include "api/module_catalogue.h"

#include <algorithm>
#include <unordered_set>

namespace swell {
namespace {
swell_parameter describeParameter(const ArgumentMetadata& argument, const msgpack::Node& facts) {
  return {.struct_size = sizeof(swell_parameter),
          .name = argument.name.c_str(),
          .type_name = argument.typeName.c_str(),
          .kind = argument.valueKind.c_str(),
          .address_space = argument.addressSpace.c_str(),
          .access = facts[".access"].text.c_str(),
          .offset = argument.offsetBytes,
          .size = argument.sizeBytes,
          .pointee_alignment = argument.pointeeAlignBytes,
          .is_const = facts[".is_const"].asUnsigned(),
          .is_restrict = facts[".is_restrict"].asUnsigned(),
          .is_volatile = facts[".is_volatile"].asUnsigned(),
          .is_pipe = facts[".is_pipe"].asUnsigned()};
}
}  // namespace

ModuleCatalogue::ModuleCatalogue(const sim::Module& module) {
  const CodeObject& object = module.object();
  if (!object.metadata.empty()) metadata_ = msgpack::parse(object.metadata);
  // The object's kernels and their arguments are in the order of the metadata.
  for (const LoadedKernel& kernel : object.kernels) {
    kernelIndices_.emplace(kernel.name, kernels_.size());
    kernels_.push_back(describe(kernel, metadata_["amdhsa.kernels"].items[kernels_.size()], module.base()));
  }
  listVariables(module);
}

swell_kernel ModuleCatalogue::describe(const LoadedKernel& kernel, const msgpack::Node& facts, uint64_t base) {
  std::vector<const swell_parameter*>& list = parameterLists_.emplace_back();
  uint32_t explicitBytes = 0;
  for (size_t index = 0; index < kernel.arguments.size(); ++index) {
    const ArgumentMetadata& argument = kernel.arguments[index];
    if (argument.isHidden()) continue;
    list.push_back(&parameters_.emplace_back(describeParameter(argument, facts[".args"].items[index])));
    explicitBytes = std::max(explicitBytes, argument.offsetBytes + argument.sizeBytes);
  }
  swell_kernel described{.struct_size = sizeof(swell_kernel),
                         .name = kernel.name.c_str(),
                         .symbol = facts[".symbol"].text.c_str(),
                         .descriptor_address = base + kernel.descriptorAddress,
                         .parameters = list.data(),
                         .parameter_count = list.size(),
                         .explicit_bytes = explicitBytes,
                         .argument_bytes = kernel.kernargBytes,
                         .argument_alignment = kernel.kernargAlignBytes,
                         .lds_bytes = kernel.descriptor.ldsBytes,
                         .scratch_bytes = kernel.descriptor.scratchBytes,
                         .sgprs = kernel.sgprs,
                         .vgprs = kernel.vgprs,
                         .wave_size = kernel.waveSize,
                         .max_workgroup_size = kernel.maxWorkgroupSize,
                         .vector_type_hint = facts[".vec_type_hint"].text.c_str(),
                         .has_dynamic_stack = kernel.descriptor.dynamicStack,
                         .needs_full_workgroups = kernel.hasUniformWorkgroups,
                         .is_constructor = facts[".kind"].text == "init",
                         .is_destructor = facts[".kind"].text == "fini"};
  std::ranges::copy(kernel.requiredWorkgroupSize, described.required_workgroup_size);
  const std::vector<msgpack::Node>& hint = facts[".workgroup_size_hint"].items;
  for (size_t axis = 0; axis < std::min<size_t>(3, hint.size()); ++axis)
    described.workgroup_size_hint[axis] = hint[axis].asUnsigned();
  return described;
}

void ModuleCatalogue::listVariables(const sim::Module& module) {
  const CodeObject& object = module.object();
  std::unordered_set<std::string_view> descriptors;
  for (const swell_kernel& kernel : kernels_) descriptors.insert(kernel.symbol);
  for (const ObjectSymbol& symbol : object.symbols) {
    if (symbol.isFunction || !symbol.isDefined || !symbol.sizeBytes || descriptors.contains(symbol.name)) continue;
    const bool isWritable = std::ranges::any_of(object.segments, [&](const LoadedSegment& segment) {
      return segment.isWritable && symbol.address - segment.address < segment.sizeBytes;
    });
    variableIndices_.emplace(symbol.name, variables_.size());
    variables_.push_back({.struct_size = sizeof(swell_variable),
                          .name = symbol.name.c_str(),
                          .data = sim::hostPointer(module.base() + symbol.address),
                          .size = symbol.sizeBytes,
                          .is_constant = !isWritable});
  }
}

const swell_kernel* ModuleCatalogue::findKernel(std::string_view name) const {
  const auto found = kernelIndices_.find(name);
  return found == kernelIndices_.end() ? nullptr : &kernels_[found->second];
}

const swell_variable* ModuleCatalogue::findVariable(std::string_view name) const {
  const auto found = variableIndices_.find(name);
  return found == variableIndices_.end() ? nullptr : &variables_[found->second];
}
}  // namespace swell
