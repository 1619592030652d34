#pragma once

#include <compare>
#include <vector>

#include "ir/function.h"

namespace swell::regalloc {
/// What a dword must be, with every copy seen through.
struct Content {
  enum class Kind : uint8_t {
    Anything,
    Value,         ///< dword `b` of value `a`
    Constant,      ///< `a`
    FrameAddress,  ///< object `a` plus `b`
    Register,      ///< whatever hardware register `a` holds when it is read
    OnEntry,       ///< what register `a` held when the function began
  };
  Kind kind = Kind::Anything;
  uint32_t a = 0, b = 0;
  auto operator<=>(const Content&) const = default;
};

/// The SSA code, as it was before allocation.
struct OriginalCode {
  explicit OriginalCode(const Function& function);

  struct Instruction {
    const Inst* identity = nullptr;
    Opcode opcode;
    std::vector<Operand> results, sources;
    /// It only copies, so it may become any moves or none. Every other instruction must still be there, in order.
    bool isCopy = false;
    bool opensBlock = false, closesBlock = false;  ///< it sets exec before, or after, the block's own lanes run
  };
  struct CodeBlock {
    std::vector<Instruction> phis, insts;
    BlockList scalarPreds, vectorPreds;
  };
  struct Definition {
    uint32_t block = 0;
    int32_t phi = -1;  ///< its place among the block's phis
    bool isVector = false;
    Reg entryRegister = Reg::None;
    std::vector<Content> contents;
  };

  Content contentOf(const Operand& operand, unsigned dword) const;

  std::vector<CodeBlock> blocks;
  std::vector<Definition> values;
};
}  // namespace swell::regalloc
