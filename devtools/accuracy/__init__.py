"""Measures the standard library's real functions against mpmath: `make accuracy`."""
