"""Random ops on arrays of several ranks, against the same text run by Python with NumPy.

`python -m fuzz.arrays 0:500` checks a range of seeds.
"""
