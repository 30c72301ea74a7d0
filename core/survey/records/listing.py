"""The table of responses as people read it: in words, and only what consent lets show."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from core.study.study import Study, Topic
from core.survey.form.answers import BANDED
from core.survey.form.questionnaire import LABEL, RISK_CLASSES, STRATUM
from core.survey.records.interviews import Consent
from core.survey.records.quality import FLAGS, Decision, review_table
from core.survey.records.responses import Responses, load_responses
from core.survey.sampling.plan import designations
from core.survey.sampling.strata import cells_of, plan_or_roster

HEADERS = {
    "respondent_id": "Employee number",
    "status": "Status",
    "flags": "Flags",
    "reason": "Reason",
    "round": "Round",
    STRATUM: "Designation",
    "mine": "Mine",
    "age": "Age",
    "experience": "Experience",
    LABEL: "Reported class",
    "answered": "Answered",
    "date": "Date",
    "interviewer": "Interviewer",
}
NOT_GIVEN = "Not given"
GROUP_ONLY = "(group only)"
CONFLICT, PRACTICE, EXCLUDED, KEPT, FLAGGED = "Conflict", "Practice", "Excluded", "Kept", "Flagged"
STATUSES = (CONFLICT, PRACTICE, EXCLUDED, KEPT, FLAGGED)
"""In order of precedence. An interview with nothing to remark on has an empty status."""


@dataclass(frozen=True)
class Listing:
    table: pd.DataFrame
    """`interview`, and the columns of `HEADERS`."""
    strata: list[str]
    _counted: pd.DataFrame
    """`round`, `mine` and stratum of the interviews that count, with nothing blanked."""

    def where(self, **wanted: str | None) -> pd.DataFrame:
        """The rows that have each given value. None stands for any."""
        return _matching(self.table, wanted)

    def columns(self, rows: pd.DataFrame) -> list[str]:
        """The columns worth showing for `rows`: those that say something about some of them."""
        dull = {"round"} if self.table["round"].nunique() < 2 else set()
        if (rows["status"] == "").any():  # The details of the review wait for its own view.
            dull |= {"flags", "reason"}
        return [name for name in HEADERS if name not in dull and (rows[name] != "").any()]

    def count(self, status: str) -> int:
        return int((self.table["status"] == status).sum())

    def counts_by_stratum(
        self, round_name: str | None = None, mine: str | None = None
    ) -> dict[str, int]:
        """Of the interviews that count. `NOT_GIVEN` appears only if some have no stratum."""
        rows = _matching(self._counted, {"round": round_name, "mine": mine})
        counts = rows[STRATUM].fillna(NOT_GIVEN).value_counts()
        return dict.fromkeys(self.strata, 0) | counts.to_dict()

    def values(self, column: str) -> list[str]:
        return sorted(set(self.table[column].unique()) - {""})


def load_listing(study: Study) -> Listing:
    return study.cached(_load_listing, Topic.INTERVIEWS, Topic.FORM, Topic.FIELDWORK)


def _load_listing(study: Study) -> Listing:
    responses = load_responses(study)
    review = review_table(study, responses)
    shown = responses.disclosed()
    form = responses.form
    strata = form[STRATUM].labels() if STRATUM in form else {}
    asked = responses.frame[responses.declined.columns]  # Earlier versions' questions too.

    table = shown[["interview", "respondent_id", "round", "mine", "date", "interviewer"]].copy()
    table[STRATUM] = shown[STRATUM].map(strata).astype("str").fillna("") if strata else ""
    for name in BANDED:
        table[name] = _years_or_band(shown, name)
    table[LABEL] = _reported_class(responses, shown)
    table["answered"] = asked.count(axis=1)
    table.loc[shown["consent"] == Consent.GROUP, ["respondent_id", LABEL]] = GROUP_ONLY, "Hidden"
    remarks = [
        shown["conflict"],
        shown["practice"],
        shown["excluded"],
        review["decision"] == Decision.KEPT,
        review["flagged"],
    ]
    table["status"] = np.select(remarks, STATUSES, "")
    table["flags"] = _flag_names(review)
    table["reason"] = review["reason"]
    counted = responses.counted.reindex(columns=["round", "mine", STRATUM])
    counted[STRATUM], labels = None, designations(study)
    for name, rows in responses.counted.groupby("round"):  # As the Fieldwork screen counts them.
        cells = cells_of(study, plan_or_roster(study, str(name)), rows)
        counted.loc[rows.index, STRATUM] = [labels.get(cell.designation) for cell in cells]
    counted = counted.replace({"round": responses.round_titles})
    return Listing(table.loc[responses.order], list(strata.values()), counted)


def _matching(rows: pd.DataFrame, wanted: dict[str, str | None]) -> pd.DataFrame:
    for column, value in wanted.items():
        if value is not None:
            rows = rows[rows[column] == value]
    return rows


def _years_or_band(shown: pd.DataFrame, name: str) -> pd.Series:
    bands = shown[f"{name}_band"].astype("str").fillna("")
    if name not in shown:
        return bands
    years = shown[name]
    written = {each: f"{each:g}" for each in years.dropna().unique()}
    return years.map(written).astype("str").fillna(bands)


def _reported_class(responses: Responses, shown: pd.DataFrame) -> pd.Series:
    names = shown[LABEL].map({value: f"{value} {name}" for value, name in RISK_CLASSES.items()})
    absent = np.select(
        [responses.frame[LABEL].notna(), responses.declined[LABEL]], ["Private", "Declined"], ""
    )
    return names.astype("str").fillna(pd.Series(absent, index=shown.index, dtype="str"))


def _flag_names(review: pd.DataFrame) -> pd.Series:
    combination = review[list(FLAGS)].to_numpy(int) @ (1 << np.arange(len(FLAGS)))
    names = [
        "; ".join(name for bit, name in enumerate(FLAGS.values()) if each >> bit & 1)
        for each in range(1 << len(FLAGS))
    ]
    return pd.Series(np.array(names, dtype=object)[combination], index=review.index, dtype="str")
