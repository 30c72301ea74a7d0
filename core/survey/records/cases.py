"""From revisions to cases: each worker once a round, however many versions there are."""

from collections import defaultdict
from collections.abc import Hashable, Iterator
from dataclasses import dataclass, replace

from core.errors import MineRiskError
from core.study.study import Study, Topic
from core.survey.records.interviews import Consent, Interview, Revision, read_revisions
from core.survey.store import revisions as store


@dataclass(frozen=True, slots=True)
class Case:
    """The latest revisions of one interview, or of one worker's interviews in one round.

    An excluded interview stands alone, so that a new interview with its worker counts.
    """

    revisions: tuple[Revision, ...]
    """Ordered by id, which every copy of the study agrees on and no clock affects."""
    key: str
    """It changes whenever the case does."""

    @property
    def interview(self) -> Interview:
        """The version that counts, with the narrowest consent that any version has."""
        first = self.revisions[0].interview
        if first.consent == Consent.INDIVIDUAL and any(
            revision.interview.consent == Consent.GROUP for revision in self.revisions[1:]
        ):
            return replace(first, consent=Consent.GROUP, respondent_id="")
        return first

    @property
    def conflict(self) -> bool:
        """Whether the versions differ, so that the officer has to choose."""
        if len(self.revisions) == 1:
            return False
        first = self.revisions[0].interview
        # Two copies of the study that import one file, or make one correction, agree.
        return any(
            replace(revision.interview, station=first.station) != first
            for revision in self.revisions[1:]
        )


def all_cases(study: Study) -> list[Case]:
    """Every case, practice and excluded ones too, in the order in which they were entered."""
    return study.cached(_load_cases, Topic.INTERVIEWS)


def counted_interviews(study: Study, round_name: str) -> list[Interview]:
    """The round's, neither practice nor excluded."""
    wanted, excluded = round_name.casefold(), store.excluded(study)
    interviews = (case.interview for case in all_cases(study))
    return [
        each
        for each in interviews
        if each.round.casefold() == wanted and not each.practice and each.id not in excluded
    ]


def conflicts(study: Study) -> list[Case]:
    return [case for case in all_cases(study) if case.conflict]


def case_of(study: Study, interview_id: str) -> Case:
    for case in all_cases(study):
        if any(revision.interview.id == interview_id for revision in case.revisions):
            return case
    raise MineRiskError(f"This study has no interview {interview_id}.")


def _load_cases(study: Study) -> list[Case]:
    # Only amendments change a revision, so those that the last load saw are not read again.
    known = {_state(r): r for case in study.stale(_load_cases) or () for r in case.revisions}
    with study.reading():
        replaced, excluded = store.replaced(study), store.excluded(study)
        stored = (row for row in store.summaries(study) if row["id"] not in replaced)
        latest = [(row["id"], row["person"], row["consent"]) for row in stored]
        fresh = read_revisions(study, [each[0] for each in latest if each not in known])
    known.update((_state(revision), revision) for revision in fresh)
    return list(_group([known[each] for each in latest], excluded))


def _state(revision: Revision) -> tuple[str, ...]:
    return revision.id, revision.interview.person, revision.interview.consent


def _group(latest: list[Revision], excluded: set[str]) -> Iterator[Case]:
    """Join the revisions that share an interview, or a worker and round, directly or not."""

    def identities(interview: Interview) -> tuple[Hashable, ...]:
        if interview.person and interview.id not in excluded:
            return interview.id, (interview.person, interview.round.casefold())
        return (interview.id,)

    sharing: defaultdict[Hashable, list[Revision]] = defaultdict(list)
    for revision in latest:
        for identity in identities(revision.interview):
            sharing[identity].append(revision)
    for revision in latest:
        if revision.interview.id not in sharing:
            continue
        linked, unvisited = {revision.id: revision}, [revision]
        while unvisited:
            for identity in identities(unvisited.pop().interview):
                for other in sharing.pop(identity, ()):
                    if other.id not in linked:
                        linked[other.id] = other
                        unvisited.append(other)
        revisions = tuple(linked[each] for each in sorted(linked))
        yield Case(revisions, " ".join(part for each in revisions for part in _state(each)))
