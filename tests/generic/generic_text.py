"""Runs passes on the text form of generic IR, and parses what Swell prints. It shares nothing with Swell's reader."""

import re
import subprocess
from dataclasses import dataclass, field
from typing import NamedTuple

from harness import SWELL, Failure

TYPES = frozenset("i1 i8 i16 i32 i64 f16 bf16 f32 f64 v2i16 v2f16 v2bf16 v2f32".split())
VALUE = re.compile(r"%([\w-]+)(?:\[(\d+)(?::(\d+))?\])?$")
FRAME = re.compile(r"frame(\d+)([+-]\d+)?$")


class Operand(NamedTuple):
    kind: str  # value, constant, undef, frame, symbol or off
    dwords: int  # 0 for a boolean
    name: str = ""  # of a value, a frame object or a symbol
    number: int = 0  # a value's first dword, a constant's bits, or an addend


class Inst(NamedTuple):
    opcode: str
    variant: str
    type: str
    results: list  # of Operand
    sources: list  # of Operand
    blocks: list  # the successors, or the block that each source of a phi comes from
    fields: dict


@dataclass
class Function:
    name: str
    text: str
    parameters: list = field(default_factory=list)  # the dwords of each
    frame_bytes: list = field(default_factory=list)
    blocks: dict = field(default_factory=dict)


def fields_of(words):
    return dict((word + "=1").split("=")[:2] for word in words.split())


def operand_of(text, sizes):
    if value := VALUE.match(text):
        name, first, end = value.groups()
        if first is None:
            return Operand("value", sizes[name], name)
        return Operand("value", int(end) - int(first) if end else 1, name, int(first))
    if frame := FRAME.match(text):
        return Operand("frame", 1, frame[1], int(frame[2] or 0))
    if text in ("true", "false"):
        return Operand("constant", 0, number=int(text == "true"))
    body, _, size = text.partition(":")
    dwords = int(size or 1)
    if body in ("undef", "off"):
        return Operand(body, dwords)
    if body.startswith("@"):
        return Operand("symbol", dwords, body[1:])
    return Operand("constant", dwords, number=int(body, 0) % (1 << 32 * min(dwords, 2)))


def inst_of(line, sizes):
    line, _, words = line.partition(" :: ")
    results, _, line = line.rpartition(" = ")
    name, _, rest = line.partition(" ")
    opcode, *pieces = name.split(".")
    type_name = pieces.pop() if pieces and pieces[-1] in TYPES else ""
    items = rest.split(", ") if rest else []
    blocks = []
    if opcode == "phi":
        blocks, items = zip(*(item.split() for item in items), strict=True)
    elif opcode in ("jump", "branch"):
        conditions = int(opcode == "branch")
        blocks, items = items[conditions:], items[:conditions]
    defined = [operand_of(result.partition(":")[0], sizes) for result in results.split(", ") if result]
    sources = [operand_of(item, sizes) for item in items]
    return Inst(opcode, "".join(pieces), type_name, defined, sources, list(blocks), fields_of(words))


def function_of(text):
    header, *lines = (line.strip() for line in text.strip().splitlines())
    function = Function(header.split()[1][1:], text)
    defined = re.findall(r"%([\w-]+)(?::(\d+))?", " ".join(re.findall(r"^(.*) = ", text, re.M)))
    sizes = {name: int(size or 1) for name, size in defined}
    insts, is_own_signature = None, True
    for line in filter(None, lines):
        word, _, rest = line.partition(" ")
        if word.endswith(":"):
            insts = function.blocks[word[:-1]] = []
        elif insts is not None:
            insts.append(inst_of(line, sizes))
        elif word == "frame":
            function.frame_bytes.append(int(fields_of(rest).get("bytes", 0)))
        elif word == "parameter" and is_own_signature:
            function.parameters.append(int(fields_of(rest).get("dwords", 1)))
        is_own_signature &= word != "signature"
    return function


def function_texts(text):
    """By name, in their order."""
    pieces = re.findall(r"^function .*\n(?:(?:  |\w+:).*\n)*", text, re.M)
    return {piece.split(None, 2)[1][1:]: piece for piece in pieces}


def run_passes(text, passes, chip="gfx942", flags=()):
    """Returns the text that the passes leave, and the log."""
    command = [SWELL, "opt", "-", f"-mcpu={chip}", "-run-pass=" + ",".join(passes), "-verify-machineinstrs", *flags]
    done = subprocess.run([*command, "-o", "-"], input=text, capture_output=True, text=True, timeout=600)
    if done.returncode:
        raise Failure(done.stderr[-2000:])
    return done.stdout, done.stderr
