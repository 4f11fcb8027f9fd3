# Corners of the language. test_language.py checks each against plain Python or NumPy.
ops:
  first_above:
    signature: (x[n], limit)
    dtypes: float64
    types: {result: int64}
    formula: |
      for i in range(n):
          if x[i] > limit:
              return i
      return -1
  first_positive:
    signature: (x[n]) -> found
    dtypes: float64
    formula: |
      for i in range(n):
          if x[i] > 0:
              return x[i]
  centred_positions:
    signature: (x[n])
    dtypes: float32
    formula: x * (arange(n) - n // 2) + arange(n)
  find_in_matrix:
    signature: (m[r, c], wanted)
    dtypes: int32
    formula: |
      for i in range(r):
          for j in range(c):
              if m[i, j] == wanted:
                  return 100 * i + j
      return -1
  collatz:
    signature: (start)
    dtypes: [int32, int64]
    formula: |
      value, steps = start, 0
      for _ in range(1000):
          if value <= 1:
              break
          value = value // 2 if value % 2 == 0 else 3 * value + 1
          steps += 1
      return steps
  stepped_sum:
    signature: (start, stop, step)
    dtypes: int64
    formula: |
      total = 0
      for k in range(start, stop, step):
          for j in range(k % 3):
              total += j
          total += k
      return total
  collatz_of_row:
    signature: (x[n])
    dtypes: int32
    formula: sum(collatz(x + 1))
  sliced:
    signature: (x[n], *, start=0, stop=0, step=1) -> (total, length)
    dtypes: int64
    formula: |
      part = x[start:stop:step]
      return sum(part * (arange(len(part)) + 1)), len(part)
  differences:
    signature: (x[n])
    dtypes: float32
    formula: x[2:] - 2 * x[1:-1] + x[:-2]
  evens_and_odds:
    signature: (x[n])
    dtypes: float64
    formula: sum(x[::2] * x[1::2])
  reversed_in_place:
    signature: (x[n]) -> y[n]
    dtypes: float64
    formula: |
      y = x
      old = y
      y[:] = y[::-1]
      y[1:] += y[:-1]
      y -= old
  swapped:
    signature: (a[n], b[n], *, times=1) -> (p[n], q[n])
    dtypes: float64
    formula: |
      for _ in range(times):
          a, b = b, a + b
      return a, b
  shrinking:
    signature: (x[n], *, times=1)
    dtypes: float64
    formula: |
      for _ in range(times):
          x = x[1:] - x[:-1]
      return sum(x * x) + len(x)
  power_iteration:
    signature: (m[n, n], *, steps=30) -> v[n]
    dtypes: float64
    formula: |
      v[:] = 1
      for _ in range(steps):
          v = m @ v
          v /= sqrt(sum(v * v))
  column_sums:
    signature: (m[r, c])
    dtypes: float64
    formula: |
      total = 0
      for i in range(r):
          total += m[i]
      return total
  matrix_tricks:
    signature: (a[r, k], b[k, c], row[c]) -> (product[r, c], last_column[r])
    dtypes: float64
    formula: |
      product = exp(a @ b / 10) * row
      product[0, :] = -product[-1]
      last_column = product[:, -1]
  histogram:
    signature: (x[n], *, bins=4) -> counts[bins]
    dtypes: float64
    types: {counts: int64}
    formula: |
      for i in range(n):
          counts[int64(floor(x[i] * bins))] += 1
  pairwise:
    signature: (x[n]) -> d[n * (n - 1) // 2]
    dtypes: float64
    formula: |
      k = 0
      for i in range(n):
          for j in range(i + 1, n):
              d[k] = abs(x[i] - x[j])
              k += 1
  convolve:
    signature: (x[n], taps[k]) -> y[n - k + 1]
    dtypes: float64
    formula: |
      for i in range(n - k + 1):
          y[i] = sum(x[i:i + k] * taps[::-1])
  shifted:
    signature: (x[n], *, by=0) -> y[n]
    dtypes: float64
    formula: |
      for i in range(n):
          y[i] = x[i + by]
  unselected:
    signature: (m[r, c], *, row=0)
    dtypes: float64
    formula: |
      picked = exp(m[row]) if 0 <= row < r else 0
      return sum(picked) + (row < r and row >= 0 and m[row, 0] > 0)
  _checked_log:
    signature: (x)
    dtypes: float64
    formula: |
      assert x > 0, "100% positive, \"please\""
      return log(x)
  log_where_positive:
    signature: (x[n])
    dtypes: float64
    formula: _checked_log(x) if x > 0 else -1
  nested_tests:
    signature: (a[n], b[k])
    dtypes: float64
    formula: sum(_checked_log(b) if b != 0 else 0) if a > 0 else a
  checked_sine:
    signature: (x)
    dtypes: float64
    formula: sin(x) + _checked_log(x)
  weighted_mean:
    signature: (x[n], w[n]=None)
    dtypes: float64
    formula: |
      if w is None:
          w = 1
      return sum(x * w) / sum(w)
  series:
    signature: (x)
    dtypes: float64
    formula: sum(x ** arange(20) / cumulative_prod(max(arange(20), 1)))
  powers:
    signature: (x, *, count=3)
    dtypes: float64
    formula: x ** arange(count)
  by_value:
    signature: (x, u, *, k=300) -> (below, beyond, rest, least)
    dtypes: int8
    types: {u: uint64, below: bool, beyond: bool}
    formula: |
      below, beyond = x < u, u > 2**64 - 2 or x > k
      rest, least = x // k, min(x, k)
  running_half:
    signature: (x[n]) -> y[n]
    dtypes: float16
    formula: |
      for i in range(n):
          y[i] = x[i] + (y[i - 1] if i else 0)
  either_activation:
    signature: (x, *, smooth=False)
    dtypes: float32
    formula: tanh(x) if smooth else erf(x)
  sum_of_sines:
    signature: (x[n])
    dtypes: float64
    formula: sum(sin(x)) + max(cos(x))
  rotated_pairs:
    signature: (x[n], angle) -> y[n]
    dtypes: float64
    formula: |
      for i in range(n // 2):
          c, s = cos(angle * i), sin(angle * i)
          y[2 * i] = c * x[2 * i] - s * x[2 * i + 1]
          y[2 * i + 1] = s * x[2 * i] + c * x[2 * i + 1]
  ratio_of_tests:
    signature: (a, b)
    dtypes: float64
    formula: (a > 0) / (b > 0)
  doubled_first:
    signature: (x[n]) -> y[n]
    dtypes: float64
    formula: |
      for i in range(n):
          y[i] = x[i] * (2 if i == 0 else 1)
  loosely_limited:
    signature: (x, *, least=-1)
    dtypes: [uint8, int64, uint64]
    formula: min(max(x, least), 2**64 - 1)
  c_norm:
    signature: (x[n], *, p=2.0) -> (y[n], norm)
    dtypes: [float16, float64]
    c: |
      for (int64_t i = 0; i < n; i++) norm += (T)pow(fabs((double)x[i]), p);
      norm = (T)pow((double)norm, 1 / p);
      for (int64_t i = 0; i < n; i++) y[i] = x[i] / norm;
  via_c:
    signature: (x[n])
    dtypes: float64
    formula: |
      unit, size = c_norm(x[::2] + 1, p=3)
      return unit[-1] + size
  quaternion_norm:
    signature: (q[4])
    dtypes: [float32, complex128]
    types: {result: real}
    formula: |
      w, x, y, z = q
      return sqrt(real(w * conj(w) + sum(q[1:] * conj(q[1:])))) + 0 * abs(x + y + z)
  c_names:
    signature: (int, register, α, NULL, *, call=2.0)
    dtypes: float64
    formula: |
      count, i, size_t, status = int + register, α, NULL, call
      return count * i + size_t * status
  dequantise:
    signature: (q, *, scale=0.5, dtype=float32)
    dtypes: int8
    formula: q * scale
  dequantise_row:
    signature: (q[n], *, dtype=float32) -> y[n]
    dtypes: int8
    formula: y[:] = dequantise(q) + 0.25
  total_as:
    signature: (x[n], w[n]=1, *, axis=None, dtype=None)
    dtypes: int8
    formula: sum(x * w)
  is_positive_as:
    signature: (x, *, dtype=None)
    dtypes: int8
    formula: x > 0
  below:
    signature: (a, b)
    dtypes: [uint8, int64, uint64]
    formula: a < b
  worked_defaults:
    signature: (x=-(1 / 4), *, period=2 * pi, limit=2**31 - 1)
    dtypes: float64
    formula: x * period + (limit & 255)
  halvings:
    signature: (x, *, digits=2)
    dtypes: float64
    formula: |
      for i in range(4):
          x += 2**-i
      return x + 10**-digits
