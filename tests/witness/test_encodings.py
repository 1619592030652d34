"""Every instruction that LLVM's disassembler finds in a sweep of the opcodes means the same bytes to Swell.

The unit test EveryRow covers the other direction, from Swell's table to LLVM.
"""

import re
import struct
import subprocess
import unittest

from harness import GCN_TARGETS, MORE_TARGETS, SWELL, execute
from witness.elf_sections import code_of
from witness.witnesses import check_listing

# The families that docs/instruction-table.md lists as left out.
LEFT_OUT = re.compile(r"interp|_bvh\w*_|atc_probe|s_(buffer_)?prefetch|_fork|cbranch_join|subvector|s_scratch|_src2_")
LEFT_OUT_TOO = re.compile(r"ld_scale|buffer_store_lds|^(global|scratch)_load.* lds$")
V32, V64, V96, LITERAL = 256 + 32, 256 + 64, 256 + 96, 0x1234
MARK = 0xBECD00FF  # s_mov_b32 s77 with a literal, on every generation but gfx10


def scalar_words(generation):
    for op in range(256):
        yield [[0xBE800000 | d << 16 | op << 8 | s] for d, s in ((8, 16), (0, 16), (8, 0))]
    for op in range(128):
        yield [[0xBF000000 | op << 16 | 4 << 8 | 16]]
        yield [[0xBF800000 | op << 16 | immediate] for immediate in (1, 0)]
    for op in range(96):
        yield [[0x80000000 | op << 23 | d << 16 | 24 << 8 | 16, LITERAL] for d in (8, 0)]
    for op in range(29):
        yield [[0xB0000000 | op << 23 | d << 16 | 1, LITERAL] for d in (8, 0)]
    for op in range(64 if generation == 12 else 256):
        first = 0xC0020000 if generation < 10 else 0xF4000000
        second = 16 if generation < 10 else (125 if generation == 10 else 124) << 25 | 16
        yield [[first | op << (13 if generation == 12 else 18) | 16 << 6 | 4, second]]


def vector_words(generation):
    old = generation < 10
    sources = [
        V32 | V64 << 9 | V96 << 18,
        V32 | V64 << 9,
        V32,
        0,
        V32 | 24 << 9,
        16 | 124 << 9,
        16,
        V32 | 24 << 9 | 24 << 18,
    ]
    for op in range(0x380 if old else 0x400):
        first = (0xD0000000 if old else 0xD4000000) | op << 16
        yield [[first | 8, second] for second in [V32 | V64 << 9 | 40 << 18, *sources]]
    for op in range(62):
        yield [[op << 25 | 8 << 17 | 64 << 9 | V32, LITERAL]]
    for op in range(128):
        yield [[0x7E000000 | 8 << 17 | op << 9 | V32], [0x7E000000 | op << 9]]
        yield [[(0xD3804000 if old else 0xCC004000) | op << 16, second | 3 << 27] for second in sources[:3]]
    for op in range(256):
        yield [[0x7C000000 | op << 17 | 64 << 9 | V32]]


def memory_words(generation):
    old, new = generation < 10, generation == 12
    for op in range(256):
        yield [
            [0xD8000000 | (op << 17 | gds << 16) << (not old) | offset, 0x08604020]
            for offset in (4, 0)
            for gds in (0, 1)
        ]
        if new:
            yield [[0xC4000000 | op << 14 | 40, 8 | 16 << 9 | 1 << 23, 0]]
        else:
            yield [[0xE0000000 | op << 18, 8 << 8 | 4 << 16 | 40 << 24], [0xE0000000 | op << 18, 0]]
        for mask in (1, 3):
            if new:
                yield [[prefix | op << 14 | mask << 22, 8 | 16 << 9, 32] for prefix in (0xD0000000, 0xE4000000)]
            else:
                yield [[0xF0000000 | op << 18 | mask << 8 | (1 << 12 if old else 1 << 7), 32 | 8 << 8 | 4 << 16]]
    for segment in range(1 if generation == 8 else 3):
        for op in range(128):
            for returns in (0, 1):
                if generation < 11:
                    yield [[0xDC000000 | op << 18 | segment << 14 | returns << 16, 0x08004020 | (segment and 4) << 16]]
                elif new:
                    yield [[0xEC000000 | segment << 24 | op << 14 | 124, 8 | 64 << 23 | returns << 20, 32]]
                else:
                    yield [[0xDC000000 | op << 18 | segment << 16 | returns << 14, 0x087C4020]]


def llvm_mc(target, text, *flags):
    """The output, even where some lines fail."""
    command = ["llvm-mc-22", "-triple=amdgcn", f"-mcpu={target}", *flags]
    return subprocess.run(command, input=text, capture_output=True, text=True, check=False).stdout


def sweep(target, generation):
    """For each opcode that LLVM knows, the first of its candidates that LLVM assembles: the text and the bytes."""
    groups = [*scalar_words(generation), *vector_words(generation), *memory_words(generation)]
    mark = 0xBECD03FF if generation == 10 else MARK
    blocks = [block for at, group in enumerate(groups) for words in group for block in ([mark, 0x100000 + at], words)]
    listing = llvm_mc(target, "\n".join(str(list(struct.pack(f"<{len(b)}I", *b))) for b in blocks), "-disassemble")
    text = "\n".join(re.findall(r"s_mov_b32 s77, 0x1\w{5}\n(?!\ts_mov_b32 s77)[^/\n]*$", listing, re.M))
    found = {}
    pattern = r"s77, (0x1\w{5}) .*\n\t(?!s_mov_b32 s77)(.*?) *; encoding: (.*)"
    for group, line, encoding in re.findall(pattern, llvm_mc(target, text, "-show-encoding")):
        if not LEFT_OUT.search(line) and not LEFT_OUT_TOO.search(line):
            found.setdefault(group, (line, bytes(int(byte, 16) for byte in encoding[1:-1].split(","))))
    return list(found.values())


def swell_assemble(text, target):
    return execute(SWELL, "asm", "-", f"-mcpu={target}", "-o", "-", stdin=text)


class Encodings(unittest.TestCase):
    def check_sweep(self, target, generation):
        # Swell spells the format of a typed buffer as a number.
        instructions = [(re.sub(r"format:\[.*?\]", "", line), code) for line, code in sweep(target, generation)]
        self.assertGreater(len(instructions), 900)
        body = "\n".join(line for line, _ in instructions)
        file = swell_assemble(f".type all,@function\nall:\n{body}\n.size all, .-all\n", target)
        code, wrong = code_of(file), []
        for line, expected in instructions:
            if not code.startswith(expected):
                wrong.append(f"{line}: {code[: len(expected)].hex()} for {expected.hex()}")
            code = code[len(expected) :]
        self.assertEqual(wrong, [])
        check_listing(file, target)

    def test_every_opcode(self):
        for target in (*GCN_TARGETS, *MORE_TARGETS, "gfx1151"):
            with self.subTest(target):
                self.check_sweep(target, int(target[3:-2]))


if __name__ == "__main__":
    unittest.main()
