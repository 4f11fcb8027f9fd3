library: smoothing

ops:
  ewma:
    doc: Exponentially weighted moving average, starting from the first value.
    signature: (x[n], *, alpha=0.1) -> y[n]
    dtypes: [float32, float64]
    formula: |
      assert 0 < alpha <= 1, "alpha must be in (0, 1]"
      for i in range(n):
          y[i] = x[0] if i == 0 else y[i - 1] + alpha * (x[i] - y[i - 1])
    examples:
      - ewma([0, 8, 8], alpha=0.5) == [0, 4, 6]

  smoothstep:
    doc: Rises smoothly from 0 at `low` to 1 at `high`.
    signature: (x, low=0, high=1)
    dtypes: [float32, float64]
    formula: |
      t = min(max((x - low) / (high - low), 0), 1)
      return t * t * (3 - 2 * t)
    examples:
      - smoothstep(0.25) == 0.15625
