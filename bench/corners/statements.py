"""Draws a whole kernel from the kinds of statement, and has those that hold other statements."""

from dataclasses import replace

from corners import accesses, arithmetic, handover, vectors
from corners.kernel import GENERIC, MOST_TRIPS, WIDTHS, Kernel, Statement
from corners.model import I32, Value, choose, integer

FEATURES = frozenset({"generic", "waves", "calls"})
NOT_ON_R600 = frozenset({"generic", "waves", "wrapping_index"})
STATEMENTS: dict[str, Statement] = {
    statement.__name__: statement
    for statement in (
        arithmetic.plain_arithmetic,
        arithmetic.twins,
        arithmetic.frozen,
        vectors.indexed,
        vectors.poison_element,
        accesses.mixed_accesses,
        accesses.narrow_load,
        accesses.guarded_element,
        accesses.wrapping_index,
    )
}


def body(k: Kernel, width: int) -> Value:
    """Some statements, and one of the last values that they made."""
    if k.has_many_waves and k.scope.is_converged and k.chance(0.7):
        k.pick(handover.HANDOVERS)(k)
        k.counters.statements_left -= 1
    else:
        k.statements()
    return k.resize(k.pick(k.scope.values[-2:]), width)


def conditional(k: Kernel) -> None:
    width = k.pick(WIDTHS)
    k.output(k.branch(k.condition(), lambda: body(k, width), lambda: k.operand(width)))


def loop(k: Kernel) -> None:
    is_uniform = k.has_many_waves or k.chance(0.5)
    source = k.known(I32, "%a", k.arguments[0]) if is_uniform else k.operand(32)
    last_trip, width = k.binary("umin", source, k.pick((1, MOST_TRIPS - 1))), k.pick(WIDTHS)

    def trip(carried: Value) -> Value:
        k.scope.values.append(carried)
        return k.binary(k.pick(("add", "xor", "sub")), body(k, width), carried)

    k.output(k.loop(last_trip, replace(k.scope, is_converged=is_uniform), k.operand(width), trip))


def call(k: Kernel) -> None:
    """A function that works on its caller's rows, or one of two that each lane chooses between."""
    scope, result = k.scope, integer(k.pick(WIDTHS))
    is_generic = "generic" in k.features
    rows = [k.in_space(row, GENERIC) if is_generic and k.chance(0.7) else row for row in scope.rows]
    values = [k.operand(k.pick(WIDTHS)) for _ in range(2)]
    arguments = [scope.results, scope.own_input, scope.common_input, scope.guards, *values, *rows]

    def callee(parameters: list[Value]) -> Value:
        inner = k.scope
        inner.results, inner.own_input, inner.common_input, inner.guards = parameters[:4]
        inner.values, inner.rows = parameters[4:6], parameters[6:]
        return body(k, result.width)

    if not is_generic or k.chance(0.8):
        only = k.function(arguments, k.zeros == 0, callee)
        k.output(k.call(only.name, arguments, only))
        return
    condition = k.condition()
    takes_first = condition.bits != 0
    first, second = k.function(arguments, takes_first, callee), k.function(arguments, ~takes_first, callee)
    chosen = k.text.let(f"select {condition}, ptr {first.name}, ptr {second.name}")
    k.output(k.call(chosen, arguments, choose(takes_first, "", first, second)))


def draw(seed: int, without: frozenset[str] = frozenset()) -> Kernel:
    """`without` names features and statements to leave out."""
    kinds = [statement for name, statement in STATEMENTS.items() if name not in without]
    k = Kernel(seed, kinds or [arithmetic.plain_arithmetic], FEATURES - without)
    if k.has_many_waves and k.chance(0.5):
        # Before the kernel's first store, a compiler may take memory to be constant.
        k.pick(handover.THROUGH_MAILBOX)(k)
        k.counters.statements_left -= 1
    k.fill_rows()
    if k.has_many_waves and k.chance(0.6):
        handover.add_lds_mailbox(k)
    while k.counters.statements_left > 0:
        shape = k.rng.random()
        if shape < 0.12:
            conditional(k)
        elif shape < 0.2:
            loop(k)
        elif shape < 0.32 and "calls" in k.features:
            call(k)
        else:
            body(k, 32)
    return k
