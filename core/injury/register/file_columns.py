"""The columns of an incident file: MSHA's headers, a register's own, and how their cells read.

A coded field may come as two columns. MSHA's `_CD` column must hold codes, which is what exposes
a row whose cells have shifted. A column of words is used where there is no code.
"""

import re
import unicodedata
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial

from core.injury.register.deduplication import is_intact
from core.injury.register.fields import (
    ALERTS,
    CLASSES,
    DETAILS,
    FIELDS,
    MSHA_COLUMNS,
    OUTCOMES,
    Field,
    outcome_name,
)
from core.injury.register.wordings import meaning_of, suggested_meaning
from core.tables.parse import cells
from core.tables.parse.columns import Column, ValueList
from core.tables.parse.dates import DATE, TIME
from core.tables.read.account import TOTALS
from core.tables.read.table import Table

CODE_SUFFIX = "_cd"
MOST_DAYS = 9_999
MOST_YEARS = 100

_NOTHING = re.compile(r"(?i)\b(nil|n i l|none|nothing|no|zero|free)\b|^x+$|शून्य|निरंक|नहीं")
_SUM = re.compile(r"(?i)\b((grand |sub-? ?)?total|(man-? ?)?days|(no\.?|number) of|cumulative)\b")
_ABOUT_A_PERIOD = re.compile(
    r"(?i)\b(accidents?|incidents?|injur(y|ies)|occurrences?|cases?|near|miss(es)?|lti|lost|time"
    r"|fatal|serious|reportable|minor|dangerous|such|any|there|is|was|were|has|have|been|occurred"
    r"|happened|report(s|ed)?|return|recorded|took|taken|place|to|or|during|in|at|for|on|of|this|the"
    r"|mishaps?|harm|achieved|mine|month|week|shift|day|today|year|period|quarter"
    r"|(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6})\b|कोई|दुर्घटना|घटना|हुई|माह|में|इस"
)
_MAY_BE_NIL = (
    "it seems to say that there was no accident. If it tells of a near miss, give it that outcome; "
    "otherwise it needs no mending"
)
_IDLE = re.compile(r"(?i)(the )?(mine|colliery) (was |remained )?(closed|idle|not work)")
_TELLS = re.compile(r"(?i)descri|detail|particular|narrat|happen|occur|history|circum|cause|विवरण")
_CLOCK_IN_DATE = re.compile(
    r"(?i).{6,}?[T ]((?!00:00)\d\d?[:.]\d\d(?![.\d])(\s*[ap]\.?m\.?)?|\d{3,4} ?hr).*"
)
_CLASSED = {"outcome", "outcome_cd", "counts_as"}
_OPEN = re.compile(
    r"(?i)open|pending|ongoing|under|awaiting|days not final|still|not (yet|joined)|absent|unfit"
)
_CLOSED = re.compile(r"(?i)clos|complete|final|resumed|returned|(re)?joined|back\b|fit\b")
_SHARED = ("date", "narrative", "accident_time", "shift", "mine", "subunit", "classification")
_CLASS_IN_REMARKS = {
    outcome_name(code).casefold(): code for each in CLASSES.values() for code in each
}
_NO_OUTCOMES = (
    "No column of outcomes was recognised{where}, so no death among these incidents is counted, "
    "and they cannot teach the model. If the file has one, match it to Outcome."
)
_ROUNDED_NUMBER = re.compile(r"\d{8}0000(\.0)?")
_MINE_ID_DIGITS = 7
_A_NUMBER = (
    "is a number, which may be MSHA's code or a scale of your own. Say what it means, or head "
    "the column DEGREE_INJURY_CD if it holds MSHA's codes"
)
_NO_OUTCOME_YET = frozenset(
    {"open", "pending", "awaited", "awaiting", "unknown", "notknown", "tbd", "underinvestigation"}
    | {"nil", "none"}
)

_OWN_HEADERS = {
    "document_no": "Document, Report no, Report number, Incident no, Incident number, Incident ID, "
    "Accident no, Case no, Reference, Ref no, Ref",
    "date": "Date of accident, Accident date, Date of incident, Incident date, Date of occurrence, "
    "Date of injury, Injury date, Date of injury or onset of illness, "
    "Date and time, दिनांक, तारीख, तिथि, दुर्घटना की तिथि, दुर्घटना की तारीख, Date & time, Dt",
    "narrative": "What happened, Description, Brief description, Accident description, "
    "Incident description, Description of accident, Description of incident, "
    "Description of the accident, Description of the incident, Brief description of accident, "
    "Brief description of cause of accident, Brief cause, How it happened, Circumstances, "
    "Describe injury or illness parts of body affected and object/substance that directly injured "
    "or made person ill, Details, Incident details, Accident details, Details of accident, "
    "Summary, Text, विवरण, दुर्घटना का विवरण, घटना का विवरण",
    "outcome": "DEGREE_INJURY, Degree of injury, Severity, Injury severity, Severity of injury, "
    "Injury outcome, Result, Injury category, Accident category, Category of accident, "
    "Category of injury, Injury class, Category, Class, परिणाम, दुर्घटना की श्रेणी",
    "days_lost": "Number of days away from work, Away from work (days), Number of days lost, "
    "Days away, Lost days, Man-days lost, Work days lost, Shifts lost, Days off, "
    "Days absent, Days away from work, No of days lost, Duration of enforced absence, "
    "Days of absence, Absence, Days, कार्य दिवस हानि, अनुपस्थिति के दिन, खोए दिन",
    "days_restricted": "On job transfer or restriction (days), Number of days restricted, "
    "Restricted days, Days on restricted duty, "
    "Number of days on job transfer or restriction, Man-days restricted, Light duty days",
    "body_part": "INJ_BODY_PART, Part of body title, Part of body, "
    "Part of the body, Parts of body injured, "
    "Part of body injured, Body part injured, Injured body part, Injured part",
    "nature": "NATURE_INJURY, Nature title, Injury type, Type of injury",
    "accident_type": "Type of accident, Incident type, Type of incident",
    "subunit": "Place of occurrence, Place of accident, By place of accident, "
    "Classification by place of accident, Where the event occurred, Place, Location",
    "classification": "Cause, Cause of accident, By cause, Classification by cause",
    "activity": "Task",
    "injury_source": "Agency",
    "occupation": "Designation, Job, Job title, Trade, Nature of employment, पदनाम",
    "mine": "Mine name, Name of mine, Colliery, Site, Unit, Name of colliery, खदान, खदान का नाम",
    "accident_time": "Time, Time of incident, Incident time, Time of occurrence, समय",
    "shift_start": "Shift start time",
    "total_experience": "Experience, Years of experience",
    "injured_name": "Name of injured worker, Name of injured person, Name of the injured, "
    "Name of injured, Injured worker, Employee name, Employee's name, Name of employee, "
    "Name of workman, Victim, Name, Name & designation, घायल का नाम",
    "injured_number": "Sl. No. from Register in Form B, Form B no, Employee no, Emp no, "
    "Employee ID, Token no, PIS no, EIS no",
    "contractor": "Contractor name, Name of contractor",
    "shift": "Relay, पाली",
    "cause_found": "Root cause",
    "remarks": "Remark, Comments",
    "returned": "RETURN_TO_WORK_DT, Date of return, Date of return to work, "
    "Date of return of injured person to work, Return date, "
    "Returned to work, Date of resumption, Date of joining duty, "
    "Date of resuming duty, Date closed, Closed on",
}


def _headers(name: str) -> tuple[str, ...]:
    return tuple(filter(None, _OWN_HEADERS.get(name, "").split(", ")))


def _document_no(cell: str) -> str | None:
    """A number that a spreadsheet has rounded is no number, but the row is still good."""
    if cells.is_rounded(cell) or _ROUNDED_NUMBER.fullmatch(cell):
        return None
    return cell.removesuffix(".0")


def _narrative(cell: str) -> str:
    if len(cell) < 20 and not any(map(str.isalpha, cell)):
        raise cells.BadValue("does not say what happened")
    return cell.replace("\N{NO-BREAK SPACE}", " ")


def _wording(cell: str) -> str:
    """One spelling for what differs only in spacing or a full stop at its end."""
    return " ".join(unicodedata.normalize("NFKC", cell).split()).rstrip(" .,;")


def _mine(cell: str) -> str | None:
    """MSHA's seven digits, or the mine's name as it is typed."""
    if number := re.fullmatch(r"(\d{5,7})([.,]0)?", cell):
        return number[1].zfill(_MINE_ID_DIGITS)
    return " ".join(unicodedata.normalize("NFKC", cell).split()).rstrip(" ,;")


def _outcome_code(cell: str) -> str:
    code = cells.code(2)(cell)
    if code not in OUTCOMES:
        raise cells.BadValue("is not one of MSHA's outcome codes, 00 to 10")
    return code


def outcome_wording(cell: str) -> str | None:
    """The meaning of an outcome's name. A name that has none yet stands for itself."""
    if cells.fold(cell) in _NO_OUTCOME_YET:
        return None
    if re.fullmatch(r"[\d.,]+", cell) and cell not in OUTCOMES:
        raise cells.BadValue(_A_NUMBER)
    return meaning_of(cell) or _wording(cell).lower() or None


class _Wordings(cells.ByColumn):
    """A column of words. A number in it is MSHA's code only under MSHA's header or our own: in a
    register's scheme 420 may be the arm, and 1 the lightest outcome."""

    def __init__(self, name: str, parse: cells.Parser) -> None:
        self._name, self._parse = name, parse

    def __call__(self, cell: str) -> str | None:
        return self._parse(cell)

    def parser(self, texts: Iterable[str], header: str) -> cells.Parser:
        if header == self._name or header.upper() == MSHA_COLUMNS[self._name].removesuffix("_CD"):
            return self._parse
        # Outcomes of two digits are MSHA's, unless they could be a scale that starts at 01.
        numbers = {text for text in texts if text.isdigit()}
        if (
            self._name == "outcome"
            and numbers <= OUTCOMES.keys()
            and not ("01" in numbers and max(numbers) < "06")
        ):
            return self._parse

        def parse(cell: str) -> str | None:
            if not (number := re.fullmatch(r"(\d+)(\.0+)?", cell)):
                return self(cell)
            if self._name == "outcome":
                raise cells.BadValue(_A_NUMBER)
            return f"code {number[1]}"

        return parse


_OUTCOME_LIST = ValueList(
    {code: outcome_name(code) for classes in CLASSES.values() for code in classes},
    doubts=lambda texts: {
        text: suggested_meaning(text)
        for text in texts
        if not meaning_of(text) and cells.fold(text) not in _NO_OUTCOME_YET
    },
    nothing="Not known yet",
    allows=lambda answer: bool(meaning_of(answer)),
    open=True,
)


def _amount(unit: str, most: int) -> Callable[[str], float]:
    """A number that may be followed by its unit, or written as nil."""
    number = cells.number(0, most)

    def parse(cell: str) -> float:
        if cell.lower() in ("nil", "none"):
            return 0.0
        return number(re.sub(rf"\s*({unit})s?\.?$", "", cell, flags=re.IGNORECASE))

    return parse


def _days(cell: str) -> float:
    # Nobody counts thousandths of a day, so the mark in 1.200 or 1,200 groups thousands.
    grouped = re.fullmatch(r"[1-9][.,](?!000)\d{3}", cell)
    return _amount("day", MOST_DAYS)(re.sub("[.,]", "", cell) if grouped else cell)


def _is_closed(cell: str) -> bool:
    if _OPEN.match(cell):
        return False
    if _CLOSED.match(cell):
        return True
    raise cells.BadValue("says neither open nor closed")


def _has_happened(cell: str) -> bool:
    """A date or document number stands here. Its value is not needed, so Excel cannot spoil it."""
    return any(map(str.isdigit, cell)) or cell.lower() in ("yes", "y")


def _column(name: str, label: str, parse: cells.Parser) -> Column:
    return Column(name, label, (MSHA_COLUMNS[name], *_headers(name)), parse)


def _coded(name: str, label: str, code: cells.Parser, wording: cells.Parser) -> list[Column]:
    return [
        Column(name, label, _headers(name), _Wordings(name, wording), optional=name != "outcome"),
        Column(name + CODE_SUFFIX, f"{label} (MSHA code)", (MSHA_COLUMNS[name],), code),
    ]


def _code_or_wording(field: Field, cell: str) -> str | None:
    """MSHA's code, or else the mine's own wording with its capitals, as in "LHD operator"."""
    wording = _wording(cell)
    code = field.code_for(wording)
    return wording if code == wording.lower() else code


def field_parser(field: Field) -> cells.Parser:
    """Reads the field as a person writes it."""
    if field.kind == "time":
        return TIME
    if field.kind == "years":
        return _amount("year|yr", MOST_YEARS)
    return _mine if field.name == "mine" else partial(_code_or_wording, field)


def _field_columns(field: Field) -> list[Column]:
    if not field.msha_column.endswith("_CD"):
        return [replace(_column(field.name, field.label, field_parser(field)), optional=True)]
    width = max(map(len, field.labels))
    return _coded(field.name, field.label, cells.code(width), field_parser(field))


def _detail_column(field: Field) -> Column:
    """Dates stay text here: they are read in the order that the incident's own date shows."""
    alerts = cells.choice({key: [label] for key, label in ALERTS.items()})
    parse = (
        alerts if field.name == "alert" else cells.text if field.kind == "date" else _single_spaced
    )
    return Column(field.name, str(field.label), _headers(field.name), parse, optional=True)


def _single_spaced(cell: str) -> str:
    return " ".join(cell.split())


def _sift(table: Table) -> None:
    """Set aside the rows that tell of no incident."""
    values = table.values
    for position, meaning in enumerate(values["counts_as"] if "counts_as" in table.present else ()):
        if meaning and not meaning_of(values["outcome"][position] or ""):
            values["outcome"][position] = meaning
    unclassed = [at for at, has in enumerate(table.having(_CLASSED)) if not has]
    for position in unclassed:
        # Form J has no column for the class: a case that proves serious or fatal says so here.
        opening = re.split(r"[.,;:]", values["remarks"][position] or "")[0].strip()
        named = _CLASS_IN_REMARKS.get(opening.casefold())
        values["outcome"][position] = named or (meaning_of(opening) if opening else None)
    if unclassed and not any(values["outcome"][position] for position in unclassed):
        some = len(unclassed) < len(table)
        where = f" from {table.place_of(unclassed[0])} on" if some else ""
        table.account.warnings[_NO_OUTCOMES.format(where=where)] = None
    told = ("outcome", "outcome_cd", "days_lost", "injured_name", "body_part", "document_no")
    for position, narrative in enumerate(values["narrative"]):
        if not narrative:
            if table.is_good(position) and not any(values[name][position] for name in told):
                table.leave_out(position, "Left out, as nothing happened")
            elif not is_intact(values["document_no"][position]):
                table.reject(table.row_at(position), "it does not say what happened", "narrative")
        elif (
            len(narrative) < 80 and _says_only(_SUM, narrative) and not values["outcome"][position]
        ):
            table.leave_out(position, TOTALS)
        elif _IDLE.match(narrative) and not any(values[name][position] for name in told):
            table.reject(table.row_at(position), _MAY_BE_NIL, "narrative")
        elif len(narrative) < 80 and _NOTHING.search(narrative):
            outcome = values["outcome"][position] or values["outcome_cd"][position]
            if meaning_of(outcome or "") or values["days_lost"][position]:
                continue
            if _says_only(_NOTHING, narrative):
                table.leave_out(position, "Left out, as nothing happened")
            elif not outcome and any(map(_denies_accidents, re.split("[.,;]", narrative))):
                table.reject(table.row_at(position), _MAY_BE_NIL, "narrative")


def _says_only(words: re.Pattern[str], narrative: str) -> bool:
    """Whether it has some of these words, and no others than those for accidents and periods."""
    rest, found = words.subn("", narrative)
    return bool(found) and not any(map(str.isalpha, _ABOUT_A_PERIOD.sub("", rest)))


def _denies_accidents(clause: str) -> bool:
    return bool(re.search("(?i)accident|mishap", clause)) and _says_only(_NOTHING, clause)


def _times_in_dates(table: Table) -> None:
    """A column such as "Date and time" gives the time too."""
    if "accident_time" not in table.present and (texts := table.texts.get("date")):
        clocks = {
            text: found[1] for text in set(texts) if (found := _CLOCK_IN_DATE.fullmatch(text))
        }
        column = Column("time", parse=TIME)
        times = {text: TIME(clock) for text, clock in clocks.items() if column.reads(clock)}
        table.values["accident_time"] = list(map(times.get, texts))


def _add_half_days(table: Table) -> None:
    times = table.values["accident_time"]
    for position, half in enumerate(
        table.values["half_day"] if "half_day" in table.present else ()
    ):
        if half in ("am", "pm") and (minutes := times[position]) is not None and minutes < 13 * 60:
            times[position] = minutes % 720 + 720 * (half == "pm")


def _fits_narrative(header: str, texts: list[str]) -> float:
    return bool(_TELLS.search(header)) * sum(len(text.split()) > 3 for text in texts) / len(texts)


def _fits_outcome(header: str, texts: list[str]) -> float:
    if header.lower().startswith("remark"):  # They may open with the class, and go on.
        return 0
    return sum(not text.isdigit() and bool(meaning_of(text)) for text in texts) / len(texts)


SCORING_COLUMNS = [
    replace(
        _column("narrative", "Narrative", _narrative),
        required=True,
        wraps=True,
        fits=_fits_narrative,
    ),
    replace(_column("document_no", "Document number", _document_no), names_row=True),
    *(column for field in FIELDS.values() for column in _field_columns(field)),
]
"""What is known on the day. A file to score is not held up by a date that it does not need."""

_outcome, _outcome_cd = _coded("outcome", "Outcome", _outcome_code, outcome_wording)

INCIDENT_COLUMNS = [
    replace(SCORING_COLUMNS[0], then=_sift),
    replace(_column("date", "Date", DATE), repeats=True, keeps_texts=True, then=_times_in_dates),
    replace(
        _outcome,
        values=_OUTCOME_LIST,
        ticked=lambda header: bool(meaning_of(header)),
        counts_people=True,
        fits=_fits_outcome,
        keeps_texts=True,
        in_titles=True,
        titled=lambda title: not title.isdigit() and bool(meaning_of(title)),
    ),
    _outcome_cd,
    replace(_column("days_lost", "Days lost", _days), optional=True, summed=True),
    replace(
        _column("days_restricted", "Days of restricted duty", _days), optional=True, summed=True
    ),
    *SCORING_COLUMNS[1:],
    Column("half_day", "AM or PM", ("AM/PM",), cells.fold, then=_add_half_days),
    Column("counts_as", "Counts as", parse=meaning_of),
    Column(
        "status",
        "Open or closed",
        ("Case status",),
        _is_closed,
        optional=True,
        values=ValueList({"open": "Open", "closed": "Closed"}),
    ),
    *map(_detail_column, DETAILS.values()),
    Column("closing_document", "Closing document", ("CLOSED_DOC_NO",), _has_happened),
]
INCIDENT_COLUMNS = [replace(column, shared=column.name in _SHARED) for column in INCIDENT_COLUMNS]
