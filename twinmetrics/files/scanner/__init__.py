"""numba kernels over the bytes of a file, which run without importing numba.

numba takes longer to start than these take on ten million rows. So `compiler` turns each into
machine code that needs nothing else, and `loader` keeps that on disk and calls it.

A kernel takes whole numbers and bare pointers, and returns a whole number. It cannot allocate,
raise or check an index, and it may read up to `PADDING` bytes past the end of a text.
"""

PADDING = 128
