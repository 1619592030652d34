"""Statements in which waves hand data over. Each ends with a barrier, so that the next finds memory settled."""

from collections.abc import Callable

import numpy as np

from corners.accesses import ACCESSED, place_in
from corners.kernel import GENERIC, MAILBOX_BYTES, Kernel
from corners.model import I32, SIGNED, UNSIGNED, Value, integer

FLAG_WORD = MAILBOX_BYTES // 4 - 1
WORKGROUP = 'syncscope("workgroup")'
SCOPES = (WORKGROUP, WORKGROUP, 'syncscope("agent")', "")
BARRIER = (f"fence {WORKGROUP} release", "call void @llvm.amdgcn.s.barrier()", f"fence {WORKGROUP} acquire")
BARRIER_FUNCTION = "define void @barrier() noinline convergent {\n  " + "\n  ".join(BARRIER) + "\n  ret void\n}\n"
COMMUTING_ATOMICS = {"add": "add", "or": "or", "xor": "xor", "umax": "umax", "min": "smin"}


def barrier(k: Kernel) -> None:
    for line in ["call void @barrier()"] if k.chance(0.1) else BARRIER:
        k.text.do(line)


def add_lds_mailbox(k: Kernel) -> None:
    """Unlike the others, it does not start as zeros."""
    mailbox, zeros = k.lds("mailbox", MAILBOX_BYTES), k.constant(integer(32, MAILBOX_BYTES // 4), 0)
    k.when(k.compare("eq", k.id, 0), lambda: k.store(zeros, mailbox, 16))
    barrier(k)
    k.mailboxes.append(mailbox)


def some_mailbox(k: Kernel) -> Value:
    mailbox = k.pick(k.mailboxes)
    return k.in_space(mailbox, GENERIC) if "generic" in k.features and k.chance(0.2) else mailbox


def word(k: Kernel, mailbox: Value, index: int) -> Value:
    return k.address(mailbox, 4 * index, flags="inbounds")


def neighbouring_words(k: Kernel) -> tuple[int, int]:
    """One that is read early, and one that is handed over: near enough to be merged."""
    handed = k.rng.randrange(2, FLAG_WORD - 2)
    return handed + k.pick((-1, -1, 1, 1, 2, -2)), handed


def sender(k: Kernel, send: Callable[[], None]) -> None:
    k.when(k.compare("eq", k.id, k.pick((0, k.lanes - 1, k.lanes - 1, k.rng.randrange(k.lanes)))), send)


def through_barrier(k: Kernel) -> None:
    mailbox, (early, handed), value = some_mailbox(k), neighbouring_words(k), k.operand(32)
    rereads = k.chance(0.3)
    if rereads:
        k.output(k.load(I32, word(k, mailbox, handed), 4))
        barrier(k)
    sender(k, lambda: k.store(value, word(k, mailbox, handed), 4))
    before = k.load(I32, word(k, mailbox, early), 4)
    barrier(k)
    k.output(k.binary("add", before, k.load(I32, word(k, mailbox, handed), 4)))
    barrier(k)


def between_arms(k: Kernel) -> None:
    """The first 64 work-items read and the others write, each on their own side of a branch that no wave splits at."""
    mailbox, (early, handed) = some_mailbox(k), neighbouring_words(k)
    value, place = k.operand(32), word(k, mailbox, handed)

    def write() -> Value:
        k.when(k.compare("eq", k.id, k.lanes - 1), lambda: k.store(value, place, 4))
        barrier(k)
        return value

    def read() -> Value:
        before = k.load(I32, word(k, mailbox, early), 4)
        barrier(k)
        return k.binary("add", before, k.load(I32, place, 4))

    first_id = Value(I32, k.text.let(f"call i32 @llvm.amdgcn.readfirstlane({k.id})"), k.id.bits & np.uint64(64 + 128))
    # The model runs one arm after the other, so it must know beforehand what the last work-item is to write.
    k.write(k.constant(I32, int(value.bits[-1, 0])), place)
    predicate, then, otherwise = k.pick((("ugt", write, read), ("ult", read, write)))
    k.output(k.branch(k.compare(predicate, first_id, 63), then, otherwise))
    barrier(k)


def through_flag(k: Kernel) -> None:
    """A release and an acquire, as orderings of the atomics or as fences beside them."""
    mailbox, (early, handed), value = some_mailbox(k), neighbouring_words(k), k.operand(32)
    flag, scope = word(k, mailbox, FLAG_WORD), k.pick(SCOPES)

    def signal(token: int, ordering: str) -> None:
        if k.chance(0.5):
            k.text.do(f"store atomic i32 {token}, {flag} {scope} {ordering}, align 4")
        else:
            k.text.let(f"atomicrmw xchg {flag}, i32 {token} {scope} {ordering}")

    def send() -> None:
        k.store(value, word(k, mailbox, handed), 4)
        ordering = k.pick(("release", "seq_cst", "monotonic"))
        if ordering == "monotonic":
            k.text.do(f"fence {scope} release")
        signal(1, ordering)

    sender(k, send)
    before = k.load(I32, word(k, mailbox, early), 4)
    wait, done, ordering = k.text.fresh("wait"), k.text.fresh("done"), k.pick(("acquire", "seq_cst", "monotonic"))
    k.text.enter(wait)
    seen = k.text.let(f"load atomic i32, {flag} {scope} {ordering}, align 4")
    k.text.branch(k.text.let(f"icmp eq i32 {seen}, 0"), wait, done)
    k.text.start(done)
    if ordering == "monotonic":
        k.text.do(f"fence {scope} acquire")
    k.output(k.binary("add", before, k.load(I32, word(k, mailbox, handed), 4)))
    barrier(k)
    signal(0, "monotonic")
    barrier(k)


def through_atomics(k: Kernel) -> None:
    """Every work-item adds its part, in an order that does not matter."""
    mailbox, (early, handed), part = some_mailbox(k), neighbouring_words(k), k.operand(32)
    place, operation = word(k, mailbox, handed), k.pick(list(COMMUTING_ATOMICS))
    k.text.let(f"atomicrmw {operation} {place}, {part} {k.pick(SCOPES)} {k.pick(('monotonic', 'acq_rel'))}")
    opcode, total = COMMUTING_ATOMICS[operation], k.read(I32, place, "")
    if opcode in SIGNED:
        number = min(int(total.signed()[0, 0]), int(part.signed().min()))
    else:
        number = int(total.bits[0, 0])
        for lane_part in part.bits[:, 0].tolist():
            number = int(UNSIGNED[opcode](number, lane_part))
    k.write(k.constant(I32, number), place)
    before = k.load(I32, word(k, mailbox, early), 4)
    barrier(k)
    k.output(k.binary("xor", before, k.load(I32, place, 4)))
    barrier(k)


def between_rows(k: Kernel) -> None:
    """Each work-item writes its own row and reads another's."""
    first_row, stride = k.pick(k.shared_rows)
    kind = k.pick(ACCESSED)
    k.store(k.input(kind), *place_in(k, k.address(first_row, k.id, stride, "inbounds"), kind))
    barrier(k)
    other = k.binary("sub", k.constant(I32, k.lanes - 1), k.id) if k.chance(0.7) else k.constant(I32, k.lanes - 1)
    kind = integer(32, k.pick((2, 4, 8)))
    k.output(k.load(kind, *place_in(k, k.address(first_row, other, stride, "inbounds"), kind)))
    barrier(k)


THROUGH_MAILBOX = (through_barrier, between_arms, through_flag, through_atomics)
HANDOVERS = (*THROUGH_MAILBOX, between_rows)
