"""The two-page review for the safety committee, which names no injured person.

Its bars are drawn as shapes, so that their labels are set like all text, in any of the languages.
"""

from collections.abc import Sequence
from datetime import date
from typing import Any, NamedTuple, cast

from core.i18n import Message, phrases, translate
from core.injury.figures.counts import BREAKDOWNS, Bar
from core.injury.figures.rates import COUNTED, RATE_BASES, Figures
from core.injury.register.fields import ALERTS, format_value
from core.injury.register.incidents import Stage
from core.injury.text.alerts import HAZARDS
from core.reporting.charts.injury_charts import SEGMENTS
from core.reporting.contents import MOST_BARS, ReviewContents
from core.reporting.palette import PRINT, blend, channels
from core.reporting.pdf.document import Document
from core.review.actions import Action
from core.review.effects import CAUTION, UNMEASURED, Evaluation
from core.review.periodic import PeriodReview

_GAP, _LINE = 8, 5.2
_FOOT = 18
_HEADING_MM, _HEADER_MM, _MORE_MM, _CAUTION_MM = 13, _LINE + 1, 7, 11
_CAUSES = ("cause_found", "classification", "accident_type")
_ACTION_WIDTHS = (0.05, 0.61, 0.22, 0.12)
_GRAVE_WIDTHS = (0.06, 0.105, 0.15, 0.265, 0.21, 0.21)
_GRAVE_HEADERS = ["#", *map(Message, ("Date", "Mine", "Alert", "Outcome", "Cause"))]
_OVER_TIME = {"month": Message("Incidents by month"), "year": Message("Incidents by year")}


class _Row(NamedTuple):
    action: Action
    who: str
    day: date | None
    note: str = ""


def review_pdf(contents: ReviewContents, language: str) -> bytes:
    review, pages = contents.review, _Pages(contents.study_name, contents.simulated, language)
    pages.title_block(pages.say(Message("Safety review")), pages.fitted(review.scope, pages.epw))
    pages.summary(review)
    pages.figures(review.figures.now, review.figures.before)
    pages.grave_events(contents.gravest, contents.grave_count)
    if len(contents.over_time) > 1:
        pages.over_time(_OVER_TIME[contents.step], contents.over_time)
    breakdowns = list(contents.breakdowns.items())
    for start in range(0, len(breakdowns), 2):
        pages.side_by_side(dict(breakdowns[start : start + 2]))
    if review.figures.now.incidents:
        pages.legend()
    if pages.page == 1:
        pages.add_page()
    pages.actions(contents)
    return bytes(pages.output())


class _Pages(Document):
    """Whatever could run long is cut to fit, so that there are always two."""

    def __init__(self, study_name: str, simulated: bool, language: str) -> None:
        self._language, self._simulated = language, simulated
        footer = f"MineRisk  ·  {study_name[:70]}  ·  {date.today()}"
        super().__init__(self.say(Message("Safety review")), footer)
        self.set_auto_page_break(False)

    def header(self) -> None:
        if self._simulated:
            self.set_y(7)
            self.use(8.5, bold=True, colour=PRINT.warning)
            mark = Message("Simulated data. Nothing here describes real workers or a real mine.")
            self.cell(0, 5, self.say(mark), align="R")
            self.set_xy(self.l_margin, self.t_margin)

    def say(self, text: str) -> str:
        return str(translate(text, self._language))

    def fitted(self, text: str, width: float) -> str:
        """Cut to this width in the present type."""
        text = " ".join(self.say(text).split())[:400]
        while len(text) > 1 and self.get_string_width(text) > width:
            text = text[: min(len(text) - 2, len(text) * 9 // 10)].rstrip() + "…"
        return text

    def line_of(
        self, cells: Sequence[str], widths: Sequence[float], align: str, ruled: bool = True
    ) -> None:
        """A row of a table. `align` has L or R for each cell."""
        for text, width, side in zip(cells, widths, align, strict=True):
            shown = self.fitted(text, width * self.epw - 2)
            self.cell(width * self.epw, _LINE + 1, shown, border="B" if ruled else 0, align=side)
        self.ln()

    def summary(self, review: PeriodReview) -> None:
        tint = (
            PRINT.danger
            if review.figures.now.deaths or review.figures.now.warning
            else PRINT.accent
        )
        self.set_fill_color(*channels(blend(PRINT.surface, tint, 0.09)))
        parts = (review.headline, 13, (4, 5, 1)), (review.figures.verdict, 10, (0, 5, 4))
        for text, size, padding in parts:
            self.use(size, bold=size > 10)
            self.multi_cell(
                0, size / 2, self.say(text), align="L", fill=True, padding=padding, new_x="LMARGIN"
            )
        self.ln(5)

    def figures(self, now: Figures, before: Figures) -> None:
        bases = [base for base in RATE_BASES if now.shown_rate(per=base)]
        earlier = before.incidents or before.hours
        rows = [
            [
                label,
                *(f"{getattr(each, name):,.0f}" for each in (now, before)),
                _rate(now, name),
                _rate(before, name),
            ]
            for name, label in COUNTED.items()
        ]
        hours = [f"{each.hours:,.0f}" if each.hours else "–" for each in (now, before)]
        rows.append([Message("Hours worked"), *hours, "", ""])
        widths, this, last = (
            (0.28, 0.13, 0.15, 0.22, 0.22),
            Message("This period"),
            Message("A year earlier"),
        )
        self.use(8.5, colour=PRINT.muted)
        spans = ["", Message("Counts"), Message("Per million hours (likely range)")]
        self.line_of(spans, (0.28, 0.28, 0.44), "LRR", ruled=False)
        self.use(9, bold=True)
        self.line_of(["", this, last, this, last], widths, "LRRRR")
        for row in rows:
            self.use(9.5, bold=row is rows[0] and now.deaths > 0)
            row[2] = row[2] if earlier else "–"
            self.line_of(row, widths, "LRRRR")
        self.ln(3)
        others = [
            Message(
                "Lost-time injuries {base}: {rate}.",
                base=RATE_BASES[base],
                rate=_rate(now, "lost_time", base),
            )
            for base in bases[1:]
        ]
        included = Message("Injuries and lost-time injuries include deaths.")
        self.paragraph(" ".join(map(self.say, [included, *others, *now.notes])), 9, muted=True)

    def keep_together(self, height_mm: float) -> None:
        """The layout chooses its own one break."""

    def grave_events(self, gravest: dict[int, dict[str, Any]], count: int) -> None:
        """They get the room that the months' bars leave."""
        room = min(len(gravest), int((self.h - _FOOT - self.y - 96) / (_LINE + 1)))
        if room < 1:
            return
        title = Message("Grave and high-potential incidents: {count}", count=count)
        self.heading(self.say(title))
        self.use(9, bold=True)
        self.line_of(_GRAVE_HEADERS, _GRAVE_WIDTHS, "LLLLLL")
        self.use(8.5)
        for number, incident in list(gravest.items())[:room]:
            given = [name for name in _CAUSES if name not in (incident["suggested"] or "")]
            causes = (format_value(name, incident[name]) for name in given if incident[name])
            outcome = format_value("outcome", incident["outcome"]) or Stage.AWAITING.label
            cells = [
                f"#{number}",
                incident["date"],
                incident["mine"] or "",
                phrases(
                    ALERTS[incident["alert"]], HAZARDS.get(incident["hazard"], ""), separator=": "
                ),
                outcome,
                next(causes, ""),
            ]
            self.line_of(cells, _GRAVE_WIDTHS, "LLLLLL")
        if (left := count - room) > 0:
            self.use(8.5, colour=PRINT.muted)
            self.cell(0, 5, self.say(Message("{count} more: see the register.", count=left)))
        self.ln(4)

    def over_time(self, title: str, bars: list[Bar], height: float = 30) -> None:
        self.heading(self.say(title))
        base, width = self.y + height + 5, self.epw / len(bars)
        scale = height / max(1, *(bar.incidents for bar in bars))
        for place, bar in enumerate(bars):
            left, top = self.l_margin + place * width, base
            for count, colour in _stack(bar):
                top -= max(count * scale, 0.6)
                self._box(left + width * 0.18, top, width * 0.64, max(count * scale, 0.6), colour)
            self.use(8)
            self.set_xy(left, top - 4.5)
            self.cell(width, 4, f"{bar.incidents:,}", align="C")
            self.use(7.5 if len(bars) <= 12 else 6, colour=PRINT.muted)
            for line, word in enumerate(self.say(bar.label).rsplit(" ", 1)):
                self.set_xy(left, base + 1 + 3.5 * line)
                self.cell(width, 3.5, word, align="C")
        self.line(self.l_margin, base, self.l_margin + self.epw, base)
        self.set_xy(self.l_margin, base + 11)
        self.legend()
        note = Message("Small counts go up and down by chance. A run of bars is not a trend.")
        self.paragraph(self.say(note), 9, muted=True)

    def side_by_side(self, panels: dict[str, list[Bar]]) -> None:
        rows = min(max(map(len, panels.values())), MOST_BARS + 1)
        if self.y + 14 + rows * _LINE > self.h - _FOOT:
            self.add_page()
        top, bottom, width = self.y, self.y, (self.epw - _GAP) / 2
        for place, (by, bars) in enumerate(panels.items()):
            left = self.l_margin + place * (width + _GAP)
            self.set_xy(left, top)
            self.use(11, bold=True, colour=PRINT.accent)
            self.cell(width, 7, self.say(BREAKDOWNS[by]), new_x="LEFT", new_y="NEXT")
            self.use(8.5)
            if len(bars) > MOST_BARS + 1:  # So many have a death.
                rest = Bar(label=Message("All others"))
                rest.add([group for bar in bars[MOST_BARS:] for group in bar.groups])
                bars = [*bars[:MOST_BARS], rest]
            scale = (width * 0.38 - 10) / max(bar.incidents for bar in bars)
            for bar in bars:
                self.set_x(left)
                self.cell(width * 0.62, _LINE, self.fitted(bar.label, width * 0.62 - 2))
                for count, colour in _stack(bar):
                    self._box(self.x, self.y + 1, max(count * scale, 0.6), _LINE - 2, colour)
                    self.x += max(count * scale, 0.6)
                self.cell(9, _LINE, f" {bar.incidents:,}", new_y="NEXT")
            bottom = max(bottom, self.y)
        self.set_xy(self.l_margin, bottom + 2)

    def legend(self) -> None:
        self.use(8, colour=PRINT.muted)
        for label, _, colour in SEGMENTS:
            self._box(self.x, self.y + 1, 2.6, 2.6, colour(PRINT))
            self.x += 4
            self.cell(self.get_string_width(self.say(label)) + 6, 4.6, self.say(label))
        self.ln(7)

    def actions(self, contents: ReviewContents) -> None:
        """Those to come, those taken and those overdue, which share the room that is left."""
        review, found = contents.review, contents.effects
        coming = sorted(contents.coming, key=lambda action: action.due)
        overdue, coming_rows = (
            [_Row(a, a.owner, a.due) for a in actions] for actions in (review.overdue, coming)
        )
        taken = [
            _Row(a, a.group, a.closed, self._result(a, found.get(a.number)))
            for a in sorted(review.taken, key=lambda action: bool(action.kind))
        ]
        cautions = any(each.caution for each in found.values())
        lists = [overdue, taken, coming_rows]
        room = self.h - _FOOT - self.y - _CAUTION_MM * cautions
        room -= sum(_HEADING_MM + _HEADER_MM * bool(rows) for rows in lists)
        for lines in (3.7, 1.7):  # Texts are cut shorter only to show more of them.
            if (counts := self._fitting(lists, lines, room)) == list(map(len, lists)):
                break

        due = Message("Owner"), Message("Due")
        if counts[2]:
            self.heading(self.say(Message("Actions still to come: {count}", count=len(coming))))
            self._list(coming_rows, counts[2], due, lines)
        self.heading(self.say(Message("Actions taken: {count}", count=len(taken))))
        self._list(taken, counts[1], (Message("For"), Message("Done on")), lines)
        if cautions:
            self.paragraph(self.say(CAUTION), 8, muted=True)
        self.heading(self.say(Message("Actions overdue today: {count}", count=len(overdue))))
        self._list(overdue, counts[0], due, lines)

    def _result(self, action: Action, found: Evaluation | None) -> str:
        self.use(9)
        details = [action.result and f"{self.fitted(action.result, 150).rstrip('.')}."]
        if action.attended is not None:
            details.append(Message("Attended: {count}.", count=action.attended))
        if found and found.verdict != UNMEASURED:
            details.append(Message("Did it work? {verdict}", verdict=found.headline))
        return " ".join(map(self.say, details)).strip()

    def _fitting(self, lists: list[list[_Row]], lines: float, room: float) -> list[int]:
        """How many rows of each list fit, if the lists take turns.

        The last row of a list saves the line that would count the rest.
        """
        counts = [0] * len(lists)
        room -= _MORE_MM * sum(map(bool, lists))
        for turn in range(max(map(len, lists))):
            for place, rows in enumerate(lists):
                if counts[place] == turn < len(rows):
                    height = self._row(rows[turn], lines, dry_run=True)
                    if (height := height - _MORE_MM * (turn + 1 == len(rows))) <= room:
                        counts[place], room = turn + 1, room - height
        return counts

    def _list(self, rows: list[_Row], count: int, headers: Sequence[str], lines: float) -> None:
        if rows:
            self.use(9, bold=True)
            self.line_of(["#", Message("Action"), *headers], _ACTION_WIDTHS, "LLLR")
        for row in rows[:count]:
            self._row(row, lines)
        if left := len(rows) - count:
            more = Message("{count} more are listed in MineRisk, under Actions.", count=left)
            self.paragraph(self.say(more), 8.5, muted=True)
        self.ln(2)

    def _row(self, row: _Row, lines: float, dry_run: bool = False) -> float:
        """Returns its height. Its texts are cut at about so many `lines`."""
        indent, width = (share * self.epw for share in _ACTION_WIDTHS[:2])
        top, height = self.y, 0.9
        self.use(9)
        if not dry_run:
            cells = [str(row.action.number), "", row.who, str(row.day)]
            self.line_of(cells, _ACTION_WIDTHS, "LLLR", ruled=False)
        for text, room in ((row.action.wording, width - 2), (row.note, self.epw - indent)):
            if text:
                self.set_xy(self.l_margin + indent, top + height)
                text = self.fitted(text, lines * room)
                taken = self.multi_cell(
                    room, 4.4, text, align="L", dry_run=dry_run, output="HEIGHT"
                )
                height += cast(float, taken)
            self.use(8.5, colour=PRINT.muted)
        height += 0.9
        self.set_y(top if dry_run else top + height)
        if not dry_run:
            self.line(self.l_margin, self.y, self.l_margin + self.epw, self.y)
        return height

    def _box(self, left: float, top: float, width: float, height: float, colour: str) -> None:
        self.set_fill_color(*channels(colour))
        self.rect(left, top, width, height, "F")


def _stack(bar: Bar) -> list[tuple[int, str]]:
    """The bar's parts, the gravest first."""
    return [(count(bar), colour(PRINT)) for _, count, colour in SEGMENTS if count(bar)]


def _rate(figures: Figures, count: str, base: str = "million_hours") -> str:
    if not (rate := figures.shown_rate(count, base)):
        return "–"
    if rate.low is None:
        return f"{rate.value:,.1f}"
    return f"{rate.value:,.2f} ({rate.low:,.2f}–{rate.high:,.2f})"
