"""Extremely randomised trees as plain arrays, so that predicting needs no scikit-learn."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from core.injury.model.cases import Cases
from core.injury.model.matrix import FeatureMatrix
from core.progress import Progress

_ROWS_IN_CACHE = 250


@dataclass(frozen=True)
class ExtraTrees:
    """All trees' nodes in one list. A child below zero is the leaf `~child`."""

    dense_columns: np.ndarray
    sparse_columns: np.ndarray
    roots: np.ndarray
    features: np.ndarray
    thresholds: np.ndarray
    children: np.ndarray
    """(nodes, 2): left, then right. A child always comes after its parent."""
    leaves: np.ndarray
    """(leaves, outcomes): each outcome's share."""

    def probabilities(self, inputs: FeatureMatrix) -> np.ndarray:
        table = _table(inputs, self.dense_columns, self.sparse_columns)
        parts = np.split(table, range(_ROWS_IN_CACHE, len(table), _ROWS_IN_CACHE))
        return np.vstack(list(map(self._walk, parts)))

    def _walk(self, table: np.ndarray) -> np.ndarray:
        values, children = table.ravel(), self.children.ravel()
        # Tree by tree, so that one tree's nodes stay in the cache; `take` is faster than indexing.
        reached = np.repeat(self.roots.astype(np.intp), len(table))
        walking = np.flatnonzero(reached >= 0)
        nodes, row_starts = reached[walking], walking % len(table) * table.shape[1]
        while len(nodes):
            found = values.take(row_starts + self.features.take(nodes))
            right = found > self.thresholds.take(nodes)
            reached[walking] = nodes = children.take(2 * nodes + right).astype(np.intp)
            inner = np.flatnonzero(nodes >= 0)
            walking, nodes, row_starts = (a.take(inner) for a in (walking, nodes, row_starts))
        shares = self.leaves.take(~reached.reshape(len(self.roots), len(table)), axis=0)
        return shares.mean(axis=0, dtype=np.float32)


def grow_forest(
    inputs: FeatureMatrix,
    cases: Cases,
    columns: tuple[np.ndarray, np.ndarray],
    trees: int,
    seed: int,
    progress: Progress,
) -> ExtraTrees:
    """Grow trees on the given dense and sparse columns, one at a time so that it can be stopped."""
    from sklearn.tree import ExtraTreeClassifier

    table = np.asfortranarray(_table(inputs, *columns))
    leaf = max(5, len(cases) // 3_000)
    grown: list[ExtraTrees] = []
    for tree_seed in np.random.default_rng(seed).integers(2**31, size=trees):
        progress.report(len(grown) / trees)
        tree = ExtraTreeClassifier(min_samples_leaf=leaf, max_features=0.07, random_state=tree_seed)
        tree.fit(table, cases.classes, check_input=False)
        grown.append(_as_forest(tree.tree_, np.eye(len(cases.outcomes))[tree.classes_], columns))
    return join(grown)


def join(forests: Sequence[ExtraTrees]) -> ExtraTrees:
    """One forest of all the trees of forests that read the same columns."""
    roots, children = [], []
    nodes = leaves = 0
    for forest in forests:
        roots.append(_shifted(forest.roots, nodes, leaves))
        children.append(_shifted(forest.children, nodes, leaves))
        nodes += len(forest.features)
        leaves += len(forest.leaves)
    return ExtraTrees(
        forests[0].dense_columns,
        forests[0].sparse_columns,
        np.concatenate(roots),
        np.concatenate([forest.features for forest in forests]),
        np.concatenate([forest.thresholds for forest in forests]),
        np.concatenate(children),
        np.concatenate([forest.leaves for forest in forests]),
    )


def _table(
    inputs: FeatureMatrix, dense_columns: np.ndarray, sparse_columns: np.ndarray
) -> np.ndarray:
    return np.hstack([inputs.dense[:, dense_columns], inputs.sparse.dense(sparse_columns)])


def _shifted(links: np.ndarray, nodes: int, leaves: int) -> np.ndarray:
    return np.where(links >= 0, links + nodes, links - leaves)


def _as_forest(
    tree: Any, one_hot: np.ndarray, columns: tuple[np.ndarray, np.ndarray]
) -> ExtraTrees:
    inner = tree.children_left >= 0
    links = np.where(inner, np.cumsum(inner) - 1, -np.cumsum(~inner)).astype(np.int32)
    children = np.column_stack([tree.children_left, tree.children_right])[inner]
    return ExtraTrees(
        *columns,
        roots=links[:1],
        features=tree.feature[inner].astype(np.int32),
        thresholds=tree.threshold[inner].astype(np.float32),
        children=links[children],
        leaves=(tree.value[~inner, 0] @ one_hot).astype(np.float16),
    )
