"""Charts of the injury paper's experiments. Each takes a table of `PaperResults`."""

from collections.abc import Callable, Mapping

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from core.reporting.charts.injury_charts import draw_bars
from core.reporting.charts.style import Style, ramp, wrapped
from core.reporting.palette import Palette, blend


def draw_accuracy(table: pd.DataFrame, figure: Figure, palette: Palette) -> None:
    series = {
        "Accuracy on this study's unseen injuries": "Accuracy",
        "As the paper reports": "Paper's accuracy",
    }
    _pairs(table, _methods(table), series, "{:.0%}", figure, palette)


def draw_days_error(table: pd.DataFrame, figure: Figure, palette: Palette) -> None:
    series = {
        "RMSE in days, here (smaller is better)": "RMSE",
        "As the paper reports": "Paper's RMSE",
    }
    _pairs(table, _methods(table), series, "{:.1f}", figure, palette)


def draw_augmentation(table: pd.DataFrame, figure: Figure, palette: Palette) -> None:
    series = {"F1 with made-up narratives added": "F1 after", "F1 without": "F1 before"}
    _pairs(table, list(table["Outcome"]), series, "{:.2f}", figure, palette)


def draw_importance(table: pd.DataFrame, figure: Figure, palette: Palette) -> None:
    values = list(table["Importance"])
    colours = [palette.accent if value > 0 else palette.neutral for value in values]
    axes = figure.subplots()
    draw_bars(axes, list(table["Field"]), values, colours, [f"{value:.3f}" for value in values])
    axes.axvline(0, color=palette.line, lw=1)
    axes.margins(x=0.15)
    axes.set_xlabel("F1 lost without the field")


def draw_outcome_confusion(counts: pd.DataFrame, figure: Figure, palette: Palette) -> None:
    """Shaded by the share of each row, so that rare outcomes show as clearly as common ones."""
    shares = counts.div(counts.sum(axis="columns").clip(lower=1), axis="index").to_numpy()
    axes = figure.subplots()
    axes.imshow(shares, cmap=ramp(palette), vmin=0, vmax=1, aspect="auto")
    for (real, predicted), count in np.ndenumerate(counts.to_numpy()):
        fill = blend(palette.surface, palette.accent, shares[real, predicted])
        ink = palette.ink_on(fill) if count else palette.neutral
        axes.text(predicted, real, f"{count:,}", ha="center", va="center", color=ink)
    axes.set_yticks(range(len(counts)), [wrapped(name, 30) for name in counts.index])
    names = [wrapped(name, 16) for name in counts.columns]
    crowded = (figure.get_figwidth() - 2.2) / len(names) < 1.05  # Inches for each name.
    slant: Style = {"rotation": 30, "ha": "right", "rotation_mode": "anchor"} if crowded else {}
    axes.set_xticks(range(len(names)), names, size=8, **slant)
    axes.set(xlabel="Predicted", ylabel="Real outcome")
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)


CHARTS: dict[str, Callable[[pd.DataFrame, Figure, Palette], None]] = {
    "outcome": draw_accuracy,
    "outcome_common": draw_accuracy,
    "days": draw_days_error,
    "augmentation": draw_augmentation,
    "importance": draw_importance,
}
"""The chart for each of the paper's tables, by its name."""


def _methods(table: pd.DataFrame) -> list[str]:
    return [
        model if source == "Nothing" else f"{model} on {source.lower()}"
        for source, model in zip(table["Input"], table["Model"], strict=True)
    ]


def _pairs(
    table: pd.DataFrame,
    labels: list[str],
    series: Mapping[str, str],
    pattern: str,
    figure: Figure,
    palette: Palette,
) -> None:
    """For each row a bar of ours, and a thinner one to compare it with."""
    axes = figure.subplots()
    places = np.arange(len(table))
    _, compared = series.values()
    looks = (
        (-0.18 * table[compared].notna().to_numpy(), 0.44, palette.accent, palette.text),
        (0.24, 0.3, palette.neutral, palette.muted),
    )
    for (name, column), (shift, height, fill, ink) in zip(series.items(), looks, strict=True):
        values = table[column].astype(float)
        bars = axes.barh(places + shift, values.fillna(0), height, color=fill, label=name)
        texts = ["" if np.isnan(value) else pattern.format(value) for value in values]
        axes.bar_label(bars, texts, padding=3, color=ink, size=8.5)
    axes.set_yticks(places, [wrapped(label, 40) for label in labels])
    axes.set(ylim=(len(table) - 0.5, -0.5), xticks=[])
    axes.margins(x=0.1)
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)
    figure.legend(loc="outside upper right", ncols=2)
