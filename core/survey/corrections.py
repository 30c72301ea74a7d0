"""Correcting an interview, settling a conflict, and the history that both leave."""

from dataclasses import replace

from core.errors import MineRiskError
from core.study.erasure import withdrawn_people
from core.study.study import Study
from core.survey.answers import check_answers
from core.survey.cases import Case
from core.survey.forms import all_forms
from core.survey.identity import person_of, tidy_number
from core.survey.interviews import (
    Interview,
    Revision,
    add_revisions,
    new_revision,
    read_revisions,
    replaced_revisions,
)


def with_number(study: Study, interview: Interview, respondent_id: str) -> Interview:
    """`interview` as that of the worker with this employee number."""
    number = tidy_number(respondent_id)
    return replace(interview, respondent_id=number, person=person_of(study, number))


def revise(study: Study, parents: list[Revision], interview: Interview, reason: str) -> None:
    """Put `interview` in the place of `parents`, which stay in its history.

    One parent makes a correction; all the revisions of a case settle its conflict.
    """
    if not reason.strip():
        raise MineRiskError("Say why this is being changed. The reason stays with the interview.")
    check_answers(all_forms(study)[interview.form], interview.answers)
    ids = [parent.id for parent in parents]
    with study.transaction():
        if len(read_revisions(study, ids)) < len(ids) or replaced_revisions(study) & set(ids):
            raise MineRiskError("This interview has changed since it was opened. Open it again.")
        if interview.person in withdrawn_people(study):
            raise MineRiskError(
                "That employee number has withdrawn from the study. If this interview is that "
                "worker's, withdraw it by its code; if not, check the number."
            )
        add_revisions(study, [new_revision(study, interview, ids, reason.strip())])
        study.log("Corrected an interview" if len(ids) == 1 else "Settled a conflict")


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
