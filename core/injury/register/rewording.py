"""Rows that may be incidents of the study whose narrative has since been edited in the file.

Adding such a row would count an incident twice, and taking it for the stored one could lose a
second person hurt in the same accident. So it is left for the officer to decide.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from core.injury.register.deduplication import is_intact, read_alike
from core.injury.register.incidents import Incident

REWORDED = (
    "it reads much like an incident of that date which the study has and this file no longer "
    "does. If it is that one, give it the new wording in the register and import again. "
    "If it is another, import it in a file without the earlier rows"
)
_MOST_IN_A_DAY = 50


def reworded(
    rows: Sequence[Incident], stored: Mapping[int, Incident], known: Mapping[int, int]
) -> set[int]:
    """The positions of such rows. `known` gives the id of each row that was recognised."""
    if not known:  # The file is no later state of one that was imported.
        return set()
    missing = defaultdict(list)
    for key in stored.keys() - set(known.values()):
        missing[stored[key]["date"], stored[key]["mine"]].append(stored[key]["narrative"])
    return {
        position
        for position, row in enumerate(rows)
        if position not in known and row["date"] and not is_intact(row["document_no"])
        for narrative in missing.get((row["date"], row["mine"]), [])[:_MOST_IN_A_DAY]
        if read_alike(row["narrative"], narrative)
    }
