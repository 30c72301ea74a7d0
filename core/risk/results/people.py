"""Individual scores as the officer reads them."""

import pandas as pd

from core.risk.predict import CHANCES
from core.risk.results.person import range_name
from core.risk.results.workforce import CLASS_NAMES, class_names
from core.risk.score_tables import individual_scores
from core.study.study import Study
from core.survey.form.questionnaire import RISK_CLASSES, STRATUM
from core.survey.form.versions import current_form


def people_table(study: Study, round_name: str) -> pd.DataFrame:
    """One round's people who agreed to individual advice, by interview. Classes sort in order."""
    scores, form = individual_scores(study), current_form(study)
    scores = scores[scores["round"] == round_name].set_index("interview")
    ranges = {
        10 * low + high: range_name(low, high) for low in RISK_CLASSES for high in range(low, 6)
    }
    likely = (10 * scores["low_class"] + scores["high_class"]).map(ranges)
    table = pd.DataFrame(
        {
            "Employee number": scores["respondent_id"],
            "Predicted": class_names(scores["predicted_class"]),
            "Likely range": pd.Categorical(likely, list(ranges.values()), ordered=True),
            "Reported": class_names(scores["reported_class"]),
            "Designation": scores[STRATUM].map(form[STRATUM].labels() if STRATUM in form else {}),
            "Mine": scores["mine"].replace("", None),
        }
    )
    unrecorded = [name for name in ("Designation", "Mine") if table[name].isna().all()]
    chances = scores[CHANCES].set_axis(CLASS_NAMES, axis="columns")
    return pd.concat([table.drop(columns=unrecorded), chances], axis="columns")
