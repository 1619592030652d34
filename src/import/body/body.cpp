#include "import/body/body.h"

#include "import/body/blocks.h"

namespace swell {
Body::Body(ModuleFacts& moduleFacts, FunctionFacts& functionFacts)
    : facts(moduleFacts),
      entry(functionFacts),
      function(*entry.function),
      target(facts.target),
      builder(function, target),
      integers(builder) {
  const auto holds = [&](llvm::StringRef name) {
    return entry.source->getFnAttribute(name).getValueAsString() == "true";
  };
  if (holds("no-nans-fp-math")) floatFlags |= InstFlag::NoNans;
  if (holds("no-signed-zeros-fp-math")) floatFlags |= InstFlag::NoSignedZeros;
  if (facts.module.options.contractsFreely) floatFlags |= InstFlag::AllowContraction;
}

uint64_t immediate(const llvm::CallInst& call, unsigned at) {
  const auto* const constant = llvm::dyn_cast<llvm::ConstantInt>(call.getArgOperand(at));
  if (!constant) fail("argument {} of '{}' must be a constant", at + 1, call.getCalledOperand()->getName().str());
  return constant->getLimitedValue();
}

void importBody(ModuleFacts& facts, FunctionFacts& entry) {
  Body body(facts, entry);
  importBlocks(body);
}
}  // namespace swell
