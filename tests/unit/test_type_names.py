"""No two types share a name in one namespace. The linker would merge their templates' code without a word."""

import re
import unittest
from collections import defaultdict
from pathlib import Path

SOURCES = Path(__file__).resolve().parents[2] / "src"
DEFINITION = re.compile(r"(?:struct|class|enum class|enum|union) (?:alignas\(\w+\) )?(\w+)( final)?( :[^;]*| .*\{.*)$")


def types_in(path):
    namespaces = []
    for line in path.read_text().splitlines():
        if opened := re.match(r"namespace ([\w:]*) ?\{$", line):
            namespaces.append(opened[1])
        elif line.startswith("}  // namespace"):
            namespaces.pop()
        elif (defined := DEFINITION.match(line)) and all(namespaces):
            yield "::".join([*namespaces, defined[1]])


class TypeNames(unittest.TestCase):
    def test_each_is_defined_once(self):
        places = defaultdict(list)
        for path in [*SOURCES.rglob("*.h"), *SOURCES.rglob("*.cpp")]:
            for name in types_in(path):
                places[name].append(str(path.relative_to(SOURCES)))
        self.assertIn("swell::Inst", places)
        self.assertEqual({name: paths for name, paths in places.items() if len(paths) > 1}, {})


if __name__ == "__main__":
    unittest.main()
