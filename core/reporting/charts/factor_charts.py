"""The factors in their groups."""

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from core.reporting.charts.style import INSIDE, Style, bare, clipped
from core.reporting.palette import Palette
from core.risk.results.factors import DIRECTIONS

_DOTS = 5


def chart_rows(table: pd.DataFrame, columns: int = 2) -> int:
    """How many lines of text `draw_factors` stacks up, from which to choose its height."""
    return sum(_row_heights([rows for _, rows in table.groupby("Group", sort=False)], columns)) + 3


def draw_factors(table: pd.DataFrame, figure: Figure, palette: Palette, columns: int = 2) -> None:
    """A panel for each group of `factor_table`. Factors that the search kept are in bold.

    Bars are the model's weights if it has any to show, else how people rated the factors.
    """
    weighed = "Weight" in table
    value = "Weight" if weighed else "Rated strong"
    panels = [rows for _, rows in table.groupby("Group", sort=False)]
    heights = _row_heights(panels, columns)
    axes = figure.subplots(len(heights), columns, squeeze=False, height_ratios=heights).ravel()
    fills = palette.classes[3], palette.classes[0], palette.neutral
    colours = dict(zip(DIRECTIONS.values(), fills, strict=True))
    for place, (ax, rows) in enumerate(zip(axes, panels, strict=False)):
        rows = rows.sort_values(value, ascending=False, kind="stable")
        fill = rows["Goes with"].map(colours) if weighed else palette.accent
        bars = ax.barh(range(len(rows)), rows[value], 0.68, color=fill)
        if weighed:
            _mark_steadiness(ax, rows["Steadiness"], palette)
        else:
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
    kept = " The search kept the factors in bold." if "Kept" in table else ""
    if "Weight" in table:
        return (
            "A longer bar moves people's scores more; its colour says what a high rating goes "
            f"with.{kept} The dots show how steadily repeated searches chose each."
        )
    return f"The share of respondents who rate each factor's influence 4 or 5.{kept}"


def _row_heights(panels: list[pd.DataFrame], columns: int) -> list[int]:
    starts = range(0, len(panels), columns)
    return [max(map(len, panels[start : start + columns])) + 1 for start in starts]


def _mark_steadiness(ax: Axes, shares: pd.Series, palette: Palette) -> None:
    """As dots: a percentage at the end of a bar would be read as the bar's length."""
    for place, share in enumerate(shares.fillna(0)):
        filled = round(_DOTS * share)
        dots = "●" * filled + "○" * (_DOTS - filled)
        style: Style = {"family": "DejaVu Sans", "size": 6, "color": palette.muted, "va": "center"}
        ax.text(0, place, f"{dots} ", ha="right", **INSIDE, **style)
    ax.tick_params(axis="y", pad=32)


def _name_rows(ax: Axes, rows: pd.DataFrame, palette: Palette) -> None:
    ax.set_yticks(range(len(rows)), [clipped(name, 42) for name in rows["Factor"]], size=8.5)
    for label, kept in zip(ax.get_yticklabels(), rows.get("Kept", ()), strict=False):
        label.set(
            weight="bold" if kept else "normal", color=palette.text if kept else palette.muted
        )
    title = clipped(rows["Group"].iloc[0], 32)
    ax.set_title(title, color=palette.accent, size=9.5, pad=4, x=0, ha="right")
    bare(ax, "left")
