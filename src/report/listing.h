#pragma once

#include <span>
#include <string>
#include <vector>

#include "object/code_object.h"
#include "sim/step.h"

namespace swell::report {
struct ListedInst {
  uint32_t address = 0;
  std::string text;
  Unit unit = Unit::Control;
  SmallVector<sim::RegisterUse, 6> reads;
  SmallVector<sim::RegisterUse, 3> writes;
};

struct ListedBlock {
  static constexpr int kNone = -1;
  uint32_t first = 0, end = 0;  ///< its instructions
  int branchTarget = kNone;     ///< a block
  bool fallsThrough = false;
};

/// A function's machine code, cut into basic blocks.
struct Listing {
  std::string name;
  bool isKernel = false;
  uint64_t endAddress = 0;
  std::vector<ListedInst> insts;
  std::vector<ListedBlock> blocks;
};

/// Lists the function that holds `address`. `executed` is sorted, and keeps the decoder in step past data in the code.
Listing listFunctionAt(const CodeObject& object, const Target& target, uint64_t address,
                       std::span<const uint64_t> executed);
}  // namespace swell::report
