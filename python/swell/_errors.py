"""What Swell has to say about its input."""

from collections.abc import Sequence
from dataclasses import dataclass

from ._findings import Finding


@dataclass(frozen=True)
class Diagnostic:
    """One message. A note belongs to the error or warning before it. What is unknown is "" or 0."""

    severity: str  # "error", "warning" or "note"
    message: str
    file: str
    function: str  # such as "kernel 'blur'"
    line: int
    column: int


class Error(Exception):
    """Swell refused its input, or a kernel did something wrong. The text is what the `swell` command would print."""

    def __init__(self, text: str, diagnostics: Sequence[Diagnostic] = (), findings: Sequence[Finding] = ()) -> None:
        super().__init__(text)
        self.diagnostics = tuple(diagnostics)
        self.findings = tuple(findings)  # of the sanitizer


class Fault(Error):
    """A kernel that ran on a `Device` did something wrong."""

    kind: str  # "memory", "trap", "hang" or "other"
    address: int | None  # of the access, for a fault of memory
    workgroup: tuple[int, ...]
    work_item: tuple[int, ...]
