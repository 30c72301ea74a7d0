"""What the Injuries screen needs first. None of it grows with the register."""

from dataclasses import dataclass

from core.errors import MineRiskError
from core.injury.model.predictor import InjuryModel
from core.injury.register.entry import entry_choices
from core.injury.register.fields import FIELDS
from core.injury.store.incident_rows import count_incidents
from core.injury.train import ModelEntry, list_models, model_in_use
from core.study.study import Study
from core.text import counted


@dataclass(frozen=True)
class Overview:
    model: InjuryModel | None
    fault: str
    """Why there is no model. The register stays usable, and so does retraining."""
    models: list[ModelEntry]
    incidents: int
    choices: dict[str, list[str]]
    """For each field, the codes that would change a prediction."""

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
        return Overview(model, fault, [], 0, _choices(model, []))
    choices = _choices(model, entry_choices(study)["mine"])
    return Overview(model, fault, list_models(study), count_incidents(study), choices)


def _choices(model: InjuryModel | None, own_mines: list[str]) -> dict[str, list[str]]:
    choices = {name: list(model.choices(name)) if model else [] for name in FIELDS}
    # The starter knows US mines by number, which would mean nothing in a list.
    return choices | {"mine": sorted(set(choices["mine"]) & set(own_mines))}
