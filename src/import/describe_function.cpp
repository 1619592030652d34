#include <llvm/IR/Constants.h>

#include "import/module_facts.h"
#include "ir/generic_builder.h"

namespace swell {
namespace {
constexpr unsigned kHiddenArgumentBytes = 256, kHiddenArgumentBytesOfVersion4 = 56;
/// Without an operating system, the grid's sizes come before a kernel's arguments.
constexpr unsigned kGridHeaderBytes = 36;
constexpr uint64_t kMaxKernargBytes = 1U << 20;

struct HiddenArgument {
  enum class When : uint8_t { Always, UnlessDenied, UnlessDeniedOrPrinting, Printing, DynamicLds, NoApertureRegisters };
  char kind[28];
  uint8_t offsetBytes, sizeBytes;
  When when = When::Always;
  char denial[32] = "";
};
using When = HiddenArgument::When;
constexpr HiddenArgument kHiddenArguments[] = {
    {"hidden_block_count_x", 0, 4},
    {"hidden_block_count_y", 4, 4},
    {"hidden_block_count_z", 8, 4},
    {"hidden_group_size_x", 12, 2},
    {"hidden_group_size_y", 14, 2},
    {"hidden_group_size_z", 16, 2},
    {"hidden_remainder_x", 18, 2},
    {"hidden_remainder_y", 20, 2},
    {"hidden_remainder_z", 22, 2},
    {"hidden_global_offset_x", 40, 8},
    {"hidden_global_offset_y", 48, 8},
    {"hidden_global_offset_z", 56, 8},
    {"hidden_grid_dims", 64, 2},
    {"hidden_printf_buffer", 72, 8, When::Printing},
    {"hidden_hostcall_buffer", 80, 8, When::UnlessDenied, "amdgpu-no-hostcall-ptr"},
    {"hidden_multigrid_sync_arg", 88, 8, When::UnlessDenied, "amdgpu-no-multigrid-sync-arg"},
    {"hidden_heap_v1", 96, 8, When::UnlessDenied, "amdgpu-no-heap-ptr"},
    {"hidden_default_queue", 104, 8, When::UnlessDenied, "amdgpu-no-default-queue"},
    {"hidden_completion_action", 112, 8, When::UnlessDenied, "amdgpu-no-completion-action"},
    {"hidden_dynamic_lds_size", 120, 4, When::DynamicLds},
    {"hidden_private_base", kPrivateBaseOffset, 4, When::NoApertureRegisters},
    {"hidden_shared_base", kSharedBaseOffset, 4, When::NoApertureRegisters},
    {"hidden_queue_ptr", kQueuePointerOffset, 8, When::UnlessDenied, "amdgpu-no-queue-ptr"},
};

constexpr HiddenArgument kHiddenArgumentsOfVersion4[] = {
    {"hidden_global_offset_x", 0, 8},
    {"hidden_global_offset_y", 8, 8},
    {"hidden_global_offset_z", 16, 8},
    {"hidden_printf_buffer", 24, 8, When::Printing},
    {"hidden_hostcall_buffer", 24, 8, When::UnlessDeniedOrPrinting, "amdgpu-no-hostcall-ptr"},
    {"hidden_default_queue", 32, 8, When::UnlessDenied, "amdgpu-no-default-queue"},
    {"hidden_completion_action", 40, 8, When::UnlessDenied, "amdgpu-no-completion-action"},
    {"hidden_multigrid_sync_arg", 48, 8, When::UnlessDenied, "amdgpu-no-multigrid-sync-arg"},
};

std::span<const HiddenArgument> hiddenArgumentsOf(unsigned codeObjectVersion) {
  if (codeObjectVersion == 4) return kHiddenArgumentsOfVersion4;
  return kHiddenArguments;
}

bool isPassed(const HiddenArgument& hidden, const ModuleFacts& facts, const FunctionFacts& entry) {
  const bool prints = !facts.module.printfFormats.empty();
  switch (hidden.when) {
    case When::Always: break;
    case When::UnlessDenied: return !entry.source->hasFnAttribute(hidden.denial);
    case When::UnlessDeniedOrPrinting: return !prints && !entry.source->hasFnAttribute(hidden.denial);
    case When::Printing: return prints;
    case When::DynamicLds: return entry.usesDynamicLds;
    case When::NoApertureRegisters: return !facts.target.hasApertureRegisters;
  }
  return true;
}

/// Reads an attribute such as "1, 256". Places for which it has no number keep their values.
void readNumbers(const llvm::Function& source, llvm::StringRef name, std::initializer_list<uint32_t*> places) {
  const llvm::StringRef written = source.getFnAttribute(name).getValueAsString();
  llvm::StringRef rest = written;
  for (uint32_t* const place : places) {
    if (rest.empty()) return;
    const auto [number, tail] = rest.split(',');
    if (number.trim().getAsInteger(0, *place)) fail("cannot read attribute \"{}\"=\"{}\"", name.str(), written.str());
    rest = tail;
  }
}

std::optional<bool> readFlag(const llvm::Function& source, llvm::StringRef name) {
  // From LLVM 23 on, an attribute that holds has no value.
  if (!source.hasFnAttribute(name)) return {};
  const llvm::StringRef written = source.getFnAttribute(name).getValueAsString();
  return written != "false" && written != "0";
}

uint32_t numberAt(const llvm::MDNode& node, unsigned at) {
  const auto* const number =
      at < node.getNumOperands() ? llvm::mdconst::dyn_extract_or_null<llvm::ConstantInt>(node.getOperand(at)) : nullptr;
  return number ? uint32_t(number->getLimitedValue(~0U)) : 0;
}

llvm::StringRef textAt(const llvm::MDNode* node, unsigned at) {
  const auto* const text =
      node && at < node->getNumOperands() ? llvm::dyn_cast_or_null<llvm::MDString>(node->getOperand(at)) : nullptr;
  return text ? text->getString() : "";
}

void readAttributes(const llvm::Function& source, const Target& target, Function& function) {
  FunctionAttributes& attributes = function.attributes;
  const CallingConvention convention = function.signature.convention;
  if (convention == CallingConvention::PixelShader || convention == CallingConvention::OtherShader)
    attributes.maxWorkgroupSize = target.waveSize;
  attributes.isLeftAsWritten = source.hasOptNone();
  if (source.hasFnAttribute(llvm::Attribute::AlwaysInline)) attributes.inlining = Inlining::Always;
  if (source.hasFnAttribute(llvm::Attribute::NoInline)) attributes.inlining = Inlining::Never;
  uint32_t least = attributes.minWorkgroupSize, most = attributes.maxWorkgroupSize;
  readNumbers(source, "amdgpu-flat-work-group-size", {&least, &most});
  if (least >= 1 && least <= most && most <= 1024) {
    attributes.minWorkgroupSize = least;
    attributes.maxWorkgroupSize = most;
  }
  readNumbers(source, "amdgpu-waves-per-eu", {&attributes.minWavesPerSimd, &attributes.maxWavesPerSimd});
  readNumbers(source, "amdgpu-num-sgpr", {&attributes.maxSgprs});
  readNumbers(source, "amdgpu-num-vgpr", {&attributes.maxVgprs});
  readNumbers(source, "amdgpu-dynamic-vgpr-block-size", {&attributes.dynamicVgprBlockSize});
  const auto keepsDenormals = [&](const llvm::fltSemantics& format) {
    const llvm::DenormalMode mode = source.getDenormalMode(format);
    return !target.isR600() && !(mode.inputsAreZero() && mode.outputsAreZero());
  };
  attributes.f32Denormals = keepsDenormals(llvm::APFloat::IEEEsingle());
  attributes.f64F16Denormals = keepsDenormals(llvm::APFloat::IEEEdouble());
  attributes.ieeeMode =
      readFlag(source, "amdgpu-ieee")
          .value_or(convention == CallingConvention::Kernel || convention == CallingConvention::Callable);
  attributes.dx10Clamp = readFlag(source, "amdgpu-dx10-clamp").value_or(true);
  attributes.exportsColour =
      readFlag(source, "amdgpu-color-export").value_or(convention == CallingConvention::PixelShader);
  attributes.exportsDepth = readFlag(source, "amdgpu-depth-export").value_or(false);
}

std::string openClNameOf(const llvm::Type& type, Extension extension) {
  if (const auto* vector = llvm::dyn_cast<llvm::FixedVectorType>(&type))
    return format("{}{}", openClNameOf(*vector->getElementType(), extension), vector->getNumElements());
  if (type.isHalfTy() || type.isFloatTy() || type.isDoubleTy()) return spellingOf(type);
  if (!type.isIntegerTy()) return "unknown";
  const std::string prefix = extension == Extension::Sign ? "" : "u";
  switch (type.getIntegerBitWidth()) {
    case 8: return prefix + "char";
    case 16: return prefix + "short";
    case 32: return prefix + "int";
    case 64: return prefix + "long";
    default: return prefix + spellingOf(type);
  }
}

void readKernelAttributes(const llvm::Function& source, KernelInfo& kernel) {
  const auto readSizes = [&](llvm::StringRef name, uint32_t* sizes) {
    if (const llvm::MDNode* const node = source.getMetadata(name))
      for (unsigned at = 0; at < 3; ++at) sizes[at] = numberAt(*node, at);
  };
  readSizes("reqd_work_group_size", kernel.requiredWorkgroupSize);
  readSizes("work_group_size_hint", kernel.workgroupSizeHint);
  uint32_t* const most = kernel.maxWorkgroups;
  readNumbers(source, "amdgpu-max-num-workgroups", {most, most + 1, most + 2});
  std::replace(most, most + 3, ~0U, 0U);
  kernel.hasUniformWorkgroups = readFlag(source, "uniform-work-group-size").value_or(false);
  if (source.hasFnAttribute("device-init")) kernel.kind = "init";
  if (source.hasFnAttribute("device-fini")) kernel.kind = "fini";
  if (const llvm::MDNode* const hint = source.getMetadata("vec_type_hint"); hint && hint->getNumOperands())
    if (const auto* example = llvm::dyn_cast_or_null<llvm::ValueAsMetadata>(hint->getOperand(0)))
      kernel.vectorTypeHint = openClNameOf(*example->getType(), signedIf(numberAt(*hint, 1)));
  const llvm::NamedMDNode* const versions = source.getParent()->getNamedMetadata("opencl.ocl.version");
  if (versions && versions->getNumOperands() && versions->getOperand(0)->getNumOperands() > 1) {
    kernel.language = "OpenCL C";
    kernel.languageVersion = {numberAt(*versions->getOperand(0), 0), numberAt(*versions->getOperand(0), 1)};
  }
}

/// The lists of OpenCL's metadata that have an entry for each argument.
struct ArgumentLists {
  const llvm::MDNode *names, *types, *baseTypes, *accesses, *qualifiers;
};

void describePointer(const llvm::Argument& source, KernelArgument& argument) {
  constexpr const char* kSpaceNames[] = {"generic", "global", "region", "local", "constant", "private"};
  const unsigned space = source.getType()->getPointerAddressSpace();
  const bool isLocal = space == unsigned(AddressSpace::Local);
  argument.isNoAlias = source.hasNoAliasAttr();
  if (isLocal) argument.pointeeAlignBytes = uint32_t(source.getParamAlign().valueOrOne().value());
  if (source.hasNoAliasAttr() && source.onlyReadsMemory()) argument.actualAccess = "read_only";
  if (source.hasNoAliasAttr() && source.hasAttribute(llvm::Attribute::WriteOnly)) argument.actualAccess = "write_only";
  if (!argument.valueKind.empty()) return;
  argument.valueKind = isLocal ? "dynamic_shared_pointer" : "global_buffer";
  if (space < std::size(kSpaceNames)) argument.addressSpace = kSpaceNames[space];
}

KernelArgument describeArgument(const llvm::Argument& source, const ArgumentLists& lists) {
  const unsigned at = source.getArgNo();
  KernelArgument argument;
  argument.name = lists.names ? textAt(lists.names, at) : source.getName();
  argument.typeName = textAt(lists.types, at);
  if (const llvm::StringRef access = textAt(lists.accesses, at); access != "none") argument.access = access;
  const llvm::StringRef qualifiers = textAt(lists.qualifiers, at), baseType = textAt(lists.baseTypes, at);
  argument.isConst = qualifiers.contains("const");
  argument.isRestrict = qualifiers.contains("restrict");
  argument.isVolatile = qualifiers.contains("volatile");
  argument.isPipe = qualifiers.contains("pipe");
  if (baseType.starts_with("image") && baseType.ends_with("_t")) argument.valueKind = "image";
  if (baseType == "sampler_t" || baseType == "queue_t") argument.valueKind = baseType.drop_back(2);
  if (argument.isPipe) argument.valueKind = "pipe";
  if (source.getType()->isPointerTy() && !source.hasByRefAttr()) describePointer(source, argument);
  if (argument.valueKind.empty()) argument.valueKind = "by_value";
  return argument;
}

uint32_t firstArgumentOffset(const ModuleFacts& facts) {
  return facts.target.isR600() || facts.module.operatingSystem == OperatingSystem::Unknown ? kGridHeaderBytes : 0;
}

void layOutArguments(const ModuleFacts& facts, FunctionFacts& entry) {
  const llvm::Function& source = *entry.source;
  KernelInfo& kernel = entry.function->kernel;
  const ArgumentLists lists{source.getMetadata("kernel_arg_name"), source.getMetadata("kernel_arg_type"),
                            source.getMetadata("kernel_arg_base_type"), source.getMetadata("kernel_arg_access_qual"),
                            source.getMetadata("kernel_arg_type_qual")};
  const uint32_t start = firstArgumentOffset(facts);
  uint64_t end = 0;
  bool isPreloadable = true;
  kernel.arguments.reserve(source.arg_size() + std::size(kHiddenArguments));
  for (const llvm::Argument& parameter : source.args()) {
    const bool isInPlace = parameter.hasByRefAttr();
    llvm::Type* const type = isInPlace ? parameter.getParamByRefType() : parameter.getType();
    const uint64_t size = facts.sizeOf(type);
    const uint64_t align =
        facts.layout.getValueOrABITypeAlignment(isInPlace ? parameter.getParamAlign() : std::nullopt, type).value();
    const uint64_t offset = llvm::alignTo(end, align);
    end = offset + size;
    if (std::max({end, size, align}) > kMaxKernargBytes)
      fail("the arguments take more than {} bytes", kMaxKernargBytes);
    KernelArgument& argument = kernel.arguments.emplace_back(describeArgument(parameter, lists));
    argument.offsetBytes = uint32_t(start + offset);
    argument.sizeBytes = uint32_t(size);
    kernel.kernargAlignBytes = std::max(kernel.kernargAlignBytes, uint32_t(align));
    isPreloadable &= parameter.hasInRegAttr() && !isInPlace;
    if (isPreloadable) kernel.preloadableDwords = uint32_t((start + end + 3) / 4);
    entry.usesDynamicLds |= argument.pointeeAlignBytes != 0;
  }
  kernel.explicitBytes = uint32_t(start + end);
  kernel.hiddenOffsetBytes =
      uint32_t(llvm::alignTo(start + end, facts.module.operatingSystem == OperatingSystem::Hsa ? 8 : 4));
  kernel.kernargBytes = uint32_t(llvm::alignTo(start + end, 4));
}
}  // namespace

CallingConvention conventionOf(unsigned llvmConvention) {
  switch (llvmConvention) {
    case llvm::CallingConv::AMDGPU_KERNEL:
    case llvm::CallingConv::SPIR_KERNEL: return CallingConvention::Kernel;
    case llvm::CallingConv::AMDGPU_PS: return CallingConvention::PixelShader;
    case llvm::CallingConv::AMDGPU_CS: return CallingConvention::ComputeShader;
    case llvm::CallingConv::AMDGPU_CS_Chain: return CallingConvention::Chain;
    case llvm::CallingConv::AMDGPU_CS_ChainPreserve: return CallingConvention::ChainPreserve;
    case llvm::CallingConv::AMDGPU_VS:
    case llvm::CallingConv::AMDGPU_GS:
    case llvm::CallingConv::AMDGPU_HS:
    case llvm::CallingConv::AMDGPU_LS:
    case llvm::CallingConv::AMDGPU_ES: return CallingConvention::OtherShader;
    default: return CallingConvention::Callable;
  }
}

void describeFunction(const ModuleFacts& facts, FunctionFacts& entry) {
  const llvm::Function& source = *entry.source;
  Function& function = *entry.function;
  function.signature.convention = conventionOf(source.getCallingConv());

  if (source.getCallingConv() == llvm::CallingConv::AMDGPU_Gfx_WholeWave)
    fail("whole-wave functions are not supported");
  readAttributes(source, facts.target, function);
  if (!function.isKernel()) return;
  readKernelAttributes(source, function.kernel);
  // The sanitizer holds barriers to the rules of a language only if one is named. Clang sets this flag for HIP alone.
  const bool isHip = source.getParent()->getModuleFlag("amdgpu_printf_kind");
  if (facts.module.options.sanitizes && isHip && function.kernel.language.empty()) function.kernel.language = "HIP";
  layOutArguments(facts, entry);
}

unsigned printfBufferOffset(unsigned codeObjectVersion) {
  return std::ranges::find(hiddenArgumentsOf(codeObjectVersion), When::Printing, &HiddenArgument::when)->offsetBytes;
}

void addHiddenArguments(const ModuleFacts& facts, FunctionFacts& entry) {
  const llvm::Function& source = *entry.source;
  if (facts.module.operatingSystem != OperatingSystem::Hsa || facts.target.isR600()) return;
  if (source.hasFnAttribute("amdgpu-no-implicitarg-ptr") && !(entry.usedInputs & bit(KernelInput::ImplicitArgPointer)))
    return;
  const uint32_t allBytes = facts.module.codeObjectVersion == 4 ? kHiddenArgumentBytesOfVersion4 : kHiddenArgumentBytes;
  uint32_t bytes = allBytes;
  if (!(entry.usedInputs & bit(KernelInput::ImplicitArgPointer)))
    readNumbers(source, "amdgpu-implicitarg-num-bytes", {&bytes});
  if (bytes == 0) return;
  KernelInfo& kernel = entry.function->kernel;
  const uint32_t start = kernel.hiddenOffsetBytes;
  kernel.kernargBytes = start + allBytes;
  kernel.kernargAlignBytes = std::max(kernel.kernargAlignBytes, 8U);
  for (const HiddenArgument& hidden : hiddenArgumentsOf(facts.module.codeObjectVersion)) {
    if (!isPassed(hidden, facts, entry)) continue;
    kernel.arguments.push_back(
        {.valueKind = hidden.kind, .offsetBytes = start + hidden.offsetBytes, .sizeBytes = hidden.sizeBytes});
  }
}
}  // namespace swell
