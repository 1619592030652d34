#include "isa/r600/opcodes.h"

namespace swell {
std::string_view nameOf(R600Op op) {
  switch (op) {
    case R600Op::Fetch: return "FETCH";
    case R600Op::RatWrite: return "RAT_WRITE";
    case R600Op::FrameRead: return "FRAME_READ";
    case R600Op::FrameWrite: return "FRAME_WRITE";
    case R600Op::Branch: return "BRANCH";
    default: return r600::isAlu(op) ? r600::info(op).name : "";
  }
}

namespace r600 {
namespace {
constexpr unsigned Float = AluInfo::Float, Commutes = AluInfo::Commutes, SetsPredicate = AluInfo::SetsPredicate,
                   NoResult = AluInfo::NoResult, Queues = AluInfo::Queues;
}  // namespace

constinit const AluInfo kAluTable[kAluOpCount] = {
#define ROW(enumerator, name, format, opcode, sources, unit, traits) \
  {name, AluFormat::format, opcode, sources, Unit::unit, traits},
#include "isa/r600/alu_rows.inc"
#undef ROW
};

unsigned bytesOf(FetchFormat format) {
  switch (format) {
    case FetchFormat::Byte: return 1;
    case FetchFormat::Short: return 2;
    case FetchFormat::Dword: return 4;
    case FetchFormat::Dwordx2: return 8;
    case FetchFormat::Dwordx4: return 16;
  }
  return 0;
}

std::string_view nameOf(FlowOp op) {
  switch (op) {
    case FlowOp::Nop: return "NOP";
    case FlowOp::FetchClause: return "TEX";
    case FlowOp::EndLoop: return "END_LOOP";
    case FlowOp::LoopStart: return "LOOP_START_DX10";
    case FlowOp::LoopBreak: return "LOOP_BREAK";
    case FlowOp::Jump: return "JUMP";
    case FlowOp::Push: return "PUSH";
    case FlowOp::Else: return "ELSE";
    case FlowOp::Pop: return "POP";
    case FlowOp::WaitAck: return "WAIT_ACK";
    case FlowOp::MemRat: return "MEM_RAT";
    case FlowOp::MemRatCacheless: return "MEM_RAT_CACHELESS";
    case FlowOp::Alu: return "ALU";
    case FlowOp::AluPushBefore: return "ALU_PUSH_BEFORE";
    case FlowOp::AluPopAfter: return "ALU_POP_AFTER";
    case FlowOp::AluPop2After: return "ALU_POP2_AFTER";
    case FlowOp::AluBreak: return "ALU_BREAK";
  }
  return {};
}

std::string_view nameOf(RatOp op) {
  switch (op) {
    case RatOp::StoreRaw: return "STORE_RAW";
    case RatOp::MaskedOr: return "MSKOR";
    case RatOp::Exchange: return "ATOMIC_XCHG_INT";
    case RatOp::CompareExchange: return "ATOMIC_CMPXCHG_INT";
    case RatOp::Add: return "ATOMIC_ADD";
    case RatOp::Sub: return "ATOMIC_SUB";
    case RatOp::MinInt: return "ATOMIC_MIN_INT";
    case RatOp::MinUint: return "ATOMIC_MIN_UINT";
    case RatOp::MaxInt: return "ATOMIC_MAX_INT";
    case RatOp::MaxUint: return "ATOMIC_MAX_UINT";
    case RatOp::And: return "ATOMIC_AND";
    case RatOp::Or: return "ATOMIC_OR";
    case RatOp::Xor: return "ATOMIC_XOR";
    case RatOp::Inc: return "ATOMIC_INC_UINT";
    case RatOp::Dec: return "ATOMIC_DEC_UINT";
  }
  return {};
}
}  // namespace r600
}  // namespace swell
