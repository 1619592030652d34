#include "sim/checks/forwarding_hazards.h"

#include <algorithm>

#include "isa/immediates.h"
#include "isa/print.h"
#include "sim/fault.h"

namespace swell::sim {
namespace {
using SgprSet = unsigned __int128;
constexpr SgprSet kVcc = SgprSet{3} << number(Reg::Vcc);

[[noreturn]] void faultAfter(uint32_t address, std::string_view cause) {
  throw Fault{.message = format("is a hazard: {}", cause),
              .relatedAddress = address,
              .relation = "the first instruction of the hazard"};
}

SgprSet setOf(const RegisterUse& use) {
  return use.end() <= number(Reg::VccHi) + 1 ? ((SgprSet{1} << use.count) - 1) << use.first : 0;
}

/// With the other register of each aligned pair.
SgprSet wholePairs(SgprSet set) {
  constexpr SgprSet kEven = ~SgprSet{0} / 3;
  return set | (set & kEven) << 1 | (set >> 1 & kEven);
}

bool writesExec(const Step& step) { return findOverlap(step.writes, {uint16_t(Reg::Exec), 2}); }

bool isPermlane(const Step& step) {
  return step.is(Op::VPermlane16B32) || step.is(Op::VPermlanex16B32) || step.is(Op::VPermlane64B32) ||
         step.is(Op::VPermlane16VarB32) || step.is(Op::VPermlanex16VarB32);
}

bool hasLiteral(const Step& step) {
  return std::ranges::any_of(std::span(step.inst.sources, step.inst.sourceCount), &MachineOperand::isLiteral);
}
}  // namespace

ForwardingHazards::ForwardingHazards(const Target& target)
    : hasTransUse_(target.hasTransUseHazard),
      hasWave64Hazards_(target.hasWave64ForwardingHazards && target.waveSize == 64),
      hasSgprReadHazard_(target.hasSgprReadHazard),
      hasParityHazard_(target.hasDualIssueParityHazard) {}

ForwardingRole ForwardingHazards::roleOf(const Step& step, const Target& target) {
  using enum ForwardingRole;
  const Unit unit = step.info->unit;
  if (unit == Unit::Control) return step.is(Op::SWaitcntDepctr) ? Any : None;
  if (target.hasSgprReadHazard || (target.hasWave64ForwardingHazards && target.waveSize == 64)) return Any;
  if (unit == Unit::ScalarAlu || unit == Unit::ScalarMemory) return None;
  const bool hasOwnRule = step.info->has(Trait::Transcendental) || isPermlane(step) ||
                          (target.hasDualIssueParityHazard && step.inst.encoding == Encoding::DualFirst);
  return unit == Unit::VectorAlu && !hasOwnRule ? OrdinaryValu : Any;
}

void ForwardingHazards::reset() {
  valuCount_ = valusInFlight_ = transcendentals_ = 0;
  watched_ = writtenBySalu_ = writtenByValu_ = masksWrittenByValu_ = 0;
}

void ForwardingHazards::checkInFull(const Step& step) {
  const Unit unit = step.info->unit;
  if (unit == Unit::Control) {
    if (step.is(Op::SWaitcntDepctr)) applyWait(step);
    return;
  }
  if (!step.isValu() && unit != Unit::ScalarAlu) {
    // These wait by themselves for the results that are on their way.
    if (unit != Unit::ScalarMemory) valusInFlight_ = 0;
    if (hasSgprReadHazard_ && (unit == Unit::ScalarMemory || unit == Unit::VectorMemory))
      writtenBySalu_ = writtenByValu_ = 0;
    return;
  }
  if (writtenBySalu_ | writtenByValu_) checkSgprReads(step);
  if (hasSgprReadHazard_ || hasWave64Hazards_) noteSgprAccesses(step);
  if (!step.isValu()) {
    execWrites_ += hasWave64Hazards_ && writesExec(step);
    return;
  }
  if (valuCount_ && (unit == Unit::Matrix || isPermlane(step))) checkNeighbour(step);
  if (hasTransUse_ && transcendentals_) checkTranscendentalUse(step);
  if (hasWave64Hazards_) checkPartialForwarding(step);
  if (hasParityHazard_ && step.inst.encoding == Encoding::DualFirst) checkDualIssueParity(step);
  noteValu(step);
  transcendentals_ = static_cast<uint8_t>(transcendentals_ << 1 | step.info->has(Trait::Transcendental));
}

void ForwardingHazards::applyWait(const Step& step) {
  const DependencyWait wait = DependencyWait::unpack(step.immediate());
  if (!wait.vaVdst) valusInFlight_ = 0;
  // Once a write to a lane mask has been waited for, its reader is done with it.
  if (!wait.saSdst && !hasSgprReadHazard_) watched_ &= ~writtenBySalu_;
  if (!wait.vaSdst) watched_ &= ~(masksWrittenByValu_ & ~kVcc);
  if (!wait.vaVcc) watched_ &= ~(masksWrittenByValu_ & kVcc);
  if (!wait.saSdst) writtenBySalu_ = 0;
  if (!wait.vaSdst) writtenByValu_ &= kVcc;
  if (!wait.vaVcc) writtenByValu_ &= ~kVcc;
}

void ForwardingHazards::checkNeighbour(const Step& step) const {
  if (step.info->unit == Unit::Matrix && valuBack(0).step->info->unit == Unit::Matrix) {
    const Step& earlier = *valuBack(0).step;
    for (const RegisterUse& use : step.reads)
      if (use.operand < 2 + step.info->has(Trait::Sparse) && findOverlap(earlier.writes, use))
        faultAfter(earlier.address,
                   "a WMMA that multiplies the last one's result needs a vector instruction in between");
  }
  if (!isPermlane(step)) return;
  for (unsigned distance = 0; distance < std::min<uint64_t>(valuCount_, kRecentValus); ++distance) {
    const Step& earlier = *valuBack(distance).step;
    if (earlier.is(Op::VNop)) continue;
    if (earlier.info->has(Trait::Compare) && writesExec(earlier))
      faultAfter(earlier.address, "v_permlane after v_cmpx needs a vector instruction other than v_nop in between");
    break;
  }
}

void ForwardingHazards::checkTranscendentalUse(const Step& step) const {
  constexpr unsigned kValusToForget = 6, kTranscendentalsToForget = 2;
  for (unsigned distance = 0, seen = 0;
       distance < std::min(valusInFlight_, kValusToForget) && seen < kTranscendentalsToForget; ++distance) {
    const Step& earlier = *valuBack(distance).step;
    if (!earlier.info->has(Trait::Transcendental)) continue;
    ++seen;
    if (!earlier.writes.empty() && findOverlap(step.reads, earlier.writes[0]))
      faultAfter(earlier.address, "reading a fresh result of a transcendental instruction needs a wait for va_vdst(0)");
  }
}

void ForwardingHazards::checkPartialForwarding(const Step& step) const {
  constexpr unsigned kMostAfterSecond = 4, kMostBetween = 2;
  uint32_t answered = 0, execWritesAtSecond = 0;  // a bit for each of the reads whose writer is found
  unsigned secondDistance = 0;
  for (unsigned distance = 0; distance < valusInFlight_; ++distance) {
    if (answered ? distance - secondDistance > kMostBetween + 1 : distance > kMostAfterSecond) return;
    const IssuedValu& earlier = valuBack(distance);
    uint32_t fed = 0;
    for (unsigned index = 0; index < step.reads.size(); ++index)
      if (!step.reads[index].isScalar() && findOverlap(earlier.step->writes, step.reads[index])) fed |= 1U << index;
    if (!(fed & ~answered)) continue;
    if (!answered) {
      secondDistance = distance;
      execWritesAtSecond = earlier.execWrites;
    } else if (earlier.execWrites != execWritesAtSecond) {
      faultAfter(earlier.step->address,
                 "reading fresh VGPRs from both sides of a write to exec needs a wait for va_vdst(0)");
    }
    answered |= fed;
  }
}

/// Two VGPRs of one parity on one port share an interlock, so a result that is still on its way may be missed.
void ForwardingHazards::checkDualIssueParity(const Step& step) const {
  for (unsigned port = 0; port < 2; ++port) {
    const MachineOperand &one = step.inst.sources[port], &other = step.second.sources[port];
    if (!isVgpr(one.reg) || !isVgpr(other.reg) || number(one.reg) % 2 != number(other.reg) % 2) continue;
    for (unsigned distance = 0; distance < valusInFlight_; ++distance) {
      const Step& earlier = *valuBack(distance).step;
      for (const Reg reg : {one.reg, other.reg})
        if (findOverlap(earlier.writes, {uint16_t(reg), 1}))
          faultAfter(earlier.address,
                     format("{} is fresh, so {} and {} must be one even and one odd (dual-issue-parity)",
                            registerName(reg, 1), registerName(one.reg, 1), registerName(other.reg, 1)));
    }
  }
}

void ForwardingHazards::checkSgprReads(const Step& step) {
  for (const RegisterUse& use : step.reads) {
    const SgprSet read = setOf(use);
    // The scalar unit does wait for the vector unit's results.
    if (!step.isValu() && read) writtenByValu_ &= read & kVcc ? ~kVcc : kVcc;
    const SgprSet late = read & (writtenBySalu_ | writtenByValu_);
    if (!late) continue;
    unsigned reg = use.first;
    while (!(late >> reg & 1)) ++reg;
    const char* const counter = writtenBySalu_ >> reg & 1 ? "sa_sdst" : late & kVcc ? "va_vcc" : "va_sdst";
    faultAfter(writerAddresses_[reg],
               format("{} was written after a vector instruction read it, so this read needs a wait for {}(0)",
                      registerName(static_cast<Reg>(reg), 1), counter));
  }
}

/// gfx12 watches every SGPR pair that a vector instruction has ever read; gfx11 in wave64 only the last lane mask.
void ForwardingHazards::noteSgprAccesses(const Step& step) {
  if (step.info->has(Trait::Call)) return;  // the return address is written before the jump completes
  if (step.isValu()) {
    SgprSet read = 0, readAsMask = 0;
    for (const RegisterUse& use : step.reads) {
      read |= setOf(use);
      if (use.isMask) readAsMask |= setOf(use);
    }
    if (hasSgprReadHazard_) {
      watched_ |= wholePairs(read);
    } else if (read || hasLiteral(step)) {
      watched_ = readAsMask;
      masksWrittenByValu_ = 0;
    }
  }
  for (const RegisterUse& use : step.writes) {
    const SgprSet written = setOf(use) & watched_;
    if (step.isValu() && !hasSgprReadHazard_) masksWrittenByValu_ |= written;
    if (!written || (step.isValu() && !hasSgprReadHazard_)) continue;
    (step.isValu() ? writtenByValu_ : writtenBySalu_) |= written;
    // VCC has one writer in flight, whichever half that writes.
    if (written & kVcc) (step.isValu() ? writtenBySalu_ : writtenByValu_) &= ~kVcc;
    std::fill_n(&writerAddresses_[use.first], use.count, step.address);
  }
}
}  // namespace swell::sim
