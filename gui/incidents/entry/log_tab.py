"""The Log tab: the form on the left, and beside it the prediction for what is being typed."""

from collections.abc import Mapping, Sequence
from datetime import date
from functools import partial
from typing import Any

from PySide6.QtGui import QKeySequence, QResizeEvent, QShortcut
from PySide6.QtWidgets import QWidget

from core import injury
from core.errors import MineRiskError
from core.injury import Assessment, Precedent, Precedents
from core.study import Study
from gui.incidents.entry.alert_panel import AlertPanel
from gui.incidents.entry.glossary_dialog import ReadAs
from gui.incidents.entry.incident_dialog import IncidentDialog
from gui.incidents.entry.incident_form import IncidentForm
from gui.kit.dialogs import message_of
from gui.kit.language import tr
from gui.kit.layout import STRETCH, clear, column, page, row, scrolling
from gui.kit.tasks import Latest, wait_for
from gui.kit.widgets import Banner, Button, Card, Label

_LONGEST_QUOTE = 400
_NARROW = 900


class SimilarCard(Card):
    def __init__(self) -> None:
        super().__init__(tr("Similar incidents in this study"))
        self._list = column(spacing=10)
        self.body.addLayout(self._list)

    def present(self, precedents: Sequence[Precedent]) -> None:
        self.setVisible(bool(precedents))
        clear(self._list)
        for past in precedents:
            when = " · ".join(filter(None, [past.date, f"#{past.number}"]))
            heading = row(Label(past.ending, "strong"), Label(when, "small", False))
            heading.setStretch(0, 1)
            cut = "…" * (len(past.narrative) > _LONGEST_QUOTE)
            story = Label(past.narrative[:_LONGEST_QUOTE] + cut, "muted", selectable=True)
            story.setMinimumWidth(1)  # One long word must not widen the page.
            self._list.addLayout(column(heading, story, spacing=1))


class LogTab(QWidget):
    def __init__(self, study: Study | None, panel: AlertPanel) -> None:
        super().__init__()
        self._study = study
        self._same_as: int | None = None
        self._precedents: Precedents | None = None
        self._comparing = Latest(self)
        self.read_as = ReadAs(study)
        self.form = IncidentForm(for_register=study is not None)
        self.panel = panel
        self.similar = SimilarCard()
        self._notice, card = Banner(), Card()
        buttons = row(STRETCH, Button(tr("Clear"), self.start))
        if study:
            buttons.addWidget(Button(tr("Save, and add a person"), partial(self.save, True)))
            buttons.addWidget(Button(tr("Save"), self.save, "primary"))
            QShortcut(QKeySequence.StandardKey.Save, self, self.save)
        self._saved = 0
        self._complete = Button(tr("Choose its outcome…"), self._open_saved)
        self._notice.add_action(self._complete)
        # What comes and goes stands below the fields, so that they never move under the mouse.
        card.body.addWidget(scrolling(self.form), 1)
        card.body.addWidget(self.read_as)
        card.body.addWidget(self._notice)
        card.body.addLayout(buttons)
        answers = column(self.panel, self.similar)
        answers.setStretch(0, 1)
        self._sides = row(card, scrolling(page(answers)), spacing=12)
        self._sides.setStretch(0, 8)
        self._sides.setStretch(1, 5)
        self.setLayout(self._sides)
        self.similar.hide()
        self.form.changed.connect(self._ask)
        self.panel.answered.connect(self._answered)
        self.start()

    def start(self, incident: Mapping[str, Any] | None = None, same_as: int | None = None) -> None:
        """Begin a new entry; with `same_as`, for another person hurt in that accident."""
        self._same_as = same_as
        mine = self.form.inputs["mine"].text() if self._study else ""
        self.form.fill(incident or {"date": date.today().isoformat(), "mine": mine})
        text = tr("Another person hurt in incident {number}.", number=same_as)
        self._say(text if same_as else "", "info")
        (self.form.inputs["injured_name"] if same_as else self.form.narrative).setFocus()

    def add_person(self, number: int, incident: Mapping[str, Any]) -> None:
        self.start({n: incident[n] for n in (*injury.OF_THE_ACCIDENT, "narrative")}, number)

    def save(self, another: bool = False) -> None:
        study, same_as = self._study, self._same_as
        assert study is not None
        try:
            values = self.form.values()
            number = wait_for(lambda: injury.add_incident(study, values, same_as))
        except MineRiskError as error:
            self._say(message_of(error), "danger")
            return
        saved = wait_for(lambda: injury.find_incident(study, number))
        alert = wait_for(lambda: injury.with_alert(study, number))["alert"]
        if another:
            self.add_person(number, saved)
            return
        self.start()
        text = tr("Logged incident {number}.", number=number)
        if alert and study.at_office:
            text = tr(
                "Incident {number} has an alert. Investigate it, and check whether the authority "
                "must be told.",
                number=number,
            )
        elif alert:
            text = tr("Tell the safety officer of incident {number} now.", number=number)
        if not saved["outcome"]:
            text = tr("{text} Add its outcome when you know it.", text=text)
        self._say(text, "warning" if alert or not saved["outcome"] else "good")
        self._saved = number
        self._complete.setVisible(not saved["outcome"])

    def _say(self, text: str, tone: str) -> None:
        self._saved = 0
        self._complete.hide()
        self._notice.say(text, tone)

    def _open_saved(self) -> None:
        number = self._saved
        if self._study and IncidentDialog(self, self._study, number).ask():
            self._say(tr("Saved incident {number}.", number=number), "good")

    def compare_with(self, precedents: Precedents) -> None:
        self._precedents = precedents
        self._find_similar()

    def resizeEvent(self, event: QResizeEvent) -> None:
        small = self.width() < _NARROW
        self._sides.setStretch(0, 10 if small else 8)
        self.form.narrative.setFixedHeight(58 if small else 76)

    def _ask(self) -> None:
        if self._saved and self.form.narrative.toPlainText():
            self._say("", "info")  # Or it would read as said of the next incident.
        try:
            self.panel.ask(self.form.narrative.toPlainText(), self.form.known_on_the_day())
        except MineRiskError:
            # A half-typed time must not take an alert off the screen.
            self.panel.ask(self.form.narrative.toPlainText(), {})

    def _answered(self, assessment: Assessment) -> None:
        self.form.narrative.mark(assessment.prediction.drivers if assessment.prediction else [])
        self.form.suggest({} if self._same_as else assessment.suggested)
        self.read_as.show_reading(assessment.reading)
        self._find_similar()

    def _find_similar(self) -> None:
        precedents, text = self._precedents, self.form.narrative.toPlainText()
        if precedents:
            self._comparing.run(lambda _: precedents.like(text), self.similar.present)
