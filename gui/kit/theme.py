"""The window's look: Fusion with the app's fonts, colours and icons, in light or dark."""

from dataclasses import asdict
from functools import cache
from string import Template

from PySide6.QtCore import QPoint, QRect, QRectF, QSize, Qt
from PySide6.QtGui import (
    QColor,
    QFont,
    QFontDatabase,
    QIcon,
    QIconEngine,
    QPainter,
    QPaintEvent,
    QPalette,
    QPixmap,
)
from PySide6.QtSvg import QSvgRenderer
from PySide6.QtWidgets import QApplication, QWidget

import resources
from core.i18n import font_families
from core.reporting import DARK, LIGHT, Palette, blend

ICONS = resources.FOLDER / "icons"

_ROLES = {
    "Window": "window",
    "WindowText": "text",
    "Base": "surface",
    "AlternateBase": "stripe",
    "Text": "text",
    "PlaceholderText": "muted",
    "Button": "surface",
    "ButtonText": "text",
    "Highlight": "accent",
    "HighlightedText": "on_accent",
    "Accent": "accent",
    "Link": "accent",
    "ToolTipBase": "surface",
    "ToolTipText": "text",
    "Mid": "line",
}

_palette = LIGHT
_appearance = "system"


def current() -> Palette:
    return _palette


def colours() -> dict[str, str]:
    """The palette's colours and the shades made from them, by the names in `theme.qss`."""
    return _shades(_palette)


def install(appearance: str = "system") -> None:
    for file in resources.FONTS.glob("*.ttf"):
        QFontDatabase.addApplicationFont(str(file))
    font = QFont(font_families())
    font.setPixelSize(13)
    QApplication.setStyle("Fusion")
    QApplication.setFont(font)
    set_appearance(appearance)
    QApplication.styleHints().colorSchemeChanged.connect(lambda: _apply())


def set_appearance(appearance: str) -> None:
    """Be "light", be "dark", or follow the "system"."""
    global _appearance
    _appearance = appearance
    schemes = {"light": Qt.ColorScheme.Light, "dark": Qt.ColorScheme.Dark}
    # This colours the title bar, on the systems that listen.
    QApplication.styleHints().setColorScheme(schemes.get(appearance, Qt.ColorScheme.Unknown))
    _apply()


def _apply() -> None:
    global _palette
    system_is_dark = QApplication.styleHints().colorScheme() == Qt.ColorScheme.Dark
    dark = _appearance == "dark" or (_appearance != "light" and system_is_dark)
    _palette = DARK if dark else LIGHT
    shades = colours()
    palette = QPalette(QColor(shades["surface"]), QColor(shades["window"]))
    for role, shade in _ROLES.items():
        palette.setColor(QPalette.ColorRole[role], QColor(shades[shade]))
    for role in ("WindowText", "Text", "ButtonText"):
        faded = QColor(shades["disabled"])
        palette.setColor(QPalette.ColorGroup.Disabled, QPalette.ColorRole[role], faded)
    QApplication.setPalette(palette)
    sheet = Template((resources.FOLDER / "theme.qss").read_text("utf-8"))
    app = QApplication.instance()
    assert isinstance(app, QApplication)
    fonts = ", ".join(f'"{family}"' for family in font_families())
    app.setStyleSheet(sheet.substitute(shades, icons=ICONS.as_posix(), fonts=fonts))


@cache
def _shades(palette: Palette) -> dict[str, str]:
    shades = {name: value for name, value in asdict(palette).items() if isinstance(value, str)}
    for tone in ("accent", "good", "warning", "danger"):
        tint = DARK.warning if tone == "warning" else shades[tone]  # Thinned brown looks muddy.
        shades[f"{tone}_wash"] = blend(palette.surface, tint, 0.13)
        shades[f"{tone}_edge"] = blend(palette.surface, tint, 0.45)
    return shades | {
        "accent_hover": blend(palette.accent, palette.text, 0.2),
        "selection": blend(palette.surface, palette.accent, 0.2),
        "hover": blend(palette.surface, palette.text, 0.06),
        "stripe": blend(palette.surface, palette.text, 0.025),
        "edge": blend(palette.line, palette.text, 0.18),
        "disabled": blend(palette.surface, palette.muted, 0.6),
        "rail": "#0e151b" if palette is DARK else "#14232e",
        "rail_text": "#c3d0da",
        "rail_active": "#263a48",
        "lamp": "#ffc24b",
    }


def app_icon() -> QIcon:
    return QIcon(str(ICONS / "minerisk.svg"))


@cache
def themed_icon(name: str, ink: str = "text") -> QIcon:
    """`name` is a file in resources/icons; `ink` is one of the theme's colours."""
    return QIcon(_Engine(name, ink))


def paint_icon(painter: QPainter, name: str, ink: str, box: QRect) -> None:
    side = min(box.width(), box.height())
    square = QRectF(box.left(), box.top() + (box.height() - side) / 2, side, side)
    _renderer(name, colours()[ink]).render(painter, square)


class Glyph(QWidget):
    """An icon that stands by itself."""

    def __init__(self, name: str, size: int, ink: str = "text") -> None:
        super().__init__()
        self.setFixedSize(size, size)
        self.change(name, ink)

    def change(self, name: str, ink: str) -> None:
        self._name, self._ink = name, ink
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            paint_icon(painter, self._name, self._ink, self.rect())


class _Engine(QIconEngine):
    def __init__(self, name: str, ink: str) -> None:
        super().__init__()
        self._name, self._ink = name, ink

    def clone(self) -> QIconEngine:
        return _Engine(self._name, self._ink)

    def paint(self, painter: QPainter, rect: QRect, mode: QIcon.Mode, state: QIcon.State) -> None:
        ink = "neutral" if mode == QIcon.Mode.Disabled else self._ink
        paint_icon(painter, self._name, ink, rect)

    def pixmap(self, size: QSize, mode: QIcon.Mode, state: QIcon.State) -> QPixmap:
        pixmap = QPixmap(size)
        pixmap.fill(Qt.GlobalColor.transparent)
        with QPainter(pixmap) as painter:
            self.paint(painter, QRect(QPoint(), size), mode, state)
        return pixmap


@cache
def _renderer(name: str, colour: str) -> QSvgRenderer:
    source = (ICONS / f"{name}.svg").read_bytes()
    return QSvgRenderer(source.replace(b"currentColor", colour.encode()))
