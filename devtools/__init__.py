"""Tools for those who work on ops."""
