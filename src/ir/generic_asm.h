#pragma once

#include "ir/function.h"

namespace swell {
// Before selection, the `mods` of an InlineAsm's results and inputs hold what their constraints ask for. An input that
// names no bank is an immediate. A constraint such as {v5} makes the operand Fixed too.
constexpr unsigned kAsmBankShift = 6;
/// The bits of a Tied input's `mods` that say which result it goes with.
constexpr unsigned kAsmTiedMask = (1U << kAsmBankShift) - 1;

constexpr unsigned asmBankMods(Bank bank) { return (1 + unsigned(bank)) << kAsmBankShift; }
constexpr bool isAsmImmediate(const Operand& operand) { return operand.mods >> kAsmBankShift == 0; }
constexpr Bank asmBankOf(const Operand& operand) { return Bank((operand.mods >> kAsmBankShift) - 1); }
}  // namespace swell
