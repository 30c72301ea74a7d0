"""Beneath any alert, the likely outcome of a narrative: plain words, then the pictures."""

from functools import partial
from itertools import zip_longest

from PySide6.QtGui import QPixmap, QResizeEvent
from PySide6.QtWidgets import QBoxLayout, QWidget

from core import injury
from core.i18n import phrases
from core.injury import Assessment, InjuryModel, Prediction
from core.reporting import draw_days, draw_outcomes
from gui.incidents.entry.alert_panel import AlertPanel, show_text
from gui.incidents.entry.incident_form import driver_tint
from gui.kit.chart import Chart
from gui.kit.language import tr
from gui.kit.layout import STRETCH, column, page, row
from gui.kit.widgets import Banner, Label

_NARROW = 340


class _Figure(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.value, self.caption = Label(role="title", wrap=False), Label(role="small")
        self.setLayout(column(self.value, self.caption, STRETCH, spacing=0))

    def present(self, chance: str = "", caption: str = "") -> None:
        self.setVisible(bool(chance))
        show_text(self.value, chance)
        show_text(self.caption, caption)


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

    def present(self, prediction: Prediction | None) -> None:
        show_text(self._text, injury.driving_words(prediction, self._graver) if prediction else "")
        self.setVisible(bool(self._text.text()))
        # The words are English, so nothing is tinted in a narrative that was translated.
        self._swatch.setVisible(not (prediction and prediction.reading.marked))


class PredictionPanel(AlertPanel):
    invitation = tr("Type what happened. Any danger, and the likely outcome, appear here.")

    def __init__(self, *buttons: QWidget) -> None:
        super().__init__(*buttons)
        self._model: InjuryModel | None = None
        self._classes = "msha"
        self.likeliest, self._caveat = Label(role="muted"), Label(role="small")
        self.figures = [_Figure() for _ in range(3)]
        self.what_if = Banner()
        self.outcomes = Chart(tr("Chance of each outcome"), height=160)
        self.outcomes.setMaximumHeight(160)
        self.range, self._median = Label(role="heading"), Label(role="muted")
        self.days = Chart(tr("Days away if time is lost"), height=96)
        self.days.setMaximumHeight(96)
        self._words = [_Words(graver=True), _Words(graver=False)]

        self._figure_row = row(*self.figures)
        for place, share in enumerate((4, 3, 4)):
            self._figure_row.setStretch(place, share)
        self.outlook = page(
            self._figure_row,
            self.what_if,
            column(self.likeliest, self.outcomes, self._caveat, spacing=0),
            column(self.range, self._median, self.days, spacing=0),
            spacing=8,
        )
        self.answer.addWidget(self.outlook)
        self.answer.addLayout(column(*self._words, spacing=2))
        self.present(Assessment(None))

    def resizeEvent(self, event: QResizeEvent) -> None:
        narrow, way = self.width() < _NARROW, QBoxLayout.Direction
        self._figure_row.setDirection(way.TopToBottom if narrow else way.LeftToRight)
        self._figure_row.setSpacing(2 if narrow else 12)

    def use(self, model: InjuryModel, classes: str = "msha") -> None:
        """`classes` are the study's, to which the wording is suited."""
        if model is not self._model or classes != self._classes:
            self._model, self._classes = model, classes
            self.assess_with(partial(injury.assess, model))

    def present_more(self, assessment: Assessment) -> None:
        prediction = assessment.prediction
        self.outlook.setVisible(bool(prediction and prediction.has_outlook))
        for words in self._words:
            words.present(prediction)
        if prediction and prediction.has_outlook and self._model:
            self._present_outlook(self._model, prediction, assessment.alone)
        else:
            self.outcomes.clear()
            self.days.clear()

    def _present_outlook(
        self, model: InjuryModel, prediction: Prediction, alone: Prediction | None
    ) -> None:
        show_text(self.headline, injury.headline(prediction))
        prediction = injury.in_classes(prediction, self._classes)
        show_text(self._caveat, injury.class_caveat(model, self._classes))
        for figure, said in zip_longest(self.figures, injury.chances(model, prediction)):
            figure.present(*said or ())
        effect = injury.effect_of_details(alone, prediction) if alone else ""
        self.what_if.say(effect)
        show_text(
            self.likeliest, injury.likeliest(prediction) if prediction.unfit is not None else ""
        )
        self.outcomes.of_study = self.days.of_study = model.card.origin != "starter"
        drawing = partial(draw_outcomes, injury.shown_outcomes(prediction))
        self.outcomes.plot(drawing, injury.likeliest(prediction))
        days = prediction.days
        self.days.setVisible(days is not None)
        show_text(self.range, injury.days_range(days) if days else "")
        show_text(self._median, injury.days_median(days) if days else "")
        if days:
            self.days.plot(partial(draw_days, days), self.range.text())
        show_text(self.trust, phrases(injury.origin(model), injury.reliability(model)))
