#pragma once

#include "ir/inst.h"

namespace swell {
/// Instructions that no hardware has. Each comment gives results <- sources. A mask is a scalar value with a bit for
/// each lane. Those that lower to scalar arithmetic list a dead SCC as an Implicit result.
enum class Pseudo : uint16_t {
  // In generic code too.
  Phi = kFirstPseudo,  ///< value <- a source for each predecessor, in their order: see Block. Any may be a constant
  Copy,                ///< value or register <- the same or a constant, of any size; never from vector to scalar
  Pack,                ///< tuple <- its pieces from the lowest up: values, constants or Undef. MIR's REG_SEQUENCE
  ImplicitDef,         ///< value <-
  /// `variant` holds InlineAsmFlag. Results <- Text, then the inputs. "$N" in the text counts results, then inputs.
  /// Clobbers are Implicit results. `mods.control` is free for the passes; a Tied input goes with the result whose
  /// index is in its `mods`.
  InlineAsm,

  /// First in the function: Fixed values <-. The registers that are set on entry.
  Entry,
  /// Registers <- registers or constants, all at once. Only inside register allocation.
  ParallelCopy,

  /// <- mask, Block, Block. Opens the closing ExecSetup run of a block whose two logical successors each get some of
  /// its lanes: the mask's go to the first. It emits nothing, and tells the allocator which lanes an edge's copies are
  /// for.
  LaneBranch,
  SiIf,             ///< mask <- condition, Block to skip to
  SiElse,           ///< mask <- mask, Block to skip to
  SiIfBreak,        ///< mask <- condition, mask
  SiLoop,           ///< <- mask, Block of the header
  SiEndCf,          ///< <- mask
  SiWaterfallLoop,  ///< <- Block

  SiIndirectSrc,  ///< dword <- tuple, index, constant offset
  SiIndirectDst,  ///< tuple <- tuple, index, constant offset, dword
  IndirectRead,   ///< dword <- tuple, scalar index, constant first dword. By GPR-index mode; expanded after allocation
  IndirectWrite,  ///< tuple <- Tied tuple, dword, scalar index, constant first dword. By that mode or by M0, likewise

  /// 64-bit address <- Symbol. s_getpc and the two additions, which must stay together; expanded after allocation.
  PcRelativeAddress,
  /// Fixed values <- scalar callee, Symbol or Off, Fixed arguments. Clobbers what the convention lets a callee clobber.
  Call,
  Return,            ///< <- Fixed values. From a callable function; the return address is the allocator's business
  ReturnToEpilog,    ///< <- Fixed values
  ChainCall,         ///< <- callee, exec mask, Fixed arguments
  ChainCallDynamic,  ///< <- callee, exec mask, VGPR count, fallback mask, fallback callee, Fixed arguments
  TailCall,          ///< what a chain call becomes: <- callee, Implicit arguments
  Kill,              ///< <- mask of the lanes that live on
  Demote,            ///< likewise, but the others stay as helpers
  LiveMask,          ///< mask <-
  EarlyTerminate,    ///< <- Implicit SCC. Ends the wave if SCC is 0

  Fence,              ///< <-. `memory` says what it orders; the memory model replaces it
  WaveBarrier,        ///< <-. Only stops the schedulers
  SchedBarrier,       ///< <- constant mask of what may cross
  SchedGroupBarrier,  ///< <- constant mask, size, group
  IglpOpt,            ///< <- constant
  Unreachable,

  Bundle,      ///< MIR's header of a bundle
  DebugValue,  ///< any debug instruction of MIR; `note` has its name
  Opaque,      ///< an opcode of MIR that Swell does not know, with its operands as written; `note` has its name
};

struct InlineAsmFlag {
  enum : uint16_t { SideEffects = 1, ClobbersMemory = 2, Convergent = 4 };
};
}  // namespace swell
