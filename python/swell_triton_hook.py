"""Has `import triton` import swell.triton too, which applies SWELL_TRITON and SWELL_TRITON_SIMULATOR.

swell_triton_hook.pth imports this at start-up where one of them is set, so it imports little itself.
"""

import sys
from collections.abc import Sequence
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any


class _Finder:
    """Leaves the finding to the others, and adds a step to Triton's loader."""

    def find_spec(self, name: str, path: Sequence[str] | None, target: ModuleType | None = None) -> ModuleSpec | None:
        if name != "triton":
            return None
        found = (finder.find_spec(name, path, target) for finder in sys.meta_path if finder is not self)
        spec = next(filter(None, found), None)
        if spec and spec.loader:
            loader: Any = spec.loader
            execute = loader.exec_module

            def execute_and_follow(module: ModuleType) -> None:
                execute(module)
                if "swell.triton" not in sys.modules:
                    __import__("swell.triton")

            loader.exec_module = execute_and_follow
        return spec


sys.meta_path.insert(0, _Finder())
