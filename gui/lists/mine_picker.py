"""Choosing a mine from the study's list."""

from collections.abc import Iterable

from PySide6.QtCore import QSignalBlocker, Signal
from PySide6.QtWidgets import QComboBox

from core.survey import mine_key, similar_mine
from gui.kit.dialogs import ask_text, confirm
from gui.kit.language import language, say, shown, tr

_ANOTHER = 1


class MinePicker(QComboBox):
    """Give it `all_mines(study)`, read on a worker. A new mine is listed once a record names it."""

    changed = Signal(str)

    def __init__(
        self, current: str = "", names: Iterable[str] = (), *, adds: bool = True, blank: str = ""
    ) -> None:
        """`blank` is what no mine is called."""
        super().__init__()
        self._blank = blank or tr("Not given")
        self._names, self._current, self._adds = list(names), current, adds
        say(self.setAccessibleName, tr("Mine"))
        self.setMinimumContentsLength(12)
        self.setSizeAdjustPolicy(self.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.currentIndexChanged.connect(self._moved)
        self.activated.connect(self._activated)
        language().changed.connect(self._fill)
        self._fill()

    def offer(self, names: Iterable[str]) -> None:
        self._names = list(names)
        self._fill()

    def text(self) -> str:
        """The chosen mine, or empty."""
        return self._current

    def setText(self, name: str) -> None:
        before, self._current = self._current, name
        self._fill()
        if self._current != before:
            self.changed.emit(self._current)

    def _fill(self) -> None:
        key = mine_key(self._current)
        self._current = next((n for n in self._names if mine_key(n) == key), self._current.strip())
        with QSignalBlocker(self):
            self.clear()
            self.addItem(shown(self._blank), "")
            for name in dict.fromkeys(filter(None, [*self._names, self._current])):
                self.addItem(name, name)
            if self._adds:
                self.addItem(tr("Another mine…"), _ANOTHER)
            self.setCurrentIndex(self.findData(self._current))

    def _moved(self) -> None:
        if self.currentData() != _ANOTHER:
            self._current = self.currentData()
            self.changed.emit(self._current)

    def _activated(self) -> None:
        if self.currentData() != _ANOTHER:
            return
        name = ask_text(self, tr("Another mine"), tr("Its name"))
        if name and (like := similar_mine(name, self._names)) and mine_key(like) != mine_key(name):
            question = tr("Is {typed} the same mine as {listed}?", typed=name, listed=like)
            if confirm(self, tr("Another mine"), question, tr("Yes, the same mine")):
                name = like
        self.setText(" ".join(name.split()) if name else self._current)
