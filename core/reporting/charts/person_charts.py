"""One person's chances of each class, and the answers that moved them."""

from matplotlib.figure import Figure

from core.reporting.charts.parts import bare, clipped, wrapped
from core.reporting.palette import Palette, blend
from core.risk.person import PersonResult, chance_text
from core.survey.form.questionnaire import RISK_CLASSES, in_language

SHOWN_CONTRIBUTIONS = 7


def draw_probabilities(result: PersonResult, figure: Figure, palette: Palette) -> None:
    """Classes outside the likely range are pale."""
    ax = figure.subplots()
    fills = [
        colour if result.low <= number <= result.high else blend(palette.surface, colour, 0.35)
        for number, colour in zip(RISK_CLASSES, palette.classes, strict=True)
    ]
    bars = ax.bar(list(RISK_CLASSES.values()), result.probabilities, 0.72, color=fills)
    ax.bar_label(bars, fmt=chance_text, padding=2, weight="bold")
    ax.set_ylim(0, max(result.probabilities) * 1.25)
    ax.tick_params(labelsize=8.5)
    bare(ax, "bottom")


def draw_contributions(result: PersonResult, figure: Figure, palette: Palette) -> None:
    ax, contributions = figure.subplots(), result.pushes[:SHOWN_CONTRIBUTIONS]
    shifts = [contribution.classes for contribution in contributions]
    fills = [palette.classes[3 if shift > 0 else 0] for shift in shifts]
    ax.barh(range(len(contributions)), shifts, 0.6, color=fills)
    for place, shift in enumerate(shifts):  # Across the axis from the bar, where there is room.
        side = "right" if shift > 0 else "left"
        ax.text(0, place, f" {shift:+.2f} ", ha=side, va="center", size=8, color=palette.muted)
    names = [
        f"{clipped(in_language(p.factor.title), 42)}: rated\N{NO-BREAK SPACE}{p.answer}"
        for p in contributions
    ]
    ax.set_yticks(
        range(len(contributions)), [wrapped(name, 30, 3) for name in names], size=8.5, linespacing=1
    )
    reach = 1.05 * max(map(abs, shifts), default=1)
    ax.set(xlim=(-reach, reach), ylim=(SHOWN_CONTRIBUTIONS - 0.5, -0.5))
    ax.axvline(0, color=palette.muted, linewidth=0.8)
    bare(ax)
    ax.set_xticks([-reach / 2, reach / 2], ["Lowers", "Raises"], size=8.5)
