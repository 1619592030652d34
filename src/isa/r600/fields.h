#pragma once

#include <cstdint>

/// Where each field lies in a 64-bit word of code. The encoder and the decoder share them.
namespace swell::r600::field {
struct Field {
  uint8_t first, width;

  constexpr uint64_t of(uint64_t value) const { return value << first; }
  constexpr unsigned in(uint64_t word) const { return unsigned(word >> first & ((uint64_t{1} << width) - 1)); }
};

// Control flow.
constexpr Field kAddress{0, 24}, kPopCount{32, 3}, kFetchCount{42, 6}, kEndsProgram{53, 1}, kFlowOpcode{54, 8};
constexpr Field kBarrier{63, 1};
constexpr Field kRunsAluClause{61, 1}, kAluAddress{0, 22}, kAluCount{50, 7}, kAluClauseOpcode{58, 4};
constexpr Field kCacheBuffer[2] = {{22, 4}, {26, 4}}, kCacheLines[2] = {{30, 2}, {32, 2}};
constexpr Field kCacheFirstLine[2] = {{34, 8}, {42, 8}};
constexpr Field kRatOp{4, 6}, kRatIsIndexed{13, 1}, kRatData{15, 7}, kRatIndex{23, 7}, kRatChannels{44, 4};
constexpr Field kRatAsksForAck{14, 1}, kRatIsMarked{62, 1};

// ALU. Each source's fields lie alike, from its base.
constexpr uint8_t kSourceBase[3] = {0, 13, 32};
constexpr Field kSelect{0, 9}, kIsRelative{9, 1}, kChannel{10, 2}, kNegates{12, 1};
constexpr Field kPredication{29, 2}, kLast{31, 1};
constexpr Field kIsAbsolute[2] = {{32, 1}, {33, 1}};
constexpr Field kUpdatesExec{34, 1}, kUpdatesPredicate{35, 1}, kWrites{36, 1}, kOutputScale{37, 2}, kOp2Opcode{39, 11};
constexpr Field kOp3Opcode{45, 5}, kBankSwizzle{50, 3};
constexpr Field kResultRegister{53, 7}, kIsResultRelative{60, 1}, kResultChannel{61, 2}, kClamps{63, 1};
constexpr Field kLdsOpcode{53, 6};
/// The values of kOp3Opcode below the first are the top of an Op2 opcode.
constexpr unsigned kFirstOp3Opcode = 4, kOp3OpcodeOfLds = 0x11;

// The first word of a fetch.
constexpr Field kFetchType{5, 2}, kBuffer{8, 8}, kAddressRegister{16, 7}, kAddressChannel{24, 2}, kFetchBytes{26, 6};
constexpr Field kFetchResult{32, 7}, kComponent[4] = {{41, 3}, {44, 3}, {47, 3}, {50, 3}};
constexpr Field kFetchFormat{54, 6}, kNumberFormat{60, 2};
constexpr unsigned kFetchTypeNoIndexOffset = 2, kNumberFormatInteger = 1;
// The second.
constexpr Field kFetchOffset{0, 16}, kIsMegaFetch{19, 1};
}  // namespace swell::r600::field
