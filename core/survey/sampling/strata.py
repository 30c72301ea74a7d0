"""Which stratum each interview belongs to."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import cache
from typing import TYPE_CHECKING

from core.study.study import Study, Topic
from core.survey.form.answers import DECLINED
from core.survey.form.questionnaire import STRATUM
from core.survey.form.versions import current_form
from core.survey.records.interviews import Interview
from core.survey.sampling.plan import Cell, Plan, Stratum, head_counts, load_plan, mine_key
from core.survey.store import samples as store

if TYPE_CHECKING:
    import pandas as pd


def plan_or_roster(study: Study, round_name: str) -> Plan:
    """The round's plan; else one with the roster's designations, if any, and no targets."""
    return load_plan(study, round_name) or Plan(
        [Stratum(cell, count, {}) for cell, count in head_counts(study).items()]
    )


def cells_of(study: Study, plan: Plan, rows: pd.DataFrame) -> list[Cell]:
    """For one round's rows of `Responses.frame`, what `cells_of_interviews` gives."""
    if rows.empty:
        return []
    said = rows[STRATUM].tolist() if STRATUM in rows else [None] * len(rows)
    people = zip(rows["person"].tolist(), said, rows["mine"].tolist(), strict=True)
    return _cells(study, plan, rows["round"].iloc[0], people)


def cells_of_interviews(study: Study, plan: Plan, interviews: Sequence[Interview]) -> list[Cell]:
    """As the roster has each respondent, since they were drawn so; else as the interview says.

    This is for counting only: it must never show beside an interview.
    """
    if not interviews:
        return []
    form = current_form(study)
    said: list[object] = [None] * len(interviews)
    if STRATUM in form:
        key, unsaid = form[STRATUM].key, [DECLINED, *(c.value for c in form[STRATUM].off_scale)]
        given = (each.answers.get(key) for each in interviews)
        said = [None if answer in unsaid else answer for answer in given]
    people = ((i.person, post, i.mine) for i, post in zip(interviews, said, strict=True))
    return _cells(study, plan, interviews[0].round, people)


def _cells(
    study: Study, plan: Plan, round_name: str, people: Iterable[tuple[str, object, str]]
) -> list[Cell]:
    """`people` has each one's key, and the designation and mine that they gave."""
    topics = Topic.FIELDWORK, Topic.INTERVIEWS
    listed = study.cached_for(_listed_posts, round_name, *topics) if plan.drawn else {}
    planned = {mine_key(stratum.cell.mine): stratum.cell.mine for stratum in plan.strata}
    as_planned = cache(lambda mine: planned.get(mine_key(mine)) or str(mine))
    return [
        plan.cell(listed.get(person) or Cell(_as_text(designation), as_planned(mine)))
        for person, designation, mine in people
    ]


def _listed_posts(study: Study, round_name: str) -> dict[str, Cell]:
    """The roster may have changed since the draw, and a laptop has none."""
    rows = store.respondents_as_listed(study, round_name)
    return {row["person"]: Cell(*(row[name] for name in Cell._fields)) for row in rows}


def _as_text(designation: object) -> str:
    if designation is None or designation != designation:
        return ""
    return f"{designation:g}" if isinstance(designation, float) else str(designation)
