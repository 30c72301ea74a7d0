"""Response rates by designation, with the same groups hidden as in the results."""

import pandas as pd

from core.risk.groups import DIMENSIONS, EVERYONE, OTHERS
from core.risk.suppression import SMALLEST_GROUP
from core.risk.workforce import Workforce
from core.survey.questionnaire import STRATUM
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
    table = tally.strata[[*_COUNTS, "withdrawn"]].groupby(groups).sum(min_count=1)
    table = table.reindex([*order, OTHERS]).dropna(how="all")
    table = table[table.fillna(0).any(axis="columns")]
    if len(table) < 2 or (table["interviewed"] < SMALLEST_GROUP).any():
        table = table.iloc[:0]
    table.loc[EVERYONE] = pd.Series(
        {name: getattr(tally, name) for name in table if name != "population"}
        | {"population": tally.strata["population"].sum(min_count=1)}
    )
    approached = table[["interviewed", "refused", "absent", "withdrawn"]].sum(axis="columns")
    result = table[list(_COUNTS)].rename(columns=_COUNTS)
    result = result.loc[:, result.fillna(0).any()]
    if tally.response_rate is not None:
        result["Response rate"] = table["interviewed"] / approached
    return result.rename_axis("Designation").reset_index()
