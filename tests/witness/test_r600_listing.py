"""The R600 decoder, listing and object file agree with llc's.

LLVM has no R600 disassembler, so the witness is llc's listing of the module that it also writes as an object file.
The decoder accepts only what the encoder turns back into the same bytes, so this covers the encoder too.
Arguments name more modules, or folders that hold cypress.bc or cypress.ll.
"""

import re
import sys
import tempfile
import unittest
from pathlib import Path

from harness import SWELL, execute
from run.r600_kernels import module_of, straight_kernels

MORE = [Path(argument) for argument in sys.argv[1:]]
# llc has two names for one encoding, and leaves the queue out of its compare-and-swap.
ALIASES = {r"LDS_WRXCHG(?!_)": "LDS_WRITE", r"LDS_CMPST(?!_)(\*?)": r"LDS_CMPST_RET\1OQAP", r"@\.L": "@"}


def run(*command):
    return execute(*command).decode()


def normalised(line):
    line = re.sub(r"[\s,]", "", line.partition(";")[0])
    for pattern, replacement in ALIASES.items():
        line = re.sub(pattern, replacement, line)
    # llc prints some literals with a sign, and some without.
    return re.sub(r"-\d+(?=\()", lambda number: str(int(number[0]) % 2**32), line)


def code_lines(listing):
    """The instructions, the literals and the words of .AMDGPU.config."""
    lines, is_config = [], False
    for line in listing.splitlines():
        if re.match(r"\s*\.(section|text)", line):
            is_config = ".AMDGPU.config" in line
        elif is_config or re.match(r"\t *[-@\w]", line):
            lines.append(normalised(line))
    return lines


def description(code):
    """The header, the kernels' symbols and the sections, without what depends on the code."""
    text = run("llvm-readelf-22", "-hSsW", code)
    header = re.findall(r"^ *((?:Class|Data|OS/ABI|ABI Version|Type|Machine|Flags):.*)", text, re.MULTILINE)
    sections = re.findall(
        r"\] (\.text|\.rel\.text|\.AMDGPU\.config|\.symtab) +(\w+) +(?:\w+ ){3}(\w+) +([A-Z]*) .* (\d+)$",
        text,
        re.MULTILINE,
    )
    return header, sections, re.findall(r"FUNC +(.*)", text)


class Listing(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.own = self.folder / "own.ll"
        self.own.write_text(module_of(kernel for kernel in straight_kernels() if kernel.llc_can))

    def compile(self, module, *compiler):
        code = self.folder / f"{Path(compiler[0]).name}.o"
        run(*compiler, module, "-mcpu=cypress", "-filetype=obj", "-o", code)
        return code

    def test_llc_code_is_listed_as_llc_lists_it(self):
        found = [
            path for root in MORE for path in ([root] if root.is_file() else sorted(root.rglob("cypress.[bl][cl]")))
        ]
        for module in [self.own, *found]:
            with self.subTest(module):
                ours = code_lines(run(SWELL, "disasm", self.compile(module, "llc-22")))
                theirs = code_lines(run("llc-22", module, "-mcpu=cypress", "-show-mc-encoding", "-o", "-"))
                self.assertGreater(len(theirs), 6)
                self.assertEqual(len(ours), len(theirs))
                self.assertEqual([pair for pair in zip(ours, theirs, strict=False) if pair[0] != pair[1]][:5], [])

    def test_object_file_is_like_llcs(self):
        # llc moves some private arrays to the LDS.
        self.own.write_text(
            module_of(each for each in straight_kernels() if each.llc_can and "alloca" not in each.text())
        )
        ours, theirs = self.compile(self.own, SWELL, "compile"), self.compile(self.own, "llc-22")
        self.assertEqual(len(description(theirs)[1]), 4)
        self.assertEqual(description(ours), description(theirs))
        # Of each kernel's six words, the second holds the counts of registers and stack entries.
        configs = [
            re.findall(r"@progbits\n(.*\n).*\n((?:.*\n){4})", run(SWELL, "disasm", code)) for code in (ours, theirs)
        ]
        self.assertEqual(*configs)

    def test_assembly_is_the_listing_of_the_object_file(self):
        text = run(SWELL, "compile", self.own, "-mcpu=cypress", "-filetype=asm", "-o", "-")
        self.assertEqual(text, run(SWELL, "disasm", self.compile(self.own, SWELL, "compile")))


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1])
