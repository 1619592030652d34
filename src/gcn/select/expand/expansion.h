#pragma once

#include "ir/block_splitter.h"
#include "ir/machine_builder.h"

namespace swell {
/// What the parts of `expandPseudos` share. Each adds the code for one instruction.
struct Expansion {
  Expansion(Function& function, const Target& target)
      : function(function), target(target), build(function, target), blocks(function) {}

  Function& function;
  const Target& target;
  MachineBuilder build;
  BlockSplitter blocks;

  Inst* add(Inst* inst) { return blocks.add(inst), inst; }
  /// The operand itself if it is a value of that bank, or else a new one with its bits.
  Operand toVectorValue(const Operand& operand);
  /// From the first active lane, if the operand is in VGPRs.
  Operand toScalarValue(const Operand& operand);
};

/// A loop that serves one value of some vector operands in each round, for the lanes that hold it.
///
///     header:  scalars = the first lane's keys; exec &= keys == scalars
///     body:    the caller's code
///     latch:   exec = the lanes that are left; back to the header if there are any
///
/// A lane goes from the header either to the body and out, or to the latch and round again.
class Waterfall {
 public:
  /// Starts the header, where the caller may add phis.
  explicit Waterfall(Expansion& expansion);
  /// The scalar that stands for `key` in the body.
  Operand addKey(const Operand& key);
  void startBody();
  void finish();

 private:
  Expansion& expansion_;
  BlockId header_, body_ = BlockId::None;
  Operand saved_, agreeing_, remaining_;
  Inst* laneBranch_ = nullptr;
};

/// Whether a buffer or image instruction or a call has a vector value where it needs a scalar.
bool needsWaterfall(const Function& function, const Inst& inst);
void expandWaterfall(Expansion& expansion, Inst& inst);
void expandIndexing(Expansion& expansion, const Inst& inst);
void expandGws(Expansion& expansion, const Inst& inst);
}  // namespace swell
