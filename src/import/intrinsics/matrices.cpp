#include "import/intrinsics/matrices.h"

#include "import/body/values.h"
#include "import/intrinsics/pass_on.h"
#include "isa/op_info.h"

namespace swell {
Imported importMatrix(Body& body, const llvm::CallInst& call, llvm::StringRef name) {
  name.consume_back(".tied");
  // MIR joins the shape and the type of some inputs, where the intrinsic has a dot between them.
  std::string spelling = "v_" + name.str();
  if (name.starts_with("mfma") && (name.ends_with(".i8") || name.ends_with(".xf32")))
    spelling.erase(spelling.rfind('.'), 1);
  const Op op = opNamed(body, call, spelling);
  if (info(op).format != Format::Mfma) {
    const auto fits = [&](const llvm::Value* value, const OperandInfo& place) {
      return shapeOf(body, value->getType()).packedDwords() == dwordsOf(place, body.target);
    };
    // An integer factor follows the flag that says whether it is signed.
    const unsigned firstFactor = call.getArgOperand(0)->getType()->isIntegerTy(1);
    require(body, call,
            fits(&call, info(op).results[0]) && fits(call.getArgOperand(firstFactor), info(op).sources[0]) &&
                fits(call.getArgOperand(2 * firstFactor + 1), info(op).sources[1]));
    return passOn(body, call, Intrinsic::Wmma, call.arg_size(), op);
  }
  const bool isSparse = info(op).has(Trait::Sparse);
  const unsigned count = isSparse ? 4 : 3;
  const Imported result = passOn(body, call, Intrinsic::Mfma, count, op);
  body.builder.output->back()->mods.matrix = {uint8_t(immediate(call, count) & 7),
                                              uint8_t(immediate(call, count + 1) & 15),
                                              uint8_t(isSparse ? 0 : immediate(call, count + 2) & 7)};
  return result;
}
}  // namespace swell
