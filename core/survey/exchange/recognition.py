"""Telling whether a row of a file is an interview that the study already has."""

from __future__ import annotations

import json
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import replace
from enum import Enum, auto
from itertools import chain

from core.errors import MineRiskError
from core.study.erasure import mended_numbers, withdrawn_people
from core.study.imports import Import, past_imports
from core.study.study import Study
from core.survey.exchange.zeros import padded_namesakes
from core.survey.form.questionnaire import Questionnaire
from core.survey.form.versions import all_forms
from core.survey.records.identity import derived_id
from core.survey.records.interviews import Interview, Revision, Source, read_revisions
from core.survey.store import revisions
from core.tables.read.table import Table

Details = tuple[str, str, str]
"""Mine, date and round, each blank where a row does not give it."""

_IDENTITIES = ("interview_uuid", "submission_uuid", "respondent_id")
_READINGS = "imported_files"
_FEWEST_NAMESAKES = 3


class Verdict(Enum):
    NEW = auto()
    SECOND = auto()
    """New by its UUID, but its worker has another in that round: both are kept as a conflict."""
    KNOWN = auto()
    DIFFERENT = auto()
    """The same interview by its UUID or employee number, but with other answers."""


class Recognizer:
    """The study's interviews, and those of one file as they are met."""

    def __init__(self, study: Study, numbers: Iterable[str | None]) -> None:
        self._study = study
        self._keys = {
            form.id: {question.name: question.key for question in form.questions}
            for form in all_forms(study).values()
        }
        self._by_id: defaultdict[str, list[Interview]] = defaultdict(list)
        self._by_person: defaultdict[tuple[str, str], list[Interview]] = defaultdict(list)
        self._mended, self._excluded = mended_numbers(study), revisions.excluded(study)
        # Replaced revisions count too: a file stays known after its interview is corrected.
        self._revisions = read_revisions(study)
        stored = [revision.interview for revision in self._revisions]
        for interview in stored:
            self.add(interview)
        self._withdrawn = withdrawn_people(study)
        self._mine_of = {each.person: each.mine for each in stored}
        self._namesakes = padded_namesakes(study, numbers)
        self._spellings = {each.interviewer.casefold(): each.interviewer for each in stored}
        self._occurrences: Counter[tuple[str, Details]] = Counter()
        self._used: set[str] = set()
        self._nth_ids: defaultdict[str, list[str]] = defaultdict(list)

    def add(self, interview: Interview) -> None:
        self._by_id[interview.id].append(interview)
        if interview.person and not self.is_anothers(interview):
            self._by_person[interview.person, interview.round.casefold()].append(interview)

    def anonymous_imports(self, round_name: str | None) -> list[Revision]:
        """The latest revision of each imported interview without a number, in their order."""
        latest = {each.interview.id: each for each in self._revisions}
        return [
            each
            for each in latest.values()
            if each.interview.source is Source.IMPORT
            and not each.interview.person
            and round_name in (None, each.interview.round)
        ]

    def has(self, interview_id: str) -> bool:
        return interview_id in self._by_id

    def has_worker(self, person: str, round_name: str) -> bool:
        return (person, round_name.casefold()) in self._by_person

    def spelling(self, name: str | None) -> str:
        """An interviewer as already spelled, so that "asha" is no second one."""
        name = " ".join((name or "").split())
        return self._spellings.setdefault(name.casefold(), name)

    def id_by_number(self, person: str, round_name: str) -> str:
        return derived_id(self._study, "number", person, round_name.casefold())

    def is_anothers(self, interview: Interview) -> bool:
        """Whether the interview with this id had this number only by a slip, since mended."""
        return interview.person not in self._mended.get(interview.id, [interview.person])

    def past_mistyped(self, row: Interview) -> Interview:
        """The row with an id of its own, if a mistyped or excluded one has its derived id.

        A laptop cannot see who else was imported under that number, so its ids follow the answers.
        """
        if row.person and not (self._study.at_office or self.has(row.id) or row.id in self._mended):
            answers = json.dumps(row.answers, sort_keys=True)
            row = replace(row, id=derived_id(self._study, "answered", row.id, answers))
        while (self.is_anothers(row) or row.id in self._excluded) and (
            taken := self._by_id.get(row.id)
        ):
            if any(self._agrees(row, stored) for stored in taken):
                break
            row = replace(row, id=derived_id(self._study, "after", row.id))
        return row

    def id_by_answers(self, answers: dict[str, object], details: Details) -> str:
        """The id of the next occurrence of these answers, given by field name.

        An occurrence that the study has from another mine, day or round is somebody else.
        """
        content = json.dumps(answers, sort_keys=True)
        ids = self._nth_ids[content]
        while True:
            nth = self._occurrences[content, details]
            self._occurrences[content, details] += 1
            if nth == len(ids):
                ids.append(derived_id(self._study, "answers", content, str(nth)))
            stored = self._by_id.get(ids[nth])
            if ids[nth] not in self._used and (not stored or _may_be(stored, details)):
                self._used.add(ids[nth])
                return ids[nth]

    def verdict(self, interview: Interview, *, has_uuid: bool) -> Verdict:
        same_id, same_person = self._matches(interview)
        if any(self._agrees(interview, stored) for stored in (*same_id, *same_person)):
            return Verdict.KNOWN
        same_person = [each for each in same_person if each.id not in self._excluded]
        if same_id or (same_person and not has_uuid):
            return Verdict.DIFFERENT
        return Verdict.SECOND if same_person else Verdict.NEW

    def has_lost_zeros(self, interview: Interview, number: str) -> bool:
        """Whether the row's worker seems to be one whose number has zeros in front."""
        if (person := self._namesakes.get(number)) is None:
            return False
        if person in self._withdrawn:
            return True
        if same_round := self._by_person.get((person, interview.round.casefold())):
            return any(self._agrees(interview, stored) for stored in same_round)
        # Answers change between rounds. One namesake may be chance, but several are not.
        mines = {self._mine_of[person].casefold(), interview.mine.casefold()} - {""}
        return len(mines) < 2 and len(self._namesakes) >= _FEWEST_NAMESAKES

    def has_consent(self, interview: Interview) -> bool:
        """Whether the study has this interview with the consent that the row gives it."""
        return any(each.consent == interview.consent for each in chain(*self._matches(interview)))

    def ids_of(self, interview: Interview) -> set[str]:
        return {each.id for each in chain(*self._matches(interview))}

    def _matches(self, interview: Interview) -> tuple[list[Interview], list[Interview]]:
        worker = (interview.person, interview.round.casefold())
        return self._by_id.get(interview.id, []), self._by_person.get(worker, [])

    def _agrees(self, row: Interview, stored: Interview) -> bool:
        """Whether the row says nothing new. It may say less, as an export hides exact ages."""
        if row.answers.items() <= stored.answers.items():
            return True
        stored_keys = self._keys[stored.form]
        return all(
            row.answers[key]
            in (stored.answers.get(key), stored.answers.get(stored_keys.get(name, "")))
            for name, key in self._keys[row.form].items()
            if key in row.answers
        )


class FileReading:
    """The columns by which one file's rows are told apart.

    With another matching the same rows would look like other people, and be counted twice.
    """

    def __init__(self, study: Study, form: Questionnaire, table: Table) -> None:
        self._name = table.path.name
        names = set(_IDENTITIES)
        if not all(map(any, zip(*(table.values[name] for name in _IDENTITIES), strict=True))):
            names |= {question.name for question in form.questions}
        fields = table.block_at(0).header.fields
        self._columns = " ".join(f"{at}:{name}" for at, name in fields.items() if name in names)
        self._file = study.digest(f"file {table.checksum()} {table.part}").hex()[:16]
        self._earlier = dict(study.setting(_READINGS, {}))  # Where format 1 kept them.
        for entry in past_imports(study, "interviews"):
            self._earlier |= entry.detail.get(_READINGS, {})
        self.repeated = self._file in self._earlier
        """This very file was imported before, so another round does not make its rows new."""

    def check_same_as_before(self) -> None:
        if self._earlier.get(self._file, self._columns) != self._columns:
            raise MineRiskError(
                f"{self._name} was imported before with its columns matched differently, so its "
                "interviews would be counted twice. To import it anew, first undo that import."
            )

    def record(self, entry: Import) -> None:
        entry.detail[_READINGS] = {self._file: self._columns}


def _may_be(versions: Iterable[Interview], details: Details) -> bool:
    return any(
        all(
            not (ours and theirs) or ours.casefold() == theirs.casefold()
            for ours, theirs in zip((stored.mine, stored.date, stored.round), details, strict=True)
        )
        for stored in versions
    )
