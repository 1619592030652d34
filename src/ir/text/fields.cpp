#include "ir/text/fields.h"

#include "ir/generic_traits.h"
#include "ir/mir/print_inst.h"
#include "ir/mir/source_text.h"
#include "ir/pseudo.h"
#include "ir/verify_generic.h"

// Macros, since no pointer to a member can name a bit-field.
#define SWELL_FIELD(name, member, ...)                                                                        \
  Field<Owner> {                                                                                              \
    name, [](const Owner& owner) { return int64_t(owner.member); },                                           \
        [](Owner& owner, int64_t to) { owner.member = std::remove_reference_t<decltype(owner.member)>(to); }, \
        std::string_view(__VA_ARGS__), std::is_same_v<decltype(std::declval<Owner>().member), bool>           \
  }
#define SWELL_FLAG(name, flag)                                                               \
  Field<Inst> {                                                                              \
    name, [](const Inst& inst) { return int64_t(inst.has(InstFlag::flag)); },                \
        [](Inst& inst, int64_t isOn) { inst.flags |= isOn ? InstFlag::flag : 0U; }, {}, true \
  }

namespace swell::text {
namespace {
constexpr std::string_view kConventions = "kernel callable pixel compute chain chain-preserve other";

constexpr std::pair<Pseudo, std::string_view> kPseudoNames[] = {
    {Pseudo::Phi, "phi"}, {Pseudo::Copy, "copy"}, {Pseudo::Pack, "pack"}, {Pseudo::InlineAsm, "inline_asm"}};

bool readOpcode(std::string_view name, Inst& inst) {
  for (const auto& [pseudo, spelling] : kPseudoNames)
    if (name == spelling) return inst.opcode = pseudo, true;
  for (unsigned number = kFirstGeneric; number <= unsigned(Generic::Unreachable); ++number)
    if (name == nameOf(Generic(number))) return inst.opcode = Generic(number), true;
  return false;
}

bool readType(std::string_view name, Inst& inst) {
  for (unsigned number = unsigned(Type::I1); number <= unsigned(Type::V2F32); ++number)
    if (name == nameOf(Type(number))) return inst.type = Type(number), true;
  return false;
}

bool readVariant(std::string_view name, Inst& inst) {
  const unsigned count = inst.isGeneric() ? namedVariantCount(inst.generic()) : 0;
  for (inst.variant = 0; inst.variant < count; ++inst.variant)
    if (name == variantNameOf(inst)) return true;
  const std::optional<int64_t> number = parseInteger(name);
  inst.setVariant(number.value_or(0));
  return count == 0 && number == inst.variant;
}
}  // namespace

std::string opcodeTextOf(const Inst& inst) {
  for (const auto& [pseudo, name] : kPseudoNames)
    if (inst.is(pseudo)) return inst.variant ? format("{}.{}", name, inst.variant) : std::string(name);
  return foreignName(inst);
}

bool readOpcodeText(std::string_view name, Inst& inst) {
  if (const size_t dot = name.rfind('.'); dot != name.npos && readType(name.substr(dot + 1), inst))
    name = name.substr(0, dot);
  const size_t dot = name.find('.');
  return readOpcode(name.substr(0, dot), inst) && (dot == name.npos || readVariant(name.substr(dot + 1), inst));
}

template <>
std::span<const Field<Inst>> fieldsOf() {
  using Owner = Inst;
  static constexpr Field<Owner> kFields[] = {
      SWELL_FLAG("nuw", NoUnsignedWrap),
      SWELL_FLAG("nsw", NoSignedWrap),
      SWELL_FLAG("disjoint", Disjoint),
      SWELL_FLAG("exact", Exact),
      SWELL_FLAG("nnan", NoNans),
      SWELL_FLAG("ninf", NoInfinities),
      SWELL_FLAG("nsz", NoSignedZeros),
      SWELL_FLAG("arcp", AllowReciprocal),
      SWELL_FLAG("contract", AllowContraction),
      SWELL_FLAG("afn", Approximate),
      SWELL_FLAG("reassoc", AllowReassociation),
      SWELL_FLAG("needs-denormals", NeedsDenormals),
      SWELL_FLAG("steps-pointer", StepsPointer),
      SWELL_FLAG("pinned", Pinned),
      SWELL_FLAG("whole-wave", WholeWave),
      SWELL_FIELD("space", memory.space, "flat global region local constant private constant32 buffer-pointer buffer"),
      SWELL_FIELD("offset", mods.offset),
      SWELL_FIELD("align-log2", memory.alignLog2),
      SWELL_FIELD("order", memory.ordering, "none unordered monotonic acquire release acq-rel seq-cst"),
      SWELL_FIELD("scope", memory.scope, "thread wave workgroup agent system"),
      SWELL_FIELD("one-space", memory.oneAddressSpace),
      SWELL_FIELD("volatile", memory.isVolatile),
      SWELL_FIELD("nontemporal", memory.isNontemporal),
      SWELL_FIELD("invariant", memory.isInvariant),
      SWELL_FIELD("unclobbered", memory.isUnclobbered),
      SWELL_FIELD("quiet", memory.isInQuietLoop),
      SWELL_FIELD("skips-local", memory.skipsLocal),
      SWELL_FIELD("skips-global", memory.skipsGlobal),
      SWELL_FIELD("object", memory.object),
      SWELL_FIELD("control", mods.control),
      SWELL_FIELD("cache", mods.cache),
      SWELL_FIELD("clamp", mods.clamp),
      SWELL_FIELD("tfe", mods.tfe),
      SWELL_FIELD("format", mods.format),
      SWELL_FIELD("location", location),
  };
  return kFields;
}

template <>
std::span<const Field<OperandDetails>> fieldsOf() {
  using Owner = OperandDetails;
  static constexpr Field<Owner> kFields[] = {SWELL_FIELD("mods", mods), SWELL_FIELD("flags", flags),
                                             SWELL_FIELD("register", reg),
                                             SWELL_FIELD("bank", bank, "scalar vector accumulator")};
  return kFields;
}

template <>
std::span<const Field<Block>> fieldsOf() {
  using Owner = Block;
  static constexpr Field<Owner> kFields[] = {SWELL_FIELD("loop-end", loopEnd),
                                             SWELL_FIELD("never-pipeline", hints.neverPipeline),
                                             SWELL_FIELD("initiation-interval", hints.initiationInterval),
                                             SWELL_FIELD("unroll", hints.unrolling, "unasked never asked only-fully"),
                                             SWELL_FIELD("unroll-count", hints.unrollCount)};
  return kFields;
}

template <>
std::span<const Field<Function>> fieldsOf() {
  using Owner = Function;
  static constexpr Field<Owner> kFields[] = {
      SWELL_FIELD("convention", signature.convention, kConventions),
      SWELL_FIELD("needed-inputs", signature.neededInputs),
      SWELL_FIELD("ordered-loops", hasOrderedLoops),
      SWELL_FIELD("min-workgroup-size", attributes.minWorkgroupSize),
      SWELL_FIELD("max-workgroup-size", attributes.maxWorkgroupSize),
      SWELL_FIELD("min-waves", attributes.minWavesPerSimd),
      SWELL_FIELD("max-waves", attributes.maxWavesPerSimd),
      SWELL_FIELD("max-sgprs", attributes.maxSgprs),
      SWELL_FIELD("max-vgprs", attributes.maxVgprs),
      SWELL_FIELD("f32-denormals", attributes.f32Denormals),
      SWELL_FIELD("f64-f16-denormals", attributes.f64F16Denormals),
      SWELL_FIELD("ieee-mode", attributes.ieeeMode),
      SWELL_FIELD("dx10-clamp", attributes.dx10Clamp),
      SWELL_FIELD("inline", attributes.inlining, "unasked always never"),
      SWELL_FIELD("as-written", attributes.isLeftAsWritten),
      SWELL_FIELD("workgroup-size-x", kernel.requiredWorkgroupSize[0]),
      SWELL_FIELD("workgroup-size-y", kernel.requiredWorkgroupSize[1]),
      SWELL_FIELD("workgroup-size-z", kernel.requiredWorkgroupSize[2]),
      SWELL_FIELD("uniform-workgroups", kernel.hasUniformWorkgroups),
      SWELL_FIELD("kernarg-bytes", kernel.kernargBytes),
      SWELL_FIELD("explicit-bytes", kernel.explicitBytes),
      SWELL_FIELD("hidden-offset", kernel.hiddenOffsetBytes),
      SWELL_FIELD("preloadable-dwords", kernel.preloadableDwords),
      SWELL_FIELD("preloaded-dwords", kernel.preloadedDwords),
      SWELL_FIELD("lds-bytes", kernel.ldsBytes),
      SWELL_FIELD("outgoing-argument-bytes", outgoingArgumentBytes),
  };
  return kFields;
}

template <>
std::span<const Field<Signature>> fieldsOf() {
  using Owner = Signature;
  static constexpr Field<Owner> kFields[] = {SWELL_FIELD("convention", convention, kConventions),
                                             SWELL_FIELD("needed-inputs", neededInputs)};
  return kFields;
}

template <>
std::span<const Field<Parameter>> fieldsOf() {
  using Owner = Parameter;
  static constexpr Field<Owner> kFields[] = {SWELL_FIELD("dwords", dwords), SWELL_FIELD("scalar", inScalarRegisters),
                                             SWELL_FIELD("by-value-bytes", byValueBytes),
                                             SWELL_FIELD("by-value-align", byValueAlignBytes)};
  return kFields;
}

template <>
std::span<const Field<FrameObject>> fieldsOf() {
  using Owner = FrameObject;
  static constexpr Field<Owner> kFields[] = {SWELL_FIELD("bytes", sizeBytes), SWELL_FIELD("align", alignBytes),
                                             SWELL_FIELD("offset", offsetBytes),
                                             SWELL_FIELD("incoming", isIncomingArgument)};
  return kFields;
}

template <>
std::span<const Field<SourceLocation>> fieldsOf() {
  using Owner = SourceLocation;
  static constexpr Field<Owner> kFields[] = {SWELL_FIELD("file", file), SWELL_FIELD("line", line),
                                             SWELL_FIELD("column", column), SWELL_FIELD("routine", routine),
                                             SWELL_FIELD("inlined-at", inlinedAt)};
  return kFields;
}

template <>
std::span<const Field<Symbol>> fieldsOf() {
  using Owner = Symbol;
  static constexpr Field<Owner> kFields[] = {
      SWELL_FIELD("kind", kind, "function variable constant"),
      SWELL_FIELD("binding", binding, "local global weak"),
      SWELL_FIELD("visibility", visibility, "default hidden protected"),
      SWELL_FIELD("defined", isDefined),
      SWELL_FIELD("address-taken", isAddressTaken),
      SWELL_FIELD("holds-its-bytes", holdsItsBytes),
      SWELL_FIELD("bytes", sizeBytes),
      SWELL_FIELD("align", alignBytes),
  };
  return kFields;
}

template <>
std::span<const Field<DataRelocation>> fieldsOf() {
  using Owner = DataRelocation;
  static constexpr Field<Owner> kFields[] = {SWELL_FIELD("offset", offsetBytes), SWELL_FIELD("addend", addend)};
  return kFields;
}

template <>
std::span<const Field<Module>> fieldsOf() {
  using Owner = Module;
  static constexpr Field<Owner> kFields[] = {SWELL_FIELD("system", operatingSystem, "hsa pal mesa unknown"),
                                             SWELL_FIELD("code-object-version", codeObjectVersion)};
  return kFields;
}
}  // namespace swell::text
