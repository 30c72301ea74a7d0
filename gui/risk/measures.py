"""Editing the list of measures."""

from PySide6.QtWidgets import QListWidget, QPlainTextEdit, QWidget

from core.errors import MineRiskError
from core.risk import KINDS, Measure, all_measures, set_measures, standard_measure
from core.study import Study
from core.survey import Question, current_form, in_language
from gui.kit.dialogs import Dialog
from gui.kit.language import language, tr
from gui.kit.layout import column, row
from gui.kit.tasks import wait_for
from gui.kit.widgets import Button, choice, labelled


class MeasuresDialog(Dialog):
    def __init__(
        self, parent: QWidget, study: Study, factors: list[Question], measures: dict[str, Measure]
    ) -> None:
        about = tr("What advice and the report suggest for each factor. Make them fit your mine.")
        super().__init__(parent, tr("Measures"), about)
        self.resize(760, 430)
        self._study, self._factors, self._stored = study, factors, measures
        self._edited = dict(measures)
        self.factor = QListWidget()
        self.factor.ensurePolished()  # Or the rows are laid out without the theme's padding.
        self.factor.addItems([in_language(factor.title, language().code) for factor in factors])
        self.kind = choice([(tr(kind), kind) for kind in KINDS], tr("Kind"))
        self.text = QPlainTextEdit(tabChangesFocus=True)
        fields = column(labelled(tr("Kind"), self.kind), labelled(tr("Measure"), self.text))
        self.body.addLayout(row(labelled(tr("Factor"), self.factor), fields, spacing=14), 1)
        self.add_buttons(tr("Save"), self._save)
        self.add_extra(Button(tr("Use the standard measure"), self._use_standard, "quiet"))
        self.factor.currentRowChanged.connect(lambda: self._show(self._edited[self._chosen.name]))
        self.factor.setCurrentRow(0)
        self.kind.currentIndexChanged.connect(self._note_edit)
        self.text.textChanged.connect(self._note_edit)

    @property
    def _chosen(self) -> Question:
        return self._factors[self.factor.currentRow()]

    def _show(self, measure: Measure) -> None:
        self.kind.setCurrentIndex(self.kind.findData(measure.kind))
        self.text.setPlainText(measure.text)

    def _note_edit(self) -> None:
        self._edited[self._chosen.name] = Measure(self.kind.currentData(), self.text.toPlainText())

    def _use_standard(self) -> None:
        self._show(standard_measure(self._chosen))

    def _save(self) -> None:
        changes = {name: new for name, new in self._edited.items() if new != self._stored[name]}
        try:
            if changes:
                wait_for(lambda: set_measures(self._study, changes))
        except MineRiskError as error:
            self.complain(str(error))
        else:
            self.accept()


def edit_measures(parent: QWidget, study: Study) -> None:
    factors, measures = wait_for(lambda: (current_form(study).factors, all_measures(study)))
    MeasuresDialog(parent, study, factors, measures).ask()
