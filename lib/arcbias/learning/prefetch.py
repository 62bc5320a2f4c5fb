"""Ask the processor for a row ahead of its use. Numba has no function for this."""

from typing import Any

from numpy.typing import NDArray

from arcbias._core.jit import before_compiling

_READ, _KEEP_IN_EVERY_CACHE, _DATA = 0, 3, 1


def prefetch(table: NDArray[Any], row: int, column: int) -> None:
    """Start to load `table[row, column]`. It is a hint, which changes no result."""


@before_compiling
def _announce() -> None:
    from numba.extending import intrinsic, overload

    instruction = intrinsic(_instruction)

    def compiled_for(table: Any, row: Any, column: Any) -> Any:
        def compiled(table: Any, row: Any, column: Any) -> None:
            instruction(table, row, column)

        return compiled

    overload(prefetch, jit_options={"_nrt": False, "forceinline": True})(compiled_for)


def _instruction(typing_context: Any, table: Any, row: Any, column: Any) -> Any:
    from llvmlite import ir
    from numba import types
    from numba.core import cgutils

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        array = context.make_array(table)(context, builder, arguments[0])
        cell = cgutils.get_item_pointer(context, builder, table, array, list(arguments[1:]))
        hints = [cgutils.int32_t(hint) for hint in (_READ, _KEEP_IN_EVERY_CACHE, _DATA)]
        kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, *(hint.type for hint in hints)])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(function, [builder.bitcast(cell, cgutils.voidptr_t), *hints])

    return types.void(table, types.intp, types.intp), generate
