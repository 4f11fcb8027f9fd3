# Products and attention as a user writes them: no formula says how to tile or block.
ops:
  product:
    signature: (a[m, k], b[k, n])
    dtypes: [float32, float64]
    formula: a @ b

  left_transposed:
    signature: (a[k, m], b[k, n])
    dtypes: float32
    formula: a.T @ b

  right_transposed:
    signature: (a[m, k], b[n, k])
    dtypes: float32
    formula: a @ b.T

  matrix_vector:
    signature: (w[n, k], x[k])
    dtypes: float32
    formula: w @ x

  vector_matrix:
    signature: (x[k], w[k, n])
    dtypes: float32
    formula: x @ w

  int8_weights: &scaled
    doc: Narrow weights, with a scale for each of their rows, times a vector.
    signature: (w[n, k], scale[n], x[k])
    dtypes: float32
    types: {w: int8}
    formula: (w * scale[:, None]) @ x
  bfloat16_weights: {<<: *scaled, types: {w: bfloat16}}
  float16_weights: {<<: *scaled, types: {w: float16}}

  dense:
    signature: (x[k], w[k, n], b[n])
    dtypes: float32
    formula: gelu(x @ w + b)

  gated:
    signature: (x[k], gate[k, n], up[k, n])
    dtypes: float32
    formula: silu(x @ gate) * (x @ up)

  nearest:
    signature: (x[d], c[n, d])
    dtypes: float32
    types: {result: int64}
    formula: argmin(sum((c - x) ** 2, axis=1))

  causal_attention:
    signature: (q[t, d], k[t, d], v[t, d])
    dtypes: float32
    formula: |
      scores = q @ k.T / sqrt(d)
      return softmax(where(arange(t)[:, None] >= arange(t), scores, -inf)) @ v

  window_attention:
    signature: (q[t, d], k[t, d], v[t, d], *, window=256)
    dtypes: float32
    formula: |
      distance = arange(t)[:, None] - arange(t)
      scores = q @ k.T / sqrt(d)
      return softmax(where((distance >= 0) & (distance < window), scores, -inf)) @ v

  biased_attention:
    doc: Each head prefers near tokens, by a slope of its own.
    signature: (q[t, d], k[t, d], v[t, d], slope)
    dtypes: float32
    formula: softmax(q @ k.T / sqrt(d) - slope * abs(arange(t)[:, None] - arange(t))) @ v

  capped_attention:
    signature: (q[t, d], k[t, d], v[t, d], *, cap=5.0)
    dtypes: float32
    formula: |
      scores = cap * tanh(q @ k.T / sqrt(d) / cap)
      return softmax(where(arange(t)[:, None] >= arange(t), scores, -inf)) @ v
