"""Charts of one prediction, of a model's check, and of the study's injuries."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from core.i18n import Message
from core.injury.register.fields import Severity, outcome_name, severity
from core.injury.wording import percent
from core.reporting.charts.style import Board, clipped, said, wrapped
from core.reporting.palette import Palette, blend

if TYPE_CHECKING:
    from core.injury.figures.counts import Bar
    from core.injury.model.evaluation import Accuracy, Scores
    from core.injury.model.predictor import DaysAway

_MOST_OUTCOMES = 7
_LABEL_WIDTH = 30
_NARROW_INCHES = 2.8
"""A narrower chart has its labels above the bars, as they would leave no room beside them."""
_ROOM_INSIDE = 0.75
"""From this share on, a figure no longer fits after its bar."""
_DAY_MARKS = {
    1: Message("1 day"),
    7: Message("1 week"),
    30: Message("1 month"),
    182: Message("6 months"),
}
_CLASS_OF_SEVERITY = {
    Severity.NO_TIME_LOST: 0,
    Severity.RESTRICTED: 1,
    Severity.TIME_LOST: 3,
    Severity.PERMANENT: 4,
    Severity.DEATH: 4,
}
SEGMENTS: list[tuple[str, Callable[[Bar], int], Callable[[Palette], str]]] = [
    (Message("Deaths"), lambda bar: bar.deaths, lambda p: p.classes[4]),
    (Message("Lost time"), lambda bar: bar.lost_time - bar.deaths, lambda p: p.classes[3]),
    (Message("Other injuries"), lambda bar: bar.injuries - bar.lost_time, lambda p: p.classes[1]),
    (
        Message("Near misses, or no outcome yet"),
        lambda bar: bar.incidents - bar.injuries,
        lambda p: p.neutral,
    ),
]
"""The parts of a bar of incidents, gravest first: each one's label, count and colour."""


def outcome_colour(code: str, palette: Palette) -> str:
    """Blue where no time is lost and orange where it is, as on the scale of risk classes."""
    level = severity(code)
    return palette.neutral if level is None else palette.classes[_CLASS_OF_SEVERITY[level]]


def draw_outcomes(chances: Mapping[str, float], figure: Figure, palette: Palette) -> None:
    """Gravest first, in a fixed order and on a fixed scale, so that bars only grow and shrink."""
    shown = list(chances)
    # The last are the rare outcomes that cost no time. One is named only when it matters.
    rest = [code for code in shown[_MOST_OUTCOMES - 1 :] if chances[code] < 0.2]
    rest = rest if len(rest) > 1 else []
    bars = [
        (outcome_name(c), chances[c], outcome_colour(c, palette)) for c in shown if c not in rest
    ]
    if rest:
        bars.append(
            (Message("Anything else"), sum(map(chances.__getitem__, rest)), palette.neutral)
        )
    _shares(figure.subplots(), bars, palette)


def draw_days(days: DaysAway, figure: Figure, palette: Palette) -> None:
    """The 80% range on a scale of ratios: a week matters more to a cut than to a broken leg."""
    axes = figure.subplots()
    low, median, high = (max(1, count) for count in (days.low, days.median, days.high))
    colour = palette.classes[3]
    axes.plot([low, high], [0, 0], color=colour, lw=11, solid_capstyle="round")
    axes.plot(median, 0, "o", color=palette.text, ms=11, mec=palette.surface, mew=2)
    for count, shift, side in ((low, -10, "right"), (high, 10, "left")):
        axes.annotate(
            f"{count:,}", (count, 0), (shift, 0), textcoords="offset points", ha=side, va="center"
        )
    axes.annotate(
        f"{median:,}", (median, 0), (0, 9), textcoords="offset points", ha="center", weight="bold"
    )
    axes.set_xscale("log")
    axes.set(xlim=(0.6, max(500, high * 2.5)), ylim=(-1, 1.7), yticks=[])
    axes.set_xticks(list(_DAY_MARKS), list(map(said, _DAY_MARKS.values())))
    axes.minorticks_off()
    axes.spines["left"].set_visible(False)


def draw_outcome_check(scores: Scores, figure: Figure, palette: Palette) -> None:
    """How often the first choice was right on unseen incidents, each time beside guessing."""
    bars = []
    for label, score in (
        (Message("As told on the day"), scores.on_the_day),
        (Message("From any report"), scores.narrative),
        (Message("With details filled in"), scores.with_fields),
    ):
        if score:
            bars.append((label, score.accuracy, palette.accent))
            bars.append((Message("Guessing"), score.baseline_accuracy, palette.neutral))
    _shares(figure.subplots(), bars, palette)


def draw_contest(old: Accuracy, new: Accuracy, figure: Figure, palette: Palette) -> None:
    bars = [
        (Message("New model right"), new.accuracy, palette.accent),
        (Message("Old model right"), old.accuracy, palette.series[1]),
        (Message("Guessing right"), new.baseline_accuracy, palette.neutral),
    ]
    _shares(figure.subplots(), bars, palette)


def draw_years(years: Sequence[Bar], figure: Figure, palette: Palette) -> None:
    """Every year's injuries, with its deaths in red above them."""
    axes, places = figure.subplots(), range(len(years))
    for ends, colour in _stacked(years, palette):
        axes.bar(places, ends, 0.66, color=colour)
    size = 8.5 if len(years) <= 14 else 6.5
    for place, year in enumerate(years):
        label = axes.text(place, year.injuries, f"{year.injuries:,}", ha="center", va="bottom")
        label.set_fontsize(size)
        if year.deaths:
            style: dict[str, Any] = {"size": size, "color": palette.danger, "weight": "bold"}
            axes.annotate(f"{year.deaths:,}", (0.5, 1.2), xycoords=label, ha="center", **style)
    axes.set_xticks(places, [year.key or "No date" for year in years])
    axes.set(yticks=[], ylim=(0, max(year.injuries for year in years) * 1.4))
    axes.tick_params(length=0, labelsize=size)
    axes.spines["left"].set_visible(False)


def draw_panels(panels: Mapping[str, Sequence[Bar]], figure: Figure, palette: Palette) -> None:
    """Charts of injuries by group, side by side, each under its title."""
    board = Board(figure)
    width = board.width / len(panels)
    for place, (title, bars) in enumerate(panels.items()):
        board.text(place * width + 2, 10, said(title), size=10, weight="bold")
        _panel(bars, board, palette, place * width, (place + 1) * width)


def _panel(bars: Sequence[Bar], board: Board, palette: Palette, left: float, right: float) -> None:
    pitch = (board.height - 22) / max(len(bars), 5)  # Few bars keep the thickness that many have.
    middles = [20 + pitch * (place + 0.5) for place in range(len(bars))]
    names = [wrapped(bar.label, _LABEL_WIDTH) for bar in bars]
    start = board.row_names(left, middles, names, linespacing=0.9)
    scale = (right - start) / (1.7 * max(bar.injuries for bar in bars))
    for ends, colour in _stacked(bars, palette):
        rows = zip(middles, ends, strict=True)
        boxes = [(start, middle - 0.33 * pitch, end * scale, 0.66 * pitch) for middle, end in rows]
        board.boxes(boxes, [colour], linewidths=0)
    for middle, bar in zip(middles, bars, strict=True):
        board.text(start + bar.injuries * scale + 4, middle, said(bar.figure("injuries")))


def draw_bars(
    axes: Axes,
    labels: Sequence[str],
    values: Sequence[float],
    colours: Sequence[str],
    texts: Sequence[str],
) -> None:
    """Horizontal bars from the top down, each with its figure at its end and so no axis."""
    places = range(len(labels))
    axes.bar_label(axes.barh(places, values, 0.66, color=colours), texts, padding=4)
    axes.set_yticks(places, [wrapped(label, _LABEL_WIDTH) for label in labels], linespacing=0.9)
    axes.set(ylim=(len(labels) - 0.5, -0.5), xticks=[])
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)


def _shares(axes: Axes, bars: Sequence[tuple[str, float, str]], palette: Palette) -> None:
    """Each label, share and colour as a bar on a track that stands for 100%."""
    labels, shares, colours = zip(*bars, strict=True)
    places, track = range(len(bars)), blend(palette.surface, palette.line, 0.35)
    if axes.figure.bbox.width / axes.figure.dpi < _NARROW_INCHES:
        axes.barh(places, 1, 0.2, color=track)
        axes.barh(places, shares, 0.2, color=colours)
        for place, (label, share, _) in enumerate(bars):
            axes.text(0, place - 0.2, clipped(label, 24), size=8)
            axes.text(1, place - 0.2, said(percent(share)), size=8, ha="right")
        axes.set(xlim=(0, 1), ylim=(len(bars) - 0.85, -0.7))
        axes.set_axis_off()
        return
    axes.barh(places, 1, 0.66, color=track)
    texts = [said(percent(share)) if share < _ROOM_INSIDE else "" for share in shares]
    draw_bars(axes, labels, shares, colours, texts)
    for place, (_, share, colour) in enumerate(bars):
        if share >= _ROOM_INSIDE:
            ink = palette.ink_on(colour)
            axes.text(share - 0.02, place, said(percent(share)), ha="right", va="center", color=ink)
    axes.set_xlim(0, 1)


def _stacked(bars: Sequence[Bar], palette: Palette) -> list[tuple[list[int], str]]:
    """Where each segment of injuries ends, and its colour; the longest first, to draw over."""
    ends, layers = [0] * len(bars), []
    for _, count, colour in SEGMENTS[:-1]:
        ends = [end + count(bar) for end, bar in zip(ends, bars, strict=True)]
        layers.append((ends, colour(palette)))
    return layers[::-1]
