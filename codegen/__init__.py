"""The generator: YAML -> model -> typed IR -> rendered files -> compiled library."""
