// The arguments are the old result if a part of it stays, the instruction's sources, which part of the first source to
// take, and which part of the result to write. A part is a half if its argument is an i1, and else a byte.
#include "import/intrinsics/small_floats.h"

#include "import/body/values.h"
#include "import/intrinsics/pass_on.h"
#include "isa/operand_shapes.h"

namespace swell {
Imported importSmallFloatConversion(Body& body, const llvm::CallInst& call, llvm::StringRef name) {
  const Op op = opNamed(body, call, "v_" + name.str());
  const OpInfo& row = info(op);
  const bool keepsRest = row.has(Trait::TiedResult);
  OperandList sources;
  for (unsigned at = keepsRest; at < row.sourceCount; ++at) sources.push_back(tupleOf(body, call.getArgOperand(at)));
  if (keepsRest) sources.push_back(tupleOf(body, call.getArgOperand(0)));

  const unsigned last = call.arg_size() - 1;
  unsigned opSel = call.arg_size() > row.sourceCount + unsigned{keepsRest} ? immediate(call, row.sourceCount) & 3 : 0;
  if (keepsRest) opSel |= (immediate(call, last) & 3) << (call.getArgOperand(last)->getType()->isIntegerTy(1) ? 3 : 2);
  sources.push_back(Operand::c32(opSel & 15));
  sources.push_back(Operand::c32(unsigned(op)));
  Inst* const inst = body.builder.append(Generic::Intrinsic, Type::I32, row.results[0].dwords, sources);
  inst->setVariant(Intrinsic::ConvertPart);
  return keepTuple(body, call.getType(), inst->result());
}
}  // namespace swell
