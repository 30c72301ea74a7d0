"""Probes of the libraries that train and predict. Their data says nothing about accuracy."""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from core.cli.probes.expecting import WrongResult, expect

if TYPE_CHECKING:
    import numpy as np

    from core.risk import Settings


def linear_algebra(_folder: Path) -> str:
    """NumPy and SciPy each bring an OpenBLAS, which picks its code by the processor.

    Version 0.3.34 crashes on recent AMD processors, but only with matrices about this long.
    """
    import numpy as np
    from scipy.linalg.blas import dgemm

    left, right = np.random.default_rng(0).normal(size=(2, 1000, 40))
    plain = np.einsum("ri,rj->ij", left, right)
    for product in (left.T @ right, dgemm(1, left.T, right)):
        expect(np.allclose(product, plain), "a product of matrices came out wrong")
    return "Multiplied matrices with NumPy and SciPy."


def forest_kernel(_folder: Path) -> str:
    from core.risk import ENSEMBLE, grow_trees, train_model

    answers, classes = _plain_survey()
    alone, together = (
        train_model(answers, classes, settings=_brief(ENSEMBLE), check=False, threads=threads).model
        for threads in (1, 4)
    )
    prediction = together.predict(answers)
    same = prediction.probabilities == alone.predict(answers).probabilities
    expect(same.all(), "four threads and one gave different models")
    expect((prediction.predicted == classes).mean() > 0.6, "the forest missed a plain pattern")
    origin = "compiled now" if grow_trees.stats.cache_misses else "loaded from the cache"
    return f"One thread and four grew the same forest, with the kernel {origin}."


def compared_algorithms(_folder: Path) -> str:
    from core.risk import ENSEMBLE, PAPER, compare_algorithms

    found = compare_algorithms(
        *_plain_survey(), splits=1, paper=_brief(PAPER), ensemble=_brief(ENSEMBLE)
    )
    best = max(algorithm.accuracy[0] for algorithm in found.algorithms)
    expect(best > found.baseline_accuracy, "no algorithm learned a plain pattern")
    return f"Trained {len(found.algorithms)} algorithms side by side."


def word_vectors(_folder: Path) -> str:
    from core.injury import train_word2vec

    hurts = [[harm, part, "on", "edge"] for harm in ("cut", "bruised") for part in ("hand", "arm")]
    trips = [[driver, "drove", "loaded", "truck"] for driver in ("operator", "miner")]
    vectors = train_word2vec((hurts + trips) * 100, seed=0, vector_size=16, sample=0)
    alike, unlike = vectors.similarity("hand", "arm"), vectors.similarity("hand", "truck")
    expect(alike > unlike, "words that are used alike did not come out alike")
    return f"Learned vectors for {len(vectors)} words."


def starter_model(_folder: Path) -> str:
    from core.injury import Declined, load_starter

    model = load_starter()
    result = model.predict("Employee slipped on a wet ladder, fell and fractured his ankle.", {})
    if isinstance(result, Declined):
        raise WrongResult(result.reason)
    expect(abs(sum(result.probabilities.values()) - 1) < 1e-3, "the chances do not add up to 1")
    return f"Predicted an injury with the model trained on {model.card.incidents:,} incidents."


def _plain_survey() -> tuple[np.ndarray, np.ndarray]:
    """Answers of which the first is the class."""
    import numpy as np

    answers = np.random.default_rng(0).integers(1, 6, (100, 4))
    return answers.astype(float), answers[:, 0]


def _brief(settings: Settings) -> Settings:
    return replace(settings, swarms=min(settings.swarms, 2), particles=4, iterations=2, trees=10)
