"""Field-check tables: how each interviewer's work compares with the others', and day by day."""

import pandas as pd

from core.fieldwork.supervision.back_checks import CheckFinding, back_check_results
from core.privacy import SMALLEST_GROUP
from core.study.study import Study
from core.survey.form.versions import current_round
from core.survey.records.interviews import Consent
from core.survey.records.listing import NOT_GIVEN, load_listing
from core.survey.records.responses import load_responses
from core.survey.sampling.calls import Outcome
from core.survey.sampling.tally import losses

_COUNTS = ["completes", "excluded", "refusals", "back_checked", "failed"]


def field_checks(study: Study, round_name: str | None = None, by_day: bool = False) -> pd.DataFrame:
    """A row for each `interviewer`, or for each of their days (`date`).

    Columns: `completes` (with any excluded group-only ones), `excluded`, `refusals`, `minutes` (the
    median of the timed ones), `declined` (the share of answers), `flagged` (of the completes), and
    without `by_day`, the back-checks made and failed (`back_checked`, `failed`). A row of under
    five interviews, any of them group-only, has counts alone: the rest would point to that one.
    """
    study.require_office()
    round_name, responses = round_name or current_round(study), load_responses(study)
    rows = responses.frame[(responses.frame["round"] == round_name) & ~responses.frame["practice"]]
    # A figure that moved when a group-only row is excluded would show its interviewer and day.
    rows = rows.assign(excluded=rows["excluded"] & (rows["consent"] != Consent.GROUP))
    declined = responses.declined.loc[rows.index].sum(axis=1)
    interviews = rows[["interviewer", "date", "excluded"]].assign(
        completes=~rows["excluded"],
        interviews=1,
        group_only=rows["consent"] == Consent.GROUP,
        minutes=rows["seconds"] / 60,
        declined=declined,
        asked=declined + rows[responses.declined.columns].count(axis=1),
        flagged=(load_listing(study).table.loc[rows.index, "flags"] != "") & ~rows["excluded"],
    )
    others = [
        {"interviewer": visit.interviewer or visit.station, "date": visit.date, "refusals": 1}
        for visit in losses(study, round_name)
        if visit.outcome is Outcome.REFUSED
    ]
    others += [
        {
            "interviewer": each.interviewer,
            "back_checked": 1,
            "failed": each.finding is not CheckFinding.AGREES,
        }
        for each in ([] if by_day else back_check_results(study, round_name))
        if each.finding in (CheckFinding.AGREES, CheckFinding.DIFFERS, CheckFinding.DENIED)
    ]
    events = pd.concat([interviews, pd.DataFrame(others)], ignore_index=True)
    keys = ["interviewer", "date"] if by_day else ["interviewer"]
    summed = [*_COUNTS, "interviews", "group_only", "declined", "asked", "flagged"]
    spelling = {name.casefold(): name for name in events["interviewer"].unique()[::-1]}
    events["interviewer"] = [
        spelling[name.casefold()] or NOT_GIVEN for name in events["interviewer"]
    ]
    groups = [events[key] for key in keys]
    table = events.reindex(columns=summed).astype(float).groupby(groups).sum()
    table["minutes"] = events["minutes"].astype(float).groupby(groups).median().round(1)
    table["declined"] /= table["asked"]
    telling = (table["interviews"] < SMALLEST_GROUP) & (table["group_only"] > 0)
    details = table[["minutes", "declined", "flagged"]].mask(telling, axis=0)
    counts = table[_COUNTS].astype(int)
    parts = [counts[_COUNTS[:3]], details, *([] if by_day else [counts[_COUNTS[3:]]])]
    return pd.concat(parts, axis=1).reset_index()
