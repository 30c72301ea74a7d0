"""Starting a new study."""

from pathlib import Path

from core.study.keys import Key
from core.study.lifecycle import creating, office_settings, open_study
from core.study.study import Study
from core.survey.form.definitions import standard_questionnaire
from core.survey.form.questionnaire import Questionnaire
from core.survey.form.versions import FIRST_ROUND, add_form, add_round


def create_study(
    path: Path,
    secret: str | Key,
    form: Questionnaire | None = None,
    *,
    simulated: bool = False,
) -> Study:
    """Create the office's study, named after its file, and return it open."""
    key = secret if isinstance(secret, Key) else Key.new(secret)
    with creating(path, key, office_settings(path.stem, simulated)) as study:
        study.log("Created the study")
        add_form(study, form or standard_questionnaire())
        add_round(study, FIRST_ROUND)
    return open_study(path, key)
