"""Employee numbers that may have lost their zeros: Excel saves 00123 as 123 in any CSV file."""

from collections.abc import Iterable

from core.study.erasure import withdrawn_people
from core.study.study import Study
from core.survey.records.identity import person_of
from core.survey.store import revisions, roster

ZEROS_REMEDY = (
    "A spreadsheet may have dropped the zeros, so put them back or use the original file. "
    "If these are two workers, list both numbers in the file or in the roster"
)

_LONGEST_PADDED = 12


def padded_namesakes(study: Study, numbers: Iterable[str | None]) -> dict[str, str]:
    """For each of a file's numbers that the study knows only with zeros in front, that person.

    Where the file or the roster has a number both ways, they are two workers.
    """
    in_file = set(filter(None, numbers))
    known = revisions.people(study) | withdrawn_people(study)
    bare = [number for number in in_file if known and number.isdecimal() and number[0] != "0"]
    listed = roster.people(study) if bare else set()
    namesakes = {}
    for number in bare:
        if (own := person_of(study, number)) in known:
            continue
        for padded in map(number.zfill, range(len(number) + 1, _LONGEST_PADDED + 1)):
            person = person_of(study, padded)
            if person in known and padded not in in_file and not {own, person} <= listed:
                namesakes[number] = person
                break
    return namesakes
