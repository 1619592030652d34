#include "import/body/inputs.h"

#include "import/body/pointers.h"
#include "import/body/values.h"
#include "ir/kernel_inputs.h"

namespace swell {
namespace {
constexpr unsigned kKernargAlignLog2 = 4;
}  // namespace

Operand input(Body& body, KernelInput which) {
  for (const Inst* const inst : body.inputs)
    if (inputOf(*inst) == which) return inst->result();
  const bool isShader = !body.function.isKernel() && body.function.signature.convention != CallingConvention::Callable;
  if (isShader && !(body.target.hasArchitectedWorkgroupIds && isWorkgroupId(which)))
    fail("a shader has no dispatch values or work-item IDs beyond its arguments");
  body.entry.usedInputs |= bit(which);
  body.inputs.push_back(
      body.builder.make(Generic::Input, Type::None, body.target.isR600() ? 1 : inputDwords(which), {}));
  body.inputs.back()->setVariant(which);
  return body.inputs.back()->result();
}

AccessedPlace kernargAt(Body& body, uint32_t offsetBytes) {
  AccessedPlace address{input(body, KernelInput::KernargPointer),
                        {.space = AddressSpace::Constant, .alignLog2 = kKernargAlignLog2, .isInvariant = true}};
  address.memory = address.at(offsetBytes);
  address.base = body.builder.add(address.base, offsetBytes, InstFlag::NoUnsignedWrap);
  return address;
}

Operand implicitArguments(Body& body) {
  if (!body.function.isKernel()) return input(body, KernelInput::ImplicitArgPointer);
  body.entry.usedInputs |= bit(KernelInput::ImplicitArgPointer);
  return kernargAt(body, body.function.kernel.hiddenOffsetBytes).base;
}

Operand loadHiddenArgument(Body& body, unsigned offsetBytes, unsigned dwords) {
  OperandList loaded;
  loadBytes(body.builder,
            {implicitArguments(body), {.space = AddressSpace::Constant, .alignLog2 = 3, .isInvariant = true}},
            offsetBytes, 4 * dwords, loaded);
  return body.builder.pack(loaded);
}

Operand queuePointer(Body& body) {
  if (body.facts.module.codeObjectVersion == 4) return input(body, KernelInput::QueuePointer);
  return loadHiddenArgument(body, kQueuePointerOffset, 2);
}

void importKernelArguments(Body& body) {
  FlowBuilder& b = body.builder;
  for (const llvm::Argument& source : body.entry.source->args()) {
    if (source.use_empty()) continue;
    const uint32_t start = body.function.kernel.arguments[source.getArgNo()].offsetBytes;
    if (source.hasByRefAttr()) {
      const Operand address =
          castAddress(body, kernargAt(body, start).base, AddressSpace::Constant, spaceOf(body, source.getType()));
      body.values[&source] =
          keep(body, address,
               {spaceOf(body, source.getType()) == AddressSpace::Flat ? AddressSpace::Constant : AddressSpace::Flat});
      continue;
    }
    OperandList parts;
    forEachLeaf(body, source.getType(), [&](Shape shape, uint32_t offset) {
      // The scalar unit loads whole dwords.
      const unsigned skew = (start + offset) % 4;
      OperandList dwords;
      loadBytes(b, kernargAt(body, 0), start + offset - skew, (skew + shape.packedBytes() + 3) & ~3U, dwords);
      for (unsigned at = 0; skew && at < dwords.size(); ++at)
        dwords[at] = at + 1 == dwords.size() ? b.lshr(dwords[at], 8 * skew)
                                             : b.emit(Generic::FunnelRight, Type::I32,
                                                      {dwords[at + 1], dwords[at], Operand::c32(8 * skew)});
      splitBits(b, shape, dwords, parts);
    });
    const Origin origin = source.getType()->isPointerTy() ? originOfLeaf(body, source) : Origin{};
    body.function.kernel.arguments[source.getArgNo()].object = origin.object;
    body.values[&source] = keep(body, parts, origin);
  }
}
}  // namespace swell
