"""Importing interviews, with their consent, round and questionnaire, and exporting them."""

from pathlib import Path
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox, QWidget

from core.progress import Progress
from core.study import Study
from core.survey import (
    Consent,
    Exported,
    Questionnaire,
    all_forms,
    current_round,
    export_survey,
    import_survey,
    needs_version,
    round_titles,
    survey_columns,
)
from core.tables import Matching, Receipt
from gui.exchange.import_dialog import ImportDialog, choose_table
from gui.kit.dialogs import Dialog, inform
from gui.kit.files import pick_save
from gui.kit.language import tr
from gui.kit.layout import row
from gui.kit.progress import run_modal
from gui.kit.screen import toast
from gui.kit.tasks import wait_for
from gui.kit.widgets import Banner, choice, labelled, set_tip

_TITLE = tr("Import interviews")
_CONSENTS = [
    (tr("Group only, unless the file says"), None),
    (tr("Group statistics only"), Consent.GROUP),
    (tr("Also individual advice"), Consent.INDIVIDUAL),
]


def import_survey_file(
    parent: QWidget, study: Study, path: Path | None = None
) -> ImportDialog | None:
    """Ask for a file unless one is given, and open its preview."""
    if not (path := path or choose_table(parent, tr(_TITLE))) or not (
        form := asked_form(parent, study, path)
    ):
        return None
    options = _Options(wait_for(lambda: round_titles(study)), current_round(study))
    chosen = options.chosen

    def job(matching: Matching, progress: Progress) -> Receipt:
        return import_survey(
            study, path, version=form.version, matching=matching, progress=progress, **chosen
        )

    dialog = ImportDialog(
        parent,
        title=tr(_TITLE),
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
    def __init__(self, rounds: dict[str, str], current: str) -> None:
        super().__init__()
        self.chosen: dict[str, Any] = {}
        """Plain values, which the worker may read."""
        consent = choice(
            _CONSENTS,
            tr("Consent"),
            lambda value: self.chosen.update(consent=value and Consent(value)),
        )
        set_tip(consent, tr("A row that says “group statistics only” is never widened."))
        round_name = choice(
            [(title, name) for name, title in rounds.items()],
            tr("Round"),
            lambda name: self.chosen.update(round_name=name),
        )
        round_name.setCurrentIndex(round_name.findData(current))
        set_tip(round_name, tr("For rows that name no round."))
        self.setLayout(
            row(labelled(tr("Consent"), consent), labelled(tr("Round"), round_name), spacing=12)
        )


def asked_form(parent: QWidget, study: Study, path: Path) -> Questionnaire | None:
    """The version that the file answers. The user is asked only if its headers leave it open."""
    unclear, forms = wait_for(lambda: (needs_version(study, path), [*all_forms(study).values()]))
    if not unclear:
        return forms[-1]
    dialog = Dialog(
        parent,
        tr("Which questionnaire was asked?"),
        tr(
            "The file's headers have stood for different questions, whose answers must not be "
            "mixed."
        ),
    )
    labels = [tr("Version {number}", number=form.version) for form in forms[:-1]]
    labels.append(tr("Version {number}, now in use", number=forms[-1].version))
    version = choice([(label, label) for label in labels], tr("Version"))
    version.setPlaceholderText(tr("Choose a version"))
    version.setCurrentIndex(-1)
    dialog.add_field(tr("The file's respondents were asked"), version)
    button = dialog.add_buttons(tr("Continue"))
    button.setEnabled(False)
    version.currentIndexChanged.connect(lambda: button.setEnabled(True))
    return forms[version.currentIndex()] if dialog.ask() else None


_FORMATS = {
    ".xlsx": tr("Excel workbook, with a key to the codes"),
    ".csv": "CSV",
    ".sav": tr("SPSS, with labels"),
    ".dta": tr("Stata, with labels"),
}
_PSEUDONYMOUS = tr(
    "Made-up codes stand in for employee numbers. The file is not encrypted, and a later "
    "withdrawal cannot reach it."
)
_IDENTIFIED = tr(
    "The file will show the employee numbers of those who agreed to individual advice, "
    "beside their answers. It is not encrypted. The study's log records this export."
)


class ExportDialog(Dialog):
    def __init__(self, parent: QWidget, study: Study) -> None:
        super().__init__(
            parent,
            tr("Export interviews"),
            tr(
                "For those who agreed only to group statistics, age and experience are given in "
                "bands, and the employee number, date and interviewer are left out."
            ),
        )
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._study = study
        self.format = choice([(name, suffix) for suffix, name in _FORMATS.items()], tr("Format"))
        self.identities = QCheckBox(tr("Include employee numbers"))
        self.identities.toggled.connect(self._explain)
        self._caution = Banner(_PSEUDONYMOUS)
        self.add_field(tr("Format"), self.format)
        self.body.addWidget(self.identities)
        self.body.addWidget(self._caution)
        self.add_buttons(tr("Export…"), self._export)

    def _explain(self, identities: bool) -> None:
        self._caution.say(*((_IDENTIFIED, "warning") if identities else (_PSEUDONYMOUS, "info")))
        self.complain("")

    def _export(self) -> None:
        study, identities = self._study, self.identities.isChecked()
        suffix = self.format.currentData()
        name, kind = (
            f"{study.name} interviews{suffix}",
            f"{_FORMATS[suffix]} (*{suffix})",
        )
        if path := pick_save(self, tr("Export interviews"), name, kind):
            run_modal(
                self,
                tr("Exporting"),
                lambda progress: export_survey(
                    study, path, identities=identities, progress=progress
                ),
                self._finish,
            )

    def _finish(self, exported: Exported) -> None:
        self.accept()
        if (parent := self.parentWidget()) and exported.waiting:
            inform(parent, self.windowTitle(), exported.summary())
        elif parent:
            toast(parent, exported.summary())
