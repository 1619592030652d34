// EXP.
SWELL_OP(Exp, "exp gfx12:export", numbers(since(Gfx8, 0x00), until(Gfx90a), since(Gfx103, 0x00)), exportData())
