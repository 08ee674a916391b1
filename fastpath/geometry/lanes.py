"""Write LLVM vector code as ordinary arithmetic.

numba vectorises one loop at a time, and cannot keep a tile of totals in registers. The code here
runs while a kernel compiles: `a - b` on `Lanes` subtracts nothing, but emits a subtraction.
LLVM splits vectors that are too wide for the processor, so any width is correct anywhere.
"""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba.core import cgutils

FLOAT32, FLOAT64 = ir.FloatType(), ir.DoubleType()
INT16, INT32, INT64 = ir.IntType(16), ir.IntType(32), ir.IntType(64)


def bits_in(element: Any) -> int:
    return 32 if element == FLOAT32 else 64 if element == FLOAT64 else element.width


def _operator(for_floats: str | None, for_integers: str | None) -> Any:
    def emit(self: Lanes, other: Lanes | float) -> Lanes:
        instruction = getattr(self.builder, str(for_floats if self.is_float else for_integers))
        return self.holding(instruction(self.value, self.like(other).value))

    return emit


def _comparison(sign: str) -> Any:
    def emit(self: Lanes, other: Lanes | float) -> Lanes:
        compare = self.builder.fcmp_ordered if self.is_float else self.builder.icmp_signed
        return self.holding(compare(sign, self.value, self.like(other).value))

    return emit


class Lanes:
    """A vector of numbers or flags. A comparison with NaN is false."""

    def __init__(self, builder: Any, value: Any) -> None:
        self.builder, self.value = builder, value
        self.element, self.count = value.type.element, value.type.count
        self.is_float = self.element in (FLOAT32, FLOAT64)

    @staticmethod
    def repeat(builder: Any, scalar: Any, count: int) -> Lanes:
        empty = ir.Constant(ir.VectorType(scalar.type, 1), None)
        return Lanes(builder, builder.insert_element(empty, scalar, INT32(0))).pick([0] * count)

    @staticmethod
    def load(builder: Any, address: Any, element: Any, count: int) -> Lanes:
        pointer = builder.bitcast(address, ir.VectorType(element, count).as_pointer())
        return Lanes(builder, builder.load(pointer, align=1))

    @staticmethod
    def gather(builder: Any, addresses: list[Any]) -> Lanes:
        numbers = [builder.load(address) for address in addresses]
        value = ir.Constant(ir.VectorType(numbers[0].type, len(numbers)), None)
        for lane, number in enumerate(numbers):
            value = builder.insert_element(value, number, INT32(lane))
        return Lanes(builder, value)

    def store(self, address: Any) -> None:
        pointer = self.builder.bitcast(address, self.value.type.as_pointer())
        self.builder.store(self.value, pointer, align=1)

    def holding(self, value: Any) -> Lanes:
        return Lanes(self.builder, value)

    def like(self, other: Any) -> Lanes:
        """A Python number, or a scalar of the compiled code, in each of as many lanes."""
        if isinstance(other, Lanes):
            return other
        if isinstance(other, ir.Value):
            return Lanes.repeat(self.builder, other, self.count).to(self.element)
        return self.holding(ir.Constant(self.value.type, [other] * self.count))

    __add__, __sub__ = _operator("fadd", "add"), _operator("fsub", "sub")
    __mul__, __truediv__ = _operator("fmul", "mul"), _operator("fdiv", None)
    __and__, __or__ = _operator(None, "and_"), _operator(None, "or_")
    __lshift__, __rshift__ = _operator(None, "shl"), _operator(None, "lshr")
    __lt__, __gt__ = _comparison("<"), _comparison(">")

    def __invert__(self) -> Lanes:
        return self.holding(self.builder.xor(self.value, self.like(1).value))

    def __abs__(self) -> Lanes:
        return self._call("fabs")

    def sqrt(self) -> Lanes:
        return self._call("sqrt")

    def times_plus(self, factor: Any, addend: Any) -> Lanes:
        """self × factor + addend, in one instruction where the processor has it."""
        return self._call("fmuladd", factor, addend)

    def where(self, flags: Lanes, otherwise: Any) -> Lanes:
        return self.holding(
            self.builder.select(flags.value, self.value, self.like(otherwise).value)
        )

    def pick(self, lanes: Any, then: Lanes | None = None) -> Lanes:
        """Some lanes by number, counting on into a second vector if there is one."""
        order = ir.Constant(ir.VectorType(INT32, len(lanes)), list(lanes))
        return self.holding(self.builder.shuffle_vector(self.value, (then or self).value, order))

    def to(self, element: Any) -> Lanes:
        """The same numbers in another type."""
        if element == self.element:
            return self
        if self.is_float:
            convert = self.builder.fpext if element == FLOAT64 else self.builder.fptrunc
        else:
            convert = self.builder.sext if isinstance(element, ir.IntType) else self.builder.sitofp
        return self.holding(convert(self.value, ir.VectorType(element, self.count)))

    def view(self, element: Any) -> Lanes:
        """The same bits as another type."""
        count = self.count * bits_in(self.element) // bits_in(element)
        return self.holding(self.builder.bitcast(self.value, ir.VectorType(element, count)))

    def reduce(self, combine: Callable[[Lanes, Lanes], Lanes]) -> Lanes:
        """All the lanes combined into one."""
        if self.count == 1:
            return self
        half = self.count // 2
        return combine(self.pick(range(half)), self.pick(range(half, self.count))).reduce(combine)

    def first(self) -> Any:
        return self.builder.extract_element(self.value, INT32(0))

    def as_mask(self) -> Any:
        """Flags as the bits of one integer, lane 0 lowest."""
        return self.builder.zext(self.builder.bitcast(self.value, ir.IntType(self.count)), INT64)

    def any(self) -> Any:
        return self.builder.icmp_unsigned("!=", self.as_mask(), INT64(0))

    def _call(self, name: str, *others: Any) -> Lanes:
        values = [self.like(operand).value for operand in (self, *others)]
        signature = ir.FunctionType(self.value.type, [value.type for value in values])
        full_name = f"llvm.{name}.v{self.count}f{bits_in(self.element)}"
        function = cgutils.get_or_insert_function(self.builder.module, signature, full_name)
        return self.holding(self.builder.call(function, values))


def zeros(builder: Any, element: Any, count: int) -> Lanes:
    return Lanes(builder, ir.Constant(ir.VectorType(element, count), None))


def lesser(builder: Any, a: Any, b: Any) -> Any:
    return builder.select(builder.icmp_signed("<", a, b), a, b)


def fold(
    totals: list[Lanes], start: Any, stop: Any, step: int, update: Callable[..., list[Lanes]]
) -> list[Lanes]:
    """Emit `for at in range(start, stop, step): totals = update(totals, at)`."""
    builder = totals[0].builder
    before, loop, after = builder.block, builder.append_basic_block(), builder.append_basic_block()
    builder.cbranch(builder.icmp_signed("<", start, stop), loop, after)

    builder.position_at_end(loop)
    initial = [start, *(total.value for total in totals)]
    at, *running = current = [builder.phi(value.type) for value in initial]
    updated = update([Lanes(builder, value) for value in running], at)
    following = [builder.add(at, INT64(step)), *(total.value for total in updated)]
    last = builder.block
    _keep_rolled(builder.cbranch(builder.icmp_signed("<", following[0], stop), loop, after))

    builder.position_at_end(after)
    final = [builder.phi(value.type) for value in initial]
    for phis in (current, final):
        for phi, first, later in zip(phis, initial, following):
            phi.add_incoming(first, before)
            phi.add_incoming(later, last)
    return [Lanes(builder, value) for value in final[1:]]


def _keep_rolled(branch: Any) -> None:
    """These loops are unrolled already. Unrolling them further only spills registers."""
    module = branch.module
    hint = module.add_metadata(["llvm.loop.unroll.disable"])
    loop = module.add_metadata([f"loop {len(module.metadata)}", hint])
    loop.operands = (loop, hint)  # LLVM knows a loop's hints by a node that starts with itself
    branch.set_metadata("llvm.loop", loop)
