import pytest

from . import products


@pytest.mark.slow
@pytest.mark.parametrize("seed", [9, 17, 24, 78])
def test_random_networks_agree_with_numpy(seed):
    products.check(seed, calls=4, with_gradient=seed % 2 == 0)
