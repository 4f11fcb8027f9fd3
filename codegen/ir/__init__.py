"""The typed intermediate form of a kernel. It holds no C text but users' own `c` bodies."""
