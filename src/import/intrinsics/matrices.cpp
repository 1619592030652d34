#include "import/intrinsics/matrices.h"

#include "import/body/values.h"
#include "import/intrinsics/pass_on.h"
#include "isa/op_info.h"
#include "isa/operand_shapes.h"

namespace swell {
namespace {
/// The arguments are A, B, C, the formats of A and B, and for each of them which byte scales it and the dword of that.
Imported importScaledProduct(Body& body, const llvm::CallInst& call, Op op) {
  const MatrixControl formats{.cbsz = uint8_t(immediate(call, 3)), .blgp = uint8_t(immediate(call, 4))};
  OperandList sources;
  for (const unsigned format : {formats.cbsz, formats.blgp}) {
    const Operand factor = tupleOf(body, call.getArgOperand(sources.size()));
    require(body, call, format <= unsigned(FactorFormat::Fp4) && factor.dwords >= factorDwords(format));
    sources.push_back(factor.isUndef() ? Operand::undef(factorDwords(format)) : factor.part(0, factorDwords(format)));
  }
  sources.push_back(tupleOf(body, call.getArgOperand(2)));
  // LLVM takes two constant zeros to mean that nothing is scaled.
  if (scalarOf(body, call.getArgOperand(6)).isConstant(0) && scalarOf(body, call.getArgOperand(8)).isConstant(0)) {
    op = op == Op::VMfmaScaleF3216x16x128F8f6f4 ? Op::VMfmaF3216x16x128F8f6f4 : Op::VMfmaF3232x32x64F8f6f4;
  } else {
    for (const unsigned at : {5, 6, 7, 8}) sources.push_back(scalarOf(body, call.getArgOperand(at)));
  }
  sources.push_back(Operand::c32(unsigned(op)));
  Inst* const inst = body.builder.append(Generic::Intrinsic, Type::F32, info(op).results[0].dwords, sources);
  inst->setVariant(Intrinsic::Mfma);
  inst->mods.matrix = formats;
  return keepTuple(body, call.getType(), inst->result());
}
}  // namespace

Imported importMatrix(Body& body, const llvm::CallInst& call, llvm::StringRef name) {
  name.consume_back(".tied");
  // MIR joins the shape and the type of some inputs, where the intrinsic has a dot between them.
  std::string spelling = "v_" + name.str();
  if (name.ends_with(".xf32") || name == "mfma.i32.16x16x32.i8" || name == "mfma.i32.32x32x16.i8")
    spelling.erase(spelling.rfind('.'), 1);
  const Op op = opNamed(body, call, spelling);
  if (info(op).has(Trait::Scaled)) return importScaledProduct(body, call, op);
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
