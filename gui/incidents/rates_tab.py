"""The Rates tab: a mine and period's counts and rates, and where they came from."""

from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QColor, QPixmap, QShowEvent
from PySide6.QtWidgets import QWidget

from core import injury
from core.i18n import phrases
from core.injury import Bar, Figures
from core.reporting import SEGMENTS
from core.study import Study
from gui.home.review import save_review
from gui.incidents.bars import BarList
from gui.incidents.hours_dialog import HoursDialog
from gui.incidents.scope import Chosen, ScopePicker
from gui.kit import theme
from gui.kit.language import shown, tr
from gui.kit.layout import STRETCH, Columns, clear, column, page, row, scrolling
from gui.kit.tasks import Latest
from gui.kit.widgets import Banner, Button, Card, EmptyState, Label, StatTile, choice
from gui.lists.outcome_names import ask_outcome_meanings

_MOST_BARS = 8
_MOST_MONTHS = 24
_TILES = ("deaths", "lost_time", "injuries", "days_lost", "high_potential", "near_misses")
_CARDS = {
    "month": tr("By month"),
    "cause": tr("By cause"),
    "place": tr("By place"),
    "trade": tr("By trade"),
    "shift": tr("By shift"),
}
_OTHER = tr("By")

_Loaded = tuple[Figures, Figures | None, str, list[list[Bar]]]


class RatesTab(QWidget):
    cases = Signal(str, object)
    """Asks for the incidents with these numbers to be listed under this title."""

    def __init__(self, study: Study) -> None:
        super().__init__()
        self._study, self._loading, self._stale = study, Latest(self), True
        self.scope = ScopePicker("12 months")
        self.per = choice([(label, key) for key, label in injury.RATE_BASES.items()], tr("Rates"))
        others = [(label, key) for key, label in injury.BREAKDOWNS.items() if key not in _CARDS]
        self.other = choice(others, tr("Break down by"))
        boxes = (self.per, self.other)
        for changed in (self.scope.changed, *(box.currentIndexChanged for box in boxes)):
            changed.connect(lambda *_: self.reload())
        self.warning = Banner(tone="danger")
        self._list = Button(tr("List them"), self._list_unclassed, "quiet")
        self._explain = Button(tr("Explain…"), partial(ask_outcome_meanings, self, study), "quiet")
        self.warning.add_action(self._list)
        self.warning.add_action(self._explain)
        self._unclassed: list[int] = []
        self.verdict, self.notes = Label(role="heading"), Label(role="muted")
        self.tiles = {name: StatTile(injury.COUNTED[name]) for name in _TILES}
        self.tiles["high_potential"].caption.setText(tr("High potential"))  # On one line.
        self.lists = {by: BarList(title) for by, title in (_CARDS | {"kind": _OTHER}).items()}
        self._cards = [Card(title) for title in (*_CARDS.values(), _OTHER)]
        self._cards[-1].header.insertWidget(1, self.other)
        for card, bars in zip(self._cards, self.lists.values(), strict=True):
            card.body.addWidget(bars)
            card.body.addStretch(1)
            bars.chosen.connect(self._list_cases)
        self._legend = row(spacing=6)
        self._breakdowns = page(self._legend, Columns(*self._cards, min_width=330), spacing=8)
        self._nothing = EmptyState(
            tr("No incidents in this period"),
            tr(
                "Log or import incidents, and enter the hours worked, to see rates and causes here."
            ),
            Button(tr("Show all time"), partial(self.scope.choose_period, "all")),
        )
        self._nothing.hide()
        hours = Button(tr("Hours worked…"), lambda: HoursDialog(self, study).ask())
        self._review = Button(tr("Save the review…"), self._save_review, "primary")
        self._totals = Columns(*self.tiles.values(), min_width=172)
        content = page(
            self.warning,
            column(self.verdict, self.notes, spacing=2),
            self._totals,
            self._breakdowns,
            self._nothing,
            STRETCH,
        )
        top = row(self.scope, self.per, STRETCH, hours, self._review)
        self.setLayout(column(top, scrolling(content), spacing=10))

    def reload(self) -> None:
        self._stale = not self.isVisible()
        if not self._stale:
            work = partial(_load, self._study, self.scope.chosen(), self.other.currentData())
            self._loading.run(lambda _: work(), self._present)

    def showEvent(self, event: QShowEvent) -> None:
        if self._stale:
            self.reload()

    def _present(self, loaded: _Loaded) -> None:
        now, before, verdict, breakdowns = loaded
        per = self.per.currentData()
        self.warning.say(now.warning)
        self._unclassed = now.grave_unclassed
        self._list.setVisible(bool(now.grave_unclassed))
        self._explain.setVisible(now.without_meaning > 0)
        self.verdict.setText(
            tr("{counts}. {verdict}", counts=now.in_words(), verdict=verdict)
            if now.incidents
            else verdict
        )
        notes: list[str] = [*now.notes] if not self.scope.chosen().reference else []
        if now.hours and not now.rate(per=per):
            notes = [
                *notes,
                tr("This rate needs the workers beside the hours, or a roster."),
            ]
        self.notes.setText(phrases(*notes))
        for name, tile in self.tiles.items():
            rate, earlier = now.shown_rate(name, per), before and before.shown_rate(name, per)
            lines = [tr("Rate {rate}", rate=rate)] if rate else []
            if before:
                lines.append(tr("A year before: {count:,.0f}", count=getattr(before, name)))
                lines += [tr("at a rate of {figure}", figure=earlier.figure)] if earlier else []
            more = {"deaths": now.warning, "days_lost": now.still_off}.get(name)
            count = f"{getattr(now, name):,.0f}"
            tile.set(tr("{count} so far", count=count) if more else count, "\n".join(lines))
        for part in (self.verdict, self._totals):
            part.setVisible(bool(now.incidents or now.hours or before))
        self._breakdowns.setVisible(now.incidents > 0)
        self._nothing.setVisible(now.incidents == 0)
        self._review.setEnabled(not self.scope.chosen().reference)
        by_year = any(bar.key and len(bar.key) == 4 for bar in breakdowns[0])
        self._cards[0].title.setText(tr("By year") if by_year else tr("By month"))
        for bar_list, bars in zip(self.lists.values(), breakdowns, strict=True):
            bar_list.present(bars)
        self._draw_legend()

    def _draw_legend(self) -> None:
        clear(self._legend)
        for label, _, ink in SEGMENTS:
            swatch, fill = Label(), QPixmap(12, 12)
            fill.fill(QColor(ink(theme.current())))
            swatch.setPixmap(fill)
            self._legend.addWidget(swatch)
            self._legend.addWidget(Label(f"{shown(label)}  ", "small", wrap=False))
        hint = Label(tr("Click a bar to list its cases. Small differences may be chance."), "small")
        hint.setAlignment(Qt.AlignmentFlag.AlignRight)
        self._legend.addWidget(hint, 1)

    def _list_cases(self, bar: Bar) -> None:
        where = f"{self.scope.mine.currentText()}, {self.scope.period.currentText().lower()}"
        if bar.incidents:
            self.cases.emit(f"{shown(bar.label)}: {shown(bar.in_words())} ({where})", bar.numbers)

    def _list_unclassed(self) -> None:
        self.cases.emit(tr("Grave, with no outcome yet"), self._unclassed)

    def _save_review(self) -> None:
        first, last, mine, _ = self.scope.chosen()
        last = last or injury.this_month()
        save_review(self, self._study, first or injury.add_months(last, -11), last, mine)


def _load(study: Study, chosen: Chosen, other: str) -> _Loaded:
    first, last, mine, reference = chosen
    verdict: str
    if first and last and not reference:
        now, before, verdict, _ = injury.against_last_year(study, first, last, mine)
    else:
        now = injury.incident_figures(study, first, last, mine, reference=reference)
        before, verdict = None, tr("These rows only teach the model.") if reference else ""

    def breakdown(by: str, most: int | None = None) -> list[Bar]:
        return injury.breakdown(study, by, first, last, mine, most=most, reference=reference)

    short = first and last and injury.add_months(first, _MOST_MONTHS) > last
    over_time = breakdown("month" if short else "year")
    groups = [breakdown(by, most=_MOST_BARS) for by in [*_CARDS, other][1:]]
    return (
        now,
        before if before and (before.incidents or before.hours) else None,
        verdict,
        [over_time, *groups],
    )
