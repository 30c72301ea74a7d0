"""What is to be done, by whom and by when, and later what was done."""

import uuid
from collections.abc import Mapping
from dataclasses import dataclass, replace
from datetime import date, timedelta
from enum import StrEnum, auto

from core.errors import MineRiskError
from core.i18n import Message, phrases
from core.injury.figures.stored_alerts import alerted_incidents
from core.injury.text.alerts import HAZARDS
from core.review import store
from core.review.groups import all_trades, trade_named
from core.study.study import Study
from core.survey.mines import add_mine, all_mines, listed_mine, similar_mine
from core.tables.parse.cells import fold

LONGEST_TEXT = 2000
MOST_ATTENDED = 1_000_000

_DAYS_ALLOWED = {"authority": 0, "investigate": 7}
"""What a grave or high-potential incident calls for, and how long after it each falls due."""


class ActionState(StrEnum):
    OPEN = auto()
    DONE = auto()
    DROPPED = auto()


@dataclass(frozen=True)
class Action:
    text: str
    owner: str
    due: date
    mine: str = ""
    """Empty for every mine, as `trade` is for every trade."""
    trade: str = ""
    source: str = ""
    kind: str = ""
    """Empty unless an incident opened it. Then `text` only names the incident."""
    state: ActionState = ActionState.OPEN
    closed: date | None = None
    result: str = ""
    """What was done, or why it was dropped."""
    attended: int | None = None
    id: str = ""
    number: int = 0
    incident: int | None = None
    """The number of the one that opened it."""

    @property
    def wording(self) -> str:
        """What is to be done. The app's own wording can be translated."""
        if self.kind == "authority":
            return Message(
                "Check whether the authority must be told of incident {case}", case=self.text
            )
        return Message("Investigate incident {case}", case=self.text) if self.kind else self.text

    @property
    def overdue(self) -> bool:
        return self.state is ActionState.OPEN and self.due < date.today()

    @property
    def status(self) -> str:
        return "overdue" if self.overdue else str(self.state)

    @property
    def group(self) -> str:
        return ", ".join(filter(None, (self.mine, self.trade))) or Message("Everyone")

    def applies_to(self, mine: str | None) -> bool:
        return not (mine and self.mine) or fold(mine) == fold(self.mine)


def all_actions(study: Study) -> list[Action]:
    """In the order of their numbers, with any that a newly logged or merged incident calls for."""
    study.require_office()
    called_for = _called_for(study)
    with study.reading():
        if missing := called_for.keys() - {action.id for action in _stored(study)}:
            with study.transaction():
                for action in called_for.values():
                    if action.id in missing:
                        _write(study, action)
        return _stored(study, called_for)


def action_numbered(study: Study, number: int) -> Action:
    actions = all_actions(study)
    if not 1 <= number <= len(actions):
        raise MineRiskError(
            Message(
                "There is no action {number}. This study has {count:,}.",
                number=number,
                count=len(actions),
            )
        )
    return actions[number - 1]


def save_action(study: Study, action: Action) -> Action:
    """Add a new action or change a stored one, and return it as stored."""
    _check(action)
    all_actions(study)  # So that the numbers go in the order of events.
    with study.transaction():
        action = replace(
            action,
            id=action.id or str(uuid.uuid4()),
            text=action.text.strip(),
            owner=" ".join(action.owner.split()),
            mine=_mine_of(study, action),
            trade=trade_named(study, action.trade),
        )
        _write(study, action)
        [saved] = [each for each in _stored(study) if each.id == action.id]
        study.log("Saved an action", f"Number {saved.number}: {saved.state}")
    return saved


def finish_action(
    study: Study,
    number: int,
    result: str = "",
    attended: int | None = None,
    day: date | None = None,
) -> Action:
    """Record that it was done, by default today. Doing so again corrects the record."""
    action = action_numbered(study, number)
    if action.state is ActionState.DONE:
        result, day = result or action.result, day or action.closed
        attended = action.attended if attended is None else attended
    return save_action(
        study,
        replace(
            action,
            state=ActionState.DONE,
            closed=day or date.today(),
            result=result,
            attended=attended,
        ),
    )


def drop_action(study: Study, number: int, reason: str) -> Action:
    """Close an action that will not be done. It stays on record."""
    action = action_numbered(study, number)
    return save_action(
        study, replace(action, state=ActionState.DROPPED, closed=date.today(), result=reason)
    )


@dataclass(frozen=True)
class ActionChoices:
    """What to offer for an action's details."""

    owners: list[str]
    """The latest first."""
    mines: list[str]
    trades: list[str]
    trade: str
    """The action's own, as it will be stored."""


def action_choices(study: Study, action: Action) -> ActionChoices:
    owners = dict.fromkeys(each.owner for each in reversed(_stored(study)) if not each.kind)
    return ActionChoices(
        list(owners),
        all_mines(study),
        all_trades(study),
        trade_named(study, action.trade),
    )


def _mine_of(study: Study, action: Action) -> str:
    """A new mine joins the study's list, unless it looks like a slip for one that is on it."""
    mine, mines = listed_mine(study, action.mine), all_mines(study)
    if not mine or mine in mines or any(each.mine == mine for each in _stored(study)):
        return mine
    if like := similar_mine(mine, mines):
        raise MineRiskError(
            Message(
                "There is no mine “{mine}”. Is it {like}? If not, add it as a mine first.",
                mine=mine,
                like=like,
            )
        )
    return add_mine(study, mine)


def _check(action: Action) -> None:
    if not action.text.strip():
        raise MineRiskError(Message("Say what is to be done."))
    if not action.owner.strip():
        raise MineRiskError(Message("Name the action's owner."))
    if max(map(len, (action.text, action.owner, action.result))) > LONGEST_TEXT:
        raise MineRiskError(
            Message("An action's texts can have {most:,} characters at most.", most=LONGEST_TEXT)
        )
    if action.state is ActionState.DROPPED and not action.result.strip():
        raise MineRiskError(Message("Say why the action is dropped."))
    if action.closed and action.closed > date.today():
        raise MineRiskError(
            Message(
                "An action cannot have been done on {day}, which is to come.", day=action.closed
            )
        )
    if not 0 <= (action.attended or 0) <= MOST_ATTENDED:
        raise MineRiskError(
            Message("The number who attended must be from 0 to {most:,}.", most=MOST_ATTENDED)
        )


def _called_for(study: Study) -> dict[str, Action]:
    """By id, what the grave and high-potential incidents call for as they now stand."""
    actions = {}
    for incident in alerted_incidents(study):
        day = date.fromisoformat(incident.date) if incident.date else None
        details = [each for each in (incident.date, HAZARDS.get(incident.hazard)) if each]
        case = Message("#{number}", number=incident.number)
        if details:
            case = Message("{case}, {detail}", case=case, detail=phrases(*details, separator=", "))
        for kind, days in _DAYS_ALLOWED.items():
            action = Action(
                case,
                Message("Safety officer"),
                (day or date.today()) + timedelta(days),
                incident.mine or "",
                source=f"incident {incident.key}",
                kind=kind,
                id=f"{kind} {incident.key}",
                incident=incident.number,
            )
            actions[action.id] = action
    return actions


def _stored(study: Study, called_for: Mapping[str, Action] | None = None) -> list[Action]:
    """An incident's action follows its corrections, and wholly so until the officer changes it."""
    actions = []
    for row in map(dict, store.read_actions(study)):
        untouched = not row.pop("turn")
        row |= {name: date.fromisoformat(row[name]) for name in ("due", "closed") if row[name]}
        row["state"] = ActionState(row["state"])
        if called_for is not None and row["kind"]:
            if now := called_for.get(row["id"]):
                names = ("text", "incident", *(("owner", "mine") if untouched else ()))
                row |= {name: getattr(now, name) for name in names}
                row["due"] = min(row["due"], now.due) if untouched else row["due"]
            elif untouched:
                row["state"] = ActionState.DROPPED
                row["result"] = Message("Its incident was deleted, or no longer has an alert.")
        actions.append(Action(**row))
    return actions


def _write(study: Study, action: Action) -> None:
    cells = vars(action) | {
        "due": str(action.due),
        "closed": action.closed and str(action.closed),
    }
    del cells["number"], cells["incident"]
    store.write_action(study, cells | {"state": str(action.state)})
