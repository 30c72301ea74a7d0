"""What the Injuries screen needs first. None of it grows with the register."""

from dataclasses import dataclass

from core.errors import MineRiskError
from core.injury.incidents import count_incidents
from core.injury.model.predictor import InjuryModel
from core.injury.study_model import ModelEntry, list_models, model_in_use
from core.study.study import Study
from core.tables.receipt import counted


@dataclass(frozen=True)
class Overview:
    model: InjuryModel | None
    fault: str
    """Why there is no model. The register stays usable, and so does retraining."""
    models: list[ModelEntry]
    incidents: int

    @property
    def caption(self) -> str:
        parts = [counted(self.incidents, "incident")] if self.incidents else []
        if self.model:
            starter = self.model.card.origin == "starter"
            parts.append("Starter model, from US reports" if starter else "This study's own model")
        return " · ".join(parts)


def overview(study: Study | None) -> Overview:
    try:
        model, fault = model_in_use(study), ""
    except MineRiskError as error:
        model, fault = None, str(error)
    if study is None:
        return Overview(model, fault, [], 0)
    return Overview(model, fault, list_models(study), count_incidents(study))
