"""Every function on arrays, in every container, beside scikit-learn, SciPy or NumPy."""
