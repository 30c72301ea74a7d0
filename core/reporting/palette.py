"""The colours of the window, the charts and the printed page."""

from dataclasses import dataclass, replace

_DARK_INK, _LIGHT_INK = "#10181f", "#ffffff"


@dataclass(frozen=True)
class Palette:
    window: str
    surface: str
    """Of cards, tables and charts."""
    text: str
    muted: str
    line: str
    accent: str
    on_accent: str
    good: str
    warning: str
    danger: str
    neutral: str
    """For marks that are only there to compare with, such as a target or a baseline."""
    classes: tuple[str, ...]
    """Risk classes 1 to 5, blue to orange: a scale that the colour-blind can read too."""
    series: tuple[str, ...]
    """For categories that have no order."""

    @staticmethod
    def ink_on(fill: str) -> str:
        """The colour of text that is easiest to read on `fill`."""
        return max(_DARK_INK, _LIGHT_INK, key=lambda ink: contrast(ink, fill))


LIGHT = Palette(
    window="#f3f5f7",
    surface="#ffffff",
    text="#17232e",
    muted="#566573",
    line="#d9dfe5",
    accent="#0b6a80",
    on_accent="#ffffff",
    good="#17734f",
    warning="#8f5b00",
    danger="#b3321d",
    neutral="#aab5bf",
    classes=("#2a66a5", "#86b6dc", "#ead9a4", "#ee9a4a", "#b5401c"),
    series=("#0b6a80", "#e69f00", "#8a5fb0", "#56b4e9", "#c8500a", "#6b7783"),
)
DARK = Palette(
    window="#141b22",
    surface="#1d2730",
    text="#e7edf2",
    muted="#9eadba",
    line="#34424f",
    accent="#5cc3d9",
    on_accent="#08222a",
    good="#63cfa0",
    warning="#f0bb55",
    danger="#ff917c",
    neutral="#5d6d7b",
    classes=("#4688ce", "#94c2e6", "#ead9a4", "#f0a054", "#d9562b"),
    series=("#3fb0c9", "#f0b232", "#b592d8", "#b5defa", "#ee7533", "#94a1ad"),
)
PRINT = replace(LIGHT, text="#000000", muted="#4a5560", line="#c9d0d6")


def channels(colour: str) -> tuple[int, int, int]:
    red, green, blue = bytes.fromhex(colour.removeprefix("#"))
    return red, green, blue


def blend(base: str, tint: str, share: float) -> str:
    """`base` with `share` of `tint` mixed in."""
    pairs = zip(channels(base), channels(tint), strict=True)
    return "#" + bytes(round(old + (new - old) * share) for old, new in pairs).hex()


def contrast(one: str, other: str) -> float:
    """WCAG's contrast ratio, from 1 to 21. Text needs 4.5."""
    darker, lighter = sorted((_luminance(one), _luminance(other)))
    return (lighter + 0.05) / (darker + 0.05)


def _luminance(colour: str) -> float:
    red, green, blue = (
        level / 12.92 if level <= 0.04045 else ((level + 0.055) / 1.055) ** 2.4
        for level in (channel / 255 for channel in channels(colour))
    )
    return 0.2126 * red + 0.7152 * green + 0.0722 * blue
