"""Finding whom a typed employee number means, when it may lack or add leading zeros.

Stored hashes are of the number as it was first written, so each spelling is hashed and looked up.
"""

import re
from typing import NamedTuple

from core.study.erasure import withdrawn_people
from core.study.study import Study
from core.survey.records.identity import person_of, tidy_number
from core.survey.store import drafts as store

_LONGEST_PADDED = 12


class KnownWorker(NamedTuple):
    number: str
    """As the study spells it."""
    name: str
    """Empty unless the roster or a sample has it."""


def find_workers(study: Study, typed: str) -> list[KnownWorker]:
    """Everyone whom the study knows by this number but for leading zeros, an exact match first."""
    numbers = {person_of(study, number): number for number in _spellings(tidy_number(typed))}
    names = dict.fromkeys(withdrawn_people(study), "") | store.names_of(study, list(numbers))
    return [KnownWorker(number, names[p]) for p, number in numbers.items() if p in names]


def known_number(study: Study, typed: str) -> str:
    """The study's spelling of a number where it knows just one, and else the number as typed."""
    workers = find_workers(study, typed)
    return workers[0].number if len(workers) == 1 else tidy_number(typed)


def _spellings(number: str) -> list[str]:
    if not (match := re.fullmatch(r"(.*?)0*([0-9]+)", number)):
        return [number] if number else []
    prefix, digits = match.groups()
    widths = range(len(digits), _LONGEST_PADDED + 1)
    return [number, *(s for width in widths if (s := prefix + digits.zfill(width)) != number)]
