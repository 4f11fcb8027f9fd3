# Formulas of every kind that a gradient is derived through.
ops:
  branches:
    signature: (x, y, *, k=2.0) -> (low, sign, high)
    dtypes: float64
    types: {sign: int8}
    formula: |
      assert y > -100, "y is too low"
      sign = 1 if x > 0 else -1
      if x > 0:
          low = sqrt(x) * y
          if y > 0:
              high = log(y) * k
              return
      elif y < 0:
          low = builtin.exp(x) / y
      high = max(x, y) + x % 0.75 + floor(y)

  row_branches:
    signature: (x[n], scale)
    dtypes: float64
    formula: |
      roots = sqrt(x) * log(x) * scale
      picked = where(x > 0, roots, x * x) + (_cube(sqrt(-x)) if x < 0 else 0)
      if scale < 0:
          picked[0] = sum(exp(x)) * sqrt(-scale)
      kept = sqrt(x)
      kept[-1] = 0
      return picked + (cumulative_sum(x) if scale > 0 else x[::-1]) + (kept if x > 0 else 0)

  slices:
    signature: (x[n], place, *, step=2) -> (y[n], last)
    dtypes: float64
    types: {place: int64}
    formula: |
      y[1:] = x[1:] * x[:-1]
      y[::step] *= x[place]
      y[:] = y[::-1] * y
      y[place] = sin(y[0] * y[-1])
      y[1:] += y[:-1]
      last = sum(y[place:] ** 2) * min(x[:3]) + y[place]

  resized:
    signature: (x[n])
    dtypes: float64
    formula: |
      row = x[:2] * x[-1]
      row[0] = row[1] * row[0]
      total = sum(row * row)
      if x[0] > 0:
          row = sin(x) * total
      for _ in range(20):
          row = tanh(row[::-1]) + row[0] * 0.25
      return sum(row * row) + total

  matrices:
    signature: (a[n, k], b[k, n], x[n]) -> (c[n, n], y[k])
    dtypes: float64
    formula: |
      c[:] = tanh(a @ b) * x
      c[0] = c[:, -1] * c[1, 0]
      y[:] = (x @ a) * (b @ (c @ x)) + a[1]

  outer:
    signature: (m[n, k], scale)
    dtypes: float64
    formula: sin(m * scale) * m[0]

  long_loop:
    signature: (x, rate)
    dtypes: float64
    formula: |
      y, speed = x, 0.0
      for i in range(1000):
          if i % 7 == 3:
              continue
          y, speed = y + 0.001 * speed, speed - 0.001 * rate * sin(y)
      return y

  settles:
    signature: (x)
    dtypes: float64
    formula: |
      root = 1.0 + x * x
      for _ in range(40):
          step = (root * root - exp(x)) / (2 * root)
          root -= step
          if abs(step) < 1e-2:
              break
      return root

  guarded_loops:
    signature: (x, y, *, skip=False)
    dtypes: float64
    formula: |
      if x > 0:
          for i in range(5, 30):
              y = sin(y + sqrt(x) / i)
      if not skip:
          for i in range(200):
              y = y * cos(y) + 0.05
              if y > 0.4:
                  return y * x
      return y

  long_rows:
    signature: (x[n], gain) -> y[n]
    dtypes: float64
    formula: |
      y[:] = x
      for i in range(100, 0, -3):
          y[i % n] = sin(y[(i + 1) % n] * gain) + 0.5 * y[i % n]
          for j in range(i // 20):
              y[:] = 0.9 * y + 0.1 * softmax(y) * _cube(y[j % n]) / (1 + max(y * y))
          if i < 30 and y[0] > 0:
              return

  nested_loops:
    signature: (x[n])
    dtypes: float64
    formula: mean(settles(x) * long_loop(x, x[0]))

  found_first:
    doc: The loop only finds a place, so the gradient doesn't pass through it.
    signature: (x[n])
    dtypes: float64
    formula: |
      place = 0
      for i in range(n):
          if x[i] > 0:
              place = i
              break
      return x[place] * sum(x)

  optional:
    signature: (x[n], weight[n]=None, shift=0.5)
    dtypes: float64
    formula: sum((x if weight is None else x * sqrt(abs(weight))) * (x + shift))

  spread:
    signature: (start, stop, *, count=4) -> y[count]
    dtypes: float64
    formula: y[:] = start * exp(stop * arange(count))

  _cube:
    signature: (x)
    dtypes: float64
    c: result = x * x * x;
    grad: d_x = 3 * x * x * d_result

  _polar:
    signature: (r, angle) -> (x, y)
    dtypes: float64
    c: x = r * cos(angle), y = r * sin(angle);
    grad: |
      d_r = d_x * cos(angle) + d_y * sin(angle)
      d_angle = r * (d_y * cos(angle) - d_x * sin(angle))

  declared_inside:
    signature: (x[n], angle)
    dtypes: float64
    formula: |
      across, up = _polar(x, angle)
      return cumulative_prod(across) * prod(up) + logsumexp(x) * std(across * x)

  extremes:
    signature: (x[n], a, b, c)
    dtypes: float64
    formula: max(x) + 2 * min(x) + max(a, b, c)

  straight_through:
    signature: (x)
    dtypes: float64
    formula: round(x)
    grad: d_x = d_result

  rounded_twice:
    signature: (x[n])
    dtypes: float64
    formula: sum(straight_through(2 * x) * x)

  dequantize:
    signature: (codes[n], scale)
    dtypes: int8
    types: {scale: float16, result: float32}
    formula: float32(codes) * scale

  running:
    signature: (x[n])
    dtypes: float64
    formula: |
      total = 0.0
      for i in range(n):
          total += x[i]
      return total

  calls_running: {signature: "(x[n])", dtypes: float64, formula: 2 * running(x)}

  opaque: {signature: (x), dtypes: float64, c: result = x;}

  many_exits:
    signature: (x, y)
    dtypes: float64
    formula: |
      total = 0
      for i in range(4):
          for j in range(i, 5):
              if x * j > 2:
                  continue
              if y * i > 1.5:
                  return total * x
              if x + y > j:
                  break
              total += x * y * j + i
      return total
