"""Holds opsmith and every peer to AVX2. Each reads its variables once, as it is imported."""

import numpy as np
import torch

import opsmith

from .model import UnavailableError


def _numpy_avx512_features() -> list[str]:
    found = np.show_config("dicts")["SIMD Extensions"].get("found", [])
    return [name for name in found if name.startswith(("AVX512", "X86_V4"))]


def environment() -> dict[str, str]:
    return {
        "OPSMITH_CPU": "avx2",
        "NPY_DISABLE_CPU_FEATURES": " ".join(_numpy_avx512_features()),
        # torch has kernels of its own, and takes others from MKL and oneDNN.
        "ATEN_CPU_CAPABILITY": "avx2",
        "MKL_ENABLE_INSTRUCTIONS": "AVX2",
        "ONEDNN_MAX_CPU_ISA": "AVX2",
        "NUMBA_CPU_NAME": "x86-64-v3",
        "NUMBA_CPU_FEATURES": "+avx2,+fma",
    }


def check() -> None:
    """That this process is held to AVX2, as far as the libraries will say."""
    if opsmith.cpu_target() != "avx2":
        raise UnavailableError("this CPU, or this build of opsmith, has no avx2 target")
    if _numpy_avx512_features() or torch.backends.cpu.get_cpu_capability() != "AVX2":
        raise RuntimeError("NumPy or torch ignored the variable that holds it to AVX2")
