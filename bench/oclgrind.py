"""Runs a launch of a recipe on Oclgrind, which is the peer of the simulator and of its sanitizer."""

import math
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from corpus.recipe import Argument, Launch

_ENTITY = r"entity: +(?:Global\(.*?\) Local\((\d+),(\d+),(\d+)\) )?Group\((.*?)\)"


def _bytes_of(argument: Argument) -> bytes:
    data = argument.get("buffer", argument.get("value", np.zeros(argument.get("count", 0))))
    if "type" in argument:
        data = np.array(data, f"{argument['type'][0]}{int(argument['type'][1:]) // 8}")
    return bytes(data.tobytes())


def _describe(argument: Argument) -> str:
    if "local" in argument:
        return f"<size={argument['local']}>"
    data = _bytes_of(argument)
    kind, width = ("uchar", "u1") if len(data) % 4 else ("uint", "u4")
    return f"<size={len(data)} {kind}> {' '.join(map(str, np.frombuffer(data, width).tolist()))}"


def _in_three_axes(sizes: Sequence[int]) -> list[int]:
    return [*sizes, 1, 1][:3]


def command(source: Path, flags: Sequence[str], launch: Launch) -> list[str]:
    """Writes Oclgrind's launch file beside the source, and gives the command that runs it on one thread."""
    block = _in_three_axes(launch["block"])
    items = [groups * size for groups, size in zip(_in_three_axes(launch["grid"]), block, strict=True)]
    sizes = [" ".join(map(str, extent)) for extent in (items, block)]
    path = source.with_suffix(".sim")
    path.write_text("\n".join([str(source), launch["kernel"], *sizes, *map(_describe, launch["args"]), ""]))
    options = ["--build-options", " ".join(flags)] if flags else []
    return ["oclgrind-kernel", "--num-threads", "1", "--local-mem-size", "65536", *options, str(path)]


def races_between_waves(messages: str, launch: Launch, wave_size: int) -> Iterator[str]:
    """Those of Oclgrind's reports whose two work-items are not in one wave."""
    block = _in_three_axes(launch["block"])

    def wave_of(entity: tuple[str, ...]) -> tuple[str, int]:
        item = sum(int(place or 0) * math.prod(block[:axis]) for axis, place in enumerate(entity[:3]))
        return entity[3], item // wave_size

    for report in re.split(r"\n(?=\S)", messages):
        if "data race" in report and len({wave_of(entity) for entity in re.findall(_ENTITY, report)}) > 1:
            yield report
