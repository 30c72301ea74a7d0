"""Which incident of the study a row of a file is.

An intact document number decides. Without one on both sides, an incident is known by its mine,
date, time and narrative, or by a register's own report number and a like narrative. Each
incident answers to one row of a file only, so two people hurt in one accident stay two.
"""

import hashlib
import re
import unicodedata
from collections import defaultdict, deque
from collections.abc import Callable, Container, Hashable, Iterable, Mapping, Sequence
from typing import NamedTuple

from core.injury.register.incidents import Incident
from core.progress import SILENT, Progress
from core.study.connection import Connection

_UNKNOWN_MINUTE = -1
_SHARED_WORDS = 0.8
_MOST_WITH_A_NUMBER = 50
_PERSON = ("body_part", "nature", "occupation", "total_experience", "job_experience")
_NOT_WORDS = re.compile(r"[^\w\u0900-\u0963]+")
_ASCII_NOT_WORDS = bytes(code for code in range(128) if _NOT_WORDS.match(chr(code)))


class Telling(NamedTuple):
    """What an incident is known by when it has no document number."""

    story: bytes
    """A hash of the date and the narrative, whatever its case, spacing and punctuation."""
    mine: str
    minute: int

    @classmethod
    def of(cls, incident: Incident) -> "Telling":
        words = _letters(incident["narrative"])
        story = hashlib.blake2b(f"{incident['date']}|".encode() + words, digest_size=12).digest()
        minute = incident["accident_time"]
        return cls(
            story, incident["mine"] or "", _UNKNOWN_MINUTE if minute is None else int(minute)
        )

    def may_be(self, other: "Telling") -> bool:
        """An extract that leaves out the mine or the time does not make a new incident."""
        mines, minutes = {self.mine, other.mine}, {self.minute, other.minute}
        return len(mines - {""}) < 2 and len(minutes - {_UNKNOWN_MINUTE}) < 2


Key = Callable[[Incident, Telling], Hashable]

_KEYS: tuple[Key, ...] = (
    # The person first, so that two from one accident keep their own outcomes in any order.
    lambda incident, telling: (telling, *map(incident.get, (*_PERSON, "outcome", "days_lost"))),
    lambda incident, telling: (telling, *map(incident.get, _PERSON)),
    lambda _, telling: telling,
    lambda _, telling: telling.story,
)


def is_intact(document_no: str | None) -> bool:
    return document_no is not None and len(document_no) == 12 and document_no.isdigit()


def recognise(
    rows: Sequence[tuple[Incident, Telling]],
    stored: Mapping[int, Incident],
    tellings: Sequence[tuple[int, Telling]],
    progress: Progress = SILENT,
) -> dict[int, int]:
    """The id in `stored` of each row that is there already, by the row's position."""
    by_number = {
        incident["document_no"]: key
        for key, incident in stored.items()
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
    without_number = [told for told in tellings if told[0] not in with_number]
    for positions, pool in ((list(numbered.values()), without_number), (unnumbered, tellings)):
        for key in _KEYS:
            progress.check()
            if waiting := [position for position in positions if position not in found]:
                _pair(found, {at: rows[at] for at in waiting}, stored, pool, key)
    waiting_rows = {at: rows[at][0] for at in unnumbered if at not in found}
    _pair_by_report_number(found, waiting_rows, stored)
    return found


def read_alike(one: str, other: str) -> bool:
    """Whether most words of the shorter are in the longer, as after a sentence is added."""
    shorter, longer = sorted((set(text.casefold().split()) for text in (one, other)), key=len)
    return len(shorter & longer) > _SHARED_WORDS * len(shorter)


def corrects_date(
    row: Incident, key: int, old: Incident, stories: Container[tuple[int, bytes]]
) -> bool:
    """Whether incident `key` never had the row's date. An old file must undo nothing."""
    if not row["date"] or row["date"] == old["date"]:
        return False
    versions = (row, old | {"date": row["date"]})
    return all((key, Telling.of(version).story) not in stories for version in versions)


def read_tellings(connection: Connection) -> list[tuple[int, Telling]]:
    rows = connection.execute("SELECT incident, story, mine, minute FROM tellings")
    return [(row[0], Telling(*row[1:])) for row in rows]


def write_tellings(connection: Connection, tellings: Iterable[tuple[int, Telling]]) -> None:
    connection.executemany(
        "INSERT OR IGNORE INTO tellings VALUES (?, ?, ?, ?)",
        [(key, *telling) for key, telling in tellings],
    )


def _pair(
    found: dict[int, int],
    rows: Mapping[int, tuple[Incident, Telling]],
    stored: Mapping[int, Incident],
    pool: Sequence[tuple[int, Telling]],
    key: Key,
) -> None:
    """Give each row the first free incident that shares its key."""
    taken = set(found.values())
    queues: dict[Hashable, deque[tuple[int, Telling]]] = defaultdict(deque)
    stories = {telling.story for _, telling in rows.values()}
    for candidate, telling in pool:
        if telling.story in stories and candidate not in taken:
            queues[key(stored[candidate], telling)].append((candidate, telling))
    for position, (incident, telling) in rows.items():
        queue = queues.get(key(incident, telling), deque())
        while queue and queue[0][0] in taken:
            queue.popleft()
        for candidate, told in queue:
            if candidate not in taken and told.may_be(telling):
                found[position] = candidate
                taken.add(candidate)
                break


def _pair_by_report_number(
    found: dict[int, int], rows: Mapping[int, Incident], stored: Mapping[int, Incident]
) -> None:
    """Give each row the free incident that it corrects, the same person's first."""
    taken, free = set(found.values()), defaultdict(list)
    for key, incident in stored.items() if rows else ():
        if incident["document_no"] and key not in taken:
            free[_letters(incident["document_no"])].append(key)
    for position, row in rows.items():
        keys = free.get(_letters(row["document_no"] or ""), [])
        if alike := [key for key in keys[:_MOST_WITH_A_NUMBER] if _same_report(row, stored[key])]:
            found[position] = max(
                alike, key=lambda key: sum(row[name] == stored[key][name] for name in _PERSON)
            )
            keys.remove(found[position])


def _same_report(row: Incident, old: Incident) -> bool:
    """A number alone proves little: mines share numbers, and a bare serial restarts each year."""
    if len({row["mine"], old["mine"]} - {None}) > 1:
        return False
    one, other = row["date"], old["date"]
    other_year = one and other and one[:4] != other[:4] and one[4:] != other[4:]
    if other_year and row["document_no"].isdigit():
        return False
    return read_alike(row["narrative"], old["narrative"])


def _letters(narrative: str) -> bytes:
    if narrative.isascii():  # The same as below, at a tenth of the cost.
        return narrative.lower().encode().translate(None, _ASCII_NOT_WORDS)
    return _NOT_WORDS.sub("", unicodedata.normalize("NFKC", narrative).casefold()).encode()
