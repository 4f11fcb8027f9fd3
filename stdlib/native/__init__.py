"""The standard library's ops that aren't kernels: views, factories, and what NumPy computes."""
