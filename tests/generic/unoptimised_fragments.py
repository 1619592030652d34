"""Draws fragments for the rules of `propagate`: what a front end makes of booleans, pointers and simple choices."""

from fragments import PREDICATES, TYPES, Fragment


class UnoptimisedFragment(Fragment):
    def roots(self):
        shapes = [self.extreme, self.magnitude, self.vector_choice, self.bytes_again, self.undone, self.offsets]
        shapes += [self.in_frame, self.same_high, self.shifted_sum, self.constant_index, self.power_of_two, self.masks]
        return [self.arithmetic] * 6 + shapes

    def pass_for(self, root):
        return "propagate"

    def plain(self, opcode, *sources, dwords=1):
        return self.emit(f"{opcode}.{TYPES[dwords]}", dwords, *sources, fields="")

    def compare(self, x, y, dwords=1, predicates=PREDICATES):
        return self.emit(f"icmp.{self.draw.choice(predicates)}.{TYPES[dwords]}", 0, x, y)

    def with_outcome(self, condition, *values):
        """Another reader of the comparison must see the outcome that the choice followed."""
        return [*values, condition] if self.chance(0.3) else list(values)

    def extreme(self):
        x, y = self.leaf(1), self.other(1, 1)
        condition = self.compare(x, y)
        return self.with_outcome(condition, self.plain("select", condition, *self.draw.sample([x, y], 2)))

    def magnitude(self):
        x = self.leaf(1)
        condition, negation = self.compare(x, self.draw.choice(["0", "0", "1"])), self.emit("sub.i32", 1, "0", x)
        return self.with_outcome(condition, self.plain("select", condition, *self.draw.sample([x, negation], 2)))

    def vector_choice(self):
        x, y, mask = (
            self.leaf(1),
            self.leaf(1),
            self.plain("select", self.boolean(0), *self.draw.sample(["-1", "0"], 2)),
        )
        if self.chance(0.5):
            return [self.plain("xor", self.plain("and", self.plain("xor", x, y), mask), y)]
        return [self.emit("or.i32", 1, self.plain("and", x, mask), self.plain("and", y, self.plain("xor", mask, "-1")))]

    def bytes_again(self):
        x, first, bits = self.argument(1), self.draw.choice([0, 0, 8, 16]), self.draw.choice([8, 16])
        bits = min(bits, (32 - first) // 2)
        lower, upper = (self.plain("extract_u", x, str(at), str(bits)) for at in (first, first + bits))
        return [self.emit("or.i32", 1, lower, self.emit("shl.i32", 1, upper, str(self.draw.choice([bits, bits, 9]))))]

    def undone(self):
        dwords = self.draw.choice([1, 2])
        x, y = self.leaf(dwords), self.leaf(dwords)
        for opcode in self.draw.choice([("add", "sub"), ("sub", "add"), ("xor", "xor")]):
            x = self.emit(f"{opcode}.{TYPES[dwords]}", dwords, x, y)
        return [x]

    def offsets(self):
        dwords = self.draw.choice([1, 2])
        base = self.leaf(dwords)
        x = self.emit(f"add.{TYPES[dwords]}", dwords, base, self.constant(dwords))
        y = self.emit(f"add.{TYPES[dwords]}", dwords, self.draw.choice([base, x]), self.constant(dwords))
        return [self.compare(x, y, dwords) if self.chance(0.5) else self.emit(f"sub.{TYPES[dwords]}", dwords, x, y)]

    def in_frame(self):
        high = self.argument(1)
        x, y = (self.emit("pack", 2, f"frame0+{self.draw.choice([0, 8, 64, 68])}", high) for _ in range(2))
        stepped = self.emit("add.i64", 2, x, f"{self.draw.choice([4, -8, 64, 1 << 32])}:2")
        return [self.draw.choice([stepped, self.emit("sub.i64", 2, x, y), self.compare(x, y, 2)])]

    def same_high(self):
        high = self.leaf(1)
        x, y = (self.emit("pack", 2, self.leaf(1), high) for _ in range(2))
        return [self.compare(x, y, 2) if self.chance(0.5) else self.plain("select", self.boolean(0), x, y, dwords=2)]

    def shifted_sum(self):
        x = self.plain("and", self.argument(1), self.draw.choice(["0x3fe", "0xfe0", "0xffffffe0"]))
        return [self.emit("lshr.i32", 1, self.emit("add.i32", 1, x, self.draw.choice(["1", "33", "256"])), "5")]

    def constant_index(self):
        whole, index = self.emit("pack", 3, *(self.leaf(1) for _ in range(3))), str(self.draw.randrange(4))
        if self.chance(0.5):
            return [self.plain("extract_dynamic", whole, index, "1")]
        return [self.emit("insert_dynamic.i32", 3, whole, index, "0", self.leaf(1))]

    def power_of_two(self):
        opcode = self.draw.choice(["udiv", "urem", "sdiv", "srem"])
        return [self.emit(f"{opcode}.i32", 1, self.leaf(1), self.draw.choice(["1", "4", "0x80000000"]))]

    def masks(self):
        x = self.argument(1)
        both = self.emit(
            "or.i32", 1, *(self.plain("and", self.draw.choice([x, self.leaf(1)]), self.constant(1)) for _ in "ab")
        )
        return [self.plain("and", both, self.constant(1)) if self.chance(0.5) else both]
