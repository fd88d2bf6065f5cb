"""Kernel ridge regression, solved exactly without ever holding the kernel matrix."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

BLOCK_ROWS = 512


class Solution(NamedTuple):
    weights: NDArray[np.float32]
    """A text's kernel row times these gives its score for each target column."""
    norms: NDArray[np.float32]
    """The length of each column's fitted function in the kernel's feature space."""


def solve(
    kernel_rows: Callable[[slice], NDArray[np.float32]], targets: NDArray[np.float32], penalty: float
) -> Solution:
    """Fit `targets`, which has a row for each example. `kernel_rows` is asked for each row once, in order.

    With K + penalty·I = L·Lᵀ, this builds F = L⁻¹ a block of rows at a time, each from the rows above it.
    Only F's lower triangle is stored (2n² bytes), and FᵀF is the inverse from which the weights follow.
    """
    size = len(targets)
    factor: list[NDArray[np.float32]] = []
    weights = np.zeros_like(targets)
    for start in range(0, size, BLOCK_ROWS):
        stop = min(start + BLOCK_ROWS, size)
        kernel = kernel_rows(slice(start, stop))[:, :stop]
        identity = np.eye(stop - start, dtype=np.float32)

        # Take out of these examples what the earlier ones explain, and factorise what is left.
        unexplained = kernel[:, start:] + penalty * identity
        block = np.hstack([np.zeros_like(kernel[:, :start]), identity])
        for earlier in factor:
            width = earlier.shape[1]
            overlap = kernel[:, :width] @ earlier.T
            unexplained -= overlap @ overlap.T
            block[:, :width] -= overlap @ earlier
        block = np.linalg.inv(np.linalg.cholesky(unexplained)) @ block
        factor.append(block)

        weights[:stop] += block.T @ (block @ targets[:stop])

    fitted = targets - penalty * weights
    return Solution(weights, np.sqrt((weights * fitted).sum(axis=0)))
