"""The answer: plain words first, then the pictures, then how far to trust them."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QPixmap
from PySide6.QtWidgets import QWidget

from core.injury import (
    Assessment,
    InjuryModel,
    Prediction,
    days_advice,
    days_range,
    driving_words,
    effect_of_details,
    headline,
    likeliest,
    origin,
    percent,
    reliability,
)
from core.reporting import draw_days, draw_outcomes
from gui.injuries.story import driver_tint
from gui.kit.chart import Chart
from gui.kit.layout import column, page, row
from gui.kit.widgets import Banner, Button, Card, EmptyState, Label

_INVITATION = (
    "How bad is it likely to be?",
    "Type what happened. The likely outcome and the days to plan cover for appear as you write.",
)


class _Figure(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.value, self.caption = Label(role="title", wrap=False), Label(role="small")
        layout = column(self.value, self.caption, spacing=0)
        layout.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.setLayout(layout)

    def present(self, chance: float | None, caption: str) -> None:
        self.setVisible(chance is not None)
        self.value.setText(percent(chance or 0))
        self.caption.setText(caption)


class _Words(QWidget):
    """The words that pull one way, beside the tint that marks them in the narrative."""

    def __init__(self, graver: bool) -> None:
        super().__init__()
        self._graver = graver
        self._text, swatch, tint = Label(), Label(), QPixmap(14, 14)
        tint.fill(driver_tint(graver))
        swatch.setPixmap(tint)
        swatch.setFixedWidth(14)
        self.setLayout(row(swatch, self._text))

    def present(self, prediction: Prediction) -> None:
        self._text.setText(driving_words(prediction, self._graver))
        self.setVisible(bool(self._text.text()))


class OutlookCard(Card):
    def __init__(self, example: Button) -> None:
        super().__init__()
        self.setAccessibleName("Prediction")
        self._example = example
        self._severe_label = ""
        self.waiting = EmptyState(*_INVITATION, example, icon="injuries")
        self.statement = Banner(tone="danger")
        self.headline, self.likeliest = Label(role="title"), Label(role="muted")
        self._lost_time, self._severe = _Figure(), _Figure()
        self.outcomes = Chart("Chance of each outcome", height=176)
        self.outcomes.setMaximumHeight(176)
        self.advice, self._range = Label(role="heading"), Label(role="muted")
        self.days = Chart("Days away if time is lost", height=72)
        self.days.setMaximumHeight(72)
        self.what_if = Banner()
        self._words = [_Words(graver=True), _Words(graver=False)]
        self.trust = Label(role="small")

        figures = row(self._lost_time, self._severe, spacing=16)
        figures.setStretch(0, 2)
        figures.setStretch(1, 3)
        self.answer = page(
            self.statement,
            column(self.headline, self.likeliest, spacing=0),
            figures,
            self.what_if,
            self.outcomes,
            column(self.advice, self._range, self.days, spacing=0),
            column(*self._words, spacing=2),
            spacing=8,
        )
        self.answer.hide()
        self.body.addWidget(self.waiting, 100)
        self.body.addWidget(self.answer)
        self.body.addStretch(1)
        self.body.addWidget(self.trust)

    def use(self, model: InjuryModel) -> None:
        self._severe_label = model.severe_label
        self.trust.setText(f"{origin(model)} {reliability(model)}")

    def invite(self) -> None:
        self._wait(*_INVITATION)
        self._example.show()

    def decline(self, reason: str) -> None:
        self._wait("No prediction yet", reason)
        self._example.hide()

    def present(self, assessment: Assessment) -> None:
        if (prediction := assessment.prediction) is None:
            self.decline(assessment.reason)
            return
        self.statement.say(prediction.statement or "")
        self.headline.setText(headline(prediction))
        self.likeliest.setText(likeliest(prediction))
        self._lost_time.present(prediction.lost_time, "chance of lost time")
        self._severe.present(prediction.severe, f"chance of {self._severe_label}")
        alone = assessment.alone
        self.what_if.say(effect_of_details(alone, prediction) if alone else "")
        self.outcomes.plot(partial(draw_outcomes, prediction.probabilities), self.likeliest.text())
        self._present_days(prediction)
        for words in self._words:
            words.present(prediction)
        self.waiting.hide()
        self.answer.show()

    def _present_days(self, prediction: Prediction) -> None:
        days = prediction.days
        for part in (self.advice, self._range, self.days):
            part.setVisible(days is not None)
        if days:
            self.advice.setText(days_advice(days))
            self._range.setText(days_range(days))
            self.days.plot(partial(draw_days, days), self._range.text())

    def _wait(self, title: str, text: str) -> None:
        self.waiting.title.setText(title)
        self.waiting.text.setText(text)
        self.answer.hide()
        self.outcomes.clear()
        self.days.clear()
        self.waiting.show()
