"""Every table of the benchmark, in the order of the page."""

from . import elementwise, formulas, frameworks, grid, resources, rows, tensors

SECTIONS = [
    section
    for module in (formulas, elementwise, rows, frameworks, tensors, grid, resources)
    for section in module.SECTIONS
]
