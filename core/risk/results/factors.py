"""The factors: how people rate them, what the model makes of them, and how they hang together."""

import numpy as np
import pandas as pd

from core.risk.features import factor_questions
from core.risk.learning.settings import MIN_RESPONDENTS
from core.risk.results.workforce import RoundResults
from core.risk.store import ModelRecord, Trust
from core.study.study import Study
from core.survey.form.questionnaire import Question, Questionnaire, in_language

STRONG = 4
"""From this answer up, someone calls a factor a strong influence."""
DIRECTIONS = {1: "More risk taking", -1: "Less risk taking", 0: "No clear direction"}
_AGREEMENT = {0.8: "Good", 0.7: "Acceptable", 0.6: "Doubtful", -np.inf: "Poor"}


def kept_factors(study: Study, record: ModelRecord) -> list[Question]:
    """The factors that the search selected."""
    pairs = zip(factor_questions(study, record.factors), record.effects, strict=True)
    return [question for question, effect in pairs if effect.selected]


def factor_table(workforce: RoundResults, record: ModelRecord | None) -> pd.DataFrame:
    """A row for each factor that someone answered, by its key.

    `Kept` is absent if the model failed its check; `Weight`, `Goes with` and `Steadiness` are
    there only if it passed.
    """
    form = workforce.form
    factors = [factor for factor in form.factors if workforce.rows[factor.name].notna().any()]
    factors = factors if workforce.groups else []
    table = pd.DataFrame(
        {
            "Factor": [in_language(factor.title) for factor in factors],
            "Group": [_group_title(form, factor.group) for factor in factors],
            "Rated strong": [
                workforce.share(
                    workforce.groups[0], (workforce.rows[f.name] >= STRONG).to_numpy(), f.key
                ).value
                for f in factors
            ],
        },
        index=[factor.key for factor in factors],
    )
    if record is None or record.trust is Trust.FAILED:
        return table
    effects = pd.DataFrame(record.effects, index=record.factors).reindex(table.index)
    table["Kept"] = effects["selected"].eq(True)
    if record.trust is Trust.PASSED:
        table["Weight"] = effects["importance"].fillna(0)
        table["Goes with"] = effects["direction"].fillna(0).map(DIRECTIONS)
        table["Steadiness"] = effects["steadiness"]
    return table


def factor_headline(table: pd.DataFrame) -> str:
    if "Weight" not in table:
        top = table.nlargest(3, "Rated strong")["Factor"]
        return f"Most often called a strong influence: {'; '.join(top)}."
    rising = table[table["Goes with"] == DIRECTIONS[1]].nlargest(3, "Weight")["Factor"]
    if rising.empty:
        return "No factor clearly goes with more risk taking."
    return f"Most closely tied to frequent risk taking: {'; '.join(rising)}."


def cronbach_alpha(answers: np.ndarray) -> float:
    """For answers of shape (respondents, items) with none missing. NaN where it is undefined."""
    items, total_variance = answers.shape[1], answers.sum(axis=1).var()
    if items < 2 or total_variance == 0:
        return np.nan
    return float(items / (items - 1) * (1 - answers.var(axis=0).sum() / total_variance))


def reliability_table(workforce: RoundResults) -> pd.DataFrame:
    """Cronbach's alpha for each factor group, among those who answered all that was asked of it."""
    form, rows = workforce.form, []
    for group in dict.fromkeys(factor.group for factor in form.factors):
        names = [factor.name for factor in form.factors if factor.group == group]
        answers = workforce.rows[names].dropna(axis="columns", how="all")
        if answers.empty:
            continue
        complete = answers.dropna().to_numpy()
        alpha = cronbach_alpha(complete) if len(complete) >= MIN_RESPONDENTS else np.nan
        verdict = next((word for least, word in _AGREEMENT.items() if alpha >= least), "Too few")
        people = workforce.rounding.of(group).count(len(complete))
        rows.append([_group_title(form, group), answers.shape[1], people, round(alpha, 2), verdict])
    columns = ["Factor group", "Factors", "People", "Cronbach's alpha", "Agreement"]
    return pd.DataFrame(rows if workforce.groups else [], columns=columns)


def _group_title(form: Questionnaire, group: str) -> str:
    return in_language(form.groups.get(group, {})) or "In no group"
