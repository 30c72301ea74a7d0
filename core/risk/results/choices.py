"""The share of a group who give each answer to a question with choices, as it may be published."""

from dataclasses import dataclass
from functools import cached_property
from itertools import takewhile

import numpy as np
import pandas as pd

from core.i18n import Message
from core.privacy import SMALLEST_GROUP, Share
from core.risk.results.workforce import RoundResults
from core.survey.records.interviews import STANDARD_QUESTIONS


@dataclass(frozen=True)
class ChoiceShares:
    results: RoundResults
    name: str
    """The question's."""

    @cached_property
    def labels(self) -> dict[int | str, str]:
        """Empty if the question is not asked, or under five answered it."""
        form = self.results.form
        if not self.results.groups or self.name not in form:
            return {}
        choices = form[self.name].choices if self.answered.sum() >= SMALLEST_GROUP else []
        return {choice.value: Message.worded(choice.label) for choice in choices}

    def share(self, members: np.ndarray, choice: int | str) -> Share:
        """Of those `members` who answered."""
        answered, earlier = members & self.answered, 0.0
        for other in takewhile(lambda each: each != choice, self.labels) if answered.any() else ():
            earlier += float(self.results.wave.mean(self.flags[other], answered))
        return self.results.share(members, self.flags[choice], self.name, earlier)

    @cached_property
    def answered(self) -> np.ndarray:
        return np.asarray(self.results.groups[0].members & self.results.rows[self.name].notna())

    @cached_property
    def flags(self) -> dict[int | str, np.ndarray]:
        """1 or 0 for each row, and NaN for no answer. A form may let people name several."""
        codes, given = self.results.rows[self.name].factorize()
        named = [each.split() if isinstance(each, str) else [each] for each in given]
        return {
            choice: np.array([*(choice in each for each in named), np.nan])[codes]
            for choice in self.labels
        }


def own_answers(results: RoundResults) -> pd.DataFrame:
    """Everyone's share for each answer to the questions with choices that the study added."""
    rows = []
    for question in results.form.questions:
        if question.choices and not question.is_factor and question.name not in STANDARD_QUESTIONS:
            shares = ChoiceShares(results, question.name)
            title = Message.worded(question.title or question.text)
            for choice, label in shares.labels.items():
                rows.append([title, label, str(shares.share(results.groups[0].members, choice))])
    return pd.DataFrame(rows, columns=["Question", "Answer", "Share"])
