"""Reading from a study what the report and the review say. `pdf/` sets it, perhaps in a child."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from core.errors import MineRiskError
from core.files import replacing
from core.i18n import SOURCE_LANGUAGE
from core.injury.figures.counts import Bar, breakdown, kind_in
from core.injury.figures.hours import months_between
from core.injury.figures.stored_alerts import with_alert
from core.injury.figures.summary import InjurySummary, summarise
from core.injury.register.incidents import Kind, alert_level
from core.isolation import isolated
from core.progress import SILENT, Progress
from core.review.actions import Action, all_actions
from core.review.effects import Evaluation, evaluate_action
from core.review.periodic import PeriodReview
from core.risk.compare import StudyComparison, last_comparison
from core.risk.results.advice import Advice, advice_for
from core.risk.results.factors import factor_table
from core.risk.results.movement import Movement, movement_since
from core.risk.results.tables import response_table
from core.risk.results.workforce import RoundResults, round_results
from core.risk.status import RiskStatus, risk_status
from core.study.study import Study
from core.survey.sampling.tally import tally

MOST_BARS, _MOST_MONTHS = 6, 24
_MOST_TAKEN = 45
"""More actions than a page can list."""
_BREAKDOWNS = ("class", "cause", "place", "trade", "shift", "mine")


@dataclass(frozen=True)
class SurveyContents:
    advice: Advice
    movement: Movement | None
    factors: pd.DataFrame
    sampling: str
    """How the sample was drawn."""
    response_rates: pd.DataFrame
    comparison: StudyComparison | None


@dataclass(frozen=True)
class ReportContents:
    study_name: str
    simulated: bool
    status: RiskStatus
    results: RoundResults
    survey: SurveyContents | None
    """None if too few answered to show anything."""
    injuries: InjurySummary
    language: str


@dataclass(frozen=True)
class ReviewContents:
    study_name: str
    simulated: bool
    review: PeriodReview
    grave_count: int
    gravest: dict[int, dict[str, Any]]
    """The first few with an alert, by number: deaths, what may be one, the other grave ones."""
    step: str
    """What each of `over_time` counts: a "month" or a "year"."""
    over_time: list[Bar]
    breakdowns: dict[str, list[Bar]]
    coming: list[Action]
    effects: dict[int, Evaluation]
    """Of the actions taken, by number."""


def write_report(
    study: Study,
    path: Path,
    round_name: str | None = None,
    progress: Progress = SILENT,
    language: str = SOURCE_LANGUAGE,
) -> None:
    """Report on one round, by default the leading one."""
    if path.suffix.lower() != ".pdf":
        raise MineRiskError(f"The report is a PDF, so {path.name} must end in .pdf.")
    progress.report(0, "Reading the study")
    status, results, survey = risk_status(study), round_results(study, round_name), None
    if results.groups:
        fieldwork = tally(study, results.round)
        survey = SurveyContents(
            advice_for(study, results.round),
            movement_since(study, results.round),
            factor_table(study, results),
            fieldwork.method,
            response_table(fieldwork, results),
            last_comparison(study),
        )
    contents = ReportContents(
        study.name, study.simulated, status, results, survey, summarise(study), language
    )
    progress.report(0.2, "Drawing the pages")
    _write(path, isolated("core.reporting:report_pdf", progress.part(0.2, 1))(contents))
    study.log("Saved the report")


def write_review(
    study: Study,
    review: PeriodReview,
    path: Path,
    language: str = SOURCE_LANGUAGE,
    progress: Progress = SILENT,
) -> None:
    period, figures = (review.first, review.last, review.mine), review.figures.now
    grave = sorted(
        (
            kind_in(group) == Kind.DEATH,
            level == "grave",
            not group["outcome"],
            kind_in(group),
            int(number),
        )
        for group in figures.groups
        if (level := alert_level(group["outcome"], group["alert"], group["level"]))
        for number in group["numbers"].split(",")
    )
    step = "month" if len(months_between(review.first, review.last)) <= _MOST_MONTHS else "year"
    names = _BREAKDOWNS[: 5 if review.mine else 6] if figures.incidents else ()
    contents = ReviewContents(
        study.name,
        study.simulated,
        review,
        len(grave),
        {number: with_alert(study, number) for *_, number in grave[::-1][:MOST_BARS]},
        step,
        [bar for bar in breakdown(study, step, *period) if bar.key][-_MOST_MONTHS:],
        {by: breakdown(study, by, *period, most=MOST_BARS) for by in names},
        [a for a in all_actions(study) if a.status == "open" and a.applies_to(review.mine)],
        {a.number: evaluate_action(study, a) for a in review.taken[:_MOST_TAKEN] if not a.kind},
    )
    _write(path, isolated("core.reporting:review_pdf", progress)(contents, language))


def _write(path: Path, content: bytes) -> None:
    with replacing(path) as scratch:
        scratch.write_bytes(content)
