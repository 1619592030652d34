#pragma once

#include <span>
#include <vector>

#include "r600/group_builder.h"
#include "r600/value_table.h"

namespace swell::r600 {
/// Instructions in a row that go in one kind of clause.
struct Run {
  enum class Kind : uint8_t { Groups, Fetches, RatWrite, Barrier };
  Kind kind;
  uint32_t first = 0, count = 0;  ///< among the schedule's groups or fetches
  RatAccess rat;
};

/// The bodies of all blocks, with their registers. Branches and the moves on edges are not in it.
struct Schedule {
  struct BlockPart {
    uint32_t firstRun, runCount;
    PlaceSet takenAtEnd;  ///< what the branch, the edges and later blocks still read
  };

  std::span<const Run> runsOf(BlockId block) const {
    return std::span(runs).subspan(blocks[index(block)].firstRun, blocks[index(block)].runCount);
  }

  std::vector<BlockPart> blocks;
  std::vector<Run> runs;
  std::vector<PackedGroup> groups;
  std::vector<FetchInst> fetches;
  unsigned registerCount = 0;
};

/// Packs each block into groups and batches of fetches, and gives every value its place on the way. It takes the
/// oldest instructions that are ready within a window, which narrows as the registers fill.
/// No value gets `reserved`, which may be None. Cost: linear. Throws OutOfRegisters if they run out.
Schedule scheduleBlocks(const Function& function, ValueTable& values, Place reserved);
}  // namespace swell::r600
