"""Probes of the libraries that train and predict. Their data says nothing about accuracy."""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from core import injury, risk
from core.isolation import isolated
from core.progress import Progress

if TYPE_CHECKING:
    import numpy as np


def linear_algebra(_folder: Path) -> str:
    """NumPy and SciPy each bring an OpenBLAS, which picks its code by the processor.

    Version 0.3.34 crashes on recent AMD processors, but only with matrices about this long.
    """
    import numpy as np
    from scipy.linalg.blas import dgemm

    left, right = np.random.default_rng(0).normal(size=(2, 1000, 40))
    plain = np.einsum("ri,rj->ij", left, right)
    for product in (left.T @ right, dgemm(1, left.T, right)):
        assert np.allclose(product, plain), "a product of matrices came out wrong"
    return "Multiplied matrices with NumPy and SciPy."


def forest_kernel(_folder: Path) -> str:

    answers, classes = _plain_survey()
    alone, together = (
        risk.train_model(
            answers, classes, settings=_brief(risk.ENSEMBLE), check=False, threads=threads
        ).model
        for threads in (1, 4)
    )
    prediction = together.predict(answers)
    same = prediction.probabilities == alone.predict(answers).probabilities
    assert same.all(), "four threads and one gave different models"
    assert (prediction.predicted == classes).mean() > 0.6, "the forest missed a plain pattern"
    origin = "compiled now" if risk.grow_trees.stats.cache_misses else "loaded from the cache"
    return f"One thread and four grew the same forest, with the kernel {origin}."


def compared_algorithms(_folder: Path) -> str:
    """In a child process, as the window does it."""
    found = isolated("core.risk:compare_algorithms", Progress(isolating=True))(
        *_plain_survey(), splits=1, paper=_brief(risk.PAPER), ensemble=_brief(risk.ENSEMBLE)
    )
    best = max(algorithm.accuracy[0] for algorithm in found.algorithms)
    assert best > found.baseline_accuracy, "no algorithm learned a plain pattern"
    return f"Trained {len(found.algorithms)} algorithms side by side, in a child process."


def word_vectors(_folder: Path) -> str:

    hurts = [[harm, part, "on", "edge"] for harm in ("cut", "bruised") for part in ("hand", "arm")]
    trips = [[driver, "drove", "loaded", "truck"] for driver in ("operator", "miner")]
    vectors = injury.train_word2vec((hurts + trips) * 100, seed=0, vector_size=16, sample=0)
    alike, unlike = vectors.similarity("hand", "arm"), vectors.similarity("hand", "truck")
    assert alike > unlike, "words that are used alike did not come out alike"
    return f"Learned vectors for {len(vectors)} words."


def starter_model(_folder: Path) -> str:

    model = injury.load_starter()
    result = model.predict("Employee slipped on a wet ladder, fell and fractured his ankle.", {})
    if isinstance(result, injury.Declined):
        raise AssertionError(result.reason)
    assert abs(sum(result.probabilities.values()) - 1) < 1e-3, "the chances do not add up to 1"
    return f"Predicted an injury with the model trained on {model.card.incidents:,} incidents."


def _plain_survey() -> tuple[np.ndarray, np.ndarray]:
    """Answers of which the first is the class."""
    import numpy as np

    answers = np.random.default_rng(0).integers(1, 6, (100, 4))
    return answers.astype(float), answers[:, 0]


def _brief(settings: risk.Settings) -> risk.Settings:
    return replace(settings, swarms=min(settings.swarms, 2), particles=4, iterations=2, trees=10)
