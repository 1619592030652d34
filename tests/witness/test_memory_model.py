"""Fences, waits and cache bits are llc's, for every ordering, scope and address space."""

import itertools
import os
import re
import subprocess
import unittest

SWELL = os.environ.get("SWELL", "build/swell")
CHIPS = [
    ("gfx803", ""),
    ("gfx906", ""),
    ("gfx90a", ""),
    ("gfx942", ""),
    ("gfx950", ""),
    ("gfx1030", ""),
    ("gfx1030", "+cumode"),
    ("gfx1100", ""),
    ("gfx1100", "+cumode"),
    ("gfx1200", ""),
    ("gfx1200", "+cumode"),
]
SCOPES = ["singlethread", "wavefront", "workgroup", "agent", ""]
SCOPES += [f"{scope}-one-as".lstrip("-") for scope in SCOPES]
SPACES = {"flat": 0, "global": 1, "lds": 3}
METADATA = """
!0 = !{i32 1}
!1 = !{!"amdgpu-synchronize-as", !"local"}
!2 = !{!"amdgpu-synchronize-as", !"global"}
"""


def operations():
    """(address space, an instruction that may set %r from %p and %v)."""
    for scope in SCOPES:
        sync = f'syncscope("{scope}")' if scope else ""
        for ordering, tag in itertools.product(["acquire", "release", "acq_rel", "seq_cst"], ["", "!1", "!2"]):
            yield 1, f"fence {sync} {ordering}" + (f", !mmra {tag}" if tag else "")
        for space in SPACES.values():
            pointer = f"ptr addrspace({space}) %p"
            for ordering in ["unordered", "monotonic", "acquire", "seq_cst"]:
                yield space, f"%r = load atomic i32, {pointer} {sync} {ordering}, align 4"
            for ordering in ["unordered", "monotonic", "release", "seq_cst"]:
                yield space, f"store atomic i32 %v, {pointer} {sync} {ordering}, align 4"
            for ordering, name in itertools.product(["monotonic", "acquire", "release", "acq_rel", "seq_cst"], "ru"):
                yield space, f"%{name} = atomicrmw xchg {pointer}, i32 %v {sync} {ordering}"
            for orderings in ["monotonic acquire", "release monotonic", "release acquire", "seq_cst acquire"]:
                swap = f"%c = cmpxchg {pointer}, i32 7, i32 %v {sync} {orderings}"
                yield space, swap + "\n  %r = extractvalue {i32, i1} %c, 0"
    for space, volatile, hint in itertools.product([*SPACES.values(), 5], ["", "volatile"], ["", ", !nontemporal !0"]):
        yield space, f"%r = load {volatile} i32, ptr addrspace({space}) %p{hint}"
        yield space, f"store {volatile} i32 %v, ptr addrspace({space}) %p{hint}"


def module_of(cases):
    text = 'target triple = "amdgcn-amd-amdhsa"\n'
    for number, (space, operation) in enumerate(cases):
        result = "%r" if "%r =" in operation else "%v"
        text += f"define i32 @f{number}(ptr addrspace({space}) %p, i32 %v) {{\n  {operation}\n  ret i32 {result}\n}}\n"
    return text + METADATA


def events_of(body):
    """The accesses with their cache bits, the cache controls, and between them the set of waits."""
    events = []
    for line in body.splitlines():
        line = re.split(r" ::|,? implicit", line.split(" = ")[-1].strip())[0]
        name, _, operands = line.partition(" ")
        numbers = re.findall(r"(?<![\w$])\d+", operands)
        name = name.removesuffix("_soft")
        # The waits for loads into LDS are found by `si-insert-waitcnts`.
        if name == "S_WAITCNT_lds_direct":
            continue
        if name.startswith("S_WAIT"):
            if not events or not isinstance(events[-1], set):
                events.append(set())
            parts = re.findall(r"[A-Z]+CNT", name.removeprefix("S_WAIT_")) if name.startswith("S_WAIT_") else [name]
            events[-1] |= {(part, numbers[0]) for part in parts}
        elif re.match(r"(BUFFER|GLOBAL)_(WB|INV|GL)", name):
            events.append((name, *numbers))
        elif name.startswith("DS_"):
            events.append(("access",))
        elif name.startswith(("FLAT_", "GLOBAL_", "SCRATCH_", "BUFFER_")):
            events.append(("access", numbers[-2 if name.startswith("BUFFER_") else -1]))
    return events


def events_by_function(command, module):
    done = subprocess.run(command, input=module, capture_output=True, text=True, check=False)
    if done.returncode:
        raise AssertionError(f"{command}: {done.stderr[:2000]}")
    # gfx90a's write-back encodes no cache bits, whatever its MIR says.
    text = re.sub(r"BUFFER_WBL2 \d+", "BUFFER_WBL2", done.stdout) if "-mcpu=gfx90a" in command else done.stdout
    found = re.findall(r"^name: +f(\d+)$.*?^body:(.*?)^\.\.\.$", text, re.MULTILINE | re.DOTALL)
    return {int(number): events_of(body) for number, body in found}


class MemoryModel(unittest.TestCase):
    def test_matches_llc(self):
        cases = list(operations())
        module = module_of(cases)
        for chip, features in CHIPS:
            flags = ["-", f"-mcpu={chip}", f"-mattr={features}", "-stop-after=si-memory-legalizer", "-o", "-"]
            theirs = events_by_function(["llc-22", "-O1", *flags], module)
            ours = events_by_function([SWELL, "compile", *flags], module)
            with self.subTest(chip=chip, features=features):
                self.assertEqual(len(theirs), len(cases))
                wrong = [
                    f"{operation}\n  llc:   {theirs[number]}\n  swell: {ours[number]}"
                    for number, (_, operation) in enumerate(cases)
                    if ours[number] != theirs[number]
                ]
                self.assertFalse(bool(wrong), f"{len(wrong)} differ:\n" + "\n".join(wrong[:8]))


if __name__ == "__main__":
    unittest.main()
