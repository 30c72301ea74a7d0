"""Retraining: the dialog of settings, and the search's curves while it runs."""

from functools import partial
from typing import Any

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QCheckBox, QDoubleSpinBox, QGridLayout, QSpinBox, QWidget

from core.reporting import draw_curves
from core.risk import (
    DEFAULTS,
    ENSEMBLE,
    METHOD_NAMES,
    RANGES,
    SEARCH_CAVEAT,
    SETTING_NAMES,
    Curves,
    ModelRecord,
    Settings,
)
from gui.kit.chart import Chart
from gui.kit.dialogs import Dialog
from gui.kit.layout import STRETCH, column, row
from gui.kit.widgets import Button, Card, Label, choice, labelled, set_tip

_COLUMNS = 4


class SettingsDialog(Dialog):
    def __init__(self, parent: QWidget, settings: Settings, seed: int) -> None:
        about = "The defaults suit most surveys. A larger search takes longer and is seldom better."
        super().__init__(parent, "Retrain with other settings", about)
        self.method = choice([(name, key) for key, name in METHOD_NAMES.items()], "Method")
        self.fields: dict[str, Any] = {}
        for name, (_, meaning) in SETTING_NAMES.items():
            least, most = RANGES[name]
            box: Any = (
                QSpinBox() if isinstance(least, int) else QDoubleSpinBox(decimals=3, singleStep=0.1)
            )
            box.setRange(least, most)
            set_tip(box, meaning)
            self.fields[name] = box
        self.seed = QSpinBox(maximum=2**31 - 1)
        self.seed.setValue(min(seed, self.seed.maximum()))
        set_tip(self.seed, "The same seed gives the same model.")
        self.check = QCheckBox("Check it on unseen respondents (needed for scores)")
        self.check.setChecked(True)

        grid = QGridLayout()
        grid.setSpacing(10)
        grid.addLayout(labelled("Method", self.method), 0, 0, 1, 2)
        boxes = [(SETTING_NAMES[name][0], box) for name, box in self.fields.items()]
        for place, (title, box) in enumerate([*boxes, ("Seed", self.seed)], 2):
            grid.addLayout(labelled(title, box), *divmod(place, _COLUMNS))
        self.body.addLayout(grid)
        self.body.addWidget(self.check)
        self.add_buttons("Retrain")
        self.add_extra(Button("Back to the defaults", self._use_defaults, "quiet"))
        self.method.setCurrentIndex(self.method.findData(settings.method))
        self._show(settings)
        self.method.currentIndexChanged.connect(self._use_defaults)

    def settings(self) -> Settings:
        values = {name: box.value() for name, box in self.fields.items()}
        return Settings(self.method.currentData(), **values)

    def _use_defaults(self) -> None:
        self._show(DEFAULTS[self.method.currentData()])

    def _show(self, settings: Settings) -> None:
        for name, box in self.fields.items():
            box.setValue(getattr(settings, name))
        self.fields["swarms"].setEnabled(settings.method == ENSEMBLE.method)


def ask_settings(parent: QWidget, model: ModelRecord | None) -> tuple[Settings, int, bool] | None:
    """The settings, seed and whether to check, starting from those of `model`."""
    dialog = SettingsDialog(parent, *((model.settings, model.seed) if model else (ENSEMBLE, 0)))
    if not dialog.ask():
        return None
    return dialog.settings(), dialog.seed.value(), dialog.check.isChecked()


_REDRAW_MS = 500
"""Drawing more often would take a core away from the search."""


class LiveSearch(Card):
    def __init__(self) -> None:
        super().__init__()
        self._waiting: Curves | None = None
        self._pause = QTimer(self, singleShot=True, interval=_REDRAW_MS)
        self._pause.timeout.connect(self._draw)
        self.chart = Chart("The search so far", height=116)
        words = column(
            Label("The search, by iteration", "heading"),
            Label(SEARCH_CAVEAT, "muted"),
            STRETCH,
            spacing=2,
        )
        layout = row(words, self.chart, spacing=20)
        layout.setStretch(0, 1)
        layout.setStretch(1, 2)
        self.body.addLayout(layout)
        self.hide()

    def follow(self, curves: Curves) -> None:
        self._waiting = curves
        if not self._pause.isActive():
            self._draw()

    def end(self) -> None:
        self._waiting = None
        self.chart.clear()
        self.hide()

    def _draw(self) -> None:
        if curves := self._waiting:
            self._waiting = None
            self.show()
            description = f"Iteration {len(curves.f1)} of {curves.iterations}."
            self.chart.plot(partial(draw_curves, curves), description)
            self._pause.start()
