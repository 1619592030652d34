#include "import/intrinsics/images.h"

#include <llvm/ADT/StringExtras.h>

#include "import/body/values.h"
#include "import/intrinsics/environment.h"
#include "import/intrinsics/pass_on.h"
#include "import/intrinsics/resources.h"
#include "isa/op_info.h"

namespace swell {
namespace {
/// In the order of their encodings.
struct Dimension {
  const char* name;
  uint8_t gradients;  ///< in each of the screen's two directions
  bool isArray;
};

constexpr Dimension kDimensions[] = {{"1d", 1, false},     {"2d", 2, false},        {"3d", 3, false},
                                     {"cube", 2, true},    {"1darray", 1, true},    {"2darray", 2, true},
                                     {"2dmsaa", 2, false}, {"2darraymsaa", 2, true}};

/// ROCm's device library leaves the mark of OpenCL on each module that it is linked into.
bool mayComeFromLibrary(const ModuleFacts& facts) {
  const bool isLinked = !facts.module.options.libraries.empty() || facts.source.getNamedMetadata("opencl.ocl.version");
  return isLinked && facts.module.operatingSystem == OperatingSystem::Hsa;
}

/// The program's other kernels then still work, and it may well ask for the chip's features before it launches this
/// one.
Imported trapInstead(Body& body, const llvm::CallInst& call) {
  const std::string remark = format("{} has no images, so the code traps where it would use one", body.target.name);
  if (!llvm::is_contained(body.function.remarks, remark)) body.function.remarks.push_back(remark);
  importTrap(body);
  if (call.getType()->isVoidTy()) return {};
  return keep(body, partsOf(body, llvm::Constant::getNullValue(call.getType())));
}
}  // namespace

Imported importImageAccess(Body& body, const llvm::CallInst& call, llvm::StringRef name) {
  if (!body.target.hasImages && mayComeFromLibrary(body.facts)) return trapInstead(body, call);
  const auto [operation, shapeName] = name.rsplit('.');
  const Dimension* const dimension =
      llvm::find_if(kDimensions, [shapeName = shapeName](const Dimension& row) { return shapeName == row.name; });
  require(body, call, body.target.hasImages && dimension != std::end(kDimensions));
  const auto has = [operation = operation](llvm::StringRef word) {
    return llvm::is_contained(llvm::split(operation, '.'), word);
  };
  const bool isAtomic = has("atomic"), isStore = has("store"),
             hasSampler = has("sample") || has("gather4") || has("getlod");
  const unsigned dataCount = has("cmpswap") ? 2 : isAtomic || isStore;
  const unsigned policyAt = call.arg_size() - 1, descriptorAt = policyAt - (hasSampler ? 4 : 2);

  // The address: an offset, a bias and a depth in a dword each; then the gradients; then the coordinates.
  unsigned next = dataCount + !isAtomic;
  const auto isHalf = [&](unsigned at) { return call.getArgOperand(at)->getType()->getScalarSizeInBits() == 16; };
  OperandList sources = {tupleOf(body, call.getArgOperand(descriptorAt)),
                         hasSampler ? tupleOf(body, call.getArgOperand(descriptorAt + 1)) : Operand::off(),
                         Operand::off()};
  const auto takeAddresses = [&](unsigned count) {
    for (const unsigned end = next + count; next < end; ++next) {
      Operand dword = scalarOf(body, call.getArgOperand(next));
      if (isHalf(next) && next + 1 < end)
        dword = body.builder.emit(Generic::PackHalves, Type::I32, {dword, scalarOf(body, call.getArgOperand(++next))});
      sources.push_back(dword);
    }
  };
  for (const char* const extra : {"o", "b", "c"}) takeAddresses(hasSampler && has(extra));
  const bool hasGradients = has("d") || has("cd"), hasHalfGradients = hasGradients && isHalf(next);
  for (unsigned direction = 0; hasGradients && direction < 2; ++direction) takeAddresses(dimension->gradients);
  const bool hasHalfCoordinates = isHalf(next);
  takeAddresses(descriptorAt - next);
  require(body, call, body.target.hasHalfImageAddresses || !(hasHalfCoordinates || hasHalfGradients));
  std::string spelling = operation.str();
  if (has("getlod")) spelling = "image.get.lod";
  if (has("getresinfo")) spelling = "image.get.resinfo";
  const Op op = opNamed(body, call, spelling + (hasHalfGradients ? ".g16" : ""));
  sources.push_back(Operand::c32(unsigned(op)));

  const Shape shape = shapeOf(body, dataCount ? call.getArgOperand(0)->getType() : dataTypeOf(call));
  require(body, call,
          isAtomic ? shape.packedDwords() <= 2 : shape.count <= 4 && (shape.bits == 16 || shape.bits == 32));
  const unsigned mask = isAtomic ? lowMask(dataCount * shape.packedDwords()) : immediate(call, dataCount) & 15;
  const unsigned components = has("gather4") || has("msaa") ? 4 : std::max(std::popcount(mask), 1);
  if (isStore) sources[2] = componentsOf(body, call.getArgOperand(0), components);
  if (isAtomic) sources[2] = tupleOf(body, call.getArgOperand(0));
  if (dataCount == 2) sources[2] = body.builder.pack(sources[2], tupleOf(body, call.getArgOperand(1)));
  const uint64_t failureControl = immediate(call, policyAt - 1), policy = immediate(call, policyAt);
  require(body, call, (failureControl != 0) == call.getType()->isStructTy());
  const unsigned dwords =
      isAtomic ? shape.packedDwords() : dwordsForComponents(body, shape, components) + (failureControl != 0);
  Inst* const access = isStore ? body.builder.appendEffect(Generic::Intrinsic, Type::None, sources)
                               : body.builder.append(Generic::Intrinsic, Type::None, dwords, sources);
  access->setVariant(isStore ? Intrinsic::ImageStore : Intrinsic::ImageLoad);
  if (isAtomic) access->setVariant(Intrinsic::ImageAtomic);
  access->memory = describeAccess(call, policy);
  access->mods.cache = cacheBitsOf(policy, body.target);
  access->mods.tfe = failureControl & 1;
  access->mods.image = {.dmask = uint8_t(mask ? mask : 1),
                        .dim = uint8_t(dimension - kDimensions),
                        .unorm = !hasSampler || immediate(call, descriptorAt + 2),
                        .r128 = sources[0].dwords == 4,
                        .a16 = hasHalfCoordinates,
                        .d16 = !isAtomic && shape.bits == 16,
                        .lwe = (failureControl & 2) != 0,
                        .da = dimension->isArray};
  require(body, call,
          !(body.target.hasGatherD16Bug && access->mods.image.d16 && info(hardwareOp(*access)).has(Trait::Gathers)));
  if (isStore) return {};
  return isAtomic ? keepTuple(body, call.getType(), access->result())
                  : keepComponents(body, call, access->result(), components);
}
}  // namespace swell
