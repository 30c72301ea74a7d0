"""A respondent's withdrawal from the study."""

from core.errors import MineRiskError
from core.study.backups import enforce_withdrawals
from core.study.study import Study, Topic
from core.survey.identity import behind_pseudonym, looks_like_code, parse_code, person_of


def withdraw(study: Study, number_or_code: str) -> int:
    """Erase a respondent for good, and return how many interviews of theirs the study held.

    It also applies to interviews that arrive later, so a number that is not here is accepted.
    """
    person = behind_pseudonym(study, number_or_code) or person_of(study, number_or_code)
    code = parse_code(number_or_code)
    if not person:
        raise MineRiskError("Give the worker's employee number or withdrawal code.")
    with study.transaction(Topic.INTERVIEWS, Topic.FIELDWORK) as connection:
        known = study.value("SELECT 1 FROM revisions WHERE person = ?", (person,))
        if not (code or known) and looks_like_code(number_or_code):
            raise MineRiskError("That withdrawal code has a slip in it. Check it and try again.")
        # An employee number may pass for a code by chance, so it is withdrawn as both.
        tokens = [(token,) for token in (person, code) if token]
        connection.executemany("INSERT OR IGNORE INTO withdrawals VALUES (?)", tokens)
        erased = enforce_withdrawals(study)
        study.log("Withdrew a respondent", f"Interviews erased: {erased}")
    return erased


def receipt(erased: int) -> str:
    """What to tell the person who recorded the withdrawal."""
    if not erased:
        return (
            "No interview here has that number or code, so check it, leading zeros included. "
            "The withdrawal is recorded, and erases any such interview that arrives later."
        )
    return (
        f"Interviews erased: {erased}, from the backups too. Other computers erase theirs with "
        "the next field pack or merge. Files that were already exported cannot be recalled."
    )
