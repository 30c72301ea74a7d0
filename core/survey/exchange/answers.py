"""Reading a file of answers to score, without storing anything."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from core.progress import SILENT, Progress
from core.survey.answers import Answers
from core.survey.exchange.columns import question_column, respondent_column
from core.survey.questionnaire import Questionnaire
from core.tables import cells
from core.tables.columns import Column
from core.tables.matching import Matching
from core.tables.reader import read_table


@dataclass(frozen=True)
class AnswerRow:
    number: int
    """The row as a spreadsheet shows it."""
    respondent_id: str
    answers: Answers
    """The factors only, so that a slip in the age does not cost a row its score."""
    problem: str | None


def answer_columns(form: Questionnaire) -> list[Column]:
    factors = [replace(question_column(form, f), one_of="any factor") for f in form.factors]
    # Without these, a header such as "Age" would be free to pass for a factor.
    others = [
        replace(question_column(form, question), parse=cells.text, one_of="")
        for question in form.questions
        if question not in form.factors
    ]
    return [*factors, *others, respondent_column(cells.text)]


def read_answers(
    path: Path, form: Questionnaire, matching: Matching | None = None, progress: Progress = SILENT
) -> list[AnswerRow]:
    """One entry for each row of the file, in its order, bad rows included."""
    table = read_table(path, answer_columns(form), matching, progress)
    factors = replace(form, questions=form.factors)
    return [
        AnswerRow(
            row.number,
            row.values["respondent_id"] or "",
            answers_in(row.values, factors),
            row.problem,
        )
        for row in table.all_rows()
    ]


def answers_in(values: Mapping[str, Any], form: Questionnaire) -> Answers:
    """A row's answers as interviews hold them."""
    return {q.key: values[q.name] for q in form.questions if values[q.name] is not None}
