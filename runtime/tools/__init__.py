"""The commands that run a library for its author: `opsmith test` and `opsmith bench`."""
