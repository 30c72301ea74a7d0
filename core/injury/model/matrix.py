"""A feature matrix whose first columns are dense and whose others, the words, are sparse."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array, vstack


@dataclass(frozen=True)
class FeatureMatrix:
    """(rows, width). Each half is multiplied in the way that is fast for it."""

    dense: np.ndarray
    sparse: csr_array

    @classmethod
    def of(cls, dense: np.ndarray) -> FeatureMatrix:
        return cls(dense, csr_array((len(dense), 0), dtype=dense.dtype))

    @classmethod
    def stack(cls, parts: list[FeatureMatrix]) -> FeatureMatrix:
        words = vstack([part.sparse for part in parts], format="csr")
        return cls(np.vstack([part.dense for part in parts]), words)

    def __len__(self) -> int:
        return len(self.dense)

    @property
    def width(self) -> int:
        return self.dense.shape[1] + self.sparse.shape[1]

    def __getitem__(self, rows: np.ndarray | slice) -> FeatureMatrix:
        return FeatureMatrix(self.dense[rows], self.sparse[rows])

    def __matmul__(self, weights: np.ndarray) -> np.ndarray:
        split = self.dense.shape[1]
        return self.dense @ weights[:split] + self.sparse @ weights[split:]

    def weight_gradient(self, output_gradient: np.ndarray) -> np.ndarray:
        """The gradient of the weights of `self @ weights`, given that of its result."""
        return np.vstack([self.dense.T @ output_gradient, self.sparse.T @ output_gradient])

    def column_squares(self) -> np.ndarray:
        """The sum of each column's squares."""
        dense = np.einsum("ij,ij->j", self.dense, self.dense)
        return np.concatenate([dense, self.sparse.power(2).sum(axis=0)])

    def compact(self) -> tuple[FeatureMatrix, np.ndarray]:
        """These rows without the columns that none of them uses, and which columns remain."""
        is_used = np.zeros(self.sparse.shape[1], bool)
        is_used[self.sparse.indices] = True
        used = np.flatnonzero(is_used)
        indices = (np.cumsum(is_used, dtype=np.int32) - 1)[self.sparse.indices]
        words = csr_array((self.sparse.data, indices, self.sparse.indptr), (len(self), len(used)))
        split = self.dense.shape[1]
        return FeatureMatrix(self.dense, words), np.concatenate([np.arange(split), split + used])
