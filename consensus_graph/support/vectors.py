"""Short vectors for kernels: one cache line of floats, held in registers.

Loops over about ten numbers are too short for the compiler's vectoriser, so the searches for a nearest
centre and a best group spell their vectors out. LLVM maps them to whatever the processor has, with the
same result on all. With BLAS and a plain loop instead, `LandmarkSpectral` on a million rows takes
nearly twice as long.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic as _intrinsic
from numba.extending import models, register_model
from numpy.typing import DTypeLike

from .arrays import Floats

# An intrinsic is called without its first parameter, which type checkers cannot know.
intrinsic: Callable[[Any], Callable[..., Any]] = _intrinsic

LINE_BYTES = 64
SINGLES, DOUBLES = LINE_BYTES // 4, LINE_BYTES // 8


def pack(table: Floats, dtype: DTypeLike, fill: float = 0.0) -> Floats:
    """Cut a table's columns into aligned blocks, of shape (n_blocks, n_rows, width)."""
    width = LINE_BYTES // np.dtype(dtype).itemsize
    n_rows, n_columns = table.shape
    n_blocks = -(-n_columns // width)
    store = np.full((n_blocks * n_rows + 1) * width, fill, dtype)
    skip = -store.ctypes.data % LINE_BYTES // store.itemsize
    packed = store[skip : skip + n_blocks * n_rows * width].reshape(n_blocks, n_rows, width)
    for block in range(n_blocks):
        columns = table[:, block * width : (block + 1) * width]
        packed[block, :, : columns.shape[1]] = columns
    return packed


class Vector(types.Type):
    def __init__(self, dtype: Any) -> None:
        self.dtype = dtype
        scalar = ir.FloatType() if dtype.bitwidth == 32 else ir.DoubleType()
        self.llvm_type = ir.VectorType(scalar, 8 * LINE_BYTES // dtype.bitwidth)
        super().__init__(f"Vector({dtype})")


@register_model(Vector)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, vector: Vector) -> None:
        super().__init__(manager, vector, vector.llvm_type)


def _address(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    array_type, index_type = signature.args[:2]
    data = context.make_array(array_type)(context, builder, args[0]).data
    lines = builder.bitcast(data, Vector(array_type.dtype).llvm_type.as_pointer())
    return builder.gep(lines, [context.cast(builder, args[1], index_type, types.intp)])


def _repeat(builder: Any, scalar: Any, vector: Any) -> Any:
    first = builder.insert_element(vector(ir.Undefined), scalar, ir.IntType(32)(0))
    return builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), vector.count)(None))


@intrinsic
def load(typer: Any, array: Any, line: Any) -> Any:
    """The given line of a contiguous array."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.load(_address(context, builder, signature, args), align=4)

    return Vector(array.dtype)(array, line), emit


@intrinsic
def store(typer: Any, array: Any, line: Any, values: Any) -> Any:
    """Overwrite the given line of a contiguous array."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        builder.store(args[2], _address(context, builder, signature, args), align=4)

    return types.void(array, line, values), emit


@intrinsic
def add(typer: Any, left: Any, right: Any) -> Any:
    """The sum, place by place."""
    return left(left, right), lambda context, builder, signature, args: builder.fadd(*args)


@intrinsic
def times(typer: Any, values: Any, factor: Any) -> Any:
    """Every value multiplied by one number."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        scalar = context.cast(builder, args[1], factor, values.dtype)
        return builder.fmul(args[0], _repeat(builder, scalar, values.llvm_type))

    return values(values, factor), emit


@intrinsic
def peak(typer: Any, values: Any) -> Any:
    """The first largest value, as (position, value). No value may be NaN."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        vector = values.llvm_type
        name = f"llvm.vector.reduce.fmax.v{vector.count}f{values.dtype.bitwidth}"
        reduce = cgutils.get_or_insert_function(
            builder.module, ir.FunctionType(vector.element, [vector]), name
        )
        value = builder.call(reduce, args, fastmath=("nnan",))
        hits = builder.fcmp_ordered("==", args[0], _repeat(builder, value, vector))
        position = builder.cttz(builder.bitcast(hits, ir.IntType(vector.count)), ir.IntType(1)(0))
        return context.make_tuple(
            builder, signature.return_type, [builder.zext(position, ir.IntType(64)), value]
        )

    return types.Tuple([types.int64, values.dtype])(values), emit
