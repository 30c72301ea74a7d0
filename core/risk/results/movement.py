"""How people and groups have moved between two rounds, by the classes that they reported."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from core.risk.results.groups import DIMENSIONS, OTHERS, divide
from core.risk.results.rounds import surveyed_rounds
from core.risk.results.workforce import HIGH_SHARE, RoundResults, round_results
from core.risk.score_tables import class_names
from core.study.study import Study
from core.survey.form.questionnaire import LABEL
from core.survey.records.interviews import Consent

MOVES = ["Moved down", "Stayed", "Moved up"]
SHARE_FORMATS = {"Before": "{:.0%}", "After": "{:.0%}", "Change (points)": "{:+.0f}"}


@dataclass(frozen=True)
class Movement:
    earlier: str
    later: str
    groups: pd.DataFrame
    """The share in the two highest classes in each round, for the groups that both may show."""
    moves: pd.DataFrame
    """By group, how many of those who answered in both rounds moved down, stayed or moved up."""
    people: pd.DataFrame
    """Only those who agreed to individual advice in both rounds."""

    @property
    def headline(self) -> str:
        if self.groups.empty:
            return "Both rounds need at least five respondents before they can be compared."
        everyone = self.groups.iloc[0]
        before, after = everyone["Before"], everyone["After"]
        verdict = "would hardly" if everyone["Beyond chance"] else "could"
        return (
            f"{after:.0%} of respondents are in the two highest classes, against {before:.0%} "
            f"before. Chance alone {verdict} explain that."
        )


def movement_since(study: Study, later: str) -> Movement | None:
    """From the round before `later`, if there is one."""
    rounds = list(surveyed_rounds(study))
    place = rounds.index(later) if later in rounds else 0
    return movement_between(study, rounds[place - 1], later) if place else None


def movement_between(study: Study, earlier: str, later: str) -> Movement:
    before, after = round_results(study, earlier), round_results(study, later)
    first, second = (_numbered(study, side.rows) for side in (before, after))
    both = second.merge(first, on="person", suffixes=("", "_before"))
    change = (both[LABEL] - both[f"{LABEL}_before"]).to_numpy(int)
    moves = []
    for group in divide(both, after.form):
        rounding = after.rounding.of(before.rounding.key, *group.key)
        size = rounding.count(group.members.sum())
        parts = rounding.parts(np.bincount(np.sign(change[group.members]) + 1, minlength=3), size)
        moves.append([*group.key, size, *(size * parts).round(2)])
    people = pd.DataFrame(
        {
            "Employee number": both["respondent_id"],
            "Before": class_names(both[f"{LABEL}_before"]),
            "After": class_names(both[LABEL]),
            "Change": change,
        }
    )
    people = people[both["shown"] & both["shown_before"]]
    return Movement(
        before.round,
        after.round,
        _shares(before, after),
        pd.DataFrame(moves, columns=["By", "Group", "People", *MOVES]),
        people.sort_values("Change", ascending=False, kind="stable"),
    )


def _numbered(study: Study, rows: pd.DataFrame) -> pd.DataFrame:
    """Those who can be found again in another round, and whether their class may be shown."""
    masked = rows["private"] & (rows["station"] == study.station)
    shown = (rows["consent"] == Consent.INDIVIDUAL) & ~masked
    kept = rows.filter(["person", "respondent_id", LABEL, *DIMENSIONS]).assign(shown=shown)
    return kept[kept["person"] != ""]


def _shares(before: RoundResults, after: RoundResults) -> pd.DataFrame:
    """The pool of small groups may hold different ones in each round, so it is not compared."""
    sides = [
        side.table[side.table["Group"] != OTHERS]
        .rename(columns={"People": f"People {when.lower()}", HIGH_SHARE: when})
        .filter(["By", "Group", f"People {when.lower()}", when])
        for side, when in ((before, "Before"), (after, "After"))
    ]
    table = sides[0].merge(sides[1], on=["By", "Group"])
    old, new, old_size, new_size = (
        table[name].to_numpy(float) for name in ("Before", "After", "People before", "People after")
    )
    share = (old * old_size + new * new_size) / (old_size + new_size)
    error = np.sqrt(share * (1 - share) * (1 / old_size + 1 / new_size))
    return table.assign(
        **{
            "Change (points)": np.round(100 * (new - old)) + 0,
            "Beyond chance": np.abs(new - old) > 1.96 * error,
        }
    )
