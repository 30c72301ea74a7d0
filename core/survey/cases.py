"""From revisions to cases: each worker once a round, however many versions there are."""

from collections import defaultdict
from collections.abc import Hashable, Iterator
from dataclasses import dataclass, replace

from core.errors import MineRiskError
from core.study.study import Study, Topic
from core.survey.interviews import Consent, Interview, Revision, read_revisions, replaced_revisions


@dataclass(frozen=True, slots=True)
class Case:
    """The latest revisions of one interview, or of one worker's interviews in one round."""

    revisions: tuple[Revision, ...]
    """Ordered by id, which every copy of the study agrees on and no clock affects."""
    key: str
    """Those ids, joined: it changes whenever the case does."""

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


def conflicts(study: Study) -> list[Case]:
    return [case for case in all_cases(study) if case.conflict]


def case_of(study: Study, interview_id: str) -> Case:
    for case in all_cases(study):
        if any(revision.interview.id == interview_id for revision in case.revisions):
            return case
    raise MineRiskError(f"This study has no interview {interview_id}.")


def _load_cases(study: Study) -> list[Case]:
    # Revisions never change, so only those that the last load did not see are read.
    known = {r.id: r for case in study.stale(_load_cases) or () for r in case.revisions}
    with study.reading():
        replaced = replaced_revisions(study)
        stored = study.column(
            "SELECT revisions.id FROM interviews CROSS JOIN revisions ON interview = interviews.id "
            "ORDER BY interviews.rowid"
        )
        latest = [each for each in stored if each not in replaced]
        fresh = read_revisions(study, [each for each in latest if each not in known])
    known.update((revision.id, revision) for revision in fresh)
    return list(_group([known[each] for each in latest]))


def _group(latest: list[Revision]) -> Iterator[Case]:
    """Join the revisions that are linked, directly or through others, by `_identities`."""
    sharing: defaultdict[Hashable, list[Revision]] = defaultdict(list)
    for revision in latest:
        for identity in _identities(revision.interview):
            sharing[identity].append(revision)
    for revision in latest:
        if revision.interview.id not in sharing:
            continue
        linked, unvisited = {revision.id: revision}, [revision]
        while unvisited:
            for identity in _identities(unvisited.pop().interview):
                for other in sharing.pop(identity, ()):
                    if other.id not in linked:
                        linked[other.id] = other
                        unvisited.append(other)
        ids = sorted(linked)
        yield Case(tuple(linked[each] for each in ids), " ".join(ids))


def _identities(interview: Interview) -> tuple[Hashable, ...]:
    if interview.person:
        return interview.id, (interview.person, interview.round.casefold())
    return (interview.id,)
