"""The same array, laid out in memory in every awkward way."""

import numpy as np


def _strided(array):
    wide = np.full([2 * length for length in array.shape], 99, array.dtype)
    view = wide[(slice(None, None, 2),) * array.ndim]
    view[...] = array
    return view


def _unaligned(array):
    view = np.zeros(array.nbytes + 1, np.uint8)[1:].view(array.dtype).reshape(array.shape)
    view[...] = array
    return view


def _read_only(array):
    array = array.copy()
    array.flags.writeable = False
    return array


LAYOUTS = {
    "C": np.ascontiguousarray,
    "Fortran": np.asfortranarray,
    "strided": _strided,
    "strided Fortran": lambda array: _strided(array.T).T,
    "reversed": lambda array: np.flip(np.flip(array).copy()),
    "rolled axes": lambda array: np.moveaxis(np.moveaxis(array, 0, -1).copy(), -1, 0),
    "big-endian": lambda array: array.astype(array.dtype.newbyteorder(">")),
    "unaligned": _unaligned,
    "read-only": _read_only,
}
