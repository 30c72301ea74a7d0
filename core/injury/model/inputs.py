"""A matrix whose first columns are dense and whose others, the words, are nearly all zero."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from scipy import sparse


@dataclass(frozen=True)
class Inputs:
    """Rows for a model. Each half is multiplied in the way that is fast for it."""

    dense: np.ndarray
    rare: sparse.csr_array

    @classmethod
    def of(cls, dense: np.ndarray) -> Inputs:
        return cls(dense, sparse.csr_array((len(dense), 0), dtype=dense.dtype))

    @classmethod
    def stack(cls, parts: list[Inputs]) -> Inputs:
        rare = sparse.vstack([part.rare for part in parts], format="csr")
        return cls(np.vstack([part.dense for part in parts]), rare)

    def __len__(self) -> int:
        return len(self.dense)

    @property
    def width(self) -> int:
        return self.dense.shape[1] + self.rare.shape[1]

    def __getitem__(self, rows: np.ndarray | slice) -> Inputs:
        return Inputs(self.dense[rows], self.rare[rows])

    def __matmul__(self, weights: np.ndarray) -> np.ndarray:
        split = self.dense.shape[1]
        return self.dense @ weights[:split] + self.rare @ weights[split:]

    def weight_gradient(self, output_gradient: np.ndarray) -> np.ndarray:
        """The gradient of the weights of `self @ weights`, given that of its result."""
        return np.vstack([self.dense.T @ output_gradient, self.rare.T @ output_gradient])

    def column_squares(self) -> np.ndarray:
        """The sum of each column's squares."""
        dense = np.einsum("ij,ij->j", self.dense, self.dense)
        return np.concatenate([dense, self.rare.power(2).sum(axis=0)])

    def compact(self) -> tuple[Inputs, np.ndarray]:
        """These rows without the columns that none of them uses, and which columns remain."""
        is_used = np.zeros(self.rare.shape[1], bool)
        is_used[self.rare.indices] = True
        used = np.flatnonzero(is_used)
        indices = (np.cumsum(is_used, dtype=np.int32) - 1)[self.rare.indices]
        rare = sparse.csr_array((self.rare.data, indices, self.rare.indptr), (len(self), len(used)))
        split = self.dense.shape[1]
        return Inputs(self.dense, rare), np.concatenate([np.arange(split), split + used])
