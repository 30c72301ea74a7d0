"""The kernel grows the trees that scikit-learn grows."""

import os
import shutil
import subprocess
import sys
import threading
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.ensemble import RandomForestClassifier
from sklearn.tree import DecisionTreeClassifier

from core.progress import Cancelled, Progress
from core.risk.forest import CUTS, LEAF, jit, kernel
from core.risk.forest.growing import CrossValidation, Workers, grow_forest, tree_seeds
from core.risk.forest.voting import VOTE


def survey(rows, factors, seed=0, noise=1.0):
    rng = np.random.default_rng(seed)
    levels = rng.integers(5, size=(rows, factors), dtype=np.uint8)
    leaning = levels[:, :3].mean(axis=1) + rng.normal(0, noise, rows)
    return levels, leaning.round().clip(0, 4).astype(int)


def seeds(*shape, seed=0):
    return tree_seeds(np.random.default_rng(seed), *shape)


def forest_of(levels, classes, trees, **options):
    with Workers(1) as workers:
        every_factor = np.ones(levels.shape[1], bool)
        return grow_forest(levels, classes, every_factor, seeds(trees), workers, **options)


def tree_without_chance(levels, classes, leaf=1):
    """A tree that tries every factor at every node, and the bootstrap sample it grew on."""
    tree = forest_of(
        levels, classes, 1, min_samples_leaf=leaf, max_features=lambda subsets: subsets.sum(axis=1)
    )
    known, seed = np.arange(len(levels), dtype=np.uint32), seeds(1)[0]
    with np.errstate(over="ignore"):
        bits = jit.random_bits.py_func(seed, known.astype(np.uint64))
    return tree, (bits >> np.uint64(32)) * np.uint64(len(known)) >> np.uint64(32)


def purities(levels, classes, leaf=1):
    """Each split's Gini purity by brute force; 0 where a side would be too small."""
    left = (levels[:, :, None] <= np.arange(CUTS)).reshape(len(levels), -1)
    sides = np.stack([left, ~left]).transpose(0, 2, 1) @ np.eye(5)[classes]
    sizes = sides.sum(axis=2)
    return ((sides**2).sum(axis=2) / np.maximum(sizes, 1)).sum(axis=0) * (sizes.min(axis=0) >= leaf)


def nodes_of(tree, levels, sample):
    """Each node's split and sampled rows, in level order."""
    members = [sample]
    for split, rows in zip(tree.splits, members, strict=True):
        yield split, rows
        if split != LEAF:
            left = levels[rows, split // CUTS] <= split % CUTS
            members += [rows[left], rows[~left]]


@settings(derandomize=True, deadline=None, max_examples=40)
@given(
    rows=st.integers(1, 200),
    factors=st.integers(1, 70),
    leaf=st.integers(1, 4),
    seed=st.integers(0, 999),
)
def test_every_split_is_the_purest_and_trees_are_fully_grown(rows, factors, leaf, seed):
    levels, classes = survey(rows, factors, seed)
    tree, sample = tree_without_chance(levels, classes, leaf)
    leaves = []
    for split, members in nodes_of(tree, levels, sample):
        purity = purities(levels[members], classes[members], leaf)
        if split == LEAF:
            assert len(set(classes[members])) == 1 or not purity.any()
            leaves.append(np.bincount(classes[members], minlength=5))
        else:
            assert purity[split] == pytest.approx(purity.max(), rel=1e-6)
    assert np.array_equal(tree.counts, leaves)
    assert tree.is_sound(factors)


def test_a_tree_is_scikit_learns_down_to_the_first_tie():
    levels, classes = survey(3000, 6)
    tree, sample = tree_without_chance(levels, classes)
    theirs = DecisionTreeClassifier(random_state=0).fit(levels[sample], classes[sample]).tree_
    twins, compared = [0], 0
    for (split, rows), twin in zip(nodes_of(tree, levels, sample), twins, strict=True):
        if split == LEAF:
            assert twin is None or theirs.children_left[twin] == -1
            continue
        purity = purities(levels[rows], classes[rows])
        best = np.flatnonzero(purity > purity.max() * (1 - 1e-6))
        partitions = {(s // CUTS, (levels[rows, s // CUTS] <= s % CUTS).sum()) for s in best}
        if twin is None or len(partitions) > 1:
            twins += [None, None]
            continue
        assert divmod(split, CUTS) == (theirs.feature[twin], int(theirs.threshold[twin]))
        twins += [theirs.children_left[twin], theirs.children_right[twin]]
        compared += 1
    assert compared > 300


def test_no_count_overflows_in_a_large_study():
    levels, classes = survey(80_000, 2, noise=0.3)
    classes[:70_000] = 0
    tree, sample = tree_without_chance(levels, classes)
    theirs = DecisionTreeClassifier().fit(levels[sample], classes[sample])
    assert tree.counts.sum() == 80_000
    assert np.allclose(tree.predict(levels[:500]), theirs.predict_proba(levels[:500]))


def test_a_forest_differs_from_scikit_learns_no_more_than_two_of_theirs_do():
    levels, classes = survey(600, 12)
    levels[:, 8:] //= 4  # rare answers leave nodes where every first candidate is constant
    known, unseen, classes = levels[:200], levels[200:], classes[:200]
    ours = forest_of(known, classes, 300)
    one, other = (RandomForestClassifier(300, random_state=s).fit(known, classes) for s in (0, 1))
    chance = np.abs(one.predict_proba(unseen) - other.predict_proba(unseen)).mean()
    assert np.abs(ours.predict(unseen) - one.predict_proba(unseen)).mean() < 1.1 * chance
    their_sizes = [tree.tree_.node_count for tree in one.estimators_]
    assert ours.sizes.mean() == pytest.approx(np.mean(their_sizes), rel=0.02)


def test_a_root_draws_the_square_root_of_the_factors():
    levels, _ = survey(200, 16)
    forest = forest_of(levels, levels[:, 11], 2000)
    roots = forest.splits[np.cumsum(forest.sizes) - forest.sizes]
    assert np.mean(roots // CUTS == 11) == pytest.approx(4 / 16, abs=0.03)


def test_every_factor_is_drawn_as_often_even_past_the_sixty_fourth():
    levels = np.tile(survey(40, 1)[0], 70)  # all tie, so the first candidate wins
    subset = np.arange(70) % 7 == 6
    with Workers(1) as workers:
        forest = grow_forest(levels, levels[:, 0], subset, seeds(5000), workers)
    roots = forest.splits[np.cumsum(forest.sizes) - forest.sizes] // CUTS
    assert np.bincount(roots)[subset] / 5000 == pytest.approx(0.1, abs=0.015)


def test_subsets_that_differ_by_a_factor_share_most_roots():
    levels, classes = survey(200, 36, noise=9)
    with Workers(1) as workers:
        forests = [
            grow_forest(levels, classes, np.arange(36) >= first, seeds(300), workers)
            for first in (17, 18)
        ]
    one, other = (each.splits[np.cumsum(each.sizes) - each.sizes] for each in forests)
    assert np.mean(one == other) > 0.8


@pytest.mark.parametrize(("rows", "leaf"), [(150, 2), (3000, 1)])  # the larger gets repacked
def test_votes_are_those_of_whole_trees_when_every_branch_is_asked_about(rows, leaf):
    levels, classes = survey(rows, 9)
    twice, fold_seeds = np.tile(levels, (2, 1)), seeds(2, 20)
    subset = np.arange(9) != 4
    with Workers(1) as workers:
        folds = np.repeat([1, 0], rows)
        validation = CrossValidation(twice, np.tile(classes, 2), folds, fold_seeds, workers, leaf)
        whole = grow_forest(levels, classes, subset, fold_seeds[0], workers, leaf)
        assert np.allclose(validation.shares(subset)[rows:], whole.predict(levels), atol=1e-5)
    assert 4 not in whole.splits // CUTS


def test_a_row_has_no_say_in_its_own_prediction():
    levels, classes = survey(100, 5)
    folds, subset = np.arange(100) % 5, np.ones(5, bool)
    changed = np.where(folds == 0, 4 - classes, classes)
    with Workers(1) as workers:
        before, after = (
            CrossValidation(levels, each, folds, seeds(5, 10), workers).shares(subset)
            for each in (classes, changed)
        )
    assert np.array_equal(before[folds == 0], after[folds == 0])
    assert not np.array_equal(before[folds == 1], after[folds == 1])


def test_a_subset_scores_the_same_in_any_batch_on_any_number_of_threads():
    levels, classes = survey(120, 10)
    subsets = np.random.default_rng(0).random((20, 10)) < 0.5  # more than one batch holds
    subsets[2] = False

    folds = np.arange(120) % 5
    with Workers(1) as one, Workers(3) as three:
        alone, together = (
            CrossValidation(levels, classes, folds, seeds(5, 11), each, 3) for each in (one, three)
        )
        shares = np.array([together.shares(subset) for subset in subsets])
        votes = alone.votes(subsets, slice(4)) + alone.votes(subsets, slice(4, 11))
    assert np.array_equal(shares, votes.transpose(0, 2, 1) / (11 * VOTE))
    assert np.allclose(shares.sum(axis=2), 1, atol=1e-5)


def test_a_class_that_the_kernel_has_no_room_for_is_refused():
    with pytest.raises(ValueError, match="class from 0 to 4"):
        forest_of(np.zeros((2, 1), np.uint8), np.array([0, 5]), 1)


def test_a_processor_without_vector_extensions_grows_the_same_forest(tmp_path):
    levels, classes = survey(300, 30)
    np.savez(tmp_path / "in.npz", levels=levels, classes=classes, seeds=seeds(20))
    script = """
import sys, numpy as np
from core.risk.forest.growing import Workers, grow_forest
given = np.load(sys.argv[1])
arrays = given["levels"], given["classes"], np.ones(30, bool), given["seeds"]
print(*grow_forest(*arrays, Workers(1)).splits)
"""
    plain = {
        "NUMBA_CPU_NAME": "generic",
        "NUMBA_CPU_FEATURES": "",
        "NUMBA_CACHE_DIR": str(tmp_path),
    }
    output = subprocess.check_output(
        [sys.executable, "-c", script, tmp_path / "in.npz"],
        env=os.environ | plain,
        cwd=Path(kernel.__file__).parents[3],
    )
    assert list(map(int, output.split())) == forest_of(levels, classes, 20).splits.tolist()


def test_an_edit_to_any_of_the_kernels_files_outdates_its_cache(tmp_path):
    forest_of(*survey(10, 3), 1)
    copy = tmp_path / "core" / "risk" / "forest"
    shutil.copytree(Path(kernel.__file__).parent, copy, ignore=shutil.ignore_patterns("*.pyc"))
    shutil.copytree(kernel.grow_trees.stats.cache_path, copy / "__pycache__", dirs_exist_ok=True)
    for package in copy.parents[:2]:
        (package / "__init__.py").touch()
    script = (
        "from core.risk.forest.kernel import grow_trees\n"
        "print(len(grow_trees._cache._cache_file._load_index()))"
    )

    def cached_versions():
        environment = os.environ | {"NUMBA_CACHE_DIR": ""}
        command = [sys.executable, "-c", script]
        return int(subprocess.check_output(command, cwd=tmp_path, env=environment))

    assert cached_versions() > 0
    gini = copy / "splitting.py"
    gini.write_text(gini.read_text().replace("left * left", "left"))
    assert cached_versions() == 0


def test_a_cancel_does_not_wait_for_a_busy_thread():
    progress, released, finished = Progress(), threading.Event(), []

    def busy(_):
        progress.cancel()
        finished.append(released.wait(30))

    with pytest.raises(Cancelled), Workers(2, progress) as workers:
        workers.map(busy, [1])
    assert not finished
    released.set()
