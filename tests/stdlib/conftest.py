import zlib

import numpy as np
import pytest


@pytest.fixture
def rng(request):
    """A generator that is seeded by the test's name."""
    return np.random.default_rng(zlib.crc32(request.node.name.encode()))


@pytest.fixture(autouse=True)
def _quiet_numpy():
    with np.errstate(all="ignore"):
        yield
