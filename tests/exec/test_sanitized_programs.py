"""`swell exec --sanitize` on a HIP program that `swell cc --sanitize` has built."""

import json
import re
import tempfile
import unittest
from pathlib import Path

from test_exec import build_hip, swell_exec

from harness import SWELL

SOURCE = Path(__file__).with_name("bugs.hip")
WORDS = {
    "sum": "race on the LDS variable 'part'",
    "exchange": "race on the LDS variable 'row'",
    "count": "race on the device memory allocated at",
    "unwrittenLds": "uninitialised value from the LDS variable 'row'",
    "unwrittenPrivate": "uninitialised value from the private variable 'table'",
    "fresh": "uninitialised value from the device memory allocated at",
    "pastLds": "bounds of the LDS variable 'first'",
    "pastPrivate": "bounds of the private variable 'first'",
    "pastBuffer": "out of bounds",
    "freed": "freed",
    "someWait": "barrier that only 255 of",
    "leak": "leak of 67108864 bytes",
}


class SanitizedProgram(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.folder = Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        cls.program = cls.folder / "bugs"
        build_hip(SOURCE, "gfx942", cls.program, SWELL, "cc", "--strict", "--sanitize")

    def test_each_bug_is_reported_by_its_lines_until_it_is_mended(self):
        for bug, words in WORDS.items():
            with self.subTest(bug):
                done = swell_exec("--sanitize", self.program, bug)
                self.assertNotEqual(done.returncode, 0)
                self.assertIn(words, done.stderr)
                for number, line in enumerate(SOURCE.read_text().splitlines(), 1):
                    if re.search(rf"// reports: .*\b{bug}\b", line):
                        self.assertRegex(done.stderr, rf"bugs.hip:{number}\b")
                done = swell_exec("--sanitize", self.program, bug, "mended")
                self.assertEqual((done.returncode, done.stderr), (0, ""))

    def test_the_runtimes_own_work_is_not_reported(self):
        done = swell_exec("--sanitize", self.program, "services")
        self.assertEqual((done.returncode, done.stderr, len(done.stdout.split())), (0, "", 16))

    def test_without_the_flag_the_program_runs_as_ever(self):
        for bug in ("sum", "fresh", "leak"):
            self.assertEqual(swell_exec(self.program, bug).returncode, 0)

    def test_the_findings_of_several_processes_add_up(self):
        path, page = self.folder / "findings.json", self.folder / "page.html"
        swell_exec(
            "--sanitize", "--findings", path, "--report", page, "sh", "-c", '"$0" count; "$0" count', self.program
        )
        (finding,) = json.loads(path.read_text())
        self.assertEqual((finding["check"], finding["count"]), ("race", 2 * 2 * 3))
        self.assertIn(finding["remedy"], page.read_text())


if __name__ == "__main__":
    unittest.main()
