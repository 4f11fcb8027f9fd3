# An activation and a loss for training.py. Their gradients are derived from the formulas.
ops:
  snake:
    doc: A periodic activation with a learned frequency.
    signature: (x, frequency)
    dtypes: [float32, float64]
    formula: x + sin(frequency * x)**2 / frequency

  huber:
    doc: Mean error of a row, squared when small and linear beyond `delta`.
    signature: (prediction[n], target[n], *, delta=1.0)
    dtypes: [float32, float64]
    formula: |
      error = abs(prediction - target)
      return mean(error**2 / 2 if error <= delta else delta * (error - delta / 2))
