"""Fits the polynomials of the math functions: `python -m devtools.fit FAMILY`. Needs mpmath."""
