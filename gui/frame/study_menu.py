"""The Study menu, and the study's log."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

from PySide6.QtWidgets import QMenu, QWidget

from core.progress import Progress
from core.study import Study
from gui.frame.backups import BackupsDialog
from gui.frame.passphrase import ChangePassphraseDialog, forget_passphrase
from gui.frame.screens import importing
from gui.kit import theme
from gui.kit.dialogs import Dialog
from gui.kit.files import open_outside
from gui.kit.language import say, tr
from gui.kit.preferences import set_preference
from gui.kit.progress import run_modal
from gui.kit.widgets import fill_menu


def study_menu(owner: QWidget, study: Study, lasting: bool, close: Callable[[], object]) -> QMenu:
    """`lasting` is false for the demo, which has no passphrase and no backups."""
    office = study.at_office
    entries = [
        (lasting, tr("Backups…"), lambda: BackupsDialog(owner, study).ask()),
        (lasting, tr("Show the study's folder"), lambda: open_outside(study.path.parent)),
        (office, tr("Questionnaire…"), lambda: _show_questionnaire(owner, study)),
        (office, tr("Roster…"), lambda: _show_roster(owner, study)),
        (office, tr("Mines…"), lambda: _show_mines(owner, study)),
        (office, tr("Names of outcomes…"), lambda: _show_outcome_names(owner, study)),
        (True, tr("Undo an import…"), lambda: _show_imports(owner, study)),
        (office, tr("The study's log…"), lambda: _show_log(owner, study)),
        (
            lasting and office,
            tr("Change the passphrase…"),
            lambda: ChangePassphraseDialog(owner, study).ask(),
        ),
        (
            lasting,
            tr("Forget the passphrase on this computer"),
            lambda: forget_passphrase(owner, study),
        ),
    ]
    menu = fill_menu(QMenu(owner), [*((text, act) for shown, text, act in entries if shown), None])
    looks = {"system": tr("Like the system"), "light": tr("Light"), "dark": tr("Dark")}
    choices = fill_menu(
        QMenu(menu), [(text, partial(_choose, look)) for look, text in looks.items()]
    )
    say(choices.setTitle, tr("Appearance"))
    menu.addMenu(choices)
    return fill_menu(menu, [None, (tr("Close the study"), close)])


def _choose(appearance: str) -> None:
    set_preference("appearance", appearance)
    theme.set_appearance(appearance)


def _show_imports(parent: QWidget, study: Study) -> None:
    from gui.exchange.import_history import ImportHistory

    ImportHistory(parent, study).open()


def _show_questionnaire(parent: QWidget, study: Study) -> None:
    from gui.exchange.questionnaire_dialog import QuestionnaireDialog

    QuestionnaireDialog(parent, study).open()


def _show_roster(parent: QWidget, study: Study) -> None:
    from gui.lists.roster_dialog import RosterDialog

    RosterDialog(parent, study).open()


def _show_outcome_names(parent: QWidget, study: Study) -> None:
    from gui.lists.outcome_names import ask_outcome_meanings

    ask_outcome_meanings(parent, study)


def _show_mines(parent: QWidget, study: Study) -> None:
    from gui.lists.mines_dialog import MinesDialog

    MinesDialog(parent, study).open()


class _LogEntry(NamedTuple):
    when: str
    who: str
    what: str
    detail: str


def _show_log(parent: QWidget, study: Study) -> None:
    def read(_: Progress) -> tuple[Any, list[_LogEntry]]:
        with importing:
            from gui.kit.table import FrameTable
        return FrameTable, list(map(_LogEntry._make, study.log_entries()))

    def show(loaded: tuple[Any, list[_LogEntry]]) -> None:
        make_table, entries = loaded
        dialog = Dialog(parent, tr("The study's log"))
        table = make_table(tr("The study's log"), saveable=study.at_office)
        headers = tr("When"), tr("Who"), tr("What"), tr("Detail")
        table.set_rows(
            entries, dict(zip(_LogEntry._fields, headers, strict=True)), stretch="detail"
        )
        dialog.body.addWidget(table)
        dialog.add_buttons(tr("Close"), cancel=False)
        dialog.resize(860, 560)
        dialog.ask()

    run_modal(parent, tr("Reading the log"), read, show)
