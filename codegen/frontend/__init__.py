"""From a declaration to the IR."""
