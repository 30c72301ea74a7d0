"""The first thing that anyone sees: every way into the app."""

import os
from collections.abc import Callable
from functools import partial
from itertools import pairwise
from pathlib import Path

from PySide6.QtGui import QResizeEvent, QShortcut, QShowEvent
from PySide6.QtWidgets import QFrame, QWidget

from core.study import backup_folder
from gui.frame.help import help_menu
from gui.frame.sidebar import RailButton, logo, other_language, switch_language
from gui.kit.language import tr
from gui.kit.layout import STRETCH, Columns, clear, column, page, row, scrolling
from gui.kit.preferences import recent_studies
from gui.kit.theme import Glyph
from gui.kit.widgets import Banner, Button, ElidedLabel, Label, Tile

Action = Callable[[], object]


class StartScreen(QWidget):
    def __init__(
        self,
        *,
        new: Action,
        browse: Action,
        open_file: Callable[[Path], object],
        join: Action,
        demo: Action,
        predict: Action,
    ) -> None:
        super().__init__()
        self._open_file = open_file
        self.notice = Banner()
        self._recent = column(spacing=6)
        self._ways = [
            _way(
                "plus",
                tr("New study"),
                tr("For incidents and surveys, as the safety officer."),
                new,
            ),
            _way("folder", tr("Open a study"), tr("Carry on with one that you have."), browse),
            _way(
                "stick",
                tr("Join from a field pack"),
                tr("Interview with the file from your officer."),
                join,
            ),
            _way("play", tr("Try the demo"), tr("See results for simulated workers."), demo),
        ]
        self._predict = Button(
            tr("Predict an injury without a study"), predict, "quiet", "incidents"
        )
        content = page(
            self.notice,
            self._recent,
            Label(tr("Start"), "heading"),
            Columns(*self._ways, min_width=250),
            row(self._predict, STRETCH),
            spacing=10,
        )
        content.setMaximumWidth(720)
        across = row(STRETCH, content, STRETCH)
        across.setStretch(1, 100)
        across.setContentsMargins(24, 16, 24, 16)
        self._panel = self._make_panel()
        self.setLayout(row(self._panel, scrolling(page(STRETCH, across, STRETCH)), spacing=0))
        QShortcut("Ctrl+N", self).activated.connect(new)
        QShortcut("Ctrl+O", self).activated.connect(browse)

    def showEvent(self, event: QShowEvent) -> None:
        if event.spontaneous():
            return
        clear(self._recent)
        tiles = [self._recent_tile(path) for path in recent_studies() if _can_be_opened(path)]
        if tiles:
            self._recent.addWidget(Label(tr("Recent"), "heading"))
            self._recent.addWidget(Columns(*tiles, min_width=250))
            self._recent.addSpacing(8)
        order = [*tiles, *self._ways, self._predict]
        for earlier, later in pairwise(order):
            self.setTabOrder(earlier, later)
        order[0].setFocus()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._panel.setFixedWidth(min(440, self.width() * 3 // 10))

    def _make_panel(self) -> QFrame:
        words = column(
            logo(64),
            Label("MineRisk", "display"),
            Label(tr("Find out why workers take risks, and where training will help."), "spoken"),
            Label(tr("Works offline. Answers stay encrypted on this computer."), "small"),
            spacing=10,
        )
        words.setContentsMargins(12, 0, 8, 0)
        layout = column(
            STRETCH,
            words,
            STRETCH,
            RailButton(other_language(), "language", switch_language, "F2"),
            RailButton(tr("Help"), "help", help_menu(self), "F1"),
            spacing=2,
        )
        layout.setContentsMargins(20, 12, 20, 12)
        panel = QFrame()
        panel.setProperty("role", "rail")
        panel.setLayout(layout)
        return panel

    def _recent_tile(self, path: Path) -> Tile:
        name, folder = ElidedLabel(path.stem, "strong"), ElidedLabel(str(path.parent), "small")
        content = row(Glyph("lock", 20, "muted"), column(name, folder, spacing=0), spacing=12)
        return Tile(path.stem, content, partial(self._open_file, path), margins=(16, 7))


def _can_be_opened(path: Path) -> bool:
    # Unlike Path's, this raises nothing for a drive that is locked or gone.
    return any(map(os.path.exists, (path, backup_folder(path))))


def _way(icon: str, title: str, text: str, action: Action) -> Tile:
    words = column(STRETCH, Label(title, "heading"), Label(text, "muted"), STRETCH, spacing=1)
    return Tile(title, row(Glyph(icon, 28, "accent"), words, spacing=14), action, margins=(16, 14))
