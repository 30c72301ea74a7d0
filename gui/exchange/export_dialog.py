"""Exporting interviews."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox, QWidget

from core.study import Study
from core.survey import Exported, export_survey
from gui.kit.dialogs import Dialog
from gui.kit.files import pick_save
from gui.kit.progress import run_modal
from gui.kit.screen import toast
from gui.kit.widgets import Banner, choice

_FORMATS = {
    ".xlsx": "Excel workbook, with a codebook",
    ".csv": "CSV",
    ".sav": "SPSS, with labels",
    ".dta": "Stata, with labels",
}
_PSEUDONYMOUS = (
    "Pseudonyms stand in for employee numbers. The file is not encrypted, and a later withdrawal "
    "cannot reach it."
)
_IDENTIFIED = (
    "The file will show the employee numbers of those who agreed to individual advice, beside "
    "their answers. It is not encrypted. The study's log records this export."
)


class ExportDialog(Dialog):
    def __init__(self, parent: QWidget, study: Study) -> None:
        super().__init__(
            parent,
            "Export interviews",
            "For those who agreed only to group statistics, age and experience are given in "
            "bands, and the employee number, date and interviewer are left out.",
        )
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._study = study
        self.format = choice([(name, suffix) for suffix, name in _FORMATS.items()], "Format")
        self.identities = QCheckBox("Include employee numbers")
        self.identities.toggled.connect(self._explain)
        self._caution = Banner(_PSEUDONYMOUS)
        self.add_field("Format", self.format)
        self.body.addWidget(self.identities)
        self.body.addWidget(self._caution)
        self.add_buttons("Export…", self._export)

    def _explain(self, identities: bool) -> None:
        self._caution.say(*((_IDENTIFIED, "warning") if identities else (_PSEUDONYMOUS, "info")))
        self.complain("")

    def _export(self) -> None:
        study, identities = self._study, self.identities.isChecked()
        suffix = self.format.currentData()
        name, kind = f"{study.name} interviews{suffix}", f"{_FORMATS[suffix]} (*{suffix})"
        if path := pick_save(self, "Export interviews", name, kind):
            run_modal(
                self,
                "Exporting",
                lambda progress: export_survey(
                    study, path, identities=identities, progress=progress
                ),
                self._finish,
            )

    def _finish(self, exported: Exported) -> None:
        self.accept()
        if parent := self.parentWidget():
            toast(parent, exported.summary())
