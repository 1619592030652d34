#pragma once

#include "ir/module.h"

// What the dispatch hands a function unseen.
namespace swell {
/// The value of an input, which is added to the entry block if that lacks it. Cost: the inputs at its top.
Operand inputValue(Function& function, KernelInput input, unsigned dwords);

struct HiddenArguments {
  Operand base;
  uint32_t offsetBytes = 0;
};
/// Where a function finds the hidden arguments. `dwords` is the size of a pointer.
HiddenArguments hiddenArgumentsOf(Function& function, unsigned dwords);

/// Works out again which inputs each function and each call needs, and takes from each kernel the hidden arguments that
/// nothing reads and that cost the runtime something, such as a heap.
/// Needs: addresses with their constants apart. Cost: linear.
void dropUnusedInputs(Module& module);
}  // namespace swell
