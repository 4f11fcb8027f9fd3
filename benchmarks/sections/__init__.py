"""Every table of the benchmark, in the order of the pages."""

from . import (
    compilers,
    derivatives,
    elementwise,
    everyday,
    formulas,
    frameworks,
    grid,
    growth,
    products,
    resources,
    rows,
    sequential,
    tensors,
)

SECTIONS = [
    *formulas.SECTIONS,
    *elementwise.SECTIONS,
    *rows.SECTIONS,
    *sequential.SECTIONS,
    *everyday.SECTIONS,
    *products.SECTIONS,
    *compilers.SECTIONS,
    *frameworks.SECTIONS,
    *derivatives.SECTIONS,
    *tensors.SECTIONS,
    *grid.SECTIONS,
    *resources.SECTIONS,
    *growth.SECTIONS,
]
