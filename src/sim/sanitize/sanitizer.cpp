#include "sim/sanitize/sanitizer.h"

#include <algorithm>

#include "sim/engine.h"
#include "sim/sanitize/barriers.h"
#include "sim/sanitize/handovers.h"
#include "sim/sanitize/overruns.h"
#include "sim/sanitize/races.h"
#include "sim/sanitize/undefined_values.h"
#include "sim/workgroup.h"

namespace swell::sim {
namespace {
constexpr unsigned kWidestCopyDwords = 4;

struct WaveState {
  WaveOrder order;
  std::optional<Handovers> handovers;
  UndefinedValues undefined;
  CallStack stack;
  bool isAtBarrier = false;
};

/// It serves each workgroup that runs in one Workgroup object.
struct WorkgroupState {
  WorkgroupOrder order;
  UndefinedBytes lds;
  std::vector<BarrierArrival> arrivals;
  std::deque<WaveState> waves;
};

bool signalsBarrier(const Step& step) {
  return step.is(Op::SBarrier) || step.is(Op::SBarrierSignal) || step.is(Op::SBarrierSignalIsfirst);
}

/// An atomic that adds or sets nothing is how some code reads a flag.
bool changesNothing(const Access& access, const Step& step) {
  const AtomicKind kind = step.info->atomic;
  if (!access.data || (kind != AtomicKind::Add && kind != AtomicKind::Or)) return false;
  for (const unsigned lane : LanesOf(access.lanes))
    if (access.data[0][lane] || access.data[access.bytes / 8][lane]) return false;
  return true;
}

Meeting meetingOf(const Dispatch& dispatch) {
  return dispatch.kernel && dispatch.kernel->namesLanguage ? Meeting::AtTheSameBarrier : Meeting::AtAnyBarrier;
}

/// Hands each instruction and each access to the checks that are on.
class DispatchSanitizer final : public Sanitizer {
 public:
  DispatchSanitizer(Engine& engine, const Program& program)
      : checks_(engine.options.checks),
        meeting_(meetingOf(engine.dispatch)),
        reporter_(engine.dispatch, program, *engine.options.findings),
        tables_(engine.dispatch.module),
        variables_(engine.dispatch, engine.memory, tables_),
        sites_(engine.dispatch, tables_),
        races_(checks_, sites_, variables_, reporter_),
        uses_(variables_, reporter_) {}

  void run(Wave& wave, const Step& step) override {
    if (&wave != wave_ || !wave.clock) [[unlikely]]
      enter(wave);
    if (state_->isAtBarrier) [[unlikely]] {
      state_->order.leaveBarrier();
      state_->isAtBarrier = false;
    }
    const OpInfo& row = *step.info;
    if (row.isVectorAlu()) return state_->undefined.run(wave, step);
    if (row.accessesMemory() && !row.has(Trait::Gws | Trait::CacheControl)) {
      step_ = &step;
      site_ = &sites_.of(step, state_->handovers->takeMark());
      return state_->undefined.run(wave, step);
    }
    runControl(wave, step);
  }

  void load(const PlacedLanes& placed, Reg first) override {
    forEachSpace(placed, Reg::None, [&](const Access& access) {
      checkRead(access);
      if (checks_.has(Check::Uninitialised)) state_->undefined.load(access, *step_, first);
    });
  }

  void store(const PlacedLanes& placed, Reg first) override {
    forEachSpace(placed, first, [&](const Access& access) {
      checkWrite(access, site_->isAtomic ? AccessKind::AtomicWrite : AccessKind::Write);
      if (checks_.has(Check::Uninitialised)) state_->undefined.store(access, first);
    });
  }

  void update(const PlacedLanes& placed, Reg data, Reg second, Reg result) override {
    forEachSpace(placed, data, [&](const Access& access) {
      checkWrite(access, changesNothing(access, *step_) ? AccessKind::AtomicRead : AccessKind::AtomicWrite);
      if (mayRace(access) && (result != Reg::None || site_->isMarked)) state_->handovers->afterAtomicRead(access);
      if (checks_.has(Check::Uninitialised)) state_->undefined.update(access, *step_, data, second, result);
    });
  }

  void copyToLds(const PlacedLanes& from, const PlacedLanes& to) override {
    Row copied[kWidestCopyDwords] = {};
    for (const unsigned lane : LanesOf(from.lanes))
      for (unsigned skipped = 0; skipped < from.bytes; skipped += 4)
        std::memcpy(&copied[skipped / 4][lane], from.places[lane] + skipped, std::min(from.bytes, 4U));
    forEachSpace(to, Reg::None, [&](Access destination) {
      destination.data = copied;
      if (mayRace(destination)) races_.check(destination, AccessKind::Write, state_->order);
      if (checks_.has(Check::Uninitialised)) state_->undefined.store(destination, Reg::None);
      forEachSpace(from, Reg::None, [&](const Access& source) {
        checkRead(source);
        if (checks_.has(Check::Uninitialised)) state_->undefined.copyToLds(source, destination);
      });
    });
  }

 private:
  void enter(Wave& wave) {
    const Workgroup& workgroup = wave.workgroup;
    wave_ = &wave;
    group_ = &workgroups_[&workgroup];
    if (group_->order.id != static_cast<uint32_t>(workgroup.number + 1)) startWorkgroup(workgroup);
    state_ = &group_->waves[wave.index];
    variables_.enter(state_->stack);
    if (wave.clock) return;
    state_->order = WaveOrder(group_->order, wave.index, deviceNotes_);
    state_->handovers.emplace(state_->order, sites_, tables_);
    state_->undefined.startWave();
    state_->stack.start(wave, tables_);
    state_->isAtBarrier = false;
  }

  void startWorkgroup(const Workgroup& workgroup) {
    group_->order = {.id = static_cast<uint32_t>(workgroup.number + 1)};
    group_->lds.forgetFrom(0);
    group_->arrivals.clear();
    while (group_->waves.size() < workgroup.waves.size())
      group_->waves.push_back({.undefined = UndefinedValues(uses_, trials_, group_->lds)});
  }

  /// For the scalar instructions, and others that neither compute in lanes nor access memory.
  void runControl(Wave& wave, const Step& step) {
    if (checks_.has(Check::Race)) state_->handovers->follow(wave, step);
    state_->undefined.run(wave, step);
    const bool hasEnded = wave.state == Wave::State::Ended;
    if (hasEnded) state_->undefined.endWave(wave);
    if (signalsBarrier(step)) group_->arrivals.push_back({wave.index, step.address, wave.exec()});
    if (hasEnded || signalsBarrier(step)) arriveAtBarrier(wave.workgroup);
    if (step.is(Op::SBarrier) || step.is(Op::SBarrierWait)) state_->isAtBarrier = true;
    if (step.info->has(Trait::Call) || step.is(Op::SSetpcB64))
      if (const GuardedZone* const frame = state_->stack.follow(wave, tables_))
        state_->undefined.startFrame(frame->firstByte);
  }

  void arriveAtBarrier(const Workgroup& workgroup) {
    state_->order.arriveAtBarrier();
    if (group_->arrivals.empty() || workgroup.waves[group_->arrivals[0].wave].hasSignalledBarrier) return;
    group_->order.completed = group_->order.arriving;
    if (checks_.has(Check::Barrier)) checkBarrier(workgroup, group_->arrivals, meeting_, reporter_);
    group_->arrivals.clear();
  }

  /// Lanes that overrun a variable are reported for that alone.
  template <class Visit>
  void forEachSpace(const PlacedLanes& placed, Reg data, Visit visit) {
    const Scratch& scratch = wave_->scratch;
    const Row* const rows = data == Reg::None || isScalar(data) ? nullptr : &wave_->row(data);
    const unsigned dataShift = step_->info->has(Trait::D16High) ? 16 : 0;
    const auto visitSpace = [&](Space space, uint64_t lanes, const uint8_t* base, size_t stride) {
      if (!lanes) return;
      Access access{*wave_, *site_, space, lanes, placed.bytes, placed.places, base, stride, rows, dataShift};
      access.findPattern();
      if (space != Space::Global && site_->isMarked && checks_.has(Check::Bounds))
        access.lanes &= ~findOverruns(access, *step_, variables_, reporter_);
      if (access.lanes) visit(access);
    };
    const uint64_t inLds = placed.lanes & placed.inLds, inScratch = lanesInScratch(placed);
    visitSpace(Space::Global, placed.lanes & ~inLds & ~inScratch, nullptr, 0);
    visitSpace(Space::Lds, inLds, wave_->workgroup.lds.data(), 0);
    visitSpace(Space::Private, inScratch, scratch.data(), scratch.bytesPerLane());
  }

  uint64_t lanesInScratch(const PlacedLanes& placed) const {
    const Scratch& scratch = wave_->scratch;
    if (step_->info->format == Format::Scratch) return placed.lanes;
    if (step_->info->format == Format::Global || !scratch.data()) return 0;
    const auto first = reinterpret_cast<uintptr_t>(scratch.data());
    const size_t bytes = size_t{scratch.bytesPerLane()} * wave_->laneCount;
    uint64_t lanes = 0;
    for (const unsigned lane : LanesOf(placed.lanes & ~placed.inLds))
      lanes |= uint64_t{reinterpret_cast<uintptr_t>(placed.places[lane]) - first < bytes} << lane;
    return lanes;
  }

  bool mayRace(const Access& access) const { return access.space != Space::Private && checks_.has(Check::Race); }

  void checkRead(const Access& access) {
    if (!mayRace(access)) return;
    races_.check(access, site_->isAtomic ? AccessKind::AtomicRead : AccessKind::Read, state_->order);
    if (site_->isAtomic) state_->handovers->afterAtomicRead(access);
  }

  void checkWrite(const Access& access, AccessKind kind) {
    if (!mayRace(access)) return;
    state_->handovers->beforeWrite(access, *step_);
    races_.check(access, kind, state_->order);
  }

  const Checks checks_;
  const Meeting meeting_;
  Reporter reporter_;
  VariableTables tables_;
  Variables variables_;
  Sites sites_;
  Races races_;
  UndefinedUses uses_;
  TrialRuns trials_;
  Notes<VectorClock> deviceNotes_;
  std::unordered_map<const Workgroup*, WorkgroupState> workgroups_;

  // What is running.
  Wave* wave_ = nullptr;
  WorkgroupState* group_ = nullptr;
  WaveState* state_ = nullptr;
  const Step* step_ = nullptr;
  const Site* site_ = nullptr;
};
}  // namespace

std::unique_ptr<Sanitizer> Sanitizer::create(Engine& engine, const Program& program) {
  SWELL_CHECK(engine.options.findings);
  return std::make_unique<DispatchSanitizer>(engine, program);
}
}  // namespace swell::sim
