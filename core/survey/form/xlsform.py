"""XLSForm: the names that MineRisk gives a meaning, and a file's rows with their languages."""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from core.errors import MineRiskError
from core.i18n import code_and_name
from core.survey.exchange.consent_cells import REFUSED
from core.survey.form.answers import YOUNGEST_START
from core.survey.form.questionnaire import Text
from core.tables.formats.sources import open_source
from core.tables.formats.workbooks import Workbook
from core.tables.parse.cells import fold
from core.tables.read.locating import filled_rows

NOTICE = "consent_notice"
"""The note that holds the consent notice."""
TOOK_PART = f"${{consent}} != '{REFUSED}'"
"""After a refusal, nothing else is asked."""
FITS_AGE = f" and (${{age}} = '' or . <= ${{age}} - {YOUNGEST_START})"
"""What the constraint on experience adds to its range."""

WITHDRAWAL_ROWS = ("withdrawal_seed", "withdrawal_code", "withdrawal_note")
"""With these a phone makes and shows a withdrawal code."""

TITLE, ALIASES, RISK_FACTOR, OFF_SCALE = "short_name", "aliases", "risk_factor", "off_scale"
KEY = "key"
"""Columns of our own, which Kobo and ODK ignore."""
PRACTICE = "practice"
"""In `RISK_FACTOR`, marks the note that a laptop asks as a practice item."""

_NAMED_LANGUAGE = re.compile(r"(.+?)\s*\(([^\s()]+)\)")
_UNTRANSLATED_PREFIXES = {"media", "bind", "body", "instance"}
_OTHER_NAMES = {"relevance": "relevant", "calculate": "calculation", "caption": "label"}
_KEY_COLUMNS = {"type", "listname", "formtitle", "formid", "defaultlanguage"}
_MOST_ROWS = 5_000


class XLSFormError(MineRiskError):
    """The XLSForm is broken, or lacks what a study needs."""


class IncompleteForm(XLSFormError):
    """A sound form that is no risk survey. Its questions can be added to a study's own."""


@dataclass
class FormRow:
    sheet: str
    number: int
    cells: dict[str, Text] = field(default_factory=dict)
    """The filled cells by column, and within each by language code."""

    def __getitem__(self, column: str) -> str:
        return next(iter(self.cells.get(column, {}).values()), "")

    def text(self, column: str) -> Text:
        """The wording, without the translations that only repeat the English."""
        text = self.cells.get(column, {})
        return {
            code: words for code, words in text.items() if code == "en" or words != text.get("en")
        }

    def __str__(self) -> str:
        name = f" ({self['name']})" if self["name"] else ""
        return f"Sheet {self.sheet}, row {self.number}{name}"


class FormSheets:
    """The survey and choices sheets of one file, and the languages that they use."""

    def __init__(self, path: Path) -> None:
        source = open_source(path)
        if not isinstance(source, Workbook) or "survey" not in _sheet_names(source):
            raise XLSFormError(f"{path.name} is not an XLSForm: it has no sheet called “survey”.")
        self._book = source
        self.languages: dict[str, str] = {}
        self._default = "English"
        for settings in self._rows("settings")[:1]:
            self._default = settings["default_language"] or self._default
        self.languages.clear()
        self.survey, self.choices = self._rows("survey"), self._rows("choices")

    def _rows(self, sheet: str) -> list[FormRow]:
        if sheet not in _sheet_names(self._book):
            return []
        lines = filled_rows(self._book, _sheet_names(self._book)[sheet])
        # A title may stand above the header.
        headers = next((row for _, row in lines if not _KEY_COLUMNS.isdisjoint(map(fold, row))), [])
        rows: list[FormRow] = []
        for number, cells in lines:
            if len(rows) == _MOST_ROWS:
                raise XLSFormError(f"The sheet {sheet} has more than {_MOST_ROWS:,} rows.")
            rows.append(FormRow(sheet, number))
            for header, cell in zip(headers, cells, strict=True):
                if header.strip() and cell.strip():
                    column, code = self._split(header)
                    rows[-1].cells.setdefault(column, {})[code] = cell.strip()
        return rows

    def _split(self, header: str) -> tuple[str, str]:
        """The column and language code in a header such as `label::English (en)`."""
        column, _, language = (part.strip() for part in header.replace("::", ":").partition(":"))
        column = "_".join(column.lower().split())
        column = _OTHER_NAMES.get(column, column)
        if column in _UNTRANSLATED_PREFIXES:
            return header.strip(), ""
        if not language and column not in ("label", "hint", "constraint_message", TITLE):
            return column, ""
        code, name = language_named(language or self._default)
        if column == "label":
            self.languages.setdefault(code, name)
        return column, code


def _sheet_names(book: Workbook) -> dict[str, str]:
    return {name.strip().lower(): name for name in book.sheets}


@cache
def language_named(name: str) -> tuple[str, str]:
    """The code and own name of a language written as “Bengali”, “বাংলা” or “Bangla (bn)”.

    One that the Unicode locale data does not know has its name for a code.
    """
    if named := _NAMED_LANGUAGE.fullmatch(name.replace("（", "(").replace("）", ")")):
        return named[2].lower(), (code_and_name(named[1]) or ("", named[1]))[1]
    if known := code_and_name(name):
        return known
    from babel import Locale

    codes = (code for code, each in Locale("en").languages.items() if fold(each) == fold(name))
    return next(codes, fold(name)), name
