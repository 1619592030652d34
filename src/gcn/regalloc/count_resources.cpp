#include "gcn/regalloc/count_resources.h"

#include <algorithm>

#include "ir/kernel_inputs.h"

namespace swell::regalloc {
void countResources(Function& function, const Target& target) {
  Resources& resources = function.resources;
  for (const Block& block : function.blocks)
    for (const Inst* inst : block.insts)
      for (const Operand& operand : inst->operands())
        if (operand.isReg()) countRegisters(resources, operand);

  std::sort(resources.callees.begin(), resources.callees.end());
  resources.callees.erase(std::unique(resources.callees.begin(), resources.callees.end()), resources.callees.end());

  if (!function.isKernel()) return;
  const KernelInfo& kernel = function.kernel;
  resources.sgprs = std::max(resources.sgprs, sgprsBefore(kernel, KernelInput::WorkItemIdX, target));
  if (target.hasPackedWorkItemIds) return;
  if (kernel.enabledInputs & bit(KernelInput::WorkItemIdY)) resources.vgprs = std::max(resources.vgprs, 2U);
  if (kernel.enabledInputs & bit(KernelInput::WorkItemIdZ)) resources.vgprs = std::max(resources.vgprs, 3U);
}
}  // namespace swell::regalloc
