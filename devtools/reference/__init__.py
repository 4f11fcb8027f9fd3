"""Evaluates formulas with mpmath, one value at a time.

It reads the language's rules afresh, and shares nothing with the kernel compiler but the loader
and the dtype table, so that one mistake is unlikely to be in both.
"""
