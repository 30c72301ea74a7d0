"""Importing interviews: the common dialog, with their consent, round and questionnaire."""

from pathlib import Path
from typing import Any

from PySide6.QtWidgets import QWidget

from core.progress import Progress
from core.study import Study
from core.survey import (
    Consent,
    Questionnaire,
    all_forms,
    all_rounds,
    current_round,
    import_survey,
    replaced_names,
    survey_columns,
)
from core.tables import Matching, Receipt
from gui.exchange.import_dialog import ImportDialog, choose_table
from gui.kit.dialogs import Dialog
from gui.kit.layout import row
from gui.kit.tasks import wait_for
from gui.kit.widgets import choice, labelled, set_tip

_TITLE = "Import interviews"
_CONSENTS = [
    ("Group only, unless the file says", None),
    ("Group statistics only", Consent.GROUP),
    ("Also individual advice", Consent.INDIVIDUAL),
]


def import_survey_file(
    parent: QWidget, study: Study, path: Path | None = None
) -> ImportDialog | None:
    """Ask for a file unless one is given, and open its preview."""
    if not (path := path or choose_table(parent, _TITLE)) or not (
        form := asked_form(parent, study)
    ):
        return None
    options = _Options(wait_for(lambda: all_rounds(study)), current_round(study))
    chosen = options.chosen

    def job(matching: Matching, progress: Progress) -> Receipt:
        return import_survey(
            study, path, version=form.version, matching=matching, progress=progress, **chosen
        )

    dialog = ImportDialog(
        parent,
        title=_TITLE,
        noun="interview",
        path=path,
        columns=survey_columns(form),
        study=study,
        job=job,
        options=options,
    )
    dialog.open()
    return dialog


class _Options(QWidget):
    def __init__(self, rounds: list[str], current: str) -> None:
        super().__init__()
        self.chosen: dict[str, Any] = {}
        """Plain values, which the worker may read."""
        consent = choice(
            _CONSENTS, "Consent", lambda value: self.chosen.update(consent=value and Consent(value))
        )
        set_tip(consent, "A row that says “group statistics only” is never widened.")
        round_name = choice(
            [(name, name) for name in rounds],
            "Round",
            lambda name: self.chosen.update(round_name=name),
        )
        round_name.setCurrentText(current)
        set_tip(round_name, "For rows that name no round.")
        self.setLayout(row(labelled("Consent", consent), labelled("Round", round_name), spacing=12))


def asked_form(parent: QWidget, study: Study) -> Questionnaire | None:
    """The version that the file answers. It matters only once a question has been replaced."""
    replaced, forms = wait_for(lambda: (replaced_names(study), list(all_forms(study).values())))
    if not replaced:
        return forms[-1]
    dialog = Dialog(
        parent,
        "Which questionnaire was asked?",
        "Some questions have been replaced by others, and their answers must not be mixed.",
    )
    version = choice([(f"Version {form.version}", form.version) for form in forms], "Version")
    version.setPlaceholderText("Choose a version")
    version.setCurrentIndex(-1)
    dialog.add_field("The file's respondents were asked", version)
    button = dialog.add_buttons("Continue")
    button.setEnabled(False)
    version.currentIndexChanged.connect(lambda: button.setEnabled(True))
    return forms[version.currentIndex()] if dialog.ask() else None
