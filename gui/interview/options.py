"""The answers on offer, each beside the key that gives it."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QGridLayout, QWidget

from gui.kit.layout import clear, column, row
from gui.kit.widgets import Label, Tile

_IN_ONE_ROW = 5
_SHORT_LABEL = 26


class Options(QWidget):
    def __init__(self, press: Callable[[str], object]) -> None:
        super().__init__()
        self._press = press
        self._labels: dict[str, str] = {}
        self.tiles: dict[str, Tile] = {}
        self._grid = QGridLayout(self)
        self._grid.setContentsMargins(0, 0, 0, 0)
        self._grid.setSpacing(8)

    def offer(self, labels: dict[str, str], chosen: str = "") -> None:
        """`labels` are by key. All factors share one scale, so most questions build nothing."""
        if labels != self._labels:
            self._labels = labels
            self._build()
        for key, tile in self.tiles.items():
            tile.setChecked(key == chosen)

    def _build(self) -> None:
        clear(self._grid)
        labels = self._labels
        across = len(labels) <= _IN_ONE_ROW and all(len(t) <= _SHORT_LABEL for t in labels.values())
        rows = 1 if across else -(-len(labels) // 2)
        self.tiles = {key: self._tile(key, label, across) for key, label in labels.items()}
        for place, tile in enumerate(self.tiles.values()):
            self._grid.addWidget(tile, place % rows, place // rows)
            tile.show()
        for place in range(self._grid.columnCount()):
            self._grid.setColumnStretch(place, int(place * rows < len(labels)))

    def _tile(self, key: str, text: str, across: bool) -> Tile:
        cap, label = Label(key, "key", wrap=False), Label(text, "spoken")
        cap.setFixedSize(30, 28)
        cap.setAlignment(Qt.AlignmentFlag.AlignCenter)
        press = partial(self._press, key)
        if across:
            label.setAlignment(Qt.AlignmentFlag.AlignHCenter | Qt.AlignmentFlag.AlignTop)
            content = column(cap, label, spacing=6)
            content.setAlignment(cap, Qt.AlignmentFlag.AlignHCenter)
            tile = Tile(f"{key} {text}", content, press, margins=(8, 14))
        else:
            tile = Tile(f"{key} {text}", row(cap, label, spacing=10), press, margins=(10, 6))
        tile.setCheckable(True)
        return tile
