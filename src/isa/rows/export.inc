// EXP.
SWELL_OP(Exp, "exp gfx12:export", at(0x00, no, 0x00, 0x00), exportData())
