# Ops that only the benchmark uses. Each is built alone, so none may call another.
ops:
  mish:
    signature: (x)
    formula: x * tanh(log1p(exp(x)))

  gumbel:
    doc: A Gumbel-softmax weight, from a logit and a uniform draw.
    signature: (logit, u)
    formula: exp((logit - log(-log(u))) / 2)

  box_muller:
    doc: A normal draw from two uniform ones.
    signature: (u, v)
    formula: sqrt(-2 * log(u)) * cos(2 * pi * v)

  mercator:
    doc: The northing of a latitude.
    signature: (latitude)
    formula: log(tan(latitude) + 1 / cos(latitude))

  pendulum:
    doc: The height of a damped pendulum's bob.
    signature: (t)
    formula: -cos(exp(-t / 4) * sin(3 * t))

  # The loops below are those of sequential_peers.py, statement for statement.
  rolling_mean:
    signature: (x[n], *, window=20) -> y[n - window + 1]
    formula: |
      total = 0.0
      for i in range(n):
          total += x[i]
          if i >= window - 1:
              y[i - window + 1] = total / window
              total -= x[i - window + 1]

  rolling_max:
    signature: (x[n], *, window=20) -> y[n - window + 1]
    formula: |
      for i in range(n - window + 1):
          top = x[i]
          for j in range(1, window):
              top = max(top, x[i + j])
          y[i] = top

  backtest:
    doc: Buys on a signal, and sells when the price falls by `stop` from its peak since then.
    signature: (price[n], signal[n], *, stop=0.05) -> equity[n]
    formula: |
      cash = 1.0
      shares = 0.0
      peak = 0.0
      for i in range(n):
          if shares > 0:
              peak = max(peak, price[i])
              if price[i] < peak * (1 - stop):
                  cash = shares * price[i]
                  shares = 0.0
          elif signal[i] > 0:
              shares = cash / price[i]
              cash = 0.0
              peak = price[i]
          equity[i] = cash + shares * price[i]

  time_warp:
    signature: (a[n], b[m])
    formula: |
      cost = zeros(n + 1, m + 1)
      for i in range(1, n + 1):
          cost[i, 0] = inf
      for j in range(1, m + 1):
          cost[0, j] = inf
      for i in range(n):
          for j in range(m):
              best = min(cost[i, j], min(cost[i, j + 1], cost[i + 1, j]))
              cost[i + 1, j + 1] = (a[i] - b[j]) ** 2 + best
      return sqrt(cost[n, m])

  filter5:
    signature: (image[h, w], weights[5, 5]) -> y[h - 4, w - 4]
    formula: |
      for i in range(h - 4):
          for j in range(w - 4):
              total = T(0)
              for p in range(5):
                  for q in range(5):
                      total += image[i + p, j + q] * weights[p, q]
              y[i, j] = total

  distances:
    signature: (a[n, d], b[m, d]) -> y[n, m]
    formula: |
      for i in range(n):
          for j in range(m):
              total = T(0)
              for k in range(d):
                  total += (a[i, k] - b[j, k]) ** 2
              y[i, j] = sqrt(total)

  cholesky:
    signature: (a[k, k]) -> lower[k, k]
    formula: |
      for i in range(k):
          for j in range(i + 1):
              rest = a[i, j]
              for p in range(j):
                  rest -= lower[i, p] * lower[j, p]
              lower[i, j] = sqrt(rest) if i == j else rest / lower[j, j]

  recurrence:
    signature: (x[n]) -> y[n]
    formula: |
      s = T(0)
      for i in range(n):
          s = tanh(x[i] + 0.5 * s)
          y[i] = s

  embedding_bag:
    doc: The sum of some rows of a table.
    signature: (table[v, d], ids[k]) -> y[d]
    types: {ids: int64}
    formula: |
      for j in range(k):
          y += table[ids[j]]

  reservoir:
    doc: The mean power of a layer of recurrent neurons, which all hear one signal.
    signature: (signal[n], feedback[k])
    formula: |
      state = zeros(k)
      total = 0.0
      for i in range(n):
          state = tanh(feedback * state + signal[i])
          total += sum(state * state)
      return total / n

  # These inline the standard library's ops, for a build with another compiler.
  inlined_pow: {signature: "(x, y)", formula: "pow(x, y)"}
  inlined_softmax: {signature: "(x[n])", formula: softmax(x)}
  inlined_sum: {signature: "(x[n])", formula: sum(x)}
