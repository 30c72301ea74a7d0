"""All of a round's tables that may be shared, together."""

from collections.abc import Mapping
from pathlib import Path

import pandas as pd

from core import privacy
from core.errors import MineRiskError
from core.risk.results.advice import CAVEAT, advice_table
from core.risk.results.factors import factor_table, reliability_table
from core.risk.results.movement import movement_since
from core.risk.results.verdict import check_table
from core.risk.results.workforce import CLASS_NAMES, workforce_of
from core.risk.store import model_in_use
from core.study.study import Study
from core.tables.write.writer import Sheet, write_workbook


def result_tables(
    study: Study, round_name: str | None = None
) -> tuple[str, dict[str, pd.DataFrame]]:
    """The headline, and by title each table that has something to show."""
    workforce, model = workforce_of(study, round_name), model_in_use(study)
    if not workforce.groups:
        raise MineRiskError(workforce.headline)
    tables = {
        "Totals": workforce.totals,
        "Groups": workforce.table.round(dict.fromkeys(CLASS_NAMES, 0)),
        "Factors": factor_table(workforce, model),
        "Reliability": reliability_table(workforce),
        "Advice": advice_table(study, workforce, model),
    }
    if movement := movement_since(study, workforce.round):
        tables |= {"Rounds": movement.groups, "Moves": movement.moves.round()}
    if model and model.check:
        tables["Check"] = check_table(model.check)
    return workforce.headline, {title: table for title, table in tables.items() if len(table)}


def save_tables(study: Study, tables: Mapping[str, pd.DataFrame], path: Path) -> None:
    mark = " (simulated)" if study.simulated else ""
    sheets = [
        Sheet(title + mark, list(table), table.astype(object).to_numpy().tolist())
        for title, table in tables.items()
    ]
    notes = [[privacy.NOTE], *([[CAVEAT]] if "Advice" in tables else [])]
    write_workbook(path, [*sheets, Sheet("Notes", ["Notes"], notes)])
