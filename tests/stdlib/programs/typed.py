"""A user's program for mypy. An ignored error that doesn't occur is itself an error."""

from typing import assert_type

import opsmith as xp


def standardise(x: xp.Tensor) -> xp.Tensor:
    return (x - xp.mean(x, axis=0)) / xp.std(x, axis=0, correction=1)


points = standardise(xp.reshape(xp.linspace(0, 1, 12, dtype=xp.float32), (4, 3)))
assert_type(points.shape, tuple[int, ...])
assert_type(xp.exp(points[points > 0]) * xp.pi, xp.Tensor)
assert_type(xp.concat([points, points @ points.mT], axis=1), xp.Tensor)
assert_type(xp.linalg.svd(points, full_matrices=False).S, xp.Tensor)
assert_type(xp.fft.rfft(points, norm="ortho"), xp.Tensor)
assert_type(xp.unique_counts(points).counts, xp.Tensor)
assert_type(xp.finfo(points.dtype).eps, float)

xp.sort(points, axis="rows")  # type: ignore[arg-type]
xp.fft.fft(points, norm="unit")  # type: ignore[arg-type]
xp.linalg.determinant(points)  # type: ignore[attr-defined]
xp.exp(points, points)  # type: ignore[call-overload]
