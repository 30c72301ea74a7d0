"""The register as the officer reads it: in words, newest first, and filtered."""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd

from core.i18n import Message
from core.injury.register.entry import IncidentError
from core.injury.register.fields import (
    ALERTS,
    ALL_FIELDS,
    CLASSES,
    LABELS,
    Severity,
    format_value,
    outcome_name,
    severity,
)
from core.injury.register.frames import as_frame, load_frame
from core.injury.register.incidents import (
    STORED,
    Kind,
    Stage,
    alert_level,
    is_off_work,
    kind_of,
    study_classes,
)
from core.injury.register.wordings import meaning_of
from core.injury.store import count_rows, incident_rows, revision_rows
from core.injury.store.count_rows import Scope
from core.study.study import Study, Topic
from core.survey.mines import all_mines
from core.tables.parse.cells import fold

_FIRST = ("date", "narrative", "outcome", "days_lost", "status", "mine", "document_no")
HEADERS: dict[str, str] = {"number": Message("No.")} | dict.fromkeys(_FIRST, Message("Status"))
HEADERS |= {"accident": Message("With no."), "counts_as": "Counts as"}
HEADERS |= dict.fromkeys(("injured_name", "injured_number", "contractor"), "") | LABELS

SHOWING = {
    "open": Message("Still open"),
    "off_work": Message("Still off work"),
    "awaiting": Message("Awaiting outcome"),
    "lost_time": Message("Lost time"),
    "injuries": Message("Injuries"),
    "conflicts": Message("In conflict"),
    "deleted": Message("Deleted"),
}
"""What a filter's `showing` may be, beside a class."""


@dataclass(frozen=True)
class RegisterFilter:
    """Each part that is set narrows the list."""

    first: str | None = None
    last: str | None = None
    mine: str | None = None
    reference: bool | None = None
    """True for MSHA's reference rows alone, False for the study's own."""
    showing: str | None = None
    """A key of `SHOWING`, or an outcome's code."""
    alert: str | None = None
    """`grave`, `high_potential` or `any`."""
    numbers: Collection[int] | None = None


def list_incidents(study: Study, wanted: RegisterFilter = RegisterFilter()) -> pd.DataFrame:
    """The columns of `HEADERS`, indexed by the incident's number. Do not alter it."""
    if wanted.showing == "deleted":
        rows = incident_rows.deleted_incidents(study)
        frame = as_frame(rows, ("id", *STORED)).set_index("id")
        register = _in_words(study, frame).assign(status=SHOWING["deleted"])
    else:
        frame, register = load_frame(study), study.cached(_register, Topic.INCIDENTS, Topic.ALERTS)
    kept = pd.Series(True, frame.index)
    if wanted.first or wanted.last:
        dates = register["date"].cat.categories
        within = (dates >= (wanted.first or "")) & (dates <= f"{wanted.last or 9999}-99")
        kept &= register["date"].isin(dates[within])
    if wanted.mine:
        mines = register["mine"].cat.categories
        kept &= register["mine"].isin(mines[mines.str.casefold() == wanted.mine.casefold()])
    elif wanted.reference is not None:
        kept &= study.cached(_from_msha, Topic.INCIDENTS).reindex(kept.index, fill_value=False) == (
            wanted.reference
        )
    if wanted.showing:
        kept &= _shown(study, frame, wanted.showing)
    if wanted.alert:
        alerts = register["alert"]
        kept &= alerts.notna() if wanted.alert == "any" else alerts == ALERTS[wanted.alert]
    if wanted.numbers is not None:
        kept &= kept.index.isin(wanted.numbers)
    return register if kept.all() else register[kept.reindex(register.index).to_numpy()]


def known_class(study: Study, typed: str) -> str:
    """A filter's `showing`, from a key of `SHOWING` or an outcome as typed."""
    known = [*SHOWING, *CLASSES["india"], *CLASSES["msha"], *count_rows.outcomes_in_use(study)]
    for key in known:
        if fold(typed) in (fold(key), fold(format_value("outcome", key))):
            return key
    raise IncidentError(f"There is no class “{typed}”. Try {', '.join(dict.fromkeys(known))}.")


class RegisterContents(NamedTuple):
    """What there is to choose from."""

    incidents: int
    mines: list[str]
    own: bool
    reference: bool
    classes: list[str]


def register_contents(study: Study) -> RegisterContents:
    deleted = bool(incident_rows.deleted_incidents(study))
    own, reference = (count_rows.has_any(study, Scope(reference=each)) for each in (False, True))
    classes = dict.fromkeys([*CLASSES[study_classes(study)], *count_rows.outcomes_in_use(study)])
    count = incident_rows.count_incidents(study)
    return RegisterContents(count, all_mines(study), own or deleted, reference, list(classes))


def kinds(frame: pd.DataFrame) -> pd.Series:
    """The `Kind` of each row of a frame of incidents."""
    hurt = frame[["injured_name", "body_part", "nature"]].notna().any(axis="columns")
    return _by_distinct(
        kind_of, frame["outcome"], frame["stage"], np.sign(frame["days_lost"]), hurt
    )


def _shown(study: Study, frame: pd.DataFrame, showing: str) -> pd.Series | np.ndarray | bool:
    match showing:
        case "open":
            return frame["stage"] < Stage.CLOSED
        case "awaiting":
            return frame["stage"] == Stage.AWAITING
        case "off_work":
            back = frame["returned"].notna()
            return _by_distinct(is_off_work, frame["stage"], frame["outcome"], back).astype(bool)
        case "lost_time" | "injuries":
            return kinds(frame) >= (Kind.LOST_TIME if showing == "lost_time" else Kind.INJURY)
        case "conflicts":
            return frame.index.isin(revision_rows.conflicted(study))
        case "deleted":
            return True
    if severity(showing) == Severity.DEATH:  # A death, under either system's name.
        return kinds(frame) == Kind.DEATH
    alike = [code for code in frame["outcome"].dropna().unique() if meaning_of(code) == showing]
    return frame["outcome"].isin([showing, *alike])


def _from_msha(study: Study) -> pd.Series:
    return pd.Series(True, count_rows.numbers_in(study, Scope(reference=True)))


def _register(study: Study) -> pd.DataFrame:
    return _in_words(study, load_frame(study))


def _in_words(study: Study, frame: pd.DataFrame) -> pd.DataFrame:
    read = {row["incident"]: row["level"] for row in count_rows.raised_alerts(study)}
    levels = pd.Series(read, dtype=object).reindex(frame.index)
    alerts = _by_distinct(alert_level, frame["outcome"], frame["alert"], levels)
    stages = frame["stage"].mask(frame.index.isin(revision_rows.conflicted(study)), -1)
    meanings = _categories(frame["outcome"], outcome_name, lambda code: severity(code) or 0)
    worded = (name for name, field in ALL_FIELDS.items() if field.kind != "years")
    register = frame.assign(
        **{name: _categories(frame[name], partial(format_value, name)) for name in worded}
    ).assign(
        number=frame.index,
        accident=pd.Series(dict(count_rows.first_of_accidents(study)), dtype=float),
        date=_categories(frame["date"], str),
        outcome=_as_written(frame["own_class"], meanings),
        counts_as=meanings,
        status=_categories(
            stages, lambda n: SHOWING["conflicts"] if n < 0 else Stage(n).label, int
        ),
        alert=_categories(alerts.mask(alerts == ""), ALERTS.__getitem__),
    )[list(HEADERS)]
    return register.iloc[np.argsort(register["date"].cat.codes.to_numpy(), kind="stable")[::-1]]


def _as_written(own_classes: pd.Series, meanings: pd.Categorical) -> pd.Categorical:
    """A register's own names for its outcomes, which sort as their meanings do."""
    if not own_classes.count():
        return meanings
    names = own_classes.fillna(pd.Series(meanings, own_classes.index).astype("str"))
    ranks = pd.Series(meanings.codes, names.index).groupby(names).max()
    return _categories(names, str, ranks.__getitem__)


def _by_distinct(rule: Callable[..., object], *columns: pd.Series) -> pd.Series:
    """`rule` for each row, worked out once for each distinct combination of its values."""
    codes = np.zeros(len(columns[0]), np.int64)
    for column in columns:
        positions, distinct = column.factorize()
        codes = codes * (len(distinct) + 1) + positions + 1
    _, firsts, inverse = np.unique(codes, return_index=True, return_inverse=True)
    values = [[None if pd.isna(v) else v for v in column.iloc[firsts]] for column in columns]
    return pd.Series(np.array(list(map(rule, *values)))[inverse], columns[0].index)


def _categories(
    codes: pd.Series, describe: Callable[..., str], rank: Callable[..., int] = lambda _: 0
) -> pd.Categorical:
    """Words that sort by `rank`, and cost little to search however many rows there are."""
    positions, distinct = codes.factorize()
    labels = [str(describe(code)) for code in distinct]
    ranked = sorted(zip(map(rank, distinct), labels, strict=True))
    place = {label: at for at, label in enumerate(dict.fromkeys(label for _, label in ranked))}
    places = np.array([*map(place.__getitem__, labels), -1])
    return pd.Categorical.from_codes(places[positions], pd.Index(place, dtype="str"), ordered=True)
