#include "sim/r600/check_program.h"

#include <algorithm>
#include <bitset>
#include <span>

#include "support/error.h"

namespace swell::r600 {
namespace {
void checkRegister(unsigned address, unsigned number, unsigned registers) {
  // The ids arrive in their registers whatever the count says.
  if (number >= registers && number > kWorkgroupIdRegister) {
    fail("at {}: T{} is beyond the {} registers that .AMDGPU.config declares", address, number, registers);
  }
}

/// The reads of one group. In each of three cycles, each channel has one port to the registers.
class ReadPorts {
 public:
  explicit ReadPorts(unsigned address) : address_(address) {}

  void readAll(const AluInst& inst, bool isTrans) {
    const std::span<const Source> sources(inst.sources, info(inst.op).sourceCount);
    const uint8_t* const cycles = isTrans ? kTransReadCycles[inst.bankSwizzle] : kVectorReadCycles[inst.bankSwizzle];
    // The t slot spends its first cycles on its constants.
    const auto constants = isTrans ? std::ranges::count_if(sources, &Source::isConstant) : 0;
    if (constants > 2) fail("at {}: illegal group: the t slot reads three constants", address_);
    for (unsigned at = 0; at < sources.size(); ++at) {
      const Source& source = sources[at];
      if (source.isCached()) readConstant(source);
      if (!source.isRegister()) continue;
      if (cycles[at] < constants) {
        fail("at {}: illegal group: the t slot reads a register in the cycle of a constant", address_);
      }
      const bool sharesFirstRead = !isTrans && at == 1 && keyOf(source) == keyOf(sources[0]);
      if (!sharesFirstRead) readRegister(source, cycles[at]);
    }
  }

 private:
  static unsigned keyOf(const Source& source) {
    return 1 + (source.select << 3 | source.isRelative << 2 | source.channel);
  }

  void readRegister(const Source& source, unsigned cycle) {
    unsigned& port = ports_[cycle][source.channel];
    if (port && port != keyOf(source)) {
      fail("at {}: illegal group: two registers need the read port of channel {} in cycle {}", address_,
           "xyzw"[source.channel], cycle);
    }
    port = keyOf(source);
  }

  void readConstant(const Source& source) {
    const unsigned pair = source.select << 1 | source.channel >> 1;
    for (unsigned& port : constantPorts_) {
      if (!port) port = pair;
      if (port == pair) return;
    }
    fail("at {}: illegal group: it reads more than two pairs of constants", address_);
  }

  unsigned address_;
  unsigned ports_[3][kChannels] = {};
  unsigned constantPorts_[2] = {};
};

/// Follows what lives only as long as an ALU clause: PV and PS, AR.x, the predicate and the LDS queue.
class AluClauseChecker {
 public:
  AluClauseChecker(const Step& step, unsigned registers)
      : step_(step), registers_(registers), address_(step.inst.address) {}

  void check() {
    for (const Group& group : step_.groups) {
      checkGroup(group);
      previousSlots_ = group.usedSlots;
      address_ += group.words();
    }
    if (queued_) fail("at {}: illegal clause: it ends with data in the LDS queue", step_.inst.address);
  }

 private:
  struct Counts {
    unsigned predicateSetters = 0, ldsOperations = 0, indexLoads = 0, pushes = 0, pops = 0, relatives = 0;
  };

  template <class... Args>
  void demand(bool holds, Pattern<Args...> rule, const Args&... args) const {
    if (!holds) fail("at {}: illegal group: {}", address_, swell::format(rule, args...));
  }

  void checkGroup(const Group& group) {
    ReadPorts ports(address_);
    Counts counts;
    bool setsPredicate = false;
    for (unsigned slot = 0; slot < kSlots; ++slot) {
      if (!group.uses(slot)) continue;
      const AluInst& inst = group.slots[slot];
      const AluInfo& row = info(inst.op);
      ports.readAll(inst, slot == kTransSlot);
      for (unsigned at = 0; at < row.sourceCount; ++at) checkSource(inst.sources[at], counts);
      checkResult(group, slot);
      demand(inst.predication == Predication::Off || hasPredicate_, "its clause has not set the predicate");
      for (unsigned other = 0; row.unit == Unit::FourVector && other < kChannels; ++other) {
        demand(group.uses(other) && group.slots[other].op == inst.op, "{} must fill the four vector slots", row.name);
      }
      setsPredicate |= inst.updatesPredicate;
      counts.predicateSetters += row.has(AluInfo::SetsPredicate);
      counts.ldsOperations += row.format == AluFormat::Lds;
      counts.pushes += row.has(AluInfo::Queues);
      counts.indexLoads += inst.op == R600Op::MovaInt;
      counts.relatives += inst.isResultRelative;
    }
    demand(counts.predicateSetters <= 1, "it sets the predicate twice");
    demand(counts.ldsOperations <= 1, "it has two LDS operations");
    demand(counts.indexLoads <= 1, "it loads AR.x twice");
    demand(!counts.relatives || !counts.indexLoads, "it both loads and uses AR.x");
    demand(!counts.relatives || hasIndex_, "its clause has not loaded AR.x");
    demand(counts.pops <= std::min(queued_, 1U), "it takes more from the LDS queue than is ready");
    queued_ += counts.pushes - counts.pops;
    hasIndex_ |= counts.indexLoads != 0;
    hasPredicate_ |= setsPredicate;
  }

  void checkSource(const Source& source, Counts& counts) const {
    counts.relatives += source.isRelative;
    counts.pops += source.select == Select::LdsQueuePop;
    if (source.isRegister()) checkRegister(address_, source.select, registers_);
    if (source.isForwarded()) {
      const unsigned slot = source.select == Select::PreviousScalar ? kTransSlot : source.channel;
      demand(previousSlots_ >> slot & 1, "it reads slot {} of the previous group, which is empty", "xyzwt"[slot]);
    }
    if (source.isCached()) {
      const unsigned place = source.select - Select::Cache0;
      const CacheWindow& window = step_.inst.windows[place / (2 * kConstantsInLine)];
      demand(place % (2 * kConstantsInLine) < window.lines * kConstantsInLine,
             "it reads a constant that its clause has not locked in the cache");
      demand(window.buffer == 0, "it reads constant buffer {}, but a launch binds only buffer 0", window.buffer);
    }
  }

  void checkResult(const Group& group, unsigned slot) const {
    const AluInst& inst = group.slots[slot];
    const AluInfo& row = info(inst.op);
    demand(row.has(AluInfo::SetsPredicate) || !(inst.updatesExec || inst.updatesPredicate),
           "{} cannot update the predicate or the active lanes", row.name);
    if (!inst.writes) return;
    demand(!row.has(AluInfo::NoResult), "{} has no result to write", row.name);
    checkRegister(address_, inst.resultRegister, registers_);
    if (slot != kTransSlot || !group.uses(inst.resultChannel)) return;
    const AluInst& rival = group.slots[inst.resultChannel];
    const bool areExclusive = inst.predication != rival.predication && inst.predication != Predication::Off &&
                              rival.predication != Predication::Off;
    demand(!rival.writes || rival.resultRegister != inst.resultRegister ||
               rival.isResultRelative != inst.isResultRelative || areExclusive,
           "two slots write T{}.{}", inst.resultRegister, "XYZW"[inst.resultChannel]);
  }

  const Step& step_;
  unsigned registers_;
  unsigned address_;
  unsigned previousSlots_ = 0, queued_ = 0;
  bool hasIndex_ = false, hasPredicate_ = false;
};

void checkFetchClause(const Step& step, unsigned registers) {
  unsigned address = step.inst.address;
  if (address % 2) fail("at {}: illegal clause: fetches must start at an even address", address);
  if (step.fetches.size() > kMaxFetchesInClause) {
    fail("at {}: illegal clause: it has {} fetches, and {} is the most", address, step.fetches.size(),
         kMaxFetchesInClause);
  }
  std::bitset<kRegisters * kChannels> inFlight;
  for (const FetchInst& fetch : step.fetches) {
    checkRegister(address, fetch.addressRegister, registers);
    checkRegister(address, fetch.resultRegister, registers);
    if (inFlight[fetch.addressRegister * kChannels + fetch.addressChannel]) {
      fail("at {}: illegal clause: a fetch takes its address from another of the same clause", address);
    }
    for (unsigned channel = 0; channel < kChannels; ++channel) {
      if (fetch.components[channel] != FetchInst::kMasked) inFlight.set(fetch.resultRegister * kChannels + channel);
    }
    address += 2;
  }
}
}  // namespace

void checkProgram(const Program& program, unsigned registers) {
  if (registers > kRegisters) fail(".AMDGPU.config declares {} registers, but there are {}", registers, kRegisters);
  for (unsigned address = 0; address < program.size(); ++address) {
    const Step& step = program[address];
    if (runsAluClause(step.inst.op)) AluClauseChecker(step, registers).check();
    if (step.inst.op == FlowOp::FetchClause) checkFetchClause(step, registers);
    if (writesRat(step.inst.op)) {
      checkRegister(address, step.inst.rat.dataRegister, registers);
      checkRegister(address, step.inst.rat.indexRegister, registers);
    }
  }
}
}  // namespace swell::r600
