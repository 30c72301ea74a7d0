"""Builds the starter model: words and body parts from many narratives, outcomes from incidents."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import replace

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from core.injury.model.cases import Cases, InputLayout
from core.injury.model.features import FeatureExtractor
from core.injury.model.field_classifier import code_positions, train_classifier
from core.injury.model.fitting import fit_model
from core.injury.model.predictor import InjuryModel
from core.injury.model.scanner import train_scanner
from core.injury.register.fields import FIELDS
from core.injury.text.tokens import NEGATED, letters_of, words_of
from core.injury.text.vocabulary import Vocabulary, count_terms
from core.injury.text.word_vectors import train_word2vec
from core.progress import SILENT, Progress

DIMENSIONS = 100
LEAST_NARRATIVES_FOR_WORD = 4
LEAST_NARRATIVES_FOR_PAIR = 10
_OPENING_WORDS = 12
_CAPITALISED_YET_NO_NAMES = """ee er dr mri ppe msha cpr ems emt cwp sts rtw rx fx lta lti acl ct
    atrs lhd i x xray occupational pneumoconiosis threshold syndrome urgent compensation"""


def learn_language(
    narratives: pd.DataFrame, incidents: pd.DataFrame, seed: int = 0, progress: Progress = SILENT
) -> FeatureExtractor:
    """The vocabulary, word vectors and body part classifier, from `narratives` alone.

    Narratives that open like one of `incidents` are left out, so that those remain a fair test.
    """
    openings = narratives["narrative"].fillna("").map(_opening)
    corpus = narratives[~openings.isin(set(incidents["narrative"].fillna("").map(_opening)))]
    corpus = corpus.dropna(subset="narrative").drop_duplicates("narrative")
    tokenised = [words_of(narrative) for narrative in corpus["narrative"]]
    ordinary = ordinary_words(corpus["narrative"])
    counts = {
        term: count
        for term, count in count_terms(tokenised).most_common()
        if count >= (LEAST_NARRATIVES_FOR_PAIR if " " in term else LEAST_NARRATIVES_FOR_WORD)
        and all(w[0] == "#" or w.removeprefix(NEGATED) in ordinary for w in term.split())
    }
    with threadpool_limits(1, "blas"):
        vectors = _word_vectors(
            tokenised, list(counts), seed, progress.part(0, 0.6, "Learning words")
        )
        vocabulary = Vocabulary.of(counts, len(tokenised), vectors)
        positions = code_positions(FIELDS["body_part"].labels, corpus["body_part"].to_numpy())
        coded = np.flatnonzero(positions >= 0)
        bag = vocabulary.bag(tokenised)[coded]
        step = progress.part(0.6, 1, "Learning body parts")
        classifier = train_classifier(
            "body_part",
            tuple(FIELDS["body_part"].labels),
            bag,
            positions[coded],
            vocabulary,
            seed,
            step.part(0, 0.3),
        )
        told = [tokenised[row] for row in coded]
        scanner = train_scanner(
            told, positions[coded], len(classifier.codes), vocabulary, seed, step.part(0.3, 1)
        )
    return FeatureExtractor(
        vocabulary, (replace(classifier, scanner=scanner),), (), InputLayout.current()
    )


def train_starter(
    cases: Cases, language: FeatureExtractor, seed: int = 0, progress: Progress = SILENT
) -> InjuryModel:
    """Adds no word from the cases, so no name can enter with them."""
    with threadpool_limits(1, "blas"):
        return fit_model(cases, language, None, seed, progress)[0]


def ordinary_words(narratives: Iterable[str]) -> set[str]:
    """The words that are no names: inside a sentence, they are mostly written in lower case."""
    lower: Counter[str] = Counter()
    capitalised: Counter[str] = Counter()
    for narrative in narratives:
        if re.search("[A-Z]", narrative):
            lower.update(set(re.findall(r"\b[a-z]+\b", narrative)))
        inside = re.findall(r"(?:[a-z,] |\b(?:Mrs?|Ms|Dr)\. ?)(?=([A-Z][a-z]+))", narrative)
        capitalised.update({word.lower() for word in inside})
    written = {word for word, count in lower.items() if count >= 2 * max(1, capitalised[word])}
    return written | set(_CAPITALISED_YET_NO_NAMES.split())


def _opening(narrative: str) -> str:
    return " ".join(letters_of(narrative)[:_OPENING_WORDS])


def _word_vectors(
    tokenised: list[list[str]], terms: list[str], seed: int, progress: Progress
) -> np.ndarray:
    """Skip-gram vectors, centred and turned so that their first axes carry the most."""
    settings = {"sg": 1, "window": 8, "sample": 1e-4, "epochs": 10, "min_count": 3}
    learned = train_word2vec(tokenised, seed, progress, vector_size=DIMENSIONS, **settings)
    is_word = np.array([term in learned for term in terms])
    words = learned[[term for term in terms if term in learned]]
    words -= words.mean(axis=0)
    vectors = np.zeros((len(terms), DIMENSIONS), np.float32)
    vectors[is_word] = words @ np.linalg.svd(words.T @ words).Vh.T
    return vectors
