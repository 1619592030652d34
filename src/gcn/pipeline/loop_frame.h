#pragma once

#include "gcn/pipeline/modulo_schedule.h"

namespace swell {
/// The blocks that take a pipelined loop's place, with their edges and branches. Both expanders fill them.
///
///   prolog 0 -> ... -> prolog S-2 -> kernel copies, in a ring
///      |                   |            |
///      |                   +-------> epilog for S-1 iterations in flight -> ... -+
///      +-------------------------------------------------------> epilog for 1 <--+  -> the old exit
///
/// A prolog or kernel block begins an iteration, and leaves if that is the last, so nothing runs for an iteration
/// that does not happen. An epilog block ends the oldest iteration. Each way out has a block of its own, which keeps
/// the moves for it out of the kernel.
class LoopFrame {
 public:
  enum class Role : uint8_t { Prolog, Kernel, Epilog };
  struct Part {
    Role role;
    uint32_t oldestAge;  ///< how many iterations have begun since the oldest that it works on
    BlockId block;
    SmallVector<uint32_t, 4> preds;  ///< parts, in the order of the block's predecessors
    std::vector<Inst*> phis, insts;
  };

  /// Where what is read after the loop gets defined.
  enum class Outputs : uint8_t { InLastEpilog, InOwnBlock };

  LoopFrame(Function& function, LoopBody& body, const ModuloSchedule& schedule, Outputs outputs);

  std::vector<Part> parts;  ///< prologs, kernel copies, epilogs

  /// A copy of `inst` with new results and, so far, the old sources, at the end of `part`.
  Inst* append(Part& part, const Inst& inst);
  /// A Phi for a value like `model` at the top of `part`, with no sources filled in.
  Inst* addPhi(Part& part, ValueId model);
  void defineOutput(const Operand& outside, const Operand& last);
  /// Puts the instructions in their blocks. Returns those, in order.
  std::vector<BlockId> finish();

  /// Makes `source` read the same dwords of `whole`.
  static void redirect(Operand& source, const Operand& whole) {
    source.bits = whole.bits;
    source.first = static_cast<uint8_t>(source.first + whole.first);
  }

 private:
  Operand addValueLike(ValueId model);
  BlockId addBlock();
  void jump(BlockId from, BlockId to);
  void branch(BlockId from, Op test, BlockId taken, BlockId otherwise);
  void putPhiSourcesInRegisters();
  void connect(uint32_t stages, uint32_t copies);

  Function& function_;
  LoopBody& body_;
  std::vector<BlockId> order_;
  std::vector<Inst*> outputs_;
  BlockId exiting_ = BlockId::None;
};

/// Expands the schedule by generating each block from the loop's own instructions, and the Phis on demand.
/// Returns the new blocks in order; the old ones are left unreachable. Throws an Error if a value is read too early.
std::vector<BlockId> expandByGenerating(Function& function, LoopBody& body, BodyValues& values,
                                        const ModuloSchedule& schedule);

/// The same, by building the kernel with all its Phis first, and peeling copies of it to the front and the back.
std::vector<BlockId> expandByPeeling(Function& function, LoopBody& body, BodyValues& values,
                                     const ModuloSchedule& schedule);
}  // namespace swell
