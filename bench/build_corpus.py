#!/usr/bin/python3
"""Builds cases from real kernels that Debian packages ship.

Each module is what clang-22 -O3 hands to a back end, with ROCm's device library (libclc for cypress)
linked in. A second run rebuilds only what has changed.
"""

import sys

sys.dont_write_bytecode = True
try:
    from corpus import builder, clblast, darktable, loops, rocprim, viennacl
except ModuleNotFoundError as error:
    raise SystemExit(f"{error.name} is missing (apt-get install python3-numpy)") from None

SUITES: dict[str, builder.Suite] = {
    "clblast": clblast.recipes,
    "viennacl": viennacl.recipes,
    "rocprim": rocprim.recipes,
    "loops": loops.recipes,
    "darktable": darktable.recipes,
    "darktable-image": darktable.image_recipes,
}

if __name__ == "__main__":
    sys.exit(builder.main(__doc__, SUITES))
