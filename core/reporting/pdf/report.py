"""The A4 report: one page for the mine manager, the findings, then an appendix. It names nobody."""

import datetime
from functools import partial

import pandas as pd

from core.i18n import SOURCE_LANGUAGE, Message, phrases
from core.injury.figures.hours import month_name
from core.progress import SILENT, Progress
from core.reporting.charts.factor_charts import (
    chart_rows,
    draw_factors,
    factor_caption,
    has_factor_figures,
)
from core.reporting.charts.style import Drawing
from core.reporting.charts.workforce_charts import draw_breakdown, draw_totals
from core.reporting.contents import ReportContents
from core.reporting.pdf.appendix import add_appendix
from core.reporting.pdf.injury_section import add_injury_section
from core.reporting.pdf.report_document import TITLE, Report
from core.risk.results.advice import CAVEAT, Advice
from core.risk.results.choices import own_answers
from core.risk.results.groups import EVERYONE, group_labels
from core.risk.results.kinds import KINDS_NOTE, KindsOfRisk
from core.risk.results.movement import SHARE_FORMATS, Movement
from core.risk.results.workforce import RoundResults

_FIRST_PAGE_GROUPS = 8
_ROUNDED = Message(
    "Figures are rounded to protect respondents; a small group gets its likely range."
)


def report_pdf(contents: ReportContents, progress: Progress = SILENT) -> bytes:
    status, results = contents.status, contents.results
    report = Report(contents.study_name, contents.simulated, contents.language)
    today, name = datetime.date.today(), report.say(results.name)
    about = [
        contents.study_name,
        results.round and name[:1].upper() + name[1:],
        f"{today.day} {report.say(month_name(f'{today:%Y-%m}'))}",
    ]
    report.title_block(TITLE, "  ·  ".join(filter(None, about)))
    if (survey := contents.survey) is None:
        report.callout(results.headline)
        add_injury_section(report, contents.injuries)
    else:
        _first_page(report, results, survey.advice, survey.movement)
        if status.model:
            report.note(phrases(status.verdict, status.reason_to_retrain))
        if contents.injuries.injuries:
            report.note(contents.injuries.headline)
        progress.report(0.5)
        if report.page_no() == 1:  # Long measures may have run over.
            report.add_page()
        _groups(report, results, survey.advice)
        _change(report, survey.movement)
        _factors(report, survey.factors, survey.advice)
        add_injury_section(report, contents.injuries)
        progress.report(0.8)
        report.language = SOURCE_LANGUAGE  # The appendix is for researchers.
        add_appendix(report, survey, status, results)
    return bytes(report.output())


def _first_page(
    report: Report, results: RoundResults, advice: Advice, movement: Movement | None
) -> None:
    report.callout(results.headline, phrases(results.margin, results.standing_out))
    charts: dict[str, Drawing] = {Message("Risk classes"): partial(draw_totals, results)}
    if dimension := results.first_dimension:
        table = results.by(dimension)
        title = Message("By {dimension}", dimension=Message(dimension.lower()))
        if len(table) > _FIRST_PAGE_GROUPS:
            title = Message(
                "{title}: the {most} largest of {all}",
                title=title,
                most=_FIRST_PAGE_GROUPS,
                all=len(table),
            )
            table = table.nlargest(_FIRST_PAGE_GROUPS, "People").sort_index()
        charts[title] = partial(draw_breakdown, table)
    report.charts(charts, 50, shares=(42, 58))
    report.note(_ROUNDED)
    if movement:
        report.heading(Message("Since {round}", round=movement.before.name))
        report.paragraph(movement.headline)
    report.heading(Message("Where to start"))
    if advice.training:
        report.paragraph(advice.training, bold=True)
    for _, row in advice.for_everyone.iterrows():
        kind = Message("{kind} measure", kind=Message(row["Kind"]))
        aside = phrases(kind, row["Why"], separator="  ·  ")
        report.numbered(row["Rank"], row["Factor"], aside, row["Measure"])
    if advice.elsewhere:
        report.paragraph(advice.elsewhere)
    report.note(phrases(advice.keep_up, CAVEAT) if len(advice.for_everyone) else advice.headline)


def _groups(report: Report, results: RoundResults, advice: Advice) -> None:
    if results.dimensions:
        report.heading(Message("Risk classes by group"))
        sizes = Message("As reported, with about how many answered in brackets.")
        report.note(phrases(sizes, _ROUNDED))
    for dimension in results.dimensions:
        table = results.by(dimension)
        report.charts({dimension: partial(draw_breakdown, table)}, 17 + 5.5 * max(2, len(table)))
    if results.compared:
        report.heading(Message("Where a group differs"))
        if (own := advice.steps[advice.steps["By"] != EVERYONE]).empty:
            report.paragraph(
                Message("No group clearly needs other advice than the first page gives.")
            )
        else:
            rows = own[["Label", "Address", "Why", "Measure"]].to_numpy().tolist()
            report.grid(
                ["Group", Message("What to address"), "Why", "Measure"], rows, (17, 21, 27, 35)
            )
    if (kinds := KindsOfRisk(results)).topics and len(kinds.table):
        report.keep_together(90)
        report.heading(Message("Which kinds of risk are taken"))
        report.note(KINDS_NOTE)
        report.frame(kinds.by_group)
    if len(own := own_answers(results)):
        report.keep_together(50)
        report.heading(Message("The study's own questions"))
        report.frame(own)


def _change(report: Report, movement: Movement | None) -> None:
    if movement is None or movement.groups.empty:
        return
    report.keep_together(min(60 + 6.7 * len(movement.groups), 200))
    report.heading(Message("What changed since {round}", round=movement.before.name))
    report.paragraph(phrases(movement.headline, movement.detail))
    table = movement.groups.assign(Group=group_labels(movement.groups))
    report.frame(table[["Group", "Before", "After", "Direction"]], SHARE_FORMATS)
    report.note(Message("A direction is given only where the change is beyond chance."))
    if len(changed := movement.factors[movement.factors["Beyond chance"]]):
        report.keep_together(min(32 + 6.7 * len(changed), 85))
        report.note(Message("The share who call each of these factors a strong influence:"))
        report.frame(changed[["Factor", "Before", "After", "Direction"]], SHARE_FORMATS)


def _factors(report: Report, table: pd.DataFrame, advice: Advice) -> None:
    if not has_factor_figures(table):
        return
    height = min(4.4 * chart_rows(table), 215)
    report.keep_together(height + 35)
    report.heading(Message("The factors"))
    report.paragraph(advice.headline)
    report.note(factor_caption(table))
    report.charts({"": partial(draw_factors, table)}, height)
