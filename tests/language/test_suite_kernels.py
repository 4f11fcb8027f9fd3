"""Each kind of kernel in NPBench and numbagg gives what its function does, or is refused."""

import copy

import numpy as np
import pytest
from suite_kernels import KINDS

import opsmith

REFUSED = {
    "azimint_hist": "np.histogram",
    "cavity_flow": "slice",
    "group_nansum": "'out'",
    "group_nanvar": "length of the result depends",
    "hdiff": "'out'",
    "move_sum": "'out'",
}


def results_and_inputs(function, inputs):
    returned = function(*inputs)
    results = () if returned is None else returned if isinstance(returned, tuple) else (returned,)
    return map(np.asarray, (*results, *inputs))


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize("name", sorted(KINDS.keys() - REFUSED))
def test_a_kernel_needs_only_a_signature(name):
    function, signature, make_inputs, keywords = KINDS[name]
    inputs = make_inputs(np.random.default_rng(1))
    found = results_and_inputs(opsmith.op(signature, **keywords)(function), copy.deepcopy(inputs))
    for ours, theirs in zip(found, results_and_inputs(function, inputs), strict=True):
        tolerance = 1e-4 if np.float32 in (ours.dtype, theirs.dtype) else 1e-8
        assert ours.shape == theirs.shape
        np.testing.assert_allclose(ours, theirs, tolerance, tolerance)


@pytest.mark.parametrize("name", REFUSED)
def test_a_refusal_names_the_construct(name):
    function, signature, make_inputs, keywords = KINDS[name]
    with pytest.raises(opsmith.DeclarationError, match=REFUSED[name]):
        opsmith.op(signature, **keywords)(function)(*make_inputs(np.random.default_rng(1)))
