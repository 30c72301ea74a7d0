"""What the user has said about a file, and which of its columns holds which field."""

from __future__ import annotations

import hashlib
import json
import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from core.files import replacing
from core.tables.errors import TableError
from core.tables.parse.cells import by_script, fold
from core.tables.parse.columns import OUT_OF_SCOPE, Column, value_key

Corrections = Mapping[str, str | None]
"""A header of the file, and the field it holds; None leaves that column out."""
ValueAnswers = Mapping[str, Mapping[str, str | None]]
"""By field: a text of the file, and the value it stands for; None is no value, or out of scope."""

DATE_ORDERS = {"day-first": True, "month-first": False}
SHEET_NAME, TITLE_ABOVE = "(sheet name)", "(title above)"
"""These can be matched like columns, to a field such as the mine."""
NOTES = "(notes)"
"""Titles, footnotes and comments together, which a matching can only dismiss."""
ROW_HEADER, CAUSE_HEADER = "rejected_row", "rejected_because"
NOT_USED = "not used"
"""A file of rejected rows carries its matching, in headers such as `Dabav [f01]`."""

_GRID_ROW = re.compile(r".*\[(.+)\]\s*", re.DOTALL)
_NUMBERING = re.compile(
    r"\s*(?:(?:Q|प्रश्न)?\s*\d+\s*[.):\-–]?|\(\w\))\s+(.+)", re.IGNORECASE | re.DOTALL
)
_LEADING_NAME = re.compile(r"\s*([A-Za-z]+\d+)\s*[.):\-–\s]\s*\D.*", re.DOTALL)
_NAME_OF = re.compile(r"(?i)\s*name of (the )?(.+)")
_CODE = re.compile(r"[A-Za-z]{1,3} ?\d+")
# Only remarks that leave the meaning alone: "Experience (months)" is not our experience.
_REMARK = re.compile(
    r"(.+?)\s*[(\[]((in )?(years?|yrs?|days?|brief|full)|\d ?(-|–|to) ?\d|optional|required|if any"
    r"|e\.g\..*|[dmy/.-]+|hrs|साल( में)?|वर्ष( में)?)[)\]]\W*",
    re.IGNORECASE | re.DOTALL,
)
_PREFERRED_PARTS = frozenset({"total", "कुल", "present", "current", "new", "वर्तमान"})
"""Of the columns under one heading, the one that stands for it."""
_SOMEONE_ELSE = re.compile(r"(?i)\b(father|husband|guardian|nominee|witness)")
_AS_ABOVE = "as-above"
_SMALL_WORDS = frozenset({"the", "of", "a", "an", "in", "s", "का", "की", "के"})
_LONGEST_HEADER = 1_000
_LAST = 1_000

Offer = tuple[tuple[int, int], str]
"""A rank, of how much was cut from the header and how late the alias comes, and a field."""


@dataclass(frozen=True)
class Matching:
    """What the user has said about a file. Whatever is left open, the reader works out."""

    columns: Corrections = field(default_factory=dict)
    sheet: str | None = None
    header_row: int | None = None
    day_first: bool | None = None
    values: ValueAnswers = field(default_factory=dict)
    remembered: Mapping[str, Corrections] = field(default_factory=dict)
    """Corrections made to earlier files, by their `layout_key`."""
    remembered_values: ValueAnswers = field(default_factory=dict)
    without_sheets: tuple[str, ...] = ()
    blanks_repeat: bool = False
    """A blank mine, date or the like means the same as in the row above."""
    ask: bool = False
    """Raise `UnknownValues` if the file has any, so that the user can be asked first."""

    @classmethod
    def load(cls, path: Path) -> Matching:
        try:
            saved = json.loads(path.read_bytes())
        except OSError as error:
            raise TableError(f"{path.name} could not be read: {error.strerror}.") from error
        except ValueError as error:
            raise TableError(f"{path.name} is not a matching file in JSON: {error}.") from error
        kinds = {"columns": dict, "values": dict, "sheet": str, "header_row": int}
        kinds |= {"dates": str, "blanks": str, "without_sheets": list}
        if not (
            isinstance(saved, dict)
            and all(
                isinstance(v, kinds.get(k, ())) or (k in kinds and v is None)
                for k, v in saved.items()
            )
            and all(isinstance(name, str | None) for name in (saved.get("columns") or {}).values())
            and all(isinstance(answers, dict) for answers in (saved.get("values") or {}).values())
            and saved.get("dates") in (None, *DATE_ORDERS)
            and saved.get("blanks") in (None, _AS_ABOVE)
        ):
            raise TableError(
                f'{path.name} is not a matching file. It should read {{"columns": {{"Header in '
                'the file": "field"}}, and may also give "values", "sheet", "without_sheets", '
                '"header_row", '
                f'"dates" and "blanks": "{_AS_ABOVE}".'
            )
        values = {
            name: {text: None if answer is None else str(answer) for text, answer in given.items()}
            for name, given in (saved.get("values") or {}).items()
        }
        place = saved.get("sheet"), saved.get("header_row")
        return cls(
            saved.get("columns") or {},
            *place,
            DATE_ORDERS.get(saved.get("dates", "")),
            values,
            without_sheets=tuple(map(str, saved.get("without_sheets") or ())),
            blanks_repeat=bool(saved.get("blanks")),
        )

    def save(self, path: Path) -> None:
        dates = next((name for name, order in DATE_ORDERS.items() if order == self.day_first), None)
        optional = {"values": self.values, "sheet": self.sheet, "header_row": self.header_row}
        saved: dict[str, object] = {"columns": dict(self.columns)}
        optional |= {"dates": dates, "blanks": _AS_ABOVE * self.blanks_repeat}
        saved |= {"without_sheets": self.without_sheets} if self.without_sheets else {}
        saved |= {key: value for key, value in optional.items() if value}
        with replacing(path) as scratch:
            scratch.write_text(json.dumps(saved, ensure_ascii=False, indent=2), encoding="utf-8")

    def corrections_for(self, key: str) -> Corrections:
        return {**self.remembered.get(key, {}), **self.columns}

    def answers(self, column: Column) -> dict[str, str | None]:
        """What the user has said of this column's texts, now or before, by their `value_key`."""
        if column.values is None:
            return {}
        return {
            value_key(text): None if _is_nothing(answer) else answer
            for source in (self.remembered_values, self.values)
            for name in (column.values.name, column.name)
            for text, answer in source.get(name, {}).items()
            if _fits(column, answer)
        }

    def check_values(self, columns: Sequence[Column]) -> None:
        listed = {n: c for c in columns if c.values for n in (c.name, c.values.name) if n}
        names = {column.name for column in columns}
        for name, answers in self.values.items():
            if name not in listed:
                kinds = dict.fromkeys(c.values.name or c.name for c in columns if c.values)
                cause = "has no list of values" if name in names else "is no field of this import"
                raise TableError(
                    f"The matching gives values for “{name}”, which {cause}. "
                    f"Those with a list are {', '.join(kinds) or 'none'}."
                )
            for text, answer in answers.items():
                column = listed[name]
                assert column.values
                is_own = value_key(answer or "") == value_key(text) or _is_nothing(answer)
                if not (_fits(column, answer) and (is_own or column.values.allows(answer or ""))):
                    raise TableError(
                        f"The matching says that “{text}” is {json.dumps(answer)}, but {name} is "
                        f"one of {', '.join(list(column.values.options)[:20])}."
                    )


def _is_nothing(answer: str | None) -> bool:
    return answer is None or fold(answer) == fold(OUT_OF_SCOPE)


def _fits(column: Column, answer: str | None) -> bool:
    assert column.values
    return bool(column.values.nothing) if _is_nothing(answer) else column.reads(answer or "")


def layout_key(headers: Sequence[str]) -> str:
    """A key that files with the same headers share, whatever their order and case."""
    folded = sorted(filter(None, map(fold, headers)))
    return hashlib.sha256("\n".join(folded).encode()).hexdigest()[:24]


def distinct_headers(headers: Sequence[str]) -> list[str]:
    """A name of its own for each column, though headers may be blank or repeated."""
    seen: Counter[str] = Counter()
    names = []
    for position, header in enumerate(headers, start=1):
        name = " ".join(header.split()) or f"(column {position})"
        seen[name] += 1
        names.append(name if seen[name] == 1 else f"{name} ({seen[name]})")
    return names


class Matcher:
    """Finds the columns that an importer wants among a file's headers."""

    def __init__(self, columns: Sequence[Column]) -> None:
        self._names = {column.name for column in columns}
        self._examples = ", ".join(column.name for column in columns[:8])
        self._spellings: dict[str, list[tuple[int, str]]] = defaultdict(list)
        self._word_sets: dict[frozenset[str], list[tuple[int, str]]] = defaultdict(list)
        self._grid_rows: dict[str, str] = {}
        for column in columns:
            for rank, spelling in enumerate((column.name, *column.aliases, column.label)):
                self._spellings[fold(spelling)].append((rank, column.name))
                self._word_sets[_word_set(spelling)].append((rank, column.name))
            self._grid_rows |= dict.fromkeys(map(fold, column.grid_rows), column.name)
        for folded, name in self._grid_rows.items():
            self._spellings.setdefault(folded, [(_LAST, name)])
        self._spellings.pop("", None)
        self._word_sets.pop(frozenset(), None)

    def knows(self, text: str) -> bool:
        """Whether the text, just as it stands, is a header of some field. This is quick."""
        return fold(text) in self._spellings

    def field_of(self, text: str) -> str | None:
        return min(self._offers(text), default=(None, None))[1]

    def match(
        self,
        headers: Sequence[Sequence[str]],
        corrections: Corrections,
        spanned: Collection[int] = (),
    ) -> dict[int, str | None]:
        """The field at each matched position, or None where the user has left a column out.

        Each header is a column's texts from the top down. In `spanned` columns the top text began
        further left. Headers that fit a field equally well all get it: forms with branches repeat
        a question, and each respondent fills one copy.
        """
        fields = self._corrected(headers, corrections)
        best: dict[str | None, tuple[int, int] | None] = dict.fromkeys(fields.values())
        offers, stem = [], ""
        for position, parts in enumerate(headers):
            stem = parts[0] if len(parts) > 1 else stem
            if position not in fields:
                found = self._stacked_offers(parts, stem, position in spanned)
                offers += [(rank, position, name) for rank, name in found]
        for rank, position, name in sorted(offers):
            if position not in fields and best.setdefault(name, rank) == rank:
                fields[position] = name
        return dict(sorted(fields.items()))

    def still_valid(self, remembered: Corrections) -> Corrections:
        """The corrections without those for fields that a later questionnaire dropped."""
        return {h: name for h, name in remembered.items() if name is None or name in self._names}

    def _corrected(
        self, headers: Sequence[Sequence[str]], corrections: Corrections
    ) -> dict[int, str | None]:
        for name in corrections.values():
            if name and name not in self._names:
                raise TableError(
                    f"The matching names a field “{name}”, but there is none. "
                    f"Fields have names such as {self._examples}."
                )
        found: dict[int, str | None] = {}
        if [ROW_HEADER] in headers[:1]:
            for position, parts in enumerate(headers):
                said = parts and (bracket := _GRID_ROW.fullmatch(parts[-1])) and bracket[1]
                if said == NOT_USED or said in self._names:
                    found[position] = None if said == NOT_USED else str(said)
        if not corrections:
            return found
        folded = {fold(header): name for header, name in corrections.items()}
        names = distinct_headers([" / ".join(parts) for parts in headers])
        uses = Counter(fold(part) for parts in headers for part in parts)
        for position, (name, parts) in enumerate(zip(names, headers, strict=True)):
            # One text of a stacked header will do, if no other column has it.
            for text in (name, *(part for part in parts[::-1] if uses[fold(part)] == 1)):
                if fold(text) in folded:
                    found[position] = corrections.get(text, folded[fold(text)])
                    break
        return found

    def _stacked_offers(self, parts: Sequence[str], stem: str, spanned: bool) -> list[Offer]:
        """The texts joined count most, then the lowest that means anything."""
        if not parts:
            return []
        if stem and stem != parts[-1]:
            if fold(parts[-1]) in _PREFERRED_PARTS:
                return [((-1, rank), name) for (_, rank), name in self._offers(stem)]
            uppers, last = dict.fromkeys([stem, *parts[-2:-1]]), parts[-1]
            joined = (
                t for up in uppers for t in (f"{up} {last}", f"{last} {up}", f"{last} of {up}")
            )
            if found := [((0, r), n) for t in joined for r, n in self._spellings.get(fold(t), ())]:
                return found
            if (name := self._grid_rows.get(fold(parts[-1]))) and len(stem.split()) > 3:
                return [((0, 0), name)]
            if len(parts) > 1 and _SOMEONE_ELSE.search(stem):
                return []
        for depth, text in enumerate(parts[::-1]):
            is_top = depth == len(parts) - 1
            # Q7 above another survey's question is not our seventh.
            is_place = _CODE.fullmatch(text) and text.lower() not in self._names
            if depth and (is_place or (is_top and spanned)):
                continue
            if found := list(self._offers(text)):
                above = [offer for upper in parts[: -depth - 1] for offer in self._offers(upper)]
                return above if is_place and above else found
        return []

    def _offers(self, header: str) -> Iterator[Offer]:
        """Each field that the header may mean."""
        # Read with the wrong separator, a whole row is one cell.
        if not header or len(header) > _LONGEST_HEADER or max(map(header.count, "|\t;")) > 8:
            return
        row = _GRID_ROW.fullmatch(header)
        if row and (name := self._grid_rows.get(fold(row[1]))):
            yield (0, 0), name
        for cuts, core in _cores(header):
            for rank, name in self._spellings.get(fold(core), ()):
                yield (cuts, rank), name
            for rank, name in self._word_sets.get(_word_set(core), ()):
                yield (cuts + 1, rank), name
        # ODK joins groups with hyphens, which also occur inside ordinary headers.
        if " " not in header and (name := re.split("[-:.]", header)[-1]) in self._names:
            yield (1, 0), name
        # "f01 Pressure" is f01, but "Q7 Shoe size" is another survey's seventh question.
        if (named := _LEADING_NAME.fullmatch(header)) and named[1].lower() in self._names:
            yield (4, 0), named[1].lower()


def _word_set(header: str) -> frozenset[str]:
    """What "Name of the mine" and "Mine's name" share. Empty for a question, whose order counts."""
    words = re.split(r"[\s'’]+", header, maxsplit=7)
    if not 1 < len(words) < 8 or "_" in header or "?" in header:
        return frozenset()
    return frozenset(filter(None, map(fold, words))) - _SMALL_WORDS


def _cores(header: str) -> Iterator[tuple[int, str]]:
    """The header, and what remains of it without the trimmings that survey tools add."""
    parts = [(0, header), *((1, half) for half in by_script(header))]
    # Kobo writes group/question, Microsoft Forms stem.row, and Qualtrics stem - row.
    marks = re.finditer(r"/|[.?।](?=\s*\D{4})", header)
    parts += [(1, header[mark.end() :]) for mark in marks][:8]
    if row := _GRID_ROW.fullmatch(header):
        parts += [(1, row[1]), *((2, half) for half in by_script(row[1]))]
    for cuts, part in parts:
        yield cuts, part
        if named := _NAME_OF.fullmatch(part):
            yield cuts + 1, named[2]
        if numbered := _NUMBERING.fullmatch(part):
            yield cuts + 1, numbered[1]
        if remarked := _REMARK.fullmatch(numbered[1] if numbered else part):
            yield cuts + 2, remarked[1]
