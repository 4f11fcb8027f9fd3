"""One module per math header. Its `definitions()` yields what that header needs fitted."""
