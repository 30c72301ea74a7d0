"""Naming the survey rounds, and putting them in order."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QListWidget, QWidget

from core.errors import MineRiskError
from core.study import Study
from core.survey import rename_round, reorder_rounds, round_titles
from gui.kit.dialogs import Dialog, ask_text
from gui.kit.language import tr
from gui.kit.layout import STRETCH, column, row
from gui.kit.tasks import wait_for
from gui.kit.widgets import Button


class RoundsDialog(Dialog):
    def __init__(self, parent: QWidget, study: Study) -> None:
        about = tr(
            "Earliest first, by when the fieldwork was done. Results compare each round with "
            "the one above it."
        )
        super().__init__(parent, tr("Survey rounds"), about)
        self._study = study
        self.rounds = QListWidget()
        self.rounds.setAccessibleName(tr("Rounds"))
        self.rounds.ensurePolished()
        buttons = column(
            Button(tr("Move up"), partial(self._move, -1)),
            Button(tr("Move down"), partial(self._move, 1)),
            Button(tr("Rename…"), self._rename),
            Button(
                tr("Order by date"),
                lambda: self._apply(partial(reorder_rounds, study, [])),
                "quiet",
            ),
            STRETCH,
        )
        self.body.addLayout(row(self.rounds, buttons))
        self.body.addLayout(row(STRETCH, Button(tr("Close"), self.accept, "primary")))
        self._titles: dict[str, str] = {}
        self._apply(lambda: None)

    def _move(self, step: int) -> None:
        keys, place = list(self._titles), self.rounds.currentRow()
        keys.insert(max(0, place + step), keys.pop(place))
        self._apply(partial(reorder_rounds, self._study, keys))

    def _rename(self) -> None:
        key, title = list(self._titles.items())[self.rounds.currentRow()]
        if new := ask_text(
            self, tr("Rename round {name}", name=title), tr("Name"), tr("Rename"), title
        ):
            self._apply(partial(rename_round, self._study, key, new))

    def _apply(self, change: Callable[[], None]) -> None:
        """Make the change, and list the rounds again with the same one chosen."""
        chosen = list(self._titles)[self.rounds.currentRow()] if self._titles else None
        self.complain("")
        try:
            wait_for(change)
        except MineRiskError as error:
            self.fail(error)
        self._titles = wait_for(lambda: round_titles(self._study))
        self.rounds.clear()
        self.rounds.addItems(list(self._titles.values()))
        self.rounds.setCurrentRow(list(self._titles).index(chosen) if chosen else 0)
