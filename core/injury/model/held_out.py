"""What the members said of cases that they had not seen: the source of calibration and scores."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from core.injury.model.cases import Cases
from core.injury.model.days import Spread
from core.injury.model.facts import Facts
from core.injury.model.metrics import Accuracy, DaysScore, Scores
from core.injury.model.outcome import Calibration, calibrate, heed
from core.injury.text.cues import mentions_aftermath
from core.injury.text.statements import with_entered

NARRATIVE_ALONE, WITH_FIELDS, WITH_MINE = range(3)
_PARTS = 3


def views_of(facts: Facts) -> list[Facts]:
    """The fields that are known in each of the three views above."""
    return [Facts.of({}, len(facts)), facts.hiding("mine"), facts]


@dataclass(frozen=True)
class Opinions:
    linear: np.ndarray
    forest: np.ndarray
    log_days: np.ndarray

    @classmethod
    def stack(cls, parts: list[Opinions]) -> Opinions:
        return cls(
            np.concatenate([part.linear for part in parts]),
            np.concatenate([part.forest for part in parts]),
            np.concatenate([part.log_days for part in parts]),
        )

    def __getitem__(self, rows: np.ndarray) -> Opinions:
        return Opinions(self.linear[rows], self.forest[rows], self.log_days[rows])


@dataclass(frozen=True)
class HeldOut:
    """No case is scored with a calibration or a range that it helped to set."""

    cases: Cases
    opinions: list[Opinions]
    """For each view."""
    statements: np.ndarray
    """What each narrative states."""
    stated: np.ndarray
    """The outcomes of statements, learned without these cases."""

    def calibration(self, rows: np.ndarray | None = None) -> Calibration:
        opinions, cases = self._pooled(rows)
        return calibrate(opinions.linear, opinions.forest, cases.classes)

    def spread(self, rows: np.ndarray | None = None) -> Spread:
        opinions, cases = self._pooled(rows)
        absent = np.isfinite(cases.days)
        return Spread.of(opinions.log_days[absent], cases.days[absent])

    def probabilities(self, view: int) -> np.ndarray:
        opinions = self.opinions[view]
        blended = np.empty(opinions.linear.shape)
        for part, calibration in self._calibrated_parts:
            blended[part] = calibration.apply(opinions.linear[part], opinions.forest[part])
        statements = with_entered(self.statements, views_of(self.cases.facts)[view])
        return heed(blended, self.stated[statements])

    def scores(self, with_days: bool) -> Scores:
        classes, alone = self.cases.classes, self.probabilities(NARRATIVE_ALONE)
        on_the_day = ~np.array([mentions_aftermath(text) for text in self.cases.narratives])
        return Scores(
            on_the_day=Accuracy.of(alone[on_the_day], classes[on_the_day]),
            narrative=Accuracy.of(alone, classes),
            with_fields=Accuracy.of(self.probabilities(WITH_FIELDS), classes),
            days=self._days_score() if with_days else None,
        )

    def _days_score(self) -> DaysScore | None:
        absent = np.flatnonzero(np.isfinite(self.cases.days))
        log_days = self.opinions[NARRATIVE_ALONE].log_days
        parts = _each_and_the_rest(absent)
        forecasts = np.vstack([self.spread(rest).days(log_days[part]) for part, rest in parts])
        return DaysScore.of(forecasts, self.cases.days[np.concatenate([p for p, _ in parts])])

    @cached_property
    def _calibrated_parts(self) -> list[tuple[np.ndarray, Calibration]]:
        parts = _each_and_the_rest(np.arange(len(self.cases)))
        return [(part, self.calibration(rest)) for part, rest in parts]

    def _pooled(self, rows: np.ndarray | None) -> tuple[Opinions, Cases]:
        """Each case twice, without and with its fields, since one calibration serves both."""
        rows = np.arange(len(self.cases)) if rows is None else rows
        both = [self.opinions[view][rows] for view in (NARRATIVE_ALONE, WITH_FIELDS)]
        return Opinions.stack(both), self.cases[np.tile(rows, 2)]


def _each_and_the_rest(rows: np.ndarray) -> list[tuple[np.ndarray, np.ndarray]]:
    parts = np.arange(len(rows)) % _PARTS
    return [(rows[parts == part], rows[parts != part]) for part in range(_PARTS)]
