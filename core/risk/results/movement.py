"""How people, groups and the factors have moved between two rounds, as they were reported."""

from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from core.i18n import Message, phrases
from core.privacy import FEWEST_FOR_PARTS, share_step
from core.risk.results.claims import Contrast, Panel, holm
from core.risk.results.factors import rated_strong, strong_share
from core.risk.results.groups import OTHERS, divide, group_labels
from core.risk.results.workforce import (
    HIGH_SHARE,
    TOPICS,
    RoundResults,
    round_results,
    surveyed_rounds,
)
from core.risk.score_tables import class_names
from core.study.study import Study
from core.survey.form.questionnaire import LABEL, in_language
from core.survey.form.versions import all_forms
from core.survey.records.interviews import Consent
from core.survey.records.responses import load_responses
from core.text import joined

MOVES = ["Moved down", "Stayed", "Moved up"]
SHARE_FORMATS = {"Before": "{:.0%}", "After": "{:.0%}", "Change (points)": "{:.0f}"}
_COARSEST_FOR_POINTS = 0.02


@dataclass(frozen=True)
class Movement:
    before: RoundResults
    after: RoundResults
    reworded: frozenset[str]
    """The keys of the questions that both rounds asked, but not in the same words."""

    @cached_property
    def panel(self) -> Panel:
        return Panel(self.before.wave, self.after.wave)

    @cached_property
    def groups(self) -> pd.DataFrame:
        """The weighted share in the two highest classes, for the groups that both rounds show."""
        sides = [
            side.table.rename(columns={"People": f"People {when.lower()}", HIGH_SHARE: when})
            .set_index(["By", "Group"])
            .loc[list(self._common), [f"People {when.lower()}", when]]
            for side, when in ((self.before, "Before"), (self.after, "After"))
        ]
        table = pd.concat(sides, axis="columns").reset_index()
        pairs = zip(self._tests[0], self._common.values(), strict=True)
        table["Change (points)"] = [self._points(found, *members) for found, members in pairs]
        table["Beyond chance"] = self._tests[1]
        table["Direction"] = np.where(self._tests[1], list(map(_direction, self._tests[0])), "")
        shown = table[["Before", "After"]].notna().all(axis="columns") | table["Beyond chance"]
        return table[shown | (table.index == 0)]

    @property
    def change(self) -> dict[str, float | bool] | None:
        """Everyone's, unless a round has too few to show."""
        if not self._common:
            return None
        contrasts, beyond_chance = self._tests
        return {
            "before": self.before.overall.high.figure,
            "after": self.after.overall.high.figure,
            "p_value": float(f"{contrasts[0].p_value:.2g}"),
            "beyond_chance": bool(beyond_chance[0]),
        }

    @property
    def headline(self) -> str:
        if not self._common:
            return Message(
                "Both rounds need at least five respondents before they can be compared."
            )
        shares = Message(
            "{now} of {who} are in the two highest classes, against {then} in {round}.",
            now=str(self.after.overall.high),
            who=self.after.who,
            then=str(self.before.overall.high),
            round=self.before.name,
        )
        verdicts = {
            "Down": Message("Chance alone would hardly explain that fall."),
            "Up": Message("Chance alone would hardly explain that rise."),
            "": Message("That is within what chance could explain."),
        }
        return phrases(shares, verdicts[self._way], self._doubt)

    @property
    def brief(self) -> str:
        """To follow the later round's headline."""
        if not self._common:
            return ""
        verdicts = {
            "Down": Message("a clear fall"),
            "Up": Message("a clear rise"),
            "": Message("no clear change"),
        }
        earlier = Message(
            "In {round} it was {then}: {verdict}.",
            round=self.before.name,
            then=str(self.before.overall.high),
            verdict=verdicts[self._way],
        )
        return phrases(earlier, self._doubt)

    @property
    def _way(self) -> str:
        """Everyone's direction, if it is beyond chance."""
        contrasts, beyond_chance = self._tests
        return _direction(contrasts[0]) if beyond_chance[0] else ""

    @property
    def _doubt(self) -> str:
        doubt = Message("The question was reworded in between, which can move the answers.")
        return doubt if self.after.form[LABEL].key in self.reworded else ""

    @property
    def detail(self) -> str:
        """Which groups and factors changed beyond chance."""
        groups = self.groups.assign(Group=group_labels(self.groups)).iloc[1:]
        sentences = []
        if names := _changed(groups, "Group"):
            sentences.append(Message("Groups that clearly changed: {names}.", names=names))
        elif len(groups):
            sentences.append(Message("No single group clearly changed."))
        if names := _changed(self.factors, "Factor"):
            sentences.append(Message("Factors that clearly changed: {names}.", names=names))
        elif len(self.factors):
            sentences.append(Message("No single factor clearly changed."))
        changed = self.factors["Factor"][self.factors["Beyond chance"]]
        titles = [
            in_language(each.title) for each in self.after.factors if each.key in self.reworded
        ]
        if changed.isin(titles).any():
            sentences.append(Message("The factors' new wording may be why their ratings changed."))
        return phrases(*sentences)

    @cached_property
    def factors(self) -> pd.DataFrame:
        """The share who rate each factor strong, for those asked in both rounds."""
        sides, rows, p_values = (self.before, self.after), [], []
        for factor in self.after.factors if self._common else ():
            shares = [strong_share(side, side.groups[0].members, factor).figure for side in sides]
            if not np.isnan(shares).any():
                before, after = (
                    np.where(side.groups[0].members, rated_strong(side, factor), np.nan)
                    for side in sides
                )
                found = self.panel.change(before, after)
                points = self._points(found, ~np.isnan(before), ~np.isnan(after), factor.key)
                p_values.append(found.p_value)
                rows.append([Message.worded(factor.title), *shares, points, _direction(found)])
        table = pd.DataFrame(rows, columns=["Factor", *SHARE_FORMATS, "Direction"])
        clear = holm(p_values)
        return table.assign(
            **{"Direction": table["Direction"].where(clear, ""), "Beyond chance": clear}
        )

    def _points(self, found: Contrast, then: np.ndarray, now: np.ndarray, name: str = "") -> float:
        """The exact change, rounded once. NaN if the shares beside it are too coarse."""
        people = min(self.before.people(then), self.after.people(now))
        headline = not name and bool(now.all())
        if share_step(people, headline=headline) > _COARSEST_FOR_POINTS:
            return np.nan
        rounding = self.after.rounding(now).of(self.before.rounding(then).key, name)
        return round(100 * rounding.fraction(found.estimate, people, headline=headline))

    @cached_property
    def moves(self) -> pd.DataFrame:
        """By group, about how many of those seen in both rounds moved down, stayed or moved up."""
        both, rows = self._paired, []
        signs = np.sign(both[LABEL] - both["before"]).to_numpy(int) + 1
        earlier = self.before.rounding().key
        for group in divide(both, self.after.form, np.ones(len(both), bool)):
            members = self.after.rows.index.isin(both.index[group.members])
            rounding = self.after.rounding(members).of(earlier)
            size = rounding.count(group.size)
            parts = rounding.parts(np.bincount(signs[group.members], minlength=3), size)
            if size < FEWEST_FOR_PARTS:
                continue
            rows.append([*group.key, size, *(size * parts).round(2)])
        return pd.DataFrame(rows, columns=["By", "Group", "People", *MOVES])

    @cached_property
    def people(self) -> pd.DataFrame:
        """Only those who agreed to individual advice in both rounds."""
        both = self._paired[self._paired["shown"]]
        table = {
            "Employee number": both["respondent_id"],
            "Before": class_names(both["before"]),
            "After": class_names(both[LABEL]),
            "Change": (both[LABEL] - both["before"]).astype(int),
        }
        return pd.DataFrame(table).sort_values("Change", ascending=False, kind="stable")

    @cached_property
    def _common(self) -> dict[tuple[str, str], tuple[np.ndarray, np.ndarray]]:
        """The pool of small groups may hold different ones in each round, so it is left out."""
        earlier = {group.key: group.members for group in self.before.groups}
        return {
            group.key: (earlier[group.key], group.members)
            for group in self.after.groups
            if group.key in earlier and group.name != OTHERS
        }

    @cached_property
    def _tests(self) -> tuple[list[Contrast], np.ndarray]:
        if not self._common:
            return [], np.zeros(0, bool)
        return self.panel.changes(self.before.high, self.after.high, list(self._common.values()))

    @cached_property
    def _paired(self) -> pd.DataFrame:
        """The later round's rows of those seen twice, with `before` and `shown`."""

        def numbered(rows: pd.DataFrame) -> pd.DataFrame:
            shown = (rows["consent"] == Consent.INDIVIDUAL) & ~rows["private"]
            return rows.assign(shown=shown)[rows["person"] != ""].drop_duplicates("person")

        scope = self.after.groups[0].members if self.after.groups else slice(0)
        first, both = (
            numbered(self.before.rows).set_index("person"),
            numbered(self.after.rows[scope]),
        )
        both = both[both["person"].isin(first.index)]
        first = first.loc[both["person"]].set_axis(both.index)
        return both.assign(before=first[LABEL], shown=both["shown"] & first["shown"])


def movement_since(study: Study, later: str, mine: str = "") -> Movement | None:
    """From the round before the one with the key `later`, if there is one."""
    rounds = list(surveyed_rounds(study))
    place = rounds.index(later) if later in rounds else 0
    return movement_between(study, rounds[place - 1], later, mine) if place else None


def movement_between(study: Study, earlier: str, later: str, mine: str = "") -> Movement:
    return study.cached_for(_load_movement, (earlier, later, mine), *TOPICS)


def _load_movement(study: Study, asked: tuple[str, str, str]) -> Movement:
    before, after = (round_results(study, key, mine=asked[2]) for key in asked[:2])
    then, now = (_wordings(study, side) for side in (before, after))
    return Movement(before, after, frozenset(k for k in then.keys() & now if then[k] != now[k]))


def _wordings(study: Study, results: RoundResults) -> dict[str, set[tuple[str, ...]]]:
    """By key, each question's words in the versions of the form that a round used."""
    cases, forms, wordings = load_responses(study).cases, all_forms(study), defaultdict(set)
    for form in {cases[row].interview.form for row in results.rows.index}:
        for question in forms[form].questions:
            wordings[question.key].add((in_language(question.text), *question.labels().values()))
    return wordings


def _changed(table: pd.DataFrame, column: str) -> str:
    """The first few rows that changed beyond chance, each with its direction."""
    moved = table.loc[table["Beyond chance"], [column, "Direction"]].to_numpy()
    named = [
        Message("“{name}” ({note})", name=name, note=Message(way.lower())) for name, way in moved
    ]
    named[4:] = [Message("{count} more", count=len(named) - 4)] * (len(named) > 4)
    return joined(named)


def _direction(found: Contrast) -> str:
    return "Down" if found.estimate < 0 else "Up"
