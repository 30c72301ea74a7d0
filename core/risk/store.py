"""The risk models that a study holds: storing, listing, restoring and passing them on."""

import io
import json
import zlib
from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass
from enum import Enum, auto
from typing import NamedTuple
from zipfile import BadZipFile

import numpy as np

from core.errors import MineRiskError
from core.risk.learning.metrics import best_fixed_range
from core.risk.learning.model import RiskModel
from core.risk.learning.outputs import Check, Curves, FactorEffect
from core.risk.learning.settings import Settings
from core.study.connection import Row
from core.study.study import Study, Topic

FINAL = -1
"""In place of a fold: the model that learned from everyone."""

_MARKS = ("in_use", "lost_respondents", "lost_track")
_DAMAGED = "The risk model is damaged. Retrain, or restore an earlier model."


class Trust(Enum):
    """What a model's check found, which decides what the model may be used for."""

    PASSED = auto()
    """It beat guessing: scores, charts of predictions and field packs."""
    UNCHECKED = auto()
    """Only `risk score`, with a warning, and only for people it did not learn from."""
    FAILED = auto()
    """Only `risk score --force`."""


@dataclass(frozen=True, kw_only=True)
class ModelRecord:
    """What is known of a model. Nothing here is about one person."""

    trained_at: str
    author: str
    settings: Settings
    seed: int
    factors: list[str]
    """The `Question.key` of each column, which no later questionnaire gives another meaning."""
    fewest_answers: int
    """How many of the factors someone must answer to be scored."""
    interviews: int
    numbered_rounds: list[str]
    """The rounds in which it learned from people who gave an employee number."""
    fingerprint: int
    """Of all that it learned from."""
    check: Check | None
    curves: Curves
    effects: list[FactorEffect]
    number: int = 0
    in_use: bool = True
    lost_respondents: bool = False
    """Someone whom it learned from has withdrawn, so it is due for retraining."""
    lost_track: bool = False
    """A merge that it learned from was undone. Should those people return, it can't tell them
    from strangers."""

    @property
    def trust(self) -> Trust:
        if self.check is None:
            return Trust.UNCHECKED
        return Trust.PASSED if self.check.beats_guessing else Trust.FAILED


class TrainedOn(NamedTuple):
    """One interview that a model learned from."""

    interview: str
    person: str
    fingerprint: int
    fold: int
    score: bytes
    """A row of `score_rows`, or empty if the check was skipped."""


def all_models(study: Study) -> list[ModelRecord]:
    """Newest first."""
    return study.cached(_load_records, Topic.RISK, Topic.INTERVIEWS)


def model_in_use(study: Study) -> ModelRecord | None:
    return next((record for record in all_models(study) if record.in_use), None)


def trusted_model(study: Study) -> ModelRecord | None:
    """The model in use, if it beat guessing."""
    record = model_in_use(study)
    return record if record and record.trust is Trust.PASSED else None


def save_model(
    study: Study, record: ModelRecord, models: Mapping[int, RiskModel], rows: Iterable[TrainedOn]
) -> ModelRecord:
    """Store a new model, by fold, and put it in use."""
    packed = [(fold, *_pack(model)) for fold, model in models.items()]
    summary = asdict(record)
    for column in ("number", *_MARKS):
        del summary[column]
    with study.transaction(Topic.RISK) as connection:
        connection.execute("UPDATE risk_models SET in_use = 0 WHERE in_use")
        number = connection.execute(
            "INSERT INTO risk_models (summary, in_use) VALUES (?, 1)", (json.dumps(summary),)
        ).lastrowid
        connection.executemany(
            "INSERT INTO risk_folds VALUES (?, ?, ?, ?)", ((number, *part) for part in packed)
        )
        # Someone may have withdrawn while the search ran.
        stored = connection.executemany(
            "INSERT INTO risk_rows SELECT ?1, id, ?3, ?4, ?5, ?6 FROM interviews WHERE id = ?2",
            ((number, *row) for row in sorted(rows)),
        ).rowcount
        connection.execute(
            "UPDATE risk_models SET lost_respondents = ? WHERE number = ?",
            (stored < record.interviews, number),
        )
        study.log("Trained a risk model", f"Model {number}, on {record.interviews} interviews")
        return _record(study, number)


def load_model(study: Study, number: int, fold: int = FINAL) -> RiskModel:
    sql = "SELECT metadata, arrays FROM risk_folds WHERE model = ? AND fold = ?"
    try:
        [row] = study.rows(sql, (number, fold))
        with np.load(io.BytesIO(row["arrays"]), allow_pickle=False) as arrays:
            return RiskModel.from_arrays(dict(arrays), json.loads(row["metadata"]))
    except (ValueError, TypeError, EOFError, BadZipFile, zlib.error):
        raise MineRiskError(_DAMAGED) from None


def trained_on(study: Study, number: int) -> list[TrainedOn]:
    sql = "SELECT interview, person, fingerprint, fold, score FROM risk_rows WHERE model = ?"
    return [TrainedOn(**row) for row in study.rows(sql, (number,))]


def restore_model(study: Study, number: int) -> ModelRecord:
    """Put an earlier model back in use. The later ones are kept."""
    with study.transaction(Topic.RISK) as connection:
        _record(study, number)
        load_model(study, number)
        connection.execute("UPDATE risk_models SET in_use = 0 WHERE in_use")
        connection.execute("UPDATE risk_models SET in_use = 1 WHERE number = ?", (number,))
        study.log("Restored a risk model", f"Model {number}")
        return _record(study, number)


def delete_model(study: Study, number: int) -> None:
    with study.transaction(Topic.RISK) as connection:
        if _record(study, number).in_use:
            raise MineRiskError(f"Model {number} is in use. Retrain or restore another first.")
        connection.execute("DELETE FROM risk_models WHERE number = ?", (number,))
        study.log("Deleted a risk model", f"Model {number}")


def pass_on_model(source: Study, target: Study) -> bool:
    """Leave `target` with `source`'s model if that beat guessing, else with none; say which.

    The folds stay behind, as does the list of whom it learned from.
    """
    with source.reading(), target.transaction(Topic.RISK) as connection:
        connection.execute("DELETE FROM risk_models")
        if not (record := trusted_model(source)):
            return False
        [model] = source.rows("SELECT * FROM risk_models WHERE number = ?", (record.number,))
        [final] = source.rows(
            "SELECT * FROM risk_folds WHERE model = ? AND fold = ?", (record.number, FINAL)
        )
        connection.execute("INSERT INTO risk_models VALUES (?, ?, ?, ?, ?)", model)
        connection.execute("INSERT INTO risk_folds VALUES (?, ?, ?, ?)", final)
    return True


def _record(study: Study, number: int) -> ModelRecord:
    records = {record.number: record for record in all_models(study)}
    if number not in records:
        held = ", ".join(map(str, sorted(records))) or "none yet"
        raise MineRiskError(f"This study has no risk model {number}. It has {held}.")
    return records[number]


def _load_records(study: Study) -> list[ModelRecord]:
    return [_parse(row) for row in study.rows("SELECT * FROM risk_models ORDER BY number DESC")]


def _parse(row: Row) -> ModelRecord:
    data = json.loads(row["summary"])
    if check := data["check"]:  # Release 1.0.0 stored the commonest class's figure.
        check["baseline_within_one"] = best_fixed_range(np.sum(check["confusion"], axis=1), 3)
    data.update(
        settings=Settings(**data["settings"]),
        check=data["check"] and Check(**data["check"]),
        curves=Curves(**data["curves"]),
        effects=[FactorEffect(**effect) for effect in data["effects"]],
    )
    data.update({mark: bool(row[mark]) for mark in _MARKS})
    return ModelRecord(**data, number=row["number"])


def _pack(model: RiskModel) -> tuple[str, bytes]:
    arrays, metadata = model.to_arrays()
    content = io.BytesIO()
    np.savez_compressed(content, allow_pickle=False, **arrays)
    return json.dumps(metadata), content.getvalue()
