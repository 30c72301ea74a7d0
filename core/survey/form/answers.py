"""What an answer can be."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING, Final

from core.errors import MineRiskError

if TYPE_CHECKING:
    from core.survey.form.questionnaire import Question, Text

Answer = int | float | str
Answers = dict[str, Answer]
"""By `Question.key`. A question that has not been asked has no entry."""

DECLINED: Final = "declined"
DONT_KNOW: Final = "dont_know"
"""The standard form's choice off the scale."""
DECLINE_KEY = "-"
"""Declines any question, and lies on the numeric keypad."""

YOUNGEST_START = 14
"""Nobody's experience can have begun before this age."""

AGE_BANDS = {"Under 30": 0, "30–39": 30, "40–49": 40, "50 or over": 50}
EXPERIENCE_BANDS = {"Under 5": 0, "5–9": 5, "10–19": 10, "20 or more": 20}
"""Each band's name and the years at which it begins."""
BANDED = {"age": AGE_BANDS, "experience": EXPERIENCE_BANDS}
"""An interview imported with only the band holds its name among the answers, as `age_band`."""


class AnswerError(MineRiskError):
    """An answer that cannot be right. `wording` is the form's own message, by language."""

    def __init__(self, question: Question, message: str, wording: Text | None = None) -> None:
        self.question, self.wording = question, wording or {}
        super().__init__(self.wording.get("en") or next(iter(self.wording.values()), message))


def as_number(text: str) -> Answer:
    """The number that `text` is, whole where it can be, or else the text."""
    if not re.fullmatch(r"-?\d{1,12}([.,]\d+)?", text):
        return text
    return tidy(float(text.replace(",", ".")))


def tidy(number: float) -> Answer:
    return int(number) if number.is_integer() else number
