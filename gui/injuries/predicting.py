"""The Predict tab: the narrative on the left, the answer on the right, kept in step."""

from collections.abc import Sequence

from PySide6.QtCore import QTimer, Signal
from PySide6.QtWidgets import QWidget

from core.injury import Assessment, IncidentError, InjuryModel, Precedent, Precedents, assess
from gui.injuries.outlook import OutlookCard
from gui.injuries.story import StoryCard
from gui.kit.layout import STRETCH, clear, column, page, row, scrolling
from gui.kit.tasks import Latest
from gui.kit.widgets import Button, Card, Label

_PAUSE_MS = 120
_LONGEST_QUOTE = 400
_EXAMPLE = (
    "A fitter was climbing down from the loader when his foot slipped off the wet ladder. "
    "He fell about a metre, twisted his left knee and could not put weight on it."
)


class SimilarCard(Card):
    def __init__(self) -> None:
        super().__init__("Similar incidents in this study")
        self._list = column(spacing=10)
        self.body.addLayout(self._list)
        self.body.addStretch(1)

    def present(self, precedents: Sequence[Precedent], otherwise: str) -> None:
        self.note.setText("" if precedents else otherwise)
        clear(self._list)
        for past in precedents:
            when = Label(
                " · ".join(filter(None, [past.date, f"No. {past.number}"])), "small", False
            )
            heading = row(Label(past.ending, "strong"), when)
            heading.setStretch(0, 1)
            cut = "…" * (len(past.narrative) > _LONGEST_QUOTE)
            story = Label(past.narrative[:_LONGEST_QUOTE] + cut, "muted", selectable=True)
            story.setMinimumWidth(1)  # One long word must not widen the page.
            self._list.addLayout(column(heading, story, spacing=1))


class PredictTab(QWidget):
    keep = Signal(object)
    """Asks for this narrative and these fields to be entered in the register."""

    def __init__(self, has_study: bool) -> None:
        super().__init__()
        self._model: InjuryModel | None = None
        self._precedents: Precedents | None = None
        self._predicting = Latest(self)
        self._pause = QTimer(self, singleShot=True, interval=_PAUSE_MS)
        self._pause.timeout.connect(self._predict)

        self.story = StoryCard()
        example = Button("Try an example", lambda: self.story.fill({"narrative": _EXAMPLE}))
        self.outlook = OutlookCard(example)
        self.similar = SimilarCard()
        self._save = Button("Add to the register…", self._keep, "primary")
        self.story.footer.addWidget(self._save)
        left = page(self.story, self.similar, *[STRETCH] * (not has_study))
        self.setLayout(row(scrolling(left), scrolling(self.outlook), spacing=12))
        self._save.setVisible(has_study)
        self._save.setEnabled(False)
        self.similar.setVisible(has_study)
        self.story.changed.connect(self._changed)

    @property
    def pending(self) -> bool:
        """Whether something typed has yet to be predicted for."""
        return self._pause.isActive()

    def use(self, model: InjuryModel, choices: dict[str, list[str]]) -> None:
        if model is not self._model:
            self._model = model
            self.story.offer(choices)
            self.outlook.use(model)
            self._predict()

    def fail(self, reason: str) -> None:
        self._model = None
        self.outlook.decline(reason)

    def compare_with(self, precedents: Precedents) -> None:
        self._precedents = precedents
        self._predict()

    def _changed(self) -> None:
        self._save.setEnabled(bool(self.story.narrative.toPlainText().strip()))
        # Not restarted by each key, or a quick typist would see nothing until the end.
        if not self._pause.isActive():
            self._pause.start()

    def _predict(self) -> None:
        self._pause.stop()
        model, precedents, text = self._model, self._precedents, self.story.narrative.toPlainText()
        if model is None:
            return
        self._predicting.cancel()
        try:
            fields = self.story.fields.values()
        except IncidentError as error:
            self._present(Assessment(None, reason=str(error)), [])
            return
        if not text.strip():
            self._present(Assessment(None), [])
            return

        def work(_: object) -> tuple[Assessment, list[Precedent]]:
            assessment = assess(model, text, fields)
            return assessment, precedents.like(text) if precedents and assessment.prediction else []

        self._predicting.run(work, lambda result: self._present(*result))

    def _present(self, assessment: Assessment, similar: list[Precedent]) -> None:
        self.story.present(assessment.prediction)
        if assessment.prediction or assessment.reason:
            self.outlook.present(assessment)
        else:
            self.outlook.invite()
        if self._precedents is None:
            otherwise = "Reading the register…"
        elif not self._precedents:
            otherwise = "Import past incidents, and the closest will appear with how they ended."
        elif assessment.prediction:
            otherwise = "None of the past incidents reads like this one."
        else:
            otherwise = "The closest past incidents will appear here, with how they really ended."
        self.similar.present(similar, otherwise)

    def _keep(self) -> None:
        self.keep.emit(
            {"narrative": self.story.narrative.toPlainText(), **self.story.fields.values()}
        )
