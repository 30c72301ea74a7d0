"""An A4 document in the app's fonts, on which reports and forms are built."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from fpdf import FPDF, FontFace, image_parsing
from PIL import Image

from core.files import replacing
from core.i18n import font_families, font_file, font_for
from core.reporting.palette import PRINT, channels
from core.text import is_latin

if TYPE_CHECKING:
    from core.reporting.charts.style import Drawing

_MM_PER_INCH = 25.4
_MM_PER_LINE_POINT = 0.5
"""Line height for each point of type size, with room for Devanagari's marks."""

image_parsing.SETTINGS.compression_level = 3  # Flat charts shrink nearly as far, in half the time.


class Document(FPDF):
    """Lengths are in millimetres. Text is never read as markup."""

    def __init__(self, title: str, footer: str = "") -> None:
        super().__init__(format="A4")
        self._footer = footer or title
        self.set_title(title)
        self.set_creator("MineRisk")
        self.set_margins(16, 16)
        self.set_auto_page_break(True, margin=18)
        for style in ("", "B"):
            self._load_font(font_families()[0], style)
        self.alias_nb_pages("")  # Or "{nb}" in a user's text would turn into the page count.
        self.use(10)
        self.set_text_shaping(True)
        self.set_draw_color(*channels(PRINT.line))
        self.c_margin = 0
        self.add_page()

    def get_fallback_font(self, char: str, style: str = "") -> str | None:
        """fpdf's hook. Another script's font is loaded, and embedded, only if a text needs it."""
        family = font_for(char)
        return family and self._load_font(family, "B" if "B" in style else "")

    def normalize_text(self, text: str) -> str:
        """fpdf's hook. It would end a run of letters at a joiner, and draw a broken syllable."""
        return super().normalize_text(text.replace("\N{ZERO WIDTH JOINER}", ""))

    def _load_font(self, family: str, style: Literal["", "B"]) -> str:
        key = family.lower() + style
        if key not in self.fonts:
            self.add_font(family, style, font_file(family, bold=bool(style)))
        return key

    def footer(self) -> None:
        self.set_y(-13)
        self.use(8, colour=PRINT.muted)
        self.cell(self.epw - 12, 5, self._footer)
        self.cell(12, 5, str(self.page_no()), align="R")

    def use(self, size: float, bold: bool = False, colour: str | None = None) -> None:
        """Set the type for what follows."""
        self.set_font(font_families()[0], "B" if bold else "", size)
        self.set_text_color(*channels(colour or PRINT.text))

    def title_block(self, title: str, subtitle: str = "") -> None:
        self.use(20, bold=True, colour=PRINT.accent)
        self._lines(title)
        if subtitle:
            self.paragraph(subtitle, muted=True)
        self.ln(2)

    def heading(self, text: str) -> None:
        self.keep_together(30)
        self.ln(3)
        self.use(13, bold=True, colour=PRINT.accent)
        self._lines(text)
        self.ln(1)

    def paragraph(
        self, text: str, size: float = 10, bold: bool = False, muted: bool = False
    ) -> None:
        self.use(size, bold, PRINT.muted if muted else None)
        self._lines(text)
        self.ln(2)

    def bullets(self, items: Iterable[str]) -> None:
        self.use(10)
        for item in items:
            self.cell(5, self.font_size_pt * _MM_PER_LINE_POINT, "•")
            self._lines(item)
            self.ln(1)
        self.ln(1)

    def grid(
        self,
        header: Sequence[str],
        rows: Iterable[Sequence[object]],
        widths: Sequence[float] | None = None,
        align: Sequence[str] | None = None,
    ) -> None:
        """A table. `widths` are shares of the page; `align` has "LEFT" or "RIGHT" a column."""
        self.use(9)
        self.set_fill_color(*channels(PRINT.surface))
        cells = [list(header), *([str(cell) for cell in row] for row in rows)]
        with (
            self._shaping_for("".join(map("".join, cells))),
            self.table(
                cells,
                col_widths=tuple(widths) if widths else None,
                text_align=tuple(align) if align else "LEFT",
                borders_layout="HORIZONTAL_LINES",
                headings_style=FontFace(emphasis="BOLD", fill_color=channels(PRINT.window)),
                line_height=4.6,
                padding=(1, 1.5),
            ),
        ):
            self.keep_together(20)
        self.ln(3)

    def chart(self, drawing: Drawing, height_mm: float, width_mm: float | None = None) -> None:
        from core.reporting.charts import style  # Forms and sheets need no matplotlib.

        width_mm = width_mm or self.epw
        inches = width_mm / _MM_PER_INCH, height_mm / _MM_PER_INCH
        pixels = style.figure_pixels(drawing, inches, PRINT, style.PRINT_DPI)
        self.image(Image.fromarray(pixels).convert("RGB"), w=width_mm, h=height_mm)
        self.ln(2)

    def keep_together(self, height_mm: float) -> None:
        """Start a new page unless this much room is left."""
        if self.will_page_break(height_mm):
            self.add_page()

    def save(self, path: Path) -> None:
        with replacing(path) as scratch:
            scratch.write_bytes(self.output())

    def _lines(self, text: str) -> None:
        height = self.font_size_pt * _MM_PER_LINE_POINT
        with self._shaping_for(text):
            self.multi_cell(0, height, text, align="L", new_x="LMARGIN", new_y="NEXT")

    @contextmanager
    def _shaping_for(self, text: str) -> Iterator[None]:
        # A page may break midway, and bring the footer with it.
        self.set_text_shaping(not is_latin(text + self._footer))
        yield
        self.set_text_shaping(True)
