"""Times opsmith beside its peers: `make bench`, or `python -m benchmarks --help`."""

import os

# OpenBLAS reads these when NumPy loads it. It must pick its own kernels, and stay on one thread.
os.environ.pop("OPENBLAS_CORETYPE", None)
os.environ.pop("OPENBLAS_L2_SIZE", None)
os.environ["OPENBLAS_NUM_THREADS"] = "1"
