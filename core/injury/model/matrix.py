"""A feature matrix whose first columns are dense and whose others, the words, are sparse."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from core.injury.text.sparse import SparseRows


@dataclass(frozen=True)
class FeatureMatrix:
    """(rows, width). Each half is multiplied in the way that is fast for it."""

    dense: np.ndarray
    sparse: SparseRows

    @classmethod
    def of(cls, dense: np.ndarray) -> FeatureMatrix:
        nothing = np.empty(0, dense.dtype)
        return cls(dense, SparseRows.of(nothing, nothing, np.zeros(len(dense), int), 0))

    @classmethod
    def stack(cls, parts: Iterable[FeatureMatrix], rows: int) -> FeatureMatrix:
        """Of `rows` in all. The parts are let go one by one, so that no second copy is held."""
        dense, words, done = None, [], 0
        for part in parts:
            if dense is None:
                dense = np.empty((rows, part.dense.shape[1]), part.dense.dtype)
            dense[done : done + len(part)] = part.dense
            done += len(part)
            words.append(part.sparse)
        assert dense is not None and done == rows
        return cls(dense, SparseRows.stack(words))

    def __len__(self) -> int:
        return len(self.dense)

    @property
    def width(self) -> int:
        return self.dense.shape[1] + self.sparse.width

    def __getitem__(self, rows: np.ndarray | slice) -> FeatureMatrix:
        return FeatureMatrix(self.dense[rows], self.sparse[rows])

    def __matmul__(self, weights: np.ndarray) -> np.ndarray:
        split = self.dense.shape[1]
        dense_weights = weights[:split].astype(np.result_type(self.dense, weights), copy=False)
        return self.dense @ dense_weights + self.sparse @ weights[split:]


class TrainingBatch:
    """Rows to take gradients on, without the columns that none of them uses. It needs SciPy."""

    def __init__(self, inputs: FeatureMatrix) -> None:
        words, used = inputs.sparse.compact()
        self._dense, self._words = inputs.dense, words.to_scipy()
        self._split = inputs.dense.shape[1]
        self.columns = np.concatenate([np.arange(self._split), self._split + used])
        """The columns of `inputs` that remain."""

    def __matmul__(self, weights: np.ndarray) -> np.ndarray:
        return self._dense @ weights[: self._split] + self._words @ weights[self._split :]

    def weight_gradient(self, output_gradient: np.ndarray) -> np.ndarray:
        """The gradient of the weights of `self @ weights`, given that of its result."""
        return np.vstack([self._dense.T @ output_gradient, self._words.T @ output_gradient])

    def column_squares(self) -> np.ndarray:
        """The sum of each column's squares."""
        dense, words = np.einsum("ij,ij->j", self._dense, self._dense), self._words
        squares = np.bincount(words.indices, np.square(words.data), words.shape[1])
        return np.concatenate([dense, squares], dtype=dense.dtype)
