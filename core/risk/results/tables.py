"""A round's tables that may be shared, and the workbook that holds them."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from core import privacy
from core.errors import MineRiskError
from core.privacy import SMALLEST_GROUP
from core.risk.results.advice import CAVEAT, advice_for
from core.risk.results.choices import own_answers
from core.risk.results.factors import factor_table, reliability_table, with_search
from core.risk.results.groups import DIMENSIONS, EVERYONE, MINE, OTHERS
from core.risk.results.kinds import KindsOfRisk
from core.risk.results.movement import MOVES, movement_since
from core.risk.results.workforce import CLASS_NAMES, RoundResults, round_results
from core.risk.status import check_table
from core.risk.store import model_in_use
from core.study.study import Study
from core.survey.form.questionnaire import STRATUM
from core.survey.sampling.tally import Tally
from core.tables.write.writer import Sheet, write_workbook
from core.text import listed


def result_tables(
    study: Study, round_name: str | None = None, mine: str = ""
) -> dict[str, pd.DataFrame]:
    """By title, each table that has something to show."""
    results, model = shown_results(study, round_name, mine), model_in_use(study)
    advice = advice_for(study, round_name, mine)
    tables = {
        "Totals": results.totals,
        "Groups": in_whole_people(results.table),
        "Kinds of risk": KindsOfRisk(results).table,
        "Own questions": own_answers(results),
        "Factors": with_search(factor_table(study, results), model),
        "Advice": advice.factors,
        "Protective": advice.protective,
        "Training": advice.topics,
        "Reliability": reliability_table(round_results(study, round_name)),
    }
    if movement := movement_since(study, results.round, mine):
        tables |= {"Rounds": movement.groups, "Moves": in_whole_people(movement.moves)}
        tables["Factor changes"] = movement.factors
    if model and model.check:
        tables["Check"] = check_table(model.check)
    return {title: table for title, table in tables.items() if len(table)}


def in_whole_people(table: pd.DataFrame) -> pd.DataFrame:
    counts = table.filter([*CLASS_NAMES, *MOVES]).astype(float).round().astype("Int64")
    return table.assign(**counts.astype(object).where(counts.notna(), None))


def findings(study: Study, round_name: str | None = None, mine: str = "") -> dict[str, Any]:
    """The round's claims: `summary` has them in sentences, the headline first."""
    results, advice = shown_results(study, round_name, mine), advice_for(study, round_name, mine)
    movement = movement_since(study, results.round, mine)
    changes = [movement.headline, movement.detail] if movement else []
    sentences = [results.headline, results.margin, results.standing_out, *changes]
    sentences += [KindsOfRisk(results).headline, advice.headline]
    return {
        "round": results.title,
        "headline": results.headline,
        "stands_out": [group.name for group in results.stands_out],
        "change": movement and movement.change,
        "summary": list(filter(None, sentences)),
    }


def shown_results(study: Study, round_name: str | None, mine: str) -> RoundResults:
    """`round_results`, or the reason why there are none."""
    results = round_results(study, round_name)
    if not results.groups:
        raise MineRiskError(results.headline)
    mines = [group.name for group in results.groups if group.dimension == MINE and not group.pooled]
    if mine and mine not in mines:
        known = (
            f"There are for: {listed(mines, 24)}." if mines else "No mine has enough interviews."
        )
        raise MineRiskError(f"There are no results for {mine} in round {results.title}. {known}")
    return round_results(study, round_name, mine=mine)


def save_tables(study: Study, tables: Mapping[str, pd.DataFrame], path: Path) -> None:
    mark = " (simulated)" if study.simulated else ""
    sheets = [
        Sheet(
            title + mark,
            list(table),
            table.astype(object).where(table.notna(), None).to_numpy().tolist(),
        )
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


def response_table(tally: Tally, results: RoundResults) -> pd.DataFrame:
    """Without a sample or any recorded refusal, there is only the number interviewed."""
    shown = {g.name for g in results.groups if g.dimension == DIMENSIONS[STRATUM] and not g.pooled}
    members = {g.name: g.members for g in results.groups if g.dimension == DIMENSIONS[STRATUM]}
    names = results.form[STRATUM].labels() if STRATUM in results.form else {}
    order = [name for name in names.values() if name in shown]
    groups = tally.strata["designation"].map(names).where(lambda name: name.isin(shown), OTHERS)
    strata = tally.strata[[*_COUNTS, "responded", "approached"]]
    table = strata.groupby(groups).sum().reindex([*order, OTHERS], fill_value=0)
    # Refusals and absences of no known designation count for everyone, but make no row.
    table = table[(table["interviewed"] > 0) | (table["target"] > 0)]
    if len(table) < 2 or (table["interviewed"] < SMALLEST_GROUP).any():
        table = table.iloc[:0]
    rates = (table["responded"] / table["approached"]).where(table["responded"] > 0)
    for name, people in table["interviewed"].items():
        table.loc[name, "interviewed"] = results.rounding(members.get(name, slice(None))).count(
            people
        )
    table = pd.concat([table, strata.sum().to_frame(EVERYONE).T])[list(_COUNTS)]
    table = table.loc[:, table.any()].rename(columns=_COUNTS)
    if tally.response_rate is not None:
        table["Response rate"] = [*rates, tally.response_rate]
    return table.rename_axis("Designation").reset_index()
