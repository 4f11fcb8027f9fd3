"""Declares the derivatives of an op, and traces it with the marks that `autodiff` reads."""
