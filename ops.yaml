# The standard library: every dtype, and every public op. docs/language.md explains the keys.
library: opsmith

# Narrow to wide. The order fixes the values of the C enum, so a new dtype goes last.
dtypes:
  bool:       {c: uint8_t,         compute: bool,       kind: bool,     bits: 8,   numpy: bool,       dlpack: 6}
  int8:       {c: int8_t,          compute: int8,       kind: signed,   bits: 8,   numpy: int8,       dlpack: 0}
  int16:      {c: int16_t,         compute: int16,      kind: signed,   bits: 16,  numpy: int16,      dlpack: 0}
  int32:      {c: int32_t,         compute: int32,      kind: signed,   bits: 32,  numpy: int32,      dlpack: 0}
  int64:      {c: int64_t,         compute: int64,      kind: signed,   bits: 64,  numpy: int64,      dlpack: 0}
  uint8:      {c: uint8_t,         compute: uint8,      kind: unsigned, bits: 8,   numpy: uint8,      dlpack: 1}
  uint16:     {c: uint16_t,        compute: uint16,     kind: unsigned, bits: 16,  numpy: uint16,     dlpack: 1}
  uint32:     {c: uint32_t,        compute: uint32,     kind: unsigned, bits: 32,  numpy: uint32,     dlpack: 1}
  uint64:     {c: uint64_t,        compute: uint64,     kind: unsigned, bits: 64,  numpy: uint64,     dlpack: 1}
  float16:    {c: uint16_t,        compute: float32,    kind: floating, bits: 16,  numpy: float16,    dlpack: 2, significand: 11}
  bfloat16:   {c: uint16_t,        compute: float32,    kind: floating, bits: 16,  numpy: bfloat16,   dlpack: 4, significand: 8}
  float32:    {c: float,           compute: float32,    kind: floating, bits: 32,  numpy: float32,    dlpack: 2, significand: 24}
  float64:    {c: double,          compute: float64,    kind: floating, bits: 64,  numpy: float64,    dlpack: 2, significand: 53}
  complex64:  {c: float _Complex,  compute: complex64,  kind: complex,  bits: 64,  numpy: complex64,  dlpack: 5, significand: 24}
  complex128: {c: double _Complex, compute: complex128, kind: complex,  bits: 128, numpy: complex128, dlpack: 5, significand: 53}

groups:
  signed: [int8, int16, int32, int64]
  unsigned: [uint8, uint16, uint32, uint64]
  integer: [signed, unsigned]
  floating: [float16, bfloat16, float32, float64]
  complex: [complex64, complex128]
  real: [integer, floating]
  numeric: [real, complex]
  all: [bool, numeric]

ops:
  # Arithmetic

  add:
    doc: Sum of two numbers; for bools, whether either is true.
    signature: (x1, x2, /)
    dtypes: all
    operator: "+"
    formula: x1 + x2
    examples: ["add(1, 2) == 3"]

  subtract:
    doc: Difference of two numbers.
    signature: (x1, x2, /)
    dtypes: numeric
    operator: "-"
    formula: x1 - x2

  multiply:
    doc: Product of two numbers; for bools, whether both are true.
    signature: (x1, x2, /)
    dtypes: all
    operator: "*"
    formula: x1 * x2

  divide:
    doc: Quotient of two numbers. Integers give float64.
    signature: (x1, x2, /)
    dtypes: [floating, complex]
    operator: "/"
    formula: x1 / x2
    examples: ["divide(1, 4) == 0.25"]

  floor_divide:
    doc: Quotient rounded down. An integer divided by 0 gives 0.
    signature: (x1, x2, /)
    dtypes: real
    operator: "//"
    formula: builtin.floor_divide(x1, x2)
    grad: pass
    examples: ["floor_divide(-7, 2) == -4"]

  remainder:
    doc: What floor_divide leaves over, with the sign of the divisor.
    signature: (x1, x2, /)
    dtypes: real
    operator: "%"
    formula: builtin.remainder(x1, x2)
    grad: d_x1, d_x2 = d_result, -d_result * (x1 // x2)
    examples: ["remainder(-7, 2) == 1"]

  pow:
    doc: x1 to the power x2. Integers wrap, and take no negative exponent.
    signature: (x1, x2, /)
    dtypes: numeric
    operator: "**"
    shortcuts: {x2: [2, 3, 0.5, -1]}
    formula:
      integer: |
        assert x2 >= 0, "integers cannot be raised to negative integer powers"
        if builtin.is_literal(x2) and x2 <= 3:
            return 1 if x2 == 0 else x1 if x2 == 1 else x1 * x1 if x2 == 2 else x1 * x1 * x1
        power, square, rest = T(1), x1, x2
        for _ in range(64):
            power = power * square if rest & 1 else power
            square, rest = square * square, rest >> 1
            if rest <= 0:
                break
        return power
      floating: |
        if builtin.is_literal(x2):
            if x2 == 0.5:  # unlike sqrt, pow is never -0, and is inf at -inf
                return inf if x1 == -inf else sqrt(x1) + 0
            if x2 == -1:
                return 1 / x1
            if x2 == 0 or x2 == 1 or x2 == 2 or x2 == 3:
                return 1 if x2 == 0 else x1 if x2 == 1 else x1 * x1 if x2 == 2 else x1 * x1 * x1
        return builtin.pow(x1, x2)
      complex: |
        if builtin.is_literal(x2) and (x2 == 2 or x2 == 3):
            return x1 * x1 if x2 == 2 else x1 * x1 * x1
        return builtin.pow(x1, x2)
    grad: |
      if builtin.is_literal(x2) and x2 == 0.5:
          d_x1 = d_result * 0.5 / (sqrt(x1) + 0)
      elif builtin.is_literal(x2) and x2 == -1:
          d_x1 = -d_result / x1 / x1
      else:
          d_x1 = d_result * x2 * x1 ** (x2 - 1)
      d_x2 = 0 if x1 == 0 and x2 >= 0 else d_result * x1**x2 * log(x1)
    examples: ["pow(2, 10) == 1024"]

  negative:
    doc: The number with its sign changed.
    signature: (x, /)
    dtypes: numeric
    operator: unary -
    formula: "-x"

  positive:
    doc: A copy of the number.
    signature: (x, /)
    dtypes: numeric
    operator: unary +
    formula: x

  abs:
    doc: Absolute value; of a complex number, its modulus.
    signature: (x, /)
    dtypes: all
    types: {result: real}
    operator: abs
    formula: builtin.abs(x)
    grad: d_x = 0 if x == 0 else d_result * sign(x)
    examples: ["abs(-2) == 2"]

  sign:
    doc: The sign as -1, 0 or 1, and NaN for NaN; of a complex number, x / abs(x).
    signature: (x, /)
    dtypes: numeric
    formula:
      real: 1 if x > 0 else -1 if x < 0 else x + 0
      complex: builtin.sign(x)
    grad: pass

  square:
    doc: The number times itself.
    signature: (x, /)
    dtypes: numeric
    formula: x * x

  reciprocal:
    doc: 1 divided by the number.
    signature: (x, /)
    dtypes: [floating, complex]
    formula: 1 / x

  fma:
    doc: x1 * x2 + x3, rounded once.
    signature: (x1, x2, x3, /)
    formula:
      floating: builtin.fma(x1, x2, x3)
      float16: builtin.fma(float64(x1), x2, x3)
      bfloat16: builtin.fma(float64(x1), x2, x3)
    grad: d_x1, d_x2, d_x3 = d_result * x2, d_result * x1, d_result

  maximum:
    doc: The larger of two numbers, or NaN if either is.
    signature: (x1, x2, /)
    dtypes: [bool, real]
    saturates: true
    formula: builtin.maximum(x1, x2)

  minimum:
    doc: The smaller of two numbers, or NaN if either is.
    signature: (x1, x2, /)
    dtypes: [bool, real]
    saturates: true
    formula: builtin.minimum(x1, x2)

  clip:
    doc: The number, limited to the bounds that are given. NaN in any of them gives NaN.
    signature: (x, /, min=None, max=None)
    dtypes: [bool, real]
    types: {min: lower, max: upper}
    saturates: true
    formula: |
      raised = x if min is None else maximum(x, min)
      return raised if max is None else minimum(raised, max)
    examples: ["clip([1, 5, 9], 2, 7) == [2, 5, 7]"]

  where:
    doc: x1 where the condition is nonzero, and x2 elsewhere.
    signature: (condition, x1, x2, /)
    dtypes: all
    types: {condition: truth}
    formula: x1 if condition else x2

  # Comparisons. Integers compare by value, whatever their dtypes.

  equal:
    doc: Whether x1 equals x2.
    signature: (x1, x2, /)
    dtypes: all
    operator: "=="
    formula: x1 == x2

  not_equal:
    doc: Whether x1 differs from x2.
    signature: (x1, x2, /)
    dtypes: all
    operator: "!="
    formula: x1 != x2

  less:
    doc: Whether x1 is less than x2.
    signature: (x1, x2, /)
    dtypes: [bool, real]
    operator: "<"
    formula: x1 < x2

  less_equal:
    doc: Whether x1 is at most x2.
    signature: (x1, x2, /)
    dtypes: [bool, real]
    operator: "<="
    formula: x1 <= x2

  greater:
    doc: Whether x1 is greater than x2.
    signature: (x1, x2, /)
    dtypes: [bool, real]
    operator: ">"
    formula: x1 > x2

  greater_equal:
    doc: Whether x1 is at least x2.
    signature: (x1, x2, /)
    dtypes: [bool, real]
    operator: ">="
    formula: x1 >= x2

  isnan:
    doc: Whether the number, or a part of it, is NaN.
    signature: (x, /)
    dtypes: all
    formula: x != x

  isinf:
    doc: Whether the number, or a part of it, is infinite.
    signature: (x, /)
    dtypes: all
    formula:
      all: "False"
      floating: abs(x) == inf
      complex: abs(real(x)) == inf or abs(imag(x)) == inf

  isfinite:
    doc: Whether the number is neither infinite nor NaN.
    signature: (x, /)
    dtypes: all
    formula:
      all: "True"
      floating: abs(x) < inf
      complex: abs(real(x)) < inf and abs(imag(x)) < inf

  signbit:
    doc: Whether the sign bit is set, as it is in -0.
    signature: (x, /)
    formula: builtin.signbit(x)

  # Logic. Every other number casts to float64 or complex128, and stays zero or not.

  logical_and:
    doc: Whether both are nonzero.
    signature: (x1, x2, /)
    dtypes: [bool, float64, complex128]
    formula: bool(x1) and bool(x2)

  logical_or:
    doc: Whether either is nonzero.
    signature: (x1, x2, /)
    dtypes: [bool, float64, complex128]
    formula: bool(x1) or bool(x2)

  logical_xor:
    doc: Whether exactly one is nonzero.
    signature: (x1, x2, /)
    dtypes: [bool, float64, complex128]
    formula: bool(x1) != bool(x2)

  logical_not:
    doc: Whether the number is zero.
    signature: (x, /)
    dtypes: [bool, float64, complex128]
    formula: not x

  # Bits

  bitwise_and:
    doc: The bits that are set in both.
    signature: (x1, x2, /)
    dtypes: [bool, integer]
    operator: "&"
    formula: x1 & x2

  bitwise_or:
    doc: The bits that are set in either.
    signature: (x1, x2, /)
    dtypes: [bool, integer]
    operator: "|"
    formula: x1 | x2

  bitwise_xor:
    doc: The bits that are set in exactly one.
    signature: (x1, x2, /)
    dtypes: [bool, integer]
    operator: "^"
    formula: x1 ^ x2

  bitwise_invert:
    doc: Every bit flipped.
    signature: (x, /)
    dtypes: [bool, integer]
    operator: unary ~
    formula: "~x"

  bitwise_left_shift:
    doc: x1 shifted left by x2 bits. A negative count, or the width or more, gives 0.
    signature: (x1, x2, /)
    dtypes: integer
    operator: "<<"
    formula: builtin.shift_left(x1, x2)

  bitwise_right_shift:
    doc: x1 shifted right by x2 bits, keeping its sign. A negative count shifts out every bit.
    signature: (x1, x2, /)
    dtypes: integer
    operator: ">>"
    formula: builtin.shift_right(x1, x2)

  # Rounding and the parts of a number

  floor:
    doc: The greatest whole number that is not greater.
    signature: (x, /)
    dtypes: [bool, real]
    formula:
      bool: x
      integer: x
      floating: builtin.floor(x)
    grad: pass

  ceil:
    doc: The least whole number that is not less.
    signature: (x, /)
    dtypes: [bool, real]
    formula:
      bool: x
      integer: x
      floating: builtin.ceil(x)
    grad: pass

  trunc:
    doc: The number without its fraction.
    signature: (x, /)
    dtypes: [bool, real]
    formula:
      bool: x
      integer: x
      floating: builtin.trunc(x)
    grad: pass

  round:
    doc: The nearest whole number, and of two the even one.
    signature: (x, /)
    dtypes: all
    formula:
      all: x
      floating: builtin.round(x)
      complex: builtin.complex(builtin.round(real(x)), builtin.round(imag(x)))
    grad: pass
    examples: ["round([0.5, 1.5]) == [0, 2]"]

  copysign:
    doc: The size of x1 with the sign of x2.
    signature: (x1, x2, /)
    formula: builtin.copysign(x1, x2)
    grad: d_x1 = d_result * sign(x1) * copysign(1, x2)

  nextafter:
    doc: The next number after x1 that the dtype holds, in the direction of x2.
    signature: (x1, x2, /)
    formula:
      floating: builtin.nextafter(x1, x2)
      float16: builtin.nextafter_float16(T(x1), T(x2))
      bfloat16: builtin.nextafter_bfloat16(T(x1), T(x2))
    grad: d_x1 = d_result
    examples:
      - nextafter(1.0, 2.0) == 1.0000000000000002

  real:
    doc: The real part.
    signature: (x, /)
    dtypes: all
    types: {result: real}
    formula: builtin.real(x)

  imag:
    doc: The imaginary part, which is 0 for a real number.
    signature: (x, /)
    dtypes: all
    types: {result: real}
    formula: builtin.imag(x)

  conj:
    doc: The complex conjugate.
    signature: (x, /)
    dtypes: all
    formula:
      all: x
      complex: builtin.complex(real(x), -imag(x))

  # Roots, exponentials and logarithms

  sqrt:
    doc: Square root.
    signature: (x, /)
    dtypes: [floating, complex]
    formula: builtin.sqrt(x)
    grad: d_x = d_result / (2 * sqrt(x))
    examples: ["sqrt(9) == 3"]

  rsqrt:
    doc: 1 divided by the square root.
    signature: (x, /)
    formula: builtin.rsqrt(x)
    grad: d_x = -0.5 * d_result * rsqrt(x) / x

  cbrt:
    doc: Cube root.
    signature: (x, /)
    formula: builtin.cbrt(x)
    grad: d_x = d_result / (3 * cbrt(x)**2)
    examples: ["cbrt(-8) == -2"]

  hypot:
    doc: sqrt(x1**2 + x2**2), without overflow or underflow on the way.
    signature: (x1, x2, /)
    formula: builtin.hypot(x1, x2)
    grad: |
      length = hypot(x1, x2)
      if length != 0:
          d_x1, d_x2 = d_result * (x1 / length), d_result * (x2 / length)
    examples: ["hypot(3, 4) == 5"]

  exp:
    doc: e to the power x.
    signature: (x, /)
    dtypes: [floating, complex]
    formula: builtin.exp(x)
    grad: d_x = d_result * exp(x)

  exp2:
    doc: 2 to the power x.
    signature: (x, /)
    dtypes: [floating, complex]
    formula: builtin.exp2(x)
    grad: d_x = d_result * exp2(x) * 0.6931471805599453

  expm1:
    doc: exp(x) - 1, accurate near 0.
    signature: (x, /)
    dtypes: [floating, complex]
    formula: builtin.expm1(x)
    grad: d_x = d_result * exp(x)

  log:
    doc: Natural logarithm.
    signature: (x, /)
    dtypes: [floating, complex]
    formula: builtin.log(x)
    grad: d_x = d_result / x

  log2:
    doc: Logarithm to base 2.
    signature: (x, /)
    dtypes: [floating, complex]
    formula: builtin.log2(x)
    grad: d_x = d_result / x * 1.4426950408889634
    examples: ["log2(8) == 3"]

  log10:
    doc: Logarithm to base 10.
    signature: (x, /)
    dtypes: [floating, complex]
    formula: builtin.log10(x)
    grad: d_x = d_result / x * 0.4342944819032518

  log1p:
    doc: log(1 + x), accurate near 0.
    signature: (x, /)
    dtypes: [floating, complex]
    formula: builtin.log1p(x)
    grad: d_x = d_result / (1 + x)

  logaddexp:
    doc: log(exp(x1) + exp(x2)), without overflow.
    signature: (x1, x2, /)
    formula: builtin.logaddexp(x1, x2)
    grad: |
      lead = 0 if x1 == x2 and isinf(x1) else x1 - x2
      d_x1, d_x2 = d_result * sigmoid(lead), d_result * sigmoid(-lead)

  # Circular and hyperbolic functions. Angles are in radians.

  sin:
    doc: Sine.
    signature: (x, /)
    dtypes: [floating, complex]
    formula: builtin.sin(x)
    grad: d_x = d_result * cos(x)

  cos:
    doc: Cosine.
    signature: (x, /)
    dtypes: [floating, complex]
    formula: builtin.cos(x)
    grad: d_x = -d_result * sin(x)

  tan:
    doc: Tangent.
    signature: (x, /)
    dtypes: [floating, complex]
    formula: builtin.tan(x)
    grad: d_x = d_result * (1 + tan(x)**2)

  asin:
    doc: Inverse sine.
    signature: (x, /)
    dtypes: [floating, complex]
    formula: builtin.asin(x)
    grad: d_x = d_result / sqrt((1 - x) * (1 + x))

  acos:
    doc: Inverse cosine.
    signature: (x, /)
    dtypes: [floating, complex]
    formula: builtin.acos(x)
    grad: d_x = -d_result / sqrt((1 - x) * (1 + x))

  atan:
    doc: Inverse tangent.
    signature: (x, /)
    dtypes: [floating, complex]
    formula: builtin.atan(x)
    grad: d_x = d_result / (1 + x * x)

  atan2:
    doc: The angle of the point (x2, x1), from -pi to pi.
    signature: (x1, x2, /)
    formula: builtin.atan2(x1, x2)
    grad: |
      length = hypot(x1, x2)
      if length != 0:
          d_x1, d_x2 = d_result * (x2 / length) / length, -d_result * (x1 / length) / length

  sinh:
    doc: Hyperbolic sine.
    signature: (x, /)
    dtypes: [floating, complex]
    formula: builtin.sinh(x)
    grad: d_x = d_result * cosh(x)

  cosh:
    doc: Hyperbolic cosine.
    signature: (x, /)
    dtypes: [floating, complex]
    formula: builtin.cosh(x)
    grad: d_x = d_result * sinh(x)

  tanh:
    doc: Hyperbolic tangent.
    signature: (x, /)
    dtypes: [floating, complex]
    formula: builtin.tanh(x)
    grad: |
      # 1 - tanh(x)**2 would cancel, and abs(x) would lose the higher derivatives at 0.
      decay = exp(2 * (x if x < 0 else -x))
      d_x = d_result * 4 * decay / (1 + decay)**2

  asinh:
    doc: Inverse hyperbolic sine.
    signature: (x, /)
    dtypes: [floating, complex]
    formula: builtin.asinh(x)
    grad: d_x = d_result / hypot(x, 1)

  acosh:
    doc: Inverse hyperbolic cosine.
    signature: (x, /)
    dtypes: [floating, complex]
    formula: builtin.acosh(x)
    grad: d_x = d_result / (sqrt(x - 1) * sqrt(x + 1))

  atanh:
    doc: Inverse hyperbolic tangent.
    signature: (x, /)
    dtypes: [floating, complex]
    formula: builtin.atanh(x)
    grad: d_x = d_result / ((1 - x) * (1 + x))

  # Special functions and activations

  erf:
    doc: The error function.
    signature: (x, /)
    formula: builtin.erf(x)
    grad: d_x = d_result * 1.1283791670955126 * exp(-x * x)

  erfc:
    doc: 1 - erf(x), accurate for large x.
    signature: (x, /)
    formula: builtin.erfc(x)
    grad: d_x = d_result * -1.1283791670955126 * exp(-x * x)

  lgamma:
    doc: The logarithm of the absolute value of the gamma function.
    signature: (x, /)
    formula: builtin.lgamma(x)
    grad: d_x = d_result * builtin.digamma(x)

  sigmoid:
    doc: The logistic function, 1 / (1 + exp(-x)).
    signature: (x, /)
    formula: builtin.sigmoid(x)
    grad: |
      tail = sigmoid(x if x < 0 else -x)  # the side on which 1 - sigmoid doesn't cancel
      d_x = d_result * tail * (1 - tail)
    examples: ["sigmoid(0) == 0.5"]

  softplus:
    doc: log(1 + exp(x)), without overflow.
    signature: (x, /)
    formula: builtin.softplus(x)
    grad: d_x = d_result * sigmoid(x)

  relu:
    doc: x where it is positive, and 0 elsewhere. NaN stays NaN.
    signature: (x, /)
    dtypes: real
    formula: maximum(x, 0)
    grad: d_x = 0 if x <= 0 else d_result

  silu:
    doc: x * sigmoid(x).
    signature: (x, /)
    formula: builtin.silu(x)
    grad: |
      gate = sigmoid(x)
      d_x = d_result * gate * (1 + clip(x, -1000, 1000) * (1 - gate))

  gelu:
    doc: x times the probability that a standard normal variable is below x.
    signature: (x, /)
    formula: builtin.gelu(x)
    grad: d_x = d_result * builtin.gelu_slope(x)

  gelu_tanh:
    doc: The approximation of gelu as x * (1 + tanh(sqrt(2 / pi) * (x + 0.044715 * x**3))) / 2.
    signature: (x, /)
    formula: builtin.gelu_tanh(x)
    grad: |
      near = clip(x, -40, 40)
      gate = sigmoid(1.5957691216057308 * (near + 0.044715 * near**3))
      slope = 1.5957691216057308 * (1 + 0.134145 * near**2)
      d_x = d_result * gate * (1 + near * (1 - gate) * slope)

  # Reductions

  sum:
    doc: Sum of the elements. Floats accumulate in float64, and integers in 64 bits.
    signature: (x[n], /, *, axis=None, dtype=None)
    dtypes: all
    types: {x: dtype, result: accumulated}
    method: true
    formula: builtin.sum(x)
    examples: ["sum([1, 2, 3]) == 6"]

  prod:
    doc: Product of the elements, taken in order in float64 or 64-bit integers.
    signature: (x[n], /, *, axis=None, dtype=None)
    dtypes: all
    types: {x: dtype, result: accumulated}
    method: true
    formula: |
      total = builtin.wide(T(1))
      for i in range(n):
          total = total * x[i]
      return total
    grad: |
      others = zeros(n, dtype=float64)  # without dividing, so that zeros are no trouble
      before, after = float64(1), float64(1)
      for i in range(n):
          others[i] = before
          before *= x[i]
      for i in range(n - 1, -1, -1):
          d_x[i] = d_result * others[i] * after
          after *= x[i]

  mean:
    doc: Mean of the elements, or NaN if there are none.
    signature: (x[n], /, *, axis=None)
    dtypes: [floating, complex]
    method: true
    formula:
      floating: builtin.sum(x) / n
      complex: |
        total = builtin.sum(x)
        return builtin.complex(real(total) / n, imag(total) / n)

  var:
    doc: Variance, as the sum of squared deviations divided by n - correction.
    signature: (x[n], /, *, axis=None, correction=0.0)
    dtypes: [floating, complex]
    types: {result: real}
    method: true
    formula:
      floating: |
        center = builtin.sum(x) / n
        rounded = mean(x)
        squares = builtin.sum((x - rounded)**2) - n * (center - rounded)**2
        return max(squares, 0) / (n - correction) if n > correction else nan
      complex: |
        deviations = builtin.wide(x) - mean(builtin.wide(x))
        squares = sum(real(deviations)**2 + imag(deviations)**2)
        return squares / (n - correction) if n > correction else nan
    grad: d_x[:] = (x - mean(x)) * (d_result * 2 / (n - correction))
    examples: ["var([1, 3]) == 1"]

  std:
    doc: Standard deviation, the square root of var.
    signature: (x[n], /, *, axis=None, correction=0.0)
    dtypes: [floating, complex]
    types: {result: real}
    method: true
    formula: sqrt(var(x, correction=correction))
    grad: |
      spread = std(x, correction=correction)
      d_x[:] = (x - mean(x)) * (0 if spread == 0 else d_result / ((n - correction) * spread))

  min:
    doc: The least element, or NaN if one is.
    signature: (x[n], /, *, axis=None)
    dtypes: [bool, real]
    method: true
    formula: builtin.min(x)

  max:
    doc: The greatest element, or NaN if one is.
    signature: (x[n], /, *, axis=None)
    dtypes: [bool, real]
    method: true
    formula: builtin.max(x)

  argmin:
    doc: The position of the first least element, or of the first NaN.
    signature: (x[n], /, *, axis=None)
    dtypes: [bool, real]
    types: {result: int64}
    method: true
    formula: builtin.argmin(x)

  argmax:
    doc: The position of the first greatest element, or of the first NaN.
    signature: (x[n], /, *, axis=None)
    dtypes: [bool, real]
    types: {result: int64}
    method: true
    formula: builtin.argmax(x)
    examples: ["argmax([1, 5, 5]) == 1"]

  any:
    doc: Whether any element is nonzero.
    signature: (x[n], /, *, axis=None)
    dtypes: all
    method: true
    formula: builtin.any(x)

  all:
    doc: Whether every element is nonzero.
    signature: (x[n], /, *, axis=None)
    dtypes: all
    method: true
    formula: builtin.all(x)

  count_nonzero:
    doc: The number of elements that are not zero.
    signature: (x[n], /, *, axis=None)
    dtypes: all
    types: {result: int64}
    formula: builtin.sum(bool(x))

  vecdot:
    doc: Dot product of two rows, the first conjugated.
    signature: (x1[n], x2[n], /)
    dtypes: all
    formula: builtin.sum(conj(x1) * x2)
    examples: ["vecdot([1, 2], [3, 4]) == 11"]

  logsumexp:
    doc: log(sum(exp(x))), without overflow.
    signature: (x[n], /, *, axis=None)
    formula: |
      top = max(x) if n else 0
      shift = top if isfinite(top) else 0
      return log(sum(exp(x - shift))) + shift
    grad: d_x[:] = softmax(x) * d_result

  # Scans and normalisations

  cumulative_sum:
    doc: Running sums, in float64 or 64-bit integers. With include_initial, 0 comes first.
    signature: (x[n], /, *, axis=None, dtype=None, include_initial=False) -> y[n + include_initial]
    dtypes: all
    types: {x: dtype, y: accumulated}
    formula: |
      total = builtin.wide(-T(0))  # so that a first -0 stays -0
      for i in range(n):
          total += x[i]
          y[i + include_initial] = total
    grad: |
      total = float64(0)
      for i in range(n - 1, -1, -1):
          total += d_y[i + include_initial]
          d_x[i] = total
    examples: ["cumulative_sum([1, 2, 3]) == [1, 3, 6]"]

  cumulative_prod:
    doc: Running products, in float64 or 64-bit integers. With include_initial, 1 comes first.
    signature: (x[n], /, *, axis=None, dtype=None, include_initial=False) -> y[n + include_initial]
    dtypes: all
    types: {x: dtype, y: accumulated}
    formula: |
      if include_initial:
          y[0] = 1
      total = builtin.wide(T(1))
      for i in range(n):
          total *= x[i]
          y[i + include_initial] = total
    grad: |
      before = zeros(n, dtype=float64)  # without dividing, so that zeros are no trouble
      total, after = float64(1), float64(0)
      for i in range(n):
          before[i] = total
          total *= x[i]
      for i in range(n - 1, -1, -1):
          after += d_y[i + include_initial]
          d_x[i] = before[i] * after
          after *= x[i]

  softmax:
    doc: exp(x) divided by its sum, without overflow.
    signature: (x[n], /)
    formula: |
      weights = exp(x - (max(x) if n else 0))
      return weights * (1 / sum(weights))
    grad: |
      shares = softmax(x)
      d_x[:] = shares * (d_result - sum(d_result * shares))
    examples: ["softmax([7, 7]) == [0.5, 0.5]"]

  log_softmax:
    doc: The logarithm of softmax, accurate also where that underflows.
    signature: (x[n], /)
    formula: |
      shifted = x - (max(x) if n else 0)
      return shifted - log(sum(exp(shifted)))
    grad: d_x[:] = d_result - softmax(x) * sum(d_result)

  layer_norm:
    doc: A row brought to zero mean and unit variance, then scaled and shifted.
    signature: (x[n], /, weight[n]=1, bias[n]=0, *, eps=1e-5)
    formula: (x - mean(x)) * (1 / sqrt(var(x) + eps)) * weight + bias

  rms_norm:
    doc: A row divided by its root mean square, then scaled.
    signature: (x[n], /, weight[n]=1, *, eps=1e-6)
    formula: x * (1 / sqrt(mean(x * x) + eps)) * weight

  # Views and factories

  asarray:
    doc: A tensor of an array, a buffer, a list or a number. Memory is shared if it can be.
    signature: (obj, /, *, dtype=None, device=None, copy=None)
    native: opsmith.runtime._core.asarray
    examples:
      - asarray([1.5, 2], dtype=float32) == [1.5, 2]

  from_dlpack:
    doc: A tensor on the memory of an object that has `__dlpack__`.
    signature: (x, /, *, device=None, copy=None)
    native: opsmith.runtime._core.from_dlpack

  empty:
    doc: A new tensor whose elements are not set. The default dtype is float64.
    signature: (shape, *, dtype=None, device=None)
    native: opsmith.runtime._core.empty

  zeros:
    doc: A new tensor of zeros. The default dtype is float64.
    signature: (shape, *, dtype=None, device=None)
    native: opsmith.runtime._core.zeros
    examples:
      - zeros((1, 2)) == [[0, 0]]

  reshape:
    doc: The same elements in another shape, as a view if one exists. One length may be -1.
    signature: (x, /, shape, *, copy=None)
    native: opsmith.runtime._core.reshape
    method: reshape
    examples:
      - reshape([1, 2, 3, 4], (2, -1)) == [[1, 2], [3, 4]]

  permute_dims:
    doc: A view whose dimension i is dimension `axes[i]` of x.
    signature: (x, /, axes)
    native: opsmith.runtime._core.permute_dims
    examples:
      - permute_dims([[1, 2]], (1, 0)) == [[1], [2]]

  astype:
    doc: The elements cast to a dtype. Float to integer truncates and saturates; NaN is 0.
    signature: (x, dtype, /, *, copy=True, device=None, out=None)
    native: opsmith.runtime._core.astype
    method: astype
    examples:
      - astype([-1.9, 300.0], int8) == [-1, 127]

  getitem:
    doc: Same as `x[key]`. Integers, slices, `...` and None give a view.
    signature: (x, key, /)
    native: opsmith.runtime._core.getitem
    examples:
      - getitem([[1, 2], [3, 4]], (-1, 0)) == 3

  setitem:
    doc: Same as `x[key] = value`. The value broadcasts, is cast, and may overlap x.
    signature: (x, key, value, /)
    native: opsmith.runtime._core.setitem

  # Creation

  arange:
    doc: >-
      Values from `start` up to but not including `stop`. With integers it is exactly Python's
      `range`.
    signature: (start, /, stop=None, step=1, *, dtype=None, device=None)
    native: opsmith.stdlib.native.creation.arange
    examples:
      - arange(1, 7, 2) == [1, 3, 5]

  linspace:
    doc: >-
      `num` evenly spaced values, which begin exactly at `start` and end exactly at `stop`.
    signature: (start, stop, /, num, *, dtype=None, device=None, endpoint=True)
    native: opsmith.stdlib.native.creation.linspace
    examples:
      - linspace(0, 1, 3) == [0, 0.5, 1]

  eye:
    doc: A matrix of zeros, with ones on the diagonal that is `k` above the main one.
    signature: (n_rows, n_cols=None, /, *, k=0, dtype=None, device=None)
    native: opsmith.stdlib.native.creation.eye

  full:
    doc: A new tensor in which every element is `fill_value`.
    signature: (shape, fill_value, *, dtype=None, device=None)
    native: opsmith.stdlib.native.creation.full

  ones:
    doc: A new tensor of ones.
    signature: (shape, *, dtype=None, device=None)
    native: opsmith.stdlib.native.creation.ones

  empty_like:
    doc: A new tensor with the shape of `x`, whose elements are not set.
    signature: (x, /, *, dtype=None, device=None)
    native: opsmith.stdlib.native.creation.empty_like

  zeros_like:
    doc: Zeros in the shape of `x`.
    signature: (x, /, *, dtype=None, device=None)
    native: opsmith.stdlib.native.creation.zeros_like

  ones_like:
    doc: Ones in the shape of `x`.
    signature: (x, /, *, dtype=None, device=None)
    native: opsmith.stdlib.native.creation.ones_like

  full_like:
    doc: >-
      `fill_value` in the shape of `x`.
    signature: (x, /, fill_value, *, dtype=None, device=None)
    native: opsmith.stdlib.native.creation.full_like

  meshgrid:
    doc: >-
      Each vector's coordinate at every point of their grid. "xy" swaps the first two axes, and "ij"
      doesn't.
    signature: (*arrays, indexing="xy")
    native: opsmith.stdlib.native.creation.meshgrid

  tril:
    doc: Each matrix, with zeros above diagonal `k`.
    signature: (x, /, *, k=0)
    native: opsmith.stdlib.native.creation.tril
    examples:
      - tril([[1, 2], [3, 4]]) == [[1, 0], [3, 4]]

  triu:
    doc: Each matrix, with zeros below diagonal `k`.
    signature: (x, /, *, k=0)
    native: opsmith.stdlib.native.creation.triu

  # Dtypes and inspection

  can_cast:
    doc: Whether NumPy counts the cast as safe.
    signature: (from_, to, /)
    native: opsmith.stdlib.native.datatypes.can_cast

  result_type:
    doc: The dtype to which the arguments promote. Python numbers are weak.
    signature: (*arrays_and_dtypes)
    native: opsmith.runtime._core.result_type

  finfo:
    doc: >-
      The `bits`, `eps`, `max`, `min`, `smallest_normal` and `dtype` of a float, or of a complex
      number's parts.
    signature: (type, /)
    native: opsmith.stdlib.native.datatypes.finfo

  iinfo:
    doc: The `bits`, `max`, `min` and `dtype` of an integer type.
    signature: (type, /)
    native: opsmith.stdlib.native.datatypes.iinfo

  isdtype:
    doc: >-
      Whether a dtype is another, is of a kind such as "integral" or "real floating", or is any of a
      tuple of those.
    signature: (dtype, kind)
    native: opsmith.stdlib.native.datatypes.isdtype

  __array_namespace_info__:
    doc: An object that lists the library's capabilities, devices and dtypes.
    signature: ()
    native: opsmith.stdlib.native.datatypes.namespace_info

  # Views

  broadcast_to:
    doc: A read-only view that is stretched to a shape.
    signature: (x, /, shape)
    native: opsmith.runtime._core.broadcast_to

  broadcast_arrays:
    doc: Views that are stretched to their common shape.
    signature: (*arrays)
    native: opsmith.stdlib.native.views.broadcast_arrays

  broadcast_shapes:
    doc: The shape to which these broadcast.
    signature: (*shapes)
    native: opsmith.stdlib.native.views.broadcast_shapes

  expand_dims:
    doc: A view with new axes of length 1, at these positions of the result.
    signature: (x, /, axis=0)
    native: opsmith.stdlib.native.views.expand_dims

  squeeze:
    doc: A view without these axes, which must have length 1.
    signature: (x, /, axis)
    native: opsmith.stdlib.native.views.squeeze

  flip:
    doc: A view that is reversed along these axes, or all of them.
    signature: (x, /, *, axis=None)
    native: opsmith.stdlib.native.views.flip
    examples:
      - flip([1, 2, 3]) == [3, 2, 1]

  moveaxis:
    doc: A view with some axes moved, and the others in their order.
    signature: (x, source, destination, /)
    native: opsmith.stdlib.native.views.moveaxis

  unstack:
    doc: A tuple of views, one for each index of an axis.
    signature: (x, /, *, axis=0)
    native: opsmith.stdlib.native.views.unstack

  matrix_transpose:
    doc: A view with the last two axes swapped.
    signature: (x, /)
    native: opsmith.stdlib.native.views.matrix_transpose

  # Joining and repeating

  concat:
    doc: Arrays joined along an axis that they have. With `axis=None` they are flattened first.
    signature: (arrays, /, *, axis=0)
    native: opsmith.stdlib.native.joining.concat

  stack:
    doc: Arrays of one shape, joined along a new axis.
    signature: (arrays, /, *, axis=0)
    native: opsmith.stdlib.native.joining.stack

  roll:
    doc: Elements moved on by `shift`; those that leave at one end enter at the other.
    signature: (x, /, shift, *, axis=None)
    native: opsmith.stdlib.native.joining.roll
    examples:
      - roll([1, 2, 3], 1) == [3, 1, 2]

  tile:
    doc: The whole of `x`, repeated along each axis.
    signature: (x, repetitions, /)
    native: opsmith.stdlib.native.joining.tile

  repeat:
    doc: Each element repeated, all as often or each by its own count.
    signature: (x, repeats, /, *, axis=None)
    native: opsmith.stdlib.native.joining.repeat
    examples:
      - repeat([7, 8], [2, 1]) == [7, 7, 8]

  diff:
    doc: Differences between neighbours, taken `n` times.
    signature: (x, /, *, axis=-1, n=1, prepend=None, append=None)
    native: opsmith.stdlib.native.joining.diff
    examples:
      - diff([1, 4, 9]) == [3, 5]

  # Choosing, sorting and searching

  take:
    doc: The slices at these indices of an axis. With `axis=None`, `x` is flattened first.
    signature: (x, indices, /, *, axis=None)
    native: opsmith.stdlib.native.indexing.take
    examples:
      - take([5, 6, 7], [-1, 0]) == [7, 5]

  take_along_axis:
    doc: From each row of `x`, the elements at the same row of `indices`.
    signature: (x, indices, /, *, axis=-1)
    native: opsmith.stdlib.native.indexing.take_along_axis

  sort:
    doc: A sorted copy. NaN counts as greater than every number.
    signature: (x, /, *, axis=-1, descending=False, stable=True)
    native: opsmith.stdlib.native.sorting.sort
    examples:
      - sort([3, 1, 2]) == [1, 2, 3]

  argsort:
    doc: The indices that sort each row.
    signature: (x, /, *, axis=-1, descending=False, stable=True)
    native: opsmith.stdlib.native.sorting.argsort

  nonzero:
    doc: For each axis, the indices of the elements that are not zero.
    signature: (x, /)
    native: opsmith.stdlib.native.sorting.nonzero

  searchsorted:
    doc: >-
      Where each value of `x2` would go in the sorted vector `x1`: before its equals, or with
      "right" after them.
    signature: (x1, x2, /, *, side="left", sorter=None)
    native: opsmith.stdlib.native.sorting.searchsorted
    examples:
      - searchsorted([1, 3, 5], [3, 4]) == [1, 2]

  isin:
    doc: Whether each element of `x1` equals one of `x2`.
    signature: (x1, x2, /, *, invert=False)
    native: opsmith.stdlib.native.sets.isin

  unique_values:
    doc: The distinct values, sorted. Every NaN is distinct.
    signature: (x, /)
    native: opsmith.stdlib.native.sets.unique_values
    examples:
      - unique_values([2, 1, 2]) == [1, 2]

  unique_counts:
    doc: The distinct `values`, and their `counts`.
    signature: (x, /)
    native: opsmith.stdlib.native.sets.unique_counts

  unique_inverse:
    doc: The distinct `values`, and the `inverse_indices` that rebuild `x` from them.
    signature: (x, /)
    native: opsmith.stdlib.native.sets.unique_inverse

  unique_all:
    doc: >-
      The distinct `values`, the `indices` where they first occur, the `inverse_indices` and the
      `counts`.
    signature: (x, /)
    native: opsmith.stdlib.native.sets.unique_all

  # Linear algebra

  matmul:
    doc: >-
      Matrix product. A vector is a row on the left and a column on the right, and stacks broadcast.
    signature: (x1, x2, /)
    native: opsmith.stdlib.native.products.matmul
    operator: "@"
    examples:
      - matmul([[1, 2], [3, 4]], [1, 1]) == [3, 7]

  tensordot:
    doc: >-
      Sum of products over the last `axes` axes of `x1` and the first of `x2`, or over two lists of
      axes.
    signature: (x1, x2, /, *, axes=2)
    native: opsmith.stdlib.native.products.tensordot

  linalg.cholesky:
    doc: The triangular factor of each Hermitian positive-definite matrix.
    signature: (x, /, *, upper=False)
    native: opsmith.stdlib.native.linalg.cholesky

  linalg.cross:
    doc: Cross product of vectors of length 3.
    signature: (x1, x2, /, *, axis=-1)
    native: opsmith.stdlib.native.linalg.cross

  linalg.det:
    doc: Determinant of each matrix.
    signature: (x, /)
    native: opsmith.stdlib.native.linalg.det

  linalg.diagonal:
    doc: A view of each matrix's diagonal that is `offset` above the main one.
    signature: (x, /, *, offset=0)
    native: opsmith.stdlib.native.views.diagonal

  linalg.eig:
    doc: The complex `eigenvalues` of each matrix, and its `eigenvectors` as columns.
    signature: (x, /)
    native: opsmith.stdlib.native.linalg.eig

  linalg.eigh:
    doc: The ascending `eigenvalues` of each Hermitian matrix, and its `eigenvectors` as columns.
    signature: (x, /)
    native: opsmith.stdlib.native.linalg.eigh

  linalg.eigvals:
    doc: The complex eigenvalues of each matrix.
    signature: (x, /)
    native: opsmith.stdlib.native.linalg.eigvals

  linalg.eigvalsh:
    doc: The ascending eigenvalues of each Hermitian matrix.
    signature: (x, /)
    native: opsmith.stdlib.native.linalg.eigvalsh

  linalg.inv:
    doc: Inverse of each matrix.
    signature: (x, /)
    native: opsmith.stdlib.native.linalg.inv

  linalg.matmul:
    doc: The same as `matmul`.
    signature: (x1, x2, /)
    native: opsmith.stdlib.native.products.matmul

  linalg.matrix_norm:
    doc: Norm of each matrix. `ord` is "fro", "nuc", 1, 2, inf, or the negative of such a number.
    signature: (x, /, *, keepdims=False, ord="fro")
    native: opsmith.stdlib.native.linalg.matrix_norm

  linalg.matrix_power:
    doc: Each square matrix to an integer power.
    signature: (x, n, /)
    native: opsmith.stdlib.native.linalg.matrix_power

  linalg.matrix_rank:
    doc: How many singular values of each matrix exceed `rtol` times the largest.
    signature: (x, /, *, rtol=None)
    native: opsmith.stdlib.native.linalg.matrix_rank

  linalg.matrix_transpose:
    doc: The same as `matrix_transpose`.
    signature: (x, /)
    native: opsmith.stdlib.native.views.matrix_transpose

  linalg.outer:
    doc: The matrix of all products of two vectors' elements.
    signature: (x1, x2, /)
    native: opsmith.stdlib.native.linalg.outer

  linalg.pinv:
    doc: >-
      Pseudo-inverse of each matrix. Singular values up to `rtol` times the largest count as zero.
    signature: (x, /, *, rtol=None)
    native: opsmith.stdlib.native.linalg.pinv

  linalg.qr:
    doc: >-
      Each matrix as an orthonormal `Q` times an upper triangular `R`. With "complete", `Q` is
      square.
    signature: (x, /, *, mode="reduced")
    native: opsmith.stdlib.native.linalg.qr

  linalg.slogdet:
    doc: The `sign` of each determinant, and `logabsdet`, the logarithm of its size.
    signature: (x, /)
    native: opsmith.stdlib.native.linalg.slogdet

  linalg.solve:
    doc: The solution of `x1 @ result == x2`.
    signature: (x1, x2, /)
    native: opsmith.stdlib.native.linalg.solve

  linalg.svd:
    doc: Each matrix as unitary `U` and `Vh` around its descending singular values `S`.
    signature: (x, /, *, full_matrices=True)
    native: opsmith.stdlib.native.linalg.svd

  linalg.svdvals:
    doc: The descending singular values of each matrix.
    signature: (x, /)
    native: opsmith.stdlib.native.linalg.svdvals

  linalg.tensordot:
    doc: The same as `tensordot`.
    signature: (x1, x2, /, *, axes=2)
    native: opsmith.stdlib.native.products.tensordot

  linalg.trace:
    doc: Sum of a diagonal of each matrix.
    signature: (x, /, *, offset=0, dtype=None)
    native: opsmith.stdlib.native.linalg.trace

  linalg.vecdot:
    doc: The same as `vecdot`.
    signature: (x1, x2, /, *, axis=-1)
    native: opsmith.stdlib.native.linalg.vecdot

  linalg.vector_norm:
    doc: The `ord`-norm over some axes, or all of them.
    signature: (x, /, *, axis=None, keepdims=False, ord=2)
    native: opsmith.stdlib.native.linalg.vector_norm

  # Fourier transforms

  fft.fft:
    doc: Discrete Fourier transform along an axis, which is first cut or padded to `n`.
    signature: (x, /, *, n=None, axis=-1, norm="backward")
    native: opsmith.stdlib.native.fft.fft

  fft.ifft:
    doc: Inverse of `fft`.
    signature: (x, /, *, n=None, axis=-1, norm="backward")
    native: opsmith.stdlib.native.fft.ifft

  fft.rfft:
    doc: >-
      Transform of real rows: the `n // 2 + 1` terms of non-negative frequency.
    signature: (x, /, *, n=None, axis=-1, norm="backward")
    native: opsmith.stdlib.native.fft.rfft

  fft.irfft:
    doc: Inverse of `rfft`, with `n` real points.
    signature: (x, /, *, n=None, axis=-1, norm="backward")
    native: opsmith.stdlib.native.fft.irfft

  fft.hfft:
    doc: The real transform, with `n` points, of a Hermitian signal given by its first half.
    signature: (x, /, *, n=None, axis=-1, norm="backward")
    native: opsmith.stdlib.native.fft.hfft

  fft.ihfft:
    doc: Inverse of `hfft`.
    signature: (x, /, *, n=None, axis=-1, norm="backward")
    native: opsmith.stdlib.native.fft.ihfft

  fft.fftn:
    doc: Discrete Fourier transform over several axes, which are first cut or padded to `s`.
    signature: (x, /, *, s=None, axes=None, norm="backward")
    native: opsmith.stdlib.native.fft.fftn

  fft.ifftn:
    doc: Inverse of `fftn`.
    signature: (x, /, *, s=None, axes=None, norm="backward")
    native: opsmith.stdlib.native.fft.ifftn

  fft.rfftn:
    doc: >-
      `fftn` of real input, with the last of the axes halved as in `rfft`.
    signature: (x, /, *, s=None, axes=None, norm="backward")
    native: opsmith.stdlib.native.fft.rfftn

  fft.irfftn:
    doc: Inverse of `rfftn`.
    signature: (x, /, *, s=None, axes=None, norm="backward")
    native: opsmith.stdlib.native.fft.irfftn

  fft.fftfreq:
    doc: The frequency of each term of `fft`, for `n` samples that are `d` apart.
    signature: (n, /, *, d=1.0, dtype=None, device=None)
    native: opsmith.stdlib.native.fft.fftfreq

  fft.rfftfreq:
    doc: The frequency of each term of `rfft`, for `n` samples that are `d` apart.
    signature: (n, /, *, d=1.0, dtype=None, device=None)
    native: opsmith.stdlib.native.fft.rfftfreq

  fft.fftshift:
    doc: A spectrum rolled so that frequency zero is in the middle.
    signature: (x, /, *, axes=None)
    native: opsmith.stdlib.native.fft.fftshift

  fft.ifftshift:
    doc: Inverse of `fftshift`.
    signature: (x, /, *, axes=None)
    native: opsmith.stdlib.native.fft.ifftshift

  # Kernels behind the native ops. Those that only move data see it as unsigned integers.

  _astype:
    signature: (x, /, *, dtype)
    dtypes: all
    types: {x: dtype}
    formula: x
    grad: d_x = d_result

  # These two give builtins their derivatives, for the second ones of lgamma and gelu.

  _digamma:
    signature: (x)
    dtypes: [float32, float64]
    formula: builtin.digamma(x)
    grad: |
      z, total = float64(1 - float64(x) if x < 0.5 else x), float64(0)
      for k in (0, 1, 2, 3, 4, 5, 6, 7, 8, 9):
          total = total + 1 / (z + k)**2
      w, series = 1 / (z + 10), float64(0)
      for bernoulli in (7 / 6, -691 / 2730, 5 / 66, -1 / 30, 1 / 42, -1 / 30, 1 / 6):
          series = (series + bernoulli) * (w * w)
      total = total + w * (1 + w / 2 + series)
      d_x = d_result * T((pi / sin(pi * float64(x - round(x))))**2 - total if x < 0.5 else total)

  _gelu_slope:
    signature: (x)
    dtypes: [float32, float64]
    formula: builtin.gelu_slope(x)
    grad: d_x = d_result * 0.3989422804014327 * exp(-0.5 * x * x) * (2 - x * x)

  _progression:
    signature: (start, step, *, count) -> values[count]
    dtypes: [int64, float64]
    types: {count: int64}
    formula: values[:] = start + step * arange(count)

  _take:
    signature: (x[n], indices[count]) -> taken[count]
    dtypes: [unsigned, complex]
    types: {indices: int64}
    formula: |
      for i in range(count):
          taken[i] = x[indices[i]]

  _compress:
    signature: (x[n], mask[n], *, count) -> kept[count]
    dtypes: [unsigned, complex]
    types: {mask: bool, count: int64}
    c: |
      /* Masks often have long runs, and many flags can be tested at once. */
      for (int64_t i = 0, found = 0; i < n && found < count; i += 32) {
          uint64_t any = 1, every = 0, flags[4];
          if (i + 32 <= n) {
              __builtin_memcpy(flags, mask + i, 32);
              any = flags[0] | flags[1] | flags[2] | flags[3];
              every = flags[0] & flags[1] & flags[2] & flags[3];
          }
          if (any == 0) {
              continue;
          } else if (i + 32 > n || found + 32 > count) {
              for (int64_t k = i; k < i + 32 && k < n && found < count; k++) {
                  kept[found] = x[k];
                  found += mask[k] != 0;
              }
          } else if (every == 0x0101010101010101) {
              __builtin_memcpy(kept + found, x + i, 32 * sizeof(T));
              found += 32;
          } else {
              for (int k = 0; k < 32; k++) {
                  kept[found] = x[i + k];
                  found += mask[i + k] != 0;
              }
          }
      }

  _positions:
    signature: (mask[n], *, count) -> positions[count]
    dtypes: bool
    types: {count: int64, positions: int64}
    c: |
      int64_t i = 0, found = 0;
      for (uint64_t flags; i + 8 <= n && found + 8 <= count; i += 8) {
          __builtin_memcpy(&flags, mask + i, 8);
          for (int k = 0; k < 8 && flags; k++) {
              positions[found] = i + k;
              found += mask[i + k] != 0;
          }
      }
      for (; i < n && found < count; i++) {
          positions[found] = i;
          found += mask[i] != 0;
      }

  _repeated_positions:
    signature: (counts[n], *, total) -> positions[total]
    dtypes: int64
    types: {total: int64}
    formula: |
      filled = 0
      for i in range(n):
          positions[filled:filled + counts[i]] = i
          filled += counts[i]

  _advance:
    signature: (offset, index, *, length=0, stride=0)
    dtypes: int64
    formula: offset + stride * (index + length if index < 0 else index)

  # The order of `sort`: NaN is last, and complex numbers go by their real parts first.
  _precedes:
    signature: (a, b)
    dtypes: [int32, int64, uint64, float32, float64, complex128]
    types: {result: bool}
    formula:
      integer: a < b
      floating: a < b or (b != b and a == a)
      complex: |
        a_nans = 2 * int64(isnan(real(a))) + int64(isnan(imag(a)))
        b_nans = 2 * int64(isnan(real(b))) + int64(isnan(imag(b)))
        by_parts = real(a) < real(b) or (not real(a) > real(b) and imag(a) < imag(b))
        return by_parts if a_nans == b_nans else a_nans < b_nans

  _search:
    signature: (ordered[n], values[count], *, right=False) -> places[count]
    dtypes: [int32, int64, uint64, float32, float64, complex128]
    types: {places: int64}
    formula: |
      for i in range(count):
          place = 0
          left = n
          for _ in range(64):
              if left == 0:
                  break
              half = left >> 1
              middle = ordered[place + half]
              passes = not _precedes(values[i], middle) if right else _precedes(middle, values[i])
              place += (left - half) * int64(passes)
              left = half
          places[i] = place

  _row_times_matrix:
    signature: (row[n], matrix[n, k]) -> product[k]
    dtypes: [int32, int64]
    formula: |
      for i in range(n):
          product[:] = product + row[i] * matrix[i]
