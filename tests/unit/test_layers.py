"""Each folder of src/ includes only the folders that cmake/Libraries.cmake lets it use."""

import re
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PUBLIC_HEADERS = "swell/"


def usable_folders():
    """For each library's folder: itself, those that it uses, and so on down."""
    usable = {}
    for call in re.findall(r"^folder_library\((.*?)\)", (ROOT / "cmake/Libraries.cmake").read_text(), re.M | re.S):
        folder, *words = call.split()
        used = words[words.index("USES") + 1 :] if "USES" in words else []
        usable[folder] = {folder}.union(*(usable[other] for other in used))
    return usable


def violations(sources):
    """`sources` maps a path under src/ to its text."""
    usable = usable_folders()

    def folder_of(path):
        return next((folder for folder in usable if path.startswith(folder + "/")), None)

    for path, text in sources.items():
        folder = folder_of(path)
        if folder is None:
            yield f"{path} is in no library"
            continue
        for header in re.findall(r'^#include "(.*)"', text, re.M):
            if not header.startswith(PUBLIC_HEADERS) and folder_of(header) not in usable[folder]:
                yield f"{path} may not include {header}"
        if folder != "import" and re.search(r'^#include [<"]llvm', text, re.M):
            yield f"{path} may not include LLVM"


class Layers(unittest.TestCase):
    def test_the_sources_keep_the_order(self):
        paths = [path for path in (ROOT / "src").rglob("*") if path.suffix in (".h", ".cpp", ".inc")]
        sources = {path.relative_to(ROOT / "src").as_posix(): path.read_text() for path in paths}
        self.assertIn("ir/function.h", sources)
        self.assertEqual(list(violations(sources)), [])

    def test_an_include_against_the_order_is_refused(self):
        sources = {
            "sim/wave.cpp": '#include "ir/function.h"\n#include "isa/decode.h"\n',
            "opt/inline.cpp": "#include <llvm/IR/Module.h>\n",
            "misc/things.cpp": "",
        }
        self.assertEqual(
            list(violations(sources)),
            [
                "sim/wave.cpp may not include ir/function.h",
                "opt/inline.cpp may not include LLVM",
                "misc/things.cpp is in no library",
            ],
        )


if __name__ == "__main__":
    unittest.main()
