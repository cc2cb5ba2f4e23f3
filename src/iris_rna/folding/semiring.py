"""The arithmetic of the recursions, chosen by dtype when they compile.

int32 is min-plus over energies in 0.01 kcal/mol; float64 is sum-product over Boltzmann
weights. `plus` and `times` take single values or `Lanes`: 32 values in SIMD registers.
"""

from typing import Any

from llvmlite import ir
from numba import extending, types
from numba.core import cgutils
from numba.extending import models, overload, register_model

from iris_rna.runtime.jit import Decorator

WIDTH, QUARTER = 32, 8
IMPOSSIBLE = 100_000_000  # the min-plus zero; twenty of them still fit an int32
LEVEL_STEP = 128
INDEX = ir.IntType(32)

# Callers leave out the `typing` argument, which Numba's annotations do not express.
intrinsic: Decorator = extending.intrinsic


class Lanes(types.Type):
    def __init__(self, dtype: Any, width: int = WIDTH) -> None:
        self.dtype, self.width = dtype, width
        super().__init__(f"Lanes({dtype}, {width})")


@register_model(Lanes)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, lanes: Lanes) -> None:
        element = manager.lookup(lanes.dtype).get_value_type()
        super().__init__(manager, lanes, ir.VectorType(element, lanes.width))


def _element(value: Any) -> Any:
    is_float = isinstance(getattr(value, "dtype", value), types.Float)
    return types.float64 if is_float else types.int32


def _pick(builder: Any, vector: Any, lanes: Any) -> Any:
    order = list(lanes)
    return builder.shuffle_vector(vector, vector, ir.VectorType(INDEX, len(order))(order))


def _convert(context: Any, builder: Any, value: Any, given: Any, wanted: Any) -> Any:
    if isinstance(given, Lanes):
        return value
    value = context.cast(builder, value, given, _element(wanted))
    if not isinstance(wanted, Lanes):
        return value
    first = builder.insert_element(context.get_value_type(wanted)(None), value, INDEX(0))
    return _pick(builder, first, [0] * wanted.width)


def _emit_plus(builder: Any, element: Any, a: Any, b: Any) -> Any:
    if element == types.float64:
        return builder.fadd(a, b, flags=["contract"])
    return builder.select(builder.icmp_signed("<", a, b), a, b)


def _emit_times(builder: Any, element: Any, a: Any, b: Any) -> Any:
    if element == types.float64:
        return builder.fmul(a, b, flags=["contract"])
    return builder.add(a, b)


def _binary(emit: Any, a: Any, b: Any) -> Any:
    result = next((side for side in (a, b) if isinstance(side, Lanes)), _element(a))

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        x = _convert(context, builder, values[0], a, result)
        y = _convert(context, builder, values[1], b, result)
        return emit(builder, _element(result), x, y)

    return result(a, b), generate


@intrinsic
def plus(typing: Any, a: Any, b: Any) -> Any:
    return _binary(_emit_plus, a, b)


@intrinsic
def times(typing: Any, a: Any, b: Any) -> Any:
    return _binary(_emit_times, a, b)


@intrinsic
def total(typing: Any, lanes: Any) -> Any:
    """`plus` over the lanes."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        vector, half = values[0], lanes.width // 2
        while half:
            low = _pick(builder, vector, range(half))
            high = _pick(builder, vector, range(half, 2 * half))
            vector, half = _emit_plus(builder, lanes.dtype, low, high), half // 2
        return builder.extract_element(vector, INDEX(0))

    return lanes.dtype(lanes), generate


@intrinsic
def spread(typing: Any, value: Any) -> Any:
    """`value` in every lane."""
    result = Lanes(_element(value))

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return _convert(context, builder, values[0], value, result)

    return result(value), generate


def _address(context: Any, builder: Any, table: Any, values: Any, lanes: Lanes) -> Any:
    array = context.make_array(table)(context, builder, values[0])
    first = cgutils.get_item_pointer(context, builder, table, array, list(values[1:3]))
    return builder.bitcast(first, context.get_value_type(lanes).as_pointer())


def _loading(table: Any, width: int) -> Any:
    lanes = Lanes(table.dtype, width)

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.load(_address(context, builder, table, values, lanes), align=4)

    return lanes(table, types.intp, types.intp), generate


@intrinsic
def load(typing: Any, table: Any, row: Any, column: Any) -> Any:
    """table[row, column : column + WIDTH]"""
    return _loading(table, WIDTH)


@intrinsic
def load_quarter(typing: Any, table: Any, row: Any, column: Any) -> Any:
    """table[row, column : column + QUARTER]"""
    return _loading(table, QUARTER)


@intrinsic
def store(typing: Any, table: Any, row: Any, column: Any, lanes: Any) -> Any:
    """table[row, column : column + WIDTH] = lanes"""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        builder.store(values[3], _address(context, builder, table, values, lanes), align=4)

    return types.void(table, types.intp, types.intp, lanes), generate


@intrinsic
def _float_from_bits(typing: Any, bits: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.bitcast(values[0], ir.DoubleType())

    return types.float64(types.int64), generate


def scaled(value: Any, exponent: Any) -> Any:
    """A weight times 2**exponent. Energies cannot overflow, so they pass unchanged."""


@overload(scaled, strict=False)
def _scaled(value: Any, exponent: Any) -> Any:
    if _element(value) == types.int32:
        return lambda value, exponent: value
    return lambda value, exponent: times(
        value, _float_from_bits((min(max(exponent, -1023), 1023) + 1023) << 52)
    )


def excess(value: Any) -> Any:
    """The power of two to take out of a weight that has grown large; else 0."""


@overload(excess, strict=False)
def _excess(value: Any) -> Any:
    if _element(value) == types.int32:
        return lambda value: 0
    return lambda value: LEVEL_STEP if value > 2.0**LEVEL_STEP else 0
