# One small op of each kind. `make snapshots` rewrites the folder beside this file.
ops:
  hypot2:
    doc: An elementwise op.
    signature: (x, y, /, *, scale=1.0)
    dtypes: [int32, float32]
    formula: scale * (x * x + y * y)
    examples:
      - hypot2(3, 4) == 25

  bounds:
    doc: Several results, a branch, and a call of a private op.
    signature: (x, y) -> (low, high)
    dtypes: float64
    formula: |
      low, high = x, y
      if _is_above(x, y):
          low, high = y, x

  _is_above:
    signature: (x, y)
    formula: x > y

  rmse:
    doc: A reduction.
    signature: (a[n], b[n]=0)
    dtypes: float32
    formula: sqrt(mean((a - b)**2))

  differences:
    doc: A loop, an assert and a computed size.
    signature: (x[n], *, lag=1) -> d[n - lag]
    dtypes: float64
    formula: |
      assert lag > 0, "lag must be positive"
      for i in range(n - lag):
          d[i] = x[i + lag] - x[i]

  rotate:
    doc: A matrix, and fixed sizes.
    signature: (m[2, 2], v[2])
    dtypes: float64
    formula: m @ v

  bessel_j0:
    doc: A C body.
    signature: (x)
    dtypes: float64
    c: result = j0(x);

  ordered:
    doc: A native function.
    signature: "(x, /, axis: int = -1)"
    native: numpy.sort
