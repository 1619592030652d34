"""From source, IR and assembly to code objects, and back to text."""

from collections.abc import Sequence
from dataclasses import dataclass

from ._library import Part, Source, call, decode, flag_list, library


@dataclass(frozen=True)
class Target:
    """A chip, with its default features."""

    name: str
    wave_size: int
    max_lds_bytes: int


@dataclass(frozen=True)
class Compilation:
    code: bytes
    assembly: str


def version() -> str:
    """The library's version, as "MAJOR.MINOR.PATCH"."""
    return decode(library().swell_version())


def targets() -> list[Target]:
    """The chips that Swell compiles for."""
    found: list[Target] = []
    while pointer := library().swell_target(len(found)):
        chip = pointer.contents
        found.append(Target(decode(chip.name), chip.wave_size, chip.max_lds_bytes))
    return found


def _with_target(target: str | None, flags: Sequence[str]) -> list[str]:
    return ([f"-mcpu={target}"] if target else []) + flag_list(flags)


def compile(source: Source, target: str | None = None, *, flags: Sequence[str] = (), name: str | None = None) -> bytes:
    """Compiles to a code object. Raises `Error` for what Swell refuses.

    `source` is a `Path`, or the text or bitcode itself. It is LLVM IR, unless the path or `name` ends in .cl or .hip.
    `flags` are those of `swell compile`.
    """
    return call("swell_compile", source, name, _with_target(target, flags))[Part.OUTPUT]


def compile_with_assembly(
    source: Source, target: str | None = None, *, flags: Sequence[str] = (), name: str | None = None
) -> Compilation:
    """As `compile`, and gives the text that `assemble` turns into the same code."""
    parts = call("swell_compile", source, name, [*_with_target(target, flags), "--assembly"])
    return Compilation(parts[Part.OUTPUT], decode(parts[Part.ASSEMBLY]))


def assemble(text: Source, target: str | None = None, *, flags: Sequence[str] = (), name: str | None = None) -> bytes:
    """Turns assembly in LLVM's syntax into a code object. Without `target`, its `.amdgcn_target` names the chip."""
    return call("swell_assemble", text, name, _with_target(target, flags))[Part.OUTPUT]


def disassemble(code: Source, *, flags: Sequence[str] = (), name: str | None = None) -> str:
    """The instructions of a code object from any compiler. `flags` are those of `swell disasm`."""
    return decode(call("swell_disassemble", code, name, flag_list(flags))[Part.OUTPUT])
