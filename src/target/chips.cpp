// The table of chips. A family is a function that starts from the one before it and says what is new. A chip is one
// row at the end: its family, its name, its number in the ELF header, and whatever sets it apart from its sisters.
#include <array>

#include "target/target.h"
#include "target/timing.h"

namespace swell {
namespace {
constexpr Target evergreen() {
  return {.generation = Generation::Evergreen,
          .cuMode = true,
          .timing = &kGcn3Timing,
          .addressableVgprs = 128,
          .maxLdsBytes = 32768,
          .ldsBytesPerCu = 32768};
}

/// What gfx8 and gfx9 have in common.
constexpr Target gcn() {
  Target chip{.cuMode = true};
  chip.addressableSgprs = 102;
  chip.sgprsPerSimd = 800;
  chip.vgprsPerSimd = 256;
  chip.vgprGranule = 4;
  chip.maxWavesPerSimd = 10;
  chip.maxScalarOffset = 0xfffff;
  chip.maxBufferOffset = 4095;
  chip.maxLoadToLdsBytes = 4;
  chip.hasSdwa = chip.hasIeeeModeBit = true;
  chip.hasImages = chip.hasGws = chip.bufferOffsetTakesConstants = chip.ldsComparandComesFirst = true;
  chip.hasCompressedExports = chip.needsPixelExport = true;
  chip.barrierNeedsDrain = chip.needsWaitStates = true;
  return chip;
}

constexpr Target gfx8() {
  Target chip = gcn();
  chip.generation = Generation::Gfx8;
  chip.instructionSet = InstructionSet::Gfx8;
  chip.timing = &kGcn3Timing;
  chip.flatScratchSetUp = FlatScratchSetUp::SizeAndOffset;
  chip.maxNopStates = 8;
  chip.ldsNeedsM0 = chip.trapNeedsQueuePointer = chip.minMaxKeepDenormals = chip.hasShortTrigRange = true;
  return chip;
}

constexpr Target gfx9() {
  Target chip = gcn();
  chip.genericName = "gfx9-generic";
  chip.generation = Generation::Gfx9;
  chip.instructionSet = InstructionSet::Gfx9;
  chip.timing = &kGcn5Timing;
  chip.xnack = Setting::Any;
  chip.flatScratchSetUp = FlatScratchSetUp::AddressInSgprs;
  chip.minGlobalOffset = -4096;
  chip.maxGlobalOffset = chip.maxFlatOffset = 4095;
  chip.hasScalarSdwa = chip.hasGprIndexMode = chip.hasApertureRegisters = true;
  chip.hasGlobalInstructions = chip.addsScalarOffsets = chip.packsD16 = chip.hasHalfImageAddresses = true;
  chip.hasUnalignedLds = chip.hasUnalignedScratch = chip.replaysGws = true;
  chip.hasM0AddressHazard = chip.hasNegativeScratchOffsetBug = chip.hasGatherD16Bug = true;
  return chip;
}

/// A GCN chip for compute, with ECC and dot products.
constexpr Target gfx906() {
  Target chip = gfx9();
  chip.instructionSet = InstructionSet::Gfx906;
  chip.sramecc = Setting::Any;
  return chip;
}

constexpr Target cdna1() {
  Target chip = gfx906();
  chip.genericName = {};
  chip.instructionSet = InstructionSet::Gfx908;
  chip.matrixUnit = MatrixUnit::Cdna1;
  chip.hasAgprs = chip.floatAtomicsLackResults = chip.atomicAddFlushesDenormals = chip.hasMatrixConstantBug = true;
  return chip;
}

constexpr Target cdna2() {
  Target chip = cdna1();
  chip.instructionSet = InstructionSet::Gfx90a;
  chip.timing = &kCdna2Timing;
  chip.vgprsPerSimd = 512;
  chip.vgprGranule = 8;
  chip.maxWavesPerSimd = 8;
  chip.linesPrefetched = 16;
  chip.matrixUnit = MatrixUnit::Cdna2;
  chip.caches = Caches::L1AndSystemL2;
  chip.hasUnifiedVgprs = chip.alignsVgprTuples = chip.hasPackedWorkItemIds = chip.hasKernargPreload = true;
  chip.barrierNeedsDrain = chip.floatAtomicsLackResults = chip.hasMatrixConstantBug = chip.hasGatherD16Bug = false;
  chip.hasShiftAmountBug = chip.hasDoubleMatrixMemoryBug = true;
  return chip;
}

constexpr Target cdna3() {
  Target chip = cdna2();
  chip.genericName = "gfx9-4-generic";
  chip.instructionSet = InstructionSet::Gfx942;
  chip.timing = &kCdna3Timing;
  chip.matrixUnit = MatrixUnit::Cdna3;
  chip.caches = Caches::ScopeBits;
  chip.flatScratchSetUp = FlatScratchSetUp::None;
  chip.hasArchitectedScratch = chip.servesRemoteAtomics = true;
  chip.hasImages = chip.atomicAddFlushesDenormals = chip.hasDoubleMatrixMemoryBug = false;
  chip.overlapsVectorWork = chip.hasWideStoreHazard = chip.hasFp8WithoutSdwaBug = chip.hasMixedAccumulationHazard =
      true;
  return chip;
}

constexpr Target cdna4() {
  Target chip = cdna3();
  chip.instructionSet = InstructionSet::Gfx950;
  chip.timing = &kCdna4Timing;
  chip.maxLdsBytes = chip.ldsBytesPerCu = 163840;
  chip.maxLoadToLdsBytes = 16;
  chip.matrixUnit = MatrixUnit::Cdna4;
  chip.hasOcpFp8 = chip.hasPackedOpSelBug = true;
  chip.hasFp8WithoutSdwaBug = false;
  return chip;
}

/// The instructions and the memory of the lesser member, and the wait states of the other.
constexpr Target cdna3Or4() {
  Target chip = cdna3();
  chip.instructionSet = InstructionSet::Gfx94;
  chip.matrixUnit = MatrixUnit::Cdna4;
  chip.hasPackedOpSelBug = true;
  return chip;
}

/// What gfx10 and all after it have in common, in wave32 and with a workgroup processor as the unit.
constexpr Target rdna() {
  Target chip{.waveSize = 32};
  chip.addressableSgprs = 106;
  chip.vgprsPerSimd = 1024;
  chip.vgprGranule = 16;
  chip.maxWavesPerSimd = 16;
  chip.constantBusLimit = 2;
  chip.ldsBytesPerCu = 131072;
  chip.maxScalarOffset = 0xfffff;
  chip.maxBufferOffset = 4095;
  chip.linesPrefetched = 3;
  chip.shaderCycleBits = 20;
  chip.hasWave32 = chip.hasWgpMode = chip.hasForwardProgress = chip.hasChainCalls = true;
  chip.hasNullRegister = chip.hasApertureRegisters = true;
  chip.hasLongLiterals = chip.hasDpp8 = chip.cmpxWritesOnlyExec = chip.hasIeeeModeBit = true;
  chip.hasGlobalInstructions = chip.addsScalarOffsets = chip.bufferOffsetTakesConstants = chip.packsD16 = true;
  chip.hasUnalignedLds = chip.hasUnalignedScratch = chip.permutesWithinHalves = true;
  chip.hasImages = chip.hasHalfImageAddresses = chip.hasGws = chip.replaysGws = true;
  chip.hasStoreCounter = chip.flatCountsInOrder = chip.hasHardClauses = true;
  return chip;
}

constexpr Target rdna2() {
  Target chip = rdna();
  chip.genericName = "gfx10-3-generic";
  chip.generation = Generation::Gfx10;
  chip.instructionSet = InstructionSet::Gfx103;
  chip.timing = &kRdna2Timing;
  chip.minGlobalOffset = -2048;
  chip.maxGlobalOffset = chip.maxFlatOffset = 2047;
  chip.maxLoadToLdsBytes = 4;
  chip.caches = Caches::L0AndL1;
  chip.flatScratchSetUp = FlatScratchSetUp::AddressInHardwareRegister;
  chip.hasSdwa = chip.hasScalarSdwa = chip.ldsComparandComesFirst = chip.hasCompressedExports = true;
  chip.hasFloatAtomicModeHazard = true;
  return chip;
}

/// What gfx11 brought, and gfx12 keeps.
constexpr Target rdna3() {
  Target chip = rdna();
  chip.codeLineBytes = 128;
  chip.hasArchitectedScratch = chip.hasPackedWorkItemIds = chip.canReleaseVgprs = true;
  chip.hasLongDpp = chip.hasDualIssue = chip.shortFormsNameHalves = chip.hasDelayAlu = chip.clausesTakeStores = true;
  chip.hasForwardingHazards = chip.repeatsDotConstants = true;
  return chip;
}

constexpr Target gfx11() {
  Target chip = rdna3();
  chip.genericName = "gfx11-generic";
  chip.generation = Generation::Gfx11;
  chip.instructionSet = InstructionSet::Gfx11;
  chip.timing = &kRdna3Timing;
  chip.minGlobalOffset = -4096;
  chip.maxGlobalOffset = chip.maxFlatOffset = 4095;
  chip.maxLinesPreloaded = 63;
  chip.matrixUnit = MatrixUnit::WmmaWithCopies;
  chip.caches = Caches::L0AndL1AndMall;
  chip.hasTrue16 = true;
  chip.hasWave64ForwardingHazards = chip.hasDualIssueParityHazard = chip.hasScratchSwizzleBug = true;
  chip.hasTransUseHazard = chip.hasMadIntraForwardBug = chip.hasIgnoredTrapBug = true;
  return chip;
}

constexpr Target gfx115() {
  Target chip = gfx11();
  chip.instructionSet = InstructionSet::Gfx115;
  chip.hasScalarFloat = chip.hasScalarDppSource = true;
  chip.hasTransUseHazard = chip.hasMadIntraForwardBug = false;
  chip.needsExportPriority = true;
  return chip;
}

constexpr Target withMoreVgprs(Target chip) {
  chip.vgprsPerSimd = 1536;
  chip.vgprGranule = 24;
  return chip;
}

constexpr Target gfx12() {
  Target chip = withMoreVgprs(rdna3());
  chip.genericName = "gfx12-generic";
  chip.generation = Generation::Gfx12;
  chip.instructionSet = InstructionSet::Gfx12;
  chip.timing = &kRdna4Timing;
  chip.minGlobalOffset = -0x800000;
  chip.maxGlobalOffset = chip.maxFlatOffset = chip.maxBufferOffset = chip.maxScalarOffset = 0x7fffff;
  chip.maxLinesPreloaded = 255;
  chip.shaderCycleBits = 64;
  chip.matrixUnit = MatrixUnit::Wmma;
  chip.caches = Caches::ScopeField;
  chip.hasArchitectedWorkgroupIds = chip.hasSplitCounters = chip.hasDynamicVgprs = chip.getPcLacksSign = true;
  chip.hasScalarFloat = chip.hasScalarDppSource = chip.dualMovesShareNoPort = chip.hasOcpFp8 = true;
  chip.hasSignedScratchAddresses = chip.servesRemoteAtomics = true;
  chip.hasIeeeModeBit = chip.bufferOffsetTakesConstants = chip.permutesWithinHalves = false;
  chip.hasGws = chip.replaysGws = false;
  chip.hasSgprReadHazard = true;
  return chip;
}

constexpr Target withUserSgprBug(Target chip) {
  chip.padsUserSgprs = true;
  return chip;
}

constexpr Target anyGfx11() {
  Target chip = withUserSgprBug(gfx11());
  chip.needsExportPriority = true;
  return chip;
}

constexpr Target anyGfx9() {
  Target chip = gfx9();
  chip.hasMemberWithEcc = true;
  return chip;
}

constexpr Target row(std::string_view name, uint8_t elfMachine, Target family) {
  family.name = name;
  family.elfMachine = elfMachine;
  return family;
}

constexpr std::array kTargets = {
    row("gfx803", 0x2a, gfx8()),
    row("gfx906", 0x2f, gfx906()),
    row("gfx908", 0x30, cdna1()),
    row("gfx90a", 0x3f, cdna2()),
    row("gfx942", 0x4c, cdna3()),
    row("gfx950", 0x4f, cdna4()),
    row("gfx1030", 0x36, rdna2()),
    row("gfx1031", 0x37, rdna2()),
    row("gfx1032", 0x38, rdna2()),
    row("gfx1033", 0x39, rdna2()),
    row("gfx1034", 0x3e, rdna2()),
    row("gfx1035", 0x3d, rdna2()),
    row("gfx1036", 0x45, rdna2()),
    row("gfx1100", 0x41, withUserSgprBug(withMoreVgprs(gfx11()))),
    row("gfx1101", 0x46, withMoreVgprs(gfx11())),
    row("gfx1102", 0x47, withUserSgprBug(gfx11())),
    row("gfx1103", 0x44, gfx11()),
    row("gfx1150", 0x43, gfx115()),
    row("gfx1151", 0x4a, withMoreVgprs(gfx115())),
    row("gfx1152", 0x55, gfx115()),
    row("gfx1153", 0x58, gfx115()),
    row("gfx1200", 0x48, gfx12()),
    row("gfx1201", 0x4e, gfx12()),
    row("gfx9-generic", 0x51, anyGfx9()),
    row("gfx9-4-generic", 0x5f, cdna3Or4()),
    row("gfx10-3-generic", 0x53, rdna2()),
    row("gfx11-generic", 0x54, anyGfx11()),
    row("gfx12-generic", 0x59, gfx12()),
    row("cypress", 0x09, evergreen()),
};
}  // namespace

std::span<const Target> allTargets() { return kTargets; }
}  // namespace swell
