"""One case in words: its answers, its history, and how conflicting versions differ."""

from bisect import bisect_right
from dataclasses import dataclass, replace
from typing import NamedTuple

from core.i18n import Message
from core.study.study import Study
from core.survey.form.answers import BANDED
from core.survey.form.question_types import MultipleChoice
from core.survey.form.questionnaire import Question, in_language
from core.survey.form.versions import all_forms, round_title
from core.survey.records.cases import Case
from core.survey.records.corrections import history
from core.survey.records.interviews import (
    CONSENT_NAMES,
    IDENTIFYING,
    TRAITS,
    Consent,
    Interview,
    Revision,
    Source,
)
from core.survey.store import revisions as store

DETAILS = {
    "respondent_id": Message("Employee number"),
    "consent": Message("Consent"),
    "round": Message("Round"),
    "mine": Message("Mine"),
    "date": Message("Date"),
    "interviewer": Message("Interviewer"),
    "station": Message("Entered on"),
}
NOT_ASKED, PRIVATE, _HIDDEN = Message("Not asked"), Message("Given in private"), Message("Hidden")


@dataclass(frozen=True)
class Line:
    name: str
    title: str
    text: str
    hidden: bool = False
    """`text` stands in for a value that consent or privacy keeps out of sight."""
    value: str = ""
    """As `correct` takes it; empty if hidden."""
    options: tuple[tuple[str, str], ...] = ()
    """The text and value of everything that it may be, where that is a list."""
    key: str = ""
    """The question's, by which lines of different questionnaire versions are matched."""
    several: bool = False
    """Whether `value` may list several of the options, set apart by spaces."""


class HistoryEntry(NamedTuple):
    when: str
    who: str
    why: str
    what: str


def transcript(
    study: Study, case: Case, interview: Interview | None = None, language: str = "en"
) -> list[Line]:
    """The details and answers of a version of `case`; by default of the one that counts.

    The case's present consent governs all its versions, also those that came before it. The
    questionnaire's words are in `language`, and the app's own are `Message`s.
    """
    interview = interview or case.interview
    group_only = Consent.GROUP in (case.interview.consent, interview.consent)
    titled = replace(interview, round=round_title(study, interview.round))
    lines = [_detail(name, titled, group_only) for name in DETAILS]
    # Its interviewer has just heard these answers, and must be able to check them.
    group_only = group_only and (study.at_office or store.has_left_laptop(study, interview.id))
    questions = all_forms(study)[interview.form].questions
    lines += [_answer(question, interview, group_only, language) for question in questions]
    withheld = _withheld(study, case, interview) if group_only else set()
    return [
        replace(line, text=_HIDDEN, hidden=True, value="") if line.name in withheld else line
        for line in lines
    ]


def _withheld(study: Study, case: Case, interview: Interview) -> set[str]:
    """The names of the lines that would help to tell who a group-only respondent is."""
    questions = all_forms(study)[interview.form].questions
    if not study.at_office:  # Its interviewer knows the few among whom it would have to hide.
        return {*TRAITS, *(q.name for q in questions if not (q.is_factor or q.sensitive))}

    from core.survey.records.responses import load_responses  # A laptop has no room for pandas.

    withheld = load_responses(study).withheld_of(case.interview.id)
    # A row may be traced to a name, as when a merge brings it alone.
    withheld |= {question.name for question in questions if question.sensitive}
    if interview.source != Source.IMPORT:
        withheld |= {q.name for q in questions if q.key in interview.answers} - TRAITS.keys()
    return withheld


def side_by_side(study: Study, case: Case) -> list[list[str]]:
    """For each line in which the case's versions differ, its title and each version's text."""
    return _differences(study, case, [revision.interview for revision in case.revisions])


def changes(study: Study, case: Case) -> list[HistoryEntry]:
    """What each revision changed, and who made it when and why; oldest first."""
    revisions = {revision.id: revision for revision in history(study, case)}
    return [_change(study, case, revision, revisions) for revision in revisions.values()]


def _change(
    study: Study, case: Case, revision: Revision, earlier: dict[str, Revision]
) -> HistoryEntry:
    parents = [earlier[parent].interview for parent in revision.parents if parent in earlier]
    if not parents:
        # When and by whom it was entered would give away the date and the interviewer.
        shown = case.interview.consent == Consent.INDIVIDUAL
        when, who = (
            (revision.saved_at, revision.interview.interviewer or revision.author)
            if shown
            else ("", "")
        )
        return HistoryEntry(when, who, revision.reason, "Entered")
    what = "; ".join(
        f"{title}: {' or '.join(dict.fromkeys(before)) or 'empty'} → {after or 'empty'}"
        for title, *before, after in _differences(study, case, [*parents, revision.interview])
    )
    return HistoryEntry(
        revision.saved_at, revision.author, revision.reason, what or "A hidden detail"
    )


def _differences(study: Study, case: Case, versions: list[Interview]) -> list[list[str]]:
    rows: dict[str, list[str]] = {}
    for place, version in enumerate(versions, 1):
        for line in transcript(study, case, version):
            row = rows.setdefault(line.key or line.name, [line.title, *[NOT_ASKED] * len(versions)])
            row[place] = line.text
    return [row for row in rows.values() if len(set(row[1:])) > 1]


def _detail(name: str, interview: Interview, group_only: bool) -> Line:
    if group_only and name in IDENTIFYING:
        return Line(name, DETAILS[name], _HIDDEN, hidden=True)
    value = str(getattr(interview, name))
    if name == "consent":
        options = tuple((text, str(consent)) for consent, text in CONSENT_NAMES.items())
        return Line(name, DETAILS[name], CONSENT_NAMES[interview.consent], False, value, options)
    return Line(name, DETAILS[name], value, value=value)


def _answer(question: Question, interview: Interview, group_only: bool, language: str) -> Line:
    answer = interview.answers.get(question.key, "")
    value = answer if isinstance(answer, str) else f"{answer:.15g}"
    texts = (
        {
            str(choice): f"{choice} {label}" if question.numeric else label
            for choice, label in question.labels(language).items()
        }
        | question.non_answers(language)
        | {"": NOT_ASKED}
    )
    options = tuple((text, each) for each, text in texts.items()) if question.choices else ()
    title = in_language(question.title, language)
    text = texts.get(value) or question.show(answer, language)
    several = isinstance(question, MultipleChoice)
    line = Line(question.name, title, text, False, value, options, question.key, several)
    if value and interview.private and question.sensitive:
        return replace(line, text=PRIVATE, hidden=True, value="")
    if group_only and question.identifying and value and question.has_value(answer):
        return replace(line, text=_HIDDEN, hidden=True, value="")
    if group_only and question.name in BANDED and not isinstance(answer, str):
        bands = BANDED[question.name]
        band = list(bands)[bisect_right(list(bands.values()), answer) - 1]
        return replace(line, text=band, hidden=True, value="")
    if not value and (imported := interview.answers.get(f"{question.name}_band")):
        return replace(line, text=str(imported))
    return line
