"""Read the files that people have: CSV, gzip, standard input, Parquet and NumPy's formats.

`refimpl` decides what a text file means. This package feeds it, and for large files puts
a compiled scanner in its place wherever the two cannot differ.
"""

from __future__ import annotations

from .library import count_distinct, read_columns
from .matrix import read_matrix

__all__ = ["count_distinct", "read_columns", "read_matrix"]
