"""How people and interviews are recognised without keeping who they are."""

import re
import unicodedata
import uuid

from core.study.keys import READABLE
from core.study.study import Study
from core.survey.store import revisions as store

CODE_LENGTH = 9
_PSEUDONYM, _PSEUDONYM_BYTES = "anon-", 6
CODE_SYMBOLS = READABLE.upper()
_CUSTOM_VERSION = "8"
"""Of a UUID whose bits are the application's own."""


def western_digits(text: str) -> str:
    """`text` with Devanagari or any other digits as 0 to 9."""
    return text if text.isascii() else re.sub(r"\d", lambda digit: str(int(digit[0])), text)


def tidy_number(respondent_id: str) -> str:
    """An employee number as it is kept: exactly, but for its script of digits and stray spaces."""
    if respondent_id.isascii():
        return respondent_id.strip()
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


def id_carrying(study: Study, code: str) -> str:
    """The UUID of an interview whose withdrawal code a phone has made.

    The code is encrypted in its last 48 bits, so every copy of the study can work it out from the
    id, as it can any other, and nobody else can.
    """
    digits = [CODE_SYMBOLS.index(symbol) for symbol in code.replace("-", "")[:CODE_LENGTH]]
    number = sum(digit * len(CODE_SYMBOLS) ** place for place, digit in enumerate(digits))
    tag = study.digest(f"phone {code}").hex()
    head = f"{tag[:8]}-{tag[8:12]}-{_CUSTOM_VERSION}{tag[12:15]}-8{tag[15:18]}-"
    return f"{head}{number ^ _pad(study, head):012x}"


def withdrawal_code(study: Study, interview_id: str) -> str:
    """What the respondent takes away, such as "K7M2Q-9XA4T". The last symbol checks the rest."""
    if code := _carried_code(study, interview_id):
        return code
    digest = study.digest(f"code {interview_id}")
    return _with_check([byte % len(CODE_SYMBOLS) for byte in digest[:CODE_LENGTH]])


def parse_code(text: str) -> str | None:
    """`text` as a withdrawal code, or None if it is not one or has a slip in it."""
    symbols = re.sub(r"[\s-]", "", western_digits(text)).upper()
    if len(symbols) != CODE_LENGTH + 1 or not set(symbols) <= set(CODE_SYMBOLS):
        return None
    code = _with_check([CODE_SYMBOLS.index(symbol) for symbol in symbols[:-1]])
    return code if code[-1] == symbols[-1] else None


def looks_like_code(text: str) -> bool:
    """Whether `text` is written as a code is, valid or not, and unlike an employee number."""
    written = re.fullmatch(f"[{CODE_SYMBOLS}]{{5}}[ -][{CODE_SYMBOLS}]{{5}}", text.strip().upper())
    return bool(written) and not text.strip()[-5:].isdigit()


def _carried_code(study: Study, interview_id: str) -> str | None:
    if interview_id[14:15] != _CUSTOM_VERSION or not re.fullmatch(
        "[0-9a-f]{12}", interview_id[24:]
    ):
        return None
    number, base = int(interview_id[24:], 16) ^ _pad(study, interview_id[:24]), len(CODE_SYMBOLS)
    code = _with_check([number // base**place % base for place in range(CODE_LENGTH)])
    return code if id_carrying(study, code) == interview_id else None


def _pad(study: Study, head: str) -> int:
    return int.from_bytes(study.digest(f"pad {head}")[:6])


def _with_check(digits: list[int]) -> str:
    # There are 31 symbols, a prime, so weights by place catch any one slip or swap.
    check = sum(place * digit for place, digit in enumerate(digits, 1)) % len(CODE_SYMBOLS)
    code = "".join(CODE_SYMBOLS[digit] for digit in (*digits, check))
    return f"{code[:5]}-{code[5:]}"
