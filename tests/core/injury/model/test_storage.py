import io
import json
import subprocess
import sys
from importlib.resources import files

import numpy as np
import pytest

from core.errors import MineRiskError
from core.injury.model.storage import STARTER_FILE, from_bytes
from core.injury.text.alerts import ALERT_FILE
from models.starter import ordinary_words

STARTER_BYTES = files("models").joinpath(STARTER_FILE).read_bytes()


@pytest.fixture(scope="module")
def arrays():
    return dict(np.load(io.BytesIO(STARTER_BYTES)))


def saved(arrays):
    buffer = io.BytesIO()
    np.savez(buffer, **arrays)
    return buffer.getvalue()


def outline_of(arrays):
    return json.loads(arrays["outline"].tobytes())


def test_the_starter_is_small_and_carries_its_scores_and_fingerprints(starter):
    assert len(STARTER_BYTES) + len(files("models").joinpath(ALERT_FILE).read_bytes()) < 15_000_000
    scores = starter.card.scores
    assert scores.on_the_day.accuracy > scores.on_the_day.baseline_accuracy
    assert scores.on_the_day.rows < scores.narrative.rows == starter.card.incidents
    assert 0.99 * starter.card.incidents < len(starter.seen) <= starter.card.incidents


def test_the_starter_holds_no_sentence_and_no_common_name(starter):
    terms = starter.extractor.vocabulary.terms
    assert max(len(term.split()) for term in terms) == 2
    names = "john james michael david robert jeff matt mary smith johnson williams jones lee miller"
    assert {word for term in terms for word in term.split()}.isdisjoint(names.split())


def test_names_are_not_ordinary_words():
    narratives = ["The foreman sent Smith for a bolt.", "Dr. Baker saw the bolt.", "smith hit it"]
    words = ordinary_words([*narratives, "ASKED JONES", "The baker left."] * 3)
    assert {"foreman", "bolt"} <= words
    assert words.isdisjoint({"smith", "jones"})


@pytest.mark.parametrize(
    "data", [b"", b"not a model", STARTER_BYTES[:100_000]], ids=["empty", "text", "cut short"]
)
def test_other_bytes_are_refused(data):
    with pytest.raises(MineRiskError, match="damaged"):
        from_bytes(data)


@pytest.mark.parametrize(
    ("path", "damage"),
    [
        (("weights",), lambda weights: weights[:-1]),
        (("weights",), lambda weights: weights * np.nan),
        (("weights",), lambda weights: np.array([{}], dtype=object)),
        (("forest", "children"), np.zeros_like),
        (("forest", "features"), lambda features: features + 10_000),
    ],
    ids=["wrong shape", "not a number", "pickled", "a tree that loops", "no such column"],
)
def test_a_damaged_array_is_refused(arrays, path, damage):
    name = outline_of(arrays)["model"]["outcome_model"]
    for step in path:
        name = name[step]
    with pytest.raises(MineRiskError, match="damaged"):
        from_bytes(saved(arrays | {name: damage(arrays[name])}))


def test_another_format_is_refused_by_name(arrays):
    outline = json.dumps(outline_of(arrays) | {"format": 99}).encode()
    with pytest.raises(MineRiskError, match="another release"):
        from_bytes(saved(arrays | {"outline": np.frombuffer(outline, np.uint8)}))


WITH_NEW_FIELDS = """
from core.injury.register.fields import FIELDS, Field
old = dict(FIELDS)
FIELDS.clear()
FIELDS.update(seam=Field("seam", "Seam", "SEAM"), age=Field("age", "Age", "AGE", "years"))
FIELDS.update(reversed(old.items()))

from core.injury.model.storage import from_bytes, load_starter, to_bytes
model = from_bytes(to_bytes(load_starter()))
print(model.predict({narrative!r}, {fields!r} | dict(seam="7", age=40)).probabilities)
"""


def test_new_and_reordered_fields_change_no_stored_model(starter):
    narrative = "He slipped on the stairs and hurt his knee."
    fields = {"subunit": "30", "accident_time": 200, "job_experience": 2, "total_experience": 20}
    script = WITH_NEW_FIELDS.format(narrative=narrative, fields=fields)
    printed = subprocess.check_output([sys.executable, "-c", script], text=True)
    assert printed.strip() == str(starter.predict(narrative, fields).probabilities)
