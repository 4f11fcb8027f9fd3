# All the arithmetic of a Llama model. Weights are bfloat16 and (out, in), as they are published.
library: llama_ops

ops:
  embed:
    signature: (token, table[v, d])
    dtypes: float32
    types: {token: int64, table: bfloat16, result: float32}
    formula: table[token]

  rotation:
    doc: How far a position turns each pair of a head's elements.
    signature: (position, *, pairs=32, theta=1e4) -> (cosine[pairs], sine[pairs])
    dtypes: float32
    types: {position: int64}
    formula: |
      angle = position * theta ** (-arange(pairs) / pairs)
      return cos(angle), sin(angle)

  project:
    doc: A token's queries, keys and values, for all heads.
    signature: (x[d], norm[d], wq[a, d], wk[b, d], wv[b, d], *, eps) -> (q[a], k[b], v[b])
    dtypes: float32
    types: {norm: bfloat16, wq: bfloat16, wk: bfloat16, wv: bfloat16}
    formula: |
      y = rms_norm(x, norm, eps=eps)
      return wq @ y, wk @ y, wv @ y

  rotate:
    signature: (x[2 * h], cosine[h], sine[h])
    dtypes: float32
    formula: concatenate((x[:h] * cosine - x[h:] * sine, x[h:] * cosine + x[:h] * sine))

  remember:
    doc: Write one head's new keys and values into its cache.
    signature: (keys[n, e], values[n, e], k[t, e], v[t, e], *, start=0)
    dtypes: float32
    updates: [keys, values]
    formula: |
      keys[start:start + t] = k
      values[start:start + t] = v

  attend:
    doc: One head's attention, for the last t of s tokens.
    signature: (q[t, e], keys[s, e], values[s, e])
    dtypes: float32
    formula: |
      is_seen = arange(s) <= arange(s - t, s)[:, None]
      return softmax(where(is_seen, q @ keys.T / sqrt(e), -inf)) @ values

  gated:
    signature: (x[d], norm[d], gate[f, d], up[f, d], *, eps)
    dtypes: float32
    types: {norm: bfloat16, gate: bfloat16, up: bfloat16}
    formula: |
      y = rms_norm(x, norm, eps=eps)
      return silu(gate @ y) * (up @ y)

  add_projection:
    signature: (residual[d], x[k], w[d, k])
    dtypes: float32
    types: {w: bfloat16}
    formula: residual + w @ x

  likeliest_token:
    signature: (x[d], norm[d], table[v, d], *, eps)
    dtypes: float32
    types: {norm: bfloat16, table: bfloat16, result: int64}
    formula: argmax(table @ rms_norm(x, norm, eps=eps))
