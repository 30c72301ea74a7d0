"""Which incident of the study a row of a file is.

An intact document number decides. Without one on both sides, an incident is known by its mine,
date, time and narrative, or by a register's own report number and a like narrative. Each
incident answers to one row of a file only, so two people hurt in one accident stay two.
"""

import hashlib
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Hashable, Sequence
from difflib import get_close_matches
from functools import cache
from typing import NamedTuple

from core.injury.register.fields import Severity, severity
from core.injury.register.incidents import Incident, Stage
from core.injury.store import incident_rows
from core.progress import SILENT, Progress
from core.study.study import Study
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
_NOBODY_IN_PARTICULAR = re.compile(r"(?i)known|worker|labour|person|mazdoor|contract|अज्ञात")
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


Origin = tuple[str, int]
"""The sheet and the row of a file that an incident comes from."""
Signature = Callable[[Incident, IncidentKey], Hashable]

_SIGNATURES: tuple[Signature, ...] = (
    # The person first, so that two from one accident keep their own outcomes in any order.
    lambda incident, key: (key, *map(incident.get, (*_PERSON, "outcome", "days_lost"))),
    lambda incident, key: (key, *(str(incident.get(name)).lower() for name in _PERSON)),
    lambda _, key: key,
    lambda _, key: key.digest,
)


def is_intact(document_no: str | None) -> bool:
    return document_no is not None and len(document_no) == 12 and document_no.isdigit()


class IncidentMatches:
    """What the study has of one file's rows, which are known by their positions.

    Only the incidents that may be among them are read, so a small file is quick in any study.
    """

    def __init__(
        self,
        study: Study,
        rows: Sequence[Incident],
        origins: Sequence[Origin] = (),
        progress: Progress = SILENT,
    ) -> None:
        self._study, self._rows = study, rows
        self.stored: dict[int, Incident] = {}
        self.known: dict[int, int] = {}
        """The id in `stored` of each row that is there already."""
        self.others: dict[int, int] = {}
        """Rows that tell of a stored incident's accident, but seem to be of another person."""
        self.unproven: list[int] = []
        """Known rows that name nobody and differ from the study's: perhaps another person's."""
        self.reworded: set[int] = set()
        """Rows that may be edits of incidents which the file lacks. Adding one could count an
        incident twice, and pairing it could lose a second injured person."""
        self.keys = cache(lambda position: IncidentKey.of(rows[position]))
        self.stored_keys: list[tuple[int, IncidentKey]] = []
        self.copies = self._find_copies(origins)
        """For a row that lists an incident again, as a later month's sheet may, its first row."""
        if incident_rows.next_id(study) > 1:
            waiting = self._pair_by_number()
            self._pair_by_key(waiting, progress)
            self._pair_by_report_number(waiting)
            self._part_people(waiting)
            self._find_reworded(waiting)

    def corrects_date(self, position: int) -> bool:
        """Whether its incident never had the row's date. An old file must undo nothing."""
        row, id_ = self._rows[position], self.known.get(position)
        if id_ is None or row["date"] in (None, "", self.stored[id_]["date"]):
            return False
        versions = (row, self.stored[id_] | {"date": row["date"]})
        digests = incident_rows.digests_of(self._study, id_)
        return all(IncidentKey.of(version).digest not in digests for version in versions)

    def _find_copies(self, origins: Sequence[Origin]) -> dict[int, int]:
        """Equal rows are two people, unless they name one person or stand on different sheets."""
        several = bool(origins) and origins[0][0] != origins[-1][0]
        seen: Counter[Hashable] = Counter()
        firsts: dict[Hashable, int] = {}
        copies = {}
        for position, (row, origin) in enumerate(zip(self._rows, origins, strict=False)):
            name = row["injured_number"] or row["injured_name"]
            if not ((name or several) and row["date"]) or is_intact(row["document_no"]):
                continue
            if name and not _NOBODY_IN_PARTICULAR.search(name):
                who: Hashable = self.keys(position), _letters(name)
                place: Hashable = origin
            elif len(row["narrative"].split()) < 5:  # "Slipped and fell" happens at many mines.
                continue
            else:
                traits = (severity(row["outcome"] or ""), *map(row.get, _PERSON))
                who, place = (self.keys(position), traits), origin[0]
            seen[who, place] += 1
            if (first := firsts.setdefault((who, seen[who, place]), position)) != position:
                copies[position] = first
        return copies

    def _load(self, column: str, values: Collection[object]) -> dict[int, Incident]:
        found = incident_rows.incidents_with(self._study, column, values)
        self.stored |= found
        return found

    def _pair_by_number(self) -> list[int]:
        """Returns the other rows, of which one stands for all that share a document number."""
        numbers = [row["document_no"] for row in self._rows]
        intact = set(filter(is_intact, numbers))
        ids = {old["document_no"]: id_ for id_, old in self._load("document_no", intact).items()}
        waiting: dict[object, int] = {}
        for position, number in enumerate(numbers):
            if number in ids:
                self.known[position] = ids[number]
            elif position not in self.copies:
                waiting.setdefault(number if number in intact else position, position)
        return list(waiting.values())

    def _pair_by_key(self, waiting: list[int], progress: Progress) -> None:
        self.stored_keys = keys = [
            (id_, IncidentKey(digest, mine_key(mine), minute))
            for id_, digest, mine, minute in incident_rows.read_keys(
                self._study, {self.keys(position).digest for position in waiting}
            )
        ]
        self._load("id", {id_ for id_, _ in keys} - self.stored.keys())
        digests = {key.digest for _, key in keys}
        waiting = [position for position in waiting if self.keys(position).digest in digests]
        # Two different numbers are two incidents, however alike they read.
        unnumbered = [pair for pair in keys if not is_intact(self.stored[pair[0]]["document_no"])]
        for numbered, pool in ((True, unnumbered), (False, keys)):
            left = [at for at in waiting if is_intact(self._rows[at]["document_no"]) == numbered]
            for signature in _SIGNATURES:
                progress.check()
                if left := [position for position in left if position not in self.known]:
                    self._pair(left, pool, signature)

    def _pair(
        self, positions: list[int], pool: Sequence[tuple[int, IncidentKey]], signature: Signature
    ) -> None:
        """Give each row the first free incident that shares its signature."""
        taken = set(self.known.values())
        queues: dict[Hashable, list[tuple[int, IncidentKey]]] = defaultdict(list)
        for candidate, key in reversed(pool):
            if candidate not in taken:
                queues[signature(self.stored[candidate], key)].append((candidate, key))
        for position in positions:
            row, key = self._rows[position], self.keys(position)
            queue = queues[signature(row, key)]
            while queue and queue[-1][0] in taken:
                queue.pop()
            for candidate, stored_key in reversed(queue):
                if (
                    candidate not in taken
                    and (stored_key == key or stored_key.may_be(key))
                    and not _other_person(row, self.stored[candidate])
                ):
                    self.known[position] = candidate
                    taken.add(candidate)
                    break

    def _unnumbered(self, waiting: list[int]) -> dict[int, Incident]:
        rows = {at: self._rows[at] for at in waiting if at not in self.known}
        return {at: row for at, row in rows.items() if not is_intact(row["document_no"])}

    def _pair_by_report_number(self, waiting: list[int]) -> None:
        """Give each row the free incident that it corrects, the same person's first."""
        rows = {at: row for at, row in self._unnumbered(waiting).items() if row["document_no"]}
        if not rows:
            return
        wanted = {_letters(row["document_no"]) for row in rows.values()}
        spellings = [n for n in incident_rows.report_numbers(self._study) if _letters(n) in wanted]
        taken, free, stored = set(self.known.values()), defaultdict(list), self.stored
        for id_, incident in self._load("document_no", spellings).items():
            if id_ not in taken:
                free[_letters(incident["document_no"])].append(id_)
        for position, row in rows.items():
            ids = free[_letters(row["document_no"])]
            if alike := [id_ for id_ in ids[:_MOST_COMPARED] if _same_report(row, stored[id_])]:
                self.known[position] = max(
                    alike, key=lambda id_: sum(row[name] == stored[id_][name] for name in _PERSON)
                )
                ids.remove(self.known[position])

    def _part_people(self, waiting: list[int]) -> None:
        """A row unlike its incident corrects it if the file is a later state of an earlier one.

        In a file that shares nothing else with the study, it is a second person.
        """
        pairs = (
            (at, self._rows[at], self.stored[self.known[at]]) for at in waiting if at in self.known
        )
        differing = [
            (at, row, old)
            for at, row, old in pairs
            if not (row.items() <= old.items() or _same_name(row, old) or old["uid"])
        ]
        unlike = [at for at, row, old in differing if _unlike(row, old)]
        if len(unlike) == len(self.known):
            self.others = {at: self.known.pop(at) for at in unlike}
        self.unproven = [
            at
            for at, row, old in differing
            if at in self.known and (_unlike(row, old) or _ends_otherwise(row, old))
        ]

    def _find_reworded(self, waiting: list[int]) -> None:
        if not self.known:  # The file is no later state of one that was imported.
            return
        rows = {at: row for at, row in self._unnumbered(waiting).items() if row["date"]}
        taken, missing = set(self.known.values()), defaultdict(list)
        for id_, old in self._load("date", {row["date"] for row in rows.values()}).items():
            if id_ not in taken:
                missing[old["date"], old["mine"]].append(old)
        self.reworded = {
            position
            for position, row in rows.items()
            for old in missing[row["date"], row["mine"]][:_MOST_COMPARED]
            if _read_alike(row["narrative"], old["narrative"]) and not _other_person(row, old)
        }


def _read_alike(one: str, other: str) -> bool:
    """Whether most words of the shorter are in the longer, as after a sentence is added."""
    shorter, longer = sorted((set(text.casefold().split()) for text in (one, other)), key=len)
    return len(shorter & longer) > _SHARED_WORDS * len(shorter)


def _same_report(row: Incident, old: Incident) -> bool:
    """A number alone proves little: mines share numbers, and a bare serial restarts each year."""
    if len({row["mine"], old["mine"]} - {None}) > 1 or _other_person(row, old):
        return False
    one, other = row["date"], old["date"]
    other_year = one and other and one[:4] != other[:4] and one[4:] != other[4:]
    if other_year and row["document_no"].isdigit():
        return False
    return _read_alike(row["narrative"], old["narrative"])


def _same_name(row: Incident, old: Incident) -> bool:
    """For two records that `_other_person` does not part, whether they name anyone."""
    return any(row.get(name) and old[name] for name in ("injured_number", "injured_name"))


def _unlike(row: Incident, old: Incident) -> bool:
    """Whether two records of one accident could not both be right about one person."""
    for name in _PERSON:
        one, other = (str(each.get(name) or "").casefold() for each in (row, old))
        if one and other and one != other and one.isdigit() == other.isdigit():
            return True
    death, lighter = sorted((row, old), key=lambda each: -(severity(each["outcome"] or "") or 0))
    recovered = (
        lighter.get("returned") or severity(lighter["outcome"] or "") == Severity.NO_TIME_LOST
    )
    levels = [severity(each["outcome"] or "") for each in (death, lighter)]
    return levels[0] == Severity.DEATH != levels[1] and bool(recovered)


def _ends_otherwise(row: Incident, old: Incident) -> bool:
    closed = min(row["stage"], old["stage"]) >= Stage.CLOSED
    return closed and severity(row["outcome"] or "") != severity(old["outcome"] or "")


def _other_person(row: Incident, old: Incident) -> bool:
    """Whether two records name different people. One of a number and a name may have a slip."""
    if not (old["injured_number"] or old["injured_name"]):
        return False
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
