"""The incident frame: its columns, where MSHA keeps each, and what its codes mean.

Codes are zero-padded text as MSHA writes them. A mine's own register may use its own wording
instead, which is kept in lower case and learned like any other code.
"""

import re
import tomllib
from dataclasses import dataclass
from enum import IntEnum
from functools import cache
from importlib.resources import files
from typing import Any, Literal

from core.i18n import Message
from core.injury.register.wordings import described_code, meaning_of


@dataclass(frozen=True)
class Field:
    """Something that is recorded of an incident.

    A time is held as minutes after midnight, experience as years and a date as ISO text. A label
    is text that recurs, and so is offered in a list.
    """

    name: str
    label: str
    msha_column: str = ""
    kind: Literal["code", "time", "years", "date", "label", "text"] = "code"

    @property
    def labels(self) -> dict[str, str]:
        """The plain label of each of MSHA's codes."""
        return _code_book().get(self.name, {})

    def describe(self, code: str) -> str:
        folded = self.kind == "code" and self.name != "mine"
        return self.labels.get(code) or (_sentence_case(code) if folded else code)

    def code_for(self, text: str) -> str | None:
        """MSHA's code for a code or label as typed; other wording stands for itself."""
        return _code_for(self.name, text)


FIELDS = {
    field.name: field
    for field in (
        Field("body_part", Message("Body part"), "INJ_BODY_PART_CD"),
        Field("nature", Message("Nature of injury"), "NATURE_INJURY_CD"),
        Field("accident_type", Message("Accident type"), "ACCIDENT_TYPE_CD"),
        Field("subunit", Message("Place"), "SUBUNIT_CD"),
        Field("mine_type", Message("Coal or metal"), "COAL_METAL_IND"),
        Field("classification", Message("Cause"), "CLASSIFICATION_CD"),
        Field("activity", Message("Activity"), "ACTIVITY_CD"),
        Field("injury_source", Message("Source of injury"), "INJURY_SOURCE_CD"),
        Field("occupation", Message("Trade"), "OCCUPATION_CD"),
        Field("mine", Message("Mine"), "MINE_ID"),
        Field("accident_time", Message("Time of accident"), "ACCIDENT_TIME", "time"),
        Field("shift_start", Message("Start of shift"), "SHIFT_BEGIN_TIME", "time"),
        Field("total_experience", Message("Years in mining"), "TOT_EXPER", "years"),
        Field("mine_experience", Message("Years at this mine"), "MINE_EXPER", "years"),
        Field("job_experience", Message("Years in this job"), "JOB_EXPER", "years"),
    )
}
"""What an officer may know on the day, and a model may learn from."""

DETAILS = {
    field.name: field
    for field in (
        Field("injured_name", Message("Injured person"), kind="text"),
        Field("injured_number", Message("Employee number"), kind="text"),
        Field("contractor", Message("Contractor"), kind="label"),
        Field("shift", Message("Shift"), kind="label"),
        Field("cause_found", Message("Cause found"), kind="label"),
        Field("returned", Message("Back at work on"), kind="date"),
        Field("remarks", Message("Remarks"), kind="text"),
        Field("own_class", Message("Class as written"), kind="text"),
        Field("alert", Message("Alert"), kind="text"),
        Field("entered", Message("Date of entry"), kind="date"),
        Field("suggested", "Only suggested", kind="text"),
    )
}
"""The rest of the official record. `alert` is the officer's own, a key of `ALERTS`.
`suggested` names, set apart by spaces, the fields that the model filled and nobody confirmed."""
ALL_FIELDS = FIELDS | DETAILS
LABELS: dict[str, str] = {
    "date": Message("Date"),
    "narrative": Message("What happened"),
    "outcome": Message("Outcome"),
    "days_lost": Message("Days lost"),
    "days_restricted": Message("Days of restricted duty"),
    "document_no": Message("Report number"),
    **{name: field.label for name, field in ALL_FIELDS.items()},
}
"""Of everything that can be typed."""
AMPUTATION = "100"
"""A nature of injury. Entering it makes an incident grave, whatever its narrative says."""
ALERTS = {
    "grave": Message("Grave"),
    "high_potential": Message("High potential"),
    "none": Message("No alert"),
}

# Only the narrative and FIELDS may feed a model: the rest names the case or follows from its end.
MSHA_COLUMNS = {
    "document_no": "DOCUMENT_NO",
    "date": "ACCIDENT_DT",
    "narrative": "NARRATIVE",
    "outcome": "DEGREE_INJURY_CD",
    "days_lost": "DAYS_LOST",
    "days_restricted": "DAYS_RESTRICT",
    **{field.name: field.msha_column for field in FIELDS.values()},
}
COLUMNS = tuple(MSHA_COLUMNS)

OUTCOMES = {
    "00": Message("Accident without injury"),
    "01": Message("Death"),
    "02": Message("Permanent disability"),
    "03": Message("Days away"),
    "04": Message("Days away and restricted duty"),
    "05": Message("Restricted duty only"),
    "06": Message("Treated, no time lost"),
    "07": Message("Occupational illness"),
    "08": Message("Natural causes"),
    "09": Message("Injury to a non-employee"),
    "10": Message("First aid or other"),
}
_CLASS_NAMES = {
    "fatal": Message("Fatal"),
    "serious": Message("Serious"),
    "reportable": Message("Reportable"),
    "minor": Message("Minor"),
    "first aid": Message("First aid"),
    "near miss": Message("Near miss"),
    "dangerous occurrence": Message("Dangerous occurrence"),
}
CLASSES = {
    "india": tuple(_CLASS_NAMES),
    "msha": (*sorted(OUTCOMES.keys() - {"00"}), "00", "near miss", "dangerous occurrence"),
}
"""The outcomes that a study offers, by the system that it has chosen."""


class Severity(IntEnum):
    """How grave an outcome is, on one scale for MSHA's codes and a register's own names."""

    NO_TIME_LOST = 0
    RESTRICTED = 1
    TIME_LOST = 2
    PERMANENT = 3
    DEATH = 4


_SEVERITY = {
    **dict.fromkeys(("01", "fatal"), Severity.DEATH),
    **dict.fromkeys(("02", "serious"), Severity.PERMANENT),
    **dict.fromkeys(("03", "04", "reportable"), Severity.TIME_LOST),
    "05": Severity.RESTRICTED,
}
_NOBODY_HURT = ("00", "09", "near miss", "dangerous occurrence")


def outcome_code(text: str) -> str | None:
    """MSHA's code for an outcome as typed; a register's own name stands for itself."""
    return _code_for("outcome", text)


def outcome_name(code: str) -> str:
    return OUTCOMES.get(code) or _CLASS_NAMES.get(code) or _sentence_case(code)


def format_value(name: str, value: Any) -> str:
    """A value of one of `LABELS` in words, which read back as the same value."""
    if value is None:
        return ""
    if name == "outcome":
        return outcome_name(value)
    if name == "alert":
        return ALERTS.get(value, "")
    if (field := ALL_FIELDS.get(name)) and field.kind == "time":
        return "{:02d}:{:02d}".format(*divmod(int(value), 60))
    if not isinstance(value, str):
        return f"{value:g}"
    return field.describe(value) if field else value


def is_injury(code: str) -> bool:
    """Whether an employee was hurt, which makes the incident a case to learn from."""
    return meaning_of(code) not in _NOBODY_HURT


def severity(code: str) -> Severity | None:
    """Where an outcome stands, or None for an own name that has been given no meaning."""
    if (meaning := meaning_of(code)) in (None, "near miss", "dangerous occurrence"):
        return None
    return _SEVERITY.get(meaning or "", Severity.NO_TIME_LOST)


def loses_time(code: str) -> bool:
    """Whether the worker is lost to the mine for a day or more.

    The days recorded cannot say: they are blank for deaths and for many open cases.
    """
    return (severity(code) or 0) >= Severity.TIME_LOST


def is_severe(code: str) -> bool:
    """Whether the outcome is death or permanent disability; in a register, fatal or serious."""
    return (severity(code) or 0) >= Severity.PERMANENT


@cache
def _code_book() -> dict[str, dict[str, str]]:
    book = tomllib.loads(files("resources").joinpath("injury_codes.toml").read_text("utf-8"))
    return {name: {code: Message(text) for code, text in book[name].items()} for name in book}


@cache
def _spellings(column: str) -> dict[str, str]:
    labels = OUTCOMES if column == "outcome" else _code_book().get(column, {})
    # A register that says "death" beside "minor" is using its own names, not one of MSHA's.
    named = {label.lower(): code for code, label in labels.items() if label != OUTCOMES["01"]}
    return named | {_unpadded(code.lower()): code for code in labels}


def _code_for(column: str, text: str) -> str | None:
    wording = " ".join(text.lower().split())
    if wording in ("", "?", "no value found"):
        return None
    known = _spellings(column).get(_unpadded(wording))
    return known or (column != "outcome" and described_code(column, wording)) or wording


def _unpadded(wording: str) -> str:
    """A number as it survives a spreadsheet: 04, 4 and 4.0 are one code."""
    number = re.fullmatch(r"0*(\d+)(\.0*)?", wording)
    return number[1] if number else wording


def _sentence_case(wording: str) -> str:
    return wording[:1].upper() + wording[1:]
