"""An export's columns on how each interview was sampled and held."""

from itertools import compress

import numpy as np
import pandas as pd

from core.privacy import BLANK, suppress_traits
from core.study.study import Study
from core.survey.records.interviews import Consent
from core.survey.records.quality import FLAGS, review_table
from core.survey.records.responses import Responses
from core.survey.sampling.calls import all_calls
from core.survey.sampling.weights import weigh

DESIGN_LABELS = {
    "weight": "How many workers this interview stands for in its round; 1 if that is not known",
    "stratum": "The stratum that it was weighted in",
    "sample_status": "sampled, reserve or not_drawn, if the round has a drawn sample",
    "mode": "spoken, paper, import or simulated",
    "duration_seconds": "How long the questions took",
    "flags": "The quality review's flags, set apart by spaces",
}
NOT_SHOWN = "Not shown"


def design_table(study: Study, responses: Responses, shown: pd.DataFrame) -> pd.DataFrame:
    """The columns of `DESIGN_LABELS` for `shown`: every row that counts, as it is disclosed.

    A group-only row has only its weight and stratum. A laptop has too few rows to weight.
    """
    rows = responses.frame.loc[shown.index]
    review = review_table(study, responses).loc[shown.index, list(FLAGS)]
    table = pd.DataFrame(
        {
            "weight": np.nan,
            "stratum": "",
            "sample_status": "",
            "mode": rows["source"],
            "duration_seconds": rows["seconds"].round(),
            "flags": [
                " ".join(compress(FLAGS, raised)) for raised in review.to_numpy(bool).tolist()
            ],
        }
    )
    for key, held in rows.groupby("round") if study.at_office else ():
        weighting = weigh(study, held)
        table.loc[held.index, "weight"] = weighting.weights
        table.loc[held.index, "stratum"] = np.array(weighting.names)[weighting.strata]
        if calls := all_calls(study, str(key)):
            drawn = {call.worker.person: "reserve" if call.reserve else "sampled" for call in calls}
            table.loc[held.index, "sample_status"] = [
                drawn.get(p, "not_drawn") for p in held["person"]
            ]
    group_only = shown["consent"] == Consent.GROUP
    table.loc[group_only, ["sample_status", "mode", "flags"]] = ""
    table.loc[group_only, "duration_seconds"] = np.nan
    traits = shown[group_only].filter(["round", *responses.traits.values()])
    batches = pd.Series(responses.batches, traits.index)
    waiting = traits.index[batches.isna()]
    usual = table["weight"].groupby(rows["round"]).transform("mean")
    _hide_rare_strata(table, traits.drop(waiting), batches)
    table.loc[waiting, "weight"], table.loc[waiting, "stratum"] = usual[waiting], NOT_SHOWN
    return table.round({"weight": 6})


def _hide_rare_strata(table: pd.DataFrame, group_only: pd.DataFrame, batches: pd.Series) -> None:
    """Five like rows of a batch must share a stratum and weight too, or they share the mean."""
    places = table.index.get_indexer(group_only.index)
    weights, strata = (
        table["weight"].to_numpy(copy=True),
        table["stratum"].to_numpy(object, copy=True),
    )
    codes = table["stratum"].factorize()[0]
    classes = group_only.groupby(list(group_only), dropna=False, observed=True).ngroup()
    for alike in classes.groupby([classes, batches[classes.index]]).indices.values():
        rows = places[alike]
        codes[rows[suppress_traits(codes[rows, None])[:, 0]]] = BLANK
    for alike in classes.groupby(classes).indices.values():
        rows = places[alike]
        if (hidden := rows[suppress_traits(codes[rows, None])[:, 0]]).size:
            weights[hidden], strata[hidden] = weights[hidden].mean(), NOT_SHOWN
    table["weight"], table["stratum"] = weights, strata
