"""Consent in a file: how its cells read, and what else in the file might hold it."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable
from functools import cache, partial
from typing import Final

from core.i18n import Message, in_every_language
from core.survey.records.interviews import Consent
from core.tables.parse import cells
from core.tables.parse.columns import Column, ValueList
from core.tables.read.table import Table

REFUSED: Final = "refused"
"""The consent of someone who did not take part."""

CONSENT_LABELS: dict[str, Message] = {
    Consent.GROUP: Message("Group statistics only"),
    Consent.INDIVIDUAL: Message("Also individual advice"),
    REFUSED: Message("Does not agree"),
}

_QUESTION = Message("Do you agree to take part, and in which way?")
_TWO_WAYS = (
    "may be no, or the paper form's “Also individual advice”. Say which (in a matching file, "
    '"values": {"consent": {"2": "individual"}} or "refused")'
)
_AGREED_AS = "yes, y, true, 1, ok, agree, agreed, I agree, given, consented, haan, हाँ, हां"
_BARE_AGREEMENT = frozenset(map(cells.fold, _AGREED_AS.split(", ")))
_REFUSED_AS = ["no", "n", "false", "0", "declined", "I do not agree", "not given", "nahi", "नहीं"]
_ABOUT_CONSENT = re.compile(
    r"(?i)consent|permission|willing|particip|tak(e|ing) part|agree(d|s| to|ment)|^agree\W*$"
    r"|\bok to\b|volunt|\bopt(ed)?[ -]?(in|out)|privacy|declaration|\bsign(ed|ature|\b)|sahmat"
    r"|refus|सहमत|अनुमति"
)
_REFUSAL = re.compile(
    r"(?i)\brefus|(not|n't) (give |given? their )?(agree|consent|willing)|(no|without) consent"
    r"|(not|n't) (want|wish|like) to (take part|particip|answer)|not interested|declined to"
    r"|opted out|consent (was )?not|unwilling"
    r"|मना |सहमत नहीं|नहीं चाह|इनकार"
)
_WITHDRAWAL = re.compile(
    r"(?i)withdr(ew|awn)\b(?! (the )?(men|workers|persons|support|props))"
    r"|(remove|delete|erase) (\w+ )?(answers|data)|हटा द"
)
_LEGEND = re.compile(r"(\d)\s*[=:-]\s*([^\d,;/()]+)")
_ASKS_FOR_REFUSAL = re.compile(
    r"(?i)refus|withdr|declin|object|unwilling|opt(ed)?[ -]?out|\b(not|non)\b|मना|इनकार|वापस"
)
_ASKS_BOTH_WAYS = re.compile(r"(?i)\bor\b|\w{3} ?/ ?\w{3}|\bnot\W+(refus|withdr|declin|object)")
_YES = {*map(cells.fold, ["yes", "y", "true", "haan", "han", "ha", "हाँ", "हां"]), *"✓✔√☑"}
_NO = {*map(cells.fold, ["no", "n", "not given", "false", "nahi", "nahin", "नहीं", "x"]), *"✗✘×❌☐"}
_NOT_OURS = re.compile(
    r"(?i)(consent\W*)?(notice|date|form no|taken by).*|participant\W*(id|no|name).*"
)


def consent_column(label: Message) -> Column:
    labels = in_every_language(label).values()
    asked = in_every_language(_QUESTION).values()
    return Column(
        "consent",
        str(label),
        (*labels, "consent given", "consent type", "informed consent", *asked),
        _consent.parse,
        ticked=lambda header: not header.isdigit() and _consent.reads(header),
        values=ValueList(
            {str(consent): str(text) for consent, text in CONSENT_LABELS.items()},
            nothing="",
        ),
        guard=_may_hold_consent,
        keeps_texts=True,
        then=_doubt_blank_consent,
    )


@cache
def _consent_parser() -> Callable[[str], str | None]:
    spellings = {c: [*in_every_language(label).values()] for c, label in CONSENT_LABELS.items()}
    spellings[Consent.GROUP] += ["group only", "group statistics"]
    spellings[Consent.INDIVIDUAL] += ["individual advice"]
    spellings[REFUSED] += _REFUSED_AS
    choice = cells.choice(spellings)

    def parse(cell: str) -> str | None:
        """A bare yes does not say to what, so the import's own setting decides."""
        halves = cells.by_script(cell) or [cell]
        return None if _BARE_AGREEMENT.issuperset(map(cells.fold, halves)) else choice(cell)

    return parse


class _Consent(cells.ByColumn):
    """1 is yes only beside 0. Otherwise it is the paper form's "group statistics only", and 2,
    which is many a file's no, is asked about unless the header is the form's own question."""

    def __call__(self, cell: str) -> str | None:
        return _consent_parser()(cell)

    def parser(self, texts: Iterable[str], header: str) -> cells.Parser:
        if legend := dict(_LEGEND.findall(header)):
            return lambda cell: self(legend.get(cell, cell).strip())
        if _ASKS_FOR_REFUSAL.search(header):
            return partial(self._turned, is_plain=not _ASKS_BOTH_WAYS.search(header))
        numbers = {text for text in texts if text.isdigit()}
        if "0" in numbers and numbers <= {"0", "1"}:
            return self
        asked = map(cells.fold, in_every_language(_QUESTION).values())
        on_paper = any(text in cells.fold(header) for text in asked)
        codes = {"1": str(Consent.GROUP), "2": str(Consent.INDIVIDUAL)}

        def parse(cell: str) -> str | None:
            if cell == "2" and not on_paper:
                raise cells.BadValue(_TWO_WAYS)
            return codes.get(cell) or self(cell)

        return parse

    def _turned(self, cell: str, is_plain: bool) -> str | None:
        """Under a header such as "Refused", yes is no."""
        said = cells.fold(cell) or cell
        if said not in _YES | _NO | {"0", "1"}:
            return self(cell)
        if said == "x" or not is_plain:
            raise cells.BadValue("may mean either, under this header")
        return REFUSED if said in _YES | {"1"} else None


_consent = Column("consent", parse=_Consent())


def _may_hold_consent(header: str, texts: set[str], always_given: bool) -> bool:
    """Storing someone who refused is the worst misreading, so a doubt stops the import."""
    if any(len(text) < 200 and _WITHDRAWAL.search(text) for text in texts):
        return True
    if not always_given:
        if any(len(text) < 200 and _REFUSAL.search(text) for text in texts):
            return True
        folded = {cells.fold(text) or text for text in texts}
        if header and folded & _NO and folded <= _NO | _YES and folded != {"x"}:
            return True
        if header and len(folded) <= 3 and folded & _NO - {"n", "x"}:  # "OK" and "No", say.
            return True
        if header and any(f"not{text}" in folded for text in folded):  # Signed, and not signed.
            return True
    last = re.split("[/-]", header)[-1]  # Kobo and ODK put the name of a group in front.
    if not _ABOUT_CONSENT.search(header if " " in header else last) or _NOT_OURS.fullmatch(last):
        return False
    return not always_given or any(map(_consent.reads, texts))


def _doubt_blank_consent(table: Table) -> None:
    """A blank may repeat the cell above, as after saving merged cells as CSV.

    Not so if the column starts blank: then it marks only the exceptions.
    """
    texts, consents, above = table.texts.get("consent", []), table.values["consent"], None
    repeats, blanks = table.matching.blanks_repeat, texts.count("")
    if not (repeats or any(texts[:1])):
        return
    has_column = table.having({"consent"})
    for position, text in enumerate(texts):
        if text and cells.is_missing(text):
            cause = f"“{text}” does not say whether they agreed"
            table.reject(table.row_at(position), cause, "consent")
        elif text or not has_column[position]:
            above = consents[position]
        elif repeats or (above == Consent.GROUP and blanks > 1):
            consents[position] = above
        elif above == REFUSED:
            cause = "it is blank below a refusal, which it may repeat. Fill it in"
            table.reject(table.row_at(position), cause, "consent")
