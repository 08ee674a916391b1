"""Charts as SVG text, on the standard library alone."""
