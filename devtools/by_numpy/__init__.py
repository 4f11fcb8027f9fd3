"""Turns a formula into a Python function that NumPy runs, for one element or row at a time.

Python runs the statements, and NumPy the functions. This package adds only what the language does
otherwise: weak types, assignments that copy, and tests on whole arrays. Of the compiler it uses the
loader and the dtype table, and none of the functions that are written in stdlib/formulas.
"""
