from dataclasses import replace

import numpy as np
import pytest

from core.risk.learning.settings import ENSEMBLE, PAPER


@pytest.fixture(scope="session")
def simulate():
    """Answers and classes: factor 0 raises the class, factor 1 lowers it, the rest are noise."""

    def simulate(rows=200, factors=8, seed=0):
        rng = np.random.default_rng(seed)
        answers = rng.integers(1, 6, (rows, factors)).astype(float)
        leaning = 3 + 0.6 * (answers[:, 0] - answers[:, 1]) + rng.normal(0, 0.6, rows)
        return answers, leaning.round().clip(1, 5).astype(int)

    return simulate


@pytest.fixture(scope="session")
def quick_ensemble():
    return replace(ENSEMBLE, swarms=2, particles=6, iterations=3, trees=12)


@pytest.fixture(scope="session")
def quick_paper():
    return replace(PAPER, particles=8, iterations=6, trees=24)


@pytest.fixture(params=["quick_ensemble", "quick_paper"])
def quick(request):
    return request.getfixturevalue(request.param)
