"""Charts of a model's check, and the paper's figures 7 to 9."""

from functools import partial
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from core.files import write_error
from core.i18n import Message
from core.privacy import FEWEST_FOR_A_FIGURE, Rounding
from core.reporting.charts.style import (
    INSIDE,
    Drawing,
    Style,
    bare,
    marked,
    ramp,
    said,
    save_figure,
)
from core.reporting.palette import Palette, blend
from core.risk.compare import SCORES
from core.risk.learning.outputs import AlgorithmComparison, Check, Curves
from core.survey.form.questionnaire import RISK_CLASSES

_DASHES = ("-", "--", "-.", ":", (0, (5, 1)), (0, (1, 1)))
_LEGEND: Style = {
    "loc": "outside upper left",
    "fontsize": 8.5,
    "columnspacing": 1.2,
    "borderpad": 0,
}
_STRIP_INCHES = 1.7
"""A lower chart, as the live one is, has no height to spare for a legend or axis titles."""


def draw_check(check: Check, figure: Figure, palette: Palette) -> None:
    """The model beside guessing, on people whom it never saw."""
    ax, places = figure.subplots(), np.arange(2)
    for offset, name, colour, shares in (
        (-0.2, "Model", palette.accent, [check.accuracy, check.within_one]),
        (0.2, "Guessing", palette.neutral, [check.baseline_accuracy, check.baseline_within_one]),
    ):
        bars = ax.barh(places + offset, shares, 0.36, color=colour)
        ax.bar_label(bars, [f"{share:.0%}  {said(name)}" for share in shares], padding=4, size=8.5)
    ax.set_yticks(places, [said(Message("Exact class")), said(Message("Within one class"))])
    ax.set(xlim=(0, 1.3), ylim=(1.5, -0.5))
    bare(ax, "left")


def draw_confusion(check: Check, figure: Figure, palette: Palette) -> None:
    """Where each reported class was put, as rounded shares of it that add up."""
    ax, counts = figure.subplots(), np.array(check.confusion)
    shares = np.zeros(counts.shape)
    for reported, row in enumerate(counts):
        if row.sum() >= FEWEST_FOR_A_FIGURE:
            rounding = Rounding(str(check)).of(reported)
            people = rounding.count(row.sum())
            ends = [rounding.fraction(end / row.sum(), people) for end in row.cumsum()]
            shares[reported] = np.diff(ends, prepend=0)
    top = shares.max() or 1
    ax.pcolormesh(shares, cmap=ramp(palette), vmin=0, vmax=top, edgecolors=palette.surface, lw=2)
    for (reported, predicted), share in np.ndenumerate(shares):
        ink = palette.ink_on(blend(palette.surface, palette.accent, share / top))
        shown, middle = shares[reported].any(), predicted == len(counts) // 2
        bold = shown and reported == predicted
        style: Style = {"color": ink, "weight": "bold" if bold else "normal"}
        text = f"{share:.0%}" if shown else said(Message("Too few to show")) * middle
        ax.text(predicted + 0.5, reported + 0.5, text, ha="center", va="center", **INSIDE, **style)
    middles, names = np.arange(len(counts)) + 0.5, list(map(said, RISK_CLASSES.values()))
    bare(ax)
    ax.set_xticks(middles, names, color=palette.text, size=8.5)
    ax.set_yticks(middles, names, size=8.5)
    ax.set(xlabel=said("Predicted"), ylabel=said("Reported"), ylim=(len(counts), 0))


def draw_curves(curves: Curves, figure: Figure, palette: Palette) -> None:
    """Figure 7: the best set of factors so far, as the search itself scores it."""
    ax = figure.subplots()
    for score, dashes in zip(SCORES, _DASHES, strict=False):
        values = getattr(curves, score.lower())
        label = "Accuracy in the search" if score == "Accuracy" else score
        marker = "o" if len(values) == 1 else ""
        ax.plot(range(1, len(values) + 1), values, ls=dashes, marker=marker, label=label, lw=1.7)
    ax.set_xlim(0.8, max(2, curves.iterations))
    ax.xaxis.set_major_locator(MaxNLocator(integer=True))
    ax.yaxis.set_major_locator(MaxNLocator(3, steps=[1, 2, 5, 10]))
    ax.grid(axis="y")
    if figure.get_figheight() < _STRIP_INCHES:
        ax.tick_params(labelsize=8, length=0)
        figure.legend(loc="outside right upper", fontsize=8.5)
    else:
        ax.set(xlabel="Iteration", ylabel="Search score")
        figure.legend(ncols=len(SCORES), **_LEGEND)


def draw_scores(comparison: AlgorithmComparison, figure: Figure, palette: Palette) -> None:
    """Figure 8: each algorithm's mean scores, with a dot for each split."""
    axes, results = figure.subplots(1, len(SCORES), sharex=True, sharey=True), comparison.algorithms
    highest = max(max(getattr(result, score.lower())) for result in results for score in SCORES)
    reach = 1.05 * highest or 1
    for ax, score in zip(axes, SCORES, strict=True):
        for place, result in enumerate(results):
            values = getattr(result, score.lower())
            ax.barh(place, np.mean(values), 0.68, color=palette.series[place])
            dots = {"edgecolors": palette.text, "linewidths": 0.6}
            ax.scatter(values, [place] * len(values), 9, palette.surface, **dots)
            # At the bar's foot: at its end, the mean would be read as the last dot's score.
            style: Style = {"ha": "right", "va": "center", "size": 8.5, "weight": "bold"}
            ax.text(0, place, f"{np.mean(values):.0%} ", **INSIDE, **style)
        ax.set(title=score, xlim=(-0.3 * reach, reach))
        bare(ax)
    axes[-1].axvline(comparison.baseline_accuracy, color=palette.text, ls=":", lw=1)
    for ax in axes:
        ax.tick_params(labelbottom=ax is axes[-1])
    axes[-1].set_xticks(
        [comparison.baseline_accuracy], [f"Guessing: {comparison.baseline_accuracy:.0%}"], size=8.5
    )
    _name_algorithms(axes[0], comparison)


def draw_learning(comparison: AlgorithmComparison, figure: Figure, palette: Palette) -> None:
    """Figure 9a: learning curves, and the area between each and its best accuracy."""
    curves, areas = figure.subplots(1, 2, width_ratios=(3, 2))
    results = comparison.algorithms
    for result, dashes in zip(results, _DASHES, strict=False):
        style: Style = {"ls": dashes, "marker": "o", "ms": 3, "lw": 1.6, "label": result.name}
        curves.plot(comparison.train_sizes, result.learning_curve, **style)
    columns = len(results) if figure.get_figwidth() > 7.7 else 3
    figure.legend(ncols=columns, handlelength=3, **_LEGEND)
    curves.set(title="Accuracy on unseen respondents", xlabel="Interviews learned from")
    curves.yaxis.set_major_formatter(PercentFormatter(1, 0))
    curves.xaxis.set_major_locator(MaxNLocator(integer=True))
    curves.grid(axis="y")
    sizes = [result.learning_area for result in results]
    bars = areas.barh(range(len(results)), sizes, 0.68, color=palette.series)
    areas.bar_label(bars, fmt="{:.3f}", padding=3, size=8.5)
    areas.set(title="Normalized area", xlabel="Smaller learns sooner")
    areas.set_xlim(0, 1.3 * max(sizes) or 1)
    bare(areas, "left")
    _name_algorithms(areas, comparison)


def draw_auc(comparison: AlgorithmComparison, figure: Figure, palette: Palette) -> None:
    """Figure 9b: the area under the ROC curve, over the classes and splits."""
    ax, results = figure.subplots(), comparison.algorithms
    lines = {"color": palette.muted}
    boxes = ax.boxplot(
        [result.auc for result in results],
        positions=range(len(results)),
        orientation="horizontal",
        widths=0.6,
        patch_artist=True,
        medianprops={"color": palette.text, "linewidth": 1.5},
        whiskerprops=lines,
        capprops=lines,
        flierprops={"markersize": 3, "markeredgecolor": palette.muted},
    )
    for box, colour in zip(boxes["boxes"], palette.series, strict=False):
        box.set(facecolor=blend(palette.surface, colour, 0.6), edgecolor=colour)
    ax.axvline(0.5, color=palette.text, ls=":", lw=1)
    ax.set_xlabel("AUC of one class against the rest (0.5 is guessing)")
    ax.grid(axis="x")
    _name_algorithms(ax, comparison)


PAPER_FIGURES = {
    "7": "How PSO-RF's search converges",
    "8": "Scores on unseen respondents",
    "9a": "How quickly each learns",
    "9b": "How well each tells the classes apart",
}
"""Titles by the number of the figure in the risk-tolerance paper."""


def paper_figures(comparison: AlgorithmComparison) -> dict[str, Drawing]:
    return {
        "7": partial(draw_curves, comparison.curves),
        "8": partial(draw_scores, comparison),
        "9a": partial(draw_learning, comparison),
        "9b": partial(draw_auc, comparison),
    }


def save_paper_figures(comparison: AlgorithmComparison, folder: Path, simulated: bool) -> None:
    """Write each as PNG and as SVG."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise write_error(error, folder) from error
    for number, drawing in paper_figures(comparison).items():
        for kind in ("png", "svg"):
            save_figure(marked(drawing, simulated), folder / f"figure-{number}.{kind}")


def _name_algorithms(ax: Axes, comparison: AlgorithmComparison) -> None:
    names = [result.name for result in comparison.algorithms]
    ax.set_yticks(range(len(names)), names, size=9)
    ax.set_ylim(len(names) - 0.5, -0.5)
    ax.tick_params(axis="y", length=0)
