"""Reading a file by the version of the questionnaire that its respondents were asked."""

from collections import Counter
from collections.abc import Callable
from pathlib import Path

from core.errors import MineRiskError
from core.progress import Progress
from core.study.study import Study
from core.survey.form.answers import BANDED, Answers
from core.survey.form.questionnaire import Questionnaire
from core.survey.form.versions import all_forms, current_form
from core.tables.parse.cells import fold
from core.tables.parse.columns import Column
from core.tables.read.matching import Matching
from core.tables.read.reader import read_table
from core.tables.read.table import Row, Table
from core.text import listed


def replaced_names(study: Study) -> set[str]:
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
    table = read_table(path, columns(form), matching, progress, aligned=aligned)
    marks = set(table.values["questionnaire_id"]) - {None}
    if marks - all_forms(study).keys():
        raise MineRiskError(
            f"{path.name} comes from a study with another questionnaire, where a field name may "
            "stand for another question. If each asks the same here, leave out or delete its "
            "questionnaire_id column, and try again."
        )
    if len(marks) == 1:
        marked = all_forms(study)[marks.pop()]
        if marked.id == form.id:
            return form, table
        again = progress.part(1, 1)
        return marked, read_table(path, columns(marked), matching, again, aligned=aligned)
    if version is None and (headers := _unclear_headers(table, form, replaced_names(study))):
        raise MineRiskError(
            f"What {listed(headers)} asks depends on the version of the questionnaire. Say which "
            f"version {path.name} answers (on the command line, --form-version; the current one "
            f"is {form.version})."
        )
    return form, table


def _unclear_headers(table: Table, form: Questionnaire, replaced: set[str]) -> list[str]:
    unclear = []
    for place, question in enumerate(form.questions, start=1):
        header = table.header_of(question.name)
        by_place = fold(header).endswith(f"q{place}") and fold(question.name) != f"q{place}"
        if question.name in table.present and (
            question.name in replaced or (by_place and f"#{place}" in replaced)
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
        raise MineRiskError(f"The questionnaire has versions 1 to {max(forms)}, not {version}.")
    return forms[version]
