"""The quality review: which interviews are flagged, and the officer's decisions on them.

A flag alone changes nothing. An interview counts until the officer excludes it.
"""

from collections.abc import Iterable
from enum import StrEnum, auto

import numpy as np
import pandas as pd

from core.errors import MineRiskError
from core.study.study import Study, now
from core.survey.form.questionnaire import LABEL, STRATUM
from core.survey.form.routing import details_of
from core.survey.form.versions import all_forms, current_round
from core.survey.records import flags
from core.survey.records.interviews import Interview, Source
from core.survey.records.responses import Responses
from core.survey.store import revisions as store
from core.survey.store import samples

FLAGS = {
    "one_answer": "One answer throughout",
    "too_fast": "Implausibly fast",
    "near_copy": "Near-copy of another",
    "interviewer": "Interviewer stands apart",
    "half_empty": "Half empty",
    "contradiction": "Answers contradict each other",
    "roster": "Differs from the roster",
}


class Decision(StrEnum):
    KEPT = auto()
    EXCLUDED = auto()


def decide(study: Study, interview_ids: Iterable[str], decision: Decision, reason: str) -> int:
    """Keep interviews in, or exclude them from, training and results. Returns how many."""
    study.require_office("Interviews are kept or excluded in the office's study, not on a laptop.")
    if not reason.strip():
        raise MineRiskError("Give a reason. It stays with each interview.")
    ids = set(interview_ids)
    with study.transaction():
        if unknown := ids - store.interview_ids(study):
            raise MineRiskError(f"This study has no interview {min(unknown)}.")
        store.review(study, ids, decision, reason.strip(), now())
        study.log(f"{decision.capitalize()} interviews in the quality review", str(len(ids)))
    return len(ids)


def review_table(study: Study, responses: Responses) -> pd.DataFrame:
    """For each case: `interview`, a column for each of `FLAGS`, `flagged`, `decision`, `reason`."""
    real = responses.frame[~responses.frame["practice"]]
    factors = real[[factor.name for factor in responses.form.factors]]
    levels = factors.fillna(0).to_numpy(np.uint8)
    answered = real[responses.declined.columns].count(axis=1)
    timed = real["seconds"].where(real["source"] != Source.PAPER)
    people = real["person"].where(real["person"] != "", real["interview"]).factorize()[0]
    traits = pd.DataFrame(
        {"level": factors.mean(axis=1), "spread": factors.std(axis=1), "class": real[LABEL]}
    )
    strata = real.get(STRATUM, pd.Series("", index=real.index))
    unseen = real["private"] | responses.confidential[real.index]  # A flag would give it away.
    table = pd.DataFrame(
        {
            "one_answer": flags.one_answer(levels),
            "too_fast": flags.too_fast(timed.to_numpy(), answered.to_numpy()),
            "near_copy": flags.near_copies(levels, people),
            "interviewer": flags.stands_apart(traits, real["interviewer"].str.casefold(), strata),
            "half_empty": _half_empty(study, responses, real),
            "contradiction": _contradictory(real, factors) & ~unseen,
            "roster": _differs_from_roster(study, real, strata),
        },
        index=real.index,
    ).reindex(responses.frame.index, fill_value=False)
    table["flagged"] = table.any(axis=1)
    table.insert(0, "interview", responses.frame["interview"])
    reviews = store.reviews(study)
    for column in ("decision", "reason"):
        stored = {interview: row[column] for interview, row in reviews.items()}
        table[column] = table["interview"].map(stored).astype("str").fillna("")
    return table


def _half_empty(study: Study, responses: Responses, rows: pd.DataFrame) -> pd.Series:
    """Fewer than half the factors that the interview was to ask have an answer on the scale."""
    forms = all_forms(study)
    usual = {form_id: len(form.factors) for form_id, form in forms.items()}

    def asked(interview: Interview) -> int:
        if not (form := forms[interview.form]).has_expressions:
            return usual[form.id]
        route = form.route(interview.answers, details_of(interview))
        return sum(question.is_factor for question in route.questions)

    names = [q.name for q in (*responses.form.questions, *responses.retired) if q.is_factor]
    wanted = np.array([asked(responses.cases[row].interview) for row in rows.index])
    return rows[names].count(axis=1) < wanted / 2


def _contradictory(rows: pd.DataFrame, factors: pd.DataFrame) -> pd.Series:
    """Takes risks twice a week or more, yet names no kind of risk, or no factor at all."""
    no_kind = rows.get("risk_type", pd.Series("", index=rows.index)) == "none"
    no_cause = (factors.max(axis=1) == 1) & (factors.count(axis=1) >= flags.FEWEST_FACTORS)
    return (rows[LABEL] >= 3) & (no_kind | no_cause)


def _differs_from_roster(study: Study, rows: pd.DataFrame, said: pd.Series) -> pd.Series:
    """The designation is not the roster's, or the mine is another of the roster's mines."""
    differs = pd.Series(False, index=rows.index)
    known = {row["mine"] for row in samples.head_counts(study, ["mine"])} - {""}
    for round_name, part in rows.groupby("round"):
        current = str(round_name).casefold() == current_round(study).casefold()
        listed = samples.respondents_as_listed(study, str(round_name), or_roster=current)
        posts, mines = (
            part["person"].map({row["person"]: row[name] or None for row in listed})
            for name in ("designation", "mine")
        )
        given = said[part.index]
        if pd.api.types.is_numeric_dtype(given):
            posts = pd.to_numeric(posts, errors="coerce")
        other_post = posts.notna() & given.notna() & (posts != given)
        other_mine = mines.notna() & part["mine"].isin(known) & (mines != part["mine"])
        differs[part.index] = other_post | other_mine
    return differs
