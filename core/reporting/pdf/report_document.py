"""The building blocks of the report's pages."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import pandas as pd

from core.i18n import SOURCE_LANGUAGE, Message
from core.reporting.charts.style import Drawing, clipped, marked, translated
from core.reporting.palette import PRINT, blend, channels
from core.reporting.pdf.document import Document

TITLE = Message("Risk taking at work")
_GAP = 4


class Report(Document):
    def __init__(self, study_name: str, simulated: bool, language: str = SOURCE_LANGUAGE) -> None:
        # The first page's header is drawn as the document is made.
        self._simulated, self.language = simulated, language
        super().__init__(self.say(TITLE), f"MineRisk  ·  {clipped(study_name, 80)}")

    def say(self, text: str) -> str:
        """A `Message`, or one of the app's own words, in the report's language."""
        message = text if isinstance(text, Message) else Message(text)
        return str(message.in_language(self.language))

    def header(self) -> None:
        if self._simulated:
            self.set_y(7)
            self.use(8.5, bold=True, colour=PRINT.warning)
            mark = Message("SIMULATED DATA: this says nothing about real workers")
            self.cell(0, 5, self.say(mark), align="R")
            self.set_xy(self.l_margin, self.t_margin)

    def callout(self, headline: str, detail: str = "") -> None:
        """The one thing to take away, on a tinted panel."""
        self.set_fill_color(*channels(blend(PRINT.surface, PRINT.accent, 0.09)))
        for text, size, padding in ((headline, 14, (4, 5, 1)), (detail, 10, (0, 5, 4))):
            self.use(size, bold=text is headline)
            self.multi_cell(
                0, size / 2, self.say(text), align="L", fill=True, padding=padding, new_x="LMARGIN"
            )
        self.ln(5)

    def note(self, text: str) -> None:
        self.paragraph(self.say(text).strip(), 9, muted=True)

    def numbered(self, number: int, title: str, aside: str, text: str) -> None:
        self.keep_together(22)
        self.use(15, bold=True, colour=PRINT.accent)
        self.cell(8, 6, str(number))
        self.use(10.5, bold=True)
        self.cell(None, 6, clipped(self.say(title), 45))
        self.use(8.5, colour=PRINT.muted)
        self.cell(0, 6, self.say(aside), align="R", new_x="LMARGIN", new_y="NEXT")
        self.set_x(self.l_margin + 8)
        self.paragraph(text)

    def chart(self, drawing: Drawing, height_mm: float, width_mm: float | None = None) -> None:
        super().chart(
            translated(marked(drawing, self._simulated), self.language), height_mm, width_mm
        )

    def charts(
        self, drawings: Mapping[str, Drawing], height_mm: float, shares: Sequence[float] = (1, 1)
    ) -> None:
        """One chart, or two side by side, under their titles."""
        self.keep_together(height_mm + 8)
        shares = shares[: len(drawings)]
        top, left, room = self.y, self.l_margin, self.epw - _GAP * (len(drawings) - 1)
        for (title, drawing), share in zip(drawings.items(), shares, strict=True):
            width = room * share / sum(shares)
            self.set_xy(left, top)
            if title:
                self.use(10, bold=True)
                self.cell(width, 6, self.say(title), new_x="LEFT", new_y="NEXT")
            self.chart(drawing, height_mm, width)
            left += width + _GAP

    def grid(self, header: Sequence[str], rows: Iterable[Sequence[Any]], *layout: Any) -> None:
        header, *cells = ([self.say(cell) for cell in row] for row in (header, *rows))
        super().grid(header, cells, *layout)

    def frame(self, table: pd.DataFrame, formats: Mapping[str, str] | None = None) -> None:
        """A table whose first column names its rows."""

        def text(column: str, value: object) -> str:
            if isinstance(value, bool):
                return "Yes" if value else "No"
            if isinstance(value, str):
                return value
            return "" if pd.isna(value) else (formats or {}).get(column, "{:,.0f}").format(value)

        rows = [[text(*cell) for cell in row.items()] for row in table.to_dict("records")]
        others = len(table.columns) - 1
        first = min(
            max([1.3, *(len(self.say(row[0])) / 11 for row in rows)]), 2.6 if others < 5 else 1.9
        )
        self.keep_together(min(22 + 6.7 * len(rows), 75))
        self.grid(list(table), rows, [first, *[1] * others], ["LEFT", *["RIGHT"] * others])

    def _lines(self, text: str) -> None:
        super()._lines(self.say(text))
