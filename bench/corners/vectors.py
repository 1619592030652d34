"""Statements about vectors: poison elements, and indices that are out of range under a guard."""

from corners.arithmetic import step
from corners.kernel import Kernel
from corners.model import I32, Value, integer


def wild_index(k: Kernel, count: int) -> tuple[Value, Value]:
    """An index that is often just past the end, and the condition that it is not."""
    index = k.operand(k.pick((32, 32, 32, 8, 64)))
    if k.chance(0.4):
        index = k.binary("and", index, (2 << (count - 1).bit_length()) - 1)
    elif k.chance(0.8):
        index = k.binary("umin", index, count + k.pick((0, 0, 1, 3)))
    return index, k.compare("ult", index, count)


def indexed(k: Kernel) -> None:
    """Out of range, the result is poison, but every other value must come through unharmed."""
    width = k.pick((8, 16, 32, 32, 32, 64))
    count = k.pick([count for count in (2, 3, 4, 5, 8, 12, 16, 16, 32) if count * width <= 512])
    vector, element = k.input(integer(width, count)), k.operand(width)
    index, is_inside = wild_index(k, count)
    other = vector if k.chance(0.6) else element
    value = k.insert(vector, element, index) if other is vector else k.extract(vector, index)
    if k.chance(0.7):
        k.output(k.proven(k.select(is_inside, value, other)))
    else:
        k.output(k.proven(k.branch(is_inside, lambda: value, lambda: other)))


def poison_element(k: Kernel) -> None:
    """Elements that share a register with a poison one keep their values."""
    width, count = k.pick((8, 16)), k.pick((2, 2, 3, 4, 4, 8))
    kind, lost = integer(width, count), k.rng.randrange(count)
    lost_index, draw = k.constant(I32, lost), k.rng.random()
    if draw < 0.3:
        picks = [None if at == lost else k.rng.randrange(2 * count) for at in range(count)]
        vector = k.shuffle(k.input(kind), k.input(kind), picks)
    elif draw < 0.6:
        numbers = [None if at == lost else k.number(width) for at in range(count)]
        vector = k.binary(k.pick(("add", "and", "or", "xor", "mul")), k.input(kind), k.constants(width, numbers))
    elif draw < 0.8:
        amounts = [width if at == lost else k.rng.randrange(width) for at in range(count)]
        vector = k.binary(k.pick(("shl", "lshr", "ashr")), k.input(kind), k.constants(width, amounts))
    else:
        overflown = k.binary(k.pick(("add", "mul")), k.operand(width), k.operand(width), k.pick(("nsw", "nuw")))
        vector = k.insert(k.input(kind), overflown, lost_index)
    if k.chance(0.5):
        vector = step(k, vector, [vector])

    element, draw = integer(vector.type.width), k.rng.random()
    if draw < 0.3:
        k.output(k.proven(k.extract(vector, k.constant(I32, (lost + k.rng.randrange(1, count)) % count))))
    elif draw < 0.5 and element.width in (8, 16):
        place, align = k.result_place(vector.type.size)
        k.store(vector, place, align)
        k.store(k.constant(element, 1), k.address(place, lost * element.size), element.size)
    else:
        if draw < 0.7:
            vector = Value(vector.type, k.text.let(f"freeze {vector}"), vector.bits, vector.poison)
        k.output(k.proven(k.insert(vector, k.operand(element.width), lost_index)))
