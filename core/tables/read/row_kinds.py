"""What a row below a header is: a record, the rest of one, a total or a note.

Most tables lead each record with a serial number, an id or a date. A row that has none of them
is the one to doubt.
"""

import re
from collections.abc import Collection
from enum import Enum, auto

from core.tables.parse.cells import is_ditto, is_missing
from core.tables.parse.dates import Dates
from core.tables.read.locating import Header, HeaderFinder, SheetRow

_TOTAL_WORD = (
    r"((grand|sub|net)[ -]?)?totals?|(carried|brought) (forward|over)|[bc]/f"
    r"|cumulative|progressive|कुल|योग|महायोग"
)
_TOTAL = re.compile(
    rf"(?i)({_TOTAL_WORD})([\s:.(-]+((for|of|in|up ?to)\b.{{1,30}}|(\S+ ?){{0,3}}))?"
    rf"|(\S+ ){{1,3}}({_TOTAL_WORD})[\s:.-]*"
)
_STATISTIC = re.compile(
    r"(?i)(overall |group )?(sum|count|n|mean|average|avg|median|mode|max(imum)?|min(imum)?|s\.?d"
    r"|st(an)?d(ard)?\.? ?dev\w*|variance|highest|lowest|range|औसत)( scores?)?( \(.*\))?[\s:.]*"
)
_FIGURE = re.compile(r"[-+]?[\d\s.,]*%?|\d+ [^\W\d]+\.?|#DIV/0!")
_SIGNATURE = re.compile(
    r"(?i)\W*(sd/|signature\b|(signed|prepared|checked|verified|approved) (by|and found)\b"
    r"|(note|n\.?b\.?) ?:|हस्ताक्षर|cop(y|ies) (forwarded )?to\b|c\.?c\.? ?:)"
)
_LONG_TOTAL = re.compile(rf"(?i)({_TOTAL_WORD})\b.{{,80}}|.{{,80}}\b({_TOTAL_WORD})[\W\d]*")
_SUMMARY = re.compile(r"(?i)(\S+ ){,3}(totals?|average|avg|mean|median|औसत)\b\W*.{,30}")
SERIAL = re.compile(r"\s*\(?\d+[.)]?\s*")
LONGEST_LABEL = 60
_IN_EVERY_TOTAL = (
    "total",
    "cumulative",
    "progressive",
    "carried",
    "brought",
    "/f",
    "कुल",
    "योग",
    "average",
    "avg",
    "mean",
    "median",
    "औसत",
)

UNCLEAR_LINE = (
    "it may continue the row above or be a record of its own. "
    "Join it to that row, or fill in its other cells"
)
UNCLEAR_TOTAL = (
    "it has words where the row above has a number, and otherwise only figures, so it may be a "
    "summary. Delete it if so; if not, give it a number or clear that cell"
)


class RowKind(Enum):
    RECORD = auto()
    CONTINUATION = auto()
    COMPANION = auto()
    """Another person of the record above, with what they share left blank."""
    TOTAL = auto()
    NOTE = auto()
    UNUSED = auto()
    """All that it holds, such as a serial number, is in columns that are not read."""
    UNCLEAR_LINE = auto()
    UNCLEAR_TOTAL = auto()


class RowJudge:
    """Says what each row of one table is. The first record shows how its records begin."""

    def __init__(self, finder: HeaderFinder, header: Header) -> None:
        self._finder, self._header = finder, header
        self._columns = {at: finder.columns[name] for at, name in header.fields.items()}
        self._running = next((at for at, column in self._columns.items() if column.wraps), None)
        self.first = next((at for at, parts in enumerate(header.parts) if parts), 0)
        """The position of the first column."""
        self.numbered = False
        """Whether that holds a serial number or an id."""
        self.wraps = self._running is not None
        self._leads: list[int] | None = None
        self._signed_off = False

    def learn(self, record: SheetRow) -> None:
        self._signed_off = False
        if not self._leads:
            naming = [
                at
                for at, column in self._columns.items()
                if column.is_id or column.names_row or isinstance(column.parse, Dates)
            ]
            serial = [self.first] * (self.first not in self._columns)
            self._leads = [at for at in (*serial, *naming) if self._leads_with(record, at)]
            column = self._columns.get(self.first)
            self.numbered = self.first in self._leads and not (column and not column.is_id)

    def kind_of(self, line: SheetRow, above: SheetRow | None, after_total: bool) -> RowKind:
        """`above` is the record that ends in the line before, if one does."""
        own = line.own()
        matched = {at: text for at, text in own.items() if at in self._columns}
        if (self._leads is not None or self.wraps) and is_total(own):
            return RowKind.TOTAL
        if self._is_title_or_sign_off(line, own):
            self._signed_off |= bool(_SIGNATURE.match(next(iter(own.values()))))
            return RowKind.NOTE
        if self._signed_off and self.wraps and len(matched) == 1:  # Whom the copies go to, say.
            return RowKind.NOTE
        unled = self._leads and not any(self._leads_with(line, at) for at in self._leads)
        if (unled or not self._leads) and self._is_summary(own):
            return RowKind.TOTAL
        if unled and (kind := self._aside(line, own, after_total)):
            return kind
        if len(self._header.found) > 1 and not line.from_left.intersection(self._columns):
            if self._running is not None and list(matched) == [self._running]:
                return self._second_line(line, above, self._running)
            if above and matched and (kind := self._under(line, above, matched, bool(unled))):
                return kind
        if self._is_note(line, own) and not (
            self.numbered and SERIAL.fullmatch(line.text(self.first))
        ):
            return RowKind.NOTE
        is_numbered = self.wraps and line.from_above and SERIAL.fullmatch(own.get(self.first, ""))
        if self._columns and not (matched or is_numbered):
            return RowKind.UNUSED
        if self._is_slight(line):
            return RowKind.UNCLEAR_LINE
        only_figures = all(map(_FIGURE.fullmatch, list(own.values())[1:]))
        is_unclear = only_figures and self.numbered and is_words(line.text(self.first))
        return RowKind.UNCLEAR_TOTAL if is_unclear else RowKind.RECORD

    def _leads_with(self, line: SheetRow, at: int) -> bool:
        text, column = line.text(at), self._columns.get(at)
        if at in line.from_above or is_ditto(text):
            return True
        if column is None:
            return bool(SERIAL.fullmatch(text))
        if isinstance(column.parse, Dates):
            return column.reads(text) or (text[:1].isdigit() and " " not in text)
        return " " not in text and any(map(str.isdigit, text))

    def _is_title_or_sign_off(self, line: SheetRow, own: dict[int, str]) -> bool:
        first = next(iter(own.values()))
        if line.from_above or first[0].isdigit():
            return False
        is_footnote = first[0] == "*" and len(own) == 1
        if (is_footnote or _SIGNATURE.match(first)) and len(self._header.found) > 1:
            return True
        is_labelled = len(own) > 1 and bool(
            self._finder.labelled_in(SheetRow(0, [*own.values()][:2]))
        )
        return is_labelled and not self._finder.holds_values(line, self._header)

    def _is_slight(self, line: SheetRow) -> bool:
        """Among numbered incidents, a few words with no number or class, as in a signature."""
        if self._running is None or not self.numbered or self._leads_with(line, self.first):
            return False
        classes = [at for at, column in self._columns.items() if column.counts_people]
        is_short = 0 < len(line.text(self._running).split()) < 5
        return is_short and bool(classes) and not any(map(line.text, classes))

    def _is_summary(self, own: dict[int, str]) -> bool:
        """Figures beside a label such as "North average", which is no answer and no narrative."""
        words = {at: text for at, text in own.items() if not _FIGURE.fullmatch(text)}
        if len(words) > min(2, len(own) - 1):
            return False
        return any(_SUMMARY.fullmatch(text) and self._may_label(at) for at, text in words.items())

    def _may_label(self, at: int) -> bool:
        if column := self._columns.get(at):
            is_below_records = column.in_titles and self._leads is not None
            return column.is_id or is_below_records or isinstance(column.parse, Dates)
        return at == self.first or not any(self._header.parts[at : at + 1])

    def _aside(self, line: SheetRow, own: dict[int, str], after_total: bool) -> RowKind | None:
        """A total or a note, among the rows that do not begin as a record does."""
        repeated = {at for at, column in self._columns.items() if column.repeats and column.values}
        own = {at: text for at, text in own.items() if at not in repeated or not self.wraps}
        words = {at: text for at, text in own.items() if not _FIGURE.fullmatch(text)}
        has_figures = len(words) < len(own)
        label = next(iter(words.values()), "")
        if (
            len(words) == 1
            and (has_figures or label[-1].isdigit())
            and _LONG_TOTAL.fullmatch(label)
        ):
            return RowKind.TOTAL
        labelled = not words.keys().isdisjoint(self._leads or ())
        lacking = any(c.required and not line.text(at) for at, c in self._columns.items())
        if has_figures and len(words) == labelled and (lacking or after_total):
            return RowKind.TOTAL
        if self._running is not None and len(own) < 3:  # A job title may stand under the narrative.
            lacking = len(line.text(self._running).split()) < 3
        return RowKind.NOTE if labelled and lacking and len(own) < 4 else None

    def _under(
        self, line: SheetRow, above: SheetRow, matched: dict[int, str], unled: bool
    ) -> RowKind | None:
        """In a table with running text, a record may take several rows."""
        if self._running is None:
            return None
        text = matched.get(self._running, "")
        taken = {column.name for at, column in self._columns.items() if above.text(at)}
        twice = [c for at in matched if (c := self._columns[at]).name in taken and not c.wraps]
        clashes = any(column.values or not column.reads_any_text for column in twice)
        if text[:1].islower() and not (clashes or self._finder.holds_values(line, self._header)):
            lacks = any(above.text(at) and not line.text(at) for at in self._columns)
            return RowKind.CONTINUATION if lacks else None
        if not unled or any(line.text(at) for at in self._leads or ()):
            return None
        if clashes:
            return None if text or len(matched) < 2 else RowKind.COMPANION
        if not twice and (self.numbered or not text[:1].isupper()):
            return RowKind.CONTINUATION
        return RowKind.UNCLEAR_LINE if twice and len(matched) > 1 and self.numbered else None

    def _is_note(self, line: SheetRow, own: dict[int, str]) -> bool:
        if line.from_above or len(own) > 1 or self._finder.holds_values(line, self._header):
            return False
        [(at, text)] = own.items()
        if line.from_left.intersection(self._columns) or at not in self._columns:
            return True
        # An employee number alone is a record that lacks the rest.
        is_code = " " not in text and any(map(str.isdigit, text))
        return len(self._header.found) > 1 and not is_code

    def _second_line(self, line: SheetRow, above: SheetRow | None, at: int) -> RowKind:
        """A row with nothing but running text: more of the record above, a note, or a record."""
        text = line.text(at)
        if above is None:
            is_first = self._header.lines[-1].number == line.number - 1
            is_record = is_first or line.from_above or len(line.own()) > 1
            return RowKind.RECORD if is_record else RowKind.NOTE
        others = (each for n, each in line.own().items() if n != at)
        if not above.text(at) or any(map(SERIAL.fullmatch, others)):
            return RowKind.RECORD
        sparse = not any(above.text(n) for n in self._columns if n != at)
        numbered = any(SERIAL.fullmatch(above.text(n)) for n in range(at) if n not in self._columns)
        unfinished = not above.text(at).endswith((".", "।", "!", "?"))
        if not sparse and (numbered or text[0].islower() or (unfinished and not text[0].isupper())):
            return RowKind.CONTINUATION
        return RowKind.RECORD if sparse or line.from_above else RowKind.UNCLEAR_LINE


def is_words(cell: str) -> bool:
    """Whether a cell holds words, and not a number or a code such as E12."""
    text = cell.strip()
    if text[-1:].isdigit() or is_missing(text):
        return False
    return any(map(str.isalpha, text)) and (" " in text or not any(map(str.isdigit, text)))


def may_label_totals(texts: Collection[str]) -> bool:
    """A quick test of many cells at once, which is true for any that `is_total` goes by."""
    short = [text for text in texts if len(text) <= LONGEST_LABEL]
    together = "\n".join(short).lower()
    return any(word in together for word in _IN_EVERY_TOTAL) or any(
        map(_STATISTIC.fullmatch, map(str.strip, short))
    )


def is_total(own: dict[int, str]) -> bool:
    """Figures and a word such as Total, perhaps beside the name of what is totalled."""
    texts = list(own.values())
    words = [text for text in texts if not _FIGURE.fullmatch(text) and not text.startswith("=")]
    if not 0 < len(words) <= 2 or max(map(len, words)) > LONGEST_LABEL:
        return False
    if len(words) == 2:
        return any(re.fullmatch(rf"(?i)({_TOTAL_WORD})\W*", word) for word in words) and not any(
            map(str.isdigit, words[0] + words[1])
        )
    return bool(_TOTAL.fullmatch(words[0]) or (_STATISTIC.fullmatch(texts[0])))
