"""Progress against target."""

import pandas as pd
from matplotlib.figure import Figure

from core.reporting.charts.style import bare, clipped
from core.reporting.palette import Palette, blend


def draw_progress(table: pd.DataFrame, by: str, figure: Figure, palette: Palette) -> None:
    """A bar of `interviewed` on a track of `target` for each row, named by the column `by`."""
    axes = figure.subplots()
    places, done, targets = range(len(table)), table["interviewed"], table["target"]
    axes.barh(places, targets, 0.62, color=blend(palette.surface, palette.neutral, 0.45))
    axes.barh(places, done, 0.62, color=palette.accent)
    for place, count, target in zip(places, done, targets, strict=True):
        if 0 < target < count:
            axes.vlines(target, place - 0.31, place + 0.31, palette.surface)
        words = f"{count:,} / {target:,}" if target else f"{count:,}"
        words += " ✓" if 0 < target <= count else ""
        end = max(count, target), place
        axes.annotate(words, end, (6, 0), textcoords="offset points", va="center")
    axes.set_yticks(places, [clipped(label, 34) for label in table[by]])
    axes.set_xlim(0, 1.02 * max([1, *done, *targets]))
    axes.set_ylim(max(len(table), 3) - 0.5, -0.5)
    bare(axes)
