"""Reverse-mode differentiation on the IR. An op's gradient is compiled as one more op."""
