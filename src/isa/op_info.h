#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "isa/modifiers.h"
#include "isa/opcodes.h"
#include "isa/operand_info.h"
#include "target/latency.h"
#include "target/target.h"

namespace swell {
enum class Format : uint8_t {
  Sop1,
  Sop2,
  Sopk,
  Sopc,
  Sopp,
  Smem,
  Valu,   ///< VOP1, VOP2, VOPC or VOP3, which can differ by generation: ask hasEncoding
  Vop3p,  ///< packed, mixed-precision, dot and WMMA instructions, and v_accvgpr_read and write
  Mfma,
  Ds,
  Flat,
  Global,
  Scratch,
  Buffer,
  TypedBuffer,
  Image,
  Export,
};

/// Where an instruction issues. Every SOPP instruction is Control.
enum class Unit : uint8_t { ScalarAlu, Control, ScalarMemory, VectorAlu, Matrix, Lds, VectorMemory, Export };

struct Trait {
  enum : uint64_t {
    // Registers that are not among the operands of isa/machine_inst.h.
    ReadsScc = 1ULL << 0,
    WritesScc = 1ULL << 1,
    ReadsVcc = 1ULL << 2,  ///< v_div_fmas, s_cbranch_vccz
    ReadsM0 = 1ULL << 3,   ///< on every target; see also readsM0
    WritesM0 = 1ULL << 4,
    ReadsExec = 1ULL << 5,   ///< every vector instruction but v_readlane and v_writelane
    WritesExec = 1ULL << 6,  ///< v_cmpx, s_and_saveexec
    ReadsMode = 1ULL << 7,
    WritesMode = 1ULL << 8,

    TiedResult = 1ULL << 9,     ///< the last source is the result's old value
    EarlyClobber = 1ULL << 10,  ///< the result may not partly overlap a source

    Loads = 1ULL << 11,  ///< an atomic both loads and stores
    Stores = 1ULL << 12,
    Atomic = 1ULL << 13,
    SignExtends = 1ULL << 14,   ///< a load of a byte or a short
    D16 = 1ULL << 15,           ///< the data is in 16-bit halves of registers
    D16High = 1ULL << 16,       ///< with D16: in the upper half
    TwoAddresses = 1ULL << 17,  ///< ds_read2 and its kin; memoryBytes is one element's
    Stride64 = 1ULL << 18,
    Formatted = 1ULL << 19,  ///< a buffer access that converts
    Gws = 1ULL << 20,
    LoadsToLds = 1ULL << 21,  ///< global_load_lds; a buffer load says so in Modifiers::lds
    Samples = 1ULL << 22,     ///< an image instruction with a sampler
    Gathers = 1ULL << 23,
    CacheControl = 1ULL << 24,  ///< an invalidation, a write-back or a prefetch

    Branch = 1ULL << 25,       ///< to a label
    Conditional = 1ULL << 26,  ///< with Branch
    Terminator = 1ULL << 27,   ///< branches, s_setpc and s_endpgm
    Call = 1ULL << 28,
    SideEffects = 1ULL << 29,  ///< more than its results, the traits above and its access to memory
    Wait = 1ULL << 30,         ///< for a counter

    Compare = 1ULL << 31,
    Transcendental = 1ULL << 32,
    CrossLane = 1ULL << 33,  ///< a lane's result depends on other lanes
    Dot = 1ULL << 34,
    Xdl = 1ULL << 35,          ///< an MFMA of the kind that gfx942's hazard tables call XDL
    Sparse = 1ULL << 36,       ///< SMFMAC and SWMMAC
    Mix = 1ULL << 37,          ///< v_fma_mix: HighFromHigh marks a source as f16, and NegHigh is not used, but Abs
    IndexedByM0 = 1ULL << 38,  ///< s_movrel and v_movrel

    // Modifiers of the 64-bit form.
    Clamp = 1ULL << 39,
    Omod = 1ULL << 40,
    OpSel = 1ULL << 41,   ///< on some generation: ask hasOpSel
    Packed = 1ULL << 42,  ///< op_sel and op_sel_hi; a source without HighFromHigh repeats its lower element

    SccIsNonzero = 1ULL << 43,     ///< with WritesScc: it tells whether the result is not zero
    AddressedByLane = 1ULL << 44,  ///< `addtid`: the lane's number stands for the address
    Scaled = 1ULL << 45,           ///< an MFMA or a conversion whose small floats come with a power of two
    Transposes = 1ULL << 46,       ///< a read of LDS
    TruthTable = 1ULL << 47,       ///< v_bitop3: see Modifiers::truthTable
  };
};

/// The outcomes for which a compare is true. Integer "not equal" is Less | Greater.
struct Condition {
  enum : uint8_t { Less = 1, Equal = 2, Greater = 4, Unordered = 8, Other = 16 };  ///< Other: class and bit tests
};

/// What an image instruction's address has besides its coordinates. Level is a level of detail, a clamp or a mip level.
struct ImagePart {
  enum : uint8_t {
    Offset = 1,
    Bias = 2,
    Reference = 4,
    Gradients = 8,
    HalfGradients = 16,
    Level = 32,
    NoCoordinates = 64
  };
};

/// What an atomic does. The type of its data tells the width, and whether it is signed or floating-point.
enum class AtomicKind : uint8_t {
  None,
  Swap,
  CompareSwap,
  Add,
  Sub,
  ReverseSub,
  Min,
  Max,
  And,
  Or,
  Xor,
  Increment,
  Decrement,
  MaskOr,
  ClampedSub,
  ConditionalSub,
  Other,
};

/// One row of the instruction table. Operands are in the order of isa/machine_inst.h.
struct alignas(64) OpInfo {
  static constexpr uint8_t kNoDual = 0xff;

  uint64_t traits = 0;
  Format format = Format::Sopp;
  Unit unit = Unit::Control;
  Latency latency = Latency::Control;
  uint8_t resultCount = 0;  ///< the most: an atomic and v_cmpx may go without
  uint8_t sourceCount = 0;  ///< a tied one included; an image instruction has more if its address is in pieces
  uint8_t passes = 0;       ///< of a matrix instruction, four cycles each on gfx942
  uint8_t memoryBytes = 0;  ///< that one lane accesses; 0 if a format or a mask decides
  AtomicKind atomic = AtomicKind::None;
  OperandInfo results[2];
  OperandInfo sources[6];
  Op commuted = Op::None;        ///< the same with the first two sources swapped, which may be itself
  Op inverted = Op::None;        ///< the compare with the opposite result
  Op execForm = Op::None;        ///< v_cmpx of a v_cmp
  uint8_t condition = 0;         ///< Condition bits of a compare; ImagePart bits of an image instruction
  uint8_t dualNumber = kNoDual;  ///< in VOPD. One of 16 or more can only be the second half

  constexpr bool has(uint64_t trait) const { return traits & trait; }
  constexpr bool isScalarAlu() const { return unit == Unit::ScalarAlu; }
  /// Matrix instructions included.
  constexpr bool isVectorAlu() const { return unit == Unit::VectorAlu || unit == Unit::Matrix; }
  constexpr bool isFlatFamily() const { return format >= Format::Flat && format <= Format::Scratch; }
  constexpr bool isBuffer() const { return format == Format::Buffer || format == Format::TypedBuffer; }
  constexpr bool accessesMemory() const { return has(Trait::Loads | Trait::Stores); }
};
static_assert(sizeof(OpInfo) == 64);

extern const OpInfo kOpTable[];
inline const OpInfo& info(Op op) { return kOpTable[static_cast<unsigned>(op)]; }

/// An instruction in one instruction set.
struct OpNumber {
  uint16_t code = 0;       ///< a Valu row has its VOP3 number
  uint16_t encodings = 0;  ///< a bit for each Encoding; none if the set lacks the instruction
};
constexpr unsigned kInstructionSets = static_cast<unsigned>(InstructionSet::Gfx12) + 1;
struct OpNumberTable {
  OpNumber of[kInstructionSets][kOpCount + 1];
};
extern const OpNumberTable kOpNumberTable;
inline OpNumber numberOf(Op op, const Target& target) {
  return kOpNumberTable.of[static_cast<unsigned>(target.instructionSet)][static_cast<unsigned>(op)];
}

inline bool hasOp(const Target& target, Op op) { return numberOf(op, target).encodings != 0; }
/// Whether the target has the instruction in that encoding. Default is false for the few that only have a short form.
inline bool hasEncoding(Op op, Encoding encoding, const Target& target) {
  return numberOf(op, target).encodings >> static_cast<unsigned>(encoding) & 1;
}

/// Whether OperandMod::High may stand on the 16-bit operands of the 64-bit form.
inline bool hasOpSel(Op op, const Target& target) {
  const OpInfo& row = info(op);
  if (target.generation == Generation::Gfx8) return false;
  if (row.has(Trait::Packed | Trait::Mix)) return true;
  if (target.hasTrue16 && row.format == Format::Valu && (is16Bit(row.results[0].type) || is16Bit(row.sources[0].type)))
    return true;
  return row.has(Trait::OpSel) && (target.generation >= Generation::Gfx11 || !hasEncoding(op, Encoding::Short, target));
}

/// Also true of the LDS accesses that M0 bounds on gfx803, and of what Modifiers::gds and lds turn into a reader.
inline bool readsM0(Op op, const Modifiers& mods, const Target& target) {
  const OpInfo& row = info(op);
  return row.has(Trait::ReadsM0) || mods.gds || mods.lds ||
         (target.ldsNeedsM0 && row.format == Format::Ds && row.accessesMemory());
}

inline unsigned dwordsOf(const OperandInfo& operand, const Target& target) {
  if (operand.sizing == Sizing::Fixed || operand.sizing == Sizing::Variable) return operand.dwords;
  if (operand.sizing == Sizing::Mask) return target.maskDwords();
  if (operand.sizing == Sizing::Halves) return target.packsD16 ? (operand.dwords + 1U) / 2 : operand.dwords;
  if (target.matrixUnit == MatrixUnit::WmmaWithCopies)
    return operand.sizing == Sizing::MatrixInput ? 2U * operand.dwords : 8 / target.maskDwords();
  return (operand.dwords + target.maskDwords() - 1) / target.maskDwords();
}

/// The mnemonic, without a suffix for the encoding.
std::string_view asmName(Op op, const Target& target);
/// "V_ADD_CO_U32": without suffixes such as _e64, _SADDR, _OFFEN, _IMM, _t16, _gfx9 or the _RTN of a flat atomic.
std::string mirName(Op op);
/// These give Op::None for an unknown name.
Op findOpByMirName(std::string_view name);
Op findOpByAsmName(std::string_view name, const Target& target);
}  // namespace swell
