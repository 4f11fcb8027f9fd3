"""The models of examples/ beside `transformers`: `make model`."""
