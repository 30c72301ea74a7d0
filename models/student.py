"""Distils the teacher into the alert model, a network over pooled words that NumPy can run."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
import torch
from torch import nn
from torch.nn import functional

from core.injury.text.alerts import FILLERS, LONG, PAIR_GAPS, VECTOR_STEPS, AlertModel, pair_buckets
from core.injury.text.tokens import NEGATED
from models.corpus import GRAVE_KINDS, HAZARDS, READINGS
from models.starter import ordinary_words, tokenise

_LEAST_TEXTS_FOR_WORD = 5
_PRETRAINED_DIMENSIONS = 128
_WORD_DIMENSIONS, _PAIR_DIMENSIONS, _HIDDEN = 96, 16, 128
_BUCKETS = 2**17
_STEM = 6
_EPOCHS, _BATCH = 5, 256
_RATES = (3e-3, 1e-2)
_TEMPERATURE = 2
_SURE = 4.0
"""The least log odds that a label of our own counts as, whatever the teacher says."""
_NUMBERS = {"#one": "2", "#tens": "25", "#hundreds": "200"}
_SIZES = [len(READINGS), len(HAZARDS), len(GRAVE_KINDS)]

ALERTED_SHARE = 0.09
"""Of operators' injury reports. Studies of serious injuries put the real share near a fifth."""
UNHURT_SHARE = 0.001
GRAVE_LOG_ODDS = -0.4


def choose_words(texts: Sequence[str], english: Sequence[str]) -> list[str]:
    """The common words of `texts` that are no names, and all of `english`; the commonest first."""
    counts = Counter(word for words in tokenise(texts) for word in set(words))
    ordinary = ordinary_words(texts) | set(english)
    common = {
        word
        for word, count in counts.items()
        if count >= _LEAST_TEXTS_FOR_WORD
        and (word[0] == "#" or word.removeprefix(NEGATED) in ordinary)
    }
    return sorted((common | set(english)) - FILLERS, key=lambda word: (-counts[word], word))


class Student(nn.Module):
    """A word's vector is the sum of three: from the teacher's, from its stem, and its own.

    So a word that training never meets still counts like those that the teacher finds similar.
    """

    pretrained: torch.Tensor
    stems: torch.Tensor

    def __init__(self, words: list[str], embeddings: np.ndarray) -> None:
        super().__init__()
        centred = embeddings - embeddings.mean(axis=0)
        axes = centred @ np.linalg.svd(centred.T @ centred).Vh[:_PRETRAINED_DIMENSIONS].T
        axes /= np.sqrt(axes.std(axis=0))
        self.pretrained = torch.tensor(np.pad(axes / axes.std(), ((1, 0), (0, 0))))
        stems = [word[: _STEM + len(NEGATED) * word.startswith(NEGATED)] for word in words]
        self.stems = torch.tensor([0, *np.unique(stems, return_inverse=True)[1] + 1])
        self.projection = nn.Linear(_PRETRAINED_DIMENSIONS, _WORD_DIMENSIONS, bias=False)
        self.own, self.stem = (_zeros(len(words) + 1, _WORD_DIMENSIONS) for _ in range(2))
        self.pairs = _zeros(_BUCKETS, _PAIR_DIMENSIONS)
        self.context = nn.Linear(
            2 * len(PAIR_GAPS) * _PAIR_DIMENSIONS, _WORD_DIMENSIONS, bias=False
        )
        self.hidden = nn.Linear(2 * _WORD_DIMENSIONS, _HIDDEN)
        self.output = nn.Linear(_HIDDEN, sum(_SIZES))

    def vectors(self, rows: torch.Tensor) -> torch.Tensor:
        return self.projection(self.pretrained[rows]) + self.own(rows) + self.stem(self.stems[rows])

    def forward(self, padded: np.ndarray) -> torch.Tensor:
        """As `AlertModel.scores`, for rows of words (texts, words) that end in zeros."""
        rows = torch.tensor(padded)
        pairs = self.pairs(torch.tensor(pair_buckets(padded, _BUCKETS))).flatten(2)
        words = self.vectors(rows) + self.context(pairs)
        lengths = (rows > 0).sum(dim=1, keepdim=True).clamp(min=1)
        scales = torch.maximum(lengths.sqrt(), lengths / LONG**0.5)
        pooled = torch.cat([words.amax(dim=1), words.sum(dim=1) / scales], dim=1)
        return self.output(self.hidden(pooled).relu())

    @torch.no_grad()
    def export(self, words: list[str]) -> AlertModel:
        """High potential is the mean of the teacher's two views of it: that reading and `died`."""
        outputs = np.delete(np.eye(sum(_SIZES), dtype=np.float32), READINGS.index("died"), axis=1)
        outputs[[READINGS.index("high_potential"), READINGS.index("died")], 1] = 0.5

        def rounded(vectors: torch.Tensor) -> np.ndarray:
            steps = (vectors * VECTOR_STEPS).round().numpy()
            return steps.astype(np.min_scalar_type(-1 - int(np.abs(steps).max())))

        return AlertModel(
            np.array(words, bytes),
            rounded(self.vectors(torch.arange(len(words) + 1))),
            rounded(self.pairs.weight),
            self.context.weight.T.numpy(),
            self.hidden.weight.T.numpy(),
            self.hidden.bias.detach().numpy(),
            self.output.weight.T.numpy() @ outputs,
            self.output.bias.detach().numpy() @ outputs,
            np.array([name if name != "other" else "" for name in HAZARDS]),
            np.array(GRAVE_KINDS),
        )


def distil(
    texts: pd.DataFrame,
    logits: np.ndarray,
    words: list[str],
    embed: Callable[[list[str]], np.ndarray],
    seed: int,
) -> AlertModel:
    """Fit to the teacher's `logits` of `texts`. `embed` gives the teacher's vectors of words."""
    torch.manual_seed(seed)
    rng = np.random.default_rng(seed)
    student = Student(words, embed([_NUMBERS.get(w, w).replace("_", " ") for w in words]))
    # The model-written narratives are few and varied, and would drown among the rest.
    shown = np.repeat(np.arange(len(texts)), np.where(texts["source"] == "written", 2, 1))
    texts, logits = texts.iloc[shown], logits[shown]
    rows = list(map(student.export(words).rows_of, tokenise(texts["text"])))
    lengths, targets = np.array(list(map(len, rows))), _targets(texts, logits)
    tables = [part.weight for part in (student.own, student.stem, student.pairs)]
    layers = nn.ModuleList([student.projection, student.context, student.hidden, student.output])
    optimisers = [torch.optim.AdamW(layers.parameters()), torch.optim.SparseAdam(tables, eps=1e-5)]
    count = len(rows) // _BATCH
    for epoch in range(_EPOCHS):
        # Texts of like length go together, which saves padding.
        batches = np.array_split(np.argsort(lengths + 8 * rng.random(len(rows))), count)
        for step, batch in enumerate(rng.permutation(count), epoch * count):
            chosen = batches[batch]
            padded = np.zeros((len(chosen), lengths[chosen].max() + max(PAIR_GAPS)), np.int64)
            for line, row in zip(padded, chosen, strict=True):
                line[: lengths[row]] = rows[row]
            _loss(student(padded), targets[chosen]).backward()
            for optimiser, rate in zip(optimisers, _RATES, strict=True):
                optimiser.param_groups[0]["lr"] = rate * (1 - step / (_EPOCHS * count))
                optimiser.step()
                optimiser.zero_grad()
    return student.export(words)


def with_thresholds(model: AlertModel, injuries: Sequence[str]) -> AlertModel:
    """Shift each reading to hold above zero, for the set shares of unseen `injuries`."""
    scores = model.scores(tokenise(injuries))
    alerted = np.where(scores.grave > GRAVE_LOG_ODDS, 100, scores.high_potential.clip(-100))
    bias = model.output_bias.copy()
    bias[0] -= GRAVE_LOG_ODDS
    bias[1] -= np.quantile(alerted, 1 - ALERTED_SHARE)
    # Whether there is an alert bears on "nobody hurt".
    scores = replace(model, output_bias=bias).scores(tokenise(injuries))
    bias[2] -= np.quantile(scores.nobody_hurt.clip(-100), 1 - UNHURT_SHARE)
    # Where there is an alert, one of the named hazards is likelier than it is in general.
    bias[3 + HAZARDS.index("other")] -= 1
    return replace(model, output_bias=bias)


def _targets(texts: pd.DataFrame, logits: np.ndarray) -> torch.Tensor:
    """The teacher's logits, overruled by the labels that are sure."""
    readings, hazards, kinds, _ = np.split(logits, np.cumsum(_SIZES), axis=1)
    own = texts[list(READINGS)].where(texts["sure"], axis=0).to_numpy(float)
    bounded = readings.clip(min=_SURE), readings.clip(max=-1.5 * _SURE)
    readings = np.select([own == 1, own == 0], bounded, readings)

    def overruled(taught: np.ndarray, labels: pd.Series, names: tuple[str, ...]) -> np.ndarray:
        known = labels.to_numpy(object)[:, None] == np.array(names, object)
        return np.where(known.any(axis=1, keepdims=True), known * 2 * _SURE, taught)

    hazards = overruled(hazards, texts["hazard"].where(texts["sure"]), HAZARDS)
    kinds = overruled(kinds, texts["kind"], GRAVE_KINDS)
    return torch.tensor(np.hstack([readings, hazards, kinds]), dtype=torch.float32)


def _loss(outputs: torch.Tensor, targets: torch.Tensor) -> torch.Tensor:
    readings, hazards, kinds = outputs.split(_SIZES, dim=1)
    taught, taught_hazards, taught_kinds = targets.split(_SIZES, dim=1)
    softened = functional.binary_cross_entropy_with_logits(
        readings / _TEMPERATURE, (taught / _TEMPERATURE).sigmoid()
    )
    of_kinds = functional.cross_entropy(kinds, taught_kinds.softmax(dim=1), reduction="none")
    return (
        len(READINGS) * _TEMPERATURE * softened
        + 0.3 * functional.cross_entropy(hazards, taught_hazards.softmax(dim=1))
        + (taught[:, 0].sigmoid() * of_kinds).mean()
    )


def _zeros(rows: int, dimensions: int) -> nn.Embedding:
    table = nn.Embedding(rows, dimensions, padding_idx=0, sparse=True)
    nn.init.zeros_(table.weight)
    return table
