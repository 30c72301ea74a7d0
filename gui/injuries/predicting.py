"""The prediction for what is being typed."""

from collections.abc import Mapping
from typing import Any

from PySide6.QtCore import Signal

from core.injury import Assessment, InjuryModel, assess
from gui.injuries.outlook import OutlookCard
from gui.kit.tasks import Latest
from gui.kit.widgets import Button


class PredictionPanel(OutlookCard):
    answered = Signal(object)
    pending = False

    def __init__(self, *buttons: Button) -> None:
        super().__init__(buttons[0] if buttons else Button("Clear", kind="quiet"))
        self._model: InjuryModel | None = None
        self._predicting = Latest(self)

    def use(self, model: InjuryModel) -> None:
        self._model = model
        super().use(model)

    def ask(self, narrative: str, fields: Mapping[str, Any]) -> None:
        if (model := self._model) and narrative.strip():
            self._predicting.run(lambda _: assess(model, narrative, fields), self._answer)
        else:
            self.invite()

    def _answer(self, assessment: Assessment) -> None:
        self.present(assessment)
        self.answered.emit(assessment)
