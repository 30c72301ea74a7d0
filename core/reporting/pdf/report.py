"""The A4 report: one page for the mine manager, then what it rests on. It names nobody."""

import datetime
from functools import partial
from pathlib import Path

import pandas as pd

from core import privacy
from core.errors import MineRiskError
from core.injury.register.summary import summarise
from core.progress import SILENT, Progress
from core.reporting.charts.factor_charts import chart_rows, draw_factors, factor_caption
from core.reporting.charts.model_charts import (
    PAPER_FIGURES,
    draw_check,
    draw_confusion,
    paper_figures,
)
from core.reporting.charts.workforce_charts import draw_breakdown, draw_totals
from core.reporting.pdf.injury_section import add_injury_section
from core.reporting.pdf.report_document import Report
from core.risk.compare import COMPARISON_FORMATS, last_comparison
from core.risk.results.advice import (
    CAVEAT,
    SUMMARY_NOTE,
    advice_summary,
    advice_table,
    why_no_advice,
)
from core.risk.results.factors import factor_table, reliability_table
from core.risk.results.groups import EVERYONE, group_labels
from core.risk.results.movement import SHARE_FORMATS, movement_since
from core.risk.results.tables import response_table
from core.risk.results.workforce import RoundResults, round_results
from core.risk.status import SEARCH_CAVEAT, RiskStatus, check_table, evidence, risk_status, verdict
from core.risk.store import ModelRecord, Trust
from core.study.study import Study
from core.survey.sampling.tally import tally

_FIRST_PAGE_GROUPS = 6


def write_report(
    study: Study, path: Path, round_name: str | None = None, progress: Progress = SILENT
) -> None:
    """Report on one round, by default the leading one."""
    if path.suffix.lower() != ".pdf":
        raise MineRiskError(f"The report is a PDF, so {path.name} must end in .pdf.")
    progress.report(0, "Reading the study")
    status, workforce = risk_status(study), round_results(study, round_name)
    advice = advice_table(study, workforce, status.model)
    report = Report(study)
    _first_page(report, study, status, workforce, advice)
    progress.report(0.3, "Drawing the pages")
    _sample(report, study, workforce)
    _classes(report, workforce)
    _rounds(report, study, workforce)
    _factors(report, status, workforce)
    _advice(report, advice)
    progress.report(0.7, "Drawing the pages")
    add_check(report, status)
    add_comparison(report, study)
    add_injury_section(report, study)
    add_method(report, status.model)
    report.save(path)
    study.log("Saved the report")


def _first_page(
    report: Report, study: Study, status: RiskStatus, workforce: RoundResults, advice: pd.DataFrame
) -> None:
    today = datetime.date.today()
    about = [
        study.name,
        workforce.round and f"Round {workforce.round}",
        f"{today.day} {today:%B %Y}",
    ]
    report.title_block("Risk taking at work", "  ·  ".join(filter(None, about)))
    if not workforce.groups:
        report.callout(workforce.headline)
    else:
        report.callout(workforce.headline, f"{workforce.margin} {workforce.standing_out}")
        charts = {"Risk classes": partial(draw_totals, workforce)}
        if workforce.dimensions:
            dimension = workforce.dimensions[0]
            if len(table := workforce.by(dimension)) <= _FIRST_PAGE_GROUPS:
                charts[f"By {dimension.lower()}"] = partial(draw_breakdown, table)
        report.charts(charts, 56, shares=(45, 55))

    report.heading("Where to start")
    first = advice[advice["By"] == EVERYONE]
    for _, row in first.iterrows():
        rated = f"{row['Kind']} measure  ·  a strong influence for {row['Rated strong']:.0%}"
        report.numbered(row["Rank"], row["Factor"], rated, row["Measure"])
    report.paragraph(CAVEAT if len(first) else why_no_advice(status.model), 9, muted=True)

    if model := status.model:
        report.heading("How far to trust the model")
        found = evidence(model.check) if model.check else ""
        report.paragraph(f"{verdict(model.check)} {found} {status.reason_to_retrain}")
    if (injuries := summarise(study)).injuries:
        report.heading("Injuries")
        report.paragraph(injuries.headline)
    if workforce.groups:
        report.add_page()


def _sample(report: Report, study: Study, workforce: RoundResults) -> None:
    if not workforce.groups:
        return
    fieldwork = tally(study, workforce.round)
    report.heading("Sample and response rates")
    report.paragraph(
        f"{fieldwork.method} The risk classes rest on the {len(workforce.classes):,} respondents "
        "who said how often they take risks; practice and excluded interviews do not count.".strip()
    )
    report.frame(response_table(fieldwork, workforce), {"Response rate": "{:.0%}"})
    report.paragraph(f"{workforce.weighting.note} {privacy.NOTE}", 9, muted=True)


def _classes(report: Report, workforce: RoundResults) -> None:
    if workforce.dimensions:
        report.heading("Risk classes by group")
        report.paragraph(
            "As reported and not weighted, with the number of people in brackets.", 9, muted=True
        )
    for dimension in workforce.dimensions:
        table = workforce.by(dimension)
        height = 15 + 5 * max(2, len(table))
        report.charts({dimension: partial(draw_breakdown, table)}, height)


def _rounds(report: Report, study: Study, workforce: RoundResults) -> None:
    if not (movement := movement_since(study, workforce.round)):
        return
    report.heading(f"Since round {movement.earlier}")
    report.paragraph(movement.headline)
    if not movement.groups.empty:
        table = movement.groups.assign(Group=group_labels(movement.groups)).drop(columns="By")
        report.frame(table, SHARE_FORMATS)


def _factors(report: Report, status: RiskStatus, workforce: RoundResults) -> None:
    if (table := factor_table(workforce, status.model)).empty:
        return
    height = min(4.2 * chart_rows(table, columns=1), 225)
    report.keep_together(height + 25)
    report.heading("The factors")
    report.paragraph(factor_caption(table), 9, muted=True)
    report.charts({"": partial(draw_factors, table, columns=1)}, height)
    report.keep_together(50)
    report.paragraph("Do the questions of each group measure one thing?", bold=True)
    report.frame(reliability_table(workforce), {"Cronbach's alpha": "{:.2f}"})


def _advice(report: Report, advice: pd.DataFrame) -> None:
    if advice.empty or (advice["By"] == EVERYONE).all():
        return
    report.keep_together(70)
    report.heading("What to address first in each group")
    report.paragraph(SUMMARY_NOTE, 9, muted=True)
    for table, widths in (
        (advice_summary(advice), (22, 26, 26, 26)),
        (advice.drop_duplicates("Factor")[["Factor", "Kind", "Measure"]], (22, 14, 64)),
    ):
        report.grid(list(table), table.to_numpy().tolist(), widths)


def add_check(report: Report, status: RiskStatus) -> None:
    model = status.model
    report.keep_together(90 if model and model.check else 0)
    report.heading("The model's check")
    if model is None:
        report.paragraph(f"No model has been trained. {status.shortfall}")
        return
    report.paragraph(verdict(model.check))
    if model.check:
        charts = {
            "Beside guessing": partial(draw_check, model.check),
            "Where each reported class was put": partial(draw_confusion, model.check),
        }
        report.charts(charts, 54)
        report.keep_together(64)
        report.frame(check_table(model.check))


def add_comparison(report: Report, study: Study) -> None:
    kept = last_comparison(study)
    if kept is None or not kept.up_to_date:
        return
    report.keep_together(85)
    report.heading("Other algorithms compared")
    report.paragraph(f"{kept.headline} {kept.basis}")
    report.frame(kept.table, COMPARISON_FORMATS)
    for number, drawing in paper_figures(kept.comparison).items():
        report.charts({PAPER_FIGURES[number]: drawing}, 50)
        if number == "7":
            report.paragraph(SEARCH_CAVEAT, 9, muted=True)


def add_method(report: Report, model: ModelRecord | None) -> None:
    report.keep_together(80)
    report.heading("Method")
    points = [
        "Each respondent said how often they take risks at work, which is their risk class, and "
        "rated from 1 to 5 how much each factor influences them to do so. These are people's own "
        "accounts, and some will understate.",
        "Intervals are 95% intervals. They allow for the luck of the sample, not for who refused.",
    ]
    if model:
        points.append(_how_trained(model))
    if model and model.check:
        points.append(
            "For the check, the people were divided into five parts. Each part was predicted by "
            "a model built, search included, from the other four. A model beats guessing if its "
            "log loss is below that of the class frequencies, in a one-sided paired test at 5%."
        )
    if model and model.trust is Trust.PASSED:
        points.append(
            "A factor is ranked for a group by its weight in the model times the share of the "
            "group who rate it 4 or 5. The measures are suggestions from an editable list."
        )
    report.bullets(points)


def _how_trained(model: ModelRecord) -> str:
    settings = model.settings
    search = f"{settings.particles} particles over {settings.iterations} iterations"
    if settings.method == "paper":
        how = f"A swarm of {search} chose the factors for a random forest (PSO-RF)."
    else:
        how = (
            f"Factors for random forests were chosen by {settings.swarms} swarms of {search}. "
            "The forests are blended with linear models, one of which knows the classes' order."
        )
    return (
        f"Model {model.number} was trained on {model.trained_at[:10]} from {model.interviews:,} "
        f"interviews and {len(model.factors)} factors, with seed {model.seed}. {how}"
    )
