#pragma once

#include <string>

#include "ir/function.h"

namespace swell {
struct Target;

/// A place among the explicit operands of a MIR instruction. The digits '0' to '7' stand for those sources.
struct Slot {
  enum : char {
    Result0 = 'D',
    Result1 = 'E',
    Old = 'O',         ///< what the lanes that DPP leaves out keep
    Mods0 = 'a',       ///< of source 0; 'b' and 'c' follow
    ScaleMods0 = 'Y',  ///< of source 3
    ScaleMods1 = 'Z',
    TruthTable = 'N',
    Zero = 'z',  ///< a field that repeats the sources' modifiers, or that Swell never sets
    Clamp = 'C',
    Omod = 'M',
    Offset = 'o',
    Offset1 = 'p',
    Cache = 'h',
    Gds = 'g',
    Format = 'f',
    DppControl = 'x',
    RowMask = 'r',
    BankMask = 'k',
    BoundControl = 'n',
    FetchInactive = 'F',
    Dpp8Selectors = 'X',
    ResultSelect = 'S',
    ResultUnused = 'U',
    Select0 = 'T',
    Select1 = 'V',
    Cbsz = 'B',
    Abid = 'A',
    Blgp = 'G',
    Dmask = 'm',
    Dim = 'i',
    Unorm = 'u',
    R128 = 'R',
    A16 = 's',
    Tfe = 't',
    Lwe = 'w',
    Da = 'y',
    D16 = 'H',
    ExportTarget = 'e',
    ValidMask = 'v',
    Compressed = 'q',
    Enable = 'l',
    Pair = 'W',         ///< source 0 with the dword after it, which is how LLVM asks for an even register
    Subregister = 'j',  ///< the last explicit source, a constant, as the index of one dword
    AllVgprs = 'L',     ///< the register mask of a chain call
  };
};
constexpr bool isSourceSlot(char slot) { return slot >= '0' && slot <= '7'; }
constexpr bool isModsSlot(char slot) { return slot >= 'a' && slot <= 'c'; }

/// How LLVM spells an instruction. The printer and the reader both follow it. An operand that no slot names, such as
/// the VCC of a short form, is implicit in MIR.
struct MirForm {
  std::string name;
  std::string slots;
  unsigned definitions = 0;  ///< how many slots stand before the equals sign
  bool isVariadic = false;   ///< the sources that no slot names are explicit too

  bool endsWithTuple = false;  ///< an indexed move, whose tuple LLVM expects after all other operands

  // The implicit operands that LLVM insists on, whether or not Swell lists them.
  bool usesExec = false, usesMode = false, usesM0 = false, usesVcc = false, usesScc = false, usesFlatScratch = false;
  bool definesExec = false, definesMode = false, definesM0 = false, definesScc = false, definesVcc = false;
};

/// Of a hardware instruction or a pseudo. It looks at the opcode, the encoding, the modifiers, and at which operands
/// are there. A half of a VOPD pair has the form of its short encoding.
MirForm formOf(const Inst& inst, const Function& function, const Target& target);
/// The parts of `formOf` for hardware instructions, which fill in `name`, `slots` and `definitions`.
void describeVectorAlu(MirForm& form, const Inst& inst, const Function& function, const Target& target);
void describeMemoryAccess(MirForm& form, const Inst& inst, const Function& function, const Target& target);

/// Opaque for a name that is no pseudo of Swell's.
Pseudo findPseudo(std::string_view name);

/// The sources before the first Implicit one.
unsigned explicitSourceCount(const Inst& inst);
bool hasExplicitResult(const Inst& inst, unsigned at = 0);
bool isAccumulator(const Function& function, const Operand& operand);

/// The number that stands in a slot which is no operand, and the way back. Setting fails if the number does not fit.
int64_t fieldOf(const Inst& inst, char slot);
bool setField(Inst& inst, char slot, int64_t number);
}  // namespace swell
