"""Checks the compiler on random formulas, against the same text run by Python.

    writer, expressions, names   write the declaration for a seed
    idioms                       and the loops in it that real code is made of
    oracle, functions, values    run its text in Python
    cases, layouts               choose arguments, and lay them out in memory
    checks, gradients            compare the op with the oracle
    passes                       compare the program after each pass with the traced one
    runner, shrinker             do that in child processes, and cut a failure down

The comparison with Python uses only opsmith's public interface, so it shares no code with what it
checks.
"""
