"""What a suite says about a case, and how its launches become files."""

import io
import json
import zlib
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

GCN_TARGETS = ("gfx942", "gfx1100", "gfx803", "gfx1200")
R600_TARGETS = ("cypress",)

# As in a launch file, but with arrays where that has the names of .npy files.
Argument = dict[str, Any]
Launch = dict[str, Any]


@dataclass(frozen=True)
class Recipe:
    name: str
    source: str
    flags: Sequence[str] = ()
    launches: list[Launch] = field(default_factory=list)
    language: str = "cl"
    targets: Sequence[str] = GCN_TARGETS


def driver(name: str) -> str:
    return (Path(__file__).parent / "drivers" / name).read_text()


def random_for(name: str) -> np.random.RandomState:
    """NumPy promises that this generator's sequence never changes."""
    return np.random.RandomState(zlib.crc32(name.encode()))


def launch(kernel: str, grid: Sequence[int], block: Sequence[int], *arguments: Any) -> Launch:
    """An int stands for an i32, a NumPy scalar for itself, and an array for a buffer."""
    return {"kernel": kernel, "grid": list(grid), "block": list(block), "args": list(map(_argument, arguments))}


def by_value(data: np.ndarray) -> Argument:
    data = np.atleast_1d(data)
    if data.dtype.kind == "f" and not (np.isfinite(data) & ((data != 0) | ~np.signbit(data))).all():
        return {"value": data}
    values = data.tolist()
    return {"type": f"{data.dtype.kind}{8 * data.itemsize}", "value": values if len(values) > 1 else values[0]}


def output(want: np.ndarray, start: np.ndarray | None = None, **tolerance: float) -> Argument:
    """A buffer that must end as `want`. By default it starts as bytes that no kernel writes by chance."""
    want = _plain(want)
    return {"buffer": filler(want) if start is None else _plain(start), "expect": want, **tolerance}


def filler(like: np.ndarray) -> np.ndarray:
    return np.full(like.nbytes, 0xC5, np.uint8).view(like.dtype)


def _plain(data: np.ndarray) -> np.ndarray:
    """Flat, and with each complex number as two real ones."""
    data = np.ascontiguousarray(data).ravel()
    return data.view(data.real.dtype)


def _argument(value: Any) -> Argument:
    if isinstance(value, np.ndarray):
        return {"buffer": _plain(value)}
    if isinstance(value, np.generic):
        return by_value(_plain(np.array(value)))
    if isinstance(value, int):
        return {"type": "i32", "value": value}
    return dict(value)


def write_launches(launches: list[Launch], folder: Path) -> None:
    """Writes launch.json and its arrays, equal arrays once, and removes those that are out of date."""
    names: dict[bytes, str] = {}

    def name_of(array: np.ndarray) -> str:
        stream = io.BytesIO()
        np.save(stream, array)
        return names.setdefault(stream.getvalue(), f"{len(names)}.npy")

    lines = [json.dumps(each, default=name_of) for each in launches]
    files = {name: content for content, name in names.items()}
    if launches:
        files["launch.json"] = ("[\n" + ",\n".join(lines) + "\n]\n").encode()
    for name, content in files.items():
        if not (folder / name).exists() or (folder / name).read_bytes() != content:
            (folder / name).write_bytes(content)
    for path in [*folder.glob("*.npy"), *folder.glob("launch.json")]:
        if path.name not in files:
            path.unlink()
