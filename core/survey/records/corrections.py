"""Correcting an interview, settling a conflict, and the history that both leave."""

from collections.abc import Container, Mapping
from dataclasses import replace
from datetime import date

from core.errors import MineRiskError
from core.i18n import Message, phrases
from core.study.backups import enforce_withdrawals
from core.study.erasure import amend, dispute, withdrawn_people
from core.study.study import Study
from core.survey.entry.lookup import known_number
from core.survey.form.answers import Answer, AnswerError
from core.survey.form.questionnaire import LABEL, RISK_TYPE, Question
from core.survey.form.routing import Route, details_of
from core.survey.form.versions import add_round, all_forms
from core.survey.mines import listed_mine
from core.survey.records.cases import Case
from core.survey.records.identity import (
    parse_code,
    person_of,
    tidy_number,
    western_digits,
    withdrawal_code,
)
from core.survey.records.interviews import (
    Consent,
    Interview,
    Revision,
    Source,
    add_revisions,
    new_revision,
    read_revisions,
)
from core.survey.sampling.plan import load_draws
from core.survey.store import revisions as store
from core.survey.store.samples import on_roster


def correct(
    study: Study, case: Case, changes: Mapping[str, str], reason: str, code: str = ""
) -> list[Question]:
    """Change details or answers, given as typed and by field name. An empty answer is not asked.

    Widening consent takes `code`, the withdrawal code that only the worker has. Returns the
    questions that the changes skip, whose answers go.
    """
    if case.conflict:
        raise MineRiskError(Message("This interview has conflicting versions. Settle that first."))
    private = case.interview.private and {RISK_TYPE, LABEL} & changes.keys()
    if private and not study.at_office:
        raise MineRiskError(Message("An answer that was given in private cannot be changed here."))
    with study.transaction():
        interview = case.interview
        for name, text in changes.items():
            interview = _with_change(study, interview, name, text.strip())
        answered = interview.answers.keys()
        interview = _without_newly_skipped(study, case.interview, interview, changes)
        group_only = case.interview.consent == Consent.GROUP
        if interview.consent == Consent.GROUP:
            interview = replace(interview, respondent_id="")
        elif group_only:
            _check_widening(study, case, interview, code)
        # To say so of a hidden value would confirm a guess at it.
        guessed = private or (group_only and changes.keys() - {"consent", "round"})
        if interview == case.interview and not guessed:
            raise MineRiskError(Message("Nothing has been changed."))
        revise(study, list(case.revisions), interview, reason)
    dropped = answered - interview.answers.keys()
    return [q for q in all_forms(study)[interview.form].questions if q.key in dropped]


def _check_widening(study: Study, case: Case, widened: Interview, code: str) -> None:
    codes = {withdrawal_code(study, revision.interview.id) for revision in history(study, case)}
    if parse_code(code) not in codes:
        raise MineRiskError(
            Message(
                "Only the worker can widen their consent. It takes the withdrawal code that they "
                "were given at this interview."
            )
        )
    if not widened.respondent_id:
        raise MineRiskError(
            Message("Individual advice needs the employee number. Type it in again.")
        )


def settle(study: Study, case: Case, kept: Revision, reason: str) -> None:
    """End a conflict in favour of one version. The others stay in its history.

    Choosing between answers never widens consent: that takes a correction of its own.
    """
    interview = kept.interview
    if case.interview.consent == Consent.GROUP:
        interview = replace(interview, consent=Consent.GROUP, respondent_id="")
    revise(study, list(case.revisions), interview, reason)


def revise(study: Study, parents: list[Revision], interview: Interview, reason: str) -> None:
    """Put `interview` in the place of `parents`, which stay in its history.

    Given the number of someone who has withdrawn, it is set aside instead.
    """
    if not reason.strip():
        raise MineRiskError(
            Message("Say why this is being changed. The reason stays with the interview.")
        )
    try:
        _route(study, interview).check()
    except AnswerError as error:
        if interview.consent == Consent.GROUP and error.question.name == "experience":
            raise MineRiskError(
                Message("The experience does not fit the age. Check both.")
            ) from None
        raise _named(error) from None
    ids = [parent.id for parent in parents]
    with study.transaction():
        if len(read_revisions(study, ids)) < len(ids) or store.replaced(study) & set(ids):
            raise MineRiskError(
                Message("This interview has changed since it was opened. Open it again.")
            )
        own = [parent.interview for parent in parents if parent.interview.id == interview.id]
        if interview.person in withdrawn_people(study):
            if not study.at_office:
                raise MineRiskError(
                    Message(
                        "That employee number has withdrawn from the study. If it is the right "
                        "one, say so in a note to the safety officer."
                    )
                )
            # This number may be mistyped too, so the interview is set aside and not yet erased.
            dispute(study, interview.id, {own[0].person, interview.person})
            enforce_withdrawals(study)
            return
        if any(each.person != interview.person for each in own):
            number = interview.respondent_id if interview.consent == Consent.INDIVIDUAL else ""
            amend(study, interview.id, "person", interview.person, number)
        for each in {p.interview.id for p in parents if p.interview.consent != interview.consent}:
            amend(study, each, "consent", str(interview.consent))
        revision = new_revision(study, interview, ids, reason.strip())
        if interview.consent == Consent.GROUP and not study.at_office:
            # Who corrected it, when and in what words would tell the officer whose it is.
            revision = replace(revision, author="", saved_at="", reason="By the interviewer")
        add_revisions(study, [revision])
        study.log("Corrected an interview" if len(ids) == 1 else "Settled a conflict")


def separate(study: Study, revision: Revision, respondent_id: str, reason: str) -> None:
    """End a conflict caused by a mistyped employee number: give one version the right one."""
    revise(
        study,
        [revision],
        _with_change(study, revision.interview, "respondent_id", respondent_id),
        reason,
    )


def mine_once_mended(study: Study, interview: Interview, person: str) -> str:
    """A keyed interview takes its mine from the list, so a wrong number may bring a wrong mine."""
    listed = {draw.worker.person: draw.worker.mine for draw in load_draws(study, interview.round)}
    listed |= {row["person"]: row["mine"] for row in on_roster(study, (interview.person, person))}
    if interview.source != Source.IMPORT and interview.mine == listed.get(interview.person):
        return listed.get(person) or interview.mine
    return interview.mine


def history(study: Study, case: Case) -> list[Revision]:
    """The case's revisions and all that they replaced, each after its parents."""
    ordered: dict[str, Revision] = {}

    def visit(revision: Revision) -> None:
        for parent in read_revisions(study, [p for p in revision.parents if p not in ordered]):
            visit(parent)
        ordered[revision.id] = revision

    for latest in case.revisions:
        visit(latest)
    return list(ordered.values())


def _route(study: Study, interview: Interview) -> Route:
    return all_forms(study)[interview.form].route(interview.answers, details_of(interview))


def _without_newly_skipped(
    study: Study, before: Interview, after: Interview, changed: Container[str]
) -> Interview:
    """Answers that a change has made void go. They stay in the history."""
    form = all_forms(study)[after.form]
    void = _route(study, after).skipped - _route(study, before).skipped
    keys = {form[name].key for name in void if name in form and name not in changed}
    return replace(after, answers={k: a for k, a in after.answers.items() if k not in keys})


def _with_change(study: Study, interview: Interview, name: str, text: str) -> Interview:
    form = all_forms(study)[interview.form]
    match name:
        case "respondent_id":
            text = known_number(study, text)  # 1277 is the roster's 00001277.
            person = person_of(study, text)
            mine = mine_once_mended(study, interview, person)
            return replace(interview, respondent_id=tidy_number(text), person=person, mine=mine)
        case "consent" if text in tuple(Consent):
            return replace(interview, consent=Consent(text))
        case "consent":
            raise MineRiskError("Consent is either group or individual.")
        case "round":
            return replace(interview, round=add_round(study, text))
        case "mine":
            return replace(interview, mine=listed_mine(study, text))
        case "interviewer":
            return replace(interview, interviewer=text)
        case "date":
            return replace(interview, date=text and _iso_date(text))
        case _ if name in form:
            answers = {k: v for k, v in interview.answers.items() if k != form[name].key}
            if text:
                answers[form[name].key] = _answer(form[name], text)
            return replace(interview, answers=answers)
    raise MineRiskError(f"An interview has no field named {name}.")


def _answer(question: Question, text: str) -> Answer:
    try:
        return question.from_text(text)
    except AnswerError as error:
        raise _named(error) from None


def _named(error: AnswerError) -> MineRiskError:
    """With its question's title, as a correction has all the questions before it at once."""
    problem = Message.worded(error.wording) if error.wording else error.message
    return MineRiskError(phrases(Message.worded(error.question.title), problem, separator=": "))


def _iso_date(text: str) -> str:
    try:
        return date.fromisoformat(western_digits(text)).isoformat()
    except ValueError:
        raise MineRiskError(
            Message("Write the date as year-month-day, such as 2027-01-31.")
        ) from None
