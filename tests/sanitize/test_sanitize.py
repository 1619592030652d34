"""`swell run --sanitize` finds planted bugs in Swell's code and in llc's, and nothing once they are mended."""

import functools
import itertools
import json
import re
import subprocess
import tempfile
import unittest
from pathlib import Path

import numpy as np

from harness import SWELL, assemble, compile_ir, execute, opencl_to_ir

BUGS = Path(__file__).with_name("bugs.cl")
CHIPS = ("gfx942", "gfx1100", "gfx1200", "gfx803")
CLANG_FLAGS = ("-gline-tables-only", "-fno-discard-value-names", "-mllvm", "-disable-promote-alloca-to-vector")


def planted_bugs():
    """For each kernel: whether only Swell's code shows its bug, the check, and the lines."""
    own_code, marks, kernel = {}, {}, None
    for number, line in enumerate(BUGS.read_text().splitlines(), 1):
        if start := re.match(r"kernel void (\w+)", line):
            kernel = start[1]
            own_code[kernel] = line.endswith("own code")
        elif mark := re.search(r";  // reports: (\w+)(?: in (\w+))?$", line):
            marks.setdefault(mark[2] or kernel, (mark[1], set()))[1].add(number)
    return {kernel: (own_code[kernel], *marks[kernel]) for kernel in own_code}


@functools.cache
def ir_for(chip, *defines):
    return opencl_to_ir(BUGS.read_text(), chip, [*CLANG_FLAGS, *defines])


@functools.cache
def code_for(chip, compiler, *defines):
    return compile_ir(ir_for(chip, *defines), chip, compiler, ["--sanitize"] * (compiler == "swell"))


class Sanitizing(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        np.save(self.folder / "in.npy", np.arange(1024, dtype=np.int32))

    def run_kernels(self, code, kernels, *flags, name="code", grid=4):
        """Returns the finished process, and its findings."""
        args = [{"buffer": "in.npy"}, {"type": "i32", "count": 256 * grid}]
        launches = [{"kernel": kernel, "grid": [grid], "block": [256], "args": args} for kernel in kernels]
        (self.folder / "launch.json").write_text(json.dumps(launches))
        (self.folder / name).write_bytes(code)
        (path := self.folder / "findings.json").unlink(missing_ok=True)
        sanitizes = any(flag.startswith("--sanitize") for flag in flags)
        command = [SWELL, "run", name, "launch.json", *flags, *["--findings", path.name] * sanitizes]
        done = subprocess.run(command, cwd=self.folder, capture_output=True, text=True, timeout=200)
        return done, json.loads(path.read_text()) if path.exists() else None

    def run_source(self, body, *flags, grid=4):
        source = f"kernel void k(global const int* in, global int* out) {{\n{body}\n}}"
        flags = ("-mcpu=gfx942", "-std=CL2.0", "-nogpulib", *flags)
        return self.run_kernels(source.encode(), ["k"], *flags, name="k.cl", grid=grid)


class PlantedBugs(Sanitizing):
    def check(self, chip, compiler, *flags):
        bugs = {kernel: bug for kernel, bug in planted_bugs().items() if compiler == "swell" or not bug[0]}
        done, findings = self.run_kernels(code_for(chip, compiler, "-DFIXED"), bugs, "--sanitize", *flags)
        self.assertEqual((done.returncode, done.stderr, findings), (0, "", []))
        done, findings = self.run_kernels(code_for(chip, compiler), bugs, "--sanitize", *flags)
        self.assertEqual(done.returncode, 1)
        for kernel, (_, check, lines) in bugs.items():
            with self.subTest(kernel):
                found = [each for each in findings if each["kernel"] == kernel and each["check"] == check]
                named = {at["line"] for each in found for event in each["events"] for at in event["positions"]}
                self.assertLessEqual(lines, named)

    def test_in_either_compilers_code(self):
        for chip in CHIPS:
            for compiler in ("swell", "llc"):
                with self.subTest(chip=chip, compiler=compiler):
                    self.check(chip, compiler)

    def test_in_any_order_of_the_waves(self):
        for seed, chip in enumerate(CHIPS):
            with self.subTest(chip):
                self.check(chip, "swell", f"--shuffle={seed}")

    def test_the_names_and_the_marks_pass_through_llvms_assembler(self):
        text = execute(SWELL, "compile", "-", "--sanitize", "-filetype=asm", "-o", "-", stdin=ir_for("gfx1100"))
        kernels = ["into_the_next_private_array", "flag_with_narrow_release"]
        _, findings = self.run_kernels(assemble(text, "gfx1100"), kernels, "--sanitize")
        variables = [finding["variable"] for finding in findings]
        self.assertEqual(variables, ["the private variable 'first'", "the buffer of argument 1 ('out')"])


class Reports(Sanitizing):
    def test_without_the_flag_a_race_goes_unnoticed(self):
        done, _ = self.run_kernels(code_for("gfx942", "swell"), ["write_after_read"])
        self.assertEqual((done.returncode, done.stderr), (0, ""))

    def test_a_place_is_reported_once_with_both_accesses_and_a_count(self):
        _, (finding,) = self.run_kernels(code_for("gfx942", "swell"), ["write_after_read"] * 2, "--sanitize")
        self.assertEqual(finding["variable"], "the LDS variable 'row'")
        self.assertEqual(finding["count"], 2 * 4 * 192)
        self.assertIn("barrier", finding["remedy"])
        by_verb = {event["action"].split()[0]: event for event in finding["events"]}
        reader, writer = by_verb["reads"]["work_item"][0], by_verb["writes"]["work_item"][0]
        self.assertEqual(writer, reader + 64)
        self.assertEqual(by_verb["writes"]["action"], f"writes offset {4 * writer}")

    def test_a_race_names_the_lanes_that_meet_whatever_their_widths(self):
        """One wave writes 64 neighbouring elements, and the next reads 64 of another size that overlap them."""
        types = {1: "uchar", 2: "ushort", 4: "uint", 8: "ulong", 16: "uint4"}
        random = np.random.default_rng(5)
        source, expected = "", {}
        for space, written, read in itertools.product(("global", "local"), types, types):
            # A multiple of 64 bytes keeps the history's cells at their widest until the race is seen.
            start = 64 * int(random.integers(16, 20)) + written * int(random.choice([0, 0, 1, 3]))
            middle = start + int(random.integers(64 * written))
            first = (middle - read * int(random.integers(64))) // 64 * 64 + read * int(random.choice([0, 0, 1]))
            met = [t for t in range(64) if start - read < first + t * read < start + 64 * written]
            if not met:
                continue
            offset = max(start, first + met[0] * read)
            name = f"{space}_{written}_{read}"
            expected[name] = (len(met), 64 + met[0], (offset - start) // written, f"reads offset {offset}")
            source += f"""kernel void {name}(global uchar* in, global uint4* out) {{
                local uint4 tile[256];
                {space} uchar* bytes = {"in" if space == "global" else "(local uchar*)tile"};
                const int t = __builtin_amdgcn_workitem_id_x();
                if (t < 64) (({space} {types[written]}*)(bytes + {start}))[t] = t;
                if (t / 64 == 1) out[t - 64] = (({space} {types[read]}*)(bytes + {first}))[t - 64];
            }}\n"""
        flags = ("-mcpu=gfx942", "-nogpulib", "--sanitize=race")
        _, findings = self.run_kernels(source.encode(), expected, *flags, name="k.cl", grid=1)
        found = {}
        for finding in findings:
            reader, writer = finding["events"]
            lanes = reader["work_item"][0], writer["work_item"][0]
            found[finding["kernel"]] = (finding["count"], *lanes, reader["action"])
        self.assertGreater(len(expected), 40)
        self.assertEqual(found, expected)

    def test_checks_can_be_picked(self):
        kernels = ["write_after_read", "unwritten_lds", "into_the_next_lds_array", "barrier_for_some"]
        for picked, expected in [
            ("race", {"race"}),
            ("Bounds,uninitialized", {"bounds", "uninitialised"}),
            ("barrier", {"barrier"}),
            ("leak", set()),
        ]:
            with self.subTest(picked):
                _, findings = self.run_kernels(code_for("gfx942", "swell"), kernels, f"--sanitize={picked}")
                self.assertEqual({finding["check"] for finding in findings}, expected)
        done, _ = self.run_kernels(b"", kernels, "--sanitize=races")
        self.assertIn("--sanitize has no check 'races'", done.stderr)

    def test_waves_may_wait_at_different_barriers_only_outside_opencl_and_hip(self):
        nameless = re.sub(r"!opencl.ocl.version = .*", "", ir_for("gfx942"))
        hip = nameless.replace("!llvm.module.flags = !{", "!llvm.module.flags = !{!99999, ")
        hip += '!99999 = !{i32 1, !"amdgpu_printf_kind", !"hostcall"}'
        kernels = ["barrier_for_some", "barrier_in_each_branch"]
        for module, expected in [(nameless, kernels[:1]), (hip, kernels)]:
            code = compile_ir(module, "gfx942", flags=["--sanitize"])
            _, findings = self.run_kernels(code, kernels, "--sanitize=barrier")
            self.assertEqual({finding["kernel"] for finding in findings}, set(expected))

    def test_writes_of_the_same_value_have_their_own_switch(self):
        self.assertEqual(self.run_source("out[0] = in[3];", "--sanitize")[1], [])
        (finding,) = self.run_source("out[0] = in[3];", "--sanitize=all,same-value")[1]
        self.assertEqual(finding["check"], "same-value")

    def test_the_same_last_value_does_not_hide_another_before_it(self):
        body = """if (!__builtin_amdgcn_workgroup_id_x() && !__builtin_amdgcn_workitem_id_x()) out[in[0]] = 1;
                  if (!__builtin_amdgcn_workitem_id_x()) out[0] = 2;"""
        self.assertEqual([finding["check"] for finding in self.run_source(body, "--sanitize")[1]], ["race"])

    def test_findings_come_before_a_fault(self):
        body = "out[0] += 1; if (__builtin_amdgcn_workgroup_id_x() == 3) out[in[1023] + 1] = 0;"
        done, findings = self.run_source(body, "--sanitize")
        self.assertEqual([finding["check"] for finding in findings], ["race"])
        self.assertRegex(done.stderr, r"(?s)k\.cl:2:\d+: error: in kernel 'k': race on .*out of bounds")

    def test_a_long_chain_of_handovers(self):
        body = """int group = __builtin_amdgcn_workgroup_id_x();
                  if (__builtin_amdgcn_workitem_id_x()) return;
                  while (__atomic_load_n(out, __ATOMIC_ACQUIRE) != group) {}
                  out[group + 1] = out[group / 2 + 1] + 1;
                  __atomic_store_n(out, group + 1, group == 100 ? ORDER : __ATOMIC_RELEASE);"""
        self.assertEqual(self.run_source(body, "--sanitize", "-DORDER=__ATOMIC_RELEASE", grid=300)[1], [])
        (finding,) = self.run_source(body, "--sanitize", "-DORDER=__ATOMIC_RELAXED", grid=300)[1]
        self.assertEqual([event["workgroup"][0] for event in finding["events"]], [200, 100])

    def test_a_kernel_that_fills_the_lds_still_compiles(self):
        body = """volatile local int first[8192], second[8192];
                  int t = __builtin_amdgcn_workitem_id_x();
                  first[t] = second[t] = t;"""
        done, findings = self.run_source(body, "--sanitize")
        self.assertEqual((done.stderr, findings), ("", []))

    def test_the_page_has_the_findings(self):
        self.run_kernels(code_for("gfx942", "swell"), ["unwritten_lds"], "--sanitize", "--report", "page.html")
        page = (self.folder / "page.html").read_text()
        data = json.loads(re.search(r'type="application/json">(.*?)</script>', page, re.DOTALL)[1])
        (entry,) = data["findings"]
        listed = {inst[0] for function in data["functions"] for inst in function["insts"]}
        self.assertLessEqual({event["address"] for event in entry["finding"]["events"]}, listed)


if __name__ == "__main__":
    unittest.main()
