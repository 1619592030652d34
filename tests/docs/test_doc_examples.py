"""Runs each `sh` and `python` block of the README and docs/, a page's blocks in order in one scratch folder.

A `console` block holds commands that build, install or measure; their scripts must at least exist.
"""

import os
import re
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

from harness import SWELL

ROOT = Path(__file__).resolve().parents[2]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
RUNNERS = {"sh": ["bash", "-euo", "pipefail"], "python": [sys.executable]}


def blocks_of(page):
    return re.findall(r"^```(\w*)\n(.*?)^```$", page.read_text(), re.MULTILINE | re.DOTALL)


class Docs(unittest.TestCase):
    def test_examples_run(self):
        for page in PAGES:
            with tempfile.TemporaryDirectory() as folder:
                shutil.copytree(ROOT / "examples", f"{folder}/examples")
                variables = os.environ | {"PATH": f"{Path(SWELL).parent}:{os.environ['PATH']}", "TRITON_HOME": folder}
                for language, text in blocks_of(page):
                    if language not in RUNNERS:
                        continue
                    (script := Path(folder) / "example.py").write_text(text)
                    command = [*RUNNERS[language], script]
                    done = subprocess.run(command, cwd=folder, env=variables, capture_output=True, errors="replace")
                    with self.subTest(page=page.name, example=text):
                        self.assertEqual(done.returncode, 0, done.stderr[-2000:])

    def test_links_and_paths_exist(self):
        for page in PAGES:
            text = page.read_text()
            links = [page.parent / link for link in re.findall(r"\]\(([\w./-]+)(?:#[\w-]+)?\)", text)]
            paths = [ROOT / path for path in re.findall(r"(?<![\w/])(?:scripts|tests|bench|src)/[\w/.-]*\w", text)]
            self.assertEqual([str(path) for path in links + paths if not path.exists()], [], page.name)


if __name__ == "__main__":
    unittest.main()
