"""The factors in their groups."""

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from core.reporting.charts.style import bare, clipped
from core.reporting.palette import Palette
from core.risk.results.factors import LESS, MORE, UNCLEAR


def chart_rows(table: pd.DataFrame, columns: int = 2) -> int:
    """How many lines of text `draw_factors` stacks up, from which to choose its height."""
    return sum(_row_heights([rows for _, rows in table.groupby("Group", sort=False)], columns)) + 3


def draw_factors(table: pd.DataFrame, figure: Figure, palette: Palette, columns: int = 2) -> None:
    """A panel for each group of `factor_table`. The clear factors are in bold.

    Bars are the factors' weights if there are any, else how people rated the factors.
    """
    weighed = table["Weight"].any()
    value = "Weight" if weighed else "Rated strong"
    panels = [rows for _, rows in table.groupby("Group", sort=False)]
    heights = _row_heights(panels, columns)
    axes = figure.subplots(len(heights), columns, squeeze=False, height_ratios=heights).ravel()
    fills = palette.classes[3], palette.classes[0], palette.neutral
    colours = dict(zip((MORE, LESS, UNCLEAR), fills, strict=True))
    for place, (ax, rows) in enumerate(zip(axes, panels, strict=False)):
        rows = rows.sort_values(value, ascending=False, kind="stable")
        fill = rows["Goes with"].map(colours) if weighed else palette.accent
        bars = ax.barh(range(len(rows)), rows[value], 0.68, color=fill)
        if not weighed:
            ax.bar_label(bars, fmt="{:.0%}", padding=3, size=8, color=palette.muted)
        ax.set(
            xlim=(0, (1.02 if weighed else 1.25) * table[value].max() or 1),
            ylim=(heights[place // columns] - 1.5, -0.6),
        )
        _name_rows(ax, rows, palette)
    for ax in axes[len(panels) :]:
        ax.set_axis_off()
    if weighed:
        keys = [Patch(color=colour, label=name) for name, colour in colours.items()]
        figure.legend(handles=keys, loc="outside upper right", ncols=3, handlelength=0.9)


def factor_caption(table: pd.DataFrame) -> str:
    if not table["Weight"].any():
        return "The share of respondents who rate each factor's influence 4 or 5."
    return (
        "A longer bar goes more closely with how often people take risks. Only the coloured ones "
        "are beyond chance."
    )


def _row_heights(panels: list[pd.DataFrame], columns: int) -> list[int]:
    starts = range(0, len(panels), columns)
    return [max(map(len, panels[start : start + columns])) + 1 for start in starts]


def _name_rows(ax: Axes, rows: pd.DataFrame, palette: Palette) -> None:
    ax.set_yticks(range(len(rows)), [clipped(name, 42) for name in rows["Factor"]], size=8.5)
    for label, way in zip(ax.get_yticklabels(), rows["Goes with"], strict=True):
        label.set_fontweight("normal" if way == UNCLEAR else "bold")
    title = clipped(rows["Group"].iloc[0], 32)
    ax.set_title(title, color=palette.accent, size=9.5, pad=4, x=0, ha="right")
    bare(ax, "left")
