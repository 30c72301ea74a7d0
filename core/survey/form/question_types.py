"""The types of item. Each question parses, checks, shows and exports its own answers."""

import datetime
import math
import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache
from typing import Any

import resources
from core.i18n import Message, in_every_language
from core.survey.form.answers import DECLINE_KEY, DECLINED, Answer, AnswerError, tidy
from core.survey.form.questionnaire import LABEL, RISK_TYPE, Choice, Item, Question, Text
from core.survey.records.identity import western_digits
from core.tables.parse import cells
from core.tables.parse.dates import Dates

LONGEST_TEXT = 2_000

_BOUND = re.compile(r"\.([<>])(=?)(-?\d+(?:\.\d+)?)")
_YEARS = re.compile(r"(?i)(?<=\d)\s*(years?|yrs?\.?|साल|वर्ष)$")


@dataclass(frozen=True, kw_only=True)
class Note(Item):
    """Read aloud, with nothing to answer."""

    kind, type_name, xlsform_types = "note", "Note to read aloud", ("note", "acknowledge")


@dataclass(frozen=True, kw_only=True)
class PracticeItem(Item):
    """Asked as a factor is, to teach the scale. The answer is not stored."""

    kind = "practice"

    def xlsform_cells(self, list_name: str) -> dict[str, Any]:
        return {"type": "note"}


@dataclass(frozen=True, kw_only=True)
class PhoneRow(Item):
    """A row that a laptop cannot ask, such as a GPS point. All its cells are in `extra`."""

    kind, shown = "phone", False

    formula: str = ""
    """Its calculation, if another row's expression needs it."""
    choice_rows: list[dict[str, Text]] = field(default_factory=list)

    @property
    def calculation(self) -> str:
        return self.formula

    def xlsform_cells(self, list_name: str) -> dict[str, Any]:
        return {}


@dataclass(frozen=True, kw_only=True)
class _WithChoices(Question):
    has_choices = True

    def xlsform_cells(self, list_name: str) -> dict[str, Any]:
        return {"type": f"{self.xlsform_types[0]} {list_name}", "required": "yes"}

    def _spellings(self) -> dict[int | str, list[str]]:
        return {c.value: [*c.aliases, *c.label.values()] for c in self.choices}

    def _among(self, given: Iterable[Answer], allowed: Iterable[Answer]) -> None:
        if not set(given) <= set(allowed := list(allowed)):
            names = ", ".join(map(str, allowed))
            raise AnswerError(self, Message("The answer must be one of {choices}.", choices=names))


@dataclass(frozen=True, kw_only=True)
class SingleChoice(_WithChoices):
    kind, type_name, xlsform_types = "choice", "One choice", ("select_one",)
    instruction = Message("Type the number, then Enter.")

    @property
    def numeric(self) -> bool:
        return all(isinstance(choice.value, int) for choice in self.choices)

    @property
    def takes_one_key(self) -> bool:
        return all(len(key) == 1 for key in self.keyed_choices | self.keyed_off_scale)

    def picture(self, choice: Choice) -> str:
        family = {LABEL: "frequency", RISK_TYPE: "risk"}.get(self.name)
        name = f"{'influence' if self.is_factor else family}-{choice.value}"
        return name if name in _pictures() else ""

    def cell_parser(self) -> cells.Parser:
        return cells.choice(self._spellings(), {} if self.numeric else self.labels())

    def _from_keys(self, keys: str) -> Answer:
        self._among([keys], self.keyed_choices | self.keyed_off_scale)
        return self.keyed_choices[keys].value

    def _check(self, answer: Answer) -> None:
        self._among([answer], [choice.value for choice in self.choices])


@dataclass(frozen=True, kw_only=True)
class Factor(SingleChoice):
    """A choice on the 1 to 5 scale of influence. Only these are a model's features."""

    kind, type_name, is_factor = "factor", "Risk factor", True


@dataclass(frozen=True, kw_only=True)
class MultipleChoice(_WithChoices):
    """The answer is the chosen values in the form's order, set apart by spaces, as in ODK."""

    kind, type_name, xlsform_types = "multiple", "Several choices", ("select_multiple",)
    instruction = Message("Type the number of each one that applies, then Enter.")
    paper_instruction = Message("Tick each one that applies.")

    def chosen_keys(self, typed: str) -> list[str]:
        """With fewer than ten choices, the keys need nothing between them."""
        short = all(len(key) == 1 for key in self.keyed_choices | self.keyed_off_scale)
        return re.findall(r"[^\s,.+]" if short else r"[^\s,.+]+", western_digits(typed))

    def cell_parser(self) -> cells.Parser:
        spellings = self._spellings().items()
        known = {cells.fold(name): v for v, names in spellings for name in (*names, str(v))}

        def parse(cell: str) -> Answer | None:
            words, chosen = [w for w in map(cells.fold, re.split(r"[\s;,|]+", cell)) if w], []
            while words:
                # A label may be several words long, but 1 and 2 are never 12.
                runs = ((n, "".join(words[:n])) for n in range(min(len(words), 30), 0, -1))
                fits = (n for n, run in runs if run in known and (n == 1 or not run.isdigit()))
                if (length := next(fits, None)) is None:
                    raise cells.BadValue(f"is not a list of {', '.join(self.labels().values())}")
                chosen.append(str(known["".join(words[:length])]))
                del words[:length]
            return self._joined(chosen) or None

        return parse

    def _from_keys(self, keys: str) -> Answer:
        self._among(self.chosen_keys(keys) or [""], self.keyed_choices)
        return self._joined([str(self.keyed_choices[key].value) for key in self.chosen_keys(keys)])

    def _to_keys(self, answer: Answer) -> str:
        chosen = str(answer).split()
        return " ".join(key for key, c in self.keyed_choices.items() if str(c.value) in chosen)

    def _from_text(self, text: str) -> Answer:
        self._check(text := text.replace(",", " "))
        return self._joined(text.split())

    def _show(self, answer: Answer, language: str) -> str:
        chosen = str(answer).split()
        return "; ".join(label for v, label in self.labels(language).items() if str(v) in chosen)

    def _check(self, answer: Answer) -> None:
        self._among(str(answer).split() or [""], [str(choice.value) for choice in self.choices])

    def _joined(self, chosen: list[str]) -> str:
        return " ".join(str(c.value) for c in self.choices if str(c.value) in chosen)


@dataclass(frozen=True, kw_only=True)
class Number(Question):
    kind, type_name, xlsform_types = "number", "Number", ("decimal", "integer")
    instruction = Message("Type the number, then Enter.")

    minimum: float | None = None
    maximum: float | None = None
    whole: bool = False

    @classmethod
    def from_xlsform(cls, cells: Mapping[str, str], **attributes: Any) -> Question:
        """A constraint that is only a range becomes the bounds."""
        whole = cells["type"] == "integer"
        terms = "".join(attributes["constraint"].split()).split("and")
        found = [_BOUND.fullmatch(term.strip("()")) for term in terms]
        bounds = {
            bound[1]: tidy(float(bound[3]) + (0 if bound[2] else 1 if bound[1] == ">" else -1))
            for bound in found
            if bound and (bound[2] or (whole and "." not in bound[3]))
        }
        if len(bounds) == len(terms):
            attributes |= {"constraint": "", "constraint_message": {}}
            attributes |= {"minimum": bounds.get(">"), "maximum": bounds.get("<")}
        return cls(**attributes, whole=whole)

    @property
    def numeric(self) -> bool:
        return True

    def settled_by(self, first_key: str) -> bool:
        """Where the number may be negative, the minus sign waits for Enter before it declines."""
        return first_key == DECLINE_KEY and self._bounds[0] >= 0

    def cell_parser(self) -> cells.Parser:
        number = cells.number(*self._bounds)

        def parse(cell: str) -> Answer:
            value = number(_YEARS.sub("", cell))
            if self.whole and value % 1:
                raise cells.BadValue("is not a whole number")
            return tidy(float(value))

        return parse

    def xlsform_cells(self, list_name: str) -> dict[str, Any]:
        # Not required: a number has no choice for declining, so it may be left blank.
        row: dict[str, Any] = {"type": "integer" if self.whole else "decimal"}
        bounds = {">=": self.minimum, "<=": self.maximum}
        terms = [f". {sign} {bound:.15g}" for sign, bound in bounds.items() if bound is not None]
        if terms and self.constraint:
            row["constraint"] = " and ".join([*terms, f"({self.constraint})"])
        elif terms:
            row["constraint"] = " and ".join(terms)
            row["constraint_message"] = in_every_language(self._rule())
        return row

    @property
    def _bounds(self) -> tuple[float, float]:
        low, high = self.minimum, self.maximum
        return -math.inf if low is None else low, math.inf if high is None else high

    def _check(self, answer: Answer) -> None:
        if isinstance(answer, str) or not self._bounds[0] <= answer <= self._bounds[1]:
            raise AnswerError(self, self._rule())
        if self.whole and answer % 1:
            raise AnswerError(self, Message("Give a whole number."))

    def _rule(self) -> Message:
        low, high = (f"{bound:.15g}" for bound in self._bounds)
        if self.minimum is not None and self.maximum is not None:
            return Message("Give a number from {low} to {high}.", low=low, high=high)
        if self.minimum is not None:
            return Message("Give a number of at least {low}.", low=low)
        if self.maximum is not None:
            return Message("Give a number of at most {high}.", high=high)
        return Message("Give a number.")


@dataclass(frozen=True, kw_only=True)
class FreeText(Question):
    kind, type_name, xlsform_types = "text", "Text", ("text",)
    identifying = may_be_blank = True
    instruction = Message("Type the answer, then Enter.")

    def from_keys(self, typed: str) -> Answer:
        return DECLINED if typed.strip() == DECLINE_KEY else self.from_text(typed.strip())

    def cell_parser(self) -> cells.Parser:
        def parse(cell: str) -> str:
            if len(cell) > LONGEST_TEXT:
                raise cells.BadValue(f"is longer than {LONGEST_TEXT:,} characters")
            return str(cell)

        return parse

    def _check(self, answer: Answer) -> None:
        if not (isinstance(answer, str) and 0 < len(answer) <= LONGEST_TEXT):
            raise AnswerError(self, Message("Write up to {most} characters.", most=LONGEST_TEXT))


@dataclass(frozen=True, kw_only=True)
class Date(Question):
    """The answer is YYYY-MM-DD. It is keyed day first."""

    kind, type_name, xlsform_types = "date", "Date", ("date",)
    identifying = True
    instruction = Message("Type day-month-year, as in 31-01-2027, then Enter.")
    paper_instruction = Message("Day-month-year")

    def cell_parser(self) -> Dates:
        return _DateAnswers()

    def _from_text(self, text: str) -> Answer:
        written = re.sub(r"[-/. ]+", "-", western_digits(text))
        written = re.sub(r"^(\d\d)(\d\d)(\d{4})$", r"\1-\2-\3", written)
        for layout in ("%d-%m-%Y", "%Y-%m-%d"):
            with suppress(ValueError):
                return datetime.datetime.strptime(written, layout).date().isoformat()
        return text

    def _to_keys(self, answer: Answer) -> str:
        return "-".join(reversed(str(answer).split("-")))

    def _show(self, answer: Answer, language: str) -> str:
        return self._to_keys(answer)

    def _check(self, answer: Answer) -> None:
        with suppress(ValueError):
            if 1900 <= datetime.date.fromisoformat(str(answer)).year < 2120 and "-" in str(answer):
                return
        raise AnswerError(
            self, Message("Give a day that exists, as day-month-year with a four-digit year.")
        )


class _DateAnswers(Dates):
    def parser(self, cells: Iterable[str], header: str, day_first: bool | None) -> cells.Parser:
        read = super().parser(cells, header, day_first)
        return lambda cell: DECLINED if cell == DECLINED else read(cell).isoformat()


TYPES: dict[str, type[Item]] = {
    each.kind: each
    for each in (
        SingleChoice,
        Factor,
        MultipleChoice,
        Number,
        FreeText,
        Date,
        Note,
        PracticeItem,
        PhoneRow,
    )
}


@cache
def _pictures() -> set[str]:
    return {file.stem for file in resources.PICTURES.glob("*.svg")}
