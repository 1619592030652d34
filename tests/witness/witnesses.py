"""The independent checks of one compilation. Each takes a Subject, and raises Failure with what it found."""

import difflib
import re
import tempfile
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from harness import SWELL, Failure, LlcCode, assemble, compile_ir, execute, link, llc_assembly, tolerance_for
from witness import object_facts
from witness.elf_sections import code_of
from witness.object_facts import Comgr, descriptors, metadata

LAST_PASS = "branch-relaxation"
HAZARD_PASSES = "post-RA-hazard-rec,amdgpu-wait-sgpr-hazards"
DEPENDS_ON_CODE = re.compile(r"gpr_(spill_)?count|private_segment_fixed_size")
LDS_SIZE = re.compile(r"group_segment_fixed_size: (\d+)")
SHUFFLE_SEED = 1


@dataclass
class Subject:
    """A module for one target. `flags` go to both compilers, and `own_flags` only to Swell."""

    ir: str | bytes
    target: str
    flags: tuple = ()
    own_flags: tuple = ()
    launch: Path | None = None

    def compile(self, *more):
        return compile_ir(self.ir, self.target, "swell", [*self.flags, *self.own_flags, "-j1", *more])

    @property
    def features(self):
        return [flag for flag in self.flags if flag.startswith("-mattr")]

    @cached_property
    def code(self):
        return self.compile()

    @cached_property
    def final_mir(self):
        return self.compile(f"-stop-after={LAST_PASS}").decode()

    @cached_property
    def llc_code(self):
        return compile_ir(self.ir, self.target, "llc", self.flags)


def require_same(what, ours, theirs):
    """Both are lists. Only the surroundings of the first difference are shown, since a whole diff can take minutes."""
    if ours == theirs:
        return
    first = next((at for at, pair in enumerate(zip(ours, theirs, strict=False)) if pair[0] != pair[1]), None)
    start = max(0, (min(len(ours), len(theirs)) if first is None else first) - 6)
    excerpts = ([str(item) for item in side[start : start + 14]] for side in (ours, theirs))
    raise Failure("\n".join([f"{what}:", *difflib.unified_diff(*excerpts, "Swell", "witness", lineterm="", n=6)]))


def disassemble(code):
    return execute(SWELL, "disasm", "-", stdin=code).decode()


def swell_assemble(text, *flags):
    return execute(SWELL, "asm", "-", *flags, "-o", "-", stdin=text)


def check_listing(code, target):
    text = disassemble(code)
    if unknown := re.search(r".*\.long.*", text):
        raise Failure(f"the listing has {unknown[0].strip()}")
    flags = ["-mattr=+wavefrontsize64"] if "; wave size: 64" in text else []
    for tool, again in (("llvm-mc", assemble(text, target, flags)), ("asm", swell_assemble(text, f"-mcpu={target}"))):
        if code_of(again) != code_of(code):
            require_same(f"{tool} gives other code", text.splitlines(), disassemble(again).splitlines())
            raise Failure(f"{tool} gives other bytes for the same text")


def check_disassembly(subject):
    """llvm-mc and `swell asm` turn the text of `swell disasm` back into the same bytes."""
    check_listing(subject.code, subject.target)


def listing_without_addresses(code):
    """The literals that follow s_getpc depend on the layout."""
    text = re.sub(r"(s_add(c|_co|_co_ci)?_u32 (\w+), \3, )(lit\(.*|0x.*)", r"\1ADDRESS", disassemble(code))
    return re.sub(r"(?m)^(;|\t\.globl).*\n|\.L\w+", "", text).splitlines()


def check_assembly(subject):
    """Both assemblers turn the text of -filetype=asm into the same code, descriptors and metadata."""
    ours, text = subject.code, subject.compile("-filetype=asm")
    described = metadata(ours).splitlines()
    # Swell always names the halves of registers, as llvm-mc does by default.
    features = [flag for flag in subject.features if "true16" not in flag]
    ways = {"llvm-mc": link(assemble(text, subject.target, features)), "swell asm": swell_assemble(text)}
    for tool, again in ways.items():
        if code_of(again) != code_of(ours):
            require_same(f"the code from {tool}", listing_without_addresses(ours), listing_without_addresses(again))
        require_same(f"the descriptors from {tool}", *(sorted(descriptors(code).items()) for code in (ours, again)))
        require_same(f"the metadata from {tool}", described, metadata(again).splitlines())


def instructions_of(mir):
    """Each function's name and opcodes, with the operand of those that resolve hazards."""
    bodies = re.findall(r"^name: +(.*?)$.*?^body:(.*?)^\.\.\.$", mir, re.MULTILINE | re.DOTALL)
    opcode = re.compile(r"(?m)^ {4,6}(?:[^=\n]* = )?(?:[a-z-]+ )*((?:S_NOP|S_WAITCNT_DEPCTR) \S+|[A-Z]\w+)")
    return [item for name, body in bodies for item in (name.strip("'\""), *opcode.findall(body))]


def check_final_mir(subject):
    """llc's verifier accepts the final MIR, and its hazard passes add nothing."""
    passes = f"-run-pass=machineverifier,{HAZARD_PASSES}"
    llc = ["llc-22", "-x", "mir", f"-mcpu={subject.target}", *subject.features, passes, "-o", "-"]
    try:
        audited = execute(*llc, stdin=subject.final_mir).decode()
    except Failure as failure:
        # The verifier prints the whole function before its findings.
        raise Failure(str(failure)[max(0, str(failure).find("*** Bad machine code")) :]) from None
    ours = instructions_of(subject.final_mir)
    if "body:" in subject.final_mir and len(ours) < 2:
        raise Failure("the MIR shows no instruction")
    require_same("llc's hazard passes change the code", ours, instructions_of(audited))


def check_allocation(subject):
    """Swell's verifier accepts the code after each pass, and its symbolic checker the register allocation."""
    if subject.compile("-verify-machineinstrs") != subject.code:
        raise Failure("verifying changes the code")


def check_object(subject):
    """The header, the descriptors and the metadata agree with llc's where the code does not decide them."""
    ours, theirs = subject.code, subject.llc_code
    if LDS_SIZE.findall(metadata(ours)) != LDS_SIZE.findall(metadata(theirs)):
        # llc may have moved a private array there.
        theirs = compile_ir(subject.ir, subject.target, "llc", [*subject.flags, "-disable-promote-alloca-to-lds"])
    both = ours, theirs
    require_same("the identification and the flags", *([code[:20].hex(), code[48:52].hex()] for code in both))
    described = ([line for line in metadata(code).splitlines() if not DEPENDS_ON_CODE.search(line)] for code in both)
    require_same("the metadata", *described)
    asked, offered = descriptors(ours), descriptors(theirs)
    fixed = (
        [(name, object_facts.without_what_the_code_decides(dwords)) for name, dwords in sorted(side.items())]
        for side in (asked, offered)
    )
    require_same("the descriptors", *fixed)
    for name, dwords in asked.items():
        if extra := object_facts.inputs(dwords) - object_facts.inputs(offered[name]):
            raise Failure(f"{name} asks for inputs that llc's does not: {sorted(extra)}")


def check_comgr(subject):
    """AMD's comgr library finds the target, and the descriptor of each kernel that the metadata names."""
    comgr = Comgr(subject.code)
    if subject.target not in (named := comgr.text("amdhsa.target")):
        raise Failure(f"comgr finds the target {named}")
    for at in range(len(descriptors(subject.code))):
        if comgr.size_of(symbol := comgr.text("amdhsa.kernels", at, ".symbol")) != 64:
            raise Failure(f"comgr finds no descriptor at {symbol}")


def check_threads(subject):
    """Eight threads give the same bytes as one."""
    if subject.compile("-j8") != subject.code:
        raise Failure("eight threads give other bytes than one")


def run_launches(code, launch, *flags):
    """`swell run` fails unless every expectation of the launch file is met."""
    with tempfile.TemporaryDirectory() as scratch:
        (path := Path(scratch) / "code").write_bytes(code)
        execute(SWELL, "run", path, launch, "--out", scratch, *tolerance_for(code), *flags)


def check_shuffled_run(subject):
    """The code gives the expected values with its waves in a shuffled order."""
    run_launches(subject.code, subject.launch, "--shuffle", SHUFFLE_SEED)


def check_simulator(subject):
    """llc's code gives the expected values, and sets off none of the simulator's checks."""
    run_launches(subject.llc_code, subject.launch)


def check_damage_is_caught(subject):
    """The simulator stops llc's code once its waits are taken out."""
    text = llc_assembly(subject.ir, subject.target, subject.flags)
    damaged = re.sub(r"(?m)^\ts_wait(cnt|_(load|ds|km)cnt\w*) .*$", "", text)
    try:
        run_launches(LlcCode(assemble(damaged, subject.target, subject.features)), subject.launch)
    except Failure as failure:
        if "whose load" not in str(failure):
            raise
    else:
        raise Failure("the code passes without its waits")


# llc pads the user SGPRs of these chips while it selects, and its MIR does not record that. What it makes of such MIR
# would start wrongly on the chip, and the simulator refuses it.
PADDED_BY_SELECTION = ("gfx1100", "gfx1102", "gfx11-generic")


def through_llc(subject):
    """Returns llc's MIR before its control flow is lowered, Swell's lowering of it, and llc's code from that."""
    llc = ["llc-22", f"-mcpu={subject.target}", "-O3", *subject.flags, "-o", "-"]
    before = execute(*llc, "-stop-before=si-lower-control-flow", stdin=subject.ir)
    opt = [SWELL, "opt", f"-mcpu={subject.target}", *subject.features, "-verify-machineinstrs"]
    after = execute(*opt, "-run-pass=si-lower-control-flow", "-", "-o", "-", stdin=before)
    finish = ["-x", "mir", "-start-before=twoaddressinstruction", "-filetype=obj"]
    return before, after, LlcCode(link(execute(*llc, *finish, stdin=after)))


def check_lowering(subject):
    """llc finishes its own MIR, with the control flow lowered by Swell, into code that gives the expected values."""
    _, lowered, code = through_llc(subject)
    if left := re.search(rb"\bSI_(IF|ELSE|IF_BREAK|LOOP|END_CF) .*", lowered):
        raise Failure(f"the lowering leaves {left[0].decode()}")
    if subject.launch and subject.target not in PADDED_BY_SELECTION:
        run_launches(code, subject.launch)
