"""What the text of a row shows it to be: a total, a signature, or an ordinary record."""

import re
from collections.abc import Collection

from core.tables.parse.cells import is_missing

_TOTAL_WORD = (
    r"((grand|sub|net)[ -]?)?totals?|(carried|brought) (forward|over)|[bc]/f|कुल|योग|महायोग"
)
_TOTAL = re.compile(
    rf"(?i)({_TOTAL_WORD})([\s:.(-]+((for|of|in|up ?to)\b.{{1,30}}|(\S+ ?){{0,3}}))?"
    rf"|(\S+ ){{1,3}}({_TOTAL_WORD})[\s:.-]*"
)
_STATISTIC = re.compile(
    r"(?i)(overall |group )?(sum|count|n|mean|average|avg|median|mode|max(imum)?|min(imum)?|s\.?d"
    r"|st(an)?d(ard)?\.? ?dev\w*|variance|highest|lowest|range|औसत)( scores?)?( \(.*\))?[\s:.]*"
)
FIGURE = re.compile(r"[-+]?[\d\s.,]*%?|\d+ [^\W\d]+\.?|#DIV/0!")
SIGNATURE = re.compile(r"(?i)\W*(sd/|signature\b|(signed|prepared|checked|verified) by\b|note ?:)")
LONGEST_LABEL = 60
_IN_EVERY_TOTAL = ("total", "carried", "brought", "/f", "कुल", "योग")

UNCLEAR_LINE = (
    "it may continue the row above or be a record of its own. "
    "Join it to that row, or fill in its other cells"
)
UNCLEAR_TOTAL = (
    "it has words where the row above has a number, and otherwise only figures, so it may be a "
    "summary. Delete it if so; if not, give it a number or clear that cell"
)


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
    words = [text for text in texts if not FIGURE.fullmatch(text) and not text.startswith("=")]
    if not 0 < len(words) <= 2 or max(map(len, words)) > LONGEST_LABEL:
        return False
    if len(words) == 2:
        return any(re.fullmatch(rf"(?i)({_TOTAL_WORD})\W*", word) for word in words) and not any(
            map(str.isdigit, words[0] + words[1])
        )
    return bool(_TOTAL.fullmatch(words[0]) or (_STATISTIC.fullmatch(texts[0])))
