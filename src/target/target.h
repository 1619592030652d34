#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

namespace swell {
struct Timing;

/// These two say how instructions are encoded and which exist. Only `target` and `isa` name them: all other code asks
/// for a feature, a limit or a bug.
enum class Generation : uint8_t { Evergreen, Gfx8, Gfx9, Gfx10, Gfx11, Gfx12 };
/// Gfx9 and Gfx94 are what all members of gfx9-generic and of gfx9-4-generic have.
enum class InstructionSet : uint8_t {
  None,
  Gfx8,
  Gfx9,
  Gfx906,
  Gfx908,
  Gfx90a,
  Gfx94,
  Gfx942,
  Gfx950,
  Gfx103,
  Gfx11,
  Gfx115,
  Gfx12,
};

/// A feature of the target ID.
enum class Setting : uint8_t { Unsupported, Any, Off, On };

/// The design of the matrix unit, which decides the layout of its operands and its wait states.
enum class MatrixUnit : uint8_t {
  None,
  Cdna1,
  Cdna2,
  Cdna3,
  Cdna4,
  WmmaWithCopies,  ///< each 16 lanes hold a copy of the inputs, and a 16-bit sum takes a whole register
  Wmma,
};

/// The caches between a wave and memory, and how an access steers them.
enum class Caches : uint8_t {
  L1,              ///< glc passes it by
  L1AndSystemL2,   ///< also, the L2 is written back and invalidated for the system's sake
  ScopeBits,       ///< sc0 and sc1 name a scope
  L0AndL1,         ///< glc and dlc pass them by
  L0AndL1AndMall,  ///< glc passes both by, and dlc keeps a line out of the last cache
  ScopeField,      ///< a scope and a temporal hint
};

/// What a kernel does before a flat access can reach its scratch memory.
enum class FlatScratchSetUp : uint8_t { None, SizeAndOffset, AddressInSgprs, AddressInHardwareRegister };

/// A row of the table of chips, with the features that the user chose applied.
struct Target {
  std::string_view name;
  std::string_view genericName;  ///< the generic target whose code the chip also runs; a generic target's own name
  Generation generation = Generation::Gfx9;
  InstructionSet instructionSet = InstructionSet::None;
  uint8_t elfMachine = 0;
  uint8_t waveSize = 64;
  Setting xnack = Setting::Unsupported;
  Setting sramecc = Setting::Unsupported;
  bool cuMode = false;  ///< a workgroup stays on one compute unit; always so without hasWgpMode
  const Timing* timing = nullptr;

  // Limits.
  uint16_t addressableSgprs = 0;  ///< s0 up, without VCC and its kin
  uint16_t sgprsPerSimd = 0;      ///< 0 where they do not limit occupancy
  uint16_t addressableVgprs = 256;
  uint16_t vgprsPerSimd = 0;  ///< at this wave size, with the accumulator registers that share their file
  uint8_t vgprGranule = 0;    ///< of allocation, at this wave size
  uint8_t maxWavesPerSimd = 0;
  uint8_t constantBusLimit = 1;
  uint32_t maxLdsBytes = 65536;
  uint8_t simdsPerCu = 4;
  uint32_t ldsBytesPerCu = 65536;  ///< these two count a workgroup processor as the unit, unless cuMode is set
  int32_t minGlobalOffset = 0, maxGlobalOffset = 0;  ///< of global and scratch instructions
  int32_t maxFlatOffset = 0;
  int32_t maxScalarOffset = 0;
  int32_t maxBufferOffset = 0;
  uint8_t maxLoadToLdsBytes = 0;  ///< for each lane
  uint8_t maxNopStates = 16;      ///< that one s_nop is sure to give
  uint8_t codeLineBytes = 64;
  uint8_t linesPrefetched = 0;    ///< beyond the instruction that is running
  uint8_t maxLinesPreloaded = 0;  ///< that a descriptor can ask for before the kernel starts
  uint8_t shaderCycleBits = 0;    ///< of the clock among the hardware registers

  // Waves and registers.
  bool hasWave32 = false;
  bool hasWgpMode = false;  ///< a workgroup may spread over the two compute units of a workgroup processor
  bool hasAgprs = false;
  bool hasUnifiedVgprs = false;  ///< AGPRs share the VGPRs' file, memory reaches them, and an MFMA sums in either
  bool alignsVgprTuples = false;
  bool hasNullRegister = false;
  bool hasApertureRegisters = false;
  bool hasGprIndexMode = false;
  bool hasDynamicVgprs = false;
  bool canReleaseVgprs = false;  ///< by a message, before the wave ends

  // The start of a kernel, calls and traps.
  bool hasPackedWorkItemIds = false;
  bool hasArchitectedWorkgroupIds = false;  ///< they arrive in trap temporaries
  bool hasKernargPreload = false;
  bool hasForwardProgress = false;  ///< the descriptor can ask for that, and for memory to return in order
  bool hasChainCalls = false;
  bool getPcLacksSign = false;  ///< s_getpc gives 48 bits, which a pointer must have sign-extended
  bool trapNeedsQueuePointer = false;

  // Arithmetic.
  MatrixUnit matrixUnit = MatrixUnit::None;
  bool hasLongLiterals = false;  ///< VOP3 takes a literal
  bool hasSdwa = false;
  bool hasScalarSdwa = false;  ///< SDWA takes SGPRs and constants
  bool hasDpp8 = false;
  bool hasLongDpp = false;          ///< on the 64-bit forms
  bool hasScalarDppSource = false;  ///< the second source of a 64-bit form with DPP may be an SGPR or a constant
  bool hasDualIssue = false;
  bool dualMovesShareNoPort = false;  ///< the second of two moves in a pair reads through the third port
  bool hasScalarFloat = false;
  bool shortFormsNameHalves = false;  ///< so a 16-bit operand of one is among v0 to v127
  bool hasTrue16 = false;  ///< 16-bit operands name halves of VGPRs, and a result leaves the other half alone
  bool cmpxWritesOnlyExec = false;
  bool hasIeeeModeBit = false;       ///< without it, minima and maxima are IEEE 754's of numbers, and omod always works
  bool minMaxKeepDenormals = false;  ///< whatever the mode
  bool hasShortTrigRange = false;    ///< v_sin and v_cos take only 256 turns
  bool hasOcpFp8 = false;            ///< else the 8-bit floats have no infinity and no negative zero

  // Memory.
  Caches caches = Caches::L1;
  FlatScratchSetUp flatScratchSetUp = FlatScratchSetUp::None;
  bool hasGlobalInstructions = false;
  bool hasArchitectedScratch = false;  ///< scratch instructions, and no set-up for them; else buffer instructions
  bool hasUnalignedScratch = false;    ///< else no access may cross a dword, since the next is another lane's
  bool hasSignedScratchAddresses = false;
  bool addsScalarOffsets = false;  ///< a scalar load takes a register and a number as its offset at once
  bool bufferOffsetTakesConstants = false;
  bool packsD16 = false;          ///< two 16-bit components of a formatted access share a register
  bool hasMemberWithEcc = false;  ///< a generic chip, on which a load into half a register may clear the other
  bool hasUnalignedLds = false;
  bool ldsNeedsM0 = false;
  bool ldsComparandComesFirst = false;  ///< in a compare-and-swap
  bool permutesWithinHalves = false;    ///< ds_bpermute stays within 32 lanes
  bool servesRemoteAtomics = false;     ///< any atomic on the host's memory is right for the chip's own threads
  bool floatAtomicsLackResults = false;
  bool atomicAddFlushesDenormals = false;  ///< of f32 in global memory
  bool hasImages = false;
  bool hasHalfImageAddresses = false;
  bool hasGws = false;
  bool replaysGws = false;
  bool hasCompressedExports = false;  ///< also the valid mask and the null target
  bool needsPixelExport = false;      ///< even of a shader that has no outputs

  // Waits and hints.
  bool hasSplitCounters = false;
  bool hasStoreCounter = false;
  bool flatCountsInOrder = false;  ///< else the counter of the unit that does not serve the access may fall early
  bool barrierNeedsDrain = false;  ///< a wave may have nothing in flight at s_barrier
  bool hasDelayAlu = false;
  bool hasHardClauses = false;
  bool clausesTakeStores = false;

  // Hazards and bugs. docs/hardware-bugs.md has the cure and the check of each.
  bool needsWaitStates = false;
  bool overlapsVectorWork = false;        ///< vector instructions run side by side, and less is forwarded between them
  bool hasM0AddressHazard = false;        ///< an instruction that addresses by M0 reads it a cycle early
  bool hasWideStoreHazard = false;        ///< a scalar offset does not hide that a wide store reads its data late
  bool hasDoubleMatrixMemoryBug = false;  ///< an f64 MFMA hides a vector result from the memory access after it
  bool hasMixedAccumulationHazard = false;  ///< only MFMAs of one kind hand an accumulator on at once
  bool hasForwardingHazards = false;        ///< which s_waitcnt_depctr ends
  bool hasWave64ForwardingHazards = false;
  bool hasTransUseHazard = false;
  bool hasSgprReadHazard = false;
  bool hasDualIssueParityHazard = false;
  bool hasFloatAtomicModeHazard = false;  ///< s_denorm_mode may reach a floating-point atomic before it
  bool hasMadIntraForwardBug = false;     ///< the result of v_mad_u64_u32 and v_mad_i64_i32 may overlap no source
  bool hasShiftAmountBug = false;         ///< a 64-bit shift reads the VGPR after its amount too
  bool hasFp8WithoutSdwaBug = false;
  bool hasPackedOpSelBug =
      false;  ///< the lower element of a packed f32 result is unreliable if op_sel picks its source
  bool repeatsDotConstants = false;   ///< an inline factor of a dot product of pairs fills both halves
  bool hasMatrixConstantBug = false;  ///< an MFMA cannot add to an inline constant
  bool hasScratchSwizzleBug = false;  ///< a carry out of the two lowest bits of an address in two registers is lost
  bool hasNegativeScratchOffsetBug = false;
  bool hasGatherD16Bug = false;    ///< a packed gather writes as many registers as an unpacked one
  bool hasIgnoredTrapBug = false;  ///< s_trap does nothing in a privileged wave
  bool padsUserSgprs = false;      ///< in wave32, a kernel's user and system SGPRs must number 16 or more
  bool needsExportPriority = false;

  unsigned maskDwords() const { return waveSize / 32U; }
  bool isR600() const { return generation == Generation::Evergreen; }
  bool isGeneric() const { return name == genericName; }
  bool hasSeparateAgprs() const { return hasAgprs && !hasUnifiedVgprs; }
  /// Whether the chip runs code that was made for `other`, leaving the features of the target ID aside.
  bool runsCodeFor(const Target& other) const { return other.name == name || other.name == genericName; }
};

/// `cpu` may be a target ID such as "gfx942:xnack-", and `features` is as in -mattr: "+wavefrontsize64,-xnack".
/// Throws an Error for an unknown chip or a feature that it cannot have.
Target findTarget(std::string_view cpu, std::string_view features = {});
std::span<const Target> allTargets();
/// The same chip at another wave size, which it must have.
Target withWaveSize(const Target& target, unsigned waveSize);
/// The same chip with a compute unit or a workgroup processor as the home of a workgroup, where it has the choice.
Target withCuMode(const Target& target, bool cuMode);
/// "gfx942:sramecc+:xnack-".
std::string targetId(const Target& target);
}  // namespace swell
