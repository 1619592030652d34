// Every row of the instruction table. The includer defines SWELL_OP(enumerator, names, numbers, description).
//
// `names` starts with the MIR name in lower case, which is also the mnemonic until a "gfxN:mnemonic" replaces it from
// that instruction set on. An opcode number likewise holds from its `since` until the next instruction set named.
// isa/row_builder.h has the descriptions.
#include "isa/rows/scalar_alu.inc"
#include "isa/rows/scalar_compare.inc"
#include "isa/rows/program_control.inc"
#include "isa/rows/scalar_memory.inc"
#include "isa/rows/vector_alu.inc"
#include "isa/rows/scaled_conversion.inc"
#include "isa/rows/vector_compare.inc"
#include "isa/rows/vector_packed.inc"
#include "isa/rows/matrix.inc"
#include "isa/rows/data_share.inc"
#include "isa/rows/flat.inc"
#include "isa/rows/buffer.inc"
#include "isa/rows/image.inc"
#include "isa/rows/export.inc"
