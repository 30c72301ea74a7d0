"""Reading a file of answers to score, without storing anything."""

from __future__ import annotations

from dataclasses import dataclass, replace
from pathlib import Path

from core.progress import SILENT, Progress
from core.study.study import Study
from core.survey.exchange.headers import survey_columns
from core.survey.exchange.reading import answers_in, read_as_asked, uuid_in
from core.survey.form.answers import Answers
from core.survey.form.questionnaire import Questionnaire
from core.survey.records.identity import tidy_number
from core.tables.parse import cells
from core.tables.parse.columns import Column
from core.tables.read.matching import Matching

_IDENTIFYING = {"consent", "interview_uuid", "submission_uuid"}


@dataclass(frozen=True)
class AnswerRow:
    number: int
    """The row as a spreadsheet shows it."""
    respondent_id: str
    answers: Answers
    """The factors only, by key."""
    problem: str | None
    interview_uuid: str = ""
    consent: str = ""
    """What the file says, if anything: a `Consent`, or `REFUSED`."""


def answer_columns(form: Questionnaire) -> list[Column]:
    """A survey's columns, unchecked but for the factors: a slip in the age costs no score."""
    factors = {factor.name for factor in form.factors}
    return [
        replace(column, one_of="any factor")
        if column.name in factors
        else replace(
            column, one_of="", parse=column.parse if column.name in _IDENTIFYING else cells.text
        )
        for column in survey_columns(form)
    ]


def read_answers(
    study: Study,
    path: Path,
    *,
    version: int | None = None,
    matching: Matching | None = None,
    progress: Progress = SILENT,
) -> list[AnswerRow]:
    """One entry for each row of the file, in its order, bad rows included."""
    form, table = read_as_asked(
        study, path, answer_columns, version, matching, progress, aligned=True
    )
    factors = replace(form, questions=form.factors)
    return [
        AnswerRow(
            row.number,
            _number(row.values["respondent_id"] or ""),
            answers_in(row, factors),
            row.problem,
            uuid_in(row),
            str(row.values["consent"] or ""),
        )
        for row in table.all_rows()
    ]


def _number(cell: str) -> str:
    """The employee number as an import reads it. A ruined one is only echoed."""
    try:
        return tidy_number(cells.identifier(cell))
    except cells.BadValue:
        return cell
