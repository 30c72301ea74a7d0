"""A simulated study to try the app on."""

from contextlib import ExitStack
from pathlib import Path

from core.demo.story import keep_a_register, survey_twice, take_actions
from core.demo.workforce import simulate_fieldwork
from core.progress import SILENT, Progress
from core.study.keys import Key
from core.study.study import Study
from core.survey.new_study import create_study

RESPONDENTS = 360
"""As many as the risk-tolerance paper interviewed. Each answers in two rounds."""
INCIDENTS = 240


def create_demo(path: Path, secret: str | Key, progress: Progress = SILENT) -> Study:
    """Create the demo and return it open. It is marked as simulated, and has no model yet."""
    with ExitStack() as on_failure:
        study = on_failure.enter_context(create_study(path, secret, simulated=True))
        progress.report(0.3, "Simulating respondents")
        survey_twice(study, RESPONDENTS)
        simulate_fieldwork(study, RESPONDENTS)
        progress.report(0.7, "Simulating incidents")
        with study.transaction():
            keep_a_register(study, INCIDENTS)
            take_actions(study)
        on_failure.pop_all()
    return study
