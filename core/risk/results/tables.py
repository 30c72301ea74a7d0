"""A round's tables that may be shared, and the workbook that holds them."""

from collections.abc import Mapping
from pathlib import Path

import pandas as pd

from core import privacy
from core.errors import MineRiskError
from core.privacy import SMALLEST_GROUP
from core.risk.results.advice import CAVEAT, advice_table
from core.risk.results.factors import factor_table, reliability_table
from core.risk.results.groups import DIMENSIONS, EVERYONE, OTHERS
from core.risk.results.movement import movement_since
from core.risk.results.workforce import CLASS_NAMES, RoundResults, round_results
from core.risk.status import check_table
from core.risk.store import model_in_use
from core.study.study import Study
from core.survey.form.questionnaire import STRATUM
from core.survey.sampling.tally import Tally
from core.tables.write.writer import Sheet, write_workbook


def result_tables(
    study: Study, round_name: str | None = None
) -> tuple[str, dict[str, pd.DataFrame]]:
    """The headline, and by title each table that has something to show."""
    workforce, model = round_results(study, round_name), model_in_use(study)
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


_COUNTS = {
    "population": "Workers",
    "target": "Target",
    "interviewed": "Interviewed",
    "refused": "Refused",
    "absent": "Absent",
}


def response_table(tally: Tally, workforce: RoundResults) -> pd.DataFrame:
    """Without a sample or any recorded refusal, there is only the number interviewed."""
    shown = {
        g.name for g in workforce.groups if g.dimension == DIMENSIONS[STRATUM] and not g.pooled
    }
    names = workforce.form[STRATUM].labels() if STRATUM in workforce.form else {}
    order = [name for name in names.values() if name in shown]
    groups = tally.strata["designation"].map(names).where(lambda name: name.isin(shown), OTHERS)
    strata = tally.strata[[*_COUNTS, "withdrawn", "responded"]]
    table = strata.groupby(groups).sum().reindex([*order, OTHERS], fill_value=0)
    # Refusals and absences of no known designation count for everyone, but make no row.
    table = table[(table["interviewed"] > 0) | (table["target"] > 0)]
    if len(table) < 2 or (table["interviewed"] < SMALLEST_GROUP).any():
        table = table.iloc[:0]
    approached = table[["responded", "refused", "absent", "withdrawn"]].sum(axis="columns")
    rates = (table["responded"] / approached).where(table["responded"] > 0)
    for name, people in table["interviewed"].items():
        rounding = workforce.rounding.of(DIMENSIONS[STRATUM], name)
        table.loc[name, "interviewed"] = people = rounding.count(people)
        if pd.notna(rates[name]):
            rates[name] = rounding.of("rate").fraction(rates[name], people)
    table = pd.concat([table, strata.sum().to_frame(EVERYONE).T])[list(_COUNTS)]
    table = table.loc[:, table.any()].rename(columns=_COUNTS)
    if tally.response_rate is not None:
        table["Response rate"] = [*rates, tally.response_rate]
    return table.rename_axis("Designation").reset_index()
