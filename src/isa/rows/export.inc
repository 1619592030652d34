// EXP.
SWELL_OP(Exp, "exp gfx12:export", numbers(since(Gfx8, 0x00), until(Gfx9), since(Gfx11, 0x00)), exportData())
