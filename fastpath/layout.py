"""Go through an array of any shape and layout without copying it."""

from typing import Any

from numba import types
from numba.core.cgutils import get_item_pointer
from numba.extending import intrinsic

from . import threads
from .jit import Array, kernel


def in_memory_order(array: Array) -> Array:
    """A view of the same elements that runs forwards through memory; flat, if it has no gaps."""
    if array.ndim == 1 and array.strides[0] > 0:
        return array
    if not array.flags.forc and not (array.ndim == 2 and array.strides[0] > array.strides[1] > 0):
        array = array[tuple(slice(None, None, -1 if step < 0 else 1) for step in array.strides)]
        array = array.transpose(sorted(range(array.ndim), key=lambda axis: -array.strides[axis]))
    return array.ravel("K") if array.flags.forc else array.squeeze()


def slabs(array: Array, size: int) -> list[Array]:
    """Views of at most `size` elements that cover the array in index order."""
    if array.size <= size:
        return [array]
    rows = size // (array.size // len(array))
    if rows == 0:
        return [slab for row in array for slab in slabs(row, size)]
    return [array[span] for span in threads.spans(len(array), rows)]


def suits_kernels(array: Array) -> bool:
    """Whether a kernel can read the array where it lies, with a single index."""
    dtype = array.dtype
    return array.ndim == 1 and dtype.char not in "eg" and dtype.isnative and array.flags.aligned


@kernel(inline=True)
def quarters(run: Array) -> tuple[Array, Array, Array, Array, Array]:
    """Four equal parts and what is left. Memory serves four streams faster than it does one."""
    n = len(run) // 4
    return run[:n], run[n : 2 * n], run[2 * n : 3 * n], run[3 * n : 4 * n], run[4 * n :]


@intrinsic
def element(_: Any, run: Any, index: Any) -> Any:
    """`run[index]`, for a loop that should be vectorised only if the elements lie side by side.

    LLVM would fetch strided ones with gather instructions, which are slower than a plain loop.
    It leaves a loop with an atomic load alone, and that load is an ordinary instruction.
    """

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        array = context.make_array(run)(context, builder, args[0])
        address = get_item_pointer(context, builder, run, array, [args[1]])
        if run.layout == "C":
            stored = builder.load(address)
        else:
            size = context.get_abi_sizeof(context.get_data_type(run.dtype))
            stored = builder.load_atomic(address, "unordered", size)
        return context.data_model_manager[run.dtype].from_data(builder, stored)

    return run.dtype(run, types.intp), emit
