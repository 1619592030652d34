// The bundler. An ALU *group* has the slots x, y, z, w and t, and a result's channel is its slot, so this one walk both
// orders a block and gives its values their places. Each round opens a group and offers it the ready instructions of a
// window, oldest first. For each, the Allocator proposes a place in a channel whose slot is free, and the GroupBuilder
// accepts it if the literals, constants and read ports still fit. What a group computes is ready for the next.
//
// A change of clause is dear, so writes and fetches are issued only when no group can be. In a first attempt a value
// waits for the place of the phi that it feeds, which saves a move; only if nothing else can go does it take another.
//
//   a = mul x, y                  group 1:  x: MUL T2.X, T0.X, T0.Y    y: ADD T2.Y, T0.X, 1.0    t: RECIP T2.Z, T0.Y
//   b = add x, 1.0       ->       group 2:  x: MULADD T2.X, PV.X, PV.Y, PS
//   c = recip y
//   d = muladd a, b, c
#include "r600/schedule.h"

#include <algorithm>
#include <utility>

#include "r600/allocator.h"
#include "r600/dependences.h"
#include "r600/operands.h"

namespace swell::r600 {
namespace {
using NodeKind = Dependences::Kind;
constexpr uint32_t kNone = Dependences::kNone;
constexpr uint32_t kWidestWindow = 96, kFrugalWindow = 8;
/// How many instructions may fail to fit before a group counts as complete.
constexpr unsigned kMisfitsInGroup = 8;

uint32_t windowFor(unsigned takenRegisters) {
  const unsigned free = kRegisters - takenRegisters;
  if (free > 56) return kWidestWindow;
  if (free > 32) return 24;
  return free > 12 ? 8 : 1;
}

/// An LDS read and its pop, or MOVA and the access that it indexes, take two groups in a row.
bool takesTwoSteps(const Inst& inst) {
  if (inst.is(R600Op::FrameRead) || inst.is(R600Op::FrameWrite)) return !inst.source(0).isOff();
  return info(opOf(inst)).has(AluInfo::Queues);
}

/// Whether the first instruction of a group may wait for its phi's place. The later ones always may.
enum class Patience : uint8_t { Wait, TakeAnyPlace };

class Scheduler {
 public:
  Scheduler(const Function& function, ValueTable& values, Place reserved)
      : function_(function), values_(values), allocator_(function, values, reserved) {}

  Schedule run() {
    size_t instructions = 0;
    for (const Block& block : function_.blocks) instructions += block.insts.size();
    schedule_.groups.reserve(instructions);
    schedule_.blocks.reserve(function_.blockCount());
    for (uint32_t at = 0; at < function_.blockCount(); ++at) scheduleBlock(BlockId(at));
    schedule_.registerCount = std::max(allocator_.registers().extent(), 1U);
    return std::move(schedule_);
  }

 private:
  void scheduleBlock(BlockId block) {
    allocator_.startBlock(block);
    nodes_.build(function_, block, values_);
    firstRun_ = uint32_t(schedule_.runs.size());
    // Changing the kind of clause is dear, so the ALU goes on for as long as it has work.
    while (nodes_.oldest() != kNone || secondStep_ != kNone) {
      const uint32_t window = std::min(windowFor(allocator_.registers().takenInFullestChannel()),
                                       values_.isFrugal() ? kFrugalWindow : kWidestWindow);
      if (issueGroup(window, Patience::Wait) || issueEffects(window) || issueFetches(window)) continue;
      if (issueGroup(window, Patience::TakeAnyPlace)) continue;
      if (!issueEffects(kWidestWindow) && !issueGroup(kWidestWindow, Patience::TakeAnyPlace)) throw OutOfRegisters();
    }
    schedule_.blocks.push_back(
        {firstRun_, uint32_t(schedule_.runs.size()) - firstRun_, allocator_.registers().taken()});
    allocator_.endBlock();
  }

  /// Calls `visit` with each ready node of the window, until it returns false.
  template <class Visit>
  void forEachReady(NodeKind kind, uint32_t window, Visit&& visit) {
    const uint32_t first = nodes_.oldest();
    if (first == kNone) return;
    uint32_t node = nodes_.nextReady(kind, first, first + window);
    while (node != kNone && visit(node)) node = nodes_.nextReady(kind, node + 1, first + window);
  }

  void completeIssued() {
    for (const uint32_t node : issued_) nodes_.complete(node);
    issued_.clear();
  }

  bool issueGroup(uint32_t window, Patience patience) {
    const bool continuesRun = schedule_.runs.size() > firstRun_ && schedule_.runs.back().kind == Run::Kind::Groups;
    PackedGroup& packed = schedule_.groups.emplace_back();
    GroupBuilder builder(packed, continuesRun ? &packed - 1 : nullptr);
    hasTwoStepOrLds_ = secondStep_ != kNone;
    if (secondStep_ != kNone) {
      if (!addSecondStep(builder, nodes_[secondStep_])) throw OutOfRegisters();
      issued_.push_back(std::exchange(secondStep_, kNone));
    }
    unsigned misfits = 0;
    forEachReady(NodeKind::Alu, window, [&](uint32_t node) {
      isPatient_ = patience == Patience::Wait || !builder.isEmpty();
      if (tryIssue(builder, node)) {
        nodes_.issue(node);
        if (node != secondStep_) issued_.push_back(node);
      } else {
        misfits += !builder.isEmpty();
      }
      return !builder.isFull() && misfits < kMisfitsInGroup;
    });
    if (builder.isEmpty()) {
      schedule_.groups.pop_back();
      return false;
    }
    if (!continuesRun) schedule_.runs.push_back({Run::Kind::Groups, uint32_t(schedule_.groups.size() - 1)});
    ++schedule_.runs.back().count;
    completeIssued();
    return true;
  }

  bool tryIssue(GroupBuilder& builder, uint32_t node) {
    const Inst& inst = nodes_[node];
    const bool isFrameAccess = inst.is(R600Op::FrameRead) || inst.is(R600Op::FrameWrite);
    if (isFrameAccess && !takesTwoSteps(inst)) return addFrameAccess(builder, inst);
    const R600Op op = isFrameAccess ? R600Op::MovaInt : opOf(inst);
    const AluInfo& row = info(op);
    if (row.unit == Unit::FourVector) return builder.isEmpty() && addAcrossSlots(builder, inst);
    if (!builder.channelsFor(row.unit) || mightTakeReserveEarly(node)) return false;
    const std::span<const Operand> sources = inst.sources().first(row.sourceCount);
    if (!row.has(AluInfo::NoResult)) return add(builder, Candidate(op), sources, inst.result(), row.unit);

    // These take slot x.
    if (hasTwoStepOrLds_ || !add(builder, Candidate(op), sources, {}, row.unit)) return false;
    hasTwoStepOrLds_ = true;
    if (takesTwoSteps(inst)) secondStep_ = node;
    return true;
  }

  /// The reserve holds the sources of one write at a time, so those of a later one must not get there first.
  bool mightTakeReserveEarly(uint32_t node) {
    if (!values_.isFrugal() || !nodes_[node].is(R600Op::Mov)) return false;
    const ValueState& state = values_[nodes_[node].result()];
    return state.isBound() && state.place == Place::None && node != nodes_.oldest();
  }

  /// `result` is Off if the candidate has none, or names its own.
  bool add(GroupBuilder& builder, Candidate candidate, std::span<const Operand> sources, const Operand& result,
           Unit unit) {
    allocator_.consume(sources);
    Place place = Place::None;
    if (result.isValue() && !(isPatient_ && allocator_.shouldWait(result))) {
      place = allocator_.choose(result, builder.channelsFor(unit), unit == Unit::Any ? builder.freeVectorSlots() : 0);
    }
    if (place != Place::None || !result.isValue()) {
      for (unsigned at = 0; at < sources.size(); ++at) candidate.setSource(at, sources[at], values_);
      if (result.isValue()) candidate.setResult(place);
      if (builder.tryAdd(candidate)) {
        if (result.isValue()) allocator_.assign(result, place);
        return true;
      }
    }
    allocator_.restore(sources);
    return false;
  }

  bool addFrameAccess(GroupBuilder& builder, const Inst& inst) {
    const Place place = placeAt(namedRegisterOf(inst), namedChannelOf(inst));
    const bool isRelative = !inst.source(0).isOff();
    Candidate move(R600Op::Mov);
    if (inst.is(R600Op::FrameRead)) {
      move.setSource(0, place);
      move.inst.sources[0].isRelative = isRelative;
      return add(builder, move, {}, inst.result(), Unit::Any);
    }
    move.setResult(place);
    move.inst.isResultRelative = isRelative;
    return add(builder, move, inst.sources().subspan(1), {}, Unit::Any);
  }

  bool addSecondStep(GroupBuilder& builder, const Inst& inst) {
    isPatient_ = false;
    builder.bindToPrevious();
    if (!isAlu(opOf(inst))) return addFrameAccess(builder, inst);
    Candidate pop(R600Op::Mov);
    pop.inst.sources[0].select = Select::LdsQueuePop;
    return add(builder, pop, {}, inst.result(), Unit::Vector);
  }

  /// DOT4 writes its sum from any one slot, and CUBE a result from each.
  bool addAcrossSlots(GroupBuilder& builder, const Inst& inst) {
    constexpr uint8_t kCubeSources[kChannels][2] = {{2, 1}, {2, 0}, {0, 2}, {1, 2}};
    allocator_.consume(inst.sources());
    Place places[kChannels] = {Place::None, Place::None, Place::None, Place::None};
    for (const Operand& result : inst.results()) {
      if (!result.isValue()) continue;
      const Place place = allocator_.choose(result, kAllChannels, kAllChannels);
      if (place == Place::None) throw OutOfRegisters();
      allocator_.assign(result, places[channelOf(place)] = place);
    }
    for (unsigned slot = 0; slot < kChannels; ++slot) {
      Candidate part(opOf(inst));
      for (unsigned at = 0; at < 2; ++at) {
        part.setSource(at, inst.source(inst.is(R600Op::Cube) ? kCubeSources[slot][at] : 2 * slot + at), values_);
      }
      part.inst.resultChannel = uint8_t(slot);
      if (places[slot] != Place::None) part.setResult(places[slot]);
      SWELL_CHECK(builder.tryAdd(part));
    }
    return true;
  }

  /// Writes, barriers and fences. One may follow another at once.
  bool issueEffects(uint32_t window) {
    bool hasIssued = false;
    forEachReady(NodeKind::Effect, window, [&](uint32_t node) {
      const Inst& inst = nodes_[node];
      if (inst.is(R600Op::RatWrite)) schedule_.runs.push_back({.kind = Run::Kind::RatWrite, .rat = ratAccessOf(inst)});
      if (inst.is(R600Op::GroupBarrier)) schedule_.runs.push_back({Run::Kind::Barrier});
      allocator_.consume(inst.sources());
      nodes_.issue(node);
      nodes_.complete(node);
      return hasIssued = true;
    });
    return hasIssued;
  }

  RatAccess ratAccessOf(const Inst& write) const {
    const auto registerOfSource = [&](unsigned at) { return uint8_t(registerOf(values_[write.source(at)].place)); };
    RatAccess access{ratOpOf(write), registerOfSource(1), registerOfSource(0)};
    access.isAcknowledged = isAcknowledged(write);
    for (unsigned channel = 0; channel < kChannels; ++channel) {
      if (access.op != RatOp::StoreRaw || write.source(1 + channel).isValue())
        access.channelMask |= uint8_t(1U << channel);
    }
    return access;
  }

  bool issueFetches(uint32_t window) {
    const auto first = uint32_t(schedule_.fetches.size());
    forEachReady(NodeKind::Fetch, window, [&](uint32_t node) {
      if (!addFetch(nodes_[node])) return false;
      nodes_.issue(node);
      issued_.push_back(node);
      return issued_.size() < kMaxFetchesInClause;
    });
    if (issued_.empty()) return false;
    schedule_.runs.push_back({Run::Kind::Fetches, first, uint32_t(schedule_.fetches.size()) - first});
    completeIssued();
    return true;
  }

  bool addFetch(const Inst& inst) {
    allocator_.consume(inst.sources());
    if (allocator_.assignTogether(inst.results())) {
      appendFetch(inst, 0, inst.resultCount);
      return true;
    }
    allocator_.restore(inst.sources());
    if (!issued_.empty()) return false;
    // No register has enough free channels, so each component is fetched by itself.
    for (unsigned at = 0; at < inst.resultCount; ++at) {
      if (!inst.result(at).isValue()) continue;
      if (!allocator_.assignTogether(inst.results().subspan(at, 1))) throw OutOfRegisters();
      appendFetch(inst, at, at + 1);
    }
    allocator_.consume(inst.sources());
    return true;
  }

  void appendFetch(const Inst& inst, unsigned firstComponent, unsigned endComponent) {
    const Place address = values_[inst.source(0)].place;
    FetchInst fetch{.format = formatOf(inst),
                    .buffer = bufferOf(inst),
                    .addressRegister = uint8_t(registerOf(address)),
                    .addressChannel = uint8_t(channelOf(address)),
                    .offsetBytes = uint16_t(inst.mods.offset)};
    for (unsigned component = firstComponent; component < endComponent; ++component) {
      if (!inst.result(component).isValue()) continue;
      const Place place = values_[inst.result(component)].place;
      fetch.resultRegister = uint8_t(registerOf(place));
      fetch.components[channelOf(place)] = uint8_t(component);
    }
    schedule_.fetches.push_back(fetch);
  }

  const Function& function_;
  ValueTable& values_;
  Allocator allocator_;
  Dependences nodes_;
  Schedule schedule_;
  uint32_t firstRun_ = 0;
  SmallVector<uint32_t, kMaxFetchesInClause> issued_;  ///< in the open group or batch
  uint32_t secondStep_ = kNone;                        ///< the node that the next group must finish
  bool hasTwoStepOrLds_ = false;                       ///< of the open group, which can hold only one such
  bool isPatient_ = true;                              ///< whether a value may wait for its phi's place
};
}  // namespace

Schedule scheduleBlocks(const Function& function, ValueTable& values, Place reserved) {
  return Scheduler(function, values, reserved).run();
}
}  // namespace swell::r600
