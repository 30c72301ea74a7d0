"""Simulated respondents, for the demo, tests and timings. They prove nothing about accuracy."""

import numpy as np

from core.study.study import Study
from core.survey.form.answers import DECLINED, Answers
from core.survey.form.questionnaire import LABEL, STRATUM, Questionnaire
from core.survey.form.versions import current_form, current_round
from core.survey.records.identity import derived_id, person_of
from core.survey.records.interviews import Consent, Interview, Source

MINES = ("Simulated North", "Simulated East", "Simulated South")
_STRATA = {"non_executive": 0.6, "supervisor": 0.25, "executive": 0.15}
_STRATUM_SHIFT = np.array([0.25, -0.1, -0.7])
_CLASS_EDGES = (0.22, 0.48, 0.72, 0.9)


def simulated_number(index: int) -> str:
    return f"SIM{index + 1:05d}"


def simulate_interviews(study: Study, count: int, seed: int = 0) -> list[Interview]:
    """Interviews for the current round, numbered `SIM00001` onwards, not yet stored."""
    form, round_name = current_form(study), current_round(study)
    random = np.random.default_rng(seed)
    return [
        Interview(
            id=derived_id(study, "simulated", round_name, str(index)),
            form=form.id,
            round=round_name,
            consent=Consent.INDIVIDUAL if random.random() < 0.7 else Consent.GROUP,
            person=person_of(study, simulated_number(index)),
            respondent_id=simulated_number(index),
            interviewer=f"Interviewer {'ABC'[index % 3]}",
            mine=MINES[random.integers(len(MINES))],
            date=f"2026-11-{1 + 28 * index // count:02d}",
            source=Source.SIMULATED,
            station=f"Laptop {'ABC'[index % 3]}",
            seconds=float(random.integers(480, 1200)),
            answers=answers,
        )
        for index, answers in enumerate(simulate_answers(form, count, seed))
    ]


def simulate_answers(form: Questionnaire, count: int, seed: int = 0) -> list[Answers]:
    """Factors that go together within their groups; every fourth drives the risk class."""
    random = np.random.default_rng(seed)
    factors = form.factors
    stratum = random.choice(len(_STRATA), count, p=list(_STRATA.values()))
    group_of = [list(form.groups).index(factor.group) for factor in factors]
    leaning = 0.7 * random.normal(size=(count, len(form.groups)))[:, group_of]
    leaning += 0.9 * random.normal(size=leaning.shape) + 0.4 * _STRATUM_SHIFT[stratum, None]
    levels = np.clip(np.rint(3 + leaning + 0.5 * np.cos(np.arange(len(factors)))), 1, 5)

    weights = np.resize([1.0, 0, 0, 0], len(factors)) * np.linspace(1.4, 0.6, len(factors))
    tolerance = levels @ weights
    tolerance += random.normal(scale=0.5 * tolerance.std(), size=count)

    age = random.triangular(20, 30, 60, count).astype(int)
    kinds = [choice.value for choice in form["risk_type"].choices]
    columns = {
        STRATUM: np.array(list(_STRATA))[stratum],
        "age": age,
        "gender": random.choice(["male", "female"], count, p=[0.96, 0.04]),
        "experience": np.maximum(age - random.integers(18, 27, count), 0),
        "risk_type": random.choice(kinds, count),
        LABEL: 1 + np.digitize(tolerance, np.quantile(tolerance, _CLASS_EDGES)),
        **{factor.name: levels[:, j].astype(int) for j, factor in enumerate(factors)},
    }
    # Nobody who takes risks every week names no kind of risk.
    columns["risk_type"][(columns[LABEL] >= 3) & (columns["risk_type"] == "none")] = "other"
    table = np.array([column.tolist() for column in columns.values()], dtype=object).T
    table[:, 1:][random.random((count, len(columns) - 1)) < 0.005] = DECLINED
    keys = [form[name].key for name in columns]
    return [dict(zip(keys, row, strict=True)) for row in table.tolist()]
