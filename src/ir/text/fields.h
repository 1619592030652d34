#pragma once

#include <span>
#include <string_view>

#include "ir/module.h"

// The `name=value` words of the text form. One table for each kind of thing serves both the printer and the reader.
namespace swell::text {
/// A field is printed only where it differs from a new object's, and as its bare name where it is 1 rather than 0.
template <class Owner>
struct Field {
  std::string_view name;
  int64_t (*get)(const Owner&);
  void (*set)(Owner&, int64_t);
  std::string_view words;  ///< the names of an enumeration's values, with spaces between them
  bool isSwitch = false;
};

template <class Owner>
std::span<const Field<Owner>> fieldsOf();

/// An operand's and its value's rare fields, which only inline assembly has.
struct OperandDetails {
  uint8_t mods = 0;
  uint16_t flags = 0;
  Reg reg = Reg::None;
  Bank bank = Bank::Scalar;
};

/// "phi", "icmp.ult.i32"...
std::string opcodeTextOf(const Inst& inst);
/// Sets the opcode, the variant and the type, and returns whether `name` is one that `opcodeTextOf` can give.
bool readOpcodeText(std::string_view name, Inst& inst);
}  // namespace swell::text
