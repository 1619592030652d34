"""LLVM's integer and memory instructions. Each method writes one as text, and works out its result in every lane.

The rules are those of LLVM's language reference, and nothing is shared with Swell.
"""

import operator
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np

from irtext import Builder

Array = np.ndarray
Operation = Callable[[Any, Any], Any]


@dataclass(frozen=True, eq=False)
class Type:
    """There is one object for each type."""

    text: str
    width: int  # of an element, in bits
    count: int
    mask: np.uint64
    size: int  # in bytes


@cache
def _type(text: str, width: int, count: int) -> Type:
    return Type(text, width, count, np.uint64((1 << width) - 1), width * count // 8)


@cache
def integer(width: int, count: int = 1) -> Type:
    return _type(f"i{width}" if count == 1 else f"<{count} x i{width}>", width, count)


def pointer(text: str) -> Type:
    """A pointer's bits are a place in the model's one memory, whatever its address space."""
    return _type(text, 64, 1)


I1, I8, I32, I64 = map(integer, (1, 8, 32, 64))


@dataclass(slots=True)
class Value:
    type: Type
    name: str
    bits: Array  # uint64, with a row for each lane and a column for each element
    poison: Array | None = None  # None where no input could make it poison

    def __str__(self) -> str:
        return f"{self.type.text} {self.name}"

    def signed(self) -> Array:
        unused = 64 - self.type.width
        return self.bits.view(np.int64) << unused >> unused


def either(*masks: Array | None) -> Array | None:
    union = None
    for mask in masks:
        if mask is not None:
            union = mask if union is None else union | mask
    return union


def _poison_mask(value: Value) -> Array:
    return np.zeros(value.bits.shape, bool) if value.poison is None else value.poison


def choose(condition: Array, name: str, yes: Value, no: Value) -> Value:
    """What a select or a phi gives: the poison of the value that is not chosen does not matter."""
    is_clean = yes.poison is None and no.poison is None
    poison = None if is_clean else np.where(condition, _poison_mask(yes), _poison_mask(no))
    return Value(yes.type, name, np.where(condition, yes.bits, no.bits), poison)


WRAPPING: dict[str, Operation] = {"add": operator.add, "sub": operator.sub, "mul": operator.mul, "shl": operator.lshift}
UNSIGNED: dict[str, Operation] = WRAPPING | {
    "and": operator.and_,
    "or": operator.or_,
    "xor": operator.xor,
    "lshr": operator.rshift,
    "udiv": operator.floordiv,
    "urem": operator.mod,
    "umin": np.minimum,
    "umax": np.maximum,
}
SIGNED: dict[str, Operation] = {
    "ashr": operator.rshift,
    "sdiv": lambda a, b: (a - np.fmod(a, b)) // b,
    "srem": np.fmod,
    "smin": np.minimum,
    "smax": np.maximum,
}
SHIFTS = ("shl", "lshr", "ashr")
INTRINSICS = ("umin", "umax", "smin", "smax")
RELATIONS: dict[str, Operation] = {"eq": operator.eq, "ne": operator.ne, "lt": operator.lt, "gt": operator.gt}


def _breaks_promise(flag: str, opcode: str, a: Value, b: Value, result: Value) -> Array:
    if flag == "disjoint":
        return (a.bits & b.bits) != 0
    if flag == "exact":
        undone = result.bits << b.bits if opcode in SHIFTS else result.bits * b.bits
        return (undone & a.type.mask) != a.bits
    x, y, got = (a.bits, b.bits, result.bits) if flag == "nuw" else (a.signed(), b.signed(), result.signed())
    if opcode == "shl":
        y = b.bits & 63
    return WRAPPING[opcode](x.astype(object), y.astype(object)) != got.astype(object)


def _as_bytes(value: Value) -> Array:
    return value.bits.astype(f"u{value.type.width // 8}", order="C").view(np.uint8)


def _from_bytes(data: Array, kind: Type) -> Array:
    return data.view(f"u{kind.width // 8}").astype(np.uint64)


class Model:
    """The lanes of one workgroup in lockstep. Those that are not `active` still compute, but do not store."""

    def __init__(self, lanes: int, memory: Array) -> None:
        self.text = Builder()
        self.memory = memory
        self.active = np.ones(lanes, bool)
        self.zeros = np.zeros((lanes, 1), np.uint64)

    def known(self, kind: Type, name: str, number: int) -> Value:
        """An argument, a variable's address or a constant, which is the same in every lane and element."""
        bits = np.empty((len(self.zeros), kind.count), np.uint64)
        bits.fill(number % (1 << kind.width))
        return Value(kind, name, bits)

    def constant(self, kind: Type, number: int) -> Value:
        number %= 1 << kind.width
        return self.known(kind, str(number) if kind.count == 1 else f"splat (i{kind.width} {number})", number)

    def constants(self, width: int, elements: Sequence[int | None]) -> Value:
        """A vector, in which None is a poison element."""
        numbers = [(element or 0) % (1 << width) for element in elements]
        words = ["poison" if element is None else number for element, number in zip(elements, numbers, strict=True)]
        bits = self.zeros + np.array(numbers, np.uint64)
        poison = (self.zeros == 0) & [element is None for element in elements] if None in elements else None
        name = "<" + ", ".join(f"i{width} {word}" for word in words) + ">"
        return Value(integer(width, len(elements)), name, bits, poison)

    def binary(self, opcode: str, a: Value, second: Value | int, flags: str = "") -> Value:
        kind = a.type
        b = self.constant(kind, second) if isinstance(second, int) else second
        if opcode in INTRINSICS:
            name = self.text.let(f"call {kind.text} @llvm.{opcode}({a}, {b})")
        else:
            name = self.text.let(f"{opcode} {flags} {a}, {b.name}")
        if opcode in UNSIGNED:
            bits = UNSIGNED[opcode](a.bits, b.bits)
        else:
            bits = SIGNED[opcode](a.signed(), b.signed()).view(np.uint64)
        result = Value(kind, name, bits & kind.mask, either(a.poison, b.poison))
        if opcode in SHIFTS and not (isinstance(second, int) and second < kind.width):
            result.poison = either(result.poison, b.bits >= kind.width)
        for flag in flags.split():
            result.poison = either(result.poison, _breaks_promise(flag, opcode, a, b, result))
        return result

    def unary(self, intrinsic: str, a: Value, flags: str = "") -> Value:
        """abs, ctlz or cttz. With the flag "poison", the least number or zero gives poison."""
        width = a.type.width
        name = self.text.let(f"call {a.type.text} @llvm.{intrinsic}({a}, i1 {int(flags == 'poison')})")
        if intrinsic == "abs":
            bits, special = np.abs(a.signed()).view(np.uint64) & a.type.mask, a.bits == np.uint64(1 << width - 1)
        else:
            numbers, special = a.bits.ravel().tolist(), a.bits == 0
            leading = intrinsic == "ctlz"
            counts = [width - n.bit_length() if leading or n == 0 else (n & -n).bit_length() - 1 for n in numbers]
            bits = np.array(counts, np.uint64).reshape(a.bits.shape)
        return Value(a.type, name, bits, either(a.poison, special if flags else None))

    def compare(self, predicate: str, a: Value, second: Value | int, flags: str = "") -> Value:
        b = self.constant(a.type, second) if isinstance(second, int) else second
        x, y = (a.signed(), b.signed()) if predicate[0] == "s" else (a.bits, b.bits)
        broken = (a.signed() < 0) != (b.signed() < 0) if flags == "samesign" else None
        name = self.text.let(f"icmp {flags} {predicate} {a}, {b.name}")
        bits = RELATIONS[predicate[-2:]](x, y).astype(np.uint64)
        return Value(integer(1, a.type.count), name, bits, either(a.poison, b.poison, broken))

    def cast(self, opcode: str, a: Value, width: int, flags: str = "") -> Value:
        """trunc, zext or sext."""
        kind = integer(width, a.type.count)
        bits = a.signed().view(np.uint64) if opcode == "sext" else a.bits
        result = Value(kind, self.text.let(f"{opcode} {flags} {a} to {kind.text}"), bits & kind.mask, a.poison)
        if flags == "nneg":
            result.poison = either(a.poison, a.signed() < 0)
        elif flags:
            result.poison = either(a.poison, result.bits != a.bits if flags == "nuw" else result.signed() != a.signed())
        return result

    def bitcast(self, a: Value, kind: Type) -> Value:
        poison = None
        if a.poison is not None:
            poison_bytes = np.repeat(a.poison, a.type.width // 8, axis=1)
            poison = poison_bytes.reshape(-1, kind.count, kind.width // 8).any(axis=2)
        return Value(kind, self.text.let(f"bitcast {a} to {kind.text}"), _from_bytes(_as_bytes(a), kind), poison)

    def select(self, condition: Value, yes: Value, no: Value) -> Value:
        result = choose(condition.bits != 0, self.text.let(f"select {condition}, {yes}, {no}"), yes, no)
        if condition.poison is not None:
            result.poison = _poison_mask(result) | condition.poison
        return result

    def insert(self, vector: Value, element: Value, index: Value) -> Value:
        name = self.text.let(f"insertelement {vector}, {element}, {index}")
        result = choose(index.bits == np.arange(vector.type.count, dtype=np.uint64), name, element, vector)
        result.type = vector.type
        if not index.name.isdigit():
            result.poison = _poison_mask(result) | (index.bits >= vector.type.count)
        return result

    def extract(self, vector: Value, index: Value) -> Value:
        place = np.arange(len(index.bits))[:, None], index.bits % np.uint64(vector.type.count)
        outside = None if index.name.isdigit() else index.bits >= vector.type.count
        poison = either(outside, None if vector.poison is None else vector.poison[place])
        name = self.text.let(f"extractelement {vector}, {index}")
        return Value(integer(vector.type.width), name, vector.bits[place], poison)

    def shuffle(self, a: Value, b: Value, picks: Sequence[int | None]) -> Value:
        """None picks poison."""
        columns, mask = [pick or 0 for pick in picks], self.constants(32, picks)
        poison = None
        if a.poison is not None or b.poison is not None:
            poison = np.hstack([_poison_mask(a), _poison_mask(b)])[:, columns]
        name = self.text.let(f"shufflevector {a}, {b}, {mask}")
        bits = np.hstack([a.bits, b.bits])[:, columns]
        return Value(integer(a.type.width, len(picks)), name, bits, either(poison, mask.poison))

    def address(self, base: Value, index: Value | int, stride: int = 1, flags: str = "") -> Value:
        """A getelementptr. Whoever breaks the promise of its flags must not use the result."""
        step = "i8" if stride == 1 else f"[{stride} x i8]"
        if isinstance(index, int):
            written, offset = f"i64 {index}", np.uint64(index * stride % (1 << 64))
            return Value(base.type, self._gep(flags, step, base, written), base.bits + offset)
        offsets = (index.signed() * stride).view(np.uint64)
        return Value(base.type, self._gep(flags, step, base, str(index)), base.bits + offsets)

    def _gep(self, flags: str, step: str, base: Value, index: str) -> str:
        return self.text.let(f"getelementptr {flags} {step}, {base}, {index}")

    def in_space(self, place: Value, space: str) -> Value:
        if place.type.text == space:
            return place
        return Value(pointer(space), self.text.let(f"addrspacecast {place} to {space}"), place.bits)

    def read(self, kind: Type, place: Value, name: str) -> Value:
        """What memory holds. A lane that is not active may ask for any place."""
        data = self.memory.take(place.bits.view(np.int64) + np.arange(kind.size), mode="clip")
        return Value(kind, name, _from_bytes(data, kind))

    def write(self, value: Value, place: Value) -> None:
        places = place.bits.view(np.int64) + np.arange(value.type.size)
        self.memory[places[self.active]] = _as_bytes(value)[self.active]

    def load(self, kind: Type, place: Value, align: int, flags: str = "") -> Value:
        return self.read(kind, place, self.text.let(f"load {flags} {kind.text}, {place}, align {align}"))

    def store(self, value: Value, place: Value, align: int, flags: str = "") -> None:
        """Memory has no poison here, so whoever stores any must overwrite it."""
        self.text.do(f"store {flags} {value}, {place}, align {align}")
        self.write(value, place)
