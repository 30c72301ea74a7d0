"""How every chart looks, the pieces they share, and turning one into pixels or a file."""

import textwrap
import threading
import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from pathlib import Path
from typing import Any

import matplotlib
import numpy as np
from matplotlib import font_manager
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.backends.backend_svg import FigureCanvasSVG
from matplotlib.collections import PolyCollection
from matplotlib.colors import Colormap, LinearSegmentedColormap
from matplotlib.figure import Figure
from matplotlib.rcsetup import cycler
from matplotlib.text import Text
from matplotlib.transforms import Affine2D

import resources
from core.errors import MineRiskError
from core.files import replacing
from core.i18n import SOURCE_LANGUAGE, Message, font_families
from core.reporting.palette import PRINT, Palette
from core.text import is_latin

Drawing = Callable[[Figure, Palette], object]
"""A chart, as a function that draws it into an empty figure."""

Size = tuple[float, float]
"""Width and height in inches."""

Box = tuple[float, float, float, float]
"""Left, top, width and height."""

PRINT_DPI = 200
_MARK_POINTS, _NAME_GAP = 13, 3.5
_CANVASES = {"png": FigureCanvasAgg, "svg": FigureCanvasSVG}

# matplotlib's settings are global, and are read as late as the moment of rendering.
_TURN = threading.RLock()
_language = ContextVar("language", default=SOURCE_LANGUAGE)


def ramp(palette: Palette) -> Colormap:
    """From nothing to much, for heat maps."""
    return LinearSegmentedColormap.from_list("ramp", [palette.surface, palette.accent])


def figure_pixels(drawing: Drawing, size: Size, palette: Palette, dpi: float) -> np.ndarray:
    """The chart as RGBA bytes of shape (height, width, 4)."""
    with drawn(drawing, size, palette, dpi) as figure:
        canvas: Any = figure.canvas
        canvas.draw()
        pixels = np.array(canvas.buffer_rgba())
        # A figure is full of cycles, so its picture would stay until the next collection.
        vars(canvas.renderer).clear()
        return pixels


def save_figure(drawing: Drawing, path: Path, size: Size = (8, 4.5)) -> None:
    """Write the chart in the colours for print. The suffix picks the format."""
    kind = path.suffix.lower().removeprefix(".")
    if kind not in _CANVASES:
        raise MineRiskError(f"A chart is saved as .png or .svg, and {path.name} is neither.")
    with replacing(path) as scratch, drawn(drawing, size) as figure:
        _CANVASES[kind](figure).print_figure(scratch, format=kind, dpi=PRINT_DPI)


@contextmanager
def drawn(
    drawing: Drawing, size: Size = (8, 4.5), palette: Palette = PRINT, dpi: float = 100
) -> Iterator[Figure]:
    """The finished figure, which must be rendered within the block."""
    with _TURN, matplotlib.rc_context(_settings(palette)):
        _prepare()
        figure = Figure(figsize=size, dpi=dpi, layout="constrained")
        FigureCanvasAgg(figure)
        drawing(figure, palette)
        for text in figure.findobj(Text):
            _spare_fallbacks(text)
        yield figure


def _spare_fallbacks(text: Text) -> None:
    # An empty one may be a tick's label, which is filled in only as it is rendered.
    if text.get_text() and is_latin(text.get_text()):
        text.set_fontfamily(font_families()[0])


class Board:
    """A figure to lay out by hand, in points from its top left corner.

    Axes, ticks, a legend and the layout engine take two thirds of a simple chart's time.
    """

    def __init__(self, figure: Figure) -> None:
        figure.set_layout_engine("none")
        self._figure = figure
        self.width, height = (72 * figure.get_size_inches()).tolist()
        self.height = height - (_MARK_POINTS if figure.get_supxlabel() else 0)
        flipped = Affine2D().scale(1, -1).translate(0, height).scale(1 / 72)
        self._transform = flipped + figure.dpi_scale_trans

    def text(self, x: float, y: float, words: str, **style: Any) -> Text:
        style = {"va": "center", "transform": self._transform, **style}
        _spare_fallbacks(text := self._figure.text(x, y, words, **style))
        return text

    def width_of(self, text: Text) -> float:
        return text.get_window_extent().width * 72 / self._figure.dpi

    def row_names(
        self, left: float, middles: Iterable[float], names: Iterable[str], **style: Any
    ) -> float:
        """Set the names of bars against one right edge, and give where the bars start."""
        rows = zip(middles, names, strict=True)
        texts = [self.text(0, middle, name, ha="right", **style) for middle, name in rows]
        edge = left + _NAME_GAP + max(map(self.width_of, texts), default=0)
        for text in texts:
            text.set_x(edge)
        return edge + _NAME_GAP

    def boxes(self, boxes: Sequence[Box], colours: Sequence[str], **style: Any) -> None:
        corners = [[(x, y), (x + w, y), (x + w, y + h), (x, y + h)] for x, y, w, h in boxes]
        self._figure.add_artist(
            PolyCollection(corners, facecolors=colours, transform=self._transform, **style)
        )


@cache
def _prepare() -> None:
    for file in resources.FONTS.glob("*.ttf"):
        font_manager.fontManager.addfont(file)
    # These warnings would quote users' text on the console, or only say that a window is small.
    warnings.filterwarnings("ignore", "Glyph .* missing from|constrained_layout not applied")


def _settings(palette: Palette) -> dict[Any, Any]:
    return {
        "font.family": [*font_families(), "DejaVu Sans"],
        "font.size": 9.5,
        "text.parse_math": False,  # A mine may have two dollar signs in its name.
        "text.hinting": "none",  # Hinting each letter would take a third of a chart's time.
        "text.color": palette.text,
        "figure.facecolor": palette.surface,
        "figure.titlesize": 11,
        "figure.titleweight": "bold",
        "axes.facecolor": palette.surface,
        "axes.edgecolor": palette.line,
        "axes.labelcolor": palette.muted,
        "axes.titlesize": 10,
        "axes.titleweight": "bold",
        "axes.titlelocation": "left",
        "axes.spines.top": False,
        "axes.spines.right": False,
        "axes.axisbelow": True,
        "axes.prop_cycle": cycler(color=palette.series),
        "grid.color": palette.line,
        "grid.linewidth": 0.6,
        "xtick.color": palette.line,
        "ytick.color": palette.line,
        "xtick.labelcolor": palette.muted,
        "ytick.labelcolor": palette.text,
        "ytick.alignment": "center",
        "legend.frameon": False,
        "legend.fontsize": 9,
        "lines.linewidth": 2,
        "patch.edgecolor": palette.surface,
        "svg.hashsalt": "MineRisk",
    }


SIMULATED = Message("Simulated data")

Style = dict[str, Any]
"""Keyword arguments for matplotlib."""

INSIDE: Style = {"in_layout": False}
"""For text that needs no margin of its own. Measuring it for the layout costs more than drawing."""


def marked(drawing: Drawing, simulated: bool) -> Drawing:
    """The mark is part of the picture, so that it stays on a chart that is saved."""

    def draw(figure: Figure, palette: Palette) -> None:
        figure.supxlabel(said(SIMULATED), x=0.995, ha="right", size=7.5, color=palette.warning)
        drawing(figure, palette)

    return draw if simulated else drawing


def translated(drawing: Drawing, code: str) -> Drawing:
    """The chart with what it passes through `said` in this language."""

    def draw(figure: Figure, palette: Palette) -> None:
        before = _language.set(code)
        try:
            drawing(figure, palette)
        finally:
            _language.reset(before)

    return draw


def said(text: str) -> str:
    """A `Message`, or one of the app's own words, in the language of the chart being drawn."""
    message = text if isinstance(text, Message) else Message(text)
    return str(message.in_language(_language.get()))


def bare(ax: Axes, keep: str = "") -> None:
    """For bars that carry their own figures: no frame but the `keep` side, no ticks, no scale."""
    for side, spine in ax.spines.items():
        spine.set_visible(side == keep)
    ax.tick_params(length=0)
    (ax.set_yticks if keep == "bottom" else ax.set_xticks)([])


def clipped(text: str, width: int) -> str:
    text = said(text)
    return text if len(text) <= width else f"{text[: width - 1].rstrip()}…"


def wrapped(text: str, width: int, lines: int = 2) -> str:
    return textwrap.fill(said(text), width, max_lines=lines, placeholder="…")
