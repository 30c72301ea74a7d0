"""Finding interviews whose answers are too alike to be two people's."""

import numpy as np

_PASSES = 40
_SORTED_BY = 20
"""Answers in a sort key: at three bits each they fit one integer."""
_REFERENCE_ROWS = 1000
_REFERENCE_RANK = 12
_LEAST_GAP = 5
_FEWEST_UNUSUAL = 6
"""Two people who mostly give one answer may agree in every answer by chance."""


def independent_people(names: np.ndarray, answers: np.ndarray) -> np.ndarray:
    """A number for each row, shared by rows with one name and by copies of a row.

    `answers` has shape (rows, factors), with NaN for none. A copy on each side of a split would
    let a model pass its check by rote, and a test would count one voice twice.
    """
    people = np.unique(names, return_inverse=True)[1]
    links = people[copied_pairs(np.nan_to_num(answers).astype(np.uint8))]
    # Connected components by hooking and shortcutting. SciPy's would take a quarter second to load.
    root = np.arange(len(people))
    while (root[links[0]] != root[links[1]]).any():
        np.minimum.at(root, root[links].max(axis=0), root[links].min(axis=0))
        while (root != root[root]).any():
            root = root[root]
    return np.unique(root[people], return_inverse=True)[1]


def copied_pairs(levels: np.ndarray) -> np.ndarray:
    """Pairs of rows of `levels` (interviews by factors, 0 for none), with shape (2, pairs).

    A pair is identical, or differs in at most half as many answers as either row does from its
    twelfth nearest neighbour, and in five fewer (a ratio test). So the bar follows the survey:
    those who give nearly the usual answers resemble many, and are not taken for copies. Many
    copies of one row come as a chain of pairs.
    """
    levels = levels[:, levels.any(axis=0)]
    counts = level_counts(levels)
    varied = np.flatnonzero(counts.sum(axis=1) - counts.max(axis=1) >= _FEWEST_UNUSUAL)
    if len(varied) < 2:
        return np.zeros((2, 0), int)
    pairs, distances = _close_pairs(levels[varied])
    rows, places = np.unique(pairs := varied[pairs], return_inverse=True)
    usual = _distance_to_neighbours(levels, rows)[places.reshape(pairs.shape)].min(axis=0)
    return pairs[:, distances <= np.clip(np.minimum(usual / 2, usual - _LEAST_GAP), 0, None)]


def level_counts(levels: np.ndarray) -> np.ndarray:
    """How often each row gives each answer, with shape (rows, answers)."""
    highest = int(levels.max(initial=1))
    return np.stack([(levels == level).sum(axis=1) for level in range(1, highest + 1)], axis=1)


def _close_pairs(levels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Neighbours when sorted by random sets of answers, if two thirds of their answers agree."""
    count, width = levels.shape
    random, found = np.random.default_rng(0), []
    for _ in range(_PASSES):
        columns = random.permutation(width)[:_SORTED_BY]
        order = np.argsort(levels[:, columns] @ 8 ** np.arange(len(columns)), kind="stable")
        ordered = levels[order]
        close = 3 * (ordered[1:] != ordered[:-1]).sum(axis=1) <= width
        found.append(order[:-1][close] * count + order[1:][close])
    pairs = np.array(np.divmod(np.unique(np.concatenate(found)), count))
    return pairs, (levels[pairs[0]] != levels[pairs[1]]).sum(axis=1)


def _distance_to_neighbours(levels: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """In how many answers each of `rows` differs from its twelfth nearest distinct row."""
    whole_rows = np.ascontiguousarray(levels).view(f"V{levels.shape[1]}").ravel()
    distinct = np.unique(whole_rows, return_index=True)[1]
    reference = _one_hot(levels[distinct[:: 1 + len(distinct) // _REFERENCE_ROWS]])
    rank = min(_REFERENCE_RANK, len(reference) - 1)
    return np.concatenate(
        [
            np.partition(levels.shape[1] - _one_hot(levels[batch]) @ reference.T, rank)[:, rank]
            for batch in np.split(rows, range(2000, len(rows), 2000))
        ]
    )


def _one_hot(levels: np.ndarray) -> np.ndarray:
    return (levels[:, :, None] == np.arange(6)).reshape(-1, 6 * levels.shape[1]).astype(np.float32)
