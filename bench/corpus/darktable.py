"""darktable's image-processing programs, compiled with the options that darktable gives AMD's driver."""

import re
from collections.abc import Iterator

from .packages import Packages
from .recipe import GCN_TARGETS, Recipe, driver

# CDNA3 has no image instructions.
IMAGE_TARGETS = tuple(target for target in GCN_TARGETS if target != "gfx942")


def recipes(packages: Packages) -> Iterator[Recipe]:
    for name, source, flags in _programs(packages):
        yield Recipe(f"darktable/{name}", driver("darktable-buffers.h") + source, flags)


def image_recipes(packages: Packages) -> Iterator[Recipe]:
    for name, source, flags in _programs(packages):
        if "image2d_t" in source:
            yield Recipe(f"darktable-image/{name}", source, flags, targets=IMAGE_TARGETS)


def _programs(packages: Packages) -> Iterator[tuple[str, str, list[str]]]:
    folder = packages.debian("darktable", "*/darktable/kernels/*") / "usr/share/darktable/kernels"
    flags = ["-cl-std=CL1.2", "-cl-fast-relaxed-math", "-DAMD=1", packages.include(folder)]
    for name in sorted(re.findall(r"^(\w+)\.cl", (folder / "programs.conf").read_text(), re.MULTILINE)):
        yield name, (folder / f"{name}.cl").read_text(), flags
