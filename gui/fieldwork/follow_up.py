"""What an interviewer does after an interview: a note, a reply to a query, or a back-check."""

from collections.abc import Callable, Iterable
from functools import partial

from PySide6.QtWidgets import QComboBox, QLineEdit, QWidget

from core.fieldwork import (
    STOCK_NOTES,
    STOCK_REPLIES,
    BackCheck,
    CheckFinding,
    OwnInterview,
    Purpose,
    Thread,
    add_note,
    back_check_questions,
    record_back_check,
    reply_to,
)
from core.study import Study
from core.survey import in_language
from gui.fieldwork.attempts import PhraseBox
from gui.kit.dialogs import Dialog
from gui.kit.language import language, tr
from gui.kit.progress import submit
from gui.kit.tasks import wait_for
from gui.kit.widgets import Button, Label, choice


def open_own(parent: QWidget, study: Study, interview_id: str) -> None:
    def load() -> Callable[[QWidget, Study, str], None]:
        from gui.responses.conflicts import open_interview  # Interviewers start without pandas.

        return open_interview

    wait_for(load)(parent, study, interview_id)


def ask_note(parent: QWidget, study: Study, interview: OwnInterview) -> None:
    dialog = Dialog(parent, tr("A note for the safety officer"))
    save = partial(add_note, study, interview.id)
    _ask_phrase(dialog, tr("Note"), STOCK_NOTES, bool(interview.respondent_id), save)


def ask_reply(parent: QWidget, study: Study, query: Thread) -> None:
    dialog = Dialog(parent, query_title(query), query.text)
    if query.purpose is Purpose.SENT_BACK:
        effect = tr("It no longer counts. The worker, or a reserve, is back on the list.")
        dialog.body.addWidget(Label(effect, "muted"))
    dialog.add_extra(
        Button(tr("Open the interview"), lambda: open_own(dialog, study, query.interview))
    )
    save = partial(reply_to, study, query.id)
    _ask_phrase(dialog, tr("Your reply"), STOCK_REPLIES, bool(query.respondent_id), save)


def query_title(query: Thread) -> str:
    who = query.respondent_id or tr("Group statistics only")
    if query.purpose is Purpose.SENT_BACK:
        return tr("Sent back: {worker}", worker=who)
    return tr("Query: {worker}", worker=who)


def ask_back_check(parent: QWidget, study: Study, check: BackCheck) -> None:
    dialog = Dialog(parent, tr("Back-check"), check.worker)
    findings = [
        (tr("Yes, they were interviewed"), None),
        (tr("No, nobody interviewed them"), CheckFinding.DENIED),
        (tr("Could not be found"), CheckFinding.NOT_FOUND),
    ]
    fields: dict[str, QComboBox | QLineEdit] = {}

    def enable(finding: CheckFinding | None) -> None:
        for field in fields.values():
            field.setEnabled(finding is None)

    asked = tr("Were you interviewed about risks at work?")
    found = choice(findings, asked, enable)
    dialog.add_field(asked, found)
    for question in wait_for(lambda: back_check_questions(study)):
        options = [(label, str(v)) for v, label in question.labels(language().code).items()]
        field = fields[question.name] = choice([("", ""), *options], "") if options else QLineEdit()
        field.setObjectName(question.name)
        dialog.add_field(in_language(question.text, language().code), field)

    def save() -> None:
        typed = {
            name: field.text() if isinstance(field, QLineEdit) else field.currentData()
            for name, field in fields.items()
        }
        result = CheckFinding(found.currentData()) if found.currentData() else typed
        submit(dialog, tr("Saving"), lambda _: record_back_check(study, check.id, result))

    dialog.add_buttons(tr("Record"), save)
    dialog.ask()


def _ask_phrase(
    dialog: Dialog, label: str, phrases: Iterable[str], named: bool, save: Callable[[str], None]
) -> None:
    """Free text could name a group-only respondent, so it is offered only for the others."""
    box = PhraseBox(phrases, editable=named)
    box.setCurrentIndex(-1)

    def accept() -> None:
        phrase = box.phrase()
        submit(dialog, tr("Saving"), lambda _: save(phrase))

    dialog.add_field(label, box)
    dialog.add_buttons(tr("Record"), accept)
    box.setFocus()
    dialog.ask()
