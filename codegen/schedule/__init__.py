"""Decides how a program runs: what is vectorised along what, and where it can stop."""
