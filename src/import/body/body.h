#pragma once

#include <llvm/IR/Constants.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Operator.h>

#include "import/builders/any_integer.h"
#include "import/builders/element_layout.h"
#include "import/builders/memory_builder.h"
#include "import/module_facts.h"

namespace swell {
/// What a pointer is known to point into.
struct Origin {
  /// Of a flat pointer. If it is Local or Private, the pointer is held as one of that space, and widened on demand.
  AddressSpace space = AddressSpace::Flat;
  uint8_t object = 0;  ///< as in MemoryAccess
  bool isReadOnly = false;

  bool isNarrowed() const { return space == AddressSpace::Local || space == AddressSpace::Private; }
};

/// An LLVM value: the parts (see Shape) of each of its scalars and vectors in turn.
struct Imported {
  Operand* first = nullptr;
  uint32_t count = 0;
  Origin origin;

  Parts parts() const { return {first, count}; }
};

/// One function's body while it is imported. The work is done by free functions, in a file for each subject.
struct Body {
  Body(ModuleFacts& moduleFacts, FunctionFacts& functionFacts);
  /// Whether to leave in the code what the optimiser needs and no later pass knows.
  bool isForOptimiser() const { return facts.module.options.runsOptimiser; }

  ModuleFacts& facts;
  FunctionFacts& entry;
  Function& function;
  const Target& target;
  FlowBuilder builder;
  IntegerBuilder integers;
  uint32_t floatFlags = 0;  ///< the InstFlag bits that every float operation of the function has

  Arena storage;  ///< of the values' parts
  llvm::DenseMap<const llvm::Value*, Imported> values;
  unsigned constantNodes = 0, constantDepth = 0;  ///< of the constant expression that is being read

  llvm::DenseMap<const llvm::Value*, Origin> webOrigins;    ///< of phis and selects
  llvm::DenseMap<const llvm::Value*, uint8_t> objects;      ///< see MemoryAccess::object
  llvm::DenseMap<const llvm::MDNode*, uint32_t> locations;  ///< entries of Function::locations
  std::vector<Inst*> inputs;
  Operand resultAddress;   ///< where a result that is too large for registers goes
  Operand extraArguments;  ///< their flat address, in a variadic function
};

/// An argument of an intrinsic that must be a constant.
uint64_t immediate(const llvm::CallInst& call, unsigned at);
}  // namespace swell
