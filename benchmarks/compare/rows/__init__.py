"""The rows of the table, in order."""

from . import elementwise, images, matmul, moves, reductions, sampling

ROWS = [
    row
    for module in (elementwise, reductions, moves, sampling, matmul, images)
    for row in module.ROWS
]
