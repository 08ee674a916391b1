"""The machinery behind the distance and neighbour kernels."""
