"""`pytest --swell=gfx942` runs a suite's Triton kernels on the simulator, which stands in for the "cuda" device.

pytest loads this module for every run, so it imports Triton and PyTorch only when it is asked to.
"""

import importlib.util
import shlex
from typing import Any

import pytest

from ._compiler import version
from ._errors import Error

_IS_STARTED: Any = pytest.StashKey()


def pytest_addoption(parser: Any) -> None:
    group = parser.getgroup("swell", "running Triton kernels without a GPU")
    group.addoption("--swell", metavar="CHIP", help="launch on the simulator of this chip, such as gfx942")
    group.addoption(
        "--swell-compiler",
        choices=["swell", "strict", "llvm"],
        default="swell",
        help="who compiles: Swell with LLVM for what it refuses (the default), Swell alone, or LLVM",
    )
    group.addoption("--swell-flags", metavar="FLAGS", default="", help="flags of 'swell run', such as --shuffle=1")


def _start(config: Any, options: Any) -> None:
    if not options.swell or config.stash.get(_IS_STARTED, False):
        return
    config.stash[_IS_STARTED] = True
    if not importlib.util.find_spec("triton"):
        raise pytest.UsageError("--swell needs Triton, which is not installed")
    from .triton import disable, enable, simulate

    try:
        simulate(options.swell, flags=shlex.split(options.swell_flags), cuda=bool(importlib.util.find_spec("torch")))
    except Error as error:
        raise pytest.UsageError(str(error)) from None
    if options.swell_compiler == "llvm":
        disable()
    else:
        enable(strict=options.swell_compiler == "strict")


@pytest.hookimpl(tryfirst=True)
def pytest_load_initial_conftests(early_config: Any) -> None:
    """A conftest.py may ask for the device as it is imported."""
    _start(early_config, early_config.known_args_namespace)


@pytest.hookimpl(tryfirst=True)
def pytest_configure(config: Any) -> None:
    """For a plug-in that a conftest.py has named, which is too late for the hook above."""
    _start(config, config.option)


def pytest_report_header(config: Any) -> str | None:
    chip = config.option.swell
    return f"swell {version()}: kernels run on a simulated {chip}" if chip else None
