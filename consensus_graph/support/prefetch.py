"""Ask the processor for memory before it is needed. numba has no function for that."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils

from .vectors import intrinsic


@intrinsic
def prefetch(typing_context: Any, array: Any, position: Any) -> Any:
    """In a kernel, start to load an item of a contiguous array. A position past its end does no harm."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        data = context.make_array(array)(context, builder, arguments[0]).data
        offset = context.cast(builder, arguments[1], position, types.intp)
        address, word = builder.bitcast(builder.gep(data, [offset]), cgutils.voidptr_t), ir.IntType(32)
        shape = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, word, word, word])
        function = cgutils.get_or_insert_function(builder.module, shape, "llvm.prefetch.p0")
        builder.call(function, [address, word(0), word(3), word(1)])
        return context.get_dummy_value()

    return types.void(array, position), emit
