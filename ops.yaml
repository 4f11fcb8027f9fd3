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
  add:
    doc: Sum of two numbers; for bools, whether either is true.
    signature: (x1, x2, /)
    dtypes: all
    operator: "+"
    formula: x1 + x2
