"""Turns the families into headers, and into the table that tells the compiler of them."""
