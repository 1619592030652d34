#pragma once

#include <string>

namespace swell {
class Function;
struct Inst;
struct Module;
struct Target;

/// LLVM's MIR for machine code, and text of the same shape for generic and R600 code. What MIR has no words for, such
/// as the logical graph, goes in comments that `readMir` understands.
std::string printMir(const Module& module, const Target& target);
std::string printMir(const Function& function, const Target& target);
/// One line without its newline, for messages and debugging.
std::string printMir(const Inst& inst, const Function& function, const Target& target);
}  // namespace swell
