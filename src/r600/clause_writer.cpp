#include "r600/clause_writer.h"

#include <algorithm>

#include "isa/r600/encode.h"

namespace swell::r600 {
namespace {
/// What the address field of an ALU clause reaches.
constexpr size_t kMaxKernelWords = size_t{1} << 22;

/// Whether `inst` reads or writes what `earlier` writes.
bool dependsOn(const AluInst& inst, const AluInst& earlier) {
  const Place written = resultPlaceOf(earlier);
  if (written == Place::None) return false;
  const auto reads = [&](const Source& source) { return placeOf(source) == written; };
  return resultPlaceOf(inst) == written || std::any_of(inst.sources, inst.sources + info(inst.op).sourceCount, reads);
}
}  // namespace

void ClauseWriter::addGroups(std::span<const PackedGroup> groups) {
  run_.insert(run_.end(), groups.begin(), groups.end());
}

bool ClauseWriter::tryJoinLastGroup(const Candidate& candidate) {
  PackedGroup& last = run_.back();
  for (unsigned slot = 0; slot < kSlots; ++slot) {
    if (last.group.uses(slot) && dependsOn(candidate.inst, last.group.slots[slot])) return false;
  }
  GroupBuilder builder(last, run_.size() > firstOpenGroup_ + 1 ? &last - 1 : nullptr);
  if (candidate.inst.writes) return builder.tryAdd(candidate);
  // Without a result, any channel's slot will do.
  Candidate moved = candidate;
  while (moved.inst.resultChannel + 1U < kChannels && last.group.uses(moved.inst.resultChannel))
    ++moved.inst.resultChannel;
  return builder.tryAdd(moved);
}

void ClauseWriter::addInstruction(const Candidate& candidate) {
  const bool hasPrevious = run_.size() > firstOpenGroup_;
  if (hasPrevious && tryJoinLastGroup(candidate)) return;
  PackedGroup& packed = run_.emplace_back();
  SWELL_CHECK(GroupBuilder(packed, hasPrevious ? &packed - 1 : nullptr).tryAdd(candidate));
}

/// A barrier has a group of its own, and ends its clause.
void ClauseWriter::addBarrier() {
  firstOpenGroup_ = run_.size();
  addInstruction(Candidate(R600Op::GroupBarrier));
  endRun();
}

void ClauseWriter::addFetches(std::span<const FetchInst> fetches) {
  for (size_t at = 0; at < fetches.size(); ++at) {
    if (at % kMaxFetchesInClause == 0) addFlow({.op = FlowOp::FetchClause, .address = uint32_t(fetchWords_.size())});
    ++flow_.back().count;
    for (const uint64_t word : encode(fetches[at])) fetchWords_.push_back(word);
  }
}

uint32_t ClauseWriter::addFlow(const FlowInst& inst) {
  endRun();
  flow_.push_back(inst);
  return nextAddress() - 1;
}

void ClauseWriter::setPredication(Predication predication) {
  for (size_t at = firstOpenGroup_; at < run_.size() && predication_ != Predication::Off; ++at) {
    for (AluInst& inst : run_[at].group.slots) inst.predication = predication_;
    run_[at].wordsBefore = uint8_t(run_[at - 1].wordsBefore + run_[at - 1].group.words());
  }
  firstOpenGroup_ = run_.size();
  predication_ = predication;
}

bool ClauseWriter::endRun(FlowOp op) {
  if (run_.empty()) return false;
  const std::span<const PackedGroup> groups = run_;
  size_t first = 0, lastStart = 0;
  unsigned words = 0, wordsSinceStart = 0;
  for (size_t at = 0; at < groups.size(); ++at) {
    if (!groups[at].wordsBefore) {
      lastStart = at;
      wordsSinceStart = 0;
    }
    words += groups[at].group.words();
    wordsSinceStart += groups[at].group.words();
    if (words <= kMaxAluClauseWords) continue;
    SWELL_CHECK(lastStart > first);
    writeClause(groups.subspan(first, lastStart - first), FlowOp::Alu);
    first = lastStart;
    words = wordsSinceStart;
  }
  writeClause(groups.subspan(first), op);
  run_.clear();
  firstOpenGroup_ = 0;
  return true;
}

void ClauseWriter::writeClause(std::span<const PackedGroup> groups, FlowOp op) {
  const size_t start = aluWords_.size();
  uint64_t words[kMaxAluClauseWords];
  uint64_t* end = words;
  unsigned cacheWindows = 0;
  for (const PackedGroup& packed : groups) {
    const size_t firstLiteralWord = start + size_t(end - words) + packed.group.instructionCount();
    end = encode(packed.group, end);
    cacheWindows |= packed.cacheWindows;
    for (unsigned at = 0; at < packed.group.literalCount; ++at) {
      if (packed.literalSymbols[at] == SymbolId::None) continue;
      relocations_.push_back({firstLiteralWord * kWordBytes + size_t{4} * at, packed.literalSymbols[at],
                              int32_t(packed.group.literals[at])});
    }
  }
  aluWords_.insert(aluWords_.end(), words, end);
  FlowInst& clause = flow_.emplace_back(FlowInst{.op = op, .address = uint32_t(start), .count = uint8_t(end - words)});
  for (unsigned at = 0; at < 2; ++at) {
    if (cacheWindows >> at & 1) clause.windows[at] = {.lines = 2, .firstLine = uint8_t(2 * at)};
  }
}

void ClauseWriter::finish(Symbol& symbol) {
  addFlow({.endsProgram = true});
  // Fetches start at an even address.
  if (flow_.size() % 2) addFlow({});
  const size_t firstFetchWord = flow_.size(), firstAluWord = firstFetchWord + fetchWords_.size();
  const size_t wordCount = firstAluWord + aluWords_.size();
  if (wordCount > kMaxKernelWords) {
    fail("has {} bytes of code, but an R600 kernel can address {}", wordCount * kWordBytes,
         kMaxKernelWords * kWordBytes);
  }
  symbol.sizeBytes = wordCount * kWordBytes;
  symbol.bytes.reserve(symbol.sizeBytes);
  const auto append = [&](std::span<const uint64_t> words) {
    symbol.bytes.append(reinterpret_cast<const char*>(words.data()), words.size_bytes());
  };
  for (FlowInst inst : flow_) {
    if (runsAluClause(inst.op)) inst.address += uint32_t(firstAluWord);
    if (inst.op == FlowOp::FetchClause) inst.address += uint32_t(firstFetchWord);
    const uint64_t word = encode(inst);
    append({&word, 1});
  }
  append(fetchWords_);
  append(aluWords_);
  for (DataRelocation& relocation : relocations_) relocation.offsetBytes += firstAluWord * kWordBytes;
  symbol.relocations = std::move(relocations_);
}
}  // namespace swell::r600
