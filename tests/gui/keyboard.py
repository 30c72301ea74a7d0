"""Typing as a person does: each key goes to whichever widget has the focus by then."""

from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QApplication

ENTER, BACK, ESC, END, F3, DOWN = "\n", "\b", "\x1b", "\x04", "\x03", "\x0e"
_NAMED = {
    ENTER: Qt.Key.Key_Return,
    BACK: Qt.Key.Key_Backspace,
    ESC: Qt.Key.Key_Escape,
    END: Qt.Key.Key_End,
    F3: Qt.Key.Key_F3,
    DOWN: Qt.Key.Key_Down,
}

PERSON = f"135{ENTER}210{ENTER}{ENTER}3"
"""A non-executive woman of 35 with 10 years of work, who bypasses guards."""
FACTORS = "12345" * 7 + "1"
LEAD_IN = f"{ENTER}3"
"""Past the factors' explanation and the practice item."""
WHOLE_FORM = f"{PERSON}4{LEAD_IN}{FACTORS}"


def type_keys(widget, keys, held=False):
    """With no turn of the event loop between them, which is faster than any typist."""
    for key in keys:
        code, text = (_NAMED[key], "") if key in _NAMED else (ord(key.upper()), key)
        press = QKeyEvent(QEvent.Type.KeyPress, code, Qt.KeyboardModifier.NoModifier, text, held)
        QApplication.sendEvent(widget.window().focusWidget(), press)
