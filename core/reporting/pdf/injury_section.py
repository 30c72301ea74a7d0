"""The report's part on injuries."""

from functools import partial

from core.i18n import Message
from core.injury.figures.summary import InjurySummary
from core.reporting.charts.injury_charts import draw_panels, draw_years
from core.reporting.pdf.document import Document

_PANEL_MM = 68
_YEARS_MM = 40


def add_injury_section(document: Document, summary: InjurySummary) -> None:
    injuries, headline, bars = summary
    if injuries:
        document.keep_together(_PANEL_MM + 30)
    document.heading("Injuries")
    document.paragraph(headline)
    if not injuries:
        return
    document.paragraph(
        Message(
            "Dark red marks deaths, orange other lost time, and blue the rest. These are counts, "
            "which also follow the size of the workforce and how fully injuries are reported."
        ),
        size=8.5,
        muted=True,
    )
    first = {"Outcome": bars["class"], "Body part": bars["body_part"]}
    for panels in (first, {Message("How it happened"): bars["accident_type"]}):
        if filled := {title: each for title, each in panels.items() if any(b.key for b in each)}:
            document.chart(partial(draw_panels, filled), _PANEL_MM)
    if len(bars["year"]) > 1:
        document.keep_together(_YEARS_MM + 10)
        document.paragraph(Message("Injuries on record by year"), bold=True)
        document.chart(partial(draw_years, bars["year"]), _YEARS_MM)
