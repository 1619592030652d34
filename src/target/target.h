#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

namespace swell {
enum class Op : uint16_t;

enum class Generation : uint8_t { Evergreen, Gfx8, Gfx9, Gfx11, Gfx12 };

/// A feature of the target ID.
enum class Setting : uint8_t { Unsupported, Any, Off, On };

/// For each Op, a bit for each instruction set that has it.
extern const uint8_t kSetsOfOp[];
enum class InstructionSet : uint8_t { None = 0, Gfx8 = 1, Gfx942 = 2, Gfx11 = 4, Gfx115 = 8, Gfx12 = 16 };

/// A row of the table of chips, with the features that the user chose applied.
struct Target {
  std::string_view name;
  Generation generation = Generation::Gfx9;
  InstructionSet instructionSet = InstructionSet::None;
  uint8_t elfMachine = 0;
  uint8_t waveSize = 64;
  Setting xnack = Setting::Unsupported;
  Setting sramecc = Setting::Unsupported;

  uint16_t addressableSgprs = 0;  ///< s0 up, without VCC and its kin
  uint16_t sgprsPerSimd = 0;      ///< 0 where they do not limit occupancy
  uint16_t addressableVgprs = 256;
  uint16_t vgprsPerSimd = 0;  ///< at this wave size, accumulator registers included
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

  bool hasWave32 = false;
  bool hasAgprs = false;
  bool alignsVgprTuples = false;
  bool hasLongLiterals = false;  ///< VOP3 takes a literal
  bool hasSdwa = false;
  bool hasScalarSdwa = false;  ///< SDWA takes SGPRs and constants
  bool hasDpp8 = false;        ///< and DPP on the 64-bit forms
  bool hasDualIssue = false;
  bool hasGprIndexMode = false;
  bool hasGlobalInstructions = false;
  bool hasArchitectedScratch = false;  ///< scratch instructions, and no set-up for them; else buffer instructions
  bool hasApertureRegisters = false;
  bool hasPackedWorkItemIds = false;
  bool hasArchitectedWorkgroupIds = false;  ///< they arrive in trap temporaries
  bool hasKernargPreload = false;
  bool hasUnalignedLds = false;
  bool ldsNeedsM0 = false;
  bool hasImages = false;
  bool hasGws = false;
  bool replaysGws = false;
  bool hasSplitCounters = false;
  bool hasStoreCounter = false;
  bool hasDelayAlu = false;
  bool hasHardClauses = false;
  bool hasNullRegister = false;
  bool hasIeeeModeBit = false;
  bool hasDynamicVgprs = false;
  bool hasScalarFloat = false;
  bool hasTrue16 = false;           ///< 16-bit operands name halves of VGPRs, and a result leaves the other half alone
  bool hasScalarDppSource = false;  ///< the second source of a 64-bit form with DPP may be an SGPR or a constant
  bool hasTransUseHazard = false;
  bool hasMadIntraForwardBug = false;  ///< the result of v_mad_u64_u32 and v_mad_i64_i32 may overlap no source
  bool padsUserSgprs = false;          ///< in wave32, a kernel's user and system SGPRs must number 16 or more
  bool cuMode = false;                 ///< a workgroup stays on one compute unit; always so before gfx10

  bool has(Op op) const { return kSetsOfOp[static_cast<unsigned>(op)] & static_cast<unsigned>(instructionSet); }
  unsigned maskDwords() const { return waveSize / 32U; }
  bool isR600() const { return generation == Generation::Evergreen; }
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
