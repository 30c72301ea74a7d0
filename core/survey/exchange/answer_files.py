"""Reading a file of answers by the version of the questionnaire that its respondents were asked."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

from core.errors import MineRiskError
from core.progress import SILENT, Progress
from core.study.study import Study
from core.survey.exchange.editions import as_first_edition
from core.survey.exchange.headers import PaperCode, survey_columns
from core.survey.exchange.intake import read_for
from core.survey.form.answers import BANDED, Answers
from core.survey.form.definitions import (
    FIRST_EDITION_ID,
    first_edition,
    standard_questionnaire,
)
from core.survey.form.questionnaire import Question, Questionnaire
from core.survey.form.versions import all_forms, current_form
from core.survey.records.identity import id_carrying, tidy_number
from core.tables.parse import cells
from core.tables.parse.cells import fold
from core.tables.parse.columns import Column
from core.tables.read.matching import Matching
from core.tables.read.table import Row, Table
from core.text import listed

_MOST_DECLINED = 0.2


class UnclearVersion(MineRiskError):
    """The file's headers have stood for different questions."""


def needs_version(study: Study, path: Path) -> bool:
    """Whether the user must say which version of the questionnaire a file answers."""
    if len(all_forms(study)) == 1:
        return False
    try:
        read_as_asked(study, path, survey_columns, None, Matching(day_first=True), SILENT)
    except MineRiskError as error:
        # Where the file must first be matched by hand, its headers may yet turn out to matter.
        return isinstance(error, UnclearVersion) or bool(_replaced_names(study))
    return False


def _replaced_names(study: Study) -> set[str]:
    """The field names that have stood for different questions, and the places, as in #7.

    Files call a place Q7, but a form may have a field of that name in another place.
    """
    meanings = {
        (name, question.key)
        for form in all_forms(study).values()
        for place, question in enumerate(form.questions, start=1)
        for name in (question.name, f"#{place}")
    }
    return {name for name, count in Counter(name for name, _ in meanings).items() if count > 1}


def read_as_asked(
    study: Study,
    path: Path,
    columns: Callable[[Questionnaire], list[Column]],
    version: int | None,
    matching: Matching | None,
    progress: Progress,
    *,
    aligned: bool = False,
) -> tuple[Questionnaire, Table]:
    """Our own exports name their version. For other files it is `version` or the current one."""
    form = _form(study, version)
    table = read_for(study, path, columns(form), matching, progress, aligned=aligned)
    marks = set(table.values["questionnaire_id"]) - {None}
    if worded := as_first_edition(study, form, table):
        marks -= {worded.id} - all_forms(study).keys()
    if FIRST_EDITION_ID not in all_forms(study) and all(map(_is_standard, form.factors)):
        marks.discard(FIRST_EDITION_ID)  # Release 1.0.0's exports go on loading into new studies.
    if marks - all_forms(study).keys():
        raise MineRiskError(
            f"{path.name} comes from a study with another questionnaire, where a field name may "
            "stand for another question. If each asks the same here, leave out or delete its "
            "questionnaire_id column, and try again."
        )
    if marked := all_forms(study)[marks.pop()] if len(marks) == 1 else worded:
        if marked.id != form.id:
            form, again = marked, progress.part(1, 1)
            table = read_for(study, path, columns(form), matching, again, aligned=aligned)
    elif version is None and (
        headers := _unclear_headers(
            table, form, _replaced_names(study) | _renumbered(study, table, form)
        )
    ):
        raise UnclearVersion(
            f"What {listed(headers)} asks depends on the version of the questionnaire. Say which "
            f"version {path.name} answers (on the command line, --form-version; the current one "
            f"is {form.version})."
        )
    _check_numbering(table, form)
    _settle_paper_codes(table, form)
    for index, code in enumerate(table.values["withdrawal_code"]):
        if code:
            table.values["interview_uuid"][index] = id_carrying(study, code)
    return form, table


def _check_numbering(table: Table, form: Questionnaire) -> None:
    """A Q1 beside a column for our first question shows that the file numbers something else."""
    places = {f"q{place}": question.name for place, question in enumerate(form.questions, start=1)}
    said = set(map(fold, table.matching.columns))
    headers = {fold(table.header_of(name)) for name in table.present} - said
    if not any(header in places and header not in table.present for header in headers):
        return
    for header in table.account.columns:
        if (name := places.get(fold(header))) in table.present and fold(header) not in said:
            raise MineRiskError(
                f"“{header}” stands beside “{table.header_of(name or '')}”, which the form has in "
                "that place, so the file numbers its questions otherwise. If they are the factors, "
                "head them f01, f02 and so on."
            )


def _is_standard(factor: Question) -> bool:
    editions = (standard_questionnaire(), first_edition())
    return any(
        factor.name in each and factor.text.get("en") == each[factor.name].text["en"]
        for each in editions
    )


def _renumbered(study: Study, table: Table, form: Questionnaire) -> set[str]:
    """The questions that the file gives by paper numbers which differ between versions."""
    coded = (
        q
        for q in form.questions
        if any(isinstance(v, PaperCode) for v in set(table.values[q.name]))
    )
    return {
        question.name
        for question in coded
        for other in all_forms(study).values()
        if question.name in other
        and any(
            other[question.name].to_keys(c.value) not in (key, str(c.value))
            for key, c in question.keyed_choices.items()
        )
    }


def _settle_paper_codes(table: Table, form: Questionnaire) -> None:
    """Take the paper form's numbers, if the file uses them for choices that have names.

    Otherwise a 0 is not taken for "declined": the file's scale may start there.
    """
    coded = {
        question.name: codes
        for question in form.questions
        if (codes := {v for v in set(table.values[question.name]) if isinstance(v, PaperCode)})
    }
    scale = Counter(
        value for factor in form.factors for value in table.values[factor.name] if value
    )
    zeros = sum(count for value, count in scale.items() if isinstance(value, PaperCode))
    starts_at_zero = not scale[5] and zeros > _MOST_DECLINED * scale.total()
    on_paper = not starts_at_zero and not all(form[name].numeric for name in coded)
    for name, codes in coded.items():
        question, values = form[name], table.values[name]
        for position, value in enumerate(values):
            if isinstance(value, PaperCode):
                values[position] = value.answer if on_paper else None
                if not on_paper:
                    allowed = ", ".join(map(str, question.labels()))
                    table.reject(
                        table.row_at(position), f"“{value.cell}” is not one of {allowed}", name
                    )
        if on_paper and not question.numeric:
            read = sorted(f"{code.cell} as {question.show(code.answer)}" for code in codes)
            header = table.header_of(name)
            table.account.remarks[
                f"“{header}” is read as on the paper form: {', '.join(read)}."
            ] = None


def _unclear_headers(table: Table, form: Questionnaire, replaced: set[str]) -> list[str]:
    unclear = []
    for place, question in enumerate(form.questions, start=1):
        header = table.header_of(question.name)
        by_place = fold(header).endswith(f"q{place}") and fold(question.name) != f"q{place}"
        worded = any(fold(text) in fold(header) for text in question.text.values())
        if (
            question.name in table.present
            and not worded
            and (question.name in replaced or (by_place and f"#{place}" in replaced))
        ):
            unclear.append(f"“{header}”")
    return unclear


def answers_in(row: Row, form: Questionnaire) -> Answers:
    """A row's answers as interviews hold them."""
    values = row.values
    return {q.key: values[q.name] for q in form.questions if values[q.name] is not None}


def bands_in(row: Row) -> Answers:
    """The bands that stand in for an age or experience which an export has withheld."""
    bands = {f"{name}_band" for name in BANDED if row.values.get(name) is None}
    return {band: row.values[band] for band in sorted(bands) if row.values[band]}


def uuid_in(row: Row) -> str:
    return str(row.values["interview_uuid"] or row.values["submission_uuid"] or "")


def _form(study: Study, version: int | None) -> Questionnaire:
    if version is None:
        return current_form(study)
    forms = {form.version: form for form in all_forms(study).values()}
    if version not in forms:
        raise MineRiskError(
            f"The questionnaire has versions {min(forms)} to {max(forms)}, not {version}."
        )
    return forms[version]


_IDENTIFYING = {"consent", "interview_uuid", "submission_uuid", "withdrawal_code"}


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
        else replace(column, one_of="")
        if column.name in _IDENTIFYING
        else replace(column, one_of="", parse=cells.text, values=None)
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
    if form.id not in all_forms(study):
        raise MineRiskError(
            f"{path.name} has the wording of MineRisk 1.0.0, in which many factors asked something "
            "else, and this study has no answers to it. Score it in a study that has."
        )
    factors = replace(form, items=[*form.factors])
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
