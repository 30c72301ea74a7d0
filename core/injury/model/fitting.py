"""Fits a model, and scores it on cases held out along the way.

One member is fitted for each held-out fold. The model is the members' average, so the folds that
calibrate and score it cost no extra training.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from core.injury.model.cases import Cases
from core.injury.model.chunks import equal_parts, tracked
from core.injury.model.days import DaysModel
from core.injury.model.forest import join
from core.injury.model.held_out import HeldOut, Opinions, views_of
from core.injury.model.member import Lessons, Member
from core.injury.model.metrics import Card
from core.injury.model.outcome import OutcomeModel, stated_outcomes
from core.injury.model.predictor import InjuryModel
from core.injury.model.preparation import ReadCases, read_cases
from core.injury.model.reader import Reader
from core.injury.text.statements import statements_of, with_entered
from core.progress import Progress

MANY_CASES = 30_000
"""Above this, one member is fitted instead of five, with a tenth of the cases held out."""
LEAST_ABSENCES = 40
"""With fewer absences of known length to check a range on, the starter's days model is kept."""


class _Plan(NamedTuple):
    folds: int
    members: int
    trees: int
    """In each member."""
    copies: int
    """How often each case is shown, with different fields hidden."""


_PLAN = _Plan(folds=5, members=5, trees=32, copies=2)
_PLAN_FOR_MANY = _Plan(folds=10, members=1, trees=64, copies=1)


def fit_model(
    cases: Cases, base: Reader, starter: InjuryModel | None, seed: int, progress: Progress
) -> tuple[InjuryModel, HeldOut]:
    """A model that builds on `base` and the starter, and what it said of the cases held out."""
    read = read_cases(cases, base, seed, progress.part(0, 0.3, "Reading the narratives"))
    progress = progress.part(0.3, 1, "Learning outcomes and days away")
    plan = _PLAN_FOR_MANY if len(cases) > MANY_CASES else _PLAN
    folds = cases.folds(plan.folds, seed)

    # Starting from the starter's weights would flatter the score of any case that it has seen.
    familiar = np.isin(cases.fingerprints, starter.seen if starter else np.empty(0, np.uint64))
    teacher = starter if familiar.mean() < 0.5 else None
    held = (folds < plan.members) & ~(familiar & (teacher is not None))

    lessons = Lessons(cases, read, teacher, plan.copies, seed, progress.part(0, 0.08))
    members = [
        lessons.fit(folds != fold, plan.trees, seed + fold, step)
        for fold, step in enumerate(equal_parts(progress.part(0.08, 0.85), plan.members))
    ]

    progress = progress.part(0.85, 1, "Checking on incidents held out")
    in_words = statements_of(tracked(cases.narratives, progress.part(0, 0.7)))
    statements = with_entered(in_words, cases.facts)
    rows, opinions = _opinions(
        cases, read, members, np.where(held, folds, -1), progress.part(0.7, 1)
    )
    stated = stated_outcomes(statements[~held], cases.classes[~held], cases.outcomes)
    held_out = HeldOut(cases[rows], opinions, in_words[rows], stated)

    outcome_model = OutcomeModel(
        np.mean([member.outcome_weights for member in members], axis=0),
        join([member.forest for member in members]),
        held_out.calibration(),
        stated_outcomes(statements, cases.classes, cases.outcomes),
    )
    learns_days = bool(np.isfinite(held_out.cases.days).sum() >= LEAST_ABSENCES)
    if learns_days or starter is None:
        weights = np.mean([member.days_weights for member in members], axis=0)
        days_model = DaysModel(weights, held_out.spread())
    else:
        weights = read.reader.carry_over(starter.days_model.weights, starter.reader)
        days_model = DaysModel(weights, starter.days_model.spread)
    progress.check()
    seen = np.union1d(cases.fingerprints, teacher.seen if teacher else cases.fingerprints)
    card = Card("study" if starter else "starter", len(cases), seed, held_out.scores(learns_days))
    return InjuryModel(cases.outcomes, read.reader, outcome_model, days_model, seen, card), held_out


def _opinions(
    cases: Cases, read: ReadCases, members: list[Member], judges: np.ndarray, progress: Progress
) -> tuple[np.ndarray, list[Opinions]]:
    """The cases that `judges` gives to a member, and that member's opinions in each view."""
    shares = [(member, np.flatnonzero(judges == fold)) for fold, member in enumerate(members)]
    views = views_of(cases.facts)
    opinions = [
        Opinions.stack(
            [
                member.opinions(read.inputs(rows, facts[rows], step.part(0, 0)), step.part(0, 0))
                for member, rows in shares
                if len(rows)
            ]
        )
        for facts, step in zip(views, equal_parts(progress, len(views)), strict=True)
    ]
    return np.concatenate([rows for _, rows in shares]), opinions
