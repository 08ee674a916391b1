"""Addresses in contiguous arrays, for vector code. NUMBA_BOUNDSCHECK=1 checks them too."""

from typing import Any

from numba import config, types
from numba.core import cgutils
from numba.extending import intrinsic
from numba.np.arrayobj import populate_array

from .lanes import INT64, Lanes


class Grid:
    """An array argument of an intrinsic."""

    def __init__(self, context: Any, builder: Any, kind: Any, value: Any) -> None:
        if kind.layout != "C":
            raise TypeError(f"vector code needs a contiguous array, not {kind}")
        array = context.make_array(kind)(context, builder, value)
        self._context, self._builder, self._data = context, builder, array.data
        self.element = context.get_data_type(kind.dtype)
        self.shape = cgutils.unpack_tuple(builder, array.shape)

    def address(self, *indices: Any, count: Any = 1) -> Any:
        """Where `count` elements start, along the last axis."""
        builder = self._builder
        indices, count = tuple(map(_as_index, indices)), _as_index(count)
        offset = INT64(0)
        for index, length in zip(indices, self.shape):
            offset = builder.add(builder.mul(offset, length), index)
        if config.BOUNDSCHECK:
            last = builder.add(indices[-1], builder.sub(count, INT64(1)))
            for index, length in [*zip(indices, self.shape), (last, self.shape[-1])]:
                cgutils.do_boundscheck(self._context, builder, index, length)
        return builder.gep(self._data, [offset], inbounds=True)

    def load(self, *indices: Any, count: int) -> Lanes:
        return Lanes.load(self._builder, self.address(*indices, count=count), self.element, count)

    def repeat(self, *indices: Any, count: int) -> Lanes:
        return self.load(*indices, count=1).pick([0] * count)


def _as_index(index: Any) -> Any:
    return INT64(index) if isinstance(index, int) else index


def arguments(context: Any, builder: Any, signature: Any, values: Any) -> list[Any]:
    """An intrinsic's arguments: each array as a Grid, each formula as its p, the rest as is."""

    def unpack(kind: Any, value: Any) -> Any:
        if isinstance(kind, types.Array):
            return Grid(context, builder, kind, value)
        return builder.extract_value(value, 0) if isinstance(kind, types.BaseNamedTuple) else value

    return [unpack(kind, value) for kind, value in zip(signature.args, values)]


def _row(_: Any, matrix: Any, index: Any) -> Any:
    """`matrix[index]`, with no test for a negative index, and a stride that LLVM knows."""
    vector = matrix.copy(ndim=1)

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        grid, index = arguments(context, builder, signature, values)
        view = context.make_array(vector)(context, builder)
        size = INT64(context.get_abi_sizeof(grid.element))
        data, shape = grid.address(index, 0), grid.shape[1:]
        populate_array(view, data=data, shape=shape, strides=[size], itemsize=size, meminfo=None)
        return view._getvalue()

    return vector(matrix, types.intp), emit


row: Any = intrinsic(_row)
