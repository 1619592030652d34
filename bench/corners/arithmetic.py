"""Statements about poison: flags whose promise breaks, their twins without flags, and freeze."""

from collections.abc import Callable, Sequence

from corners.kernel import WIDTHS, Kernel
from corners.model import SHIFTS, Value, integer

ODD_WIDTHS = (7, 24, 33, 48)
PREDICATES = ("eq", "ne", "ult", "ugt", "slt", "sgt")
WRAP_FLAGS = ("nsw", "nsw", "nuw", "nuw nsw")
FLAGS = dict.fromkeys(("add", "sub", "mul", "shl"), WRAP_FLAGS) | {"or": ("disjoint",)}
FLAGS |= dict.fromkeys(("lshr", "ashr", "udiv", "sdiv"), ("exact",))
FLAGGED = ("add", "add", "add", "add", "add", "sub", "mul", *FLAGS, "zext", "trunc", "icmp", "abs", "ctlz", "cttz")


def shift_amount(k: Kernel, width: int) -> int:
    """Mostly one that isolates the sign, a half or a byte."""
    return k.pick((width - 1, width - 1, width // 2, max(width - 8, 1), 1, k.rng.randrange(width))) % width


def divisor(k: Kernel, width: int) -> int:
    return min(k.pick((2, 3, 4, 7, 10, 16, 1000)), 1 << width - 2)


def step(k: Kernel, value: Value, others: Sequence[Value]) -> Value:
    """One operation that makes no poison, mostly of a kind that a fact about the value's bits would simplify."""
    width, draw = value.type.width, k.rng.random()
    if width == 1:
        return k.resize(value, k.pick(WIDTHS))
    if draw < 0.28:
        return k.binary(k.pick(("lshr", "ashr", "lshr", "ashr", "shl")), value, shift_amount(k, width))
    if draw < 0.46:
        opcode = k.pick(("xor", "xor", "or", "and", "add", "sub", "mul", "umin", "smax"))
        other = k.resize(k.pick(others), width)
        return k.binary(opcode, value, other) if other.type is value.type else value
    if draw < 0.58:
        return k.binary(k.pick(("and", "and", "or", "xor", "add", "mul", "umax", "smin")), value, k.number(width))
    if draw < 0.72:
        bound = k.constant(value.type, k.pick((0, 0, -1, k.number(width))))
        holds = k.compare(k.pick(("slt", "sgt", *PREDICATES)), value, bound)
        return k.select(holds, bound, value) if k.chance(0.6) else k.resize(holds, width)
    if draw < 0.9:
        return k.resize(value, k.pick(WIDTHS if k.chance(0.9) else ODD_WIDTHS))
    if draw < 0.95 and width <= 32:
        return k.binary(k.pick(("udiv", "sdiv", "urem", "srem")), value, divisor(k, width))
    return k.unary(k.pick(("abs", "ctlz", "cttz")), value)


def chain(k: Kernel, value: Value, others: Sequence[Value], seed: int) -> Value:
    """A step or two. Equal seeds give equal chains."""
    with k.drawing_from(seed):
        value = step(k, value, others)
        return step(k, value, others) if k.chance(0.3) else value


def with_known_bits(k: Kernel, value: Value, shape: float) -> Value:
    width = value.type.width
    if shape < 0.4:
        return k.binary("lshr", value, 1)
    if shape < 0.5:
        return k.binary("or", value, 1 << width - 1)
    if shape < 0.6:
        return k.binary("and", value, k.number(width))
    if shape < 0.75:
        return k.binary(k.pick(SHIFTS), value, shift_amount(k, width))
    return value


def promising_operation(k: Kernel) -> tuple[Callable[[str], Value], str, list[Value]]:
    """An operation that can be written with any flags, flags that suit it, and its operands."""
    opcode, width = k.pick(FLAGGED), k.pick(WIDTHS if k.chance(0.9) else ODD_WIDTHS)
    shape, count = k.rng.random(), k.pick((2, 3, 4)) if width in WIDTHS and k.chance(0.1) else 1

    def operand() -> Value:
        value = k.operand(width) if count == 1 else k.input(integer(width, count))
        return with_known_bits(k, value, shape if k.chance(0.8) else k.rng.random())

    a = operand()
    if opcode in ("abs", "ctlz", "cttz"):
        return lambda flags: k.unary(opcode, a, flags), "poison", [a]
    if opcode == "zext" and width < 64:
        wider = k.pick([other for other in WIDTHS if other > width])
        return lambda flags: k.cast("zext", a, wider, flags), "nneg", [a]
    if opcode in ("zext", "trunc"):
        narrower = k.pick([other for other in (1, *WIDTHS) if other < width])
        return lambda flags: k.cast("trunc", a, narrower, flags), k.pick(("nuw", "nsw")), [a]
    if opcode in ("udiv", "sdiv"):
        by = divisor(k, width)
        return lambda flags: k.binary(opcode, a, by, flags), "exact", [a]
    if opcode in SHIFTS:
        # An amount that varies is too large in some lanes, which is poison without any flag.
        amount: Value | int = shift_amount(k, width) if k.chance(0.6) else k.binary("and", operand(), 2 * width - 1)
        return lambda flags: k.binary(opcode, a, amount, flags), k.pick(FLAGS[opcode]), [a]
    b = operand() if k.chance(0.8) else k.constant(a.type, k.number(width))
    if opcode == "icmp":
        predicate = k.pick(PREDICATES)
        return lambda flags: k.compare(predicate, a, b, flags), "samesign", [a, b]
    return lambda flags: k.binary(opcode, a, b, flags), k.pick(FLAGS[opcode]), [a, b]


def plain_arithmetic(k: Kernel) -> None:
    width = k.pick(WIDTHS)
    value = chain(k, k.operand(width), [k.operand(width)], k.rng.getrandbits(32))
    k.output(step(k, value, k.scope.values))


def twins(k: Kernel) -> None:
    """An operation with flags and without, in either order. What the flags promise must not rub off on the other."""
    operation, flags, operands = promising_operation(k)
    seed, kind_of_chain = k.rng.getrandbits(32), k.rng.random()
    for written in k.pick(((flags, ""), (flags, ""), ("", flags))):
        value = operation(written)
        if kind_of_chain < 0.4:
            with k.drawing_from(seed):
                other = k.pick(operands)
                value = k.binary(k.pick(("xor", "or", "umax")), value, other) if other.type is value.type else value
        elif kind_of_chain < 0.8:
            value = chain(k, value, operands, seed)
        if k.chance(0.5):
            k.output(value)
        for _ in range(k.rng.randint(1, 2)):
            k.output(step(k, value, operands))


def frozen(k: Kernel) -> None:
    """Whatever a freeze picks, one chain must give the same on it as on a copy that the compiler knows nothing of."""
    operation, flags, operands = promising_operation(k)
    value = operation(flags)
    if k.chance(0.3):
        value = step(k, value, operands)
    picked = Value(value.type, k.text.let(f"freeze {value}"), value.bits)
    if value.type.count > 1 and value.type.width not in WIDTHS:
        picked = k.resize(picked, 32)
    seed = k.rng.getrandbits(32)
    seen, unseen = chain(k, picked, operands, seed), chain(k, k.opaque(picked), operands, seed)
    k.output(k.binary("xor", k.opaque(seen) if k.chance(0.5) else seen, unseen))
    if k.chance(0.3):
        k.output(Value(picked.type, picked.name, picked.bits, value.poison))
