"""The generator: YAML -> model -> typed IR -> rendered files -> compiled library."""

__version__ = "0.1.0"
