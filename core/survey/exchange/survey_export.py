"""Exporting interviews, as far as consent allows."""

from __future__ import annotations

from dataclasses import dataclass, replace
from datetime import date
from pathlib import Path
from typing import Any

import pandas as pd

from core.progress import SILENT, Progress
from core.study.study import Study
from core.survey.exchange.batches import batching
from core.survey.exchange.consent_cells import CONSENT_LABELS
from core.survey.exchange.design_columns import DESIGN_LABELS, design_table
from core.survey.exchange.headers import DETAIL_LABELS
from core.survey.form.answers import BANDED
from core.survey.form.question_types import SingleChoice
from core.survey.form.questionnaire import Question, in_language
from core.survey.records.identity import pseudonym
from core.survey.records.interviews import Consent
from core.survey.records.responses import Responses, load_responses
from core.tables.write.writer import Variable, check_suffix, write_table
from core.text import counted

_IN_A_PLACEHOLDER = {"round", "consent", "questionnaire_id", "simulated", "weight", "stratum"}
"""What a row has while it waits for its batch: enough to keep counts and weights whole."""


@dataclass(frozen=True)
class Exported:
    path: Path
    interviews: int
    left_out: int
    """Practice interviews, and those that the quality review excluded."""
    waiting: int
    """Of those written, the group-only ones that are too few to show their answers."""

    def summary(self) -> str:
        text = f"Wrote {counted(self.interviews, 'interview')} to {self.path.name}."
        if self.left_out:
            text += f" Left out: {counted(self.left_out, 'practice or excluded interview')}."
        if self.waiting:
            text += (
                f" Rows without answers: {counted(self.waiting, 'new group-only interview')}. "
                "Their answers count in results, and come out once five of a round can come "
                "together, so that nobody is singled out."
            )
        return text


def export_survey(
    study: Study, path: Path, *, identities: bool = False, progress: Progress = SILENT
) -> Exported:
    """Write one row for each interview that counts; the suffix of `path` picks the format.

    With `identities`, those who agreed to individual advice appear with their employee number
    and interviewer, and the log says so.
    """
    check_suffix(path)
    progress.report(0, "Gathering the interviews")
    responses = load_responses(study)
    with batching(study, responses) as batches:
        responses, waiting = replace(responses, batches=batches), batches.index[batches.isna()]
        rows = responses.order[responses.order.isin(responses.counted.index)]
        # Placeholders go last, lest their places show which rows they later become.
        rows = rows.drop(waiting).append(waiting)
        columns = _columns(study, responses, rows, identities, progress)
        for variable, cells in columns:
            name = variable.name.removesuffix("_of_interview")
            if variable.name in responses.form or name not in _IN_A_PLACEHOLDER:
                cells[len(rows) - len(waiting) :] = [None] * len(waiting)
        if identities:
            # Logged first, so that no file with identities exists that the log does not know of.
            study.log("Exported interviews with identities", counted(len(rows), "interview"))
        variables, values = zip(*columns, strict=True)
        write_table(path, variables, zip(*values, strict=True), progress.part(0.2, 1))
    return Exported(path, len(rows), len(responses.frame) - len(responses.counted), len(waiting))


def _columns(
    study: Study, responses: Responses, rows: pd.Index, identities: bool, progress: Progress
) -> list[tuple[Variable, list[Any]]]:
    shown = responses.disclosed(with_private=study.at_office).loc[rows]
    if not identities:
        shown = _without_identities(study, shown, responses.frame.loc[rows, "person"])

    columns = _detail_columns(shown, identities)
    for question in (*responses.form.questions, *responses.retired):
        progress.check()
        others = responses.non_answers(question, rows)
        columns.append((_variable(question), _answers(shown[question.name], others)))
        if question.name in BANDED:
            band = f"{question.name}_band"
            label = f"{in_language(question.title)}, in bands of years"
            columns.append((Variable(band, label), _cells(shown[band])))
    columns.append((Variable("interview_uuid", "Interview UUID"), _cells(shown["interview"])))
    label = f"These columns follow version {responses.form.version} of the questionnaire"
    columns.append((Variable("questionnaire_id", label), [responses.form.id] * len(rows)))
    for name, column in design_table(study, responses, shown).items():
        unique = f"{name}_of_interview" if name in responses.form else str(name)
        columns.append((Variable(unique, DESIGN_LABELS[str(name)]), _cells(column)))
    if study.simulated:
        columns.append((Variable("simulated", "Not real workers' answers"), ["yes"] * len(rows)))
    return columns


def _without_identities(study: Study, shown: pd.DataFrame, people: pd.Series) -> pd.DataFrame:
    """A pseudonym links one worker's rounds, and only where the number itself could be shown."""
    pseudonyms = [
        pseudonym(study, person) if number else ""
        for person, number in zip(people, shown["respondent_id"], strict=True)
    ]
    return shown.assign(respondent_id=pseudonyms, interviewer="")


def _detail_columns(shown: pd.DataFrame, identities: bool) -> list[tuple[Variable, list[Any]]]:
    columns = []
    for name, label in DETAIL_LABELS.items():
        variable, values = Variable(name, str(label)), _cells(shown[name])
        if name == "respondent_id" and not identities:
            variable = Variable(name, "Pseudonym, the same in every round")
        elif name == "consent":
            variable = Variable(name, str(label), {str(c): str(CONSENT_LABELS[c]) for c in Consent})
        elif name == "date":
            values = [day and date.fromisoformat(day) for day in values]
        columns.append((variable, values))
    return columns


def _variable(question: Question) -> Variable:
    wording = question.title if question.is_factor else question.text
    labels = question.labels() if isinstance(question, SingleChoice) else {}
    return Variable(question.name, in_language(wording), labels, question.non_answers())


def _cells(column: pd.Series) -> list[Any]:
    return [None if value == "" or value != value else value for value in column.tolist()]


def _answers(column: pd.Series, non_answers: list[Any]) -> list[Any]:
    codes, values = column.factorize()  # A missing one gets -1, and so the last cell.
    cells = [
        int(v) if type(v) is float and v.is_integer() else v for v in _cells(pd.Series(values))
    ]
    cells.append(None)
    return [other or cells[code] for code, other in zip(codes.tolist(), non_answers, strict=True)]
