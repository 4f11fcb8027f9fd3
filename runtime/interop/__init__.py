"""Ops on other libraries' arrays. Each module loads when such an array is first passed."""
