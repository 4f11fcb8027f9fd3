"""Differentiation, as passes from IR to IR: `forward.py` and `reverse.py`."""
