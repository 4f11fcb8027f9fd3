"""One module per family of stdlib.math. Its `definitions()` yields what it needs fitted."""
