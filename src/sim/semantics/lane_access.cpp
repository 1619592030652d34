#include "sim/semantics/lane_access.h"

#include <algorithm>
#include <cstring>
#include <utility>

#include "sim/address_map.h"
#include "sim/atomic_update.h"
#include "sim/engine.h"
#include "sim/footprint.h"
#include "sim/semantics/lane_moves.h"
#include "sim/semantics/narrow_moves.h"
#include "sim/timing/lds_banks.h"
#include "sim/workgroup.h"
#include "target/timing.h"

namespace swell::sim {
namespace {
constexpr uint32_t kBytesPastEnd = 0xd5c3b7a1;

uint64_t readRows(const Wave& wave, Reg first, unsigned bytes, unsigned lane) {
  if (first == Reg::None) return 0;
  return wave.row(first)[lane] | (bytes > 4 ? uint64_t{wave.row(first + 1)[lane]} << 32 : 0);
}

/// Gives each of the first `count` lanes its place in `data`, where `offsetOf(lane)` is below `limit`. Says whether all
/// are; if not, the places of the others are nonsense.
template <class Offset>
bool placeEveryLane(uint8_t** __restrict places, unsigned count, uint8_t* data, uint64_t limit, Offset offsetOf) {
  return runVectorised([=] {
    uint64_t signs = 0;
    const auto placeHalf = [&](unsigned first) {
#pragma clang loop vectorize(assume_safety)
      for (size_t lane = first; lane < size_t{first} + kMaxLanes / 2; ++lane) {
        const uint64_t offset = offsetOf(lane);
        signs |= offset | (limit - 1 - offset);
        places[lane] = std::bit_cast<uint8_t*>(std::bit_cast<uintptr_t>(data) + offset);
      }
    };
    placeHalf(0);
    if (count > kMaxLanes / 2) placeHalf(kMaxLanes / 2);
    return signs >> 63 == 0;
  });
}
}  // namespace

LaneAccess::LaneAccess(Wave& wave, const Step& step, unsigned bytes)
    : wave_(wave),
      step_(step),
      bytes_(bytes),
      isAtomic_(step.info->has(Trait::Atomic)),
      isWrite_(step.info->has(Trait::Stores) && !step.info->has(Trait::LoadsToLds)),
      isObserved_(wave.tape || wave.engine.footprint || isAtomic_),
      tapeStart_(wave.tape ? wave.tape->size() : 0) {}

void LaneAccess::enterRegion(unsigned lane, uint64_t address) {
  MemoryView& memory = wave_.engine.memory;
  const Region* const region = memory.findAllowing(address, bytes_, isWrite_);
  if (!region) faultInLane(lane, "{}", memory.refuse(address, bytes_, isWrite_));
  enter(*region);
}

void LaneAccess::enter(const Region& region) {
  Engine& engine = wave_.engine;
  region_ = &region;
  regionData_ = region_->data;
  regionAddress_ = region_->address;
  regionLimit_ = region_->size - bytes_ + 1;
  if (wave_.tape) modelledShift_ = engine.memory.modelledShiftOf(region);
  if (isAtomic_) engine.requireOrder();
  if (isAtomic_ || (!isWrite_ && step_.inst.mods.cache)) engine.hasPolled = true;
  if (isWrite_ && !isAtomic_) engine.hasChangedMemory = true;
}

/// The hardware has no atomic on a byte or a half, so compilers load and swap the whole dword around it. That is no
/// overrun as long as the bytes beyond the end stay as they are.
bool LaneAccess::mayReachPastEnd(uint64_t address) const {
  const OpInfo& row = *step_.info;
  return bytes_ == 4 && row.memoryBytes == 4 && address % 4 == 0 && (isAtomic_ || !isWrite_) &&
         !row.has(Trait::LoadsToLds) && !step_.inst.mods.lds;
}

bool LaneAccess::tryPlacingInLastDword(unsigned lane, uint64_t address) {
  const Region* const region =
      mayReachPastEnd(address) ? wave_.engine.memory.findAllowing(address, 1, isWrite_) : nullptr;
  if (!region || region->holds(address, bytes_)) return false;
  const uint64_t offset = address - region->address;
  const auto bytesInside = static_cast<unsigned>(region->size - offset);
  if (isAtomic_) wave_.engine.requireOrder();
  wave_.engine.hasPolled |= isAtomic_ || step_.inst.mods.cache;
  if (wave_.engine.footprint) wave_.engine.footprint->mark(*region, offset, bytesInside, isWrite_);
  if (wave_.tape) recordLine(address + wave_.engine.memory.modelledShiftOf(*region));
  placeInLastDword(lane, region->data + offset, bytesInside);
  return true;
}

void LaneAccess::placeInLastDword(unsigned lane, uint8_t* place, unsigned bytesInside) {
  set(lane, place);
  inLastDword_ |= laneBit(lane);
  bytesInside_[lane] = static_cast<uint8_t>(bytesInside);
}

uint32_t LaneAccess::readLastDword(unsigned lane) const {
  uint32_t value = kBytesPastEnd;
  std::memcpy(&value, places_[lane], bytesInside_[lane]);
  return value;
}

void LaneAccess::writeLastDword(unsigned lane, uint32_t value) {
  const unsigned bytes = bytesInside_[lane];
  if (value >> 8 * bytes != kBytesPastEnd >> 8 * bytes)
    faultInLane(lane, "changes bytes out of bounds: only {} of its 4 lie within the buffer", bytes);
  std::memcpy(places_[lane], &value, bytes);
}

void LaneAccess::observeGlobal(unsigned lane, uint64_t address) {
  if (isAtomic_ && address % bytes_)
    faultInLane(lane, "is an atomic of {} bytes at 0x{:x}, which is misaligned", bytes_, address);
  if (Footprint* const footprint = wave_.engine.footprint)
    footprint->mark(*region_, address - regionAddress_, bytes_, isWrite_);
  if (wave_.tape) recordLine(address + modelledShift_);
}

void LaneAccess::recordLine(uint64_t address) {
  const uint32_t word = TapeWord::line(address);
  if (std::exchange(lastLine_, word) == word) return;
  Tape& tape = *wave_.tape;
  if (word <= highestLine_ && std::ranges::count(std::span(tape).subspan(tapeStart_), word)) return;
  highestLine_ = std::max(highestLine_, word);
  tape.push_back(word);
}

bool LaneAccess::tryPlacingInOneBuffer(uint64_t lanes, const uint64_t* addresses) {
  const Region* const region =
      lanes ? wave_.engine.memory.findAllowing(addresses[*LanesOf(lanes)], bytes_, isWrite_) : nullptr;
  if (!region) return false;
  enter(*region);
  const auto offsetOf = [addresses, start = regionAddress_](size_t lane) { return addresses[lane] - start; };
  if (!placeEveryLane(places_, wave_.laneCount, regionData_, regionLimit_, offsetOf))
    for (const unsigned lane : LanesOf(lanes))
      if (offsetOf(lane) >= regionLimit_) return false;
  placed_ |= lanes;
  if (isAtomic_) {
    for (const unsigned lane : LanesOf(lanes)) observeGlobal(lane, addresses[lane]);
    return true;
  }
  if (wave_.engine.footprint) wave_.engine.footprint->markLanes(*region_, lanes, offsetOf, bytes_, isWrite_);
  if (wave_.tape)
    for (const unsigned lane : LanesOf(lanes)) recordLine(addresses[lane] + modelledShift_);
  return true;
}

void LaneAccess::placeActiveInLds(const Row& offsets, uint32_t added) {
  const uint64_t exec = wave_.exec();
  std::vector<uint8_t>& lds = wave_.workgroup.lds;
  const uint64_t size = wave_.target.ldsNeedsM0 ? std::min<uint64_t>(lds.size(), wave_.scalar(Reg::M0)) : lds.size();
  const uint64_t limit = size < bytes_ ? 0 : size - bytes_ + 1;
  const uint32_t alignment = isAtomic_ || !wave_.target.hasUnalignedLds ? std::bit_ceil(bytes_) : 1;
  // A misaligned offset counts as one beyond the limit.
  const auto offsetOf = [from = offsets.lanes, added, lowBits = alignment - 1](size_t lane) {
    const uint32_t offset = from[lane] + added;
    return uint64_t{offset | (offset & lowBits) << 24};
  };
  if (!placeEveryLane(places_, wave_.laneCount, lds.data(), limit, offsetOf))
    for (const unsigned lane : LanesOf(exec))
      if (offsetOf(lane) >= limit) placeInLds(lane, offsets[lane] + added);
  placed_ = inLds_ = exec;
}

void LaneAccess::placeInLds(unsigned lane, uint32_t offset) {
  std::vector<uint8_t>& lds = wave_.workgroup.lds;
  const Target& target = wave_.target;
  const uint64_t end = uint64_t{offset} + bytes_;
  const char* const verb = isWrite_ ? "writes" : "reads";
  const bool isLastDword = end > lds.size() && offset < lds.size() && mayReachPastEnd(offset);
  if (end > lds.size() && !isLastDword)
    faultInLane(lane, "{} {} bytes out of bounds at LDS offset {}; the workgroup has {} bytes", verb, bytes_,
                static_cast<int32_t>(offset), lds.size());
  if (target.ldsNeedsM0 && step_.info->format == Format::Ds && end > wave_.scalar(Reg::M0))
    faultInLane(lane, "{} {} bytes at LDS offset {}, beyond the limit of {} in M0", verb, bytes_, offset,
                wave_.scalar(Reg::M0));
  if ((isAtomic_ || !target.hasUnalignedLds) && offset & (std::bit_ceil(bytes_) - 1))
    faultInLane(lane, "{} {} bytes at LDS offset {}, which is misaligned", verb, bytes_, offset);
  inLds_ |= laneBit(lane);
  set(lane, lds.data() + offset);
  if (isLastDword) placeInLastDword(lane, lds.data() + offset, static_cast<unsigned>(lds.size() - offset));
}

void LaneAccess::checkLoadsToLds() const {
  if (!inLds_ || !wave_.workgroup.mayHaveLoadsToLds) return;
  for (const Wave& loader : wave_.workgroup.waves) {
    if (!loader.waits.hasLoadsToLds() || loader.state == Wave::State::Ended) continue;
    for (const unsigned lane : LanesOf(inLds_))
      loader.waits.checkLdsAccess(lane, static_cast<uint32_t>(places_[lane] - wave_.workgroup.lds.data()), bytes_);
  }
}

void LaneAccess::placeInScratch(unsigned lane, uint64_t offset) {
  if (isAtomic_ && (bytes_ > 4 || step_.info->format != Format::Flat))
    faultInLane(lane, "is an atomic of {} bytes on scratch memory, where the hardware has only flat ones of 4", bytes_);
  if (isWrite_ && !step_.inst.resultCount) wave_.waits.noteScratchStore(step_);
  uint8_t* const place = wave_.scratch.find(lane, offset, bytes_);
  if (!place)
    faultInLane(lane, "{} {} bytes out of bounds at scratch offset {}; each lane has {} bytes",
                isWrite_ ? "writes" : "reads", bytes_, static_cast<int64_t>(offset), wave_.scratch.bytesPerLane());
  if (!wave_.target.hasUnalignedScratch && offset % 4 + bytes_ > 4)
    faultInLane(lane, "accesses {} bytes at scratch offset {}, but on {} the next dword is another lane's", bytes_,
                offset, wave_.target.name);
  set(lane, place);
  if (wave_.tape) recordLine(modelledScratchAddress(lane, offset));
}

/// Lanes are interleaved, and a later workgroup uses the memory of an earlier one.
uint64_t LaneAccess::modelledScratchAddress(unsigned lane, uint64_t offset) const {
  const uint64_t waveSlot = wave_.workgroup.number % 32 * wave_.workgroup.waves.size() + wave_.index;
  const uint64_t first = waveSlot * wave_.scratch.bytesPerLane() + static_cast<uint32_t>(offset) / bytes_ * bytes_;
  return kScratchBacking + first * wave_.laneCount + uint64_t{lane} * std::max(bytes_, 4U);
}

void LaneAccess::placeActiveInScratch(uint64_t offset) {
  const uint64_t exec = wave_.exec();
  if (!exec) return;
  placeInScratch(*LanesOf(exec), offset);  // whose checks hold for the others too
  uint8_t* const first = wave_.scratch.find(0, offset, bytes_);
  const size_t stride = wave_.scratch.bytesPerLane();
  for (const unsigned lane : LanesOf(exec)) places_[lane] = first + lane * stride;
  placed_ = exec;
  if (!wave_.tape) return;
  const uint64_t address = modelledScratchAddress(0, offset);
  for (const unsigned lane : LanesOf(exec)) recordLine(address + uint64_t{lane} * std::max(bytes_, 4U));
}

void LaneAccess::placeByDescriptor(unsigned lane, uint64_t address) {
  if (address >> 44 != kScratchBacking >> 44) return placeInGlobal(lane, address);
  const uint64_t offset = address - kScratchBacking - wave_.engine.dispatch.scratchOffsetOf(wave_.index);
  if (offset >> 63 || offset / 4 % wave_.laneCount != lane)
    faultInLane(lane, "accesses scratch memory out of bounds, in another lane's or wave's part");
  placeInScratch(lane, offset / (4 * wave_.laneCount) * 4 + offset % 4);
}

void LaneAccess::recordLdsPasses() const {
  if (!wave_.tape || !inLds_) return;
  uint32_t offsets[64];
  for (const unsigned lane : LanesOf(inLds_))
    offsets[lane] = static_cast<uint32_t>(places_[lane] - wave_.workgroup.lds.data());
  LdsUse use = isWrite_ ? LdsUse::Write : LdsUse::Read;
  if (isAtomic_) use = LdsUse::Atomic;
  const unsigned passes = countLdsPasses(wave_.target.timing->memory, inLds_, offsets, bytes_, use);
  wave_.tape->push_back(TapeWord::make(TapeWord::LdsPasses, passes));
}

/// What each lane would load, as a dword.
Row LaneAccess::narrowValues() const {
  return readNarrow(*step_.info, bytes_, placed_, [this](size_t lane) { return places_[lane]; });
}

void LaneAccess::announceConverted() const {
  Sanitizer* const sanitizer = wave_.engine.sanitizer;
  if (sanitizer && isWrite_) sanitizer->store(placed(), Reg::None);
  if (sanitizer && !isWrite_) sanitizer->load(placed(), Reg::None);
}

void LaneAccess::load(Reg first) {
  if (wave_.engine.sanitizer) wave_.engine.sanitizer->load(placed(), first);
  const uint64_t exec = wave_.exec();
  if (bytes_ >= 4) {
    Row* const rows = &wave_.row(first);
    loadDwords(bytes_ / 4, placed_ & ~inLastDword_, [this](size_t lane) { return places_[lane]; }, rows);
    for (const unsigned lane : LanesOf(inLastDword_)) rows[0][lane] = readLastDword(lane);
    for (const unsigned lane : LanesOf(exec & ~placed_))
      for (unsigned dword = 0; dword < bytes_ / 4; ++dword) rows[dword][lane] = 0;
    return;
  }
  Row values = narrowValues();
  receiveNarrow(wave_, *step_.info, values, wave_.row(first));
}

void LaneAccess::store(Reg first) {
  if (wave_.engine.sanitizer) wave_.engine.sanitizer->store(placed(), first);
  const auto placeOf = [this](size_t lane) { return places_[lane]; };
  if (bytes_ >= 4) return storeDwords(bytes_ / 4, placed_, placeOf, &wave_.row(first));
  storeNarrow(*step_.info, bytes_, placed_, placeOf, wave_.row(first));
}

void LaneAccess::update(Reg data, Reg second, Reg result) {
  if (wave_.engine.sanitizer) wave_.engine.sanitizer->update(placed(), data, second, result);
  for (const unsigned lane : LanesOf(wave_.exec())) {
    uint64_t old = 0;
    if (uint8_t* const at = place(lane)) {
      const bool isInLds = inLds_ & laneBit(lane);
      const uint64_t value = readRows(wave_, data, bytes_, lane), other = readRows(wave_, second, bytes_, lane);
      const Mode mode = isInLds ? wave_.mode : Mode{Mode::kKeepsAllDenormals};
      const auto apply = [&](uint64_t held) { return applyAtomic(step_.inst.op, held, value, other, mode); };
      Update update;
      if (inLastDword_ & laneBit(lane)) {
        const uint32_t held = readLastDword(lane), updated = static_cast<uint32_t>(apply(held));
        writeLastDword(lane, updated);
        update = {held, updated != held};
      } else {
        update = isInLds ? updatePlainly(at, bytes_, apply) : updateAtomically(at, bytes_, apply);
      }
      old = update.old;
      wave_.engine.hasChangedMemory |= !isInLds && update.hasChanged;
    }
    if (result == Reg::None) continue;
    for (unsigned dword = 0; dword < bytes_ / 4; ++dword)
      wave_.row(result + dword)[lane] = static_cast<uint32_t>(old >> 32 * dword);
  }
}

void LaneAccess::transfer(unsigned data, unsigned skippedDwords) {
  const MachineInst& inst = step_.inst;
  if (isAtomic_) {
    const Reg value = inst.sources[data].reg;
    const bool compares = step_.info->atomic == AtomicKind::CompareSwap;
    update(value, compares ? value + bytes_ / 4 : Reg::None, inst.resultCount ? inst.results[0].reg : Reg::None);
  } else if (isWrite_) {
    store(inst.sources[data].reg + skippedDwords);
  } else {
    load(inst.results[0].reg + skippedDwords);
  }
}

void LaneAccess::loadIntoLds(unsigned skippedBytes) {
  const uint32_t offset = ldsAddressInM0(wave_, step_), stride = step_.info->memoryBytes > 4 ? 16 : 4;
  LaneAccess destination(wave_, step_, std::max(bytes_, 4U));
  destination.isWrite_ = true;
  wave_.workgroup.mayHaveLoadsToLds = true;
  wave_.waits.noteLoadToLds(step_, offset, stride, wave_.exec());
  for (const unsigned lane : LanesOf(wave_.exec())) destination.placeInLds(lane, offset + stride * lane + skippedBytes);
  if (wave_.engine.sanitizer) wave_.engine.sanitizer->copyToLds(placed(), destination.placed());
  const Row narrow = bytes_ < 4 ? narrowValues() : Row{};
  for (const unsigned lane : LanesOf(wave_.exec())) {
    uint32_t dwords[4] = {narrow[lane]};
    if (bytes_ >= 4 && place(lane)) std::memcpy(dwords, places_[lane], bytes_);
    std::memcpy(destination.places_[lane], dwords, destination.bytes_);
  }
}

void LaneAccess::loadTransposed(Reg first) {
  constexpr unsigned kSide = 8;
  if (placed_ && placed_ != wave_.allLanes) fault("transposes while some lanes are inactive, which is undefined");
  announceConverted();
  const unsigned elementBytes = bytes_ / kSide;
  for (const unsigned lane : LanesOf(placed_)) {
    uint8_t column[2 * kSide];
    for (unsigned row = 0; row < kSide; ++row)
      std::memcpy(&column[row * elementBytes], places_[lane / kSide * kSide + row] + lane % kSide * elementBytes,
                  elementBytes);
    for (unsigned dword = 0; dword < bytes_ / 4; ++dword)
      std::memcpy(&wave_.row(first + dword)[lane], &column[4 * dword], 4);
  }
}

bool countsAsLoad(const Step& step, const Target& target) {
  return !target.hasStoreCounter || step.inst.resultCount || step.inst.mods.lds || step.is(Op::GlobalInv);
}

void issueVectorMemory(Wave& wave, const Step& step) {
  if (countsAsLoad(step, wave.target)) wave.waits.issue(Counter::VectorMemory, Stream::VectorMemory, step, true);
}
}  // namespace swell::sim
