"""Dates and times. Whether the day or the month comes first is decided for a whole column."""

from __future__ import annotations

import re
from collections.abc import Iterable
from datetime import date, datetime, timedelta
from functools import lru_cache
from statistics import fmean
from unicodedata import normalize

from core.tables.errors import AmbiguousDates
from core.tables.parse.cells import BadValue, ByColumn, DateCell, Parser

_MONTHS = (
    "january february march april may june july august september october november december".split()  # noqa: SIM905
)
_HINDI_MONTHS = "जनवरी फरवरी मार्च अप्रैल मई जून जुलाई अगस्त सितंबर अक्टूबर नवंबर दिसंबर".split()  # noqa: SIM905
_IN_HINDI = re.compile("|".join(_HINDI_MONTHS))
_EXCEL_EPOCH = datetime(1899, 12, 30)
# 1927 to 2119. Smaller numbers are more likely a bare year or a value from another column.
_SERIALS = range(10_000, 80_000)
_YEARS = range(1900, 2120)
# Two-digit years as Excel reads them since 2019: 49 is 2049, 50 is 1950.
_CENTURY_TURN = 50
_FEWEST_SWAPPED = 4
_SLACK_DAYS = 10
_UNKNOWN_TIMES = range(9990, 10_000)
_PARTS_OF_DAY = {
    **dict.fromkeys(("morning", "midnight", "सुबह"), range(0)),
    **dict.fromkeys(("noon", "afternoon", "दोपहर"), (12, *range(1, 7))),
    **dict.fromkeys(("evening", "eve", "शाम"), range(1, 12)),
    **dict.fromkeys(("night", "रात"), range(6, 12)),
}
"""The hours that are after noon when each word goes with them."""
_MSHA_TIMES = ("ACCIDENT_TIME", "SHIFT_BEGIN_TIME")
_MINUTES_A_DAY = 24 * 60

_CLOCK = r"(?P<hour>\d\d?)[:.,](?P<minute>\d\d)([:.](?P<second>\d\d)([.,]\d+)?)?"
_HALF_DAY = r"\s*(?P<half>[ap])\.?m\.?"
_ZONE = r"\s*(z|(gmt|utc)?\s*[+-]\d\d?(:?\d\d)?|[a-z]{3,4})"
_TIME_ZONE = _ZONE.replace("[a-z]{3,4}", "utc|gmt|[a-z][sd]t")
_WEEKDAY = r"((mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,?\s+)?"
_PART = r"\d{1,4}|[a-z]{3,9}"
_GAP = r"(st|nd|rd|th)?[-/.,\s]{1,3}"
_DATE = re.compile(
    rf"{_WEEKDAY}(?P<first>{_PART}){_GAP}(?P<middle>{_PART}){_GAP}(?P<last>\d{{1,4}})\.?"
    rf"((t|,?\s+(at\s+)?){_CLOCK}({_HALF_DAY})?({_ZONE})?)?"
    r"(,?\s*\([^()]{,30}\)|,?\s+(at )?(\d{3,4} ?)?hrs?\.?|,?\s+\w+ shift)?"  # Or the hour in words.
)
_TIME = re.compile(rf"(\d{{4}}-\d\d-\d\d[t ])?{_CLOCK}({_HALF_DAY})?({_TIME_ZONE})?")
_STATED_ORDER = re.compile(r"(?i)\b(dd?[-/.]mm?|mm?[-/.]dd?)[-/.]y")
_HOUR = re.compile(rf"(?P<hour>\d\d?){_HALF_DAY}")


class Dates:
    """The `parse` of a column of dates. Times stay as written: a zone is not applied."""

    def __call__(self, cell: str) -> date:
        """One cell by itself, day first if that is open."""
        return self.parser([cell], "", day_first=True)(cell)

    def parser(self, cells: Iterable[str], header: str, day_first: bool | None) -> Parser:
        """The parser for these cells. `day_first` counts only where they leave the order open."""
        cells = list(cells)
        order = bool(date_order(cells, header, day_first))
        swapped = _swapped(cells, order)

        def parse(cell: str) -> date:
            moment = _attempt(cell, order) or _moment(cell, order)  # The second says why not.
            if cell in swapped:
                raise BadValue(
                    f"is {moment.day} {_MONTHS[moment.month - 1].title()}, but a spreadsheet seems "
                    "to have swapped day and month in this column. If so, type it again. If it "
                    "is right, type again the later dates, which the spreadsheet holds as text"
                )
            return moment.date()

        return parse


class Times(ByColumn):
    """The `parse` of a column of times of day, which gives minutes after midnight."""

    def __call__(self, cell: str) -> int | None:
        return clock_time(cell)

    def parser(self, cells: Iterable[str], header: str) -> Parser:
        """A bare 9 is 00:09 under MSHA's header, unclear among times like 1430, and else 09:00."""
        cells = list(cells)
        is_mshas = header.upper() in _MSHA_TIMES
        military = any(re.fullmatch(r"\d{3,4}(\.0)?", cell) for cell in cells)
        # Beside 10.45, 14.3 is 14.30 whose zero a spreadsheet dropped. Beside 10.75 it is no time.
        minutes = [found[1] for cell in cells if (found := re.fullmatch(r"\d\d?[.,](\d\d)", cell))]
        dotted = bool(minutes) and max(minutes) < "60"

        def parse(cell: str) -> int | None:
            if not is_mshas and (hour := re.fullmatch(r"(\d\d?)([.,]0)?", cell)):
                if military and 0 < int(hour[1]) <= 24:
                    raise BadValue("may be an hour, or minutes after midnight")
                if military:
                    return clock_time(cell)
                return clock_time(f"{hour[1]}:00")
            if minutes and not dotted and re.fullmatch(r"\d\d?[.,]\d\d?", cell):
                raise BadValue("may be hours and minutes, or hours with a fraction")
            return clock_time(
                f"{cell}0" if dotted and re.fullmatch(r"\d\d?[.,][1-5]", cell) else cell
            )

        return parse


DATE, TIME = Dates(), Times()


def clock_time(cell: str) -> int | None:
    """Minutes after midnight, from 9:45 pm or from MSHA's 2145, where 9999 means unknown."""
    written = re.sub(r"^((at|about|around|approx\.?) )+", "", cell.lower())
    written = re.sub(r"^(\d\d?)-(\d\d)(?=\s*[ap]\.?m)", r"\1:\2", written)
    written, has_unit = re.subn(r"\s*(hrs?|hours|h|बजे)\.?$", "", written)
    if part := next((word for word in written.split() if word in _PARTS_OF_DAY), None):
        written = written.replace(part, "").strip()
        hour = int(first[0]) if (first := re.match(r"\d\d?", written)) else 0
        if 0 < hour <= 12:
            written += " pm" if hour in _PARTS_OF_DAY[part] else " am"
    elif has_unit and re.fullmatch(r"\d\d?", written):
        written += ":00"
    if military := re.fullmatch(r"(\d{1,4})([.,]0)?", written):
        if int(military[1]) in _UNKNOWN_TIMES:
            return None
        hour, minute = divmod(int(military[1]), 100)
    elif re.fullmatch(r"0[.,]\d{3,}", written):
        # A spreadsheet's time that lost its format is a fraction of the day.
        hour, minute = divmod(round(float(written.replace(",", ".")) * _MINUTES_A_DAY), 60)
    elif clock := _TIME.fullmatch(written) or _HOUR.fullmatch(written):
        hour, minute = _hour(clock), int(clock.groupdict().get("minute", 0))
    else:
        raise BadValue("is not a time of day")
    if minute > 59 or hour * 60 + minute > _MINUTES_A_DAY:
        raise BadValue("is not a time of day")
    return (hour * 60 + minute) % _MINUTES_A_DAY


def date_order(cells: Iterable[str], header: str, day_first: bool | None) -> bool | None:
    """Whether the column has the day first, by its dates, the user or its header; None if moot."""
    examples: dict[str, str] = {}
    for cell in cells:
        written = _DATE.fullmatch(cell.lower())
        if written is None or not _depends_on_order(written):
            continue
        as_day_first, as_month_first = _attempt(cell, True), _attempt(cell, False)
        if as_day_first != as_month_first:
            shows = "day" if not as_month_first else "month" if not as_day_first else "neither"
            examples.setdefault(shows, cell)
    if ("day" in examples) != ("month" in examples):
        return "day" in examples
    if not examples:
        return None
    if day_first is not None:
        return day_first
    if "day" not in examples and (stated := _STATED_ORDER.search(header)):
        return stated[0][0] in "dD"
    if "day" in examples:
        found = f"has both {examples['day']} (day first) and {examples['month']} (month first)"
    else:
        found = f"has dates such as {examples['neither']}, which may be day first or month first"
    raise AmbiguousDates(
        f"The column “{header}” {found}. Say which comes first (on the command line, "
        "--dates day-first or --dates month-first), or write the dates as 2024-12-31."
    )


def _swapped(cells: Iterable[str], day_first: bool) -> set[str]:
    """The dates that a spreadsheet set to the other order has misread.

    It converts all that it can, those up to the 12th, and leaves just the later ones as text.
    """
    converted: dict[str, date] = {}
    as_text: list[date] = []
    for cell in cells:
        if isinstance(cell, DateCell) or _is_serial(cell):
            if moment := _attempt(cell, day_first):
                if moment.day > 12:
                    return set()
                converted[cell] = moment.date()
        elif (written := _DATE.fullmatch(cell.lower())) and _depends_on_order(written):
            if max(int(written["first"]), int(written["middle"])) <= 12:
                return set()
            if moment := _attempt(cell, day_first):
                as_text.append(moment.date())
    doubtful = {day for day in converted.values() if day.day != day.month}
    if not as_text or len(doubtful) < _FEWEST_SWAPPED:
        return set()
    # Good dates can be split like that too, but then a swap takes them away from the others.
    turned = [day.replace(month=day.day, day=day.month) for day in doubtful]
    if _days_outside(turned, as_text) > _days_outside(doubtful, as_text) + _SLACK_DAYS:
        return set()
    return {cell for cell, day in converted.items() if day in doubtful}


def _days_outside(days: Iterable[date], period: list[date]) -> float:
    first, last = min(period), max(period)
    return fmean(max((first - day).days, (day - last).days, 0) for day in days)


def _is_serial(cell: str) -> bool:
    return bool(re.fullmatch(r"\d{5}([.,]\d+)?", cell)) and int(cell[:5]) in _SERIALS


def _depends_on_order(written: re.Match[str]) -> bool:
    return written["first"].isdigit() and written["middle"].isdigit() and len(written["first"]) < 3


@lru_cache(2**15)  # A column's cells are tried for their order, then for a swap.
def _attempt(cell: str, day_first: bool) -> datetime | None:
    try:
        return _moment(cell, day_first)
    except BadValue:
        return None


def with_english_months(cell: str) -> str:
    if cell.isascii():
        return cell
    cell = normalize("NFD", cell).replace("\u093c", "").replace("म्ब", "ंब")  # फ़रवरी, नवम्बर
    return _IN_HINDI.sub(lambda month: _MONTHS[_HINDI_MONTHS.index(month[0])], cell)


def _moment(cell: str, day_first: bool) -> datetime:
    if _is_serial(cell):
        return _EXCEL_EPOCH + timedelta(seconds=round(float(cell.replace(",", ".")) * 86_400))
    cell = with_english_months(cell)
    written = _DATE.fullmatch(re.sub(r"^(\d{4})(\d\d)(\d\d)(?=$|t)", r"\1-\2-\3", cell.lower()))
    if written is None:
        raise BadValue("is not a date")
    try:
        day = _day(written, day_first)
        clock = (_hour(written), int(written["minute"] or 0), int(written["second"] or 0))
        return datetime(day.year, day.month, day.day, *clock)
    except ValueError:
        order = "day first" if day_first else "month first"
        hint = f" (this column is read {order})" if _depends_on_order(written) else ""
        raise BadValue(f"is not a date{hint}") from None


def _day(written: re.Match[str], day_first: bool) -> date:
    first, middle, last = written["first"], written["middle"], written["last"]
    if first.isdigit() and len(first) > 2:
        year, month, day = first, middle, last
    elif not middle.isdigit() or (first.isdigit() and day_first):
        day, month, year = first, middle, last
    else:
        month, day, year = first, middle, last
    full_year = int(year)
    if len(year) == 2:
        full_year += 2000 if full_year < _CENTURY_TURN else 1900
    if full_year not in _YEARS:
        raise ValueError(year)
    return date(full_year, _month(month), int(day))


@lru_cache(256)
def _month(written: str) -> int:
    for number, name in enumerate(_MONTHS, start=1):
        if name.startswith(written):
            return number
    return int(written)


def _hour(written: re.Match[str]) -> int:
    hour = int(written["hour"] or 0)
    if written["half"] and hour <= 12:
        return hour % 12 + (12 if written["half"] == "p" else 0)
    return hour
