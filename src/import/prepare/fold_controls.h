#pragma once

#include <llvm/IR/Function.h>
#include <llvm/IR/GlobalVariable.h>

namespace swell {
/// One of the constants by which ROCm's device library knows the chip and the accuracy that is asked of it.
inline bool isControl(const llvm::GlobalValue& symbol) { return symbol.getName().starts_with("__oclc_"); }

/// Gives a control's definition, or the declaration again if there is none.
using ControlFinder = llvm::function_ref<llvm::GlobalValue*(llvm::GlobalValue&)>;

/// Works out what follows from the controls, the wave size and the denormal mode, and removes the blocks that then
/// cannot run. Those hold the code for other chips. Cost: linear.
void foldControls(llvm::Function& function, unsigned waveSize, ControlFinder findControl);
}  // namespace swell
