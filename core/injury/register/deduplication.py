"""Which incident of the study a row of a file is.

An intact document number decides. Without one on both sides, an incident is known by its mine,
date, time and narrative, or by a register's own report number and a like narrative. Each
incident answers to one row of a file only, so two people hurt in one accident stay two.
"""

import hashlib
import re
import unicodedata
from collections import defaultdict, deque
from collections.abc import Callable, Container, Hashable, Mapping, Sequence
from difflib import get_close_matches
from typing import NamedTuple

from core.injury.register.incidents import Incident
from core.progress import SILENT, Progress
from core.survey.sampling.plan import mine_key

REWORDED = (
    "it reads much like an incident of that date which the study has and this file no longer "
    "does. If it is that one, give it the new wording in the register and import again. "
    "If it is another, import it in a file without the earlier rows"
)
_UNKNOWN_MINUTE = -1
_SHARED_WORDS = 0.8
_MOST_COMPARED = 50
_PERSON = (
    "injured_number",
    "injured_name",
    "body_part",
    "nature",
    "occupation",
    "total_experience",
    "job_experience",
)
_NOT_WORDS = re.compile(r"[^\w\u0900-\u0963]+")
_ASCII_NOT_WORDS = bytes(code for code in range(128) if _NOT_WORDS.match(chr(code)))


class IncidentKey(NamedTuple):
    """What an incident is known by when it has no document number."""

    digest: bytes
    """A hash of the date and the narrative, whatever its case, spacing and punctuation."""
    mine: str
    minute: int

    @classmethod
    def of(cls, incident: Incident) -> "IncidentKey":
        words = _letters(incident["narrative"])
        digest = hashlib.blake2b(f"{incident['date']}|".encode() + words, digest_size=12).digest()
        minute = incident["accident_time"]
        return cls(
            digest,
            mine_key(incident["mine"] or ""),
            _UNKNOWN_MINUTE if minute is None else int(minute),
        )

    def may_be(self, other: "IncidentKey") -> bool:
        """An extract that leaves out the mine or the time does not make a new incident."""
        mines, minutes = {self.mine, other.mine}, {self.minute, other.minute}
        return len(mines - {""}) < 2 and len(minutes - {_UNKNOWN_MINUTE}) < 2


Signature = Callable[[Incident, IncidentKey], Hashable]

_SIGNATURES: tuple[Signature, ...] = (
    # The person first, so that two from one accident keep their own outcomes in any order.
    lambda incident, key: (key, *map(incident.get, (*_PERSON, "outcome", "days_lost"))),
    lambda incident, key: (key, *map(incident.get, _PERSON)),
    lambda _, key: key,
    lambda _, key: key.digest,
)


def is_intact(document_no: str | None) -> bool:
    return document_no is not None and len(document_no) == 12 and document_no.isdigit()


def recognise(
    rows: Sequence[tuple[Incident, IncidentKey]],
    stored: Mapping[int, Incident],
    stored_keys: Sequence[tuple[int, IncidentKey]],
    progress: Progress = SILENT,
) -> dict[int, int]:
    """The id in `stored` of each row that is there already, by the row's position."""
    by_number = {
        incident["document_no"]: id_
        for id_, incident in stored.items()
        if is_intact(incident["document_no"])
    }
    found: dict[int, int] = {}
    numbered: dict[str, int] = {}
    unnumbered = []
    for position, (incident, _) in enumerate(rows):
        number = incident["document_no"]
        if number in by_number:
            found[position] = by_number[number]
        elif is_intact(number):
            numbered.setdefault(number, position)
        else:
            unnumbered.append(position)
    # Two different numbers are two incidents, however alike they read.
    with_number = set(by_number.values())
    without_number = [stored_key for stored_key in stored_keys if stored_key[0] not in with_number]
    for positions, pool in ((list(numbered.values()), without_number), (unnumbered, stored_keys)):
        for signature in _SIGNATURES if pool else ():
            progress.check()
            if waiting := [position for position in positions if position not in found]:
                _pair(found, {at: rows[at] for at in waiting}, stored, pool, signature)
    waiting_rows = {at: rows[at][0] for at in unnumbered if at not in found}
    _pair_by_report_number(found, waiting_rows, stored)
    return found


def reworded(
    rows: Sequence[Incident], stored: Mapping[int, Incident], known: Mapping[int, int]
) -> set[int]:
    """The positions of unrecognised rows that may be edits of incidents which the file lacks.

    Adding one could count an incident twice, and pairing it could lose a second injured person.
    """
    if not known:  # The file is no later state of one that was imported.
        return set()
    missing = defaultdict(list)
    for id_ in stored.keys() - set(known.values()):
        missing[stored[id_]["date"], stored[id_]["mine"]].append(stored[id_])
    return {
        position
        for position, row in enumerate(rows)
        if position not in known and row["date"] and not is_intact(row["document_no"])
        for old in missing.get((row["date"], row["mine"]), [])[:_MOST_COMPARED]
        if _read_alike(row["narrative"], old["narrative"]) and not _other_person(row, old)
    }


def _read_alike(one: str, other: str) -> bool:
    """Whether most words of the shorter are in the longer, as after a sentence is added."""
    shorter, longer = sorted((set(text.casefold().split()) for text in (one, other)), key=len)
    return len(shorter & longer) > _SHARED_WORDS * len(shorter)


def corrects_date(
    row: Incident, id_: int, old: Incident, digests: Container[tuple[int, bytes]]
) -> bool:
    """Whether incident `id_` never had the row's date. An old file must undo nothing."""
    if not row["date"] or row["date"] == old["date"]:
        return False
    versions = (row, old | {"date": row["date"]})
    return all((id_, IncidentKey.of(version).digest) not in digests for version in versions)


def _pair(
    found: dict[int, int],
    rows: Mapping[int, tuple[Incident, IncidentKey]],
    stored: Mapping[int, Incident],
    pool: Sequence[tuple[int, IncidentKey]],
    signature: Signature,
) -> None:
    """Give each row the first free incident that shares its signature."""
    taken = set(found.values())
    queues: dict[Hashable, deque[tuple[int, IncidentKey]]] = defaultdict(deque)
    digests = {key.digest for _, key in rows.values()}
    for candidate, key in pool:
        if key.digest in digests and candidate not in taken:
            queues[signature(stored[candidate], key)].append((candidate, key))
    for position, (incident, key) in rows.items():
        queue = queues.get(signature(incident, key), deque())
        while queue and queue[0][0] in taken:
            queue.popleft()
        for candidate, stored_key in queue:
            if (
                candidate not in taken
                and stored_key.may_be(key)
                and not _other_person(incident, stored[candidate])
            ):
                found[position] = candidate
                taken.add(candidate)
                break


def _pair_by_report_number(
    found: dict[int, int], rows: Mapping[int, Incident], stored: Mapping[int, Incident]
) -> None:
    """Give each row the free incident that it corrects, the same person's first."""
    taken, free = set(found.values()), defaultdict(list)
    for id_, incident in stored.items() if rows else ():
        if incident["document_no"] and id_ not in taken:
            free[_letters(incident["document_no"])].append(id_)
    for position, row in rows.items():
        ids = free.get(_letters(row["document_no"] or ""), [])
        if alike := [id_ for id_ in ids[:_MOST_COMPARED] if _same_report(row, stored[id_])]:
            found[position] = max(
                alike, key=lambda id_: sum(row[name] == stored[id_][name] for name in _PERSON)
            )
            ids.remove(found[position])


def _same_report(row: Incident, old: Incident) -> bool:
    """A number alone proves little: mines share numbers, and a bare serial restarts each year."""
    if len({row["mine"], old["mine"]} - {None}) > 1 or _other_person(row, old):
        return False
    one, other = row["date"], old["date"]
    other_year = one and other and one[:4] != other[:4] and one[4:] != other[4:]
    if other_year and row["document_no"].isdigit():
        return False
    return _read_alike(row["narrative"], old["narrative"])


def _other_person(row: Incident, old: Incident) -> bool:
    """Whether two records name different people. One of a number and a name may have a slip."""
    numbers = [_letters(each.get("injured_number") or "").lstrip(b"0") for each in (row, old)]
    if all(numbers) and numbers[0] == numbers[1]:
        return False
    names = [(each.get("injured_name") or "").casefold().split() for each in (row, old)]
    if not all(names):
        return all(numbers)
    shorter, longer = sorted(names, key=len)
    alike = all(get_close_matches(word, longer, 1, 0.8) for word in shorter)
    return not alike or (all(numbers) and shorter != longer)


def _letters(narrative: str) -> bytes:
    if narrative.isascii():  # The same as below, at a tenth of the cost.
        return narrative.lower().encode().translate(None, _ASCII_NOT_WORDS)
    return _NOT_WORDS.sub("", unicodedata.normalize("NFKC", narrative).casefold()).encode()
