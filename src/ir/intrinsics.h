#pragma once

#include <string_view>

#include "ir/inst.h"

namespace swell {
/// The `variant` of Generic::Intrinsic: target operations that no generic instruction expresses.
///
/// Unless its comment says otherwise, an intrinsic has a source for each argument in LLVM IR, a vector packed into one
/// tuple and an immediate as a constant, and a result for each member of what it returns. An i1 is a generic boolean.
/// Inst::type is the element type of the result, or else of the first argument. Import splits those that move data
/// between lanes into one for each dword, and refuses what the target lacks.
///
/// A family stands for many hardware instructions. Its last source, written "Op", is a constant that says which: see
/// `hardwareOp`.
enum class Intrinsic : uint16_t {
  // Families.
  VectorAlu,      ///< result <- the instruction's sources, Op. With `mods.clamp`; a truth table comes last
  ScalarAlu,      ///< result <- a source that is taken from the first active lane, Op
  ScalarControl,  ///< <- the immediate if it has one, Op. s_sleep, s_waitcnt, s_setprio, cache controls...
  ScalarRead,     ///< result <- the immediate if it has one, Op. Clocks, s_getreg, s_getpc, s_sendmsg_rtn
  Mfma,  ///< tuple <- a, b, c, [a sparse one's index], [byte and scale of a, then of b], Op. With `mods.matrix`
  Wmma,  ///< tuple <- the arguments in LLVM IR, Op
  /// value <- descriptor, index or Off, offset, scalar offset, Op. `mods.offset`, which is not negative but may be too
  /// large for the instruction, is added to the offset. `mods.cache` holds the policy bits, and `mods.format` a typed
  /// access's format.
  BufferLoad,
  BufferStore,       ///< <- descriptor, index or Off, offset, scalar offset, data, Op. Likewise
  BufferAtomic,      ///< old value <- the same. The data of a compare-and-swap is the new value and then the expected
  BufferLoadToLds,   ///< <- descriptor, index or Off, offset, scalar offset, LDS base, Op. Likewise
  GlobalLoadToLds,   ///< <- address, LDS base, Op. With `mods.offset`, which moves both addresses, and `mods.cache`
  TransposingLoad,   ///< value <- global or LDS address, Op. The lanes exchange what they load
  ScalarBufferLoad,  ///< value <- descriptor, offset. With `mods.cache`
  /// value <- descriptor, sampler or Off, Off, each dword of the address, Op. With `mods.image`, `.cache` and `.tfe`.
  ImageLoad,
  ImageStore,   ///< <- descriptor, Off, data, each dword of the address, Op. Likewise
  ImageAtomic,  ///< old value <- the same

  // Arithmetic with selectors.
  MixedSignDot,     ///< <- a is signed, a, b is signed, b, addend, clamp, Op
  ConvertFromFp8,   ///< <- dword, the byte or (for a pair) the half to take, Op
  ConvertToFp8,     ///< <- a, b or a seed, old dword, the half or (with a seed) the byte to replace, Op
  ConvertPart,      ///< <- the instruction's sources, the four bits of its op_sel, Op
  MaskedCountLow,   ///< mbcnt.lo
  MaskedCountHigh,  ///< mbcnt.hi
  WaveId,

  // Across lanes.
  ReadFirstLane,
  ReadLane,
  WriteLane,      ///< <- value, lane, old
  Ballot,         ///< a mask of the wave's size <- boolean
  InverseBallot,  ///< boolean <- mask
  UpdateDpp,      ///< <- old, source, control, row mask, bank mask, bound control. mov.dpp has an Undef old
  MoveDpp8,
  Permlane16,
  PermlaneX16,
  Permlane16Var,
  PermlaneX16Var,
  Permlane64,
  PermlaneSwap,  ///< both dwords <- a, b, fetch inactive, bound control, Op
  DsSwizzle,
  DsPermute,
  DsBpermute,
  DsBpermuteFromAll,  ///< reads inactive lanes too
  WaveReduce,         ///< uniform value <- value, constant Generic opcode: a sum, And, Or, Xor, a minimum or a maximum
  SetInactive,
  SetInactiveChainArg,
  StrictWwm,
  StrictWqm,
  Wqm,
  SoftWqm,
  WqmVote,

  // Order and synchronisation.
  Barrier,
  BarrierSignal,
  BarrierSignalIsFirst,
  BarrierWait,
  WaveBarrier,
  SchedBarrier,
  SchedGroupBarrier,
  IglpOpt,
  GwsInit,
  GwsBarrier,
  GwsSemaV,
  GwsSemaBr,
  GwsSemaP,
  GwsSemaReleaseAll,
  DsAppend,  ///< <- LDS address
  DsConsume,

  // The wave's state.
  SendMessage,
  SendMessageHalt,
  SetRegister,
  SleepVariable,
  TraceData,
  Trap,  ///< <- the queue pointer where the target's trap handler wants it
  DebugTrap,
  EndProgram,
  StackSave,     ///< private address <-
  StackRestore,  ///< <- private address

  // Shaders.
  Kill,
  Demote,
  LiveMask,
  PixelIsLive,
  Export,
  ExportCompressed,
  ExportRow,
  InitExec,
  InitExecFromInput,
  InitWholeWave,
  /// <- callee, exec mask, the arguments, and with dynamic VGPRs: their count, the fallback mask and callee.
  /// `mods.control` indexes Function::signatures, whose parameters count the arguments.
  ChainCall,

  // Only between import and the end of the optimiser.
  LdsVariable,    ///< its address <- that address, and a number of its own or 0 for dynamic LDS; both constants
  StartLifetime,  ///< <- Frame. The object's bytes become Undef
  Refusal,        ///< <- Texts: a message and its notes. Input that is an error unless it turns out never to run

  // The R600 family.
  R600Dot4,
  R600Cube,
  R600RsqClamped,
  R600ConstantRead,  ///< dwords <- byte address, constant buffer's number. With `mods.offset`
  R600StoreTyped,
  R600StoreSwizzle,

  Count
};

inline Intrinsic intrinsicOf(const Inst& inst) { return static_cast<Intrinsic>(inst.variant); }
/// The instruction that a member of a family stands for.
inline Op hardwareOp(const Inst& inst) { return static_cast<Op>(inst.sources().back().bits); }

std::string_view nameOf(Intrinsic intrinsic);
/// Its GenericTrait bits: see ir/generic_traits.h.
unsigned traitsOf(Intrinsic intrinsic);
/// Whether its last source is an Op.
bool isFamily(Intrinsic intrinsic);
}  // namespace swell
