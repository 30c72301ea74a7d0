"""Small builders that tests of every layer use."""

import uuid

from core.study.keys import Key
from core.survey.form.versions import current_form, current_round
from core.survey.records.identity import person_of
from core.survey.records.interviews import Consent, Interview

PASSPHRASE = "lamp room at six"
KEY = Key.new(PASSPHRASE)
"""Derived once: it opens a study in milliseconds, and `PASSPHRASE` opens the same study."""


def interview(study, number="", answers=None, **details):
    """An interview in the current round, not yet stored."""
    defaults = {
        "id": str(uuid.uuid4()),
        "form": current_form(study).id,
        "round": current_round(study),
        "consent": Consent.INDIVIDUAL,
        "person": person_of(study, number),
        "respondent_id": number,
        "station": study.station,
        "answers": {"f01": 3} if answers is None else answers,
    }
    return Interview(**defaults | details)
