"""Fixed-length vectors for Numba, with NumPy's operators.

They are generic LLVM vectors, so one source becomes AVX2, AVX-512 or NEON. A vector is a value:
it lives in registers. In `vector <op> number`, the number is given to every lane.
"""

import operator
from collections.abc import Callable
from typing import Any, cast

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable
from numpy.typing import NDArray

Lanes = Any
"""The annotation for a vector."""
Word = Any
"""The annotation for a single uint64, which mypy would keep apart from int."""

signed = cast(Callable[[Any], int], types.int64)
"""Any integer as an int64. In Numba, `int` leaves an unsigned one as it is."""

_I32 = ir.IntType(32)


def aligned(count: int, dtype: np.dtype[Any]) -> NDArray[Any]:
    """An uninitialised array that starts on a cache line."""
    raw = np.empty(count * dtype.itemsize + 64, np.uint8)
    start = -raw.ctypes.data % 64
    return raw[start : start + count * dtype.itemsize].view(dtype)


class Vector(types.Type):  # type: ignore[misc]
    def __init__(self, dtype: Any, count: int) -> None:
        self.dtype, self.count = dtype, count
        super().__init__(f"Vector({dtype}, {count})")


@register_model(Vector)
class _VectorModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, vector: Vector) -> None:
        lane = manager.lookup(vector.dtype).get_value_type()
        super().__init__(manager, vector, ir.VectorType(lane, vector.count))


def primitive(typer: Callable[..., Any]) -> Callable[..., Any]:
    """A function written in LLVM IR. `typer` gives its signature and its code generator."""
    return cast(Callable[..., Any], intrinsic(typer))


def shuffle(builder: Any, first: Any, second: Any, lanes: Any) -> Any:
    lanes = list(lanes)
    return builder.shuffle_vector(first, second, ir.VectorType(_I32, len(lanes))(lanes))


def _joined(builder: Any, parts: list[Any]) -> Any:
    while len(parts) > 1:
        pairs, lanes = zip(parts[::2], parts[1::2], strict=True), range(2 * parts[0].type.count)
        parts = [shuffle(builder, first, second, lanes) for first, second in pairs]
    return parts[0]


def _splat(context: Any, builder: Any, value: Any, given: Any, vector: Vector) -> Any:
    if isinstance(given, Vector):
        return value
    empty = context.get_value_type(vector)(None)
    single = builder.insert_element(
        empty, context.cast(builder, value, given, vector.dtype), _I32(0)
    )
    return shuffle(builder, single, empty, [0] * vector.count)


def _compare(builder: Any, symbol: str, a: Any, b: Any, dtype: Any) -> Any:
    if isinstance(dtype, types.Float):
        return builder.fcmp_ordered(symbol, a, b)
    return (builder.icmp_signed if dtype.signed else builder.icmp_unsigned)(symbol, a, b)


def _define(operation: Any, emit: Callable[..., Any], *, compares: bool = False) -> None:
    def typer(a: Any, b: Any) -> Any:
        if isinstance(a, Vector) and (a == b or isinstance(b, types.Number)):
            return Vector(types.boolean, a.count) if compares else a
        return None

    def lower(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        vector, other = signature.args
        second = _splat(context, builder, args[1], other, vector)
        return emit(builder, args[0], second, vector.dtype)

    type_callable(operation)(lambda _: typer)
    lower_builtin(operation, Vector, types.Any)(lower)


def _instruction(name: str) -> Callable[..., Any]:
    def emit(builder: Any, a: Any, b: Any, dtype: Any) -> Any:
        return getattr(builder, "f" * isinstance(dtype, types.Float) + name)(a, b)

    return emit


def _comparison(symbol: str) -> Callable[..., Any]:
    return lambda builder, a, b, dtype: _compare(builder, symbol, a, b, dtype)


def _choice(symbol: str) -> Callable[..., Any]:
    return lambda builder, a, b, dtype: builder.select(_compare(builder, symbol, a, b, dtype), a, b)


def maximum(a: Lanes, b: Lanes) -> Lanes:
    """The greater in each lane."""
    raise TypeError("vectors exist only in compiled code")


def minimum(a: Lanes, b: Lanes) -> Lanes:
    """The lesser in each lane."""
    raise TypeError("vectors exist only in compiled code")


_define(maximum, _choice(">"))
_define(minimum, _choice("<"))
for _operation, _name in (
    (operator.add, "add"),
    (operator.sub, "sub"),
    (operator.mul, "mul"),
    (operator.truediv, "div"),
    (operator.and_, "and_"),
    (operator.or_, "or_"),
    (operator.xor, "xor"),
    (operator.lshift, "shl"),
    (operator.rshift, "lshr"),
):
    _define(_operation, _instruction(_name))
for _operation, _symbol in (
    (operator.gt, ">"),
    (operator.ge, ">="),
    (operator.eq, "=="),
    (operator.ne, "!="),
):
    _define(_operation, _comparison(_symbol), compares=True)


def _address(context: Any, builder: Any, kind: Any, array: Any, index: Any, count: int) -> Any:
    """A pointer to `count` items from a flat index, checked under NUMBA_BOUNDSCHECK."""
    array = context.make_array(kind)(context, builder, array)
    if context.enable_boundscheck:
        for end in (index, builder.add(index, index.type(count - 1))):
            cgutils.do_boundscheck(context, builder, end, array.nitems)
    vector = ir.VectorType(context.get_data_type(kind.dtype), count)
    return builder.bitcast(builder.gep(array.data, [index], inbounds=True), vector.as_pointer())


def _load(context: Any, builder: Any, kind: Any, array: Any, index: Any, count: int) -> Any:
    pointer = _address(context, builder, kind, array, index, count)
    return builder.load(pointer, align=kind.dtype.bitwidth // 8)


def loader(count: int) -> Callable[..., Any]:
    """Makes `load(array, index)`: `count` items from a flat index into a contiguous array."""

    def load_items(_: Any, array: Any, index: Any) -> Any:
        def emit(context: Any, builder: Any, _: Any, args: Any) -> Any:
            return _load(context, builder, array, args[0], args[1], count)

        return Vector(array.dtype, count)(array, types.intp), emit

    return primitive(load_items)


def filler(count: int) -> Callable[..., Any]:
    """Makes `full(like, value)`: `count` lanes of `value`, with the item type of `like`."""

    def fill_lanes(_: Any, like: Any, value: Any) -> Any:
        vector = Vector(like.dtype, count)

        def emit(context: Any, builder: Any, _: Any, args: Any) -> Any:
            return _splat(context, builder, args[1], value, vector)

        return vector(like, value), emit

    return primitive(fill_lanes)


load, full = loader(64), filler(64)


@primitive
def load_tile(_: Any, array: Any, index: Any, odd_row: Any, two_rows: Any) -> Any:
    """Eight rows of eight. Row 1 starts `odd_row` items on, and row 2 `two_rows` items on."""

    def emit(context: Any, builder: Any, _: Any, args: Any) -> Any:
        starts = [args[1], builder.add(args[1], args[2])]
        for _ in range(6):
            starts.append(builder.add(starts[-2], args[3]))
        parts = [_load(context, builder, array, args[0], start, 8) for start in starts]
        return _joined(builder, parts)

    return Vector(array.dtype, 64)(array, types.intp, types.intp, types.intp), emit


LOOKUP_WIDTH = 16
_BYTE_LOOKUPS = (
    ("+avx512bw", "x86.avx512.pshuf.b.512", 64),
    ("+avx2", "x86.avx2.pshuf.b", 32),
    ("+neon", "aarch64.neon.tbl1.v16i8", 16),
)
"""By CPU feature, an instruction and its lanes. LLVM finds these only for some shapes of code."""


@primitive
def look_up(_: Any, table: Any, start: Any, indices: Any) -> Any:
    """For each lane, the byte `table[start + index % LOOKUP_WIDTH]`."""

    def emit(context: Any, builder: Any, _: Any, args: Any) -> Any:
        row = _load(context, builder, table, args[0], args[1], LOOKUP_WIDTH)
        places = builder.and_(args[2], args[2].type([LOOKUP_WIDTH - 1] * indices.count))
        features = context.codegen().magic_tuple()[2].split(",")
        for name, lanes in (each[1:] for each in _BYTE_LOOKUPS if each[0] in features):
            rows = shuffle(builder, row, row, list(range(LOOKUP_WIDTH)) * (lanes // LOOKUP_WIDTH))
            kind = ir.FunctionType(rows.type, [rows.type, rows.type])
            function = cgutils.get_or_insert_function(builder.module, kind, f"llvm.{name}")
            spans = (range(first, first + lanes) for first in range(0, indices.count, lanes))
            parts = (shuffle(builder, places, places, span) for span in spans)
            return _joined(builder, [builder.call(function, [rows, part]) for part in parts])
        found = places
        for lane in map(_I32, range(indices.count)):
            item = builder.extract_element(row, builder.extract_element(places, lane))
            found = builder.insert_element(found, item, lane)
        return found

    return indices(table, types.intp, indices), emit


@primitive
def multiply_high(_: Any, vector: Any, factor: Any) -> Any:
    """The upper half of each lane's product with a number."""

    def emit(context: Any, builder: Any, _: Any, args: Any) -> Any:
        width = vector.dtype.bitwidth
        wide = ir.VectorType(ir.IntType(2 * width), vector.count)
        factors = _splat(context, builder, args[1], factor, vector)
        product = builder.mul(builder.sext(args[0], wide), builder.sext(factors, wide))
        return builder.trunc(builder.lshr(product, wide([width] * vector.count)), args[0].type)

    return vector(vector, factor), emit


@primitive
def transpose_lanes(_: Any, vector: Any) -> Any:
    """Eight rows of eight lanes, with rows and columns swapped."""

    def emit(context: Any, builder: Any, _: Any, args: Any) -> Any:
        return shuffle(builder, args[0], args[0], (lane % 8 * 8 + lane // 8 for lane in range(64)))

    return vector(vector), emit


@primitive
def store(_: Any, array: Any, index: Any, vector: Any) -> Any:
    """Writes a vector at a flat index."""

    def emit(context: Any, builder: Any, _: Any, args: Any) -> Any:
        pointer = _address(context, builder, array, args[0], args[1], vector.count)
        builder.store(args[2], pointer, align=array.dtype.bitwidth // 8)

    return types.none(array, types.intp, Vector(array.dtype, vector.count)), emit


@primitive
def prefetch(_: Any, array: Any, index: Any) -> Any:
    """Starts an item on its way to the cache. It may lie outside the array."""

    def emit(context: Any, builder: Any, _: Any, args: Any) -> Any:
        data = context.make_array(array)(context, builder, args[0]).data
        pointer = builder.bitcast(builder.gep(data, [args[1]]), cgutils.voidptr_t)
        kind = ir.FunctionType(ir.VoidType(), [pointer.type, _I32, _I32, _I32])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(function, [pointer, _I32(0), _I32(3), _I32(1)])

    return types.none(array, types.intp), emit


@primitive
def convert(_: Any, vector: Any, like: Any) -> Any:
    """Lanes with the item type of `like`: as a cast in C gives them. True becomes -1."""
    result = Vector(like.dtype, vector.count)

    def emit(context: Any, builder: Any, _: Any, args: Any) -> Any:
        change = builder.sitofp if isinstance(like.dtype, types.Float) else builder.sext
        if isinstance(vector.dtype, types.Float):
            change = builder.fptosi
        elif getattr(vector.dtype, "bitwidth", 1) > like.dtype.bitwidth:
            change = builder.trunc
        return args[0] if result == vector else change(args[0], context.get_value_type(result))

    return result(vector, like), emit


@primitive
def where(_: Any, condition: Any, if_true: Any, if_false: Any) -> Any:
    def emit(context: Any, builder: Any, _: Any, args: Any) -> Any:
        return builder.select(
            args[0], args[1], _splat(context, builder, args[2], if_false, if_true)
        )

    return if_true(condition, if_true, if_false), emit


@primitive
def bits(_: Any, condition: Any) -> Any:
    """A word with bit i set where lane i is true."""

    def emit(context: Any, builder: Any, _: Any, args: Any) -> Any:
        return builder.zext(builder.bitcast(args[0], ir.IntType(condition.count)), ir.IntType(64))

    return (types.uint64 if condition.count == 64 else types.intp)(condition), emit


def _llvm(builder: Any, name: str, result: Any, vector: Any) -> Any:
    name = f"llvm.{name}.v{vector.type.count}{vector.type.element.intrinsic_name}"
    kind = ir.FunctionType(result, [vector.type])
    return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), [vector])


def _reduction(name: str) -> Callable[..., Any]:
    def across_lanes(_: Any, vector: Any) -> Any:
        def emit(context: Any, builder: Any, _: Any, args: Any) -> Any:
            how = "f" + name[1:] if isinstance(vector.dtype, types.Float) else name
            return _llvm(builder, f"vector.reduce.{how}", args[0].type.element, args[0])

        return vector.dtype(vector), emit

    return primitive(across_lanes)


greatest = _reduction("smax")
least = _reduction("smin")
any_lane = _reduction("or")
total = _reduction("add")


@primitive
def count_bits(_: Any, vector: Any) -> Any:
    """The set bits of a word, or of each lane."""

    def emit(context: Any, builder: Any, _: Any, args: Any) -> Any:
        if not isinstance(vector, Vector):
            return builder.ctpop(args[0])
        return _llvm(builder, "ctpop", args[0].type, args[0])

    return vector(vector), emit


@primitive
def lowest_bit(_: Any, number: Any) -> Any:
    """The place of the lowest set bit of a number that is not 0."""

    def emit(context: Any, builder: Any, _: Any, args: Any) -> Any:
        return builder.cttz(args[0], cgutils.true_bit)

    return types.intp(types.intp), emit


@primitive
def highest_bit(_: Any, number: Any) -> Any:
    """The place of the highest set bit of a number that is not 0."""

    def emit(context: Any, builder: Any, _: Any, args: Any) -> Any:
        return builder.xor(builder.ctlz(args[0], cgutils.true_bit), args[0].type(63))

    return types.intp(types.intp), emit


@primitive
def rolled(_: Any, counter: Any) -> Any:
    """A loop's counter, hidden from the optimiser so that it does not unroll the loop.

    Short loops of varying length gain only more branches to mispredict, and time to compile.
    """

    def emit(context: Any, builder: Any, _: Any, args: Any) -> Any:
        kind = ir.FunctionType(args[0].type, [args[0].type])
        call = builder.asm(kind, "", "=r,0", args, side_effect=False)
        call.attributes.add("readnone")
        return call

    return types.intp(types.intp), emit


@primitive
def stack_words(_: Any, count: Any) -> Any:
    """Room for a constant number of int64s, which lasts until the calling function returns."""

    if not isinstance(count, types.IntegerLiteral):
        return None  # Numba asks again, with the constant

    def emit(context: Any, builder: Any, _: Any, args: Any) -> Any:
        return cgutils.alloca_once(builder, ir.IntType(64), size=count.literal_value)

    return types.CPointer(types.int64)(count), emit


@primitive
def transpose_bits(_: Any, block: Any) -> Any:
    """64 words, with bit j of word i moved to bit i of word j."""

    def emit(context: Any, builder: Any, _: Any, args: Any) -> Any:
        words = args[0]
        # Swap the off-diagonal quarters of the whole, then of each quarter, and so on down.
        for size in (32, 16, 8, 4, 2, 1):
            low = sum(1 << bit for bit in range(64) if not bit & size)
            firsts = [i for i in range(64) if not i & size]
            first = shuffle(builder, words, words, firsts)
            second = shuffle(builder, words, words, [i | size for i in firsts])
            constant = first.type
            moved = builder.xor(builder.lshr(first, constant([size] * 32)), second)
            moved = builder.and_(moved, constant([low] * 32))
            first = builder.xor(first, builder.shl(moved, constant([size] * 32)))
            order = [firsts.index(i & ~size) + (32 if i & size else 0) for i in range(64)]
            words = shuffle(builder, first, builder.xor(second, moved), order)
        return words

    return block(block), emit
