"""Particle swarm optimisation over subsets of factors, as the paper sets it out."""

import math
from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise, starmap

import numpy as np

from core.progress import Progress
from core.risk.forest import CLASSES
from core.risk.forest.growing import CrossValidation, Workers, tree_seeds
from core.risk.forest.voting import VOTE
from core.risk.learning import metrics
from core.risk.learning.dataset import Dataset
from core.risk.learning.outputs import Curves
from core.risk.learning.settings import Settings

TREES_A_STAGE = 10
ONE_IN_50 = 2.05
"""The standard deviations above its mean that a normal variable exceeds once in fifty."""
FEWEST_ERRORS = 10


def decode(positions: np.ndarray) -> np.ndarray:
    """A particle keeps the factors at which its position is above 0."""
    return positions > 0


def next_velocity(
    velocity: np.ndarray,
    position: np.ndarray,
    own_best: np.ndarray,
    swarm_best: np.ndarray,
    settings: Settings,
    rng: np.random.Generator,
) -> np.ndarray:
    """Equation 3. Unclamped, a swarm with inertia 1 flies apart."""
    r1, r2 = rng.random((2, *position.shape))
    velocity = (
        settings.inertia * velocity
        + settings.cognitive * r1 * (own_best - position)
        + settings.social * r2 * (swarm_best - position)
    )
    return velocity.clip(-settings.limit, settings.limit)


def next_position(position: np.ndarray, velocity: np.ndarray, settings: Settings) -> np.ndarray:
    """Equation 4."""
    return (position + velocity).clip(-settings.limit, settings.limit)


def optimise(
    fitness: Callable[[np.ndarray, np.ndarray], np.ndarray],
    factors: int,
    settings: Settings,
    rng: np.random.Generator,
) -> Iterator[np.ndarray]:
    """Yield the best subset so far after each iteration.

    `fitness` takes the particles' subsets and each one's best fitness so far. It may give -inf for
    a subset that falls short of that, as the swarm moves the same whatever the shortfall.

    For the swarm's best, a tie goes to the newer position. All positions with the same signs score
    alike, and a best that stayed where it was found, near 0, would keep that factor flipping.
    """
    position = rng.uniform(-settings.limit, settings.limit, (settings.particles, factors))
    velocity = np.zeros_like(position)
    own_best, own_fitness = position.copy(), np.full(settings.particles, -np.inf)
    swarm_best = position[0]
    for _ in range(settings.iterations):
        scores = fitness(decode(position), own_fitness)
        improved = scores > own_fitness
        own_best[improved], own_fitness[improved] = position[improved], scores[improved]
        if scores.max() == own_fitness.max():
            swarm_best = position[scores.argmax()]
        yield decode(swarm_best)
        velocity = next_velocity(velocity, position, own_best, swarm_best, settings, rng)
        position = next_position(position, velocity, settings)


class RacedFitness:
    """Cross-validated micro F1, kept for each subset that was grown in full.

    This is racing: a subset's forests grow a few trees at a time, and it is dropped once it has
    under one chance in fifty of beating its particle's best. How far a final score may rise
    above the forecast from so many trees is learned from the subsets that were grown in full.
    """

    def __init__(self, forests: CrossValidation, classes: np.ndarray, workers: Workers) -> None:
        self._forests, self._classes, self._workers = forests, classes, workers
        stages = max(1, forests.trees // TREES_A_STAGE)
        ends = np.linspace(0, forests.trees, stages + 1).round().astype(int)
        self._stages = list(starmap(slice, pairwise(ends.tolist())))
        self._is_true = np.arange(CLASSES)[:, None] == classes
        self._ceilings: dict[bytes, float] = {}
        """The most that each subset can be hoped to score; its score, if it has a matrix."""
        self._matrices: dict[bytes, np.ndarray] = {}
        self._errors = np.empty((0, stages - 1))
        """Each full score less its forecast at each stage."""

    def __call__(self, subsets: np.ndarray, to_beat: np.ndarray) -> np.ndarray:
        keys = [subset.tobytes() for subset in subsets]
        # It takes one more hit to move a particle's best, but a tie moves the swarm's.
        to_beat = np.minimum(to_beat + 1 / len(self._classes), to_beat.max())
        due = {
            keys[at]: at
            for at in np.argsort(-to_beat, kind="stable").tolist()  # the lowest bar comes last
            if keys[at] not in self._matrices and self._ceilings.get(keys[at], 1) >= to_beat[at]
        }
        if particles := list(due.values()):
            self._race_in_parallel(subsets[particles], to_beat[particles])
        scores = [self._ceilings[key] if key in self._matrices else -np.inf for key in keys]
        return np.where(subsets.any(axis=1), scores, -1)

    def confusion(self, subset: np.ndarray) -> np.ndarray:
        """The subset's confusion matrix over all of the folds."""
        self(subset[None], np.array([-np.inf]))
        return self._matrices[subset.tobytes()]

    def _race_in_parallel(self, subsets: np.ndarray, to_beat: np.ndarray) -> None:
        allowance = np.full(self._errors.shape[1], np.inf)
        if len(self._errors) >= FEWEST_ERRORS:
            allowance = self._errors.mean(axis=0) + ONE_IN_50 * self._errors.std(axis=0)
        work_each = len(self._classes) * self._forests.folds * self._stages[0].stop
        count = len(self._workers.slices(len(subsets), work_each))
        errors = self._workers.map(  # Dealt in turn, as those with a low bar run longest.
            lambda first: self._race(subsets[first::count], to_beat[first::count], allowance),
            range(count),
            nested=True,
        )
        # Sorted, so that no sum depends on how many threads there were.
        self._errors = np.concatenate([self._errors, np.sort(np.concatenate(errors), axis=0)])

    def _race(self, subsets: np.ndarray, to_beat: np.ndarray, allowance: np.ndarray) -> np.ndarray:
        """Note each subset's ceiling or score; return the forecasts' errors for the scored."""
        forecasts = np.empty((len(subsets), len(allowance)))
        votes = self._forests.votes(subsets, self._stages[0])
        for stage, trees in enumerate(self._stages[1:]):
            forecasts[:, stage] = self._forecast(votes, trees.start)
            ceilings = forecasts[:, stage] + allowance[stage]
            if not (hopeful := ceilings >= to_beat).all():
                dropped = map(np.ndarray.tobytes, subsets[~hopeful])
                self._ceilings.update(zip(dropped, ceilings[~hopeful], strict=True))
                subsets, to_beat = subsets[hopeful], to_beat[hopeful]
                votes, forecasts = votes[hopeful], forecasts[hopeful]
            if not len(subsets):
                return forecasts
            votes += self._forests.votes(subsets, trees)
        predicted = votes.argmax(axis=1)  # the lowest class wins a tie
        scores = metrics.micro_f1((predicted == self._classes).sum(axis=1), len(self._classes))
        for subset, classes, score in zip(subsets, predicted, scores, strict=True):
            self._matrices[subset.tobytes()] = metrics.confusion(self._classes, classes)
            self._ceilings[subset.tobytes()] = score
        return scores[:, None] - forecasts

    def _forecast(self, votes: np.ndarray, grown: int) -> np.ndarray:
        """Each subset's expected accuracy, from the votes of its first `grown` trees.

        A row's chance of a hit rises from 0 to 1 with its true class's lead, over a span that
        narrows as the trees to come have less say.
        """
        own = votes[:, self._classes, np.arange(len(self._classes))]
        lead = (own - np.where(self._is_true, 0, votes).max(axis=1)) / (VOTE * grown)
        span = 2.5 * math.sqrt(1 / grown - 1 / self._forests.trees)
        return (0.5 + lead / span).clip(0, 1).mean(axis=1)


class Swarm:
    """One search of a dataset, on folds of its own."""

    def __init__(
        self,
        data: Dataset,
        settings: Settings,
        leaf_size: int,
        rng: np.random.Generator,
        workers: Workers,
    ) -> None:
        folds = data.folds(settings.folds, rng)
        seeds = tree_seeds(rng, folds.max() + 1, settings.trees)
        levels = data.levels[:, data.varying]
        self._forests = CrossValidation(levels, data.classes, folds, seeds, workers, leaf_size)
        self._data = data
        self._fitness = RacedFitness(self._forests, data.classes, workers)
        self._search = optimise(self._fitness, data.varying.sum(), settings, rng)
        self._best = np.zeros(0, bool)
        self.scores = np.zeros(4)
        """The best subset's precision, recall, F1 and accuracy on the swarm's folds."""

    @property
    def subset(self) -> np.ndarray:
        """The best subset so far, among all of the dataset's factors."""
        subset = self._data.varying.copy()
        subset[subset] = self._best
        return subset

    def advance(self) -> None:
        """Run one iteration."""
        best = next(self._search)
        if not best.any():  # every particle so far has been empty
            best = ~best
        if not np.array_equal(best, self._best):
            self._best = best
            self.scores = metrics.paper_scores(self._fitness.confusion(best))

    def best_shares(self) -> np.ndarray:
        """Each row's cross-validated class shares under the best subset."""
        return self._forests.shares(self._best)


def search(
    swarms: Sequence[Swarm], iterations: int, workers: Workers, progress: Progress, live: bool
) -> tuple[np.ndarray, Curves]:
    """Run the swarms in step; return each one's best subset, and their mean convergence curves."""
    history = np.empty((iterations, 4))
    for done in range(1, iterations + 1):
        workers.map(Swarm.advance, swarms, nested=True)
        history[done - 1] = np.mean([swarm.scores for swarm in swarms], axis=0)
        precision, recall, f1, accuracy = history[:done].T.tolist()
        curves = Curves(precision, recall, f1, accuracy, iterations)
        progress.report(done / iterations, partial=curves if live else None)
    return np.array([swarm.subset for swarm in swarms]), curves
