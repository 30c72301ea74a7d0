"""The study's past incidents that read most like a new one, with what really came of them."""

from dataclasses import dataclass

from core.i18n import Message
from core.injury.register.fields import outcome_name
from core.injury.register.incidents import Stage
from core.injury.store import count_rows
from core.injury.study_glossary import translator_of
from core.injury.text.similar import NarrativeIndex
from core.progress import SILENT, Progress
from core.study.connection import Row
from core.study.study import Study

MOST_PRECEDENTS = 20_000


@dataclass(frozen=True)
class Precedent:
    number: int
    date: str
    narrative: str
    ending: str
    """The real outcome and days, in words."""


class Precedents:
    """Takes up to a second to build, and milliseconds to ask."""

    def __init__(self, study: Study, progress: Progress = SILENT) -> None:
        self._settled = count_rows.settled(study, MOST_PRECEDENTS)
        self._read = translator_of(study).read
        rows = progress.track(self._settled)
        self._index = NarrativeIndex(self._read(row["narrative"]).english for row in rows)

    def __len__(self) -> int:
        return len(self._settled)

    def like(self, narrative: str, count: int = 5) -> list[Precedent]:
        matches = self._index.find(self._read(narrative).english, count)
        rows = (self._settled[match.position] for match in matches)
        return [Precedent(r["id"], r["date"] or "", r["narrative"], _ending(r)) for r in rows]


def _ending(incident: Row) -> str:
    name, days = outcome_name(incident["outcome"]), round(incident["days_lost"] or 0)
    if not days:
        return name
    if incident["stage"] == Stage.OPEN:
        return Message(
            "{outcome}: {count:,} day lost so far",
            "{outcome}: {count:,} days lost so far",
            outcome=name,
            count=days,
        )
    return Message(
        "{outcome}: {count:,} day lost", "{outcome}: {count:,} days lost", outcome=name, count=days
    )
