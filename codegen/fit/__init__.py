"""Fits the polynomials of the math headers: `python -m codegen.fit FAMILY`. Needs mpmath."""
