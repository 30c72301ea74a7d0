"""The answer to a narrative: any alert first, then plain words, then the pictures."""

from collections.abc import Mapping
from functools import partial
from itertools import zip_longest
from typing import Any

from PySide6.QtCore import QTimer, Signal
from PySide6.QtGui import QColor, QPixmap
from PySide6.QtWidgets import QWidget

from core import injury
from core.i18n import phrases
from core.injury import Assessment, InjuryModel, Prediction
from core.reporting import draw_days, draw_outcomes
from gui.kit import theme
from gui.kit.chart import Chart
from gui.kit.language import tr
from gui.kit.layout import STRETCH, column, page, row
from gui.kit.tasks import Latest
from gui.kit.widgets import Banner, Card, EmptyState, Label

_PAUSE_MS = 120


def driver_tint(graver: bool) -> QColor:
    """See-through, so that it suits the light and the dark theme alike."""
    palette = theme.current()
    tint = QColor(palette.classes[3] if graver else palette.classes[1])
    tint.setAlphaF(0.35)
    return tint


def _show(label: Label, text: str) -> None:
    """An empty text takes no room."""
    label.setText(text)
    label.setVisible(bool(text))


class _AlertBanner(Banner):
    def __init__(self) -> None:
        super().__init__()
        self.label.setProperty("role", "heading")
        self.advice = Label(selectable=True)
        words = column(self.label, self.advice, spacing=4)
        self._row.insertLayout(1, words, 1)

    def present(self, alert: injury.Alert) -> None:
        _show(self.advice, injury.alert_advice(alert))
        title = tr(injury.alert_title(alert)) if alert.level else ""
        self.say(title, "danger" if alert.level == injury.GRAVE else "warning")


class _Figure(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.value, self.caption = Label(role="title", wrap=False), Label(role="small")
        self.setLayout(column(self.value, self.caption, STRETCH, spacing=0))

    def present(self, chance: str = "", caption: str = "") -> None:
        self.setVisible(bool(chance))
        _show(self.value, chance)
        _show(self.caption, caption)


class _Words(QWidget):
    """The words that pull one way, beside the tint that marks them in the narrative."""

    def __init__(self, graver: bool) -> None:
        super().__init__()
        self._graver = graver
        self._text, self._swatch, tint = Label(), Label(), QPixmap(14, 14)
        tint.fill(driver_tint(graver))
        self._swatch.setPixmap(tint)
        self._swatch.setFixedWidth(14)
        self.setLayout(row(self._swatch, self._text))

    def present(self, prediction: Prediction) -> None:
        _show(self._text, injury.driving_words(prediction, self._graver))
        self.setVisible(bool(self._text.text()))
        # The words are English, so nothing is tinted in a narrative that was translated.
        self._swatch.setVisible(not prediction.reading.marked)


class PredictionPanel(Card):
    """Predicts off the window's thread for whatever it was last asked."""

    answered = Signal(object)
    """With the `Assessment` that is now shown."""

    def __init__(self, *buttons: QWidget) -> None:
        """`buttons` are offered while nothing has been typed."""
        super().__init__()
        self.setAccessibleName(tr("Prediction"))
        self._buttons = buttons
        self._model: InjuryModel | None = None
        self._classes = "msha"
        self._caveat = Label(role="small")
        self._asked: tuple[str, Mapping[str, Any]] = "", {}
        self._predicting = Latest(self)
        self._pause = QTimer(self, singleShot=True, interval=_PAUSE_MS)
        self._pause.timeout.connect(self._predict)

        self.waiting = EmptyState("", "", *buttons, icon="incidents")
        self.alert = _AlertBanner()
        self.headline, self.likeliest = Label(role="title"), Label(role="muted")
        self.figures = [_Figure() for _ in range(3)]
        self.what_if = Banner()
        self.outcomes = Chart(tr("Chance of each outcome"), height=160)
        self.outcomes.setMaximumHeight(160)
        self.range, self._median = Label(role="heading"), Label(role="muted")
        self.days = Chart(tr("Days away if time is lost"), height=96)
        self.days.setMaximumHeight(96)
        self._words = [_Words(graver=True), _Words(graver=False)]
        self.trust = Label(role="small")

        figures = row(*self.figures, spacing=12)
        for place, share in enumerate((4, 3, 4)):
            figures.setStretch(place, share)
        self.outlook = page(
            figures,
            self.what_if,
            column(self.likeliest, self.outcomes, self._caveat, spacing=0),
            column(self.range, self._median, self.days, spacing=0),
            spacing=8,
        )
        words = column(*self._words, spacing=2)
        self.answer = page(self.alert, self.headline, self.outlook, words, spacing=8)
        self.body.addWidget(self.waiting, 100)
        self.body.addWidget(self.answer)
        self.body.addStretch(1)
        self.body.addWidget(self.trust)
        self.present(Assessment(None))

    @property
    def pending(self) -> bool:
        """Whether something asked has yet to be predicted for."""
        return self._pause.isActive()

    def use(self, model: InjuryModel, classes: str = "msha") -> None:
        """`classes` are the study's, to which the wording is suited."""
        if model is not self._model or classes != self._classes:
            self._model, self._classes = model, classes
            self._predict()

    def ask(self, narrative: str, fields: Mapping[str, Any]) -> None:
        """Pass only the fields that a person gave, and none that the model itself suggested."""
        self._asked = narrative, dict(fields)
        # Not restarted by each key, or a quick typist would see nothing until the end.
        if not self._pause.isActive():
            self._pause.start()

    def decline(self, reason: str) -> None:
        """Say why there is no prediction, in place of any that is on its way."""
        self._pause.stop()
        self._predicting.cancel()
        self.present(Assessment(None, reason=reason))

    def present(self, assessment: Assessment) -> None:
        prediction = assessment.prediction
        self.waiting.setVisible(prediction is None)
        self.answer.setVisible(prediction is not None)
        self.outlook.setVisible(bool(prediction and prediction.has_outlook))
        self.alert.present(assessment.alert)
        _show(self.trust, injury.fallibility() if prediction else "")
        if prediction is None:
            self._wait(assessment.reason)
        else:
            _show(self.headline, injury.headline(prediction))
            for words in self._words:
                words.present(prediction)
        if prediction and prediction.has_outlook and self._model:
            self._present_outlook(self._model, prediction, assessment.alone)
        else:
            self.outcomes.clear()
            self.days.clear()
        self.answered.emit(assessment)

    def _predict(self) -> None:
        self._pause.stop()
        model, (narrative, fields) = self._model, self._asked
        if model and narrative.strip():
            self._predicting.run(lambda _: injury.assess(model, narrative, fields), self.present)
        elif model:
            self.decline("")

    def _present_outlook(
        self, model: InjuryModel, prediction: Prediction, alone: Prediction | None
    ) -> None:
        prediction = injury.in_classes(prediction, self._classes)
        _show(self._caveat, injury.class_caveat(model, self._classes))
        for figure, said in zip_longest(self.figures, injury.chances(model, prediction)):
            figure.present(*said or ())
        effect = injury.effect_of_details(alone, prediction) if alone else ""
        self.what_if.say(effect)
        _show(self.likeliest, injury.likeliest(prediction) if prediction.unfit is not None else "")
        self.outcomes.of_study = self.days.of_study = model.card.origin != "starter"
        drawing = partial(draw_outcomes, injury.shown_outcomes(prediction))
        self.outcomes.plot(drawing, injury.likeliest(prediction))
        days = prediction.days
        self.days.setVisible(days is not None)
        _show(self.range, injury.days_range(days) if days else "")
        _show(self._median, injury.days_median(days) if days else "")
        if days:
            self.days.plot(partial(draw_days, days), self.range.text())
        _show(self.trust, phrases(injury.origin(model), injury.reliability(model)))

    def _wait(self, reason: str) -> None:
        invitation = tr("Type what happened. Any danger, and the likely outcome, appear here.")
        _show(self.waiting.title, tr("No prediction yet") if reason else tr("How bad is it?"))
        _show(self.waiting.text, reason or invitation)
        for button in self._buttons:
            button.setVisible(not reason)
