#include "gcn/select/expand/expansion.h"
#include "ir/edit_blocks.h"
#include "ir/pseudo.h"

namespace swell {
namespace {
/// The sources that must be scalar: a bit for each.
unsigned scalarPlaces(const Inst& inst) {
  if (!inst.isHardware()) return inst.is(Pseudo::Call) ? 1 : 0;
  const OpInfo& row = info(inst.op());
  if (row.format == Format::Image) return 0b011;
  return row.isBuffer() && row.sourceCount ? 0b110 : 0;
}
}  // namespace

Waterfall::Waterfall(Expansion& expansion) : expansion_(expansion), saved_(expansion.build.newMask()) {
  expansion.add(expansion.build.make(Pseudo::Copy, {saved_}, {expansion.build.exec()}));
  header_ = expansion.blocks.fallIntoNewBlock();
}

Operand Waterfall::addKey(const Operand& key) {
  MachineBuilder& build = expansion_.build;
  const Operand scalar = expansion_.toScalarValue(key);
  const bool hasPairs = !expansion_.target.alignsVgprTuples || key.first % 2 == 0;
  for (unsigned at = 0; at < key.dwords;) {
    const unsigned dwords = hasPairs && at + 2 <= key.dwords ? 2 : 1;
    const Operand same = expansion_.function.addLaneMask(expansion_.target.maskDwords());
    expansion_.add(build.make(dwords == 2 ? Op::VCmpEqU64 : Op::VCmpEqU32, {same},
                              {scalar.part(at, dwords), key.part(at, dwords)}));
    at += dwords;
    const Operand all = agreeing_.isOff() ? same : build.newMask();
    if (!agreeing_.isOff()) expansion_.add(build.mask(MaskOp::And, all, {agreeing_, same}));
    agreeing_ = all;
  }
  return scalar;
}

void Waterfall::startBody() {
  MachineBuilder& build = expansion_.build;
  const bool isLogical = expansion_.function.hasLogicalGraph;
  if (isLogical)
    laneBranch_ = expansion_.add(
        flagged(build.make(Pseudo::LaneBranch, {}, {agreeing_, Operand::off(), Operand::off()}), InstFlag::ExecSetup));
  remaining_ = build.newMask();
  expansion_.add(
      flagged(build.mask(MaskOp::AndSaveexec, remaining_, {agreeing_}), isLogical ? uint32_t{InstFlag::ExecSetup} : 0));
  body_ = expansion_.blocks.fallIntoNewBlock();
}

void Waterfall::finish() {
  Function& function = expansion_.function;
  MachineBuilder& build = expansion_.build;
  const uint32_t setup = function.hasLogicalGraph ? InstFlag::ExecSetup : InstFlag::Terminator;
  const BlockId latch = expansion_.blocks.fallIntoNewBlock(Graphs::LinearOnly);
  expansion_.add(flagged(build.mask(MaskOp::Xor, build.exec(), {build.exec(), remaining_}), setup));
  expansion_.add(build.branch(Op::SCbranchExecnz, header_));
  expansion_.blocks.closeLoop(header_);
  const BlockId exit = expansion_.blocks.fallIntoNewBlock(Graphs::LinearOnly);
  expansion_.add(flagged(build.mask(MaskOp::Mov, build.exec(), {saved_}), setup & InstFlag::ExecSetup));
  if (!laneBranch_) return;
  laneBranch_->source(1) = Operand::ofBlock(body_);
  laneBranch_->source(2) = Operand::ofBlock(latch);
  addLogicalEdge(function, header_, latch);
  addLogicalEdge(function, latch, header_);
  addLogicalEdge(function, body_, exit);
}

bool needsWaterfall(const Function& function, const Inst& inst) {
  for (unsigned places = scalarPlaces(inst), at = 0; places; places >>= 1, ++at)
    if (places & 1 && inst.source(at).isValue() && function.isVector(inst.source(at))) return true;
  return false;
}

void expandWaterfall(Expansion& expansion, Inst& inst) {
  SmallVector<unsigned, 2> keys;
  for (unsigned places = scalarPlaces(inst), at = 0; places; places >>= 1, ++at) {
    if (!(places & 1) || !inst.source(at).isValue() || !expansion.function.isVector(inst.source(at))) continue;
    inst.source(at) = expansion.toVectorValue(inst.source(at));
    keys.push_back(at);
  }
  for (Operand& source : inst.sources()) source = withoutKill(source);
  Waterfall loop(expansion);
  for (const unsigned at : keys) inst.source(at) = loop.addKey(withoutFlags(inst.source(at)));
  loop.startBody();
  expansion.add(&inst);
  loop.finish();
}
}  // namespace swell
