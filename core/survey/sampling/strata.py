"""Which stratum each interview belongs to."""

import pandas as pd

from core.study.study import Study
from core.survey.questionnaire import STRATUM
from core.survey.sampling.plan import Cell, Plan, Stratum, head_counts, load_plan
from core.tables.cells import fold


def plan_or_roster(study: Study, round_name: str) -> Plan:
    """The round's plan; else one with the roster's designations, if any, and no targets."""
    return load_plan(study, round_name) or Plan(
        [Stratum(cell, count, {}) for cell, count in head_counts(study, by_mine=False).items()]
    )


def cells_of(study: Study, plan: Plan, rows: pd.DataFrame) -> list[Cell]:
    """As the roster has each respondent, since they were drawn so; else as the interview says.

    This is for counting only: it must never show beside an interview.
    """
    listed = _listed_posts(study, rows["round"].iloc[0]) if plan.drawn and len(rows) else {}
    planned = {fold(stratum.cell.mine): stratum.cell.mine for stratum in plan.strata}
    mines = {mine: planned.get(fold(mine), mine) for mine in rows["mine"].unique()}
    said = rows[STRATUM].tolist() if STRATUM in rows else [None] * len(rows)
    return [
        plan.cell(*listed.get(person, (_as_text(designation), mines[mine])))
        for person, designation, mine in zip(rows["person"], said, rows["mine"], strict=True)
    ]


def _listed_posts(study: Study, round_name: str) -> dict[str, tuple[str, str]]:
    """The roster may have changed since the draw, and a laptop has none."""
    columns = "SELECT person, designation, mine"
    rows = study.rows(f"{columns} FROM roster")
    rows += study.rows(f"{columns} FROM draws WHERE round = ?", (round_name,))
    return {person: (designation, mine) for person, designation, mine in rows}


def _as_text(designation: object) -> str:
    if pd.isna(designation):
        return ""
    return f"{designation:g}" if isinstance(designation, float) else str(designation)
