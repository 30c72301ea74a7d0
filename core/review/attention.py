"""What needs the officer's attention today."""

from collections.abc import Iterator, Sequence
from datetime import date, timedelta
from typing import NamedTuple

from core.fieldwork.supervision.queries import threads
from core.injury.figures.counts import open_cases
from core.injury.figures.rates import Figures
from core.injury.register.incident_import import awaiting_meaning
from core.injury.store.incident_rows import count_incidents, distinct_outcomes
from core.review import store
from core.review.actions import ActionState, all_actions
from core.risk.store import model_in_use
from core.risk.train import reason_to_retrain
from core.study.erasure import doubtful_interviews
from core.study.study import Study
from core.survey.form.revising import outdated_questions
from core.survey.form.versions import current_form
from core.survey.records.cases import conflicts
from core.survey.sampling.tally import tally
from core.text import counted, listed

QUIET_DAYS = 14
"""Without a new interview for so long, an unfinished sample is behind."""
DAYS_BETWEEN_COPIES = 14
_SOON = timedelta(days=7)


class Reminder(NamedTuple):
    subject: str
    """Where to go: `outcomes`, `backup`, or a screen such as `actions`."""
    title: str
    detail: str
    urgent: bool = False
    incidents: Sequence[int] = ()


def weekly_reminders(study: Study, figures: Figures) -> list[Reminder]:
    """Those about the recent `figures`, actions, incidents and the file, most pressing first."""
    return [*_grave(study, figures), *_actions(study), *_incidents(study), *_backup(study)]


def survey_reminders(study: Study) -> list[Reminder]:
    """Those that take reading the interviews."""
    return list(_survey(study))


def _grave(study: Study, figures: Figures) -> Iterator[Reminder]:
    if numbers := figures.grave_unclassed:
        title = f"{counted(len(numbers), 'grave incident')} without an outcome"
        detail = "A death is not counted until its outcome is entered."
        yield Reminder("incidents", title, detail, urgent=True, incidents=numbers)
    if names := sorted(awaiting_meaning(study, distinct_outcomes(study))):
        title = f"{counted(len(names), 'outcome')} of unknown meaning"
        detail = f"A death is not counted until you explain {listed((f'“{n}”' for n in names), 2)}."
        yield Reminder("outcomes", title, detail, urgent=True)


def _actions(study: Study) -> Iterator[Reminder]:
    to_do = [each for each in all_actions(study) if each.state is ActionState.OPEN]
    to_do.sort(key=lambda action: action.due)
    if overdue := [each for each in to_do if each.overdue]:
        detail = f"{overdue[0].owner}: {overdue[0].wording}"
        yield Reminder("actions", counted(len(overdue), "overdue action"), detail, urgent=True)
    if soon := [each for each in to_do if not each.overdue and each.due <= date.today() + _SOON]:
        title = f"{counted(len(soon), 'action')} due within a week"
        grave = any(each.kind for each in soon)
        yield Reminder("actions", title, f"{soon[0].owner}: {soon[0].wording}", urgent=grave)


def _incidents(study: Study) -> Iterator[Reminder]:
    cases = open_cases(study)
    wordings = (
        ("person still off work", "people still off work", "Enter the day of each return."),
        (
            "incident without an outcome",
            "incidents without an outcome",
            "The rates may be too low.",
        ),
        ("incident in conflict", "incidents in conflict", "Choose the version that is right."),
    )
    for numbers, (one, many, detail) in zip(cases, wordings, strict=True):
        if numbers:
            yield Reminder("incidents", counted(len(numbers), one, many), detail, incidents=numbers)


def _backup(study: Study) -> Iterator[Reminder]:
    copied = study.setting("copied_elsewhere")
    recent = copied and 0 <= (date.today() - date.fromisoformat(copied)).days <= DAYS_BETWEEN_COPIES
    if not (recent or study.simulated or is_empty(study)):
        title = f"No backup elsewhere since {copied}" if copied else "No backup elsewhere"
        yield Reminder("backup", title, "If this computer is lost, so is the study. Use a stick.")


def is_empty(study: Study) -> bool:
    return not (count_incidents(study) or store.last_interview_saved(study) or all_actions(study))


def _survey(study: Study) -> Iterator[Reminder]:
    counts, latest = tally(study), store.last_interview_saved(study)[:10]
    left = f"{counted(counts.remaining, 'interview')} of {counts.target:,} still to do"
    if counts.short:
        yield Reminder("fieldwork", "Fieldwork has run out of reserves", f"{left}.")
    elif counts.remaining and not counts.interviewed:
        yield Reminder("fieldwork", "No interview of this round is in yet", f"{left}.")
    elif counts.remaining and latest < str(date.today() - timedelta(QUIET_DAYS)):
        yield Reminder("fieldwork", "Fieldwork is behind", f"{left}, and none since {latest}.")
    if count := len(doubtful_interviews(study)):
        title = f"{counted(count, 'interview')} set aside by a withdrawal"
        yield Reminder("responses", title, "Say whose each is, to finish erasing.", urgent=True)
    if count := len(conflicts(study)):
        title = f"{counted(count, 'interview')} in conflict"
        yield Reminder("responses", title, "Choose the version that counts.")
    if count := sum(thread.waiting for thread in threads(study)):
        title = f"{counted(count, 'query', 'queries')} to interviewers unanswered"
        yield Reminder("fieldwork", title, "Queries travel in field packs, and replies in returns.")
    if not counts.interviewed and outdated_questions(current_form(study)):
        detail = "Clearer wording is on offer. Change it before the round's first interview."
        yield Reminder("responses", "The questionnaire can be updated", detail)
    if (model := model_in_use(study)) and (reason := reason_to_retrain(study, model)):
        yield Reminder("risk", "The risk model needs retraining", reason)
