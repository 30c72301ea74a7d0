"""Response rates by designation, with the same groups hidden as in the results."""

import pandas as pd

from core.privacy import SMALLEST_GROUP
from core.risk.results.groups import DIMENSIONS, EVERYONE, OTHERS
from core.risk.results.workforce import Workforce
from core.survey.form.questionnaire import STRATUM
from core.survey.sampling.tally import Tally

_COUNTS = {
    "population": "Workers",
    "target": "Target",
    "interviewed": "Interviewed",
    "refused": "Refused",
    "absent": "Absent",
}


def response_table(tally: Tally, workforce: Workforce) -> pd.DataFrame:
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
