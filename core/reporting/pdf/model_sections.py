"""The report's sections on the model: its check, the comparison and the method."""

from functools import partial

from core.reporting.charts.model_charts import (
    PAPER_FIGURES,
    draw_check,
    draw_confusion,
    paper_figures,
)
from core.reporting.pdf.report_document import Report
from core.risk.compare import (
    COMPARISON_FORMATS,
    last_comparison,
)
from core.risk.status import SEARCH_CAVEAT, RiskStatus, check_table, verdict
from core.risk.store import ModelRecord, Trust
from core.study.study import Study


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
