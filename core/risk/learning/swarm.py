"""Particle swarm optimisation over subsets of factors, as the paper sets it out."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np

from core.progress import Progress
from core.risk.forest.growing import CrossValidation, Workers, tree_seeds
from core.risk.learning import metrics
from core.risk.learning.dataset import Dataset
from core.risk.learning.outputs import Curves
from core.risk.learning.settings import Settings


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
    """Micro F1 over the folds, worked out a fold at a time and never twice for one subset.

    This is racing: a subset is dropped once it would fall short of its particle's best even if it
    matched, on the remaining folds, the most hits that any subset has had there.
    """

    def __init__(self, forests: CrossValidation, folds: int, rows: int) -> None:
        self._forests, self._folds, self._rows = forests, folds, rows
        self._hits: dict[bytes, list[int]] = {}
        self._record = np.zeros(folds, int)
        """For each fold, the most hits that one subset has had in it and the folds after it."""

    def __call__(self, subsets: np.ndarray, to_beat: np.ndarray) -> np.ndarray:
        keys = [packed.tobytes() for packed in np.packbits(subsets, axis=1)]
        hits = [self._hits.setdefault(key, []) for key in keys]
        for fold in range(self._folds):
            hopes = np.array([sum(each) for each in hits]) + self._record[fold]
            hopeful = (metrics.micro_f1(hopes, self._rows) >= to_beat) | (fold == 0)
            due = {keys[at]: at for at in np.flatnonzero(hopeful) if len(hits[at]) == fold}
            if particles := list(due.values()):
                counts = self._forests.hits(subsets[particles], fold)
                for particle, count in zip(particles, counts.tolist(), strict=True):
                    hits[particle].append(count)
        scores = np.full(len(subsets), -np.inf)
        if whole := [at for at, each in enumerate(hits) if len(each) == self._folds]:
            from_fold = np.array([hits[at][::-1] for at in whole]).cumsum(axis=1)[:, ::-1]
            self._record = np.maximum(self._record, from_fold.max(axis=0))
            scores[whole] = metrics.micro_f1(from_fold[:, 0], self._rows)
        return np.where(subsets.any(axis=1), scores, -1)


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
        fitness = RacedFitness(self._forests, folds.max() + 1, len(data))
        self._search = optimise(fitness, data.varying.sum(), settings, rng)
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
            predicted = self.best_shares().argmax(axis=1)
            self.scores = metrics.paper_scores(metrics.confusion(self._data.classes, predicted))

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
