"""The teacher: a small transformer, fine-tuned to read narratives. It is never shipped."""

import re
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd
import torch
from torch.nn import functional
from transformers import AutoModel, AutoTokenizer

from models.corpus import GRAVE_KINDS, HAZARDS, READINGS

PRETRAINED = "sentence-transformers/all-MiniLM-L6-v2"
_MOST_TOKENS = 112
_LEARNING_RATE = 1.5e-4
_BATCH = (3, 16)
"""Parts, and texts in each. A part's texts are alike in length, which saves padding."""

# How many texts of each source the teacher is shown in all.
_SHOWN = {
    "narratives": 36_000,
    "accidents": 2_000,
    "no injury": 600,
    "deaths": 1_400,
    "osha": 12_000,
    "written": 17_000,
}
_HAS_BFLOAT16 = torch.cpu._is_avx512_bf16_supported()


class Teacher(torch.nn.Module):
    """Its outputs are the logits of READINGS, HAZARDS, GRAVE_KINDS and the body parts."""

    def __init__(self, body_parts: int) -> None:
        super().__init__()
        self.tokenizer = AutoTokenizer.from_pretrained(PRETRAINED)
        self.encoder = AutoModel.from_pretrained(PRETRAINED, attention_probs_dropout_prob=0.0)
        # Words that training never meets then keep their places among those that it does.
        self.encoder.embeddings.requires_grad_(False)
        outputs = len(READINGS) + len(HAZARDS) + len(GRAVE_KINDS) + body_parts
        self.head = torch.nn.Linear(self.encoder.config.hidden_size, outputs)

    def tokens(self, texts: Sequence[str]) -> list[list[int]]:
        return self.tokenizer(list(texts), truncation=True, max_length=_MOST_TOKENS)["input_ids"]

    def whole_words(self) -> list[str]:
        return sorted(word for word in self.tokenizer.vocab if re.fullmatch("[a-z]+", word))

    def forward(self, tokens: list[list[int]]) -> torch.Tensor:
        return self.head(self._pooled(tokens))

    @torch.inference_mode()
    def embeddings(self, texts: Sequence[str]) -> np.ndarray:
        """(texts, dimensions)"""
        self.eval()
        tokens = self.tokens(texts)
        order = np.argsort(list(map(len, tokens)), kind="stable")
        pooled = np.empty((len(texts), self.head.in_features), np.float32)
        for rows in np.split(order, range(32, len(order), 32)):
            pooled[rows] = self._pooled([tokens[row] for row in rows]).numpy()
        return pooled

    @torch.inference_mode()
    def cached_logits(self, texts: Sequence[str], cache: Path) -> np.ndarray:
        """(texts, outputs). Only texts that are not yet in the file `cache` are read."""
        known, logits = [], torch.empty(0, self.head.out_features)
        if cache.exists():
            known, logits = torch.load(cache)
        if new := sorted(set(texts) - set(known)):
            logits = torch.cat([logits, self.head(torch.tensor(self.embeddings(new)))])
            known += new
            torch.save((known, logits), cache)
        return logits.numpy()[pd.Index(known).get_indexer(texts)]

    def _pooled(self, tokens: list[list[int]]) -> torch.Tensor:
        ids = torch.nn.utils.rnn.pad_sequence(list(map(torch.tensor, tokens)), batch_first=True)
        # Few different shapes, since the CPU's kernels are compiled anew for each.
        ids = functional.pad(ids, (0, -ids.shape[1] % 4))
        mask = ids > 0
        with torch.autocast("cpu", torch.bfloat16, enabled=_HAS_BFLOAT16):
            states = self.encoder(ids, attention_mask=mask).last_hidden_state
        return (states.float() * mask[..., None]).sum(1) / mask.sum(1, keepdim=True)


def train_teacher(
    texts: pd.DataFrame, body_parts: Sequence[str], seed: int, checkpoint: Path
) -> Teacher:
    """Fine-tune on `corpus.training_texts`, going on from `checkpoint` if it exists."""
    torch.manual_seed(seed)
    teacher = Teacher(len(body_parts))
    rates = [_LEARNING_RATE, 20 * _LEARNING_RATE]
    groups = [{"params": part.parameters()} for part in (teacher.encoder.encoder, teacher.head)]
    optimiser = torch.optim.AdamW(groups, fused=True)
    done = 0
    if checkpoint.exists():
        done, weights, moments = torch.load(checkpoint)
        teacher.load_state_dict(weights)
        optimiser.load_state_dict(moments)

    tokens = teacher.tokens(texts["text"])
    readings = torch.tensor(texts[list(READINGS)].to_numpy(np.float32))
    offsets = torch.tensor(texts["offset"].to_numpy(np.float32))[:, None] * torch.tensor(
        [name in ("high_potential", "died") for name in READINGS]
    )
    choices = {"hazard": HAZARDS, "kind": GRAVE_KINDS, "body_part": body_parts}
    classes = [torch.tensor(pd.Index(of).get_indexer(texts[name])) for name, of in choices.items()]

    def loss(rows: np.ndarray) -> torch.Tensor:
        logits = teacher([tokens[row] for row in rows])
        reading, *chosen = logits.split([len(READINGS), *map(len, choices.values())], 1)
        known = ~readings[rows].isnan()
        total = functional.binary_cross_entropy_with_logits(
            (reading + offsets[rows])[known], readings[rows][known], reduction="sum"
        )
        for weight, scores, real in zip((0.5, 0.5, 1), chosen, classes, strict=True):
            total += weight * functional.cross_entropy(
                scores, real[rows], ignore_index=-1, reduction="sum"
            )
        return total

    batches = _batches(texts["source"], list(map(len, tokens)), np.random.default_rng(seed))
    teacher.train()
    for step, batch in enumerate(batches[done:], done + 1):
        share = step / len(batches)
        for group, rate in zip(optimiser.param_groups, rates, strict=True):
            group["lr"] = rate * min(share / 0.05, (1 - share) / 0.95)
        optimiser.zero_grad()
        for rows in batch:
            (loss(rows) / batch.size).backward()
        torch.nn.utils.clip_grad_norm_(teacher.parameters(), 2)
        optimiser.step()
        if step % 100 == 0 or step == len(batches):
            torch.save((step, teacher.state_dict(), optimiser.state_dict()), checkpoint)
            print(f"Teacher: step {step} of {len(batches)}", flush=True)
    return teacher


def _batches(sources: pd.Series, lengths: list[int], rng: np.random.Generator) -> np.ndarray:
    """(steps, *_BATCH): the rows to show."""
    shown = np.concatenate(
        [
            np.resize(rng.permutation(np.flatnonzero(sources == source)), count)
            for source, count in _SHOWN.items()
        ]
    )
    shown = rng.permutation(shown)[len(shown) % np.prod(_BATCH) :]
    parts = shown[np.argsort(np.take(lengths, shown), kind="stable")].reshape(-1, _BATCH[1])
    return rng.permutation(parts).reshape(-1, *_BATCH)
