"""A vector type for Numba kernels. This is the only module that touches LLVM.

A vector has a dtype and a number of lanes, and supports arithmetic, bitwise and comparison
operators. A scalar operand is converted to the vector's dtype, and integers wrap. Comparisons give
masks, which are vectors of booleans. LLVM splits or widens vectors to fit the processor, so one
source serves them all. Arrays must be C-contiguous, and are indexed as if flat.
"""

import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import config, types
from numba.core import cgutils
from numba.core.codegen import get_host_cpu_features
from numba.core.errors import TypingError
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable
from numpy.typing import DTypeLike, NDArray

BYTES = 64
"""The width of a vector whose lanes are not given, and the alignment of `aligned_zeros`."""

_FEATURES = set(
    (get_host_cpu_features() if config.CPU_FEATURES is None else config.CPU_FEATURES).split(",")
)
WIDE = "+avx512f" in _FEATURES
"""Whether there are 32 registers of 64 bytes, which decides how much a loop should hold in them."""

BYTE_DOT_LANES = 16 if "+avx512vnni" in _FEATURES else 8 if "+avxvnni" in _FEATURES else 0
"""The lanes that one `dot_bytes` instruction fills, or 0 where the processor has none."""

_I32, _I64 = ir.IntType(32), ir.IntType(64)


def aligned_zeros(shape: tuple[int, ...], dtype: DTypeLike) -> NDArray[Any]:
    """Return zeros that start on a cache line, so that no vector load straddles two."""
    size = np.dtype(dtype).itemsize
    for extent in shape:
        size *= extent
    raw = np.zeros(size + BYTES, np.uint8)
    start = -raw.ctypes.data % BYTES
    return raw[start : start + size].view(dtype).reshape(shape)


class Vector(types.Type):  # type: ignore[misc]
    """The Numba type of `lanes` values of one `dtype`."""

    def __init__(self, dtype: Any, lanes: int) -> None:
        self.dtype, self.lanes = dtype, lanes
        super().__init__(f"Vector({dtype}, {lanes})")


@register_model(Vector)
class _VectorModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, vector: Vector) -> None:
        element = manager.lookup(vector.dtype).get_value_type()
        super().__init__(manager, vector, ir.VectorType(element, vector.lanes))


def _operation(typer: Callable[..., Any]) -> Any:
    return intrinsic(prefer_literal=True)(typer)


def _kind(dtype: Any) -> str:
    """LLVM's letter for a type: float, signed or unsigned."""
    return "f" if isinstance(dtype, types.Float) else "s" if getattr(dtype, "signed", 0) else "u"


def _lanes(lanes: Any, dtype: Any) -> int:
    """Read a `lanes` argument: a constant, a vector to match, or nothing for a full vector."""
    if isinstance(lanes, Vector):
        return lanes.lanes
    if isinstance(lanes, types.IntegerLiteral):
        return int(lanes.literal_value)
    if lanes is None or isinstance(lanes, types.NoneType | types.Omitted):
        return int(8 * BYTES // dtype.bitwidth)
    raise TypingError("lanes must be a constant or a vector")


def _call(builder: Any, name: str, returns: Any, *values: Any) -> Any:
    signature = ir.FunctionType(returns, [value.type for value in values])
    return builder.call(cgutils.get_or_insert_function(builder.module, signature, name), values)


def _overloaded(name: str, value: Any) -> str:
    """The name of an LLVM intrinsic for the type of `value`."""
    if isinstance(value.type, ir.VectorType):
        return f"llvm.{name}.v{value.type.count}{value.type.element.intrinsic_name}"
    return f"llvm.{name}.{value.type.intrinsic_name}"


def _shuffle(builder: Any, value: Any, picks: list[int]) -> Any:
    return builder.shuffle_vector(value, value, ir.VectorType(_I32, len(picks))(picks))


def _as_vector(context: Any, builder: Any, value: Any, given: Any, vector: Vector) -> Any:
    if isinstance(given, Vector):
        return value
    scalar = context.cast(builder, value, given, vector.dtype)
    single = builder.insert_element(ir.VectorType(scalar.type, 1)(None), scalar, _I32(0))
    return _shuffle(builder, single, [0] * vector.lanes)


def _common(*operands: Any) -> Vector | None:
    """The one vector type among `operands`, if all the others are scalars."""
    vectors = {operand for operand in operands if isinstance(operand, Vector)}
    usable = all(isinstance(each, Vector | types.Number | types.Boolean) for each in operands)
    return vectors.pop() if usable and len(vectors) == 1 else None


def _lanewise(emit: Callable[..., Any], skip: int = 0) -> Callable[..., Any]:
    """Code generation for `emit(builder, kind, *vectors)`; scalars after `skip` are broadcast."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        vector = _common(*signature.args[skip:]) or signature.return_type
        operands = [
            _as_vector(context, builder, value, given, vector)
            for value, given in zip(values, signature.args, strict=True)
        ]
        return emit(builder, _kind(vector.dtype), *operands)

    return generate


def _define_operator(symbol: Any, emit: Callable[..., Any], compares: bool = False) -> None:
    def typer(left: Any, right: Any) -> Vector | None:
        vector = _common(left, right)
        return Vector(types.boolean, vector.lanes) if vector and compares else vector

    type_callable(symbol)(lambda context: typer)
    lower_builtin(symbol, Vector, Vector)(_lanewise(emit))
    for scalar in (types.Number, types.Boolean):
        lower_builtin(symbol, Vector, scalar)(_lanewise(emit))
        lower_builtin(symbol, scalar, Vector)(_lanewise(emit))


def _instruction(**by_kind: str) -> Callable[..., Any]:
    return lambda builder, kind, *operands: getattr(builder, by_kind[kind])(*operands)


def _comparison(sign: str) -> Callable[..., Any]:
    methods = {"f": "fcmp_ordered", "s": "icmp_signed", "u": "icmp_unsigned"}
    if sign == "!=":
        methods["f"] = "fcmp_unordered"
    return lambda builder, kind, left, right: getattr(builder, methods[kind])(sign, left, right)


def _define_operators() -> None:
    arithmetic = {
        "add": _instruction(f="fadd", s="add", u="add"),
        "sub": _instruction(f="fsub", s="sub", u="sub"),
        "mul": _instruction(f="fmul", s="mul", u="mul"),
        "truediv": _instruction(f="fdiv"),
        "and": _instruction(s="and_", u="and_"),
        "or": _instruction(s="or_", u="or_"),
        "xor": _instruction(s="xor", u="xor"),
        "lshift": _instruction(s="shl", u="shl"),
        "rshift": _instruction(s="ashr", u="lshr"),
    }
    for name, emit in arithmetic.items():
        _define_operator(getattr(operator, f"__{name}__"), emit)
        _define_operator(getattr(operator, f"__i{name}__"), emit)
    signs = {"lt": "<", "le": "<=", "gt": ">", "ge": ">=", "eq": "==", "ne": "!="}
    for name, sign in signs.items():
        _define_operator(getattr(operator, name), _comparison(sign), compares=True)
    unary: dict[Any, Callable[..., Any]] = {
        operator.neg: _instruction(f="fneg", s="neg", u="neg"),
        operator.invert: _instruction(s="not_", u="not_"),
        abs: _absolute,
    }
    for symbol, emit in unary.items():
        type_callable(symbol)(lambda context: lambda operand: _common(operand))
        lower_builtin(symbol, Vector)(_lanewise(emit))


def _absolute(builder: Any, kind: str, value: Any) -> Any:
    if kind == "f":
        return _call(builder, _overloaded("fabs", value), value.type, value)
    return _call(builder, _overloaded("abs", value), value.type, value, cgutils.false_bit)


_define_operators()


def _address(context: Any, builder: Any, signature: Any, values: Any, vector: Vector) -> Any:
    """A pointer to the vector at a flat index, checked when Numba checks bounds."""
    array = context.make_array(signature.args[0])(context, builder, values[0])
    index = context.cast(builder, values[1], signature.args[1], types.intp)
    if context.enable_boundscheck:
        for end in (index, builder.add(index, index.type(vector.lanes - 1))):
            cgutils.do_boundscheck(context, builder, end, array.nitems)
    pointer = builder.gep(array.data, [index], inbounds=True)
    return builder.bitcast(pointer, context.get_value_type(vector).as_pointer())


def _is_plain(array: Any) -> bool:
    return bool(array.layout == "C" and isinstance(array.dtype, types.Number))


@_operation
def load(typing: Any, array: Any, index: Any, lanes: Any = None) -> Any:
    """The vector that starts at flat `index`. `lanes` is a constant, or a vector to match."""
    vector = Vector(array.dtype, _lanes(lanes, array.dtype))

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        pointer = _address(context, builder, signature, values, vector)
        return builder.load(pointer, align=1, typ=context.get_value_type(vector))

    return (vector(array, index, lanes or types.none), generate) if _is_plain(array) else None


@_operation
def store(typing: Any, array: Any, index: Any, vector: Any) -> Any:
    """Write `vector` from flat `index` on."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        builder.store(values[2], _address(context, builder, signature, values, vector), align=1)

    fits = _is_plain(array) and array.mutable and array.dtype == vector.dtype
    return (types.none(array, index, vector), generate) if fits else None


@_operation
def item(typing: Any, array: Any, index: Any) -> Any:
    """The entry at a flat index. Unlike `array[index]`, it makes no test for a negative one."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        single = Vector(array.dtype, 1)
        pointer = _address(context, builder, signature, values, single)
        entry = builder.load(pointer, align=1, typ=context.get_value_type(single))
        return builder.extract_element(entry, _I32(0))

    return (array.dtype(array, index), generate) if _is_plain(array) else None


@_operation
def gather(typing: Any, array: Any, indices: Any) -> Any:
    """The entries at a vector of flat indices."""
    vector, single = Vector(array.dtype, indices.lanes), Vector(array.dtype, 1)

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        gathered = context.get_value_type(vector)(None)
        for position in map(_I32, range(vector.lanes)):
            place = values[0], builder.extract_element(values[1], position)
            pointer = _address(context, builder, single(array, indices.dtype), place, single)
            entry = builder.load(pointer, align=1, typ=context.get_value_type(single))
            entry = builder.extract_element(entry, _I32(0))
            gathered = builder.insert_element(gathered, entry, position)
        return gathered

    return (vector(array, indices), generate) if _is_plain(array) else None


@_operation
def splat(typing: Any, value: Any, lanes: Any = None) -> Any:
    """A vector of `value`'s type, with `value` in every lane."""
    dtype = types.unliteral(value)
    vector = Vector(dtype, _lanes(lanes, dtype))
    return vector(
        dtype, lanes or types.none
    ), lambda context, builder, signature, values: _as_vector(
        context, builder, values[0], dtype, vector
    )


@_operation
def lane_numbers(typing: Any, like: Any) -> Any:
    """The vector 0, 1, 2, … of `like`'s type."""
    return like(like), lambda context, builder, signature, values: values[0].type(
        [values[0].type.element(position) for position in range(like.lanes)]
    )


@_operation
def lane(typing: Any, vector: Any, position: Any) -> Any:
    """The value in one lane."""
    return vector.dtype(
        vector, types.intp
    ), lambda context, builder, signature, values: builder.extract_element(*values)


@_operation
def convert(typing: Any, vector: Any, dtype: Any) -> Any:
    """Each lane as `dtype`, like `astype`. Floats must lie within an integer target's range."""
    source, target = vector.dtype, dtype.dtype
    result = Vector(target, vector.lanes)
    kinds = _kind(source) + _kind(target)
    grows = getattr(source, "bitwidth", 1) < target.bitwidth
    resize = {"f": ("fptrunc", "fpext"), "s": ("trunc", "sext"), "u": ("trunc", "zext")}
    across = {"fs": "fptosi", "fu": "fptoui", "sf": "sitofp", "uf": "uitofp"}
    method = across.get(kinds) or resize[kinds[0]][grows]
    return result(vector, dtype), lambda context, builder, signature, values: getattr(
        builder, method
    )(values[0], context.get_value_type(result))


@_operation
def reinterpret(typing: Any, vector: Any, dtype: Any) -> Any:
    """The same bits read as `dtype`, like `view`."""
    result = Vector(dtype.dtype, vector.lanes * vector.dtype.bitwidth // dtype.dtype.bitwidth)
    return result(vector, dtype), lambda context, builder, signature, values: builder.bitcast(
        values[0], context.get_value_type(result)
    )


@_operation
def where(typing: Any, mask: Any, chosen: Any, otherwise: Any) -> Any:
    """`chosen` in the lanes of `mask`, `otherwise` elsewhere. Two scalars give `chosen`'s type."""
    vector = _common(chosen, otherwise) or Vector(types.unliteral(chosen), mask.lanes)
    select = _instruction(f="select", s="select", u="select")
    return vector(mask, chosen, otherwise), _lanewise(select, skip=1)


def _pick(sign: str) -> Callable[..., Any]:
    return lambda builder, kind, first, second: builder.select(
        _comparison(sign)(builder, kind, first, second), first, second
    )


def _extreme(sign: str, left: Any, right: Any) -> Any:
    vector = _common(left, right)
    return vector and (vector(left, right), _lanewise(_pick(sign)))


@_operation
def minimum(typing: Any, left: Any, right: Any) -> Any:
    """The smaller of each pair of lanes."""
    return _extreme("<", left, right)


@_operation
def maximum(typing: Any, left: Any, right: Any) -> Any:
    """The larger of each pair of lanes."""
    return _extreme(">", left, right)


@_operation
def multiply_add(typing: Any, left: Any, right: Any, addend: Any) -> Any:
    """`left * right + addend`, in one instruction where the processor has it."""

    def emit(builder: Any, kind: str, first: Any, second: Any, third: Any) -> Any:
        if kind == "f":
            return _call(builder, _overloaded("fmuladd", first), first.type, first, second, third)
        return builder.add(builder.mul(first, second), third)

    vector = _common(left, right, addend)
    return vector and (vector(left, right, addend), _lanewise(emit))


@_operation
def dot_bytes(typing: Any, unsigned: Any, signed: Any, addend: Any) -> Any:
    """`addend` plus, in each int32 lane, the dot product of the four bytes of two int32 lanes.

    Only for processors with `BYTE_DOT_LANES`: elsewhere floats are as fast.
    """

    def emit(builder: Any, kind: str, *operands: Any) -> Any:
        name, parts = f"llvm.x86.avx512.vpdpbusd.{32 * BYTE_DOT_LANES}", []
        for start in range(0, addend.lanes, BYTE_DOT_LANES):
            picks = list(range(start, start + BYTE_DOT_LANES))
            left, right, sums = (_shuffle(builder, operand, picks) for operand in operands)
            parts.append(_call(builder, name, sums.type, sums, left, right))
        while len(parts) > 1:
            both = list(range(2 * parts[0].type.count))
            parts = [
                builder.shuffle_vector(low, high, ir.VectorType(_I32, len(both))(both))
                for low, high in zip(parts[::2], parts[1::2], strict=True)
            ]
        return parts[0]

    return addend(unsigned, signed, addend), _lanewise(emit)


@_operation
def popcount(typing: Any, bits: Any) -> Any:
    """The number of set bits in each lane, or in one integer."""
    return bits(bits), lambda context, builder, signature, values: _call(
        builder, _overloaded("ctpop", values[0]), values[0].type, values[0]
    )


@_operation
def lowest_bit(typing: Any, bits: Any) -> Any:
    """The position of the lowest set bit of a uint64, or 64."""
    return types.int64(types.uint64), lambda context, builder, signature, values: builder.cttz(
        values[0], cgutils.false_bit
    )


@_operation
def to_bits(typing: Any, mask: Any) -> Any:
    """A mask of up to 64 lanes as a uint64, lane 0 in the lowest bit."""
    return types.uint64(mask), lambda context, builder, signature, values: builder.zext(
        builder.bitcast(values[0], ir.IntType(mask.lanes)), _I64
    )


@_operation
def from_bits(typing: Any, bits: Any, lanes: Any) -> Any:
    """The lowest bits of a uint64 as a mask."""
    mask = Vector(types.boolean, _lanes(lanes, types.uint8))
    return mask(types.uint64, lanes), lambda context, builder, signature, values: builder.bitcast(
        builder.trunc(values[0], ir.IntType(mask.lanes)), context.get_value_type(mask)
    )


@_operation
def any_lane(typing: Any, mask: Any) -> Any:
    """Whether a mask is set in any lane."""
    word = ir.IntType(mask.lanes)
    return types.boolean(mask), lambda context, builder, signature, values: builder.icmp_unsigned(
        "!=", builder.bitcast(values[0], word), word(0)
    )


def _reduction(vector: Vector, combine: Callable[..., Any]) -> Any:
    """Fold halves together, so that floats are summed in one order on every processor."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        value, lanes = values[0], vector.lanes
        while lanes := lanes // 2:
            halves = [_shuffle(builder, value, list(range(at, at + lanes))) for at in (0, lanes)]
            value = combine(builder, _kind(vector.dtype), *halves)
        return builder.extract_element(value, _I32(0))

    return vector.dtype(vector), generate


@_operation
def total(typing: Any, vector: Any) -> Any:
    """The sum of the lanes, in the vector's own dtype."""
    return _reduction(vector, _instruction(f="fadd", s="add", u="add"))


@_operation
def smallest(typing: Any, vector: Any) -> Any:
    """The least lane."""
    return _reduction(vector, _pick("<"))


@_operation
def largest(typing: Any, vector: Any) -> Any:
    """The greatest lane."""
    return _reduction(vector, _pick(">"))
