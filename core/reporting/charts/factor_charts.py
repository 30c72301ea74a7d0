"""The factors in their groups."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from core.i18n import Message
from core.reporting.charts.style import Style, clipped, said
from core.reporting.palette import Palette
from core.risk.results.factors import LESS, MORE, UNCLEAR

_COLUMNS = 2
_NAME_INCHES = 2.55
"""Room for the longest name that is not clipped."""


def chart_rows(table: pd.DataFrame) -> int:
    """How many lines of text `draw_factors` stacks up, from which to choose its height."""
    return int(_tops(table)[-1]) + 2


def draw_factors(table: pd.DataFrame, figure: Figure, palette: Palette) -> None:
    """A panel for each group of `factor_table`. The clear factors are in bold.

    Bars are the factors' weights if there are any, else how people rated the factors. It is one
    set of axes, laid out by hand: a panel each, with ticks for names, takes three times as long.
    """
    weighed = table["Weight"].any()
    values = table["Weight" if weighed else "Rated strong"].fillna(0)
    colours = {MORE: palette.classes[3], LESS: palette.classes[0], UNCLEAR: palette.neutral}
    figure.set_layout_engine("none")
    ax, tops = figure.add_axes((0, 0, 1, 1)), _tops(table)
    ax.set(xlim=(0, _COLUMNS), ylim=(tops[-1] - 0.3, -2.2))
    ax.set_axis_off()
    names = min(0.75, _NAME_INCHES * _COLUMNS / figure.get_figwidth())
    lengths = (0.96 if weighed else 0.7) * (1 - names) * values / (values.max() or 1)
    style: Style = {"ha": "right", "va": "center", "size": 8.5}
    for place, (_, rows) in enumerate(table.groupby("Group", sort=False)):
        rows = rows.loc[values[rows.index].sort_values(ascending=False, kind="stable").index]
        left, top = place % _COLUMNS + names, tops[place // _COLUMNS]
        lines = top + 1 + np.arange(len(rows))
        fills = rows["Goes with"].map(colours) if weighed else palette.accent
        bars = ax.barh(lines, lengths[rows.index], 0.68, left, color=fills)
        ax.text(
            left,
            top,
            f"{clipped(rows['Group'].iloc[0], 32)} ",
            style,
            c=palette.accent,
            weight="bold",
        )
        for line, name, way in zip(lines, rows["Factor"], rows["Goes with"], strict=True):
            weight = "normal" if way == UNCLEAR else "bold"
            ax.text(left, line, f"{clipped(name, 42)} ", style, weight=weight)
        if not weighed:
            shares = rows["Rated strong"].map("{:.0%}".format, "ignore").fillna("")
            ax.bar_label(bars, list(shares), padding=3, size=8, color=palette.muted)
    if weighed:
        keys = [Patch(color=colour, label=said(name)) for name, colour in colours.items()]
        figure.legend(handles=keys, loc="upper right", ncols=3, handlelength=0.9, borderaxespad=0)


def has_factor_figures(table: pd.DataFrame) -> bool:
    """A small study's shares are withheld, and it has no weights yet."""
    return bool(table["Weight"].any() or table["Rated strong"].notna().any())


def factor_caption(table: pd.DataFrame) -> str:
    if not table["Weight"].any():
        return Message("The share of respondents who rate each factor's influence 4 or 5.")
    return Message(
        "A longer bar goes more closely with how often people take risks. Only the coloured ones "
        "are beyond chance."
    )


def _tops(table: pd.DataFrame) -> np.ndarray:
    """The line at which each row of panels starts, and then the end."""
    sizes = table.groupby("Group", sort=False).size().to_numpy()
    return np.append(0, np.maximum.reduceat(sizes, range(0, len(sizes), _COLUMNS)) + 2).cumsum()
