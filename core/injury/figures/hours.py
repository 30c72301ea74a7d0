"""Hours worked by mine and month, which turn counts into rates."""

import re
from collections.abc import Mapping
from contextlib import suppress
from datetime import date, datetime, timedelta
from pathlib import Path
from statistics import median
from typing import Any, NamedTuple

from core.errors import MineRiskError
from core.i18n import Message
from core.injury.register.fields import FIELDS
from core.injury.register.file_columns import field_parser
from core.injury.store import count_rows
from core.progress import SILENT, Progress
from core.study.study import Study
from core.survey.exchange.intake import importing, read_for
from core.survey.mines import listed_mine
from core.tables.errors import TableError
from core.tables.parse import cells
from core.tables.parse.columns import Column
from core.tables.parse.dates import with_english_months
from core.tables.read.matching import Matching
from core.tables.read.receipt import Receipt
from core.tables.read.table import Table
from core.text import listed

HOURS_A_SHIFT = 8
MOST_HOURS = 100_000_000

_FORMATS = (
    *("%Y %m", "%m %Y", "%b %Y", "%B %Y", "%b %y", "%B %y", "%Y %b", "%Y %B", "%Y %m %d"),
    *("%d %b %Y", "%d %B %Y", "%d %b %y", "%b %d %Y", "%B %d %Y"),
    *("%d %m %Y", "%m %d %Y", "%d %m %y", "%m %d %y"),
)
_EXCEL_EPOCH = datetime(1899, 12, 30)
_MONTH_NAMES = (
    *(Message("Jan"), Message("Feb"), Message("Mar"), Message("Apr"), Message("May")),
    *(Message("Jun"), Message("Jul"), Message("Aug"), Message("Sep"), Message("Oct")),
    *(Message("Nov"), Message("Dec")),
)
_MINE = field_parser(FIELDS["mine"])
_UNUSUAL = 4
"""Times more or fewer hours than usual. Manshifts taken for hours are out by 8."""
_YEARS = range(1900, 2120)


class Hours(NamedTuple):
    mine: str
    """Empty for all of the study's mines together."""
    month: str
    hours: float
    workers: float | None = None


def parse_month(cell: str) -> str:
    """`2026-04`, from a month as people write it, or the date that a spreadsheet makes of it."""
    cell = with_english_months(cell)
    words = " ".join(re.findall(r"\d+|[^\W\d]+", re.sub(r"[ T]\d+:\d\d.*", "", cell)))
    words = re.sub(r"^(\d{4})(\d\d)$", r"\1 \2", words)
    words = re.sub(r"(?i)\bsept\b", "sep", words)
    readings = [_EXCEL_EPOCH + timedelta(int(cell))] if re.fullmatch(r"[34]\d{4}", cell) else []
    for form in _FORMATS:
        with suppress(ValueError):
            readings.append(datetime.strptime(words, form))
    readings = [day for day in readings if day.year in _YEARS]
    months = {f"{day:%Y-%m}" for day in [d for d in readings if d.day == 1] or readings}
    if len(months) != 1:
        raise cells.BadValue("is not a month. Write it as 2026-04")
    return months.pop()


def month_name(month: str) -> Message:
    return Message("{month} {year}", month=_MONTH_NAMES[int(month[5:]) - 1], year=month[:4])


def add_months(month: str, count: int) -> str:
    year, index = divmod(int(month[:4]) * 12 + int(month[5:7]) - 1 + count, 12)
    return f"{year:04d}-{index + 1:02d}"


def months_between(first: str, last: str) -> list[str]:
    """Both ends included."""
    count = (int(last[:4]) - int(first[:4])) * 12 + int(last[5:]) - int(first[5:]) + 1
    return [add_months(first, step) for step in range(count)]


def this_month() -> str:
    return f"{date.today():%Y-%m}"


def _amount(most: int) -> cells.Parser:
    """Nobody counts thousandths of an hour, so the mark in 25,000 or 25.000 groups thousands."""
    number = cells.number(0, most)
    return lambda cell: number(re.sub(r"^([1-9]\d{0,2})[.,](\d{3})$", r"\1\2", cell))


def _month_or_its_name(cell: str) -> str:
    """`-04` for a bare "April", which the column of years may yet complete."""
    return parse_month(f"{cell} 2000")[4:] if cell.isalpha() else parse_month(cell)


def _complete(table: Table) -> None:
    """Give bare months their year."""
    months = table.values["month"]
    for position, (month, year) in enumerate(zip(months, table.values["year"], strict=True)):
        if month and month[0] == "-":
            months[position] = f"{year}{month}"
            if not re.fullmatch(r"(19|20)\d\d", year or ""):
                cause = "it has no calendar year. Write it as 2026-04"
                table.reject(table.row_at(position), cause, "month")
    if table:
        _refuse_part(table)


def _refuse_part(table: Table) -> None:
    """The first of "Manshifts: underground, surface" would pass for all of them."""
    header = table.block_at(0).header
    for at, name in header.fields.items():
        whole, *parts = header.parts[at] or [""]
        beside = at + 1 < len(header.parts) and header.parts[at + 1] and at + 1 not in header.fields
        is_split = parts and beside and header.lines[0].text(at + 1) in ("", whole)
        is_whole = re.search("(?i)total|कुल|hour|shift", "".join(parts))
        said = header.names[at] in table.matching.columns
        if name in ("hours", "manshifts") and is_split and not (is_whole or said):
            raise TableError(
                f"“{whole}” is split over several columns. Add one headed Total, or match the one "
                "that holds all of it by hand."
            )


HOURS_COLUMNS = [
    Column("mine", "Mine", ("Mine name", "Name of mine", "Colliery", "MINE_ID", "खदान"), _MINE),
    Column(
        "month",
        "Month",
        ("Period", "Month and year", "Date", "महीना"),
        _month_or_its_name,
        required=True,
        then=_complete,
    ),
    Column("year", "Year", ("साल", "वर्ष"), repeats=True),
    Column(
        "hours",
        "Hours",
        ("Hours worked", "Man-hours", "Man-hours worked", "Total hours", "Employee hours"),
        _amount(MOST_HOURS),
        one_of="hours or manshifts",
    ),
    Column(
        "manshifts",
        "Manshifts",
        ("Manshifts worked", "Manshift", "Total manshifts", "Shifts worked"),
        _amount(MOST_HOURS // HOURS_A_SHIFT),
        one_of="hours or manshifts",
    ),
    Column(
        "workers",
        "Workers",
        ("Employees", "Manpower", "Average daily employment", "Persons employed", "Head count"),
        _amount(MOST_HOURS),
    ),
]


def all_hours(study: Study) -> list[Hours]:
    return [Hours(**row) for row in count_rows.read_hours(study)]


def set_hours(study: Study, mine: str, month: str, typed: Mapping[str, str]) -> None:
    """Enter a month's `hours` or `manshifts`, and `workers`, as typed. Blank takes it out."""
    study.require_office()
    values = _parsed(typed)
    hours, workers = _worked(values), values["workers"]
    with study.transaction():
        mine = listed_mine(study, mine)
        if hours is None:
            count_rows.remove_hours(study, mine, month)
        else:
            count_rows.put_hours(study, [Hours(mine, month, hours, workers)])
        study.log("Entered hours", f"{mine} {month}: {hours}".strip())


def doubt_about_hours(study: Study, mine: str, month: str, typed: Mapping[str, str]) -> str:
    """What to ask about before `set_hours`; empty if nothing."""
    new, name = _worked(_parsed(typed)) or 0, month_name(month)
    known = {h.month: h.hours for h in all_hours(study) if h.mine.casefold() == mine.casefold()}
    if (old := known.get(month, new)) != new:
        return Message(
            "{month} already has {old:,.0f} hours, which {new:,.0f} would replace.",
            month=name,
            old=old,
            new=new,
        )
    if month >= this_month():
        return Message(
            "{month} has not ended. A whole month's hours would make its rates too low.", month=name
        )
    usual = median(known.values() or [new])
    if not usual / _UNUSUAL <= new <= usual * _UNUSUAL:
        return Message(
            "That is {new:,.0f} hours, where a usual month has {usual:,.0f}. Check whether it is "
            "hours or manshifts.",
            new=new,
            usual=usual,
        )
    return ""


def import_hours(
    study: Study, path: Path, matching: Matching | None = None, progress: Progress = SILENT
) -> Receipt:
    """Add a file's months, and correct those that the study has."""
    study.require_office()
    table = read_for(study, path, HOURS_COLUMNS, matching, progress)
    with importing(study, "hours", table) as entry:
        stored = {(each.mine.casefold(), each.month): each for each in all_hours(study)}
        has_mines = any(table.values["mine"])
        found: dict[tuple[str, str], Hours] = {}
        for row in table.rows():
            month, hours = row.values["month"], _worked(row.values)
            mine = row.values["mine"] or ""
            if not month:
                table.reject(row, "the month is missing", "month")
            elif hours is None:
                table.reject(row, "it has neither hours nor manshifts")
            elif not mine and has_mines:
                table.reject(row, "the mine is missing", "mine")
            else:
                key = mine.casefold(), month
                known = stored[key].workers if key in stored else None
                workers = row.values["workers"] or known
                new = Hours(mine, month, hours, workers)
                if found.setdefault(key, new)[2:] != new[2:]:
                    table.reject(row, "an earlier row has other hours for this mine and month")
        changed = [
            new for key, new in found.items() if key not in stored or stored[key][2:] != new[2:]
        ]
        count_rows.put_hours(study, changed)
        entry.repeated["hours"] = [stored[key][:2] for key in found.keys() & stored.keys()]
        added = len(found.keys() - stored.keys())
        skipped = len(table) - len(table.rejected) - len(changed)
        replaced = [
            f"{old.mine} {old.month} from {old.hours:,.0f} to {new.hours:,.0f}".strip()
            for key, new in found.items()
            if (old := stored.get(key)) and old.hours != new.hours
        ]
        notes = [f"Hours changed: {listed(replaced)}."] if replaced else []
        receipt = Receipt(added, skipped, table.rejected, len(changed) - added, notes + table.notes)
        entry.summary = receipt.summary("month")
    return receipt


def _parsed(typed: Mapping[str, str]) -> dict[str, Any]:
    values = dict.fromkeys(column.name for column in HOURS_COLUMNS)
    for column in HOURS_COLUMNS:
        try:
            if text := typed.get(column.name, "").strip():
                values[column.name] = column.parse(text)
        except cells.BadValue as error:
            raise MineRiskError(f"{column.label}: “{text}” {error}.") from None
    return values


def _worked(values: Mapping[str, Any]) -> float | None:
    hours, shifts = values["hours"], values["manshifts"]
    return shifts * HOURS_A_SHIFT if hours is None and shifts is not None else hours
