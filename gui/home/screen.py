"""Home: what needs attention, the last twelve months, and mines and trades side by side."""

from functools import partial
from typing import Any, NamedTuple

import pandas as pd
from PySide6.QtWidgets import QStackedWidget

from core.i18n import phrases
from core.injury import COUNTED, Figures, incident_figures, month_name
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
from gui.kit.language import language, shown, tr
from gui.kit.layout import STRETCH, Columns, clear, column, page, row, scrolling
from gui.kit.screen import Screen
from gui.kit.table import FrameTable
from gui.kit.tasks import Latest
from gui.kit.theme import Glyph
from gui.kit.widgets import Banner, Button, ElidedLabel, EmptyState, Label, StatTile, Tile, choice
from gui.lists.outcome_names import ask_outcome_meanings

_NOTE = tr(
    "Rates are of lost-time injuries, with the likely range. Small differences are mostly chance."
)
_SURVEY_NOTE = tr("Risk taking is from the latest round, rounded to protect respondents.")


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
            Button(tr("Review for the committee…"), partial(save_review, self, study), icon="paper")
        )
        log = partial(self.hand_over.emit, "incidents", _start_logging)
        self.add_action(Button(tr("Log an incident"), log, "primary", "plus"))

        self._reminders = column(Label(tr("Reading the study…"), "muted"))
        self._period = Label(role="heading")
        self.tiles = {
            str(COUNTED[name]): StatTile(COUNTED[name])
            for name in ("deaths", "lost_time", "near_misses", "days_lost")
        }
        self.by = choice(
            [(tr("By mine"), "mine"), (tr("By trade"), "trade")],
            tr("Groups"),
            lambda _: self._load_rest(),
        )
        self.table = FrameTable(tr("Risk taking beside injuries"), searchable=False, fit_rows=True)
        self.table.wrap_text()
        self._heading, self._note = Label(tr("Injuries"), "heading", False), Label(role="small")
        self.table.toolbar.insertWidget(0, self._heading)
        self.table.toolbar.insertWidget(1, self.by)
        content = page(
            Label(tr("Needs attention"), "heading"),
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
                tr("Start with incidents or a survey"),
                tr(
                    "Log incidents, or import your register, to get counts, rates and a review "
                    "for the committee. A survey adds who takes which risks, and why."
                ),
                Button(tr("Go to Incidents"), partial(self.navigate.emit, "incidents")),
                Button(tr("Plan a survey"), partial(self.navigate.emit, "fieldwork")),
                icon="home",
            )
        )
        self.body.addWidget(self._pages)

    def load(self, progress: Progress) -> _Week:
        figures = incident_figures(self.study, *last_twelve_months())
        return _Week(weekly_reminders(self.study, figures), figures, is_empty(self.study))

    def present(self, week: _Week, /) -> None:
        self._pages.setCurrentIndex(int(week.empty))
        self._weekly, figures, rate = week.reminders, week.figures, week.figures.shown_rate()
        first, last = map(month_name, last_twelve_months())
        self._period.setText(tr("{first} to {last}", first=first, last=last))
        rated = tr("Enter hours in Incidents to get a rate")
        if rate:
            rated = tr("{rate} per million hours", rate=rate)
        if rate and figures.with_hours.lost_time < figures.lost_time:
            rated = tr("{rate} per million hours, where hours are entered", rate=rate)
        counts = (
            (
                figures.deaths,
                figures.warning or tr("Of {injuries:,} hurt in all", injuries=figures.injuries),
            ),
            (figures.lost_time, rated),
            (
                figures.near_misses,
                tr("High-potential events: {count:,}", count=figures.high_potential),
            ),
            (figures.days_lost, tr("And rising: not all are back") if figures.still_off else ""),
        )
        for tile, (count, note) in zip(self.tiles.values(), counts, strict=True):
            tile.set(f"{count:,.0f}", note)
        self._list_reminders()
        self._load_rest()

    def _load_rest(self) -> None:
        study, by, code = self.study, self.by.currentData(), language().code
        self._rest.run(
            lambda _: (survey_reminders(study), side_by_side(study, by, code)), self._show_rest
        )

    def _show_rest(self, loaded: tuple[list[Reminder], pd.DataFrame]) -> None:
        self._survey, table = loaded
        surveyed = "Commonest risk" in table
        self._heading.setText(tr("Risk taking beside injuries") if surveyed else tr("Injuries"))
        self._note.setText(phrases(_NOTE, _SURVEY_NOTE if surveyed else ""))
        self.table.set_frame(table, stretch=("Commonest risk", "Top cause"))
        self._list_reminders()

    def _list_reminders(self) -> None:
        focused = self.focusWidget()
        chosen = (
            focused.accessibleName() if isinstance(focused, Tile) and focused.hasFocus() else ""
        )
        if chosen:  # Or the keyboard would pass to the sidebar as the tiles are made anew.
            self.setFocus()
        clear(self._reminders)
        if tiles := [self._tile(each) for each in (*self._weekly, *(self._survey or ()))]:
            self._reminders.addWidget(Columns(*tiles, min_width=300))
            for tile in tiles:
                if tile.accessibleName() == chosen:
                    tile.setFocus()
        elif self._survey is not None:
            self._reminders.addWidget(Banner(tr("Nothing is waiting for you."), "good"))

    def _tile(self, reminder: Reminder) -> Tile:
        title = ElidedLabel(reminder.title, "strong")
        detail = Label(shown(reminder.detail)[:110], "small")
        glyph = Glyph("alert", 22, "danger") if reminder.urgent else Glyph("info", 22, "accent")
        content = row(glyph, column(STRETCH, title, detail, STRETCH, spacing=0), spacing=12)
        return Tile(reminder.title, content, partial(self._follow, reminder), (14, 7))

    def _follow(self, reminder: Reminder) -> None:
        if reminder.incidents:
            cases = reminder.title, list(reminder.incidents)
            self.hand_over.emit("incidents", lambda screen: screen.list_cases(*cases))
        elif reminder.subject == "outcomes":
            ask_outcome_meanings(self, self.study)
        elif reminder.subject == "hours":
            self.hand_over.emit("incidents", lambda screen: screen.enter_hours())
        elif reminder.subject == "backup":
            back_up_to_stick(self, self.study)
        else:
            self.navigate.emit(reminder.subject)


def _start_logging(incidents: Any) -> None:
    incidents.tabs.setCurrentWidget(incidents.log)
    incidents.take_focus()
