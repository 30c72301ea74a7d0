"""The report's part on injuries."""

from functools import partial

from core.injury.register.summary import summarise
from core.reporting.charts.injury_charts import draw_panels, draw_years
from core.reporting.pdf.document import Document
from core.study.study import Study

_PANEL_MM = 58
_YEARS_MM = 34


def add_injury_section(document: Document, study: Study) -> None:
    summary = summarise(study)
    if summary.outcomes:
        document.keep_together(_PANEL_MM + 30)
    document.heading("Injuries")
    document.paragraph(summary.headline)
    if not summary.outcomes:
        return
    first = {"Outcome": summary.outcomes, "Body part": summary.body_parts}
    for panels in (first, {"How it happened": summary.accident_types}):
        if filled := {title: groups for title, groups in panels.items() if groups}:
            document.chart(partial(draw_panels, filled), _PANEL_MM)
    if len(summary.years) > 1:
        document.keep_together(_YEARS_MM + 10)
        document.paragraph("Injuries on record by year", bold=True)
        document.chart(partial(draw_years, summary.years), _YEARS_MM)
    document.paragraph(
        "These are counts of recorded injuries, not rates: they also follow the size of the "
        "workforce and how fully injuries are reported. Groups of under five are joined to others.",
        size=8.5,
        muted=True,
    )
