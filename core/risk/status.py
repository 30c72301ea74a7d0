"""Where a study's risk model stands: what its check means, and what should happen next."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from core.i18n import Message
from core.progress import Progress
from core.risk.learning.metrics import best_fixed_range
from core.risk.learning.outputs import Check
from core.risk.results.advice import advice_for
from core.risk.results.kinds import kinds_of_risk
from core.risk.results.movement import movement_since
from core.risk.results.workforce import leading_round, round_results, surveyed_rounds
from core.risk.score_tables import people_table
from core.risk.store import ModelRecord, Trust, model_in_use
from core.risk.train import reason_to_retrain, training_set
from core.study.study import Study
from core.survey.form.versions import round_title


@dataclass(frozen=True)
class RiskStatus:
    rounds: dict[str, str]
    """The titles of those with interviews, by key, earliest first."""
    mines: dict[str, list[str]]
    """By round, those that results can be shown for."""
    leading_round: str
    model: ModelRecord | None
    shortfall: str
    """What is lacking before a model can be trained, or nothing."""
    reason_to_retrain: str

    @property
    def trusted(self) -> bool:
        """Whether there is a model that beat guessing."""
        return self.model is not None and self.model.trust is Trust.PASSED

    @property
    def next_step(self) -> str:
        """For a study without a model."""
        return self.shortfall or Message("Choose Retrain to get each person's likely class.")

    @property
    def verdict(self) -> str:
        return verdict(self.model.check) if self.model else self.next_step


def risk_status(study: Study) -> RiskStatus:
    rounds, model = surveyed_rounds(study), model_in_use(study)
    reason = reason_to_retrain(study, model) if model else ""
    titles = {key: round_title(study, key) for key in rounds}
    mines = {key: round_results(study, key).mines for key in rounds} if study.at_office else {}
    return RiskStatus(
        titles, mines, leading_round(rounds), model, training_set(study).shortfall, reason
    )


def read_ahead(study: Study, status: RiskStatus, progress: Progress) -> None:
    """Fill the study's cache with what most results start from, so that they open at once."""
    if status.rounds and (results := round_results(study, status.leading_round)).groups:
        kinds, movement = kinds_of_risk(study, results.round), movement_since(study, results.round)
        _ = advice_for(study), results.table, results.standing_out
        progress.check()
        _ = kinds.topics and kinds.by_group, movement and (movement.detail, movement.moves)
    if status.rounds and status.trusted:
        progress.check()
        people_table(study, status.leading_round)


_REMARKS = {Trust.UNCHECKED: "not checked", Trust.FAILED: "no better than guessing"}
METHOD_NAMES = {"ensemble": "Ensemble", "paper": "PSO-RF (paper)"}
SEARCH_CAVEAT = (
    "The search picks factors for these very scores, so they flatter it. "
    "They are not the model's accuracy."
)


def verdict(check: Check | None) -> str:
    """One sentence on what the model is good for."""
    if check is None:
        return Message("The risk model was not checked, so nobody knows whether it beats guessing.")
    if not check.beats_guessing:
        return Message(
            "The risk model is no better than guessing, so it gives no individual scores."
        )
    if check.accuracy < 0.5 or check.kappa < 0.6:
        return Message(
            "The risk model beats guessing but is often wrong about one person: use it to plan for "
            "groups, not to judge anyone."
        )
    return Message(
        "The risk model is good for planning training and choosing whom to talk to first, but not "
        "for deciding on anyone's job by itself."
    )


def evidence(check: Check) -> str:
    return Message(
        "For people it had never seen, it named the exact class {check.accuracy:.0%} of the time "
        "(likely {check.accuracy_low:.0%} to {check.accuracy_high:.0%}); always guessing the "
        "commonest class gets {check.baseline_accuracy:.0%}. It was within one class "
        "{check.within_one:.0%} of the time, against {check.baseline_within_one:.0%} for the "
        "best fixed guess.",
        check=check,
    )


def check_table(check: Check) -> pd.DataFrame:
    interval = f"{check.accuracy_low:.0%} to {check.accuracy_high:.0%}"
    p_value = "under 0.001" if check.p_value < 0.001 else f"{check.p_value:.3f}"
    fixed_range = best_fixed_range(np.sum(check.confusion, axis=1), check.range_width)
    rows = [
        ("Accuracy", f"{check.accuracy:.0%}", f"{check.baseline_accuracy:.0%}"),
        ("Its 95% interval", interval, ""),
        ("Within one class", f"{check.within_one:.0%}", f"{check.baseline_within_one:.0%}"),
        ("Weighted kappa", f"{check.kappa:.2f}", "0.00"),
        ("Log loss (lower is better)", f"{check.log_loss:.2f}", f"{check.baseline_log_loss:.2f}"),
        ("p-value of that difference", p_value, ""),
        ("Likely range held the class", f"{check.range_coverage:.0%}", f"{fixed_range:.0%}"),
        ("Classes in a range, on average", *[f"{check.range_width:.1f}"] * 2),
    ]
    return pd.DataFrame(rows, columns=["On unseen respondents", "Model", "Guessing"])


def models_table(records: list[ModelRecord]) -> pd.DataFrame:
    def remarks(record: ModelRecord) -> str:
        marks = ["in use" * record.in_use, _REMARKS.get(record.trust, "")]
        marks.append("needs retraining" * record.lost_respondents)
        return ", ".join(filter(None, marks)).capitalize()

    columns = ["Model", "Trained", "By", "Method", "Interviews", "Accuracy", "Guessing", "Status"]
    rows = [
        (
            record.number,
            record.trained_at[:16],
            record.author,
            METHOD_NAMES[record.settings.method],
            record.interviews,
            record.check.accuracy if record.check else float("nan"),
            record.check.baseline_accuracy if record.check else float("nan"),
            remarks(record),
        )
        for record in records
    ]
    return pd.DataFrame(rows, columns=columns, index=[record.number for record in records])
