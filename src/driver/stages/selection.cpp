#include "combine/number_values.h"
#include "combine/pair_lds_accesses.h"
#include "combine/remove_dead_code.h"
#include "driver/pass.h"
#include "flow/divergence.h"
#include "flow/linearize.h"
#include "flow/order_blocks.h"
#include "select/select.h"

namespace swell {
std::span<const Pass> selectionPasses() {
  static constexpr Pass kPasses[] = {
      {"order-blocks", orderBlocks},
      {"uniformity", markDivergence},
      {"keep-leaked-values", keepLeakedValues},
      {"amdgpu-isel", selectInstructions},
      {"si-load-store-opt", pairLdsAccesses, Pass::When::Optimising},
      {"machine-cse", numberMachineValues, Pass::When::Optimising},
      {"linearize", linearize},
      {"dead-mi-elimination", removeDeadMachineCode, Pass::When::Optimising},
  };
  return kPasses;
}
}  // namespace swell
