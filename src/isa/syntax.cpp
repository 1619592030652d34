#include "isa/syntax.h"

#include "isa/immediates.h"
#include "isa/operand_shapes.h"

namespace swell::syntax {
namespace {
using enum Generation;

constexpr Word ofReg(std::string_view text, Reg reg) { return {text, uint16_t(number(reg))}; }

// clang-format off
constexpr Word kSpecialRegisters[] = {
    ofReg("vcc_lo", Reg::Vcc), ofReg("vcc_hi", Reg::VccHi), ofReg("exec_lo", Reg::Exec), ofReg("exec_hi", Reg::ExecHi),
    ofReg("m0", Reg::M0), ofReg("null", Reg::Null), ofReg("flat_scratch_lo", Reg::FlatScratch),
    ofReg("flat_scratch_hi", Reg::FlatScratchHi), ofReg("xnack_mask_lo", Reg::XnackMask),
    ofReg("xnack_mask_hi", Reg::XnackMaskHi), ofReg("src_shared_base", Reg::SharedBase),
    ofReg("src_shared_limit", Reg::SharedLimit), ofReg("src_private_base", Reg::PrivateBase),
    ofReg("src_private_limit", Reg::PrivateLimit), ofReg("src_vccz", Reg::Vccz), ofReg("src_execz", Reg::Execz),
    ofReg("src_scc", Reg::Scc), ofReg("scc", Reg::Scc), ofReg("mode", Reg::Mode)};

/// Without "HW_REG_". Of two names for a number, the first is printed.
constexpr Word kHardwareRegisters[] = {
    {"WAVE_MODE", 1, Gfx12}, {"WAVE_STATUS", 2, Gfx12}, {"WAVE_STATE_PRIV", 4, Gfx12}, {"WAVE_GPR_ALLOC", 5, Gfx12},
    {"WAVE_LDS_ALLOC", 6, Gfx12}, {"WAVE_HW_ID1", 23, Gfx12}, {"WAVE_HW_ID2", 24, Gfx12},
    {"WAVE_SCHED_MODE", 26, Gfx12}, {"SHADER_CYCLES_LO", 29, Gfx12}, {"SHADER_CYCLES_HI", 30, Gfx12},
    {"MODE", 1}, {"STATUS", 2}, {"TRAPSTS", 3, Gfx8, Gfx11}, {"HW_ID", 4, Gfx8, Gfx9}, {"GPR_ALLOC", 5},
    {"LDS_ALLOC", 6}, {"IB_STS", 7}, {"SH_MEM_BASES", 15, Gfx9, Gfx11}, {"XCC_ID", 20, Gfx9, Gfx9},
    {"FLAT_SCR_LO", 20, Gfx10, Gfx11}, {"FLAT_SCR_HI", 21, Gfx10, Gfx11}, {"HW_ID1", 23, Gfx10}, {"HW_ID2", 24, Gfx10},
    {"SHADER_CYCLES", 29, Gfx10, Gfx11}};

constexpr Word kMessages[] = {
    {"MSG_INTERRUPT", Message::Interrupt}, {"MSG_DEALLOC_VGPRS", Message::DeallocateVgprs, Gfx11},
    {"MSG_GS_ALLOC_REQ", 9, Gfx9}, {"MSG_GET_DOORBELL", 10, Gfx9, Gfx10},
    {"MSG_RTN_GET_DOORBELL", Message::GetDoorbell, Gfx11}, {"MSG_RTN_GET_DDID", 129, Gfx11},
    {"MSG_RTN_GET_TMA", 130, Gfx11}, {"MSG_RTN_GET_REALTIME", Message::GetRealTime, Gfx11}};

constexpr Word kAluDelays[] = {
    {"NO_DEP", 0}, {"VALU_DEP_1", 1}, {"VALU_DEP_2", 2}, {"VALU_DEP_3", 3}, {"VALU_DEP_4", 4}, {"TRANS32_DEP_1", 5},
    {"TRANS32_DEP_2", 6}, {"TRANS32_DEP_3", 7}, {"FMA_ACCUM_CYCLE_1", 8}, {"SALU_CYCLE_1", 9}, {"SALU_CYCLE_2", 10},
    {"SALU_CYCLE_3", 11}};
constexpr Word kAluDelaySkips[] = {{"SAME", 0}, {"NEXT", 1}, {"SKIP_1", 2}, {"SKIP_2", 3}, {"SKIP_3", 4}, {"SKIP_4", 5}};
constexpr Word kGprIndexModes[] = {{"SRC0", 1}, {"SRC1", 2}, {"SRC2", 4}, {"DST", 8}};
constexpr Word kExportTargets[] = {
    {"mrt", ExportTarget::Colour0}, {"mrtz", ExportTarget::Depth}, {"null", ExportTarget::Null, Gfx8, Gfx10},
    {"pos", ExportTarget::Position0}, {"prim", ExportTarget::Primitive, Gfx10}, {"dual_src_blend", 21, Gfx11},
    {"param", ExportTarget::Parameter0, Gfx8, Gfx10}};
/// Without "SQ_RSRC_IMG_".
constexpr Word kImageDimensions[] = {
    {"1D", 0}, {"2D", 1}, {"3D", 2}, {"CUBE", 3}, {"1D_ARRAY", 4}, {"2D_ARRAY", 5}, {"2D_MSAA", 6}, {"2D_MSAA_ARRAY", 7}};
constexpr Word kSdwaSelects[] = {
    {"BYTE_0", 0}, {"BYTE_1", 1}, {"BYTE_2", 2}, {"BYTE_3", 3}, {"WORD_0", 4}, {"WORD_1", 5}, {"DWORD", 6}};
constexpr Word kSdwaUnused[] = {{"UNUSED_PAD", 0}, {"UNUSED_SEXT", 1}, {"UNUSED_PRESERVE", 2}};
constexpr Word kScopes[] = {{"SCOPE_CU", 0}, {"SCOPE_SE", 1}, {"SCOPE_DEV", 2}, {"SCOPE_SYS", 3}};
constexpr Word kOutputModifiers[] = {{"mul:1", 0}, {"div:1", 0}, {"mul:2", 1}, {"mul:4", 2}, {"div:2", 3}};
constexpr Word kDppControls[] = {
    {"row_shl:", Dpp::RowShiftLeft}, {"row_shr:", Dpp::RowShiftRight}, {"row_ror:", Dpp::RowRotateRight},
    {"wave_shl:1", Dpp::WaveShiftLeft1}, {"wave_rol:1", Dpp::WaveRotateLeft1}, {"wave_shr:1", Dpp::WaveShiftRight1},
    {"wave_ror:1", Dpp::WaveRotateRight1}, {"row_mirror", Dpp::RowMirror}, {"row_half_mirror", Dpp::RowHalfMirror},
    {"row_bcast:15", Dpp::RowBroadcast15}, {"row_bcast:31", Dpp::RowBroadcast31},
    {"row_newbcast:", Dpp::RowShare, Gfx9, Gfx9}, {"row_share:", Dpp::RowShare, Gfx10},
    {"row_xmask:", Dpp::RowXorMask, Gfx10}};

constexpr Word kCacheFlags[] = {{"glc", CachePolicy::Glc}, {"slc", CachePolicy::Slc}, {"dlc", CachePolicy::Dlc},
                                {"scc", CachePolicy::Sc1}};
constexpr Word kScopeFlags[] = {{"sc0", CachePolicy::Glc}, {"nt", CachePolicy::Slc}, {"sc1", CachePolicy::Sc1}};
/// 3 is BYPASS at system scope.
constexpr Word kLoadHints[] = {
    {"TH_LOAD_RT", 0}, {"TH_LOAD_NT", 1}, {"TH_LOAD_HT", 2}, {"TH_LOAD_LU", 3}, {"TH_LOAD_NT_RT", 4},
    {"TH_LOAD_RT_NT", 5}, {"TH_LOAD_NT_HT", 6}, {"TH_LOAD_BYPASS", 3}};
constexpr Word kStoreHints[] = {
    {"TH_STORE_RT", 0}, {"TH_STORE_NT", 1}, {"TH_STORE_HT", 2}, {"TH_STORE_WB", 3}, {"TH_STORE_NT_RT", 4},
    {"TH_STORE_RT_NT", 5}, {"TH_STORE_NT_HT", 6}, {"TH_STORE_NT_WB", 7}, {"TH_STORE_BYPASS", 3}};
constexpr Word kAtomicHints[] = {
    {"TH_ATOMIC_RT", 0}, {"TH_ATOMIC_RETURN", 1}, {"TH_ATOMIC_NT", 2}, {"TH_ATOMIC_NT_RETURN", 3},
    {"TH_ATOMIC_CASCADE_RT", 4}, {"TH_ATOMIC_CASCADE_NT", 6}};
constexpr Word kDependencyCounters[] = {
    {"depctr_hold_cnt", 0x80}, {"depctr_sa_sdst", 0x1}, {"depctr_va_vdst", 0xf000}, {"depctr_va_sdst", 0xe00},
    {"depctr_va_ssrc", 0x100}, {"depctr_va_vcc", 0x2}, {"depctr_vm_vsrc", 0x1c}};
constexpr std::string_view kInlineFloats[] = {"0.5", "-0.5", "1.0", "-1.0", "2.0", "-2.0", "4.0", "-4.0", "0.15915494"};
// clang-format on

bool holdsOn(const Word& word, Generation generation) { return generation >= word.from && generation <= word.to; }
}  // namespace

std::string_view wordFor(Words words, unsigned value, Generation generation) {
  for (const Word& word : words)
    if (word.value == value && holdsOn(word, generation)) return word.text;
  return {};
}

const Word* findWord(Words words, std::string_view text, Generation generation) {
  for (const Word& word : words)
    if (word.text == text && holdsOn(word, generation)) return &word;
  return nullptr;
}

Words specialRegisters() { return kSpecialRegisters; }
Words hardwareRegisters() { return kHardwareRegisters; }
Words messages() { return kMessages; }
Words aluDelays() { return kAluDelays; }
Words aluDelaySkips() { return kAluDelaySkips; }
Words gprIndexModes() { return kGprIndexModes; }
Words exportTargets() { return kExportTargets; }
Words imageDimensions() { return kImageDimensions; }
Words sdwaSelects() { return kSdwaSelects; }
Words sdwaUnused() { return kSdwaUnused; }
Words scopes() { return kScopes; }
Words outputModifiers() { return kOutputModifiers; }
Words dppControls() { return kDppControls; }
Words dependencyCounters() { return kDependencyCounters; }
std::span<const std::string_view> inlineFloats() { return kInlineFloats; }

Words cacheFlags(Format format, const Target& target) {
  return target.caches == Caches::ScopeBits && format != Format::Smem ? Words(kScopeFlags) : Words(kCacheFlags);
}

Words temporalHints(const OpInfo& row) {
  if (row.has(Trait::Atomic)) return kAtomicHints;
  return row.has(Trait::Stores) ? Words(kStoreHints) : Words(kLoadHints);
}

unsigned exportTargetCount(unsigned first) {
  switch (first) {
    case ExportTarget::Colour0: return 8;
    case ExportTarget::Position0: return 5;
    case ExportTarget::Primitive + 1: return 2;
    case ExportTarget::Parameter0: return 32;
    default: return 1;
  }
}

OperandOrder operandOrder(const OpInfo& row, unsigned resultCount) {
  OperandOrder order;
  const unsigned count = writtenSourceCount(row);
  const auto sources = [&](unsigned first, unsigned end) {
    for (unsigned at = first; at < std::min(end, count); ++at) order.slots[order.count++] = {false, uint8_t(at)};
  };
  const auto results = [&](unsigned end) {
    for (unsigned at = 0; at < std::min(end, resultCount); ++at) order.slots[order.count++] = {true, uint8_t(at)};
  };
  if (row.format == Format::Smem || row.isBuffer()) {
    const unsigned data = row.isBuffer() ? 3 : 2;
    count > data ? sources(data, count) : results(1);
    sources(0, data);
  } else if (row.format == Format::Image) {
    row.has(Trait::Stores) ? sources(ImageSource::Data, ImageSource::Data + 1) : results(1);
    sources(ImageSource::FirstAddress, count);
    sources(ImageSource::Descriptor, ImageSource::Sampler + row.has(Trait::Samples));
  } else if (row.isFlatFamily()) {
    results(1);
    sources(row.has(Trait::AddressedByLane), 1);
    sources(2, count);
    if (row.format != Format::Flat) sources(1, 2);
  } else if (row.sources[1].type == OperandType::Hwreg) {
    sources(1, 2);
    sources(0, 1);
  } else {
    results(isSwap(row) ? 1 : 2);
    sources(0, count);
  }
  return order;
}
}  // namespace swell::syntax
