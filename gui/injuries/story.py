"""The tint of the words that drive a prediction."""

from PySide6.QtGui import QColor

from gui.kit import theme


def driver_tint(graver: bool) -> QColor:
    """See-through, so that it suits the light and the dark theme alike."""
    palette = theme.current()
    tint = QColor(palette.classes[3] if graver else palette.classes[1])
    tint.setAlphaF(0.35)
    return tint
