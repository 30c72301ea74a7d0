"""The study's one list of mines, for the roster, interviews, incidents and hours.

A mine is on the list if a record names it or it was added by name. The study also remembers other
spellings of each, so that a file or a laptop that still uses one reaches the same mine.
"""

from __future__ import annotations

import json
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from difflib import SequenceMatcher
from typing import Any

from core.errors import MineRiskError
from core.study.backups import back_up
from core.study.study import Study
from core.survey.sampling.plan import Stratum, load_plan, mine_key
from core.survey.store import mines as store
from core.tables.parse.cells import fold

_MSHA_ID = re.compile(r"\d{7}")
_GENERIC_WORDS = frozenset({"mine", "mines", "colliery", "project", "the", "no", "खदान"})
_SHORT_FORMS = {"underground": "ug", "opencast": "oc", "ocp": "oc", "ocm": "oc"}
_MOST_COMPARED = 300


@dataclass(frozen=True)
class Mine:
    name: str
    workers: int
    interviews: int
    incidents: int


class MineNames:
    """The listed name for any spelling. A new name is kept as it is first met."""

    def __init__(self, study: Study) -> None:
        self._names = store.spellings(study)
        listed = [name for key, name in self._names.items() if key == mine_key(name)]
        for table, counts in store.uses(study).items():
            # MSHA's reference rows name thousands of mines by number.
            listed += [
                self(n) for n in counts if not (table == "incidents" and _MSHA_ID.fullmatch(n))
            ]
        for round_name in store.planned_rounds(study):
            plan = load_plan(study, round_name)
            listed += [self(stratum.cell.mine) for stratum in (plan.strata if plan else ())]
        self.listed = sorted(set(listed) - {""}, key=str.casefold)

    def __call__(self, typed: str | None) -> str:
        name = " ".join((typed or "").split())
        return self._names.setdefault(mine_key(name), name) if name else ""

    def of_column(self, typed: Sequence[str | None]) -> list[str | None]:
        """A file's mines by their listed names. A new one gets its commonest spelling."""
        names = {text: self(text) or None for text, _ in Counter(typed).most_common()}
        return list(map(names.__getitem__, typed))

    def doubts(self, texts: Counter[str]) -> dict[str, str]:
        """A file's mines that may be other spellings, each with the mine that it likely is."""
        known, doubts = list(self.listed), {}
        keys = {*map(mine_key, known), *self._names}
        new = [t for t, _ in texts.most_common() if mine_key(t) not in keys and not t.isdigit()]
        for text in new[:_MOST_COMPARED]:
            if mine_key(text) in map(mine_key, known):
                continue
            if like := similar_mine(text, known):
                doubts[text] = like
            else:
                known.append(text)
                doubts |= {text: text} if self.listed else {}
        kinds = {
            (like, tuple(_words(text)))
            for text, like in doubts.items()
            if _stem(text) != _words(text)
        }
        split = Counter(like for like, _ in kinds)  # Kajora UG and Kajora OCP are not both Kajora.
        return {
            t: t if split[like] > 1 and _words(t) != _words(like) else like
            for t, like in doubts.items()
        }


def all_mines(study: Study) -> list[str]:
    """The names, in alphabetical order."""
    return MineNames(study).listed


def listed_mine(study: Study, typed: str | None) -> str:
    """The listed name for a spelling; else the text itself, tidied, which is then a new mine."""
    return MineNames(study)(typed)


def describe_mines(study: Study) -> list[Mine]:
    names, totals = MineNames(study), Counter[tuple[str, str]]()
    for table, counts in store.uses(study).items():
        for spelling, count in counts.items():
            totals[names(spelling), table] += count
    tables = ("roster", "revisions", "incidents")
    return [Mine(name, *(totals[name, table] for table in tables)) for name in names.listed]


def similar_mine(text: str, names: Sequence[str]) -> str | None:
    """The name that `text` seems to be: but for punctuation, a word like "mine", or a slip.

    A word that ends in a full stop may be the start of another.
    """
    words = _words(text)
    for name in names:
        if re.findall(r"\d+", text) != re.findall(r"\d+", name):
            continue  # Pit 1/2 is not Pit 12.
        others = _words(name)
        if fold(text) == fold(name) or (words and "".join(words) == "".join(others)):
            return name
        cut_short = set(map(fold, re.findall(r"(\w{3,})\.", f"{text} {name}")))
        if len(words) == len(others) > 0 and all(
            _same_word(*pair) or (min(pair) in cut_short and max(pair).startswith(min(pair)))
            for pair in zip(words, others, strict=True)
        ):
            return name
    # "Kajora UG" may be Kajora, unless the list has a Kajora of another kind too.
    kin = [name for name in names if _stem(name) == _stem(text) != []]
    return kin[0] if len(kin) == 1 and _stem(text) in (words, _words(kin[0])) else None


def add_mine(study: Study, name: str) -> str:
    """Put a mine on the list before any record names it, and return its listed name."""
    with study.transaction():
        name = listed_mine(study, _checked(name))
        store.set_spellings(study, [(mine_key(name), name)])
    return name


def remove_mine(study: Study, name: str) -> None:
    with study.transaction():
        name = _existing(study, name)
        store.forget(study, name)
        if name in all_mines(study):
            raise MineRiskError(f"Records name {name}. Merge it into another mine instead.")


def rename_mine(study: Study, old: str, new: str) -> None:
    """Give a mine another name, in every record."""
    old, new = _existing(study, old), _checked(new)
    if (taken := listed_mine(study, new)) != old and taken in all_mines(study):
        raise MineRiskError(f"{taken} is already a mine. If the two are one, merge them.")
    _redirect(study, old, new, "Renamed a mine")


def merge_mines(study: Study, name: str, into: str) -> None:
    """Make two mines one, under the second's name. Only a backup can part them again."""
    name, into = _existing(study, name), _existing(study, into)
    if name == into:
        raise MineRiskError("Choose two different mines.")
    study.require_office()
    back_up(study, "before merging mines")
    _redirect(study, name, into, "Merged two mines")


def learn_spellings(study: Study, answers: Mapping[str, str | None]) -> None:
    """Remember which mine each spelling is. Records that use one follow."""
    with study.transaction():
        for text, answer in answers.items():
            names = MineNames(study)
            if answer and (old := names(text)) != (new := names(answer)):
                # A spelling that was given to another mine moves alone.
                _point(study, old if mine_key(old) == mine_key(text) else text, new)


def pass_on_mines(source: Study, target: Study) -> None:
    """Give a pack, or the laptop that takes it, the office's list."""
    names = store.spellings(source) | {mine_key(name): name for name in all_mines(source)}
    with target.transaction():
        store.set_spellings(target, names.items())
        tidy_mines(target)


def tidy_mines(study: Study) -> None:
    """Bring every record to its mine's listed name. Call it after records come from elsewhere."""
    with study.transaction():
        names = MineNames(study)
        for table in store.tables(study):
            for spelling in store.count_in(study, table):
                if (name := names(spelling)) != spelling:
                    store.respell(study, table, spelling, name)
        for round_name in store.planned_rounds(study):
            _tidy_plan(study, round_name, names)


def _redirect(study: Study, old: str, new: str, action: str) -> None:
    study.require_office()
    with study.transaction():
        store.set_spellings(study, [(mine_key(new), new)])
        _point(study, old, new)
        study.log(action, f"{old} to {new}")


def _point(study: Study, old: str, new: str) -> None:
    keys = {key for key, name in store.spellings(study).items() if name == old} | {mine_key(old)}
    store.set_spellings(study, [(key, new) for key in keys])
    store.respell_drafts(study, old, new)
    tidy_mines(study)


def _tidy_plan(study: Study, round_name: str, names: MineNames) -> None:
    """The strata of two mines that became one are added up."""
    plan = load_plan(study, round_name)
    assert plan
    strata: dict[Any, Stratum] = {}
    for stratum in plan.strata:
        cell = stratum.cell._replace(mine=names(stratum.cell.mine))
        if other := strata.get(cell):
            shares = dict(Counter(other.shares) + Counter(stratum.shares))
            population = (other.population or 0) + (stratum.population or 0) or None
            stratum = replace(stratum, population=population, shares=shares)
        strata[cell] = replace(stratum, cell=cell)
    postings = {laptop: names(mine) for laptop, mine in plan.postings.items()}
    if (tidied := replace(plan, strata=list(strata.values()), postings=postings)) != plan:
        store.set_plan(study, round_name, json.dumps(asdict(tidied)))


def _existing(study: Study, typed: str) -> str:
    names = MineNames(study)
    if (name := names(typed)) not in names.listed:
        raise MineRiskError(
            f"There is no mine “{typed}”, only {', '.join(names.listed) or 'none'}."
        )
    return name


def _checked(name: str) -> str:
    if not fold(name):
        raise MineRiskError("A mine needs a name.")
    return " ".join(name.split())


def _words(name: str) -> list[str]:
    return [
        _SHORT_FORMS.get(word, word)
        for word in map(fold, re.split(r"[\s-]+", name))
        if word and word not in _GENERIC_WORDS
    ]


def _stem(name: str) -> list[str]:
    """Its words, without those for underground and opencast."""
    return [word for word in _words(name) if word not in _SHORT_FORMS.values()]


def _same_word(one: str, other: str) -> bool:
    """Short words and numbers must be equal: East is not West, nor OCP-II OCP-III."""
    if min(len(one), len(other)) < 5 or not (one + other).isalpha():
        return one == other
    return SequenceMatcher(None, one, other).ratio() >= 0.8
