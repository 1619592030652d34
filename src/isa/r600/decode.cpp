#include "isa/r600/decode.h"

#include <algorithm>
#include <cstring>

#include "isa/r600/encode.h"
#include "isa/r600/fields.h"
#include "support/error.h"

namespace swell::r600 {
using namespace field;

namespace {
class Decoder {
 public:
  explicit Decoder(std::string_view code) : code_(code) {}

  Program decode() {
    Program program;
    // The control-flow program reaches up to the first clause.
    size_t end = code_.size() / kWordBytes;
    size_t clauseWords = 0;
    for (size_t address = 0; address < end; ++address) {
      Step& step = program.emplace_back();
      step.inst = decodeFlow(address);
      const bool isAlu = runsAluClause(step.inst.op);
      if (!isAlu && step.inst.op != FlowOp::FetchClause) continue;
      if (step.inst.address <= address) fail("at {}: the clause lies inside the control-flow program", address);
      end = std::min<size_t>(end, step.inst.address);
      clauseWords += step.inst.count;
      if (clauseWords > code_.size() / kWordBytes) fail("at {}: the clauses are longer than the kernel", address);
      isAlu ? decodeAluClause(step) : decodeFetchClause(step);
    }
    return program;
  }

 private:
  uint64_t wordAt(size_t address) const {
    if (address >= code_.size() / kWordBytes) fail("at {}: a clause runs past the end of the kernel", address);
    uint64_t word = 0;
    std::memcpy(&word, code_.data() + address * kWordBytes, kWordBytes);
    return word;
  }

  void checkUnderstood(size_t address, uint64_t encodedAgain, std::string_view name) const {
    if (const uint64_t rest = wordAt(address) ^ encodedAgain) {
      fail("at {}: {} differs in the bits 0x{:x} from every form that Swell knows", address, name, rest);
    }
  }

  FlowInst decodeFlow(size_t address) const {
    const uint64_t word = wordAt(address);
    FlowInst inst;
    if (kRunsAluClause.in(word)) {
      inst.op = FlowOp(kAluClauseBase + kAluClauseOpcode.in(word));
      inst.address = kAluAddress.in(word);
      inst.count = uint8_t(kAluCount.in(word) + 1);
      for (unsigned at = 0; at < 2; ++at) {
        inst.windows[at] = {uint8_t(std::min(kCacheLines[at].in(word), 2U)), uint8_t(kCacheBuffer[at].in(word)),
                            uint8_t(kCacheFirstLine[at].in(word))};
      }
    } else {
      inst.op = FlowOp(kFlowOpcode.in(word));
      inst.endsProgram = kEndsProgram.in(word);
      if (writesRat(inst.op)) {
        inst.rat = {RatOp(kRatOp.in(word)), uint8_t(kRatData.in(word)), uint8_t(kRatIndex.in(word)),
                    uint8_t(kRatChannels.in(word)), kRatAsksForAck.in(word) != 0};
        if (nameOf(inst.rat.op).empty()) fail("at {}: unknown RAT operation {}", address, kRatOp.in(word));
      } else {
        inst.address = kAddress.in(word);
        inst.popCount = uint8_t(kPopCount.in(word));
        inst.count = uint8_t(kFetchCount.in(word) + 1);
      }
    }
    if (nameOf(inst.op).empty()) fail("at {}: unknown control-flow instruction 0x{:x}", address, word);
    checkUnderstood(address, encode(inst), nameOf(inst.op));
    return inst;
  }

  static R600Op findOp(size_t address, uint64_t word) {
    const unsigned op3 = kOp3Opcode.in(word);
    const AluFormat format = op3 < kFirstOp3Opcode    ? AluFormat::Op2
                             : op3 == kOp3OpcodeOfLds ? AluFormat::Lds
                                                      : AluFormat::Op3;
    const unsigned opcode = format == AluFormat::Op2   ? kOp2Opcode.in(word)
                            : format == AluFormat::Lds ? kLdsOpcode.in(word)
                                                       : op3;
    for (unsigned at = 0; at < kAluOpCount; ++at) {
      if (kAluTable[at].format == format && kAluTable[at].opcode == opcode) return R600Op(kFirstAluOp + at);
    }
    fail("at {}: unknown ALU instruction 0x{:x}", address, word);
  }

  static Source decodeSource(size_t address, uint64_t bits) {
    const Source source{.select = uint16_t(kSelect.in(bits)),
                        .channel = uint8_t(kChannel.in(bits)),
                        .negates = kNegates.in(bits) != 0,
                        .isRelative = kIsRelative.in(bits) != 0};
    const bool isKnown = source.isConstant() || source.isForwarded() || source.select == Select::LdsQueuePop;
    if (!source.isRegister() && (!isKnown || source.isRelative)) {
      fail("at {}: unknown {}ALU source {}", address, source.isRelative ? "relative " : "", source.select);
    }
    return source;
  }

  AluInst decodeAlu(size_t address) const {
    const uint64_t word = wordAt(address);
    AluInst inst{.op = findOp(address, word)};
    const AluInfo& row = info(inst.op);
    for (unsigned at = 0; at < row.sourceCount; ++at) inst.sources[at] = decodeSource(address, word >> kSourceBase[at]);
    inst.predication = kPredication.in(word) < 2 ? Predication::Off : Predication(kPredication.in(word));
    inst.bankSwizzle = uint8_t(kBankSwizzle.in(word));
    inst.resultChannel = uint8_t(kResultChannel.in(word));
    if (row.format != AluFormat::Lds) {
      inst.resultRegister = uint8_t(kResultRegister.in(word));
      inst.isResultRelative = kIsResultRelative.in(word);
      inst.clamps = kClamps.in(word);
      inst.writes = row.format == AluFormat::Op3 || kWrites.in(word);
    }
    if (row.format == AluFormat::Op2) {
      for (unsigned at = 0; at < row.sourceCount; ++at) inst.sources[at].isAbsolute = kIsAbsolute[at].in(word);
      inst.updatesExec = kUpdatesExec.in(word);
      inst.updatesPredicate = kUpdatesPredicate.in(word);
      inst.outputScale = kOutputScale.in(word) & 3;
    }
    checkUnderstood(address, encode(inst, kLast.in(word)), row.name);
    return inst;
  }

  /// An instruction takes the slot of its result's channel. It goes to t if it must, or if that slot has been passed.
  static void place(Group& group, const AluInst& inst, size_t address) {
    const AluInfo& row = info(inst.op);
    if (group.uses(kTransSlot)) fail("at {}: illegal group: {} follows the t slot", address, row.name);
    const bool isPassed = group.usedSlots >> inst.resultChannel != 0;
    if (isPassed && row.unit != Unit::Trans && (row.unit != Unit::Any || !group.uses(inst.resultChannel))) {
      fail("at {}: illegal group: the slot of {} is taken or out of order", address, row.name);
    }
    const unsigned slot = isPassed || row.unit == Unit::Trans ? kTransSlot : inst.resultChannel;
    if (inst.bankSwizzle >= (slot == kTransSlot ? kTransSwizzles : kVectorSwizzles)) {
      fail("at {}: illegal group: the slot of {} has no bank swizzle {}", address, row.name, inst.bankSwizzle);
    }
    group.slots[slot] = inst;
    group.usedSlots |= uint8_t(1U << slot);
    for (const Source& source : inst.sources) {
      if (source.select == Select::Literal)
        group.literalCount = std::max<uint8_t>(group.literalCount, source.channel + 1);
    }
  }

  void decodeAluClause(Step& step) const {
    const size_t end = size_t{step.inst.address} + step.inst.count;
    size_t address = step.inst.address;
    while (address < end) {
      Group& group = step.groups.emplace_back();
      do {
        place(group, decodeAlu(address), address);
      } while (!kLast.in(wordAt(address++)));
      for (unsigned at = 0; at < group.literalCount; at += 2) {
        const uint64_t pair = wordAt(address++);
        group.literals[at] = uint32_t(pair);
        group.literals[at + 1] = uint32_t(pair >> 32);
      }
    }
    if (address != end) fail("at {}: illegal clause: it ends inside a group", end);
  }

  void decodeFetchClause(Step& step) const {
    for (unsigned at = 0; at < step.inst.count; ++at) {
      const size_t address = step.inst.address + size_t{2} * at;
      const uint64_t word = wordAt(address);
      FetchInst inst{.format = FetchFormat(kFetchFormat.in(word)),
                     .buffer = Buffer(kBuffer.in(word)),
                     .addressRegister = uint8_t(kAddressRegister.in(word)),
                     .addressChannel = uint8_t(kAddressChannel.in(word)),
                     .resultRegister = uint8_t(kFetchResult.in(word)),
                     .offsetBytes = uint16_t(kFetchOffset.in(wordAt(address + 1)))};
      if (!bytesOf(inst.format)) fail("at {}: unknown fetch format {}", address, kFetchFormat.in(word));
      for (unsigned channel = 0; channel < kChannels; ++channel) {
        const unsigned component = kComponent[channel].in(word);
        inst.components[channel] = component > FetchInst::kOne ? FetchInst::kMasked : uint8_t(component);
      }
      const std::array<uint64_t, 2> again = encode(inst);
      checkUnderstood(address, again[0], "the fetch");
      checkUnderstood(address + 1, again[1], "the fetch");
      step.fetches.push_back(inst);
    }
  }

  std::string_view code_;
};
}  // namespace

Program decodeProgram(std::string_view code) { return Decoder(code).decode(); }
}  // namespace swell::r600
