"""What the sanitizer finds."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

Sanitize = bool | str | Sequence[str]  # whether to, or the checks


@dataclass(frozen=True)
class Position:
    file: str
    line: int
    column: int


@dataclass(frozen=True)
class Event:
    """One work-item's part in a finding."""

    action: str  # such as "reads offset 256"
    workgroup: tuple[int, ...]
    work_item: tuple[int, ...]
    address: int  # of the instruction, in the code object
    instruction: str
    positions: tuple[Position, ...]  # the instruction's, and then the calls that it was inlined at


@dataclass(frozen=True)
class Finding:
    """A bug at one place, told by the first time that it happened."""

    check: str  # "race", "same-value", "uninitialised", "bounds" or "barrier"
    kernel: str
    variable: str  # such as "the LDS variable 'tile'"
    message: str
    remedy: str
    count: int
    events: tuple[Event, ...]


def _event(entry: dict[str, Any]) -> Event:
    positions = tuple(Position(**position) for position in entry["positions"])
    places = tuple(entry["workgroup"]), tuple(entry["work_item"])
    return Event(entry["action"], *places, entry["address"], entry["instruction"], positions)


def read_findings(text: bytes) -> list[Finding]:
    return [Finding(**entry | {"events": tuple(map(_event, entry["events"]))}) for entry in json.loads(text or "[]")]


def sanitizer_flags(sanitize: Sanitize) -> list[str]:
    if isinstance(sanitize, bool):
        return ["--sanitize"] * sanitize
    return [f"--sanitize={check}" for check in ([sanitize] if isinstance(sanitize, str) else sanitize)]
