# All of a BERT sentence encoder but its matrix products.
library: encoder_ops

ops:
  embedding_norm:
    doc: The layer norm of a token's three embeddings, added.
    signature: (word[n], position[n], segment[n], weight[n], shift[n], *, eps=1e-12)
    dtypes: float32
    formula: layer_norm(word + position + segment, weight, shift, eps=eps)

  bias_gelu:
    doc: Add a linear layer's bias, and apply the exact GELU.
    signature: (x, bias)
    dtypes: float32
    formula: gelu(x + bias)

  residual_norm:
    doc: Add a linear layer's bias and the block's input, and apply a layer norm.
    signature: (x[n], bias[n], residual[n], weight[n], shift[n], *, eps=1e-12)
    dtypes: float32
    formula: layer_norm(x + bias + residual, weight, shift, eps=eps)

  masked_softmax:
    doc: Attention weights from scaled scores, with none on padding.
    signature: (scores[n], is_token[n], *, scale=1.0)
    dtypes: float32
    types: {is_token: bool}
    formula: softmax(scores * scale if is_token else -inf)
    examples:
      - masked_softmax([3, 3, 9], [True, True, False]) == [0.5, 0.5, 0]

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
