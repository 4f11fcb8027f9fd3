library: geo

ops:
  haversine:
    doc: Great-circle distance between points given in radians, in the unit of `radius`.
    signature: (lat1, lon1, lat2, lon2, *, radius=6371.0)
    dtypes: [float32, float64]
    formula: |
      a = sin((lat2 - lat1) / 2)**2 + cos(lat1) * cos(lat2) * sin((lon2 - lon1) / 2)**2
      # Between antipodes, rounding can take `a` just past 1.
      return 2 * radius * asin(sqrt(min(a, 1)))
    examples:
      - haversine(0, 0, 0, 1, radius=2.0) == 2
