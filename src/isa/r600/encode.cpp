#include "isa/r600/encode.h"

#include "isa/r600/fields.h"

namespace swell::r600 {
using namespace field;

namespace {
uint64_t encodeAluClause(const FlowInst& inst) {
  uint64_t word = kAluAddress.of(inst.address) | kAluCount.of(inst.count - 1U) |
                  kAluClauseOpcode.of(unsigned(inst.op) - kAluClauseBase) | kBarrier.of(1);
  for (unsigned at = 0; at < 2; ++at) {
    const CacheWindow& window = inst.windows[at];
    word |= kCacheLines[at].of(window.lines) | kCacheBuffer[at].of(window.buffer) |
            kCacheFirstLine[at].of(window.firstLine);
  }
  return word;
}

uint64_t encodeSource(const Source& source) {
  return kSelect.of(source.select) | kIsRelative.of(source.isRelative) | kChannel.of(source.channel) |
         kNegates.of(source.negates);
}
}  // namespace

uint64_t encode(const FlowInst& inst) {
  if (runsAluClause(inst.op)) return encodeAluClause(inst);
  // What pads the control-flow program waits for nothing.
  if (inst.op == FlowOp::Nop && !inst.endsProgram) return 0;
  const uint64_t word = kFlowOpcode.of(unsigned(inst.op)) | kEndsProgram.of(inst.endsProgram) | kBarrier.of(1);
  if (writesRat(inst.op)) {
    return word | kRatOp.of(unsigned(inst.rat.op)) | kRatIsIndexed.of(1) | kRatData.of(inst.rat.dataRegister) |
           kRatIndex.of(inst.rat.indexRegister) | kRatChannels.of(inst.rat.channelMask) |
           kRatAsksForAck.of(inst.rat.isAcknowledged) | kRatIsMarked.of(inst.rat.isAcknowledged);
  }
  const unsigned count = inst.op == FlowOp::FetchClause ? inst.count - 1U : 0;
  return word | kAddress.of(inst.address) | kPopCount.of(inst.popCount) | kFetchCount.of(count);
}

uint64_t encode(const AluInst& inst, bool endsGroup) {
  const AluInfo& row = info(inst.op);
  uint64_t word = kPredication.of(unsigned(inst.predication)) | kLast.of(endsGroup) |
                  kBankSwizzle.of(inst.bankSwizzle) | kResultChannel.of(inst.resultChannel);
  for (unsigned at = 0; at < row.sourceCount; ++at) word |= encodeSource(inst.sources[at]) << kSourceBase[at];
  if (row.format == AluFormat::Lds) return word | kOp3Opcode.of(kOp3OpcodeOfLds) | kLdsOpcode.of(row.opcode);

  word |=
      kResultRegister.of(inst.resultRegister) | kIsResultRelative.of(inst.isResultRelative) | kClamps.of(inst.clamps);
  if (row.format == AluFormat::Op3) return word | kOp3Opcode.of(row.opcode);
  return word | kOp2Opcode.of(row.opcode) | kIsAbsolute[0].of(inst.sources[0].isAbsolute) |
         kIsAbsolute[1].of(inst.sources[1].isAbsolute) | kUpdatesExec.of(inst.updatesExec) |
         kUpdatesPredicate.of(inst.updatesPredicate) | kWrites.of(inst.writes) | kOutputScale.of(inst.outputScale);
}

std::array<uint64_t, 2> encode(const FetchInst& inst) {
  uint64_t first = kFetchType.of(kFetchTypeNoIndexOffset) | kBuffer.of(unsigned(inst.buffer)) |
                   kAddressRegister.of(inst.addressRegister) | kAddressChannel.of(inst.addressChannel) |
                   kFetchBytes.of(bytesOf(inst.format)) | kFetchResult.of(inst.resultRegister) |
                   kFetchFormat.of(unsigned(inst.format)) | kNumberFormat.of(kNumberFormatInteger);
  for (unsigned channel = 0; channel < kChannels; ++channel) first |= kComponent[channel].of(inst.components[channel]);
  return {first, kFetchOffset.of(inst.offsetBytes) | kIsMegaFetch.of(1)};
}

uint64_t* encode(const Group& group, uint64_t* words) {
  for (unsigned slot = 0; slot < kSlots; ++slot) {
    if (group.uses(slot)) *words++ = encode(group.slots[slot], group.usedSlots >> slot == 1);
  }
  for (unsigned at = 0; at < group.literalCount; at += 2) {
    *words++ = group.literals[at] | uint64_t{group.literals[at + 1]} << 32;
  }
  return words;
}
}  // namespace swell::r600
