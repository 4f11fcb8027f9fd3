# All the arithmetic of a BERT sentence encoder. Weights are (out, in), as they are published.
library: encoder_ops

ops:
  embed:
    doc: The layer norm of a token's three embeddings, added.
    signature: (token, words[v, n], position[n], segment[n], weight[n], shift[n], *, eps)
    dtypes: float32
    types: {token: int64}
    formula: layer_norm(words[token] + position + segment, weight, shift, eps=eps)

  dense:
    signature: (x[k], w[n, k], bias[n])
    dtypes: float32
    formula: w @ x + bias

  dense_gelu:
    signature: (x[k], w[n, k], bias[n])
    dtypes: float32
    formula: gelu(dense(x, w, bias))

  dense_norm:
    signature: (residual[n], x[k], w[n, k], bias[n], weight[n], shift[n], *, eps)
    dtypes: float32
    formula: layer_norm(residual + dense(x, w, bias), weight, shift, eps=eps)

  attend:
    doc: One head's attention, with none on padding.
    signature: (q[t, e], k[t, e], v[t, e], is_token[t])
    dtypes: float32
    types: {is_token: bool}
    formula: softmax(where(is_token, q @ k.T / sqrt(e), -inf)) @ v

  pool:
    doc: The mean state of a sentence's tokens, scaled to length 1.
    signature: (states[t, d], is_token[t]) -> embedding[d]
    dtypes: float32
    types: {is_token: bool}
    formula: |
      for i in range(t):
          if is_token[i]:
              embedding += states[i]
      # The number of tokens cancels here.
      embedding /= max(sqrt(sum(embedding * embedding)), 1e-12)
