"""A model as bytes: a zip of arrays and one JSON outline. Nothing in it can run as code."""

import io
import json
import zipfile
import zlib
from dataclasses import MISSING, fields, is_dataclass
from functools import cache
from importlib.resources import files
from types import UnionType
from typing import IO, Any, get_args, get_origin, get_type_hints

import numpy as np

from core.errors import MineRiskError
from core.injury.model.cases import FieldValues
from core.injury.model.evaluation import ModelCard
from core.injury.model.forest import ExtraTrees
from core.injury.model.predictor import InjuryModel

STARTER_FILE = "injury-starter.npz"
FORMAT = 2
"""Raise it when a stored part changes, and teach `_upgrade` the step: studies keep their models."""

# Format 1 named no fields. These are the ones it read, whatever fields there are today.
_FORMAT_1_LAYOUT = {
    "coded": [
        *("body_part", "nature", "accident_type", "subunit", "mine_type", "classification"),
        *("activity", "injury_source", "occupation", "mine"),
    ],
    "times": ["accident_time", "shift_start"],
    "years": ["total_experience", "mine_experience", "job_experience"],
}

_FORMAT_1_NAMES = {
    "reader": "extractor",
    "coders": "classifiers",
    "salience": "term_weights",
    "rare_columns": "sparse_columns",
    "sharpness": "inverse_temperature",
    "spread": "residuals",
}

_MOST_BYTES = 400_000_000
_DAMAGE = (
    *(ValueError, TypeError, LookupError, AttributeError, EOFError, OSError, MemoryError),
    *(RuntimeError, zipfile.BadZipFile, zlib.error),
)


@cache
def load_starter() -> InjuryModel:
    with _starter_file() as file:
        return _read(file)


@cache
def starter_card() -> ModelCard:
    """Without loading the model, which a study that has its own never needs."""
    with _starter_file() as file, np.load(file) as arrays:
        return _rebuild(ModelCard, json.loads(arrays["outline"].tobytes())["model"]["card"], arrays)


def _starter_file() -> IO[bytes]:
    try:
        return files("models").joinpath(STARTER_FILE).open("rb")
    except OSError as error:
        raise MineRiskError(
            "The starter injury model is missing. Install MineRisk again."
        ) from error


def to_bytes(model: InjuryModel) -> bytes:
    arrays: dict[str, Any] = {}
    outline = {"format": FORMAT, "model": _outline(model, arrays)}
    arrays["outline"] = np.frombuffer(json.dumps(outline).encode(), np.uint8)
    buffer = io.BytesIO()
    # As `np.savez_compressed`, in a quarter of the time for a tenth more bytes.
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, array in arrays.items():
            with archive.open(f"{name}.npy", "w") as file:
                np.save(file, array, allow_pickle=False)
    return buffer.getvalue()


def from_bytes(data: bytes) -> InjuryModel:
    return _read(io.BytesIO(data))


def _read(file: IO[bytes]) -> InjuryModel:
    """Arrays that were stored in half precision stay so, which halves the model's memory."""
    try:
        with np.load(file, allow_pickle=False) as arrays:
            _require(sum(part.file_size for part in arrays.zip.infolist()) <= _MOST_BYTES)
            outline = _upgrade(json.loads(arrays["outline"].tobytes()))
            if outline["format"] != FORMAT:
                raise MineRiskError(
                    "This injury model was made by another release of MineRisk. Retrain it."
                )
            model = _rebuild(InjuryModel, outline["model"], arrays)
        _check(model)
    except _DAMAGE as error:
        raise MineRiskError("The injury model is damaged. Retrain it.") from error
    return model


def _upgrade(outline: dict[str, Any]) -> dict[str, Any]:
    """Format 1's convolutional network and its table of stated outcomes are left unread."""
    if outline["format"] == 1:
        outline["model"]["reader"]["layout"] = _FORMAT_1_LAYOUT
        outline = {"format": 2, "model": _renamed(outline["model"])}
    return outline


def _renamed(part: Any) -> Any:
    if isinstance(part, dict):
        return {_FORMAT_1_NAMES.get(name, name): _renamed(item) for name, item in part.items()}
    return list(map(_renamed, part)) if isinstance(part, list) else part


def _outline(part: Any, arrays: dict[str, Any]) -> Any:
    """The part as JSON, with each array moved to `arrays` and replaced by its name there."""
    if is_dataclass(part):
        return {name: _outline(getattr(part, name), arrays) for name in _stored(part)}
    if isinstance(part, tuple):
        return [_outline(item, arrays) for item in part]
    if isinstance(part, np.ndarray):
        name = str(len(arrays))
        halves = part.dtype == np.float32 and np.array_equal(part, part.astype(np.float16))
        arrays[name] = part.astype(np.float16) if halves else part
        return name
    return part


def _rebuild(kind: Any, outline: Any, arrays: Any) -> Any:
    """The inverse of `_outline`. The types come from our annotations, never from the file."""
    if isinstance(kind, UnionType):
        return None if outline is None else _rebuild(get_args(kind)[0], outline, arrays)
    if kind in (str, int, float):
        _require(type(outline) is kind and outline == outline)
        return outline
    if kind is np.ndarray:
        array = arrays[outline]
        _require(array.dtype.kind in "fiu" and np.isfinite(array).all())
        return array
    if get_origin(kind) is tuple:
        item_kind = get_args(kind)[0]
        return tuple(_rebuild(item_kind, item, arrays) for item in outline)
    hints = get_type_hints(kind)
    return kind(**{name: _rebuild(hints[name], outline[name], arrays) for name in _stored(kind)})


def _stored(kind: Any) -> list[str]:
    return [field.name for field in fields(kind) if field.default is MISSING]


def _check(model: InjuryModel) -> None:
    """Check what a trial prediction would not touch, then make one to check the shapes."""
    terms = len(model.extractor.vocabulary.terms)
    _require(len(model.extractor.vocabulary.idf) == terms and model.seen.dtype == np.uint64)
    _require(
        all(len(classifier.term_weights) == terms for classifier in model.extractor.classifiers)
    )
    _check_forest(model.outcome_model.forest)
    trial = model.predict_batch(
        ["He slipped on the stairs and hurt his knee."], FieldValues.of({}, 1)
    )
    _require(np.isclose(trial.probabilities.sum(), 1) and trial.days.shape == (1, 3))
    by_field = model.extractor.by_field(trial.suggestions)
    _require(all(chances.shape[1] == len(classifier.codes) for classifier, chances in by_field))


def _check_forest(forest: ExtraTrees) -> None:
    nodes, width = len(forest.features), len(forest.dense_columns) + len(forest.sparse_columns)
    links = np.concatenate([forest.roots, forest.children.ravel()])
    _require(forest.children.shape == (nodes, 2) and forest.thresholds.shape == (nodes,))
    _require(((-len(forest.leaves) <= links) & (links < nodes)).all())
    _require(((forest.features >= 0) & (forest.features < width)).all())
    # Every step must lead onwards, or a walk down the tree would never end.
    _require(((forest.children < 0) | (forest.children > np.arange(nodes)[:, None])).all())


def _require(condition: Any) -> None:
    if not condition:
        raise ValueError("a check of the model failed")
