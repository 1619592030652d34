"""The frame of a random kernel: its memory, its operands, and its branches, loops and calls.

A kernel is drawn and run at once, so the generator knows which lanes of a value are poison. It hides those behind a
*guard*: a bit of the launch's buffer, which the compiler cannot see through. No choice depends on a value, so a loop is
run by drawing its body again from the same seed and dropping the text.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from random import Random
from typing import TypeVar

import numpy as np

from corners.model import I1, I32, I64, Array, Model, Type, Value, choose, integer, pointer
from irtext import GLOBAL, LOCAL, PRIVATE, Builder

T = TypeVar("T")
Statement = Callable[["Kernel"], None]

GENERIC = "ptr"
MOST_TRIPS = 3
ROW_BYTES = 32
MAILBOX_BYTES = 64
RESULT_BYTES = 192
# A work-item's share of the buffer: a row to work in, a word of guards for each trip, and the results of each trip.
GUARDS_AT = ROW_BYTES
RESULTS_AT = 64
SHARE_BYTES = RESULTS_AT + MOST_TRIPS * RESULT_BYTES
WIDTHS = (8, 16, 16, 32, 32, 32, 32, 32, 64, 64)
EDGES = (0, 1, 2, -1, -2, 16, 31, 32, 64, 0x7F, 0x80, 0xFF, 0x7FFF, 0x8000, 0xFFFF, 2**31 - 1, 2**31, -0x80, -0x8000)


def _input_words() -> Array:
    rng = Random(0)
    return np.array([rng.choice([rng.choice(EDGES), rng.getrandbits(32)]) % 2**32 for _ in range(1024)], np.uint32)


INPUT = _input_words()


@dataclass
class Scope:
    """What the code at one place can name."""

    values: list[Value]  # scalars that are never poison
    rows: list[Value]  # pointers to ROW_BYTES of the work-item's own, in several address spaces
    results: Value
    own_input: Value
    common_input: Value
    guards: Value
    is_converged: bool = True  # the whole workgroup gets here, in the kernel's own body
    trip: int = 0


@dataclass
class Counters:
    """What drawing uses up."""

    statements_left: int
    guards: int = 0
    result_bytes: int = 0


class Kernel(Model):
    """One kernel for one workgroup, with its buffer before and after."""

    def __init__(self, seed: int, statements: Sequence[Statement], features: frozenset[str]) -> None:
        self.rng, self.name, self.features = Random(seed), f"seed{seed}", features
        self.kinds = self.rng.sample(statements, min(len(statements), self.rng.randint(2, 5)))
        self.has_many_waves = "waves" in features and self.chance(0.25)
        self.lanes = self.pick((66, 96, 130) if self.has_many_waves else (1, 5, 13, 13, 13, 24, 34))
        super().__init__(self.lanes, np.zeros(self.lanes * (SHARE_BYTES + 2 * ROW_BYTES) + 2 * INPUT.nbytes, np.uint8))
        self.allocated = 0
        self.counters = Counters(statements_left=self.rng.randint(2, 4))
        self.definitions: list[str] = []
        self.arguments = [self.number(32), self.number(32)]
        self.guard_words = np.zeros((self.lanes, MOST_TRIPS), np.uint64)
        self.shared_rows: list[tuple[Value, int]] = []  # the first row and the stride, of those that others can read
        self.mailboxes: list[Value] = []
        self.scope = self._enter()

    def _allocate(self, space: str, name: str, size: int) -> Value:
        self.allocated += size
        return self.known(pointer(space), name, self.allocated - size)

    def lds(self, stem: str, size: int) -> Value:
        name = f"@{self.name}.{stem}"
        self.definitions.append(f"{name} = internal addrspace(3) global [{size} x i8] poison, align 16\n")
        return self._allocate(LOCAL, name, size)

    def _enter(self) -> Scope:
        self.buffer_bytes = self.lanes * SHARE_BYTES + MAILBOX_BYTES
        buffer = self._allocate(GLOBAL, "%buffer", self.buffer_bytes)
        self.memory[self.allocated :][: INPUT.nbytes] = INPUT.view(np.uint8)
        source = self._allocate(GLOBAL, "%input", INPUT.nbytes)
        self.id = Value(I32, self.text.let("call i32 @id.x()"), np.arange(self.lanes, dtype=np.uint64)[:, None])
        common_input = self.address(source, 16 * self.rng.randrange(16, 96), flags="inbounds")
        own_input = self.address(common_input, self.id, 16, "inbounds")
        self.share = self.address(buffer, self.id, SHARE_BYTES, "inbounds")
        self.shared_rows.append((buffer, SHARE_BYTES))

        rows = []
        if self.chance(0.5):
            name = self.text.let(f"alloca [{ROW_BYTES // 4} x i32], align 16, addrspace(5)")
            rows.append(self._allocate(PRIVATE, name, self.lanes * ROW_BYTES))
            rows[-1].bits += self.id.bits * np.uint64(ROW_BYTES)
        if self.chance(0.4):
            self.shared_rows.append((self.lds("rows", self.lanes * ROW_BYTES), ROW_BYTES))
            rows.append(self.address(self.shared_rows[-1][0], self.id, ROW_BYTES, "inbounds"))
        rows.append(self.share)

        if self.has_many_waves:
            self.mailboxes = [
                self.address(buffer, self.lanes * SHARE_BYTES, flags="inbounds"),
                self._allocate(GLOBAL, "%mailbox", MAILBOX_BYTES),
            ]
        values = [self.known(I32, name, number) for name, number in zip(("%a", "%b"), self.arguments, strict=True)]
        results = self.address(self.share, RESULTS_AT, flags="inbounds")
        guards = self.load(I64, self.address(self.share, GUARDS_AT), 8)
        return Scope(values, rows, results, own_input, common_input, guards)

    def fill_rows(self) -> None:
        content = self.load(integer(32, ROW_BYTES // 4), self.scope.own_input, 16)
        for row in self.scope.rows:
            self.store(content, row, 16)

    def finish(self) -> tuple[str, Array, Array]:
        """The definitions, and the buffer before and after the launch."""
        self.text.do("ret void")
        noalias = self.pick(("", "noalias"))
        parameters = f"{GLOBAL} {noalias} %buffer, {GLOBAL} {noalias} %input, {GLOBAL} noalias %mailbox, i32 %a, i32 %b"
        before, after = np.zeros(self.buffer_bytes, np.uint8), self.memory[: self.buffer_bytes]
        for buffer in before, after:
            shares = buffer[:-MAILBOX_BYTES].reshape(self.lanes, SHARE_BYTES)
            shares[:, GUARDS_AT : GUARDS_AT + 8 * MOST_TRIPS] = self.guard_words.view(np.uint8)
        return "".join(self.definitions) + self.text.kernel(self.name, parameters), before, after

    # Choices

    def chance(self, probability: float) -> bool:
        return self.rng.random() < probability

    def pick(self, options: Sequence[T]) -> T:
        return options[int(self.rng.random() * len(options))]

    def number(self, width: int) -> int:
        sign = 1 << width - 1
        return self.pick((self.pick(EDGES), self.pick((sign, sign - 1)), self.rng.getrandbits(width))) % (1 << width)

    @contextmanager
    def drawing_from(self, seed: int) -> Iterator[None]:
        """The same seed gives the same choices again."""
        outer, self.rng = self.rng, Random(seed)
        yield
        self.rng = outer

    # Operands and results

    def input(self, kind: Type) -> Value:
        """A load with no other user, uniform or divergent."""
        base = self.scope.common_input if self.chance(0.35) else self.scope.own_input
        align = kind.width // 8
        return self.load(kind, self.address(base, align * self.rng.randrange(16), flags="inbounds"), align)

    def resize(self, value: Value, width: int) -> Value:
        if value.type.width == width:
            return value
        return self.cast("trunc" if width < value.type.width else self.pick(("zext", "sext")), value, width)

    def operand(self, width: int) -> Value:
        if self.chance(0.5):
            return self.resize(self.pick(self.scope.values), width)
        return self.input(integer(width)) if width in WIDTHS else self.resize(self.input(I64), width)

    def condition(self) -> Value:
        return self.compare(
            self.pick(("eq", "ne")), self.binary("and", self.operand(32), 1 << self.rng.randrange(8)), 0
        )

    def guard(self, is_safe: Array) -> Value:
        """A condition that holds in just the given lanes."""
        bit, bits = self.counters.guards, is_safe.astype(np.uint64)
        self.counters.guards += 1
        assert bit < 64
        self.guard_words[:, self.scope.trip] |= bits[:, 0] << np.uint64(bit)
        isolated = self.text.let(f"and {self.scope.guards}, {1 << bit}")
        return Value(I1, self.text.let(f"icmp ne i64 {isolated}, 0"), bits)

    def proven(self, value: Value) -> Value:
        """A value whose poison the code has just dealt with. Fails if the generator is wrong about that."""
        assert value.poison is None or not value.poison[self.active].any(), self.name
        return Value(value.type, value.name, value.bits)

    def without_poison(self, value: Value) -> Value:
        if value.poison is None:
            return value
        is_safe, other = self.guard(~value.poison.any(axis=1, keepdims=True)), self.constant(value.type, self.number(8))
        if self.chance(0.8):
            return self.proven(self.select(is_safe, value, other))
        return self.proven(self.branch(is_safe, lambda: value, lambda: other))

    def result_place(self, size: int) -> tuple[Value, int]:
        """Room among the results, and its alignment."""
        align = min(size & -size, 16)
        offset = -(-self.counters.result_bytes // align) * align
        if offset + size > RESULT_BYTES:
            offset = 0
        self.counters.result_bytes = offset + size
        return self.address(self.scope.results, offset, flags="inbounds"), align

    def output(self, value: Value) -> Value:
        """Makes a value part of what is checked, in the lanes where it is not poison."""
        value = self.without_poison(value)
        if value.type.width not in WIDTHS:
            value = self.resize(value, 32 if value.type.width < 32 else 64)
        self.store(value, *self.result_place(value.type.size))
        if value.type.count == 1:
            self.scope.values.append(value)
        return value

    def opaque(self, value: Value) -> Value:
        """The same bits, of which the compiler knows nothing. They leave no trace in the buffer."""
        if value.type.width not in WIDTHS:
            return self.cast("trunc", self.opaque(self.cast("zext", value, 64)), value.type.width)
        place, align = self.result_place(value.type.size)
        self.store(value, place, align, "volatile")
        copy = self.load(value.type, place, align, "volatile")
        self.store(self.constant(value.type, 0), place, align, "volatile")
        return copy

    # Flow

    def statements(self) -> None:
        """At least one, and more while the kernel has any left."""
        while True:
            self.counters.statements_left -= 1
            self.pick(self.kinds)(self)
            if self.counters.statements_left <= 0 or self.chance(0.5):
                return

    @contextmanager
    def inside(self, scope: Scope, lanes: Array) -> Iterator[None]:
        outer = self.scope, self.active
        self.scope, self.active = replace(scope, values=scope.values[:]), self.active & lanes[:, 0]
        yield
        self.scope, self.active = outer

    def branch(self, condition: Value, then: Callable[[], Value], otherwise: Callable[[], Value]) -> Value:
        """An if and an else, with a phi of what they give."""
        taken = self.proven(condition).bits != 0
        yes, no, join = map(self.text.fresh, ("then", "else", "join"))
        self.text.branch(condition.name, yes, no)
        values, incoming = [], []
        for label, lanes, arm in (yes, taken, then), (no, ~taken, otherwise):
            self.text.start(label)
            with self.inside(replace(self.scope, is_converged=False), lanes):
                values.append(arm())
            incoming.append(f"[ {values[-1].name}, %{self.text.block} ]")
            self.text.jump(join)
        self.text.start(join)
        return choose(taken, self.text.let(f"phi {values[0].type.text} {', '.join(incoming)}"), *values)

    def when(self, condition: Value, body: Callable[[], object]) -> None:
        then, join = self.text.fresh("then"), self.text.fresh("join")
        self.text.branch(condition.name, then, join)
        self.text.start(then)
        with self.inside(replace(self.scope, is_converged=False), self.proven(condition).bits != 0):
            body()
        self.text.enter(join)

    def loop(self, last_trip: Value, scope: Scope, start: Value, body: Callable[[Value], Value]) -> Value:
        """Runs `body` in `scope` for the trips from 0 to `last_trip`, each on what the one before gave."""
        text, before = self.text, self.text.block
        header, done, index_name, carried_name = map(text.fresh, ("loop", "done", "%trip", "%carried"))
        text.enter(header)
        phis_at, seed, counters, carried = len(text.lines), self.rng.getrandbits(32), self.counters, start
        for trip in range(int(last_trip.bits.max()) + 1):
            self.counters, lanes = replace(counters), last_trip.bits >= trip
            with self.drawing_from(seed), self.inside(replace(scope, trip=trip), lanes):
                index = self.known(I32, index_name, trip)
                self.scope.values.append(index)
                self.scope.results = self.address(scope.results, index, RESULT_BYTES, "inbounds")
                self.scope.guards = self.load(I64, self.address(self.address(self.share, GUARDS_AT), index, 8), 8)
                following = body(Value(start.type, carried_name, carried.bits))
            carried = choose(lanes, following.name, following, carried)
            if trip == 0:
                result_name, definitions = following.name, self.definitions
                next_index = self.binary("add", index, 1)
                text.branch(self.compare("ult", index, last_trip).name, header, done)
                text.lines[phis_at:phis_at] = [
                    f"  {index_name} = phi i32 [ 0, %{before} ], [ {next_index.name}, %{text.block} ]",
                    f"  {carried_name} = phi {start.type.text} [ {start.name}, %{before} ], "
                    f"[ {result_name}, %{text.block} ]",
                ]
                self.text, self.definitions = Builder(), []
        self.text, self.definitions = text, definitions
        text.start(done)
        return Value(start.type, result_name, carried.bits)

    def function(self, arguments: Sequence[Value], lanes: Array, body: Callable[[list[Value]], Value]) -> Value:
        """Defines a function, and runs it in the given lanes. The result bears the function's name."""
        caller, self.text = self.text, Builder()
        self.text.names = caller.names
        name = self.text.fresh(f"@{self.name}.callee")
        parameters = [replace(argument, name=f"%p{at}") for at, argument in enumerate(arguments)]
        with self.inside(replace(self.scope, is_converged=False), lanes):
            result = body(parameters)
        self.text.do(f"ret {result}")
        head = f"define internal {result.type.text} {name}({', '.join(map(str, parameters))})"
        self.definitions.append(f"{head} {self.pick(('', 'noinline'))} {{\n" + "\n".join(self.text.lines) + "\n}\n")
        caller.names, self.text = self.text.names, caller
        return replace(result, name=name)

    def call(self, callee: str, arguments: Sequence[Value], result: Value) -> Value:
        return replace(
            result, name=self.text.let(f"call {result.type.text} {callee}({', '.join(map(str, arguments))})")
        )
