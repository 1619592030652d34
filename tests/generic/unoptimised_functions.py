"""Draws kernels as a front end leaves them: with variables in memory, calls, tests on top of loops, and flags."""

from random_functions import ARRAY_DWORDS, PREDICATES, Kernel

VARIABLES = 6
PRIVATE = "space=private align-log2=2"
HINTS = (
    "",
    "",
    "unroll=asked",
    "unroll=never",
    "unroll=only-fully",
    *(f"unroll=asked unroll-count={n}" for n in (2, 3, 4)),
)

LIBRARY = """
function @add_into
  parameter dwords=2
  parameter
  result
entry:
  %pointer:2 = argument.0
  %x = argument.1
  %old = load.i32 %pointer :: space=flat align-log2=2
  %new = add.i32 %old, %x
  store.i32 %pointer, %new :: space=flat align-log2=2
  return %old

function @first_bit
  parameter
  result
  frame bytes=4
entry:
  %x = argument.0
  %id = input.workitem-id-x.i32
  store.i32 frame0, 0 :: space=private align-log2=2
  jump test
test:
  %i = load.i32 frame0 :: space=private align-log2=2
  %more:0 = icmp.ult.i32 %i, 3
  branch %more, body, none
body:
  %rest = lshr.i32 %x, %i
  %bit = and.i32 %rest, 1
  %next = add.i32 %i, 1
  store.i32 frame0, %next :: space=private align-log2=2
  %found:0 = icmp.ne.i32 %bit, 0
  branch %found, some, test
some:
  return %i
none:
  return %id

function @both
  parameter dwords=2
  parameter
  result
  signature
    parameter
    result
  signature
    parameter dwords=2
    parameter
    result
entry:
  %pointer:2 = argument.0
  %x = argument.1
  %bit = call @first_bit:2, %x
  %old = call @add_into:2, %pointer, %bit :: control=1
  return %old
"""
SIGNATURES = "  signature\n    parameter\n    result\n  signature\n    parameter dwords=2\n    parameter\n    result\n"


class UnoptimisedKernel(Kernel):
    library = LIBRARY

    def text(self):
        head, body = super().text().split("entry:\n", 1)
        return head + "  frame bytes=4\n" * VARIABLES + SIGNATURES + "entry:\n" + body

    def begin(self):
        super().begin()
        self.variables = [f"frame{len(ARRAY_DWORDS) + at}" for at in range(VARIABLES)]
        for variable in self.variables:
            self.write(variable, self.draw.choice([0, 1, self.pick()]))

    def write(self, variable, value):
        self.emit("store.i32", variable, value, dwords=None, fields=PRIVATE)

    def read(self, variable):
        return self.emit("load.i32", variable, fields=PRIVATE)

    def statements(self, count, depth):
        kinds = [
            self.assign,
            self.assign,
            self.use,
            self.use,
            self.choose_variable,
            self.call,
            self.reload,
            self.step_flat,
        ]
        nested = [self.while_loop, self.while_loop, self.flag, self.both_conditions, self.load_for_one_arm] * (
            depth < 2
        )
        for _ in range(count):
            if self.draw.random() < 0.35:
                super().statements(1, depth)
            elif (kind := self.draw.choice(kinds + nested)) in nested:
                kind(depth)
            else:
                kind()

    def assign(self):
        variable = self.draw.choice(self.variables)
        if self.draw.random() < 0.8:
            self.write(variable, self.draw.choice([self.pick(), self.pick(), self.constant()]))
            return
        type_name, offset = self.draw.choice([("i8", 0), ("i8", 1), ("i8", 3), ("i16", 0), ("i16", 2)])
        self.emit(f"store.{type_name}", variable, self.pick(), dwords=None, fields=f"space=private offset={offset}")

    def use(self):
        self.safe.append(self.read(self.draw.choice(self.variables)))
        self.observe(self.safe[-1])

    def choose_variable(self):
        address = self.emit("select.i32", self.condition(), *self.draw.choices(self.variables, k=2))
        if self.draw.random() < 0.4:
            self.write(address, self.pick())
        self.observe(self.read(address))

    def flat_pointer(self, words=1):
        """To so many dwords."""
        space = self.draw.choice(["private", "private", "local"])
        base = 64 if space == "local" else self.draw.choice([f"frame{words // 4}"] + self.variables * (words == 1))
        return self.emit("pack", base, self.emit(f"aperture.{space}.i32"), dwords=2)

    def step_flat(self):
        pointer = self.emit("select.i64", self.condition(), self.flat_pointer(4), self.flat_pointer(4), dwords=2)
        step = self.widen(self.draw.choice([4, self.emit("and.i32", self.pick(), 12)]), False)
        address = self.emit("add.i64", pointer, step, dwords=2, fields="nsw steps-pointer")
        if self.draw.random() < 0.5:
            self.emit("store.i32", address, self.pick(), dwords=None, fields="space=flat align-log2=2")
        else:
            self.observe(self.emit("load.i32", address, fields="space=flat align-log2=2"))

    def call(self):
        callee = self.draw.choice(["first_bit", "add_into", "both"])
        if callee == "first_bit":
            self.safe.append(self.emit("call", "@first_bit:2", self.pick()))
        else:
            self.safe.append(self.emit("call", f"@{callee}:2", self.flat_pointer(), self.pick(), fields="control=1"))
        self.observe(self.safe[-1])

    def reload(self):
        """The same few places again and again, also from a loop."""
        number = self.draw.choice(list(self.buffers))
        place = self.draw.choice([(self.buffers[number], f"space=global object={number}"), (0, "space=local")])
        for _ in range(self.draw.randint(1, 3)):
            self.access(*place, self.draw.choice([0, 0, 4]), self.draw.choice([4, 4, 4, 2]), self.draw.random() < 0.4)

    def load_for_one_arm(self, depth):
        value = self.emit("load.i32", 0, fields="space=local align-log2=2")
        if self.draw.random() < 0.4:
            self.reload()
        self.diamond(self.condition(), lambda: self.observe(value), self.assign)

    def flag(self, depth):
        variable = self.draw.choice(self.variables)

        def arm():
            self.statements(self.draw.randrange(2), depth + 1)
            self.write(variable, self.draw.choice([0, 1, 2, self.pick()]))

        self.diamond(self.condition(), arm, arm)
        test = self.emit(f"icmp.{self.draw.choice(PREDICATES)}.i32", self.read(variable), 1, dwords=0)
        self.diamond(test, self.use, self.assign)

    def both_conditions(self, depth):
        second, body, after = (self.fresh(stem) for stem in ("second", "body", "after"))
        for label in (second, body):
            self.emit("branch", self.condition(), *self.draw.sample([label, after], 2), dwords=None)
            self.start_block(label)
            if self.draw.random() < 0.3:
                self.assign()
        self.within(lambda: self.statements(1, depth + 1))
        self.emit("jump", after, dwords=None)
        self.start_block(after)

    def counting(self):
        """The first value, an update, and a comparison that ends the loop after at most a dozen trips."""
        if self.draw.random() < 0.15:
            return self.draw.choice([(1, ("shl.i32", 1), "slt", 20), (40, ("lshr.i32", 1), "ugt", 0)])
        step, trips = self.draw.choice([1, 1, 3, -1, -2]), self.draw.randrange(9)
        start = self.draw.choice([0, 0, 50, -7, 0x7FFFFF00, self.emit("ashr.i32", self.pick(), 8)])
        span = (
            step * trips
            if self.draw.random() < 0.6
            else self.emit("mul.i32", self.emit("and.i32", self.pick(), 7), step)
        )
        relations = ["ne", "slt", "sle"] if step > 0 else ["ne", "sgt", "sge"]
        relations += [relation.replace("s", "u") for relation in relations] * (start == 50)
        return start, ("add.i32", step), self.draw.choice(relations), self.emit("add.i32", start, span, fields="nsw")

    def while_loop(self, depth):
        start, (opcode, operand), relation, bound = self.counting()
        header, body, latch, after = (self.fresh(stem) for stem in ("while", "body", "latch", "after"))
        before, counter, stepped = self.block, self.fresh("%v"), self.fresh("%v")
        self.emit("jump", header, dwords=None)
        self.start_block(header)
        self.lines[-1] += f" {self.draw.choice(HINTS)}".rstrip()
        self.lines.append(f"  {counter} = phi {before} {start}, {latch} {stepped}")
        goes_on = self.emit(f"icmp.{relation}.i32", counter, bound, dwords=0)
        if self.draw.random() < 0.15:
            goes_on = self.emit("and.i1", goes_on, self.condition(), dwords=0)
        self.emit("branch", goes_on, body, after, dwords=None)
        self.start_block(body)
        self.safe.append(counter)

        def trip():
            self.emit(
                "store.i32", self.own_results, counter, dwords=None, fields="space=global object=4 volatile offset=4000"
            )
            self.statements(self.draw.randint(1, 2), depth + 1)
            if self.draw.random() < 0.3:
                rest = self.fresh("rest")
                self.emit("branch", self.condition(), rest, self.draw.choice([after, latch]), dwords=None)
                self.start_block(rest)
                self.assign()

        self.within(trip)
        self.emit("jump", latch, dwords=None)
        self.start_block(latch)
        self.lines.append(f"  {stepped} = {opcode} {counter}, {operand}" + " :: nsw" * (opcode == "add.i32"))
        self.emit("jump", header, dwords=None)
        self.start_block(after)
        self.observe(counter)
