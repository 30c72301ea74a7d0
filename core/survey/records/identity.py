"""How people and interviews are recognised without keeping who they are."""

import re
import unicodedata
import uuid

from core.study.keys import READABLE
from core.study.study import Study
from core.survey.store import revisions as store

_CODE_LENGTH = 9
_PSEUDONYM, _PSEUDONYM_BYTES = "anon-", 6
_CODE_SYMBOLS = READABLE.upper()


def western_digits(text: str) -> str:
    """`text` with Devanagari or any other digits as 0 to 9."""
    return text if text.isascii() else re.sub(r"\d", lambda digit: str(int(digit[0])), text)


def tidy_number(respondent_id: str) -> str:
    """An employee number as it is kept: exactly, but for its script of digits and stray spaces."""
    return western_digits(unicodedata.normalize("NFKC", respondent_id)).strip()


def person_of(study: Study, respondent_id: str) -> str:
    """A keyed hash of an employee number, in any letter case; empty if there is no number."""
    number = tidy_number(respondent_id).casefold()
    return study.digest(f"person {number}").hex()[:32] if number else ""


def pseudonym(study: Study, person: str) -> str:
    """What an export without identities calls a worker, in every round."""
    return _PSEUDONYM + study.digest(f"pseudonym {person}")[:_PSEUDONYM_BYTES].hex()


def behind_pseudonym(study: Study, text: str) -> str:
    """The keyed hash of the worker whom this study's exports call `text`, or else empty."""
    name = text.strip().casefold()
    if not name.startswith(_PSEUDONYM):
        return ""
    people = store.people(study)
    return next((person for person in people if pseudonym(study, person) == name), "")


def derived_id(study: Study, *identity: str) -> str:
    """The UUID of an imported interview that has none: the same whenever `identity` is."""
    return str(uuid.UUID(bytes=study.digest("\n".join(("interview", *identity)))[:16], version=4))


def withdrawal_code(study: Study, interview_id: str) -> str:
    """What the respondent takes away, such as "K7M2Q-9XA4T". The last symbol checks the rest."""
    digest = study.digest(f"code {interview_id}")
    return _with_check([byte % len(_CODE_SYMBOLS) for byte in digest[:_CODE_LENGTH]])


def parse_code(text: str) -> str | None:
    """`text` as a withdrawal code, or None if it is not one or has a slip in it."""
    symbols = re.sub(r"[\s-]", "", western_digits(text)).upper()
    if len(symbols) != _CODE_LENGTH + 1 or not set(symbols) <= set(_CODE_SYMBOLS):
        return None
    code = _with_check([_CODE_SYMBOLS.index(symbol) for symbol in symbols[:-1]])
    return code if code[-1] == symbols[-1] else None


def looks_like_code(text: str) -> bool:
    """Whether `text` is written as a code is, valid or not, and unlike an employee number."""
    written = re.fullmatch(
        f"[{_CODE_SYMBOLS}]{{5}}[ -][{_CODE_SYMBOLS}]{{5}}", text.strip().upper()
    )
    return bool(written) and not text.strip()[-5:].isdigit()


def _with_check(digits: list[int]) -> str:
    # There are 31 symbols, a prime, so weights by place catch any one slip or swap.
    check = sum(place * digit for place, digit in enumerate(digits, 1)) % len(_CODE_SYMBOLS)
    code = "".join(_CODE_SYMBOLS[digit] for digit in (*digits, check))
    return f"{code[:5]}-{code[5:]}"
