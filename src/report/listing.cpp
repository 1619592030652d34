#include "report/listing.h"

#include <algorithm>
#include <optional>

#include "isa/decode.h"
#include "isa/print.h"
#include "object/bytes.h"

namespace swell::report {
namespace {
struct Extent {
  std::string name;
  uint64_t start, end;
};

/// Code that no symbol's size covers runs to the next function.
Extent extentAround(const CodeObject& object, uint64_t address) {
  const auto segment = std::ranges::find_if(object.segments, [&](const LoadedSegment& one) {
    return one.isExecutable && address - one.address < one.sizeBytes;
  });
  if (segment == object.segments.end()) fail("the profile has the address 0x{:x}, which is not in the code", address);
  Extent extent{format("code at 0x{:x}", address), address, segment->address + segment->sizeBytes};
  if (const ObjectSymbol* const symbol = object.functionAt(address); symbol && symbol->sizeBytes)
    return {symbol->name, symbol->address, symbol->address + std::min(symbol->sizeBytes, extent.end - symbol->address)};
  for (const ObjectSymbol& symbol : object.symbols) {
    if (symbol.isDefined && symbol.address == address) extent.name = symbol.name;
    if (symbol.isFunction && symbol.address > address) extent.end = std::min(extent.end, symbol.address);
  }
  return extent;
}

/// Follows the address that a long branch or a call builds from s_getpc.
class JumpAddress {
 public:
  std::optional<uint64_t> destinationOf(const MachineInst& inst, uint64_t next) {
    const MachineOperand &first = inst.sources[0], &second = inst.sources[1];
    if (info(inst.op).sources[0].type == OperandType::Label)
      return next + static_cast<uint64_t>(4 * int64_t{static_cast<int16_t>(first.constant)});
    if (inst.op == Op::SGetpcB64) {
      holder_ = inst.results[0].reg;
      base_ = next;
      sum_.reset();
    } else if (inst.op == Op::SAddU32 && first.reg == holder_ && second.kind == MachineOperand::Kind::Constant) {
      sum_ = static_cast<uint32_t>(base_ + second.constant);
    } else if ((inst.op == Op::SSetpcB64 || inst.op == Op::SSwappcB64) && first.reg == holder_) {
      return sum_;
    }
    return std::nullopt;
  }

 private:
  Reg holder_ = Reg::None;
  uint64_t base_ = 0;
  std::optional<uint64_t> sum_;
};

class Lister {
 public:
  Lister(const CodeObject& object, const Target& target, std::span<const uint64_t> executed)
      : object_(object), target_(target), executed_(executed) {}

  Listing list(const Extent& extent) {
    listing_ = {.name = extent.name, .isKernel = object_.findKernel(extent.name) != nullptr, .endAddress = extent.end};
    for (uint64_t address = extent.start; address + 4 <= extent.end;) address += addInstAt(address);
    cutIntoBlocks();
    return std::move(listing_);
  }

 private:
  /// An instruction that ends its block.
  struct Exit {
    uint32_t inst;
    std::optional<uint64_t> destination;
    bool fallsThrough;
  };

  /// Returns its size.
  unsigned addInstAt(uint64_t address) {
    const std::string_view code = std::string_view(object_.image).substr(address, listing_.endAddress - address);
    const auto nextExecuted = std::ranges::upper_bound(executed_, address);
    ListedInst& listed = listing_.insts.emplace_back(ListedInst{.address = static_cast<uint32_t>(address)});
    MachineInst halves[2];
    const unsigned count = decode(code, target_, halves);
    const uint64_t next = address + halves[0].sizeBytes;
    if (!count || (nextExecuted != executed_.end() && *nextExecuted < next)) {
      listed.text = format(".long 0x{:x}", ByteReader(code, "the code").read<uint32_t>());
      return 4;
    }
    const sim::Step step = sim::makeStep({halves, count}, listed.address, target_);
    const std::optional<uint64_t> destination = jump_.destinationOf(halves[0], next);
    const bool hasLabel = step.info->sources[0].type == OperandType::Label;
    for (unsigned half = 0; half < count; ++half)
      printInst(listed.text, halves[half], target_, hasLabel && destination ? format(".L{:x}", *destination) : "");
    if (const ObjectSymbol* const callee = destination ? object_.functionAt(*destination) : nullptr;
        callee && callee->address == *destination && !step.info->has(Trait::Branch))
      append(listed.text, " ; {}", callee->name);
    listed.unit = step.info->unit;
    listed.reads = step.reads;
    listed.writes = step.writes;
    if (step.info->has(Trait::Terminator))
      exits_.push_back(
          {static_cast<uint32_t>(listing_.insts.size() - 1), destination, step.info->has(Trait::Conditional)});
    return step.sizeBytes;
  }

  std::optional<uint32_t> instAt(std::optional<uint64_t> address) const {
    if (!address) return std::nullopt;
    const auto found = std::ranges::lower_bound(listing_.insts, *address, {}, &ListedInst::address);
    if (found == listing_.insts.end() || found->address != *address) return std::nullopt;
    return static_cast<uint32_t>(found - listing_.insts.begin());
  }

  void cutIntoBlocks() {
    std::vector<uint32_t> starts = {0, static_cast<uint32_t>(listing_.insts.size())};
    for (const Exit& exit : exits_) starts.insert(starts.end(), {exit.inst + 1, instAt(exit.destination).value_or(0)});
    std::ranges::sort(starts);
    starts.erase(std::unique(starts.begin(), starts.end()), starts.end());
    for (size_t index = 0; index + 1 < starts.size(); ++index)
      listing_.blocks.push_back({.first = starts[index], .end = starts[index + 1], .fallsThrough = true});
    const auto blockOf = [&](uint32_t inst) { return std::ranges::upper_bound(starts, inst) - starts.begin() - 1; };
    for (const Exit& exit : exits_) {
      ListedBlock& block = listing_.blocks[static_cast<size_t>(blockOf(exit.inst))];
      block.fallsThrough = exit.fallsThrough;
      if (const std::optional<uint32_t> target = instAt(exit.destination))
        block.branchTarget = static_cast<int>(blockOf(*target));
    }
    if (!listing_.blocks.empty()) listing_.blocks.back().fallsThrough = false;
  }

  const CodeObject& object_;
  const Target& target_;
  std::span<const uint64_t> executed_;
  Listing listing_;
  JumpAddress jump_;
  std::vector<Exit> exits_;
};
}  // namespace

Listing listFunctionAt(const CodeObject& object, const Target& target, uint64_t address,
                       std::span<const uint64_t> executed) {
  return Lister(object, target, executed).list(extentAround(object, address));
}
}  // namespace swell::report
