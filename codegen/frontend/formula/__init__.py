"""Tracing: from the body of an op and one T to a program in the IR."""
