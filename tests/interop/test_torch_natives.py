"""Native ops on tensors that torch follows. On NumPy arrays they give the expected values."""

import subprocess
import sys

import numpy as np
import pytest

import opsmith as xp

torch = pytest.importorskip("torch")
X = np.sin(np.arange(18.0)).reshape(3, 2, 3)
SMALL = np.arange(6, dtype=np.int8).reshape(2, 3)
JOINED = {
    "reshape": lambda x: xp.reshape(xp.reshape(x, (-1, 2), copy=True), 18, copy=False),
    "permute_dims": lambda x: xp.permute_dims(x, (-1, 0, 1)),
    "broadcast_to": lambda x: xp.broadcast_to(x[:, :1], (2, 3, 4, 3)),
    "broadcast_arrays": lambda x: xp.broadcast_arrays(x[0, 0], SMALL)[0],
    "expand_dims": lambda x: xp.expand_dims(x, (-1, 1)),
    "squeeze": lambda x: xp.squeeze(x[:1, :, :1], (0, -1)),
    "moveaxis": lambda x: xp.moveaxis(x, (0, 1), (-1, 0)),
    "unstack": lambda x: xp.unstack(x, axis=-2)[1],
    "matrix_transpose": xp.matrix_transpose,
    "diagonal": lambda x: xp.linalg.diagonal(x, offset=1),
    "flip": lambda x: xp.flip(xp.flip(x), axis=1),
    "concat": lambda x: xp.concat([xp.concat((x[0], SMALL), axis=-1), x], axis=None),
    "stack": lambda x: xp.stack([SMALL, x[1]], axis=-1),
    "roll": lambda x: xp.roll(xp.roll(xp.roll(x, 4), 1, axis=(0, 2)), (2, -1), axis=2),
    "tile": lambda x: xp.tile(xp.tile(x, (2, 1)), (2, 1, 1, 1)),
    "take": lambda x: xp.take(xp.take(x, [[-1, 0], [2, 2]], axis=-1), [3, -2]),
    "take_along_axis": lambda x: xp.take_along_axis(x, np.array([[[-1]], [[0]]]), axis=0),
    "triangles": lambda x: xp.tril(xp.triu(x, k=1), k=1),
    "sort": lambda x: xp.sort(x, axis=0, descending=True),
    "argsort": lambda x: xp.take_along_axis(x, xp.argsort(x, descending=True)),
    "matmul": lambda x: xp.matmul(xp.matmul(x, SMALL.T), x),
    "tensordot": lambda x: xp.tensordot(xp.tensordot(x, x, axes=1), x, axes=((0, 2), (2, 1))),
    "outer": lambda x: xp.linalg.outer(x[0, 0], SMALL[1]),
    "trace": lambda x: xp.linalg.trace(x, offset=1),
    "vecdot": lambda x: xp.linalg.vecdot(x, x, axis=0),
}


@pytest.mark.parametrize("name", JOINED)
def test_a_native_op_joins_autograd_and_transforms(name):
    function, x = JOINED[name], torch.tensor(X, requires_grad=True)
    want = np.asarray(function(X))
    np.testing.assert_allclose(function(x).detach().numpy(), want, atol=1e-14, strict=True)
    assert torch.autograd.gradcheck(function, (x,), fast_mode=True)
    np.testing.assert_allclose(torch.vmap(function)(x.detach()[None])[0], want, atol=1e-14)


def test_the_ones_written_in_python_leave_a_compiled_graph_whole():
    def function(x):
        return xp.matmul(xp.concat([xp.flip(x), x], axis=1), xp.matrix_transpose(x))

    compiled = torch.compile(function, fullgraph=True, backend="eager")
    np.testing.assert_allclose(compiled(torch.tensor(X)), function(X), atol=1e-14)


def test_so_do_the_ones_written_in_c_and_the_factories():
    def function(x):
        rows = xp.reshape(xp.permute_dims(x, (1, 0, 2)), (x.shape[1], -1))
        return [
            xp.astype(xp.broadcast_to(rows * 300, (2, *rows.shape)), xp.int8),
            xp.astype(rows, xp.float64, copy=False),
            xp.zeros_like(x, dtype=xp.int8),
            xp.ones_like(x),
            xp.full_like(x, -7, dtype=xp.int16),
            xp.full_like(x, 0.1, dtype=xp.float32),
        ]

    compiled = torch.compile(function, fullgraph=True, dynamic=True, backend="eager")
    for x in (X, X[:2]):
        for got, want in zip(compiled(torch.tensor(x)), function(x), strict=True):
            np.testing.assert_array_equal(got.numpy(), want, strict=True)


def test_a_compiled_function_may_still_reshape_other_arrays():
    ours = xp.arange(4)
    compiled = torch.compile(lambda x: (x + 1, xp.reshape(ours, (2, 2))), backend="eager")
    reshaped = compiled(torch.ones(1))[1]
    assert type(reshaped) is xp.Tensor and reshaped.tolist() == [[0, 1], [2, 3]]


@pytest.mark.slow
@pytest.mark.parametrize("modules", ["opsmith, torch", "torch._dynamo, opsmith"])
def test_the_compiler_may_be_imported_before_or_after(modules):
    code = f"""
import {modules}
compiled = torch.compile(lambda x: opsmith.reshape(x, (2, 1)), fullgraph=True, backend="eager")
print(compiled(torch.arange(2)).tolist())
"""
    ran = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True)
    assert ran.stdout.strip() == "[[0], [1]]"


@pytest.mark.parametrize("function", [xp.multiply, xp.matmul, xp.linalg.vecdot])
@pytest.mark.parametrize("other", [np.ones, xp.ones])
def test_a_gradient_uses_the_values_that_another_librarys_array_had(function, other):
    x, batch = torch.ones(3, dtype=torch.float64, requires_grad=True), other(3)
    loss = function(x, batch).sum()
    batch[:] = 5
    assert torch.autograd.grad(loss, x)[0].tolist() == [1, 1, 1]


def test_promotion_is_numpys_even_under_autocast():
    x = torch.ones(2, 2, requires_grad=True)
    assert xp.matmul(x, torch.ones(2, dtype=torch.int64)).dtype == torch.float64
    with torch.autocast("cpu", dtype=torch.bfloat16):
        assert xp.matmul(x, x).dtype == xp.matmul(x.detach(), x.detach()).dtype == torch.float32


@pytest.mark.parametrize(
    "function",
    [
        lambda x: xp.squeeze(x, 0),
        lambda x: xp.broadcast_to(x, (-1, 2, 3)),
        lambda x: xp.tensordot(x[..., :1], x, axes=1),
        lambda x: xp.take_along_axis(x, np.full((1, 1, 1), 3)),
        lambda x: xp.take(x, [-19]),
        lambda x: xp.reshape(x.mT, 18, copy=False),
    ],
)
def test_what_torch_would_let_pass_is_still_refused(function):
    with pytest.raises((ValueError, IndexError)):
        function(torch.tensor(X))
    with pytest.raises((ValueError, IndexError, RuntimeError)):
        function(torch.tensor(X, requires_grad=True))


def test_autograd_sees_a_write_through_a_view():
    weight, saved = torch.ones(4, requires_grad=True), torch.ones(4)
    loss = (weight * saved).sum()
    xp.add(torch.ones(2, 2), 1, out=xp.reshape(saved, (2, 2)))
    with pytest.raises(RuntimeError, match="modified by an inplace"):
        loss.backward()


def test_the_others_say_that_they_would_drop_a_gradient():
    x = torch.eye(2, requires_grad=True)
    with pytest.raises(BufferError, match="^inv: .*drop the gradient.*detach"):
        xp.linalg.inv(x)
    with pytest.raises(NotImplementedError, match="^inv: .*meta"):
        xp.linalg.inv(x.to("meta"))
    assert xp.nonzero(x)[0].tolist() == [0, 1] and xp.ones_like(x).sum() == 4
    with torch.no_grad():
        assert torch.equal(xp.linalg.inv(x), x)
        assert xp.asarray(x, copy=False).storage.address == x.data_ptr()
