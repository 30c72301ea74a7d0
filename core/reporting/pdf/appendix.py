"""The report's appendix: the sample, the model's check, the comparison and the method."""

from functools import partial

from core import privacy
from core.reporting.charts.model_charts import (
    PAPER_FIGURES,
    draw_check,
    draw_confusion,
    paper_figures,
)
from core.reporting.contents import SurveyContents
from core.reporting.pdf.report_document import Report
from core.risk.compare import COMPARISON_FORMATS, StudyComparison
from core.risk.results.factors import reliability_table
from core.risk.results.workforce import RoundResults
from core.risk.status import SEARCH_CAVEAT, RiskStatus, check_table, evidence
from core.risk.store import ModelRecord

_METHOD = (
    "Each respondent said how often they take risks at work, which is their risk class, and rated "
    "from 1 to 5 how much each factor influences them. These are people's own accounts, and some "
    "will understate. Intervals are 95% intervals: they allow for the luck of the sample, not for "
    "who refused.",
    "A group stands out by Fisher's exact test. A change is tested with the survey's weights, "
    "pairing those who were seen twice. Both are corrected for the number of groups, so that "
    "where nothing differs, about one report in twenty says otherwise.",
    "A factor is named only if it goes with the class beyond chance, given the other named "
    "factors and the number tried. The measures are suggestions from an editable list.",
    privacy.NOTE,
)
_CHECK = (
    "For the check, each fifth of the people was predicted by a model built, search included, "
    "from the rest. A model beats guessing if its log loss is below that of the class "
    "frequencies, in a one-sided paired test at 5%."
)


def add_appendix(
    report: Report, survey: SurveyContents, status: RiskStatus, results: RoundResults
) -> None:
    report.add_page()
    report.title_block("Appendix", "What the findings rest on")
    _sample(report, survey, results)
    report.heading("Method")
    report.bullets(_METHOD)
    if len(alphas := reliability_table(results)):
        report.keep_together(55)
        report.heading("Do the questions of each group measure one thing?")
        report.frame(alphas, {"Cronbach's alpha": "{:z.2f}"})
    if status.model:
        _check(report, status, status.model)
    _comparison(report, survey.comparison)


def _sample(report: Report, survey: SurveyContents, results: RoundResults) -> None:
    report.heading("Sample and response rates")
    report.paragraph(
        f"{survey.sampling} The risk classes rest on the {len(results.classes):,} respondents "
        "who said how often they take risks; practice and excluded interviews do not count."
    )
    report.frame(survey.response_rates, {"Response rate": "{:.0%}"})
    rounded = "A designation's interviews are rounded to a multiple of five, up or down. "
    report.note(rounded * (len(survey.response_rates) > 1) + results.weighting.note)


def _check(report: Report, status: RiskStatus, model: ModelRecord) -> None:
    report.keep_together(100 if model.check else 0)
    report.heading("The model's check")
    report.paragraph(f"{status.verdict} {evidence(model.check) if model.check else ''}")
    if model.check:
        charts = {
            "Beside guessing": partial(draw_check, model.check),
            "Where each reported class was put": partial(draw_confusion, model.check),
        }
        report.charts(charts, 54)
        report.keep_together(64)
        report.frame(check_table(model.check))
    report.note(f"{_how_trained(model)} {_CHECK if model.check else ''}")


def _comparison(report: Report, kept: StudyComparison | None) -> None:
    if kept is None or not kept.up_to_date:
        return
    report.keep_together(105)
    report.heading("Other algorithms compared")
    report.paragraph(f"{kept.headline} {kept.basis}")
    report.frame(kept.table, COMPARISON_FORMATS)
    for number, drawing in paper_figures(kept.comparison).items():
        report.charts({PAPER_FIGURES[number]: drawing}, 68 if number == "9a" else 50)
        if number == "7":
            report.note(SEARCH_CAVEAT)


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
