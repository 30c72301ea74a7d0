"""Home: what needs attention, the last twelve months, and mines and trades side by side."""

from functools import partial
from typing import Any, NamedTuple

import pandas as pd
from PySide6.QtWidgets import QSizePolicy, QStackedWidget

from core.injury import Figures, incident_figures, month_name
from core.progress import Progress
from core.review import (
    Reminder,
    is_empty,
    last_twelve_months,
    side_by_side,
    survey_reminders,
    weekly_reminders,
)
from core.study import Study, Topic
from gui.frame.backups import back_up_to_stick
from gui.home.review import save_review
from gui.kit.language import tr
from gui.kit.layout import STRETCH, Columns, clear, column, page, row, scrolling
from gui.kit.screen import Screen
from gui.kit.table import FrameTable
from gui.kit.tasks import Latest
from gui.kit.theme import Glyph
from gui.kit.widgets import Banner, Button, EmptyState, Label, StatTile, Tile, choice
from gui.lists.outcome_names import ask_outcome_meanings

_NOTE = "Rates are of lost-time injuries, with 95% intervals. Small differences are mostly chance."
_SURVEY_NOTE = "Risk taking is from the latest round, rounded to protect respondents."


class _Week(NamedTuple):
    reminders: list[Reminder]
    figures: Figures
    empty: bool


class HomeScreen(Screen):
    """The incidents' part shows first, since reading a large survey takes longer."""

    topics = frozenset(Topic) - {Topic.DRAFTS, Topic.INJURY_MODEL}

    def __init__(self, study: Study) -> None:
        super().__init__(study, tr("Home"))
        self._weekly: list[Reminder] = []
        self._survey: list[Reminder] | None = None
        self._rest = Latest(self)
        self.add_action(
            Button("Review for the committee…", partial(save_review, self, study), icon="paper")
        )
        log = partial(self.hand_over.emit, "incidents", _start_logging)
        self.add_action(Button("Log an incident", log, "primary", "plus"))

        self._reminders = column(Label("Reading the study…", "muted"))
        self._period = Label(role="heading")
        self.tiles = {
            name: StatTile(name)
            for name in ("Deaths", "Lost-time injuries", "Near misses", "Days lost")
        }
        self.by = choice(
            [("By mine", "mine"), ("By trade", "trade")], "Groups", lambda _: self._load_rest()
        )
        self.table = FrameTable("Risk taking beside injuries", searchable=False, fit_rows=True)
        self.table.wrap_text()
        self._heading, self._note = Label("Injuries", "heading", False), Label(role="small")
        self.table.toolbar.insertWidget(0, self._heading)
        self.table.toolbar.insertWidget(1, self.by)
        content = page(
            Label("Needs attention", "heading"),
            self._reminders,
            self._period,
            Columns(*self.tiles.values(), min_width=170),
            self.table,
            self._note,
            STRETCH,
            spacing=8,
        )
        content.setContentsMargins(0, 0, 4, 0)
        self._pages = QStackedWidget()
        self._pages.addWidget(scrolling(content))
        self._pages.addWidget(
            EmptyState(
                "Start with incidents or a survey",
                "Log incidents, or import your register, to get counts, rates and a review for "
                "the committee. A survey adds who takes which risks, and why.",
                Button("Go to Incidents", partial(self.navigate.emit, "incidents")),
                Button("Plan a survey", partial(self.navigate.emit, "fieldwork")),
                icon="home",
            )
        )
        self.body.addWidget(self._pages)

    def load(self, progress: Progress) -> _Week:
        figures = incident_figures(self.study, *last_twelve_months())
        return _Week(weekly_reminders(self.study, figures), figures, is_empty(self.study))

    def present(self, week: _Week, /) -> None:
        self._pages.setCurrentIndex(int(week.empty))
        self._weekly, figures, rate = week.reminders, week.figures, week.figures.rate()
        self._period.setText("{} to {}".format(*map(month_name, last_twelve_months())))
        rated = "Enter hours in Incidents to get a rate"
        if rate:
            rated = f"{rate} per million hours"
        shown = (
            (figures.deaths, figures.warning or f"Of {figures.injuries:,} hurt in all"),
            (figures.lost_time, rated),
            (figures.near_misses, f"High-potential events: {figures.high_potential:,}"),
            (figures.days_lost, "And rising: not all are back" if figures.still_off else ""),
        )
        for tile, (count, note) in zip(self.tiles.values(), shown, strict=True):
            tile.set(f"{count:,.0f}", note)
        self._list_reminders()
        self._load_rest()

    def _load_rest(self) -> None:
        study, by = self.study, self.by.currentData()
        self._rest.run(
            lambda _: (survey_reminders(study), side_by_side(study, by)), self._show_rest
        )

    def _show_rest(self, loaded: tuple[list[Reminder], pd.DataFrame]) -> None:
        self._survey, table = loaded
        surveyed = "Commonest risk" in table
        self._heading.setText("Risk taking beside injuries" if surveyed else "Injuries")
        self._note.setText(f"{_NOTE} {_SURVEY_NOTE * surveyed}")
        self.table.set_frame(table, stretch=("Commonest risk", "Top cause"))
        self._list_reminders()

    def _list_reminders(self) -> None:
        clear(self._reminders)
        if reminders := [*self._weekly, *(self._survey or ())]:
            self._reminders.addWidget(Columns(*map(self._tile, reminders), min_width=300))
        elif self._survey is not None:
            self._reminders.addWidget(Banner("Nothing is waiting for you.", "good"))

    def _tile(self, reminder: Reminder) -> Tile:
        title, detail = (
            Label(reminder.title, "strong", False),
            Label(reminder.detail[:110], "small"),
        )
        title.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        glyph = Glyph("alert", 22, "danger") if reminder.urgent else Glyph("info", 22, "accent")
        content = row(glyph, column(STRETCH, title, detail, STRETCH, spacing=0), spacing=12)
        return Tile(reminder.title, content, partial(self._follow, reminder), (14, 7))

    def _follow(self, reminder: Reminder) -> None:
        if reminder.incidents:
            cases = reminder.title, list(reminder.incidents)
            self.hand_over.emit("incidents", lambda screen: screen.list_cases(*cases))
        elif reminder.subject == "outcomes":
            ask_outcome_meanings(self, self.study)
        elif reminder.subject == "backup":
            back_up_to_stick(self, self.study)
        else:
            self.navigate.emit(reminder.subject)


def _start_logging(incidents: Any) -> None:
    incidents.tabs.setCurrentWidget(incidents.log)
    incidents.take_focus()
