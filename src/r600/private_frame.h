#pragma once

#include <array>
#include <vector>

#include "r600/alu_builder.h"

namespace swell::r600 {
/// Private memory, which lives in registers from kFirstFrameRegister up. Relative addressing moves only the register's
/// number, so a small frame keeps to channel x. A large one fills all four channels, and chooses among them by moves.
class PrivateFrame {
 public:
  /// Lays out the objects that the code names. Throws an Error if they do not fit.
  PrivateFrame(AluBuilder& builder, const std::vector<bool>& isObjectUsed);

  Operand addressOf(const Operand& frameOperand) const;
  /// The dword that holds the byte at `address + offsetBytes`, which must lie at its start unless the offset is 0.
  Operand read(Operand address, int32_t offsetBytes);
  void write(Operand address, int32_t offsetBytes, Operand dword);

  /// A tuple's run-time index goes through a row of registers in channel y, if the frame leaves that free.
  bool hasRowFor(unsigned dwords) const;
  void writeRow(Operand index, unsigned first, Operand dword) {
    access(index, int32_t(kFirstFrameRegister + first), 1, dword);
  }
  Operand readRow(Operand index, unsigned first) { return access(index, int32_t(kFirstFrameRegister + first), 1); }

 private:
  struct Place {
    Operand index;  ///< Off if the register is known
    int32_t firstRegister;
    Operand channelBytes;  ///< four times the channel, in the bits 2 and 3
  };

  Place placeOf(Operand address, int32_t offsetBytes);
  /// Writes `dword`, or reads if it is Off.
  Operand access(Operand index, int32_t firstRegister, unsigned channel, Operand dword = {});

  AluBuilder& builder_;
  unsigned registerShift_ = 2;  ///< from an address to its register
  uint32_t endRegister_ = kFirstFrameRegister;
};

/// What the frame takes, as PrivateFrame records it in the function: the registers of each channel end before these.
std::array<unsigned, kChannels> frameEndsOf(const Function& function);
}  // namespace swell::r600
