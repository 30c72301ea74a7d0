"""The model that a study predicts with: retraining it, and going back to an earlier one."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from core.errors import MineRiskError
from core.i18n import Message
from core.injury.model.predictor import InjuryModel
from core.injury.model.storage import from_bytes, load_starter, starter_card
from core.injury.store.model_rows import add_model, choose_model, content_in_use, read_models
from core.injury.study_glossary import translator_of
from core.isolation import isolated
from core.progress import SILENT, Progress
from core.study.study import Study, Topic

if TYPE_CHECKING:
    from core.injury.model.retraining import ModelComparison

STARTER = 0
"""The number of the model that ships with MineRisk."""


@dataclass(frozen=True)
class ModelEntry:
    number: int
    in_use: bool
    trained_at: str
    incidents: int
    verdict: str

    @property
    def name(self) -> str:
        if self.number == STARTER:
            return Message("Starter model")
        return Message("Model {number}", number=self.number)


@dataclass(frozen=True)
class Retrained:
    number: int
    model: InjuryModel
    comparison: "ModelComparison"
    adopted: bool
    left_out: dict[str, int]
    """How many incidents were not learned from, by reason."""


def model_in_use(study: Study | None) -> InjuryModel:
    return load_starter() if study is None else study.cached(_load_model, Topic.INJURY_MODEL)


def list_models(study: Study) -> list[ModelEntry]:
    """Newest first, and the starter last."""
    stored = ("trained_at", "incidents", "verdict")
    own = [
        ModelEntry(row["number"], bool(row["in_use"]), *(row[name] for name in stored))
        for row in read_models(study)
    ]
    unused = not any(entry.in_use for entry in own)
    verdict = Message("Learned from US mine operators' reports to MSHA.")
    return [*own, ModelEntry(STARTER, unused, "", starter_card().incidents, verdict)]


def retrain_model(
    study: Study, seed: int = 0, force: bool = False, progress: Progress = SILENT
) -> Retrained:
    """Train on the study's incidents. The new model is kept, but used only if it has earned it."""
    from core.injury.register.frames import training_frame  # Imports pandas.

    progress.report(0, "Reading the incidents")
    retrain = isolated("core.injury.model.retraining:retrain_stored", progress.part(0.02, 0.98))
    content, comparison, left_out = retrain(
        training_frame(study), translator_of(study), content_in_use(study), seed
    )
    progress.report(0.99, "Saving the model")
    model, adopted = from_bytes(content), comparison.adopt or force
    with study.transaction():
        # Before the choice changes, so that the model being replaced can always be restored.
        number = add_model(study, content, model.card.incidents, comparison.summary)
        study.log("Trained an injury model", f"Model {number}, seed {seed}")
        if adopted:
            use_model(study, number)
    return Retrained(number, model, comparison, adopted, left_out)


def use_model(study: Study, number: int) -> None:
    """Predict with this model from now on; `STARTER` goes back to the one that was shipped."""
    with study.transaction():
        entries = {entry.number: entry for entry in list_models(study)}
        if number not in entries:
            numbers = ", ".join(map(str, sorted(entries)))
            raise MineRiskError(f"The study has no injury model {number}. It has: {numbers}.")
        choose_model(study, number)
        study.log("Chose an injury model", entries[number].name)


def _load_model(study: Study) -> InjuryModel:
    content = content_in_use(study)
    model = load_starter() if content is None else from_bytes(content)
    translator = translator_of(study)
    return model if translator is model.translator else replace(model, translator=translator)
