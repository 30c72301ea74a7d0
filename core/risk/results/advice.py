"""For each group of workers, the factors to address first and what to do about them."""

import numpy as np
import pandas as pd

from core.risk.results.factors import STRONG
from core.risk.results.groups import group_labels
from core.risk.results.measures import all_measures
from core.risk.results.workforce import RoundResults
from core.risk.store import ModelRecord, Trust
from core.study.study import Study
from core.survey.form.questionnaire import in_language

CAVEAT = (
    "These factors go together with frequent risk taking in the answers. That does not prove "
    "that they cause it: talk them over with the crews before spending on them."
)
SUMMARY_NOTE = "In brackets, the share of the group who call it a strong influence."

_PLACES = ("First", "Second", "Third")


def advice_table(study: Study, workforce: RoundResults, record: ModelRecord | None) -> pd.DataFrame:
    """Up to three rows for each group; none unless the model beat guessing.

    A factor ranks by its weight in the model times the share of the group who call it a strong
    influence. Only factors that clearly go with more risk taking are advised on.
    """
    effects = {}
    if record and record.trust is Trust.PASSED:
        effects = dict(zip(record.factors, record.effects, strict=True))
    factors = [
        factor
        for factor in workforce.form.factors
        if factor.key in effects and effects[factor.key].direction > 0
    ]
    weights = np.array([effects[factor.key].importance for factor in factors])
    strong = workforce.rows[[factor.name for factor in factors]].to_numpy(float) >= STRONG
    measures, rows = all_measures(study), []
    for group in workforce.groups:
        # A share of the whole group: one of only those who answered would be about other people
        # than the groups that were cleared for showing.
        pairs = zip(strong.T, factors, strict=True)
        shares = np.array([workforce.share(group, each, f.key).value for each, f in pairs])
        first = np.argsort(-weights * shares, kind="stable")[: len(_PLACES)]
        for rank, place in enumerate(first, 1):
            factor, measure = factors[place], measures[factors[place].name]
            priority = [rank, in_language(factor.title), shares[place], measure.kind, measure.text]
            rows.append([group.dimension, group.name, *priority])
    columns = ["By", "Group", "Rank", "Factor", "Rated strong", "Kind", "Measure"]
    return pd.DataFrame(rows, columns=columns)


def advice_summary(advice: pd.DataFrame) -> pd.DataFrame:
    """A row for each group of `advice_table`, with its factors side by side."""
    named = advice["Factor"] + advice["Rated strong"].map(" ({:.0%})".format)
    rows = [
        [group, *factors, *[""] * (len(_PLACES) - len(factors))]
        for group, factors in named.groupby(np.array(group_labels(advice)), sort=False)
    ]
    return pd.DataFrame(rows, columns=["Group", *_PLACES])


def why_no_advice(record: ModelRecord | None) -> str:
    if record is None:
        return "Advice needs a trained model."
    if record.check is None:
        return "This model was not checked, so it gives no advice. Retrain it with the check."
    if record.trust is Trust.FAILED:
        return "This model is no better than guessing, so it gives no advice."
    return "No factor clearly goes with more risk taking. More interviews may show one."
