"""The Model tab: how good the model in use is, retraining, and going back."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtWidgets import QWidget

from core.errors import MineRiskError
from core.i18n import phrases
from core.injury import (
    InjuryModel,
    ModelEntry,
    Retrained,
    days_reliability,
    left_out,
    origin,
    reliability,
    retrain_model,
    use_model,
)
from core.reporting import draw_contest, draw_outcome_check
from core.study import Study
from gui.kit.chart import Chart
from gui.kit.dialogs import show_error
from gui.kit.language import tr
from gui.kit.layout import STRETCH, Columns, clear, column, page, row, scrolling
from gui.kit.progress import TaskBar
from gui.kit.screen import toast
from gui.kit.tasks import wait_for
from gui.kit.widgets import Banner, Button, Card, Label


class ModelTab(QWidget):
    def __init__(self, study: Study, tasks: TaskBar) -> None:
        super().__init__()
        self._study, self._tasks = study, tasks

        self._about = Card(tr("The model in use"))
        self._reliability, self._days = Label(), Label()
        self.check = Chart(tr("How often the model is right"), height=190)
        self.check.setMaximumHeight(230)
        for part in (self._reliability, self.check, self._days):
            self._about.body.addWidget(part)
        self._about.body.addStretch(1)

        self.button = Button(tr("Retrain"), self.retrain, "primary", "refresh")
        self.verdict = Banner()
        self.contest = Chart(tr("The new model beside the old"), height=100)
        self.contest.setMaximumHeight(100)
        self._history = column(spacing=10)
        teaching = Card(
            tr("Teach it your own incidents"),
            tr(
                "Retraining learns from the register's injuries whose outcome is known. The new "
                "model is tested beside the old on incidents that neither has seen, and you can "
                "always go back."
            ),
        )
        teaching.body.addLayout(row(self.button, STRETCH))
        teaching.body.addWidget(self.verdict)
        teaching.body.addWidget(self.contest)
        teaching.body.addSpacing(6)
        teaching.body.addWidget(Label(tr("Models in this study"), "heading"))
        teaching.body.addLayout(self._history)
        teaching.body.addStretch(1)
        self.contest.hide()
        self.setLayout(column(scrolling(page(Columns(self._about, teaching), STRETCH))))
        tasks.busy_changed.connect(self.button.setDisabled)

    def present(self, model: InjuryModel | None, entries: Sequence[ModelEntry]) -> None:
        self._about.setVisible(model is not None)
        if model:
            self._about.note.setText(origin(model))
            self._reliability.setText(reliability(model))
            self._days.setText(days_reliability(model))
            self.check.of_study = model.card.origin != "starter"
            self.check.setVisible(model.card.scores.narrative is not None)
            if model.card.scores.narrative:
                self.check.plot(
                    partial(draw_outcome_check, model.card.scores), self._reliability.text()
                )
        clear(self._history)
        for entry in entries:
            learned = tr("{count:,} incident", "{count:,} incidents", count=entry.incidents)
            facts = " · ".join(filter(None, [learned, entry.trained_at[:16]]))
            words = column(
                Label(entry.name, "strong"),
                Label(phrases(facts, entry.verdict, separator=" · "), "small"),
                spacing=0,
            )
            use = Button(tr("In use") if entry.in_use else tr("Use"), partial(self._use, entry))
            use.setAccessibleName(tr("Use {name}", name=entry.name.lower()))
            use.setEnabled(not entry.in_use)
            use.setMinimumWidth(76)
            line = row(words, use, spacing=12)
            line.setStretch(0, 1)
            self._history.addLayout(line)

    def retrain(self) -> None:
        study = self._study
        self._say("")
        self._tasks.run(
            tr("Retraining the injury model"),
            lambda progress: retrain_model(study, progress=progress),
            self._retrained,
            failed=self._refused,
        )

    def _retrained(self, result: Retrained) -> None:
        comparison = result.comparison
        decision = (
            tr("Model {number} is now in use.", number=result.number)
            if result.adopted
            else tr(
                "The model in use has not changed. Model {number} is kept below.",
                number=result.number,
            )
        )
        lines = [decision, comparison.summary, left_out(result.left_out)]
        self._say(phrases(*lines, separator="\n"), "good" if result.adopted else "warning")
        if not self.isVisible():
            toast(self, decision)
        if comparison.old and comparison.new:
            self.contest.plot(partial(draw_contest, comparison.old, comparison.new), lines[1])
            self.contest.show()

    def _refused(self, error: Exception) -> None:
        if isinstance(error, MineRiskError):
            self._say(error.message, "warning")
        else:
            show_error(self, error)

    def _use(self, entry: ModelEntry) -> None:
        wait_for(lambda: use_model(self._study, entry.number))
        self._say(tr("{name} is now in use.", name=entry.name), "good")

    def _say(self, text: str, tone: str = "info") -> None:
        self.verdict.say(text, tone)
        self.contest.hide()
