#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "ir/operand.h"

namespace swell {
enum class CallingConvention : uint8_t {
  Kernel,
  Callable,
  PixelShader,
  ComputeShader,
  Chain,
  ChainPreserve,
  OtherShader
};

/// What the dispatch hands a wave. Pointers are two dwords.
enum class KernelInput : uint8_t {
  PrivateSegmentBuffer,
  DispatchPointer,
  QueuePointer,
  KernargPointer,
  DispatchId,
  FlatScratchInit,
  WorkgroupIdX,
  WorkgroupIdY,
  WorkgroupIdZ,
  ScratchWaveOffset,
  WorkItemIdX,
  WorkItemIdY,
  WorkItemIdZ,
  ImplicitArgPointer,  ///< in a callable function; a kernel adds an offset to KernargPointer instead
  LdsKernelId,         ///< in a callable function
};
constexpr bool isWorkItemId(KernelInput input) {
  return input == KernelInput::WorkItemIdX || input == KernelInput::WorkItemIdY || input == KernelInput::WorkItemIdZ;
}
constexpr bool isWorkgroupId(KernelInput input) {
  return input == KernelInput::WorkgroupIdX || input == KernelInput::WorkgroupIdY || input == KernelInput::WorkgroupIdZ;
}
constexpr uint32_t bit(KernelInput input) { return 1U << static_cast<unsigned>(input); }

/// The MemoryAccess::object of kernel arguments without `noalias`, and of dynamic LDS. These may overlap each other,
/// but nothing else that has an object.
constexpr uint8_t kSharedObject = 1;
/// The offsets among the hidden arguments of what older chips keep in no register.
constexpr unsigned kPrivateBaseOffset = 192, kSharedBaseOffset = 196, kQueuePointerOffset = 200;

/// An entry of `.args` in the metadata, explicit or hidden. Empty strings and zeros are left out.
struct KernelArgument {
  std::string name, typeName, valueKind, addressSpace, access, actualAccess;
  uint32_t offsetBytes = 0, sizeBytes = 0, pointeeAlignBytes = 0;
  bool isConst = false, isRestrict = false, isVolatile = false, isPipe = false;
  bool isNoAlias = false;
  uint8_t object = 0;  ///< of a pointer: the MemoryAccess::object of what it leads to
};

struct LdsVariable {
  std::string name;
  uint32_t offsetBytes = 0, sizeBytes = 0;
};

/// What only a kernel has. Import fills it in, but for the fields that say otherwise.
struct KernelInfo {
  std::vector<KernelArgument> arguments;
  uint32_t kernargBytes = 0, kernargAlignBytes = 4;
  uint32_t explicitBytes = 0;      ///< up to the end of the last explicit argument
  uint32_t hiddenOffsetBytes = 0;  ///< where the hidden arguments start, or would
  uint32_t preloadableDwords = 0;  ///< the leading `inreg` arguments
  uint32_t requiredWorkgroupSize[3] = {}, workgroupSizeHint[3] = {}, maxWorkgroups[3] = {};
  bool hasUniformWorkgroups = false;
  std::string language, vectorTypeHint, kind;
  std::vector<uint32_t> languageVersion;
  uint32_t ldsBytes = 0;                  ///< static LDS, its callees' included
  std::vector<LdsVariable> ldsVariables;  ///< only with Options::sanitizes

  uint32_t enabledInputs = 0;    ///< set by selection: the KernelInput bits for the descriptor
  uint32_t userSgprs = 0;        ///< likewise, preloaded arguments included
  uint32_t preloadedDwords = 0;  ///< likewise. `object` adds the 256-byte prologue that loads them for older firmware
};

/// One piece of an argument or a result of a call: a run of dwords, each of which takes a register or a stack slot.
struct Parameter {
  uint8_t dwords = 1;
  bool inScalarRegisters = false;
  uint32_t byValueBytes = 0;  ///< the piece is the private address of an object that is passed as a copy on the stack
  uint32_t byValueAlignBytes = 0;
};

struct Signature {
  CallingConvention convention = CallingConvention::Callable;
  std::vector<Parameter> parameters, results;
  uint32_t neededInputs = 0;  ///< the KernelInput bits that the callee may read
};

enum class Inlining : uint8_t { Unasked, Always, Never };

struct FunctionAttributes {
  Inlining inlining = Inlining::Unasked;
  bool isLeftAsWritten = false;  ///< `optnone`
  uint32_t minWorkgroupSize = 1, maxWorkgroupSize = 1024;
  uint32_t minWavesPerSimd = 0, maxWavesPerSimd = 0;  ///< 0: no wish
  uint32_t maxSgprs = 0, maxVgprs = 0;                ///< likewise
  bool f32Denormals = true, f64F16Denormals = true;
  bool ieeeMode = true, dx10Clamp = true;
  bool exportsColour = true, exportsDepth = false;
  uint32_t dynamicVgprBlockSize = 0;
};

/// Private memory of one lane.
struct FrameObject {
  static constexpr uint32_t kGapBytes = 64;

  uint32_t sizeBytes = 0, alignBytes = 4;
  /// From the frame's base, set when the frame is laid out. An incoming stack argument's is set from the start, and
  /// counts from the caller's stack pointer.
  int32_t offsetBytes = 0;
  bool isIncomingArgument = false;
  bool isGuarded = false;  ///< it is laid out with a gap on each side, for the sanitizer
  std::string name;        ///< only with Options::sanitizes
};

/// What a function uses, by itself after register allocation, and with its callees after the sum over the call graph.
struct Resources {
  uint32_t sgprs = 0;  ///< without VCC and its kin
  uint32_t vgprs = 0, agprs = 0;
  uint32_t scratchBytes = 0;  ///< for each lane
  uint32_t spilledSgprs = 0, spilledVgprs = 0;
  bool usesVcc = false, usesFlatScratch = false;
  bool hasDynamicStack = false;  ///< recursion, an indirect call or an allocation of run-time size
  bool hasIndirectCall = false;
  uint32_t branchStackEntries = 0;  ///< R600
  std::vector<SymbolId> callees;
};

struct SourceLocation {
  uint32_t file = 0;  ///< an entry of Module::sourceFiles
  uint32_t line = 0, column = 0;
  uint32_t routine = 0;    ///< the function that it was written in: an entry of Module::sourceRoutines
  uint32_t inlinedAt = 0;  ///< the earlier entry of Function::locations that holds the call, or 0
};
}  // namespace swell
