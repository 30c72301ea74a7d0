"""The window's look: Fusion with the app's fonts and colours, in light or dark."""

from dataclasses import asdict
from functools import cache
from string import Template

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QFont, QFontDatabase, QPalette
from PySide6.QtWidgets import QApplication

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
