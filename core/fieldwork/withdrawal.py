"""A respondent's withdrawal from the study."""

import re

from core.errors import MineRiskError
from core.study.backups import enforce_withdrawals
from core.study.study import Study, Topic
from core.survey.identity import parse_code, person_of

_LOOKS_LIKE_A_CODE = re.compile(r"\w{5}-\w{5}")


def withdraw(study: Study, number_or_code: str) -> int:
    """Erase a respondent for good, and return how many interviews of theirs the study held.

    It also applies to interviews that arrive later, so a number that is not here is accepted.
    """
    person, code = person_of(study, number_or_code), parse_code(number_or_code)
    if not person:
        raise MineRiskError("Give the worker's employee number or withdrawal code.")
    text = number_or_code.strip()
    with study.transaction(Topic.INTERVIEWS, Topic.FIELDWORK) as connection:
        known = study.value("SELECT 1 FROM revisions WHERE person = ?", (person,))
        if not (code or known) and _LOOKS_LIKE_A_CODE.fullmatch(text) and not text[:5].isdigit():
            raise MineRiskError(f"{text} is not a valid withdrawal code. Check it for a slip.")
        # An employee number may pass for a code by chance, so it is withdrawn as both.
        tokens = [(token,) for token in (person, code) if token]
        connection.executemany("INSERT OR IGNORE INTO withdrawals VALUES (?)", tokens)
        erased = enforce_withdrawals(study)
        study.log("Withdrew a respondent", f"Interviews erased: {erased}")
    return erased
