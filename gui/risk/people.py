"""Those who agreed to individual advice: each one's predicted class, and why."""

from functools import partial

import pandas as pd
from PySide6.QtWidgets import QSizePolicy

from core.errors import MineRiskError
from core.i18n import phrases
from core.reporting import draw_contributions, draw_probabilities
from core.risk import (
    PEOPLE_FILTERS,
    PersonResult,
    people_table,
    person_result,
    range_name,
    talk_list,
)
from core.study import Study
from core.survey import RISK_CLASSES
from gui.kit.chart import Chart
from gui.kit.dialogs import show_error
from gui.kit.language import tr
from gui.kit.layout import row, scrolling
from gui.kit.tasks import Latest
from gui.kit.widgets import Button, Card, Label, choice
from gui.risk.page import WORDS, PeopleTable, RiskPage, View


class PeoplePage(RiskPage):
    def __init__(self, study: Study) -> None:
        super().__init__(study)
        self.people = PeopleTable(study, tr("Individual risk scores"), multiple=True)
        self.people.selection_changed.connect(self._show_selected)
        self._everyone = pd.DataFrame()
        self.shown = choice([(tr(name), name) for name in PEOPLE_FILTERS], tr("Who to show"))
        self.designation = choice([], tr("Designation"))
        for control in (self.shown, self.designation):
            control.activated.connect(self._filter)
            self.people.add_filter(control)
        self.person = PersonCard(study)
        side = scrolling(self.person)
        side.setMinimumWidth(310)
        side.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Expanding)
        self.caution = Label(role="muted")
        layout = row(self.people, side, spacing=12)
        layout.setStretch(0, 3)
        layout.setStretch(1, 1)
        top = row(self.caution, Button(tr("Save a list to talk to…"), self._save_list))
        top.setStretch(0, 1)
        # Above both sides, since the table's own half is too narrow for it on a small screen.
        self.people.toolbar.setParent(None)
        self.fill(top, self.people.toolbar, layout, scrolls=False)

    def load(self, view: View) -> pd.DataFrame | None:
        return people_table(self.study, view.round, view.mine) if view.status.trusted else None

    def present(self, people: pd.DataFrame | None) -> None:
        if people is None:
            self.say_empty(tr("No individual results"), self.view.status.verdict)
        elif people.empty:
            why = tr("Everyone in this round agreed to group statistics only.")
            self.say_empty(tr("No individual results"), why)
        else:
            self.caution.setText(self.view.status.verdict)
            self._everyone, chosen = people, self.designation.currentData()
            self.designation.clear()
            self.designation.addItem(tr("All designations"))
            for name in people.get("Designation", pd.Series()).dropna().unique():
                self.designation.addItem(tr(name), name)
            self.designation.setCurrentIndex(max(0, self.designation.findData(chosen)))
            self.designation.setVisible(self.designation.count() > 2)
            self._filter()

    def _filter(self) -> None:
        people = PEOPLE_FILTERS[self.shown.currentData()](self._everyone)
        if designation := self.designation.currentData():
            people = people[people["Designation"] == designation]
        # Each class's chance is in the card beside the table, and in a saved file.
        columns = [name for name in people if name not in RISK_CLASSES.values()]
        self.people.set_frame(people, formats=WORDS, columns=columns)
        if self.people.selected().empty:
            self.people.view.selectRow(0)
        self._show_selected()

    def _save_list(self) -> None:
        """Those chosen, if several are, or else all who are in view."""
        chosen = self.people.selected()
        rows = chosen if len(chosen) > 1 else self.people.visible()
        self.people.save_rows(tr("People to talk to"), talk_list(rows))

    def _show_selected(self) -> None:
        selected = self.people.selected()
        if selected.empty:
            self.person.say(
                tr("Choose a person"),
                tr("Their chances, and the answers behind them, appear here."),
            )
        else:
            self.person.show_person(selected.iloc[0])


class PersonCard(Card):
    def __init__(self, study: Study) -> None:
        super().__init__()
        self._study = study
        self._loading = Latest(self)
        self.chances = Chart(tr("Chance of each class"), height=125)
        self.contributions = Chart(tr("Answers that moved the score"), height=250)
        self._about_contributions = Label(tr("Answers that moved the score"), "strong")
        self._parts = (self.chances, self._about_contributions, self.contributions)
        for part in self._parts:
            self.body.addWidget(part)
        self.body.addStretch()
        self.body.setStretch(2, 1)

    def say(self, title: str, text: str) -> None:
        self._loading.cancel()
        self.title.setText(title)
        self.note.setText(text)
        for part in self._parts:
            part.hide()

    def show_person(self, person: pd.Series) -> None:
        who = person["Employee number"] or tr("No employee number")
        # The last person's charts must never stand under this one's number.
        self.chances.clear()
        self.contributions.clear()
        self.title.setText(who)
        self.note.setText(" ")
        self._loading.run(
            lambda _: person_result(self._study, str(person.name)),
            partial(self._present, who, person["Reported"]),
            failed=partial(self._refused, who),
        )

    def _present(self, who: str, reported: object, result: PersonResult) -> None:
        likely = tr(range_name(result.low, result.high)).lower()
        self.title.setText(tr("{who}: likely {likely}", who=who, likely=likely))
        guess = tr(RISK_CLASSES[result.predicted]).lower()
        summary: str = tr("The model's best guess is {level}.", level=guess)
        if isinstance(reported, str):
            summary = phrases(summary, tr("They reported {level}.", level=tr(reported).lower()))
        self.note.setText(summary)
        for part in self._parts:
            part.show()
        for chart, draw in (
            (self.chances, draw_probabilities),
            (self.contributions, draw_contributions),
        ):
            chart.plot(partial(draw, result), summary)

    def _refused(self, who: str, error: Exception) -> None:
        if isinstance(error, MineRiskError):
            self.say(tr("{who}: no score", who=who), str(error))
        else:
            show_error(self, error)
