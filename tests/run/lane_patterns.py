"""What the tests of the wave's control flow share: chips, patterns of active lanes, and patterns of values."""

from typing import NamedTuple

import numpy as np

from harness import COMPILERS, compile_ir

WAVE64 = ("-mattr=+wavefrontsize64",)
# Each is a target, its flags and its wave size.
CHIPS = (
    ("gfx803", (), 64),
    ("gfx942", (), 64),
    ("gfx1100", (), 32),
    ("gfx1100", WAVE64, 64),
    ("gfx1200", (), 32),
    ("gfx1200", WAVE64, 64),
)
LANES = np.arange(64, dtype=np.uint32)
ACTIVE = {"all active": LANES >= 0, "some inactive": LANES % 3 == 1, "none active": LANES > 99}


class Build(NamedTuple):
    code: bytes
    target: str
    wave_size: int


def keys(count):
    """Numbers below `count` for each lane, by the name of their pattern."""
    return {"all alike": np.full(64, count - 2, np.uint32), "all different": (LANES * 7 + 3) % np.uint32(count)}


def on_each_build(ir, targets=None, flags=()):
    """Runs a test with the code of each compiler for each chip. `ir` may be a function of the wave size."""

    def decorate(test):
        def run_all(case):
            for target, chip_flags, wave_size in CHIPS:
                for compiler in COMPILERS if targets is None or target in targets else ():
                    with case.subTest(target=target, wave_size=wave_size, compiler=compiler):
                        text = ir(wave_size) if callable(ir) else ir
                        code = compile_ir(text, target, compiler, (*chip_flags, *flags))
                        test(case, Build(code, target, wave_size))

        return run_all

    return decorate
