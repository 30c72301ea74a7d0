"""Where a study stands: what there is to show, and what should happen next."""

from dataclasses import dataclass

from core.progress import Progress
from core.risk.results.rounds import leading_round, surveyed_rounds
from core.risk.results.workforce import workforce_of
from core.risk.score_tables import predicted_classes
from core.risk.store import ModelRecord, model_in_use
from core.risk.train import reason_to_retrain, training_set
from core.study.study import Study


@dataclass(frozen=True)
class Standing:
    rounds: list[str]
    """Those with interviews, oldest first."""
    leading_round: str
    model: ModelRecord | None
    shortfall: str
    """What is lacking before a model can be trained, or nothing."""
    reason_to_retrain: str

    @property
    def trusted(self) -> bool:
        """Whether there is a model that beat guessing."""
        return self.model is not None and self.model.beats_guessing

    @property
    def next_step(self) -> str:
        """For a study without a model."""
        return self.shortfall or "Train a model to get advice and each person's likely class."


def standing_of(study: Study) -> Standing:
    rounds, model = surveyed_rounds(study), model_in_use(study)
    reason = reason_to_retrain(study, model) if model else ""
    return Standing(
        list(rounds), leading_round(rounds), model, training_set(study).shortfall, reason
    )


def read_ahead(study: Study, standing: Standing, progress: Progress) -> None:
    """Fill the study's cache with what most results start from, so that they open at once."""
    for name in standing.rounds[-2:]:
        progress.check()
        workforce_of(study, name)
    if standing.trusted:
        progress.check()
        predicted_classes(study)
