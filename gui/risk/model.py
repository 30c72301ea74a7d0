"""The model in use, its check, and the earlier models."""

from collections.abc import Callable
from functools import partial

from core.reporting import draw_check, draw_confusion
from core.risk import (
    ModelRecord,
    all_models,
    delete_model,
    evidence,
    models_table,
    restore_model,
)
from core.study import Study
from gui.kit.dialogs import confirm
from gui.kit.language import tr
from gui.kit.layout import Columns, column
from gui.kit.progress import run_modal
from gui.kit.screen import toast
from gui.kit.table import TableCard
from gui.kit.widgets import Button, Label
from gui.risk.page import ChartCard, RiskPage, View

_TENTHS = "{:.1%}"


class ModelPage(RiskPage):
    by_round = False

    def __init__(self, study: Study) -> None:
        super().__init__(study)
        self._in_use = 0
        self.headline, self.detail = Label(role="heading"), Label(role="muted")
        self.confusion = ChartCard(
            tr("Reported and predicted classes"),
            tr("Shares of each reported class. Right answers lie on the diagonal."),
        )
        self.guessing = ChartCard(
            tr("Beside guessing"), tr("How often it was right about people it had never seen."), 110
        )
        self._check = Columns(self.guessing, self.confusion)

        note = tr("Retraining keeps the earlier ones. Choose one to go back to it.")
        history = TableCard(tr("All models"), note)
        self.models = history.table
        self.models.selection_changed.connect(self._offer_actions)
        self._restore = Button(tr("Use this model"), self.restore)
        self._delete = Button(tr("Delete…"), self.delete, "quiet")
        self.models.add_filter(self._restore)
        self.models.add_filter(self._delete)
        self.fill(column(self.headline, self.detail, spacing=0), self._check, history)

    def load(self, view: View) -> list[ModelRecord]:
        return all_models(self.study)

    def present(self, records: list[ModelRecord]) -> None:
        model = self.view.status.model
        if model is None:
            self.say_empty(tr("No model yet"), self.view.status.next_step)
            return
        self._in_use = model.number
        self.headline.setText(self.view.status.verdict)
        self.detail.setText(evidence(model.check) if model.check else tr("Retrain to check it."))
        self._check.setVisible(model.check is not None)
        if model.check:
            self.guessing.plot(partial(draw_check, model.check), evidence(model.check))
            self.confusion.plot(partial(draw_confusion, model.check), evidence(model.check))
        formats = {"Accuracy": _TENTHS, "Guessing": _TENTHS}
        table = models_table(records)
        columns = [name for name in table if name != "Method" or table[name].nunique() > 1]
        self.models.set_frame(table, {"By": tr("Who")}, formats | {"Status": tr}, columns)
        self._offer_actions()

    def restore(self) -> None:
        self._change(
            tr("Restoring the model"),
            restore_model,
            tr("Model {number} is now in use.", number=self._chosen()),
        )

    def delete(self) -> None:
        title = tr("Delete model {number}?", number=self._chosen())
        if confirm(
            self, title, tr("You will not be able to go back to it."), tr("Delete"), danger=True
        ):
            self._change(
                tr("Deleting the model"),
                delete_model,
                tr("Model {number} is deleted.", number=self._chosen()),
            )

    def _change(self, title: str, change: Callable[[Study, int], object], outcome: str) -> None:
        number = self._chosen()
        run_modal(
            self,
            title,
            lambda _: change(self.study, number),
            lambda _: toast(self, outcome),
            cancellable=False,
        )

    def _chosen(self) -> int:
        return int(next(iter(self.models.selected().index), self._in_use))

    def _offer_actions(self) -> None:
        for button in (self._restore, self._delete):
            button.setEnabled(self._chosen() != self._in_use)
