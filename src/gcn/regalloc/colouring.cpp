// First fit on a Timeline, which knows the registers that are taken at each point. For each column of a web, the
// registers that are taken anywhere in its segments are ruled out; shifting those sets by the column and intersecting
// them leaves the registers where the web can start, and it takes the lowest. Nothing is ever undone or split.
//
// So the order decides. Fixed registers come first, then webs that a copy ties to one, then masks that want VCC, then
// tuples from the widest down, and last single dwords, which fill the gaps. Scalars go before vectors, because their
// spill slots are lanes of VGPRs, which must be set aside. A web that fits nowhere gets a slot.
//
//   points   0 1 2 3 4 5
//   v0       a a a . . .        A web whose first column is live from 3 to 5, and its second from 2 to 4,
//   v1       . b b b . .        cannot start in v0, since b is in v1 at 2 and 3, nor in v1. It takes v[2:3].
#include "gcn/regalloc/colouring.h"

#include <algorithm>

#include "gcn/regalloc/assign_slots.h"
#include "gcn/regalloc/webs.h"
#include "ir/calling_convention.h"

namespace swell::regalloc {
namespace {
constexpr unsigned kNoFit = RegisterSet::kSize;
/// Lanes to push aside all the scalar operands of one instruction.
constexpr unsigned kLanesForOneInstruction = 26;

class Colourer {
 public:
  Colourer(const Allocation& allocation, const Liveness& liveness, const Constraints& constraints, Webs& webs)
      : allocation_(allocation),
        liveness_(liveness),
        constraints_(constraints),
        webs_(webs),
        usable_(allocation.usable) {}

  Colouring run() {
    for (const Bank bank : kBanks) {
      if (bank != Bank::Accumulator || allocation_.hasAccumulators) setUp(bank);
      preferred_[bank] = allocation_.isCallable() ? ~calleeSavedRegisters(bank) : ~RegisterSet{};
    }
    sortWebs();
    for (const RegisterUse& use : constraints_.registerUses)
      timeline(bankOf(use.reg)).take(numberInBank(use.reg), use.start, use.end);

    grantWishes(Bank::Scalar);
    grantVcc();
    colour(Bank::Scalar);
    result_.laneSlots = assignSlots(webs_, inMemory_[Bank::Scalar]);
    const unsigned laneRegisters = countLaneRegisters();

    colourWholeWave();
    // Without calls any register will do, so the lanes wait at the top, and then move down to the first unused.
    const RegisterSet held = holdLaneRegisters(laneRegisters);
    for (const Bank bank : {Bank::Vector, Bank::Accumulator}) {
      grantWishes(bank);
      colour(bank);
    }
    placeLaneRegisters(held);
    spillToAccumulators();
    result_.scratchSlots = assignSlots(webs_, inMemory_[Bank::Vector]);
    return std::move(result_);
  }

 private:
  Timeline& timeline(Bank bank) { return result_.timelines[bank]; }

  void setUp(Bank bank) {
    timeline(bank).reset(liveness_.pointCount());
    if (constraints_.callPoints.empty()) return;
    RegisterSet clobbered = ~calleeSavedRegisters(bank);
    for (const uint32_t point : constraints_.callPoints) timeline(bank).clobber(clobbered, point);
  }

  std::vector<uint32_t>& memoryList(Bank bank) { return inMemory_[bank == Bank::Scalar ? bank : Bank::Vector]; }

  void sortWebs() {
    for (const uint32_t id : webs_.inOrder()) {
      Web& web = webs_[id];
      if (web.role.fixed != Reg::None) {
        assign(web, web.bank, numberInBank(web.role.fixed));
      } else if (web.role.isInMemory) {
        memoryList(web.bank).push_back(id);
      } else if (web.role.isWholeWave && web.bank == Bank::Vector) {
        wholeWave_.push_back(id);
      } else {
        (web.width > 1 ? tuples_ : singles_)[web.bank].push_back(id);
      }
    }
  }

  /// The registers among `allowed` that the web could start in.
  RegisterSet fits(const Web& web, Bank bank, const RegisterSet& allowed) const {
    const Timeline& line = result_.timelines[bank];
    RegisterSet starts = RegisterSet::aligned(web.align, web.phase), free;
    std::span<const Segment> previous;
    const auto sameTimes = [](const Segment& a, const Segment& b) { return a.start == b.start && a.end == b.end; };
    for (unsigned column = 0; column < web.width; ++column) {
      const std::span<const Segment> segments = webs_.segments(web, column);
      if (!column || !std::equal(segments.begin(), segments.end(), previous.begin(), previous.end(), sameTimes)) {
        RegisterSet taken;
        for (const Segment& segment : segments) taken |= line.taken(segment.start, segment.end);
        free = allowed & ~taken;
        previous = segments;
      }
      starts &= free.lowered(column);
    }
    if (web.role.needsLowHalf) starts &= RegisterSet::range(0, 129U - web.width);
    return starts;
  }

  void assign(Web& web, Bank bank, unsigned first) {
    web.home = {Home::Kind::Register, number(registerOf(bank, first))};
    for (unsigned column = 0; column < web.width; ++column)
      for (const Segment& segment : webs_.segments(web, column))
        timeline(bank).take(first + column, segment.start, segment.end);
  }

  bool isOpen(const Web& web) const {
    return web.home.kind == Home::Kind::None && !web.role.isInMemory && !web.role.isWholeWave;
  }

  void tryRegister(Web& web, unsigned first) {
    RegisterSet allowed = usable_[web.bank];
    if (web.bank == Bank::Scalar && first == number(Reg::Vcc))
      allowed = RegisterSet::range(first, first + allocation_.target.maskDwords());
    if (fits(web, web.bank, allowed).has(first)) assign(web, web.bank, first);
  }

  void grantWishes(Bank bank) {
    for (const RegisterWish& wish : constraints_.wishes) {
      const Webs::Member& member = webs_.memberOf(wish.of.value);
      Web& web = webs_[member.web];
      const unsigned column = unsigned(member.column) + wish.of.dword;
      if (web.bank == bank && bankOf(wish.reg) == bank && isOpen(web) && column <= numberInBank(wish.reg))
        tryRegister(web, numberInBank(wish.reg) - column);
    }
  }

  /// Taking the masks by their ends fits the most of them into the one register.
  void grantVcc() {
    std::vector<uint64_t> byEnd;
    byEnd.reserve(constraints_.vccWishes.size());
    for (const uint32_t value : constraints_.vccWishes) {
      const uint32_t id = webs_.memberOf(value).web;
      const std::span<const Segment> segments = webs_.segments(webs_[id], 0);
      if (webs_[id].bank == Bank::Scalar && !segments.empty())
        byEnd.push_back(uint64_t{segments.back().end} << 32 | id);
    }
    std::sort(byEnd.begin(), byEnd.end());
    byEnd.erase(std::unique(byEnd.begin(), byEnd.end()), byEnd.end());
    for (const uint64_t entry : byEnd)
      if (Web& web = webs_[uint32_t(entry)]; isOpen(web)) tryRegister(web, number(Reg::Vcc));
  }

  bool tryLowest(Web& web, Bank bank, const RegisterSet& allowed) {
    const RegisterSet starts = fits(web, bank, allowed);
    unsigned first = starts.lowest();
    if (first == kNoFit) return false;
    if (allocation_.isCallable()) {
      const unsigned unsaved = (starts & (preferred_[bank] | timeline(bank).everTaken()).runsOf(web.width)).lowest();
      if (unsaved != kNoFit) first = unsaved;
    }
    assign(web, bank, first);
    return true;
  }

  void colour(Bank bank) {
    std::vector<uint64_t> byWidth;
    byWidth.reserve(tuples_[bank].size());
    for (size_t at = 0; at < tuples_[bank].size(); ++at)
      byWidth.push_back(uint64_t{255U - webs_[tuples_[bank][at]].width} << 32 | at);
    std::sort(byWidth.begin(), byWidth.end());
    const auto place = [&](uint32_t id) {
      Web& web = webs_[id];
      if (web.home.kind != Home::Kind::None || tryLowest(web, bank, usable_[bank])) return;
      memoryList(bank).push_back(id);
      result_.homeless[bank] += web.width;
    };
    for (const uint64_t entry : byWidth) place(tuples_[bank][uint32_t(entry)]);
    for (const uint32_t id : singles_[bank]) place(id);
  }

  /// The lanes that are off in a hole of such a value are not safe from another one.
  void colourWholeWave() {
    if (wholeWave_.empty()) return;
    const RegisterSet untouched = ~timeline(Bank::Vector).everTaken();
    for (const uint32_t id : wholeWave_) webs_.closeHoles(webs_[id]);
    for (const uint32_t id : wholeWave_)
      if (!tryLowest(webs_[id], Bank::Vector, usable_[Bank::Vector] & untouched))
        fail("needs more than {} VGPRs for its whole-wave values", usable_[Bank::Vector].count());
    result_.wholeWaveVgprs = timeline(Bank::Vector).everTaken() & untouched;
    usable_[Bank::Vector] &= ~result_.wholeWaveVgprs;
  }

  unsigned countLaneRegisters() {
    if (result_.laneSlots) result_.spareLanes = result_.homeless[Bank::Scalar] ? kLanesForOneInstruction : 1;
    if (allocation_.isCallable()) {
      RegisterSet written = timeline(Bank::Scalar).everTaken();
      // What the frame code reserves, it writes.
      written |= RegisterSet::range(number(kFramePointer), number(kBasePointer) + 1) & ~usable_[Bank::Scalar];
      if (allocation_.hasCalls) written |= RegisterSet::range(number(kReturnAddress), number(kReturnAddress) + 2);
      written.remove(number(kStackPointer));
      result_.savedSgprs = written & calleeSavedRegisters(Bank::Scalar);
    }
    const unsigned lanes = result_.laneSlots + result_.spareLanes + result_.savedSgprs.count();
    return (lanes + allocation_.target.waveSize - 1) / allocation_.target.waveSize;
  }

  RegisterSet holdLaneRegisters(unsigned count) {
    RegisterSet held, candidates = usable_[Bank::Vector] & ~timeline(Bank::Vector).everTaken();
    if (count && allocation_.hasCalls) candidates &= calleeSavedRegisters(Bank::Vector);
    for (; count; --count) {
      if (candidates.empty()) fail("has no VGPR left for its {} spilled SGPRs", result_.laneSlots);
      const unsigned at = allocation_.hasCalls ? candidates.lowest() : candidates.end() - 1;
      candidates.remove(at);
      held.add(at);
    }
    usable_[Bank::Vector] &= ~held;
    return held;
  }

  void placeLaneRegisters(const RegisterSet& held) {
    RegisterSet candidates = held;
    if (!allocation_.hasCalls) candidates |= usable_[Bank::Vector] & ~timeline(Bank::Vector).everTaken();
    for (unsigned count = held.count(); count; --count) {
      const unsigned at = candidates.lowest();
      candidates.remove(at);
      result_.wholeWaveVgprs.add(at);
      result_.laneRegisters.push_back(vgpr(at));
    }
  }

  void spillToAccumulators() {
    std::vector<uint32_t>& spilled = inMemory_[Bank::Vector];
    if (spilled.empty() || usable_[Bank::Accumulator].empty()) return;
    if (!timeline(Bank::Accumulator).isSetUp()) setUp(Bank::Accumulator);
    std::erase_if(spilled, [&](uint32_t id) {
      // Only copies reach it there, a dword at a time.
      Web& web = webs_[id];
      web.align = 1;
      web.phase = 0;
      web.role.isInMemory = true;
      web.role.needsLowHalf = false;
      return tryLowest(web, Bank::Accumulator, usable_[Bank::Accumulator]);
    });
  }

  const Allocation& allocation_;
  const Liveness& liveness_;
  const Constraints& constraints_;
  Webs& webs_;
  Colouring result_;
  ByBank<RegisterSet> usable_, preferred_;
  ByBank<std::vector<uint32_t>> tuples_, singles_, inMemory_;
  std::vector<uint32_t> wholeWave_;
};
}  // namespace

Colouring colourWebs(const Allocation& allocation, const Liveness& liveness, const Constraints& constraints,
                     Webs& webs) {
  return Colourer(allocation, liveness, constraints, webs).run();
}
}  // namespace swell::regalloc
