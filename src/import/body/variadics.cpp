#include "import/body/variadics.h"

#include "import/body/accesses.h"
#include "import/body/pointers.h"
#include "import/body/values.h"

namespace swell {
namespace {
constexpr uint64_t kSlotBytes = 4, kMostBytes = 1U << 20;

uint64_t bytesTakenBy(const Body& body, llvm::Type* type) { return llvm::alignTo(body.facts.sizeOf(type), kSlotBytes); }

llvm::Type* flatPointerType(const llvm::Value& any) { return llvm::PointerType::getUnqual(any.getContext()); }
}  // namespace

Operand storeExtraArguments(Body& body, const llvm::CallInst& call) {
  const auto object = uint32_t(body.function.frame.size());
  body.function.frame.emplace_back();
  uint64_t end = 0;
  for (unsigned at = call.getFunctionType()->getNumParams(); at < call.arg_size(); ++at) {
    const llvm::Value* const argument = call.getArgOperand(at);
    llvm::Type* const pointee = call.isByValArgument(at) ? call.getParamByValType(at) : call.getParamByRefType(at);
    const AccessedPlace slot{Operand::ofFrame(object, int32_t(end)), {.space = AddressSpace::Private, .alignLog2 = 2}};
    end += bytesTakenBy(body, pointee ? pointee : argument->getType());
    if (end > kMostBytes) fail("the arguments of a call take more than {} bytes", kMostBytes);
    if (pointee) {
      copyBytes(body.builder, slot, addressOf(body, argument, call.getParamAlign(at)),
                Operand::c32(uint32_t(body.facts.sizeOf(pointee))));
    } else {
      storeValue(body, argument->getType(), partsOf(body, argument), slot);
    }
  }
  body.function.frame[object].sizeBytes = uint32_t(std::max(end, kSlotBytes));
  return castAddress(body, Operand::ofFrame(object), AddressSpace::Private, AddressSpace::Flat);
}

void importListStart(Body& body, const llvm::CallInst& call) {
  llvm::Type* const type = flatPointerType(call);
  const auto listAt = [&](unsigned at) { return addressOf(body, call.getArgOperand(at), llvm::Align(kSlotBytes)); };
  const bool isCopy = call.arg_size() == 2;
  const Operand next = isCopy ? loadValue(body, type, listAt(1)).first[0] : body.extraArguments;
  if (next.isOff()) fail("llvm.va_start is used in a function with a fixed number of arguments");
  storeValue(body, type, {&next, 1}, listAt(0));
}

Imported importNextArgument(Body& body, const llvm::VAArgInst& next) {
  const AccessedPlace list = addressOf(body, next.getPointerOperand(), llvm::Align(kSlotBytes));
  const Operand slot = loadValue(body, flatPointerType(next), list).first[0];
  const Operand following = body.builder.add(slot, int64_t(bytesTakenBy(body, next.getType())));
  storeValue(body, flatPointerType(next), {&following, 1}, list);
  return loadValue(body, next.getType(), {slot, {.space = AddressSpace::Flat, .alignLog2 = 2}});
}
}  // namespace swell
