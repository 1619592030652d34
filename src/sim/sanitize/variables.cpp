#include "sim/sanitize/variables.h"

#include <algorithm>
#include <cstring>

#include "object/bytes.h"
#include "sim/engine.h"
#include "sim/sanitize/reporter.h"

namespace swell::sim {
namespace {
/// By the calling convention.
constexpr Reg kReturnAddress = sgpr(30), kStackPointer = sgpr(32);

GuardedZone zoneOfFrame(const VariableTable* table, uint32_t stackPointerBytes) {
  if (!table || table->frame.empty()) return {};
  const auto base = static_cast<uint32_t>(roundUp(stackPointerBytes, table->frameAlignBytes));
  const uint32_t first = table->frame.front().offsetBytes;
  return {table->frame, base, base + first - std::min(first, table->frameGapBytes),
          base + table->frame.back().endBytes() + table->frameGapBytes};
}

std::string describe(const PlacedVariable& variable, Space space) {
  const std::string_view kind = space == Space::Lds ? "LDS" : "private";
  if (variable.name.empty()) return format("the {} variable of {}", kind, countBytes(variable.sizeBytes));
  return format("the {} variable '{}'", kind, variable.name);
}
}  // namespace

const VariableTable* VariableTables::ofFunctionAt(uint32_t address) {
  const CodeObject& object = module_.object();
  const ObjectSymbol* const function = object.functionAt(address);
  if (!function) return nullptr;
  const auto [entry, isNew] = tables_.try_emplace(function);
  if (isNew) {
    const ObjectSymbol* const symbol = object.findSymbol(variableTableSymbol(function->name));
    if (symbol && symbol->isDefined && symbol->address <= module_.image().size())
      entry->second = readVariableTable(module_.image().substr(symbol->address, symbol->sizeBytes));
  }
  return entry->second ? &*entry->second : nullptr;
}

const PlacedVariable& GuardedZone::nearestTo(uint32_t offset) const {
  const uint32_t at = offset - baseBytes;
  const auto after = std::ranges::upper_bound(variables, at, {}, &PlacedVariable::offsetBytes);
  if (after == variables.begin()) return *after;
  const PlacedVariable& before = after[-1];
  // Most overruns go upwards, so only the last quarter of a gap counts as lying before the next variable.
  const bool isJustBeforeNext = after != variables.end() && at >= before.endBytes() &&
                                4 * (after->offsetBytes - at) <= after->offsetBytes - before.endBytes();
  return isJustBeforeNext ? *after : before;
}

void CallStack::start(const Wave& wave, VariableTables& tables) {
  frames_.assign(1, {0, 0, zoneOfFrame(tables.ofFunctionAt(wave.lastAddress), 0)});
}

const GuardedZone* CallStack::follow(const Wave& wave, VariableTables& tables) {
  const Dispatch& dispatch = wave.engine.dispatch;
  if (frames_.size() > 1 && frames_.back().returnAddress == dispatch.module.base() + wave.pc) {
    frames_.pop_back();
    return nullptr;
  }
  const ObjectSymbol* const function = dispatch.object.functionAt(wave.pc);
  if (!function || function->address != wave.pc) return nullptr;

  const uint32_t stackPointer = wave.scalar(kStackPointer) / (wave.target.hasArchitectedScratch ? 1 : wave.laneCount);
  // A tail call takes its caller's place.
  if (frames_.size() > 1 && frames_.back().stackPointerBytes == stackPointer) frames_.pop_back();
  frames_.push_back(
      {wave.scalarPair(kReturnAddress), stackPointer, zoneOfFrame(tables.ofFunctionAt(wave.pc), stackPointer)});
  return frames_.back().zone.variables.empty() ? nullptr : &frames_.back().zone;
}

const GuardedZone* CallStack::zoneAt(uint32_t offset) const {
  const auto above = std::ranges::upper_bound(frames_, offset, {}, &Frame::stackPointerBytes);
  return above != frames_.begin() && above[-1].zone.holds(offset) ? &above[-1].zone : nullptr;
}

Variables::Variables(const Dispatch& dispatch, const MemoryView& memory, VariableTables& tables)
    : dispatch_(dispatch), memory_(memory) {
  const VariableTable* const table = dispatch.kernel ? tables.ofFunctionAt(dispatch.entryAddress) : nullptr;
  if (table && !table->lds.empty()) lds_ = {.variables = table->lds, .endByte = dispatch.kernel->descriptor.ldsBytes};
}

const GuardedZone* Variables::zoneAt(Space space, uint32_t offset) const {
  if (space == Space::Private) return stack_->zoneAt(offset);
  return lds_.holds(offset) ? &lds_ : nullptr;
}

Spot Variables::spotOf(const Access& access, unsigned lane, unsigned skippedBytes) const {
  if (access.space == Space::Global) return spotInGlobalMemory(access.places[lane] + skippedBytes);
  const uint32_t offset = access.offset(lane) + skippedBytes;
  const GuardedZone* const zone = zoneAt(access.space, offset);
  if (!zone) return {access.space == Space::Lds ? "LDS" : "private memory", offset};
  const PlacedVariable& variable = zone->nearestTo(offset);
  return {describe(variable, access.space), int64_t{offset} - zone->baseBytes - variable.offsetBytes};
}

/// Only the runtime knows, so this goes by the signs: the heap is made of whole slabs, which no argument points to.
bool Variables::isInHeap(const uint8_t* place) const {
  constexpr uint64_t kSlabBytes = 2 << 20;
  const Region& region = *memory_.findByHostAddress(place);
  if (!dispatch_.kernel || region.address % kSlabBytes || region.size % kSlabBytes) return false;
  return std::ranges::count(dispatch_.kernel->arguments, "hidden_heap_v1", &ArgumentMetadata::valueKind) &&
         !isPassedAsArgument(region);
}

bool Variables::isPassedAsArgument(const Region& region) const {
  const uint64_t first =
      dispatch_.kernargRecord ? dispatch_.kernargRecord->address() : dispatch_.packet.records.kernarg;
  const SharedRegion arguments = dispatch_.device.memory().find(first, dispatch_.kernel->kernargBytes);
  for (uint64_t at = 0; arguments && at + 8 <= dispatch_.kernel->kernargBytes; at += 8) {
    uint64_t pointer = 0;
    std::memcpy(&pointer, arguments->data + (first - arguments->address) + at, 8);
    if (region.holds(pointer, 1)) return true;
  }
  return false;
}

Spot Variables::spotInGlobalMemory(const uint8_t* place) const {
  const Region* const region = memory_.findByHostAddress(place);
  SWELL_CHECK(region);
  const auto offset = static_cast<uint64_t>(place - region->data);
  const uint64_t inObject = region->address + offset - dispatch_.module.base();
  for (const ObjectSymbol& symbol : dispatch_.object.symbols)
    if (symbol.isDefined && !symbol.isFunction && inObject - symbol.address < symbol.sizeBytes)
      return {format("the global variable '{}'", symbol.name), static_cast<int64_t>(inObject - symbol.address)};
  return {region->name, static_cast<int64_t>(offset)};
}
}  // namespace swell::sim
