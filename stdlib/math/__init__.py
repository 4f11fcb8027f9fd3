"""The math functions, each written once for every precision and vector width.

Each module here is a family, and becomes the header opsmith/math/<family>.h. `language` has what
they are written with, and `fitted` their coefficients, from `python -m devtools.fit`.
"""
