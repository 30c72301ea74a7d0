"""Charts of risk classes: overall, by group, from one round to the next, and for one person."""

from functools import partial

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from core.i18n import Message
from core.privacy import Share
from core.reporting.charts.style import Board, Style, bare, clipped, said, wrapped
from core.reporting.palette import Palette, blend
from core.risk.person import PersonResult, chance_text
from core.risk.results.groups import group_labels
from core.risk.results.kinds import KindsOfRisk
from core.risk.results.movement import MOVES, Movement
from core.risk.results.workforce import CLASS_NAMES, HIGH_SHARE, RoundResults
from core.survey.form.questionnaire import RISK_CLASSES

_WITHHELD = Message("Too few or too alike to show in classes")
_EDGE = 3.5
_NARROWEST_LABELLED = 20
"""Both in points."""


def draw_totals(results: RoundResults, figure: Figure, palette: Palette) -> None:
    """Each class's share, with its 95% interval."""
    totals, ax = results.totals, figure.subplots()
    if totals["Share"].isna().any():
        ax.set_axis_off()
        ax.text(0.5, 0.5, wrapped(_WITHHELD, 30), ha="center", va="center", color=palette.muted)
        return
    places = np.arange(len(totals))
    ax.bar(places, totals["Share"], 0.72, color=palette.classes)
    tops = totals["Share"]
    if not results.predicted:  # An interval for sampling alone would make a model look sure.
        tops = totals["To"]
        ax.vlines(places, totals["From"], tops, color=palette.text, linewidth=1, alpha=0.55)
    for place, share, top in zip(places, totals["Share"], tops, strict=True):
        style: Style = {"ha": "center", "weight": "bold", "textcoords": "offset points"}
        ax.annotate(f"{share:.0%}", (place, top), (0, 3), **style)
    ax.set_ylim(0, tops.max() * 1.15)
    bare(ax, "bottom")
    narrow = figure.get_figwidth() < 4.4
    names = list(map(said, totals["Class"]))
    ax.set_xticks(places, names, color=palette.text, size=8.5 if narrow else 9.5)
    often = [wrapped(text, 11 if narrow else 19, 3) for text in totals["Takes risks"]]
    ax.set_xticks(places + 1e-3, often, minor=True)
    ax.xaxis.remove_overlapping_locs = False
    ax.tick_params(axis="x", which="minor", length=0, pad=17, labelsize=7 if narrow else 7.5)


def draw_breakdown(table: pd.DataFrame, figure: Figure, palette: Palette) -> None:
    """A bar for each row of `RoundResults.table`, divided into the five classes."""
    board, ranged = Board(figure), table[HIGH_SHARE].isna()
    right = board.width - _EDGE
    end = right - (46 if ranged.any() else 36)
    middles = _stack(table, CLASS_NAMES, palette.classes, board, palette, top=34, end=end)
    figures = table[[HIGH_SHARE, "Capped", "From", "To"]].to_numpy()
    for middle, (share, bound, low, high), few in zip(middles, figures, ranged, strict=True):
        text = f"{100 * low:.0f}–{high:.0%}" if few else Share(share, bound).short
        board.text(right, middle, text, ha="right", weight="normal" if few else "bold")
    style: Style = {"ha": "right", "va": "bottom", "size": 7, "linespacing": 0.9}
    board.text(right, 36, said(Message("High or\nvery high")), color=palette.muted, **style)


def draw_kinds(kinds: KindsOfRisk, figure: Figure, palette: Palette) -> None:
    """The share who name each kind of risk, commonest first."""
    ax, everyone = figure.subplots(), kinds.results.groups[0].members
    topics = sorted(kinds.topics, key=lambda kind: -kinds.share(everyone, kind).value)
    shares = [kinds.share(everyone, kind) for kind in topics]
    bars = ax.barh(range(len(shares)), [each.value for each in shares], 0.66, color=palette.accent)
    ax.bar_label(bars, [said(str(each)) for each in shares], padding=4, weight="bold", size=8.5)
    names = [clipped(kinds.labels[kind], 52) for kind in topics]
    ax.set_yticks(range(len(shares)), names, size=8.5)
    ax.set(xlim=(0, 1.5 * max(shares).value), ylim=(max(len(shares), 3) - 0.5, -0.5))
    bare(ax, "left")


def draw_moves(moves: pd.DataFrame, figure: Figure, palette: Palette) -> None:
    """Of those who answered in both rounds, who reported a lower, the same or a higher class."""
    colours = (palette.classes[0], palette.neutral, palette.classes[-1])
    table, board = moves.assign(Group=group_labels(moves)), Board(figure)
    _stack(table, MOVES, colours, board, palette, top=21, end=board.width - _EDGE)


def draw_shift(movement: Movement, figure: Figure, palette: Palette) -> None:
    """Each group's share in the two highest classes, in the earlier round and the later."""
    table, ax = movement.groups.dropna(subset=["Before", "After"]), figure.subplots()
    places = np.arange(len(table))
    ax.hlines(places, table["Before"], table["After"], color=palette.neutral)
    for column, name, fill in (
        ("Before", movement.before.name, palette.surface),
        ("After", movement.after.name, palette.accent),
    ):
        label = clipped(said(name)[:1].upper() + said(name)[1:], 26)
        ax.scatter(
            table[column], places, 46, fill, edgecolors=palette.accent, label=label, zorder=3
        )
    ax.set_yticks(places, [clipped(label, 36) for label in group_labels(table)])
    ax.set(
        ylim=(max(len(table), 1) - 0.5, -0.5), xlabel=said(Message("In the two highest classes"))
    )
    ax.set_xlim(left=-0.01)
    ax.xaxis.set_major_formatter(PercentFormatter(1, 0))
    ax.grid(axis="x")
    ax.tick_params(length=0)
    figure.legend(loc="outside upper right", ncols=2, handletextpad=0.1)


def _stack(
    table: pd.DataFrame,
    columns: list[str],
    colours: tuple[str, ...],
    board: Board,
    palette: Palette,
    top: float,
    end: float,
) -> np.ndarray:
    """Named bars below `top` that reach to `end`, under their legend. Gives each one's middle."""
    _legend(columns, colours, board)
    people = table["People"].to_numpy()
    shares = np.nan_to_num(table[columns].to_numpy(float) / people[:, None])
    pitch = (board.height - _EDGE - top) / max(len(table), 2)
    middles, thickness = top + pitch * (np.arange(len(table)) + 0.5), 0.76 * pitch
    room = 36 if board.width > 360 else 16
    fitted = partial(wrapped, width=room) if pitch > 25 else partial(clipped, width=max(room, 26))
    names = zip(table["Group"], people, strict=True)
    start = board.row_names(0, middles, (f"{fitted(name)} ({count:,.0f})" for name, count in names))
    widths = shares * max(end - start, 1)
    lefts = start + widths.cumsum(axis=1) - widths
    boxes, inks = [], [palette.ink_on(colour) for colour in colours]
    for (row, column), width in np.ndenumerate(widths):
        left, middle = lefts[row, column], middles[row]
        boxes.append((left, middle - thickness / 2, width, thickness))
        if width >= _NARROWEST_LABELLED:
            share = f"{shares[row, column]:.0%}"
            board.text(left + width / 2, middle, share, ha="center", size=8, color=inks[column])
    board.boxes(boxes, colours, edgecolors=palette.surface)
    for middle in middles[~shares.any(axis=1)]:
        board.text(start + 2, middle, said(_WITHHELD), size=8, color=palette.muted)
    return middles


def _legend(names: list[str], colours: tuple[str, ...], board: Board) -> None:
    left, keys = _EDGE, []
    for name in names:
        keys.append((left, 7, 7.5, 6))
        left += 20 + board.width_of(board.text(left + 11, 10, said(name), size=8.5))
    board.boxes(keys, colours, linewidths=0)


SHOWN_CONTRIBUTIONS = 7


def draw_probabilities(result: PersonResult, figure: Figure, palette: Palette) -> None:
    """Classes outside the likely range are pale."""
    ax = figure.subplots()
    fills = [
        colour if result.low <= number <= result.high else blend(palette.surface, colour, 0.35)
        for number, colour in zip(RISK_CLASSES, palette.classes, strict=True)
    ]
    bars = ax.bar(list(map(said, RISK_CLASSES.values())), result.probabilities, 0.72, color=fills)
    ax.bar_label(bars, fmt=chance_text, padding=2, weight="bold")
    ax.set_ylim(0, max(result.probabilities) * 1.25)
    ax.tick_params(labelsize=8.5)
    bare(ax, "bottom")


def draw_contributions(result: PersonResult, figure: Figure, palette: Palette) -> None:
    ax, contributions = figure.subplots(), result.contributions[:SHOWN_CONTRIBUTIONS]
    shifts = [contribution.classes for contribution in contributions]
    fills = [palette.classes[3 if shift > 0 else 0] for shift in shifts]
    ax.barh(range(len(contributions)), shifts, 0.6, color=fills)
    for place, shift in enumerate(shifts):  # Across the axis from the bar, where there is room.
        side = "right" if shift > 0 else "left"
        ax.text(0, place, f" {shift:+.2f} ", ha=side, va="center", size=8, color=palette.muted)
    names = [
        Message(
            "{factor}: rated\N{NO-BREAK SPACE}{answer}",
            factor=clipped(Message.worded(p.factor.title), 42),
            answer=p.answer,
        )
        for p in contributions
    ]
    ax.set_yticks(
        range(len(contributions)), [wrapped(name, 24, 3) for name in names], size=8.5, linespacing=1
    )
    reach = 1.05 * max(map(abs, shifts), default=1)
    ax.set(xlim=(-reach, reach), ylim=(SHOWN_CONTRIBUTIONS - 0.5, -0.5))
    ax.axvline(0, color=palette.muted, linewidth=0.8)
    bare(ax)
    sides = [said(Message("Lowers")), said(Message("Raises"))]
    ax.set_xticks([-reach / 2, reach / 2], sides, size=8.5)
