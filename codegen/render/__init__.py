"""Lays a compiled library out as C, Python, stubs and a reference page."""
