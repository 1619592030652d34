#include "gcn/pipeline/annotated_schedule.h"

#include <algorithm>
#include <charconv>

#include "gcn/pipeline/loop_frame.h"
#include "ir/edit_blocks.h"
#include "ir/effects.h"
#include "ir/module.h"
#include "isa/opcodes.h"

namespace swell {
namespace {
constexpr uint32_t kMostStages = 64;

std::optional<uint32_t> stageOf(const Function& function, const Inst& inst) {
  constexpr std::string_view kMark = "<mcsymbol Stage-";
  const std::string_view line = inst.note ? std::string_view(function.texts[inst.note - 1]) : "";
  const size_t at = line.find(kMark);
  if (at == std::string_view::npos) return std::nullopt;
  uint32_t stage = kMostStages;
  std::from_chars(line.data() + at + kMark.size(), line.data() + line.size(), stage);
  if (stage >= kMostStages) fail("a stage must be a number below {}", kMostStages);
  return stage;
}

bool isAnnotatedLoop(const Function& function, BlockId id) {
  const Block& block = function[id];
  return block.succs.contains(id) &&
         std::ranges::any_of(block.insts, [&](const Inst* inst) { return stageOf(function, *inst).has_value(); });
}

LoopBody readBody(Function& function, BlockId id) {
  const Block& block = function[id];
  const size_t end = firstTerminator(block);
  const Inst* const branch = end < block.insts.size() ? block.insts[end] : nullptr;
  if (!function.isSsa || block.preds.size() != 2 || block.succs.size() != 2 || !branch ||
      !(branch->is(Op::SCbranchScc0) || branch->is(Op::SCbranchScc1)))
    fail("the loop at bb.{} needs SSA form, one way in, and one way out by a branch on SCC", index(id));
  LoopBody body{.preheader = block.preds[block.preds[0] == id],
                .header = id,
                .latch = id,
                .exit = block.succs[block.succs[0] == id]};
  body.repeats = branch->is(Op::SCbranchScc1) == (branchTarget(*branch) == id) ? Op::SCbranchScc1 : Op::SCbranchScc0;
  for (Inst* const inst : std::span(block.insts).first(end)) {
    if (inst->is(Pseudo::Phi) && block.preds[0] == id) std::swap(inst->source(0), inst->source(1));
    (inst->is(Pseudo::Phi) ? body.phis : body.insts).push_back(inst);
  }
  return body;
}

ModuloSchedule readSchedule(const Function& function, const LoopBody& body) {
  ModuloSchedule schedule{.stages = 2};
  std::optional<uint32_t> sccStage;
  for (uint32_t at = 0; at < body.insts.size(); ++at) {
    Inst& inst = *body.insts[at];
    const std::optional<uint32_t> stage = stageOf(function, inst);
    if (!stage) fail("an instruction of the loop at bb.{} has no stage", index(body.header));
    if (readsRegister(inst, Reg::Scc) && sccStage != stage)
      fail("SCC crosses stages in the loop at bb.{}", index(body.header));
    if (writesRegister(inst, Reg::Scc)) sccStage = stage;
    schedule.slots.push_back({at, *stage});
    schedule.stages = std::max(schedule.stages, *stage + 1);
    inst.note = 0;
  }
  if (sccStage != 0)
    fail("the test of the loop at bb.{} must be in stage 0, and the last to write SCC", index(body.header));
  return schedule;
}

void findOutputs(const Function& function, const BodyValues& values, LoopBody& body) {
  std::vector<bool> isOutput(values.count());
  for (const Block& block : function.blocks) {
    if (&block == &function[body.header]) continue;
    for (const Inst* const inst : block.insts)
      for (const Operand& source : inst->sources())
        if (const uint32_t number = values.numberOf(source); number != BodyValues::kOutside) isOutput[number] = true;
  }
  for (uint32_t number = 0; number < values.count(); ++number) {
    const Operand value = Operand::ofValue(values[number].value, function[values[number].value].dwords);
    if (isOutput[number]) body.outputs.push_back({value, value});
  }
}
}  // namespace

void expandAnnotatedSchedule(Function& function, const Target& /*target*/) {
  std::vector<BlockId> order;
  BodyValues values;
  for (uint32_t at = 0, count = function.blockCount(); at < count; ++at) {
    if (!isAnnotatedLoop(function, BlockId(at))) {
      order.push_back(BlockId(at));
      continue;
    }
    if (function.hasLogicalGraph) fail("a schedule can only be expanded before 'linearize'");
    LoopBody body = readBody(function, BlockId(at));
    const ModuloSchedule schedule = readSchedule(function, body);
    values.number(function, body);
    findOutputs(function, values, body);
    const auto expand = function.module->options.pipelinerPeels ? expandByPeeling : expandByGenerating;
    for (const BlockId block : expand(function, body, values, schedule)) order.push_back(block);
  }
  reorderBlocks(function, order);
}
}  // namespace swell
