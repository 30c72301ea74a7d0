"""The answers on offer, each beside the key that gives it."""

from collections.abc import Callable, Container
from functools import partial
from typing import NamedTuple

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QGridLayout, QWidget

import resources
from gui.kit.layout import clear, column, row
from gui.kit.theme import Glyph
from gui.kit.widgets import Label, Tile, restyle

_IN_ONE_ROW = 5
_SHORT_LABEL = 32
_PICTURE_SIDES = {(True, True): 96, (True, False): 48, (False, True): 48, (False, False): 28}
"""In pixels, by whether the tiles are in one row and whether the page is roomy."""


class Option(NamedTuple):
    label: str
    picture: str = ""


class Options(QWidget):
    def __init__(self, press: Callable[[str], object]) -> None:
        super().__init__()
        self._press = press
        self._options: dict[str, Option] = {}
        self._roomy = False
        self.tiles: dict[str, Tile] = {}
        self._grid = QGridLayout(self)
        self._grid.setContentsMargins(0, 0, 0, 0)
        self._grid.setSpacing(8)

    def offer(
        self, options: dict[str, Option], chosen: Container[str], roomy: bool = False
    ) -> None:
        """`options` are by key. All factors share one scale, so most questions build nothing."""
        if (options, roomy) != (self._options, self._roomy):
            self._options, self._roomy = options, roomy
            self._build()
        for key, tile in self.tiles.items():
            tile.setChecked(key in chosen)

    def _build(self) -> None:
        clear(self._grid)
        options = self._options
        short = all(len(option.label) <= _SHORT_LABEL for option in options.values())
        across = len(options) <= _IN_ONE_ROW and short
        rows = 1 if across else -(-len(options) // 2)
        self.tiles = {key: self._tile(key, option, across) for key, option in options.items()}
        for place, tile in enumerate(self.tiles.values()):
            self._grid.addWidget(tile, place % rows, place // rows)
            tile.show()
        for place in range(self._grid.columnCount()):
            self._grid.setColumnStretch(place, int(place * rows < len(options)))

    def _tile(self, key: str, option: Option, across: bool) -> Tile:
        cap, label = Label(key, "key", wrap=False), Label(option.label, "spoken")
        restyle(label, roomy=self._roomy)
        cap.setFixedSize(30, 28)
        cap.setAlignment(Qt.AlignmentFlag.AlignCenter)
        marks: list[QWidget] = [cap]
        if option.picture:
            file = resources.PICTURES / option.picture
            marks.append(Glyph(str(file), _PICTURE_SIDES[across, self._roomy], "accent"))
        if across:
            label.setAlignment(Qt.AlignmentFlag.AlignHCenter | Qt.AlignmentFlag.AlignTop)
            content = column(*marks, label, spacing=6)
            for mark in marks:
                content.setAlignment(mark, Qt.AlignmentFlag.AlignHCenter)
        margins = (8, 14 if self._roomy else 6) if across else (10, 4)
        layout = content if across else row(*marks, label, spacing=10)
        tile = Tile(f"{key} {option.label}", layout, partial(self._press, key), margins=margins)
        tile.setCheckable(True)
        return tile
