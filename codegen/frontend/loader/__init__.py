"""Turns a declaration file into a `Library`, or raises `DeclarationError` at its first mistake."""

from .libraries import load_bytes, load_file, load_standard, load_text

__all__ = ["load_bytes", "load_file", "load_standard", "load_text"]
