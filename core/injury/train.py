"""The model that a study predicts with: retraining it, and going back to an earlier one."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from core.errors import MineRiskError
from core.injury.model.predictor import InjuryModel
from core.injury.model.storage import from_bytes, load_starter, to_bytes
from core.injury.register.frames import load_frame
from core.progress import SILENT, Progress
from core.study.study import Study, Topic, now

if TYPE_CHECKING:
    from core.injury.model.contest import Comparison

STARTER = 0
"""The number of the model that ships with MineRisk."""

_SPARE_MODELS = 3
"""Kept beside the one in use. Each adds megabytes to the study and to every backup."""


@dataclass(frozen=True)
class ModelEntry:
    number: int
    in_use: bool
    trained_at: str
    incidents: int
    verdict: str

    @property
    def name(self) -> str:
        return "Starter model" if self.number == STARTER else f"Model {self.number}"


@dataclass(frozen=True)
class Retrained:
    number: int
    model: InjuryModel
    comparison: "Comparison"
    adopted: bool
    left_out: dict[str, int]
    """How many incidents were not learned from, by reason."""


def model_in_use(study: Study | None) -> InjuryModel:
    return load_starter() if study is None else study.cached(_load_model, Topic.INJURY_MODEL)


def list_models(study: Study) -> list[ModelEntry]:
    """Newest first, and the starter last."""
    rows = study.rows(
        "SELECT number, in_use, trained_at, incidents, verdict FROM injury_models "
        "ORDER BY number DESC"
    )
    own = [ModelEntry(number, bool(in_use), *rest) for number, in_use, *rest in rows]
    unused = not any(entry.in_use for entry in own)
    verdict = "Learned from US mine operators' reports to MSHA."
    return [*own, ModelEntry(STARTER, unused, "", load_starter().card.incidents, verdict)]


def retrain_model(
    study: Study, seed: int = 0, force: bool = False, progress: Progress = SILENT
) -> Retrained:
    """Train on the study's incidents. The new model is kept, but used only if it has earned it."""
    from core.injury.model.retraining import retrain

    progress.report(0, "Reading the incidents")
    try:
        current = model_in_use(study)
    except MineRiskError:  # Retraining is the remedy for a model that no longer loads.
        current = load_starter()
    result = retrain(
        load_frame(study),
        starter=load_starter(),
        current=current,
        seed=seed,
        progress=progress.part(0.02, 0.98),
    )
    content, comparison = to_bytes(result.model), result.comparison
    progress.report(0.99, "Saving the model")
    adopted = comparison.adopt or force
    with study.transaction(Topic.INJURY_MODEL) as connection:
        number = connection.execute(
            "INSERT INTO injury_models (trained_at, incidents, verdict) VALUES (?, ?, ?)",
            (now(), result.model.card.incidents, comparison.summary),
        ).lastrowid
        connection.execute("INSERT INTO injury_model_files VALUES (?, ?)", (number, content))
        study.log("Trained an injury model", f"Model {number}, seed {seed}")
        # Before the choice changes, so that the model being replaced can always be restored.
        connection.execute(
            "DELETE FROM injury_models WHERE number IN (SELECT number FROM injury_models "
            "WHERE NOT in_use ORDER BY number DESC LIMIT -1 OFFSET ?)",
            (_SPARE_MODELS,),
        )
        if adopted:
            use_model(study, number)
    return Retrained(number, result.model, comparison, adopted, result.left_out)


def use_model(study: Study, number: int) -> None:
    """Predict with this model from now on; `STARTER` goes back to the one that was shipped."""
    with study.transaction(Topic.INJURY_MODEL) as connection:
        entries = {entry.number: entry for entry in list_models(study)}
        if number not in entries:
            numbers = ", ".join(map(str, sorted(entries)))
            raise MineRiskError(f"The study has no injury model {number}. It has: {numbers}.")
        connection.execute("UPDATE injury_models SET in_use = (number = ?)", (number,))
        study.log("Chose an injury model", entries[number].name)


def _load_model(study: Study) -> InjuryModel:
    content = study.value(
        "SELECT content FROM injury_model_files JOIN injury_models USING (number) WHERE in_use"
    )
    return load_starter() if content is None else from_bytes(content)
