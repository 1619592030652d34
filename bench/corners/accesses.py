"""Statements about one work-item's memory: narrow loads, mixed widths, generic pointers and indices that wrap."""

from corners.arithmetic import shift_amount, step
from corners.kernel import GENERIC, ROW_BYTES, Kernel
from corners.model import I32, Type, Value, integer
from corners.vectors import wild_index

SCALARS = [integer(width) for width in (8, 8, 16, 16, 32, 32, 64, 64)]
SHAPES = (8, 2), (8, 3), (8, 4), (8, 8), (16, 2), (16, 3), (16, 4), (32, 2), (32, 3), (32, 4), (32, 8), (64, 2)
ACCESSED = SCALARS + [integer(*shape) for shape in SHAPES]


def some_row(k: Kernel) -> Value:
    """A row in its own address space, or a generic pointer, which may lead to another space in each lane."""
    row = k.pick(k.scope.rows)
    if "generic" not in k.features or k.chance(0.5):
        return row
    row = k.in_space(row, GENERIC)
    if k.chance(0.4):
        return row
    return k.select(k.condition(), row, k.in_space(k.pick(k.scope.rows), GENERIC))


def place_in(k: Kernel, row: Value, kind: Type) -> tuple[Value, int]:
    """Somewhere in the row, and the alignment to claim for it."""
    natural = min(kind.size & -kind.size, 16)
    align = natural if k.chance(0.7) else min(natural, k.pick((1, 2, 4, 8)))
    places = (ROW_BYTES - kind.size) // align + 1
    flags = k.pick(("", "inbounds", "inbounds nuw"))
    if k.chance(0.8):
        return k.address(row, k.rng.randrange(places) * align, flags=flags), align
    return k.address(row, k.binary("and", k.operand(32), k.rng.randrange(places)), align, flags), align


def mixed_accesses(k: Kernel) -> None:
    """Loads and stores of all widths that overlap, through two pointers that may be the same."""
    rows = some_row(k), some_row(k)
    for _ in range(k.rng.randint(2, 4)):
        kind, flags = k.pick(ACCESSED), "volatile" if k.chance(0.05) else ""
        if k.chance(0.5):
            value = k.operand(kind.width) if kind.count == 1 else k.input(kind)
            k.store(value, *place_in(k, k.pick(rows), kind), flags)
        else:
            k.output(k.load(kind, *place_in(k, k.pick(rows), kind), flags))
    kind = integer(32, k.pick((2, 4)))
    k.output(k.load(kind, *place_in(k, k.pick(k.scope.rows), kind)))


def narrow_load(k: Kernel) -> None:
    """One byte or half, placed in a wider value, whose users want its sign and its zeros."""
    kind = integer(k.pick((8, 16)))
    loaded = k.input(kind) if k.chance(0.6) else k.load(kind, *place_in(k, some_row(k), kind))
    width, draw = k.pick((32, 32, 32, 64)), k.rng.random()
    if draw < 0.4:
        count = width // kind.width
        rest = k.constants(kind.width, [k.number(kind.width) for _ in range(count)])
        at = k.constant(I32, k.pick((count - 1, k.rng.randrange(count))))
        loaded = k.bitcast(k.insert(rest, loaded, at), integer(width))
    elif draw < 0.7:
        loaded = k.binary("shl", k.resize(loaded, width), k.pick((width - kind.width, shift_amount(k, width))))
    for _ in range(k.rng.randint(2, 3)):
        if loaded.type is kind:
            k.output(k.resize(loaded, width))
        elif k.chance(0.7):
            amount = k.pick((width - kind.width, shift_amount(k, width)))
            k.output(k.binary(k.pick(("lshr", "ashr")), loaded, amount))
        else:
            k.output(step(k, loaded, k.scope.values))


def guarded_element(k: Kernel) -> None:
    """`if (i < n) row[i] = x`, with the address made outside the `if`. A private row may live in registers."""
    row, kind = k.pick(k.scope.rows), k.pick(SCALARS + [I32] * 6)
    count = ROW_BYTES // kind.size
    index, is_inside = wild_index(k, count)
    place, value = k.address(row, index, kind.size, k.pick(("", "inbounds"))), k.operand(kind.width)
    if k.chance(0.5):
        k.output(k.branch(is_inside, lambda: k.load(kind, place, kind.size), lambda: value))
    else:
        k.when(is_inside, lambda: k.store(value, place, kind.size))
        k.output(k.load(integer(32, ROW_BYTES // 4), row, 16))


def wrapping_index(k: Kernel) -> None:
    """Neighbouring loads at ext(i + d), where the sum wraps, so that it is not ext(i) + d."""
    width, extension = k.pick((8, 16, 32, 32)), k.pick(("sext", "zext"))
    is_signed = extension == "sext"
    wraps_at = 1 << (width - 1 if is_signed else width)
    index = k.opaque(k.binary("add", k.binary("and", k.operand(width), 3), wraps_at - 4))
    base = k.address(k.scope.own_input, wraps_at if is_signed else 0, 4)
    # The sum may promise the kind of wrap that does not happen.
    flags = k.pick(("", "nuw" if is_signed else "nsw"))
    for distance in k.rng.sample(range(4, 9), 2):
        moved = k.cast(extension, k.proven(k.binary("add", index, distance, flags)), 64)
        k.output(k.load(I32, k.address(base, moved, 4), 4))
