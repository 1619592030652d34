#include "ir/generic_traits.h"
#include "ir/mir/print_inst.h"
#include "isa/r600/opcodes.h"

namespace swell {
std::string foreignName(const Inst& inst) {
  if (!inst.isGeneric()) return std::string(nameOf(static_cast<R600Op>(inst.opcode.number)));
  std::string name(nameOf(inst.generic()));
  if (const std::string_view variant = variantNameOf(inst); !variant.empty()) {
    append(name, ".{}", variant);
  } else if (inst.variant) {
    append(name, ".{}", inst.variant);
  }
  if (inst.type != Type::None) append(name, ".{}", nameOf(inst.type));
  return name;
}
}  // namespace swell
