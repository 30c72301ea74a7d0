"""A sparse matrix in NumPy alone: SciPy's would add 27 MB to a program that only predicts."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import TYPE_CHECKING

import numpy as np

if TYPE_CHECKING:
    from scipy.sparse import csr_array

_ENTRIES_IN_CACHE = 2_048


@dataclass(frozen=True)
class SparseRows:
    """(rows, width) in compressed sparse row form, under SciPy's names."""

    data: np.ndarray
    indices: np.ndarray
    """The column of each of `data`."""
    indptr: np.ndarray
    """(rows + 1,): where each row starts in `data`."""
    width: int

    @classmethod
    def of(
        cls, data: np.ndarray, indices: np.ndarray, lengths: np.ndarray, width: int
    ) -> SparseRows:
        """From the entries, row after row, and how many each row has."""
        indptr = np.append(0, np.cumsum(lengths)).astype(np.int32)
        return cls(data, indices.astype(np.int32, copy=False), indptr, width)

    @classmethod
    def stack(cls, parts: Sequence[SparseRows]) -> SparseRows:
        """One below another."""
        pieces = zip(*((part.data, part.indices, part.lengths) for part in parts), strict=True)
        data, indices, lengths = map(np.concatenate, pieces)
        return cls.of(data, indices, lengths, parts[0].width)

    def __len__(self) -> int:
        return len(self.indptr) - 1

    @property
    def lengths(self) -> np.ndarray:
        """(rows,): the number of entries in each."""
        return np.diff(self.indptr)

    @property
    def entry_rows(self) -> np.ndarray:
        """The row of each of `data`."""
        return np.repeat(np.arange(len(self), dtype=np.int32), self.lengths)

    def __getitem__(self, rows: np.ndarray | slice) -> SparseRows:
        starts = self.indptr[:-1][rows]
        lengths = self.indptr[1:][rows] - starts
        entries = np.repeat(starts + lengths - np.cumsum(lengths, dtype=np.int32), lengths)
        entries += np.arange(len(entries), dtype=np.int32)
        return SparseRows.of(self.data[entries], self.indices[entries], lengths, self.width)

    def __matmul__(self, weights: np.ndarray) -> np.ndarray:
        """Only the rows of `weights` that are needed are read, so it can stay in half precision."""
        if len(weights) != self.width:
            raise ValueError(f"{len(weights)} rows of weights for {self.width} columns")
        compact, used = self.compact()
        table = weights.take(used, axis=0).astype(np.result_type(self.data, weights), copy=False)
        product = np.empty((len(self), table.shape[1]), table.dtype)
        # Rows of one length make a dense block, which BLAS can multiply.
        order = np.argsort(self.lengths, kind="stable")
        lengths, starts = self.lengths[order], self.indptr[order, None]
        blocks = lengths + np.cumsum(lengths) // _ENTRIES_IN_CACHE
        for first, end in pairwise([*np.unique(blocks, return_index=True)[1].tolist(), len(self)]):
            entries = starts[first:end] + np.arange(lengths[first])
            block = table.take(compact.indices.take(entries), axis=0)
            product[order[first:end]] = (self.data.take(entries)[:, None] @ block)[:, 0]
        return product

    def with_data(self, data: np.ndarray) -> SparseRows:
        return replace(self, data=data)

    def normalised(self) -> SparseRows:
        """With rows of unit length."""
        norms = np.sqrt(np.bincount(self.entry_rows, np.square(self.data), len(self)))
        return self.with_data(self.data / np.repeat(norms.astype(self.data.dtype), self.lengths))

    def beside(self, right: SparseRows) -> SparseRows:
        ends = self.indptr[1:][right.entry_rows]
        return SparseRows(
            np.insert(self.data, ends, right.data),
            np.insert(self.indices, ends, right.indices + self.width),
            self.indptr + right.indptr,
            self.width + right.width,
        )

    def compact(self) -> tuple[SparseRows, np.ndarray]:
        """Without the columns that no row uses, and which columns remain."""
        is_used = np.zeros(self.width, bool)
        is_used[self.indices] = True
        used = np.flatnonzero(is_used)
        places = np.empty(self.width, np.int32)
        places[used] = np.arange(len(used))
        return replace(self, indices=places.take(self.indices), width=len(used)), used

    def dense(self, columns: np.ndarray) -> np.ndarray:
        """(rows, columns)"""
        places = np.full(self.width, -1, np.int32)
        places[columns] = np.arange(len(columns))
        found = places.take(self.indices)
        kept = np.flatnonzero(found >= 0)
        table = np.zeros((len(self), len(columns)), self.data.dtype)
        table[self.entry_rows[kept], found[kept]] = self.data[kept]
        return table

    def to_scipy(self) -> csr_array:
        """For training, which needs the transpose. The arrays are shared."""
        from scipy.sparse import csr_array

        return csr_array((self.data, self.indices, self.indptr), (len(self), self.width))
