"""Rewrites of the IR that keep its results and make it faster."""
