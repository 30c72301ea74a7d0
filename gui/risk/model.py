"""The model in use, its check, and the earlier models."""

from collections.abc import Callable
from functools import partial

from core.reporting import draw_check, draw_confusion
from core.risk import (
    ModelRecord,
    all_models,
    check_table,
    delete_model,
    evidence,
    models_table,
    restore_model,
)
from core.study import Study
from gui.kit.dialogs import confirm
from gui.kit.layout import Columns, column, page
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
            "Reported and predicted classes",
            "Shares of each reported class. Right answers lie on the diagonal.",
        )
        self.figures = TableCard("The check")
        self.guessing = ChartCard("Beside guessing", height=110)
        charts = page(self.guessing, self.confusion)
        self._check = Columns(charts, self.figures, min_width=440)

        note = "Retraining keeps the earlier ones. Choose one to go back to it."
        history = TableCard("All models", note)
        self.models = history.table
        self.models.selection_changed.connect(self._offer_actions)
        self._restore = Button("Use this model", self.restore)
        self._delete = Button("Delete…", self.delete, "quiet")
        self.models.add_filter(self._restore)
        self.models.add_filter(self._delete)
        self.fill(column(self.headline, self.detail, spacing=0), self._check, history)

    def load(self, view: View) -> list[ModelRecord]:
        return all_models(self.study)

    def present(self, records: list[ModelRecord]) -> None:
        model = self.view.status.model
        if model is None:
            self.say_empty("No model yet", self.view.status.next_step)
            return
        self._in_use = model.number
        self.headline.setText(self.view.status.verdict)
        self.detail.setText(evidence(model.check) if model.check else "Retrain to check it.")
        self._check.setVisible(model.check is not None)
        if model.check:
            self.guessing.plot(partial(draw_check, model.check), evidence(model.check))
            self.confusion.plot(partial(draw_confusion, model.check), evidence(model.check))
            self.figures.table.set_frame(check_table(model.check))
        formats = {"Accuracy": _TENTHS, "Guessing": _TENTHS}
        self.models.set_frame(models_table(records), formats=formats)
        self._offer_actions()

    def restore(self) -> None:
        self._change("Restoring the model", restore_model, "is in use")

    def delete(self) -> None:
        title = f"Delete model {self._chosen()}?"
        if confirm(self, title, "You will not be able to go back to it.", "Delete", danger=True):
            self._change("Deleting the model", delete_model, "is deleted")

    def _change(self, title: str, change: Callable[[Study, int], object], outcome: str) -> None:
        number = self._chosen()
        run_modal(
            self,
            title,
            lambda _: change(self.study, number),
            lambda _: toast(self, f"Model {number} {outcome}"),
            cancellable=False,
        )

    def _chosen(self) -> int:
        return int(next(iter(self.models.selected().index), self._in_use))

    def _offer_actions(self) -> None:
        for button in (self._restore, self._delete):
            button.setEnabled(self._chosen() != self._in_use)
