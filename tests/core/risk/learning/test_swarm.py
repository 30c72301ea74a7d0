from dataclasses import replace

import numpy as np
import pytest

from core.errors import MineRiskError
from core.risk.forest.growing import CrossValidation, Workers, tree_seeds
from core.risk.learning.settings import PAPER, Settings
from core.risk.learning.swarm import RacedFitness, decode, next_position, next_velocity, optimise


def test_the_papers_example_particle_decodes_as_printed():
    particle = [2.2, 1.0, -3.0, -5.0, -2.3, 2.9, -1.5, -2.9, -1.6, -3.6, 1.0, 1.4, 3.3, 0.0]
    assert (np.flatnonzero(decode(np.array(particle))) + 1).tolist() == [1, 2, 6, 11, 12, 13]


def test_equations_3_and_4_with_their_clamps():
    settings = replace(PAPER, inertia=0.5, cognitive=1.0, social=3.0)
    velocity, position = np.array([1.0, 5.0]), np.array([0.5, 4.0])
    own, best = np.array([1.0, 5.0]), np.array([-0.5, 50.0])
    r1, r2 = np.random.default_rng(0).random((2, 2))[:, 0]
    moved = next_velocity(velocity, position, own, best, settings, np.random.default_rng(0))
    assert moved == pytest.approx([0.5 * 1 + 1 * r1 * 0.5 + 3 * r2 * -1, 5])
    assert next_position(position, moved, settings) == pytest.approx([0.5 + moved[0], 5])


def test_a_swarm_finds_a_planted_subset_and_its_best_never_worsens():
    wanted, asked = np.arange(70) % 3 == 0, []

    def fitness(subsets, _):
        asked.extend(subsets)
        return (subsets == wanted).mean(axis=-1)

    best = [
        (each == wanted).mean() for each in optimise(fitness, 70, PAPER, np.random.default_rng(0))
    ]
    assert len(asked) == 20_000
    assert best == sorted(best)
    assert best[0] < 0.75
    assert best[-1] > 0.85


def test_a_tie_for_the_swarms_best_goes_to_the_newer_position():
    batches = []

    def fitness(subsets, _):
        batches.append(subsets)
        return np.arange(len(subsets)) == len(batches)

    flight = optimise(fitness, 36, PAPER, np.random.default_rng(0))
    first, second = next(flight), next(flight)
    assert first.tolist() == batches[0][1].tolist()
    assert second.tolist() == batches[1][2].tolist() != first.tolist()


@pytest.mark.parametrize("rows", [100, 600])
def test_racing_saves_a_third_of_the_trees_and_drops_hardly_any_improvement(simulate, rows):
    answers, classes = simulate(rows, factors=20)
    rng, grown = np.random.default_rng(0), []
    first, later = np.split(rng.random((350, 20)) < 0.5, [50])

    class Counted(CrossValidation):
        def votes(self, subsets, trees=slice(None)):
            grown.append(len(subsets) * len(range(50)[trees]))
            return super().votes(subsets, trees)

    with Workers(1) as workers:
        levels, folds = (answers - 1).astype(np.uint8), np.arange(rows) % 5
        forests = Counted(levels, classes - 1, folds, tree_seeds(rng, 5, 50), workers)
        exact = (forests.votes(later).argmax(axis=1) == classes - 1).mean(axis=1)
        fitness, to_beat = RacedFitness(forests, classes - 1, workers), np.quantile(exact, 0.9)
        fitness(first, np.full(50, -np.inf))
        grown.clear()
        raced = fitness(later, np.full(300, to_beat))
        assert sum(grown) < 300 * 50 * 2 / 3
        finished = np.isfinite(raced)
        assert raced[finished] == pytest.approx(exact[finished])
        assert finished[exact > to_beat].mean() >= 0.9

        # A particle with a lower best still gets the full score of a subset that was dropped.
        assert fitness(later[:20], np.zeros(20)) == pytest.approx(exact[:20])


@pytest.mark.parametrize(
    "bad", [{"particles": 0}, {"trees": 2.5}, {"folds": 1}, {"inertia": np.nan}, {"method": "x"}]
)
def test_a_bad_setting_is_refused_by_name(bad):
    with pytest.raises(MineRiskError, match=next(iter(bad))):
        Settings(**bad)
