"""What ops.yaml stands on: the math functions, and the ops that are written in Python."""
