"""What an officer can adjust about training, and the defaults of both methods."""

from dataclasses import dataclass
from typing import Literal, get_args

from core.errors import MineRiskError

Method = Literal["ensemble", "paper"]

MIN_RESPONDENTS = 30
"""With fewer people, the folds inside the folds of the check hold next to nobody."""

RANGES = {
    "swarms": (1, 100),
    "particles": (1, 1000),
    "iterations": (1, 10_000),
    "trees": (1, 2000),
    "folds": (2, 20),
    "inertia": (0.0, 2.0),
    "cognitive": (0.0, 10.0),
    "social": (0.0, 10.0),
    "limit": (0.1, 100.0),
}
SETTING_NAMES = {
    "swarms": ("Swarms", "How many searches are averaged. The paper's method runs one."),
    "particles": ("Particles", "How many sets of factors a swarm tries at a time."),
    "iterations": ("Iterations", "How many times the particles move."),
    "trees": ("Trees", "The size of the forest that judges a set of factors."),
    "folds": ("Folds", "The folds of the cross-validation inside the search."),
    "inertia": ("Inertia", "How much of its velocity a particle keeps."),
    "cognitive": ("Own pull (c1)", "The pull towards a particle's own best position."),
    "social": ("Swarm's pull (c2)", "The pull towards the swarm's best position."),
    "limit": ("Limit", "Positions and velocities stay within plus or minus this."),
}
"""Each setting's title and meaning, for the window and the command line."""


class TooLittleData(MineRiskError, ValueError):
    """There are too few respondents to learn from; `missing` more would do."""

    def __init__(self, message: str, missing: int = 1) -> None:
        super().__init__(message)
        self.missing = missing


class BadInput(MineRiskError, ValueError):
    """Settings or arrays that can't be used. Also a `ValueError`, as scikit-learn expects."""


@dataclass(frozen=True)
class Settings:
    """The size of the search. The defaults are the paper's."""

    method: Method = "paper"
    swarms: int = 1
    particles: int = 100
    iterations: int = 200
    trees: int = 100
    folds: int = 5
    inertia: float = 1.0
    cognitive: float = 2.0
    """The pull towards a particle's own best position, c1 in equation 3."""
    social: float = 2.0
    """The pull towards the swarm's best position, c2 in equation 3."""
    limit: float = 5.0
    """Positions start within, and positions and velocities are clamped to, ± this."""

    def __post_init__(self) -> None:
        if self.method not in get_args(Method):
            raise BadInput(f"The method must be ensemble or paper, not {self.method}.")
        for name, (least, most) in RANGES.items():
            value = getattr(self, name)
            whole = isinstance(least, int)
            if not least <= value <= most or (whole and not hasattr(value, "__index__")):
                kind = "whole number" if whole else "number"
                raise BadInput(f"Set {name} to a {kind} from {least:g} to {most:g}, not {value}.")


PAPER = Settings()
ENSEMBLE = Settings("ensemble", swarms=10, particles=12, iterations=12, trees=32, folds=2)
DEFAULTS: dict[str, Settings] = {settings.method: settings for settings in (ENSEMBLE, PAPER)}
