#include "gcn/emit/describe_module.h"

#include <algorithm>

#include "ir/kernel_inputs.h"
#include "ir/register_budget.h"
#include "object/msgpack.h"
#include "object/read_metadata.h"
#include "target/occupancy.h"

namespace swell {
namespace {
using msgpack::Writer;

bool enables(const Function& function, KernelInput input) { return function.kernel.enabledInputs & bit(input); }

unsigned lastWorkItemId(const Function& function) {
  return enables(function, KernelInput::WorkItemIdZ) ? 2 : enables(function, KernelInput::WorkItemIdY);
}

/// The function's own use, raised to cover the registers that the dispatch writes.
Resources resourcesWithInputs(const Function& function, const Target& target) {
  Resources used{.sgprs = function.resources.sgprs,
                 .vgprs = function.resources.vgprs,
                 .agprs = function.resources.agprs,
                 .usesVcc = function.resources.usesVcc,
                 .usesFlatScratch = function.resources.usesFlatScratch};
  if (!function.isKernel()) return used;
  const KernelInfo& kernel = function.kernel;
  const unsigned systemSgprs =
      sgprsBefore(kernel, KernelInput::WorkItemIdX, target) - sgprsBefore(kernel, KernelInput::WorkgroupIdX, target);
  used.sgprs = std::max(used.sgprs, kernel.userSgprs + systemSgprs);
  used.vgprs = std::max(used.vgprs, target.hasPackedWorkItemIds ? 1 : lastWorkItemId(function) + 1);
  return used;
}

RegisterCounts countRegisters(const Function& function, const Target& target) {
  const Resources used = resourcesWithInputs(function, target);
  if (used.sgprs > target.addressableSgprs || std::max(used.vgprs, used.agprs) > target.addressableVgprs)
    fail("{} needs {} SGPRs and {} VGPRs, but {} has {} and {}", function.description(), used.sgprs, used.vgprs,
         target.name, target.addressableSgprs, target.addressableVgprs);
  RegisterCounts counts{totalVgprs(target, used.vgprs, used.agprs), std::max(4U, (used.vgprs + 3) / 4 * 4), used.sgprs,
                        used.usesVcc, used.usesFlatScratch};
  // The only way to hold the number of waves down is to take more registers. A workgroup must still fit.
  const unsigned mostWaves = std::max(function.attributes.maxWavesPerSimd, requiredWaves(function, target));
  if (function.attributes.maxWavesPerSimd && mostWaves < target.maxWavesPerSimd)
    counts.vgprs = std::max(counts.vgprs,
                            std::min(maxVgprsForWaves(target, mostWaves + 1) + 1, maxVgprsForWaves(target, mostWaves)));
  return counts;
}

void setInputs(KernelDescriptor& descriptor, const Function& function) {
  using enum KernelInput;
  descriptor.userSgprs = function.kernel.userSgprs;
  descriptor.privateSegmentBuffer = enables(function, PrivateSegmentBuffer);
  descriptor.dispatchPointer = enables(function, DispatchPointer);
  descriptor.queuePointer = enables(function, QueuePointer);
  descriptor.kernargPointer = enables(function, KernargPointer);
  descriptor.dispatchId = enables(function, DispatchId);
  descriptor.flatScratchInit = enables(function, FlatScratchInit);
  descriptor.preloadedDwords = uint16_t(function.kernel.preloadedDwords);
  descriptor.workgroupIdX = enables(function, WorkgroupIdX);
  descriptor.workgroupIdY = enables(function, WorkgroupIdY);
  descriptor.workgroupIdZ = enables(function, WorkgroupIdZ);
  descriptor.workItemIds = lastWorkItemId(function);
  descriptor.dynamicStack = function.resources.hasDynamicStack;
  descriptor.enablesScratch = function.resources.scratchBytes || function.resources.hasDynamicStack;
}

void setModes(KernelDescriptor& descriptor, const FunctionAttributes& attributes, const Target& target) {
  constexpr unsigned kKeepDenormals = 3;
  descriptor.denormalMode32 = attributes.f32Denormals ? kKeepDenormals : 0;
  descriptor.denormalMode16And64 = attributes.f64F16Denormals ? kKeepDenormals : 0;
  descriptor.dx10Clamp = target.hasIeeeModeBit && attributes.dx10Clamp;
  descriptor.ieeeMode = target.hasIeeeModeBit && attributes.ieeeMode;
  descriptor.wave32 = target.waveSize == 32;
  descriptor.wgpMode = !target.cuMode;
  descriptor.memoryOrdered = descriptor.forwardProgress = target.hasForwardProgress;
}

void putText(Writer& out, std::string_view key, std::string_view text) {
  if (!text.empty()) out.string(key).string(text);
}
void putNumber(Writer& out, std::string_view key, int64_t number) { out.string(key).integer(number); }
void putFlag(Writer& out, std::string_view key, bool isSet) {
  if (isSet) out.string(key).boolean(true);
}
void putList(Writer& out, std::string_view key, std::span<const uint32_t> numbers) {
  if (numbers.empty() || !numbers[0]) return;
  out.string(key).openArray();
  for (const uint32_t number : numbers) out.integer(number);
  out.close();
}

void putRegisterCounts(Writer& out, const Resources& used, const Target& target) {
  putNumber(out, ".sgpr_count", totalSgprs(target, used.sgprs, used.usesVcc, used.usesFlatScratch));
  putNumber(out, ".vgpr_count", totalVgprs(target, used.vgprs, used.agprs));
  putNumber(out, ".wavefront_size", target.waveSize);
}

void putArgument(Writer& out, const KernelArgument& argument) {
  out.openMap();
  putText(out, ".access", argument.access);
  putText(out, ".actual_access", argument.actualAccess);
  putText(out, ".address_space", argument.addressSpace);
  putFlag(out, ".is_const", argument.isConst);
  putFlag(out, ".is_pipe", argument.isPipe);
  putFlag(out, ".is_restrict", argument.isRestrict);
  putFlag(out, ".is_volatile", argument.isVolatile);
  putText(out, ".name", argument.name);
  putNumber(out, ".offset", argument.offsetBytes);
  if (argument.pointeeAlignBytes) putNumber(out, ".pointee_align", argument.pointeeAlignBytes);
  putNumber(out, ".size", argument.sizeBytes);
  putText(out, ".type_name", argument.typeName);
  putText(out, ".value_kind", argument.valueKind);
  out.close();
}

void putKernel(Writer& out, const Function& function, const Target& target) {
  const KernelInfo& kernel = function.kernel;
  const Resources used = resourcesWithInputs(function, target);
  out.openMap();
  putText(out, ".name", function.name);
  putText(out, ".symbol", function.name + ".kd");
  putText(out, ".kind", kernel.kind);
  putText(out, ".language", kernel.language);
  putList(out, ".language_version", kernel.languageVersion);
  putText(out, ".vec_type_hint", kernel.vectorTypeHint);
  out.string(".args").openArray();
  for (const KernelArgument& argument : kernel.arguments) putArgument(out, argument);
  out.close();
  putNumber(out, ".kernarg_segment_align", kernel.kernargAlignBytes);
  putNumber(out, ".kernarg_segment_size", kernel.kernargBytes);

  putNumber(out, ".max_flat_workgroup_size", function.attributes.maxWorkgroupSize);
  constexpr std::string_view kWorkgroupLimits[] = {".max_num_workgroups_x", ".max_num_workgroups_y",
                                                   ".max_num_workgroups_z"};
  for (unsigned axis = 0; axis < 3; ++axis)
    if (const uint32_t most = kernel.maxWorkgroups[axis]; most && most != ~0U)
      putNumber(out, kWorkgroupLimits[axis], most);
  putList(out, ".reqd_workgroup_size", kernel.requiredWorkgroupSize);
  putList(out, ".workgroup_size_hint", kernel.workgroupSizeHint);
  if (kernel.hasUniformWorkgroups) putNumber(out, ".uniform_work_group_size", 1);
  if (target.hasWgpMode) putNumber(out, ".workgroup_processor_mode", !target.cuMode);

  putNumber(out, ".group_segment_fixed_size", kernel.ldsBytes);
  putNumber(out, ".private_segment_fixed_size", function.resources.scratchBytes);
  out.string(".uses_dynamic_stack").boolean(function.resources.hasDynamicStack);
  putRegisterCounts(out, used, target);
  if (target.hasAgprs) putNumber(out, ".agpr_count", used.agprs);
  putNumber(out, ".sgpr_spill_count", function.resources.spilledSgprs);
  putNumber(out, ".vgpr_spill_count", function.resources.spilledVgprs);
  out.close();
}

void putHsaMetadata(Writer& out, const Module& module, const Target& target) {
  if (target.isGeneric() && module.codeObjectVersion < 6) fail("{} needs code object version 6", target.name);
  out.string("amdhsa.kernels").openArray();
  for (const Function& function : module.functions)
    if (function.isKernel()) putKernel(out, function, target);
  out.close();
  if (!module.printfFormats.empty()) {
    out.string("amdhsa.printf").openArray();
    for (const std::string& pattern : module.printfFormats) out.string(pattern);
    out.close();
  }
  putText(out, "amdhsa.target", "amdgcn-amd-amdhsa--" + targetId(target));
  const uint32_t version[] = {1, module.codeObjectVersion > 4 ? 2U : 1U};
  putList(out, "amdhsa.version", version);
}

/// A pipeline has one shader for each stage. Any other is listed as a function.
void putPalMetadata(Writer& out, const Module& module, const Target& target) {
  struct Stage {
    CallingConvention convention;
    std::string_view key;
    uint32_t resources1, waveSizeRegister;
    const Function* shader = nullptr;
  } stages[] = {
      {CallingConvention::ComputeShader, ".cs", PalRegister::ComputeResources1, PalRegister::DispatchInitiator},
      {CallingConvention::PixelShader, ".ps", PalRegister::PixelResources1, PalRegister::PixelInputControl}};
  out.string("amdpal.pipelines").openArray().openMap().string(".shader_functions").openMap();
  for (const Function& function : module.functions) {
    Stage* stage = std::find_if(stages, std::end(stages),
                                [&](const Stage& it) { return it.convention == function.signature.convention; });
    if (stage != std::end(stages) && !stage->shader) {
      stage->shader = &function;
      continue;
    }
    out.string(function.name).openMap();
    putNumber(out, ".lds_size", function.kernel.ldsBytes);
    putNumber(out, ".stack_frame_size_in_bytes", function.resources.scratchBytes);
    putRegisterCounts(out, function.resources, target);
    out.close();
  }
  out.close().string(".hardware_stages").openMap();
  for (const Stage& stage : stages) {
    if (!stage.shader) continue;
    out.string(stage.key).openMap();
    putText(out, ".entry_point_symbol", stage.shader->name);
    putNumber(out, ".lds_size", stage.shader->kernel.ldsBytes);
    putNumber(out, ".scratch_memory_size", stage.shader->resources.scratchBytes);
    putRegisterCounts(out, stage.shader->resources, target);
    out.close();
  }
  out.close().string(".registers").openMap();
  for (const Stage& stage : stages) {
    if (!stage.shader) continue;
    // A pixel shader's register is laid out like the descriptor's as far as the float modes.
    constexpr DescriptorField kWhole{"", 48 * 8, 32}, kCommon{"", 48 * 8, 24};
    const DescriptorField& part = stage.convention == CallingConvention::ComputeShader ? kWhole : kCommon;
    out.integer(stage.resources1).integer(part.get(describeKernel(*stage.shader, 0, target).descriptor));
    if (target.waveSize == 32) out.integer(stage.waveSizeRegister).integer(PalRegister::Wave32Bit);
  }
  out.close().close().close();
}
}  // namespace

KernelDescription describeKernel(const Function& kernel, uint64_t codeBytes, const Target& target) {
  KernelDescription description{.counts = countRegisters(kernel, target)};
  KernelDescriptor& descriptor = description.descriptor;
  descriptor.ldsBytes = kernel.kernel.ldsBytes;
  descriptor.scratchBytes = kernel.resources.scratchBytes;
  descriptor.kernargBytes = kernel.kernel.kernargBytes;
  setInputs(descriptor, kernel);
  setModes(descriptor, kernel.attributes, target);
  setRegisterCounts(descriptor, description.counts, target);
  // How many lines of the instruction cache to fetch before the kernel starts.
  const uint64_t lines = (codeBytes + target.codeLineBytes - 1) / target.codeLineBytes;
  descriptor.resources3 |= static_cast<uint32_t>(std::min<uint64_t>(lines, target.maxLinesPreloaded)) << 4;
  return description;
}

std::string writeMetadata(const Module& module, const Target& target) {
  const bool isForHsa = module.operatingSystem == OperatingSystem::Hsa;
  if (!isForHsa && module.operatingSystem != OperatingSystem::Pal) return {};
  Writer out;
  out.openMap();
  isForHsa ? putHsaMetadata(out, module, target) : putPalMetadata(out, module, target);
  return out.close().take();
}

unsigned entryAlignLog2(const Function& function) {
  const CallingConvention convention = function.signature.convention;
  const bool isCalled = convention == CallingConvention::Callable || convention == CallingConvention::Chain ||
                        convention == CallingConvention::ChainPreserve;
  return isCalled ? 2 : 8;
}
}  // namespace swell
