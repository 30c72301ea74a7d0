"""Small pieces that the risk charts share."""

import textwrap
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from core.reporting.charts.style import Drawing
from core.reporting.palette import Palette

SIMULATED = "Simulated data"

Style = dict[str, Any]
"""Keyword arguments for matplotlib."""

INSIDE: Style = {"in_layout": False}
"""For text that needs no margin of its own. Measuring it for the layout costs more than drawing."""


def marked(drawing: Drawing, simulated: bool) -> Drawing:
    """The mark is part of the picture, so that it stays on a chart that is saved."""

    def draw(figure: Figure, palette: Palette) -> None:
        drawing(figure, palette)
        figure.supxlabel(SIMULATED, x=0.995, ha="right", size=7.5, color=palette.warning)

    return draw if simulated else drawing


def bare(ax: Axes, keep: str = "") -> None:
    """For bars that carry their own figures: no frame but the `keep` side, no ticks, no scale."""
    for side, spine in ax.spines.items():
        spine.set_visible(side == keep)
    ax.tick_params(length=0)
    (ax.set_yticks if keep == "bottom" else ax.set_xticks)([])


def clipped(text: str, width: int) -> str:
    return text if len(text) <= width else f"{text[: width - 1].rstrip()}…"


def wrapped(text: str, width: int, lines: int = 2) -> str:
    return textwrap.fill(text, width, max_lines=lines, placeholder="…")
