"""Any danger in the narrative that is being typed. A laptop shows no more than this."""

from collections.abc import Callable, Mapping
from typing import Any

from PySide6.QtCore import QTimer, Signal
from PySide6.QtWidgets import QWidget

from core import injury
from core.injury import Assessment
from gui.kit.language import tr
from gui.kit.layout import column
from gui.kit.tasks import Latest
from gui.kit.widgets import Banner, Card, EmptyState, Label

Assess = Callable[[str, Mapping[str, Any]], Assessment]

_PAUSE_MS = 120


def show_text(label: Label, text: str) -> None:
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
        show_text(self.advice, injury.alert_advice(alert))
        self.say(injury.alert_title(alert), "danger" if alert.level == injury.GRAVE else "warning")


class AlertPanel(Card):
    """Assesses, off the window's thread, whatever it was last asked."""

    answered = Signal(object)
    """With the `Assessment` that is now shown."""

    invitation = tr("Type what happened. Any sign of a danger to life appears here.")

    def __init__(self, *buttons: QWidget) -> None:
        """`buttons` are offered while nothing has been typed."""
        super().__init__()
        self.setAccessibleName(tr("Prediction"))
        self._buttons = buttons
        self._assess: Assess | None = None
        self._asked: tuple[str, Mapping[str, Any]] = "", {}
        self._assessing = Latest(self)
        self._pause = QTimer(self, singleShot=True, interval=_PAUSE_MS)
        self._pause.timeout.connect(self._answer)

        self.alert, self.headline = _AlertBanner(), Label(role="title")
        self.waiting = EmptyState(tr("How bad is it?"), self.invitation, *buttons, icon="incidents")
        self.trust = Label(role="small")
        self.answer = column(self.alert, self.headline, spacing=8)
        self.body.addLayout(self.answer)
        self.body.addWidget(self.waiting, 100)
        self.body.addStretch(1)
        self.body.addWidget(self.trust)
        self.alert.hide()

    @property
    def pending(self) -> bool:
        """Whether something asked has yet to be assessed."""
        return self._pause.isActive()

    def assess_with(self, assess: Assess) -> None:
        self._assess = assess
        self._answer()

    def ask(self, narrative: str, fields: Mapping[str, Any]) -> None:
        """Pass only the fields that a person gave, and none that the model itself suggested."""
        self._asked = narrative, dict(fields)
        # Not restarted by each key, or a quick typist would see nothing until the end.
        if not self._pause.isActive():
            self._pause.start()

    def decline(self, reason: str) -> None:
        """Say why there is no answer, in place of any that is on its way."""
        self._pause.stop()
        self._assessing.cancel()
        self.present(Assessment(None, reason=reason))

    def present(self, assessment: Assessment) -> None:
        reason = assessment.reason
        answers = bool(assessment.reading and not reason)
        self.alert.present(assessment.alert)
        show_text(self.headline, injury.alert_headline(assessment.alert) if answers else "")
        show_text(self.trust, injury.fallibility() if answers else "")
        self.waiting.setVisible(not answers)
        show_text(self.waiting.title, tr("No prediction yet") if reason else tr("How bad is it?"))
        show_text(self.waiting.text, reason or self.invitation)
        for button in self._buttons:
            button.setVisible(not reason)
        self.present_more(assessment)
        self.answered.emit(assessment)

    def present_more(self, assessment: Assessment) -> None:
        """For a subclass that has added to `answer`."""

    def _answer(self) -> None:
        self._pause.stop()
        assess, (narrative, fields) = self._assess, self._asked
        if assess and narrative.strip():
            self._assessing.run(lambda _: assess(narrative, fields), self.present)
        elif assess:
            self.decline("")
