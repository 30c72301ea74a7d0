"""What needs the officer's attention today."""

from collections.abc import Iterator, Sequence
from datetime import date, timedelta
from typing import NamedTuple

from core.fieldwork.supervision.queries import threads
from core.i18n import Message, phrases
from core.injury.figures.counts import open_cases
from core.injury.figures.hours import add_months, month_name, this_month
from core.injury.figures.rates import Figures
from core.injury.register.incident_import import awaiting_meaning
from core.injury.store.incident_rows import count_incidents, distinct_outcomes
from core.review import store
from core.review.actions import Action, ActionState, all_actions
from core.risk.store import model_in_use
from core.risk.train import reason_to_retrain
from core.study.erasure import doubtful_interviews
from core.study.study import Study
from core.survey.form.revising import outdated_questions
from core.survey.form.versions import current_form
from core.survey.records.cases import conflicts
from core.survey.sampling.tally import tally
from core.text import listed

QUIET_DAYS = 14
"""Without a new interview for so long, an unfinished sample is behind."""
DAYS_BETWEEN_COPIES = 14
_SOON = timedelta(days=7)


class Reminder(NamedTuple):
    subject: str
    """Where to go: `outcomes`, `hours`, `backup`, or a screen such as `actions`."""
    title: str
    detail: str
    urgent: bool = False
    incidents: Sequence[int] = ()


def weekly_reminders(study: Study, figures: Figures) -> list[Reminder]:
    """Those about the recent `figures`, actions, incidents and the file, most pressing first."""
    return [
        *_grave(study, figures),
        *_actions(study),
        *_incidents(study, figures),
        *_hours(figures),
        *_backup(study),
    ]


def survey_reminders(study: Study) -> list[Reminder]:
    """Those that take reading the interviews."""
    return list(_survey(study))


def _grave(study: Study, figures: Figures) -> Iterator[Reminder]:
    if numbers := figures.grave_unclassed:
        title = Message(
            "{count:,} grave incident without an outcome",
            "{count:,} grave incidents without an outcome",
            count=len(numbers),
        )
        detail = Message("A death is not counted until its outcome is entered.")
        yield Reminder("incidents", title, detail, urgent=True, incidents=numbers)
    if names := sorted(awaiting_meaning(study, distinct_outcomes(study))):
        title = Message(
            "{count:,} outcome of unknown meaning",
            "{count:,} outcomes of unknown meaning",
            count=len(names),
        )
        detail = Message(
            "A death is not counted until you explain {names}.",
            names=listed((f"“{n}”" for n in names), 2),
        )
        yield Reminder("outcomes", title, detail, urgent=True)


def _actions(study: Study) -> Iterator[Reminder]:
    to_do = [each for each in all_actions(study) if each.state is ActionState.OPEN]
    to_do.sort(key=lambda action: action.due)
    if overdue := [each for each in to_do if each.overdue]:
        title = Message("{count:,} overdue action", "{count:,} overdue actions", count=len(overdue))
        yield Reminder("actions", title, _owed(overdue[0]), urgent=True)
    if soon := [each for each in to_do if not each.overdue and each.due <= date.today() + _SOON]:
        title = Message(
            "{count:,} action due within a week",
            "{count:,} actions due within a week",
            count=len(soon),
        )
        grave = any(each.kind for each in soon)
        yield Reminder("actions", title, _owed(soon[0]), urgent=grave)


def _owed(action: Action) -> str:
    return phrases(action.owner, action.wording, separator=": ")


def _incidents(study: Study, figures: Figures) -> Iterator[Reminder]:
    off_work, awaiting, disputed = open_cases(study)
    awaiting = sorted(set(awaiting) - set(figures.grave_unclassed))  # Those have their own.
    cases = off_work, awaiting, disputed
    titles = (
        Message(
            "{count:,} person still off work",
            "{count:,} people still off work",
            count=len(off_work),
        ),
        Message(
            "{count:,} incident without an outcome",
            "{count:,} incidents without an outcome",
            count=len(awaiting),
        ),
        Message(
            "{count:,} incident in conflict", "{count:,} incidents in conflict", count=len(disputed)
        ),
    )
    details = (
        Message("Enter the day of each return."),
        Message("The rates may be too low."),
        Message("Choose the version that is right."),
    )
    for numbers, title, detail in zip(cases, titles, details, strict=True):
        if numbers:
            yield Reminder("incidents", title, detail, incidents=numbers)


def _hours(figures: Figures) -> Iterator[Reminder]:
    """For the mines that had hours the month before, so that one that has closed is let be."""
    last, before = (add_months(this_month(), -back) for back in (1, 2))
    had, have = ({h.mine for h in figures.worked if h.month == month} for month in (before, last))
    if (lacking := had - have) and not (have and "" in had | have):
        title = Message("No hours yet for {month}", month=month_name(last))
        detail = Message("The rates leave that month out until they are entered.")
        yield Reminder("hours", title, phrases(listed(sorted(lacking)), detail, separator=": "))


def _backup(study: Study) -> Iterator[Reminder]:
    copied = study.setting("copied_elsewhere")
    recent = copied and 0 <= (date.today() - date.fromisoformat(copied)).days <= DAYS_BETWEEN_COPIES
    if not (recent or study.simulated or is_empty(study)):
        title = (
            Message("No backup elsewhere since {copied}", copied=copied)
            if copied
            else Message("No backup elsewhere")
        )
        yield Reminder(
            "backup", title, Message("If this computer is lost, so is the study. Use a stick.")
        )


def is_empty(study: Study) -> bool:
    return not (count_incidents(study) or store.last_interview_saved(study) or all_actions(study))


def _survey(study: Study) -> Iterator[Reminder]:
    counts, latest = tally(study), store.last_interview_saved(study)[:10]
    # Where the whole stratum has been drawn, nobody is left to fill a place.
    unfillable = sum(row["short"] for row in counts.stratum_rows if row["undrawn"] <= 0)
    remaining = max(0, counts.remaining - unfillable)
    left = Message(
        "{count:,} interview of {target:,} still to do.",
        "{count:,} interviews of {target:,} still to do.",
        count=remaining,
        target=counts.target,
    )
    if counts.short > unfillable:
        yield Reminder("fieldwork", Message("Fieldwork has run out of reserves"), left)
    elif remaining and not counts.interviewed:
        yield Reminder("fieldwork", Message("No interview of this round is in yet"), left)
    elif remaining and latest < str(date.today() - timedelta(QUIET_DAYS)):
        quiet = Message("None has come in since {day}.", day=latest)
        yield Reminder("fieldwork", Message("Fieldwork is behind"), phrases(left, quiet))
    if count := len(doubtful_interviews(study)):
        title = Message(
            "{count:,} interview set aside by a withdrawal",
            "{count:,} interviews set aside by a withdrawal",
            count=count,
        )
        yield Reminder(
            "responses", title, Message("Say whose each is, to finish erasing."), urgent=True
        )
    if count := len(conflicts(study)):
        title = Message(
            "{count:,} interview in conflict", "{count:,} interviews in conflict", count=count
        )
        yield Reminder("responses", title, Message("Choose the version that counts."))
    if count := sum(thread.waiting for thread in threads(study)):
        title = Message(
            "{count:,} query to interviewers unanswered",
            "{count:,} queries to interviewers unanswered",
            count=count,
        )
        yield Reminder(
            "fieldwork", title, Message("Queries travel in field packs, and replies in returns.")
        )
    if not counts.interviewed and outdated_questions(current_form(study)):
        detail = Message(
            "Clearer wording is on offer. Change it before the round's first interview."
        )
        yield Reminder("responses", Message("The questionnaire can be updated"), detail)
    if (model := model_in_use(study)) and (reason := reason_to_retrain(study, model)):
        yield Reminder("risk", Message("The risk model needs retraining"), reason)
