"""The study's past incidents that read most like a new one, with what really came of them."""

from dataclasses import dataclass

import pandas as pd

from core.injury.register.fields import outcome_name
from core.injury.register.frames import load_frame
from core.injury.register.incidents import Stage
from core.injury.study_glossary import translator_of
from core.injury.text.similar import NarrativeIndex
from core.progress import SILENT, Progress
from core.study.study import Study
from core.text import counted


@dataclass(frozen=True)
class Precedent:
    number: int
    date: str
    narrative: str
    ending: str
    """The real outcome and days, in words."""


class Precedents:
    """Takes seconds to build for a large study, and milliseconds to ask."""

    def __init__(self, study: Study, progress: Progress = SILENT) -> None:
        frame = load_frame(study)
        kept = ["date", "narrative", "outcome", "days_lost", "stage"]
        self._settled = frame.loc[frame["outcome"].notna(), kept]
        self._read = translator_of(study).read
        narratives = [self._read(text).english for text in self._settled["narrative"].fillna("")]
        self._index = NarrativeIndex(narratives, progress) if narratives else None

    def __len__(self) -> int:
        return len(self._settled)

    def like(self, narrative: str, count: int = 5) -> list[Precedent]:
        matches = self._index.find(self._read(narrative).english, count) if self._index else []
        rows = self._settled.iloc[[match.position for match in matches]]
        return [
            Precedent(int(number), row["date"] or "", row["narrative"], _ending(row))
            for number, row in rows.fillna({"date": ""}).iterrows()
        ]


def _ending(incident: pd.Series) -> str:
    name = outcome_name(incident["outcome"])
    if not incident["days_lost"] > 0:
        return name
    so_far = " so far" if incident["stage"] == Stage.OPEN else ""
    return f"{name}: {counted(round(incident['days_lost']), 'day')} lost{so_far}"
