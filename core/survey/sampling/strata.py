"""Which stratum each interview belongs to."""

import pandas as pd

from core.study.study import Study, Topic
from core.survey.form.questionnaire import STRATUM
from core.survey.sampling.plan import Cell, Plan, Stratum, head_counts, load_plan, mine_key
from core.survey.store import samples as store


def plan_or_roster(study: Study, round_name: str) -> Plan:
    """The round's plan; else one with the roster's designations, if any, and no targets."""
    return load_plan(study, round_name) or Plan(
        [Stratum(cell, count, {}) for cell, count in head_counts(study).items()]
    )


def cells_of(study: Study, plan: Plan, rows: pd.DataFrame) -> list[Cell]:
    """As the roster has each respondent, since they were drawn so; else as the interview says.

    This is for counting only: it must never show beside an interview.
    """
    listed: dict[str, Cell] = {}
    if plan.drawn and len(rows):
        topics = Topic.FIELDWORK, Topic.INTERVIEWS
        listed = study.cached_for(_listed_posts, rows["round"].iloc[0], *topics)
    planned = {mine_key(stratum.cell.mine): stratum.cell.mine for stratum in plan.strata}
    mines = {mine: planned.get(mine_key(mine), mine) for mine in rows["mine"].unique()}
    said = rows[STRATUM].tolist() if STRATUM in rows else [None] * len(rows)
    return [
        plan.cell(listed.get(person) or Cell(_as_text(designation), mines[mine]))
        for person, designation, mine in zip(
            rows["person"].tolist(), said, rows["mine"].tolist(), strict=True
        )
    ]


def _listed_posts(study: Study, round_name: str) -> dict[str, Cell]:
    """The roster may have changed since the draw, and a laptop has none."""
    rows = store.respondents_as_listed(study, round_name)
    return {row["person"]: Cell(*(row[name] for name in Cell._fields)) for row in rows}


def _as_text(designation: object) -> str:
    if pd.isna(designation):
        return ""
    return f"{designation:g}" if isinstance(designation, float) else str(designation)
