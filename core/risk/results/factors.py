"""The factors: how people rate them, how they go with risk taking, and how they hang together."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from core.i18n import Message, phrases
from core.privacy import Share
from core.risk.features import factor_questions
from core.risk.learning.settings import MIN_RESPONDENTS
from core.risk.results.claims import Associations, associations
from core.risk.results.workforce import RoundResults, people_of, round_results
from core.risk.store import ModelRecord, Trust
from core.study.study import Study, Topic
from core.survey.form.questionnaire import LABEL, STRATUM, Question, Questionnaire
from core.survey.records.responses import load_responses

STRONG = 4
"""From this answer up, someone calls a factor a strong influence."""
MORE, LESS, UNCLEAR = "More risk taking", "Less risk taking", "No clear direction"
_AGREEMENT = {0.8: "Good", 0.7: "Acceptable", 0.6: "Doubtful", -np.inf: "Poor"}


@dataclass(frozen=True)
class FactorLinks:
    """How a round's factors go with the reported class, over all rounds. No seed has a say."""

    factors: list[Question]
    found: Associations
    rows: pd.Index
    """Of the responses, for `found.residuals`."""
    enough: bool
    """Whether there were enough people to look."""

    @property
    def ranked(self) -> list[int]:
        """The places of the clear factors, weightiest first."""
        order = np.argsort(-self.found.weights, kind="stable")
        return [int(place) for place in order if self.found.clear[place]]

    def direction(self, place: int) -> str:
        if not self.found.clear[place]:
            return UNCLEAR
        return MORE if self.found.slopes[place] > 0 else LESS

    @property
    def headline(self) -> str:
        if not self.enough:
            return Message(
                "Factors can be tied to risk taking once {count} people have answered.",
                count=MIN_RESPONDENTS,
            )
        raising, lowering = self._titles(MORE), self._titles(LESS)
        return phrases(
            raising and Message("Tied to more risk taking: {factors}.", factors=raising),
            lowering and Message("Protective: {factors}.", factors=lowering),
        ) or Message("No factor is clearly tied to risk taking in these answers.")

    def title(self, place: int) -> str:
        return Message.worded(self.factors[place].title)

    def _titles(self, direction: str) -> str:
        titles = [self.title(place) for place in self.ranked if self.direction(place) == direction]
        titles[3:] = [Message("and {count} more", count=len(titles) - 3)] * (len(titles) > 3)
        return phrases(*titles, separator="; ")


def factor_links(study: Study, round_key: str) -> FactorLinks:
    return study.cached_for(_load_links, round_key, Topic.INTERVIEWS, Topic.FORM)


def _load_links(study: Study, round_key: str) -> FactorLinks:
    factors, rows = round_results(study, round_key).factors, load_responses(study).counted
    names = [factor.name for factor in factors]
    rows = rows[rows[LABEL].notna() & rows[names].notna().any(axis=1)]
    people = people_of(study).reindex(rows.index).to_numpy()
    # Else a factor would pass for real because one designation, or one round, rates it higher.
    blocks = rows.groupby(list(rows.filter(["round", STRATUM])), dropna=False).ngroup().to_numpy()
    if enough := len(np.unique(people)) >= MIN_RESPONDENTS:
        found = associations(
            rows[names].to_numpy(float), rows[LABEL].to_numpy(float), people, blocks
        )
    else:
        nothing = np.zeros(len(names))
        found = Associations(nothing, nothing, nothing > 0, np.zeros(len(rows)))
    return FactorLinks(factors, found, rows.index, enough)


def rated_strong(results: RoundResults, factor: Question) -> np.ndarray:
    """1 or 0 for each row, and NaN for no answer."""
    ratings = results.rows[factor.name].to_numpy(float)
    return np.where(np.isnan(ratings), np.nan, ratings >= STRONG)


def strong_share(results: RoundResults, members: np.ndarray, factor: Question) -> Share:
    return results.share(members, rated_strong(results, factor), factor.key)


def kept_factors(study: Study, record: ModelRecord) -> list[Question]:
    """The factors that the search selected."""
    pairs = zip(factor_questions(study, record.factors), record.effects, strict=True)
    return [question for question, effect in pairs if effect.selected]


def factor_table(study: Study, results: RoundResults) -> pd.DataFrame:
    """A row for each factor that the round asked, by its key, in the form's order."""
    links = factor_links(study, results.round)
    rows = {
        factor.key: (
            links.title(place),
            _group_title(results.form, factor.group),
            strong_share(results, results.groups[0].members, factor).figure,
            round(links.found.weights[place], 2),
            links.direction(place),
        )
        for place, factor in enumerate(links.factors)
        if results.groups
    }
    columns = ["Factor", "Group", "Rated strong", "Weight", "Goes with"]
    return pd.DataFrame(rows.values(), list(rows), columns)


def with_search(table: pd.DataFrame, record: ModelRecord | None) -> pd.DataFrame:
    """`factor_table`, with whether the model's search kept each factor, and how steadily."""
    if record is None or record.trust is Trust.FAILED:
        return table
    effects = pd.DataFrame(record.effects, index=record.factors).reindex(table.index)
    return table.assign(Kept=effects["selected"].eq(True), Steadiness=effects["steadiness"])


def cronbach_alpha(answers: np.ndarray) -> float:
    """For answers of shape (respondents, items) with none missing. NaN where it is undefined."""
    items, total_variance = answers.shape[1], answers.sum(axis=1).var()
    if items < 2 or total_variance == 0:
        return np.nan
    return float(items / (items - 1) * (1 - answers.var(axis=0).sum() / total_variance))


def reliability_table(results: RoundResults) -> pd.DataFrame:
    """Cronbach's alpha for each factor group, among those who answered all that was asked of it."""
    form, rows = results.form, []
    for group in dict.fromkeys(factor.group for factor in results.factors):
        names = [factor.name for factor in results.factors if factor.group == group]
        answers = results.rows[names].dropna(axis="columns", how="all")
        if answers.empty:
            continue
        complete = answers.dropna().to_numpy()
        alpha = cronbach_alpha(complete) if len(complete) >= MIN_RESPONDENTS else np.nan
        verdict = next((word for least, word in _AGREEMENT.items() if alpha >= least), "Too few")
        people = min(results.rounding().of(group).count(len(complete)), len(answers))
        rows.append([_group_title(form, group), answers.shape[1], people, round(alpha, 2), verdict])
    columns = ["Factor group", "Factors", "People", "Cronbach's alpha", "Agreement"]
    return pd.DataFrame(rows if results.groups else [], columns=columns)


def _group_title(form: Questionnaire, group: str) -> str:
    return Message.worded(form.groups.get(group, {})) or Message("In no group")
