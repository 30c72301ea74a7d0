"""Builds the starter model: words and body parts from many narratives, outcomes from incidents."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from core.injury.model.cases import Cases, InputLayout
from core.injury.model.features import FeatureExtractor
from core.injury.model.field_classifier import TEMPERATURE, train_classifier
from core.injury.model.fitting import fit_model
from core.injury.model.network import Layer, Network
from core.injury.model.predictor import InjuryModel
from core.injury.register.fields import FIELDS
from core.injury.text.hindi.translator import STANDARD
from core.injury.text.tokens import NEGATED, words_of
from core.injury.text.vocabulary import Vocabulary, count_terms
from core.injury.text.word_vectors import train_word2vec
from core.progress import SILENT, Progress

DIMENSIONS = 100
LEAST_NARRATIVES_FOR_WORD = 4
LEAST_NARRATIVES_FOR_PAIR = 10
BODY_PARTS = tuple(FIELDS["body_part"].labels)
_CAPITALISED_YET_NO_NAMES = """ee er dr mri ppe msha cpr ems emt cwp sts rtw rx fx lta lti acl ct
    atrs lhd i x xray occupational pneumoconiosis threshold syndrome urgent compensation"""


def learn_language(
    narratives: Sequence[str], taught: Sequence[str], body_parts: np.ndarray, seed: int = 0
) -> FeatureExtractor:
    """The vocabulary and word vectors of `narratives`, and a classifier for the body part.

    `body_parts` is (taught, codes): the probabilities to learn for each of the texts `taught`.
    """
    tokenised = tokenise(narratives)
    ordinary = ordinary_words(narratives)
    counts = {
        term: count
        for term, count in count_terms(tokenised).most_common()
        if count >= (LEAST_NARRATIVES_FOR_PAIR if " " in term else LEAST_NARRATIVES_FOR_WORD)
        and all(w[0] == "#" or w.removeprefix(NEGATED) in ordinary for w in term.split())
    }
    with threadpool_limits(1, "blas"):
        vectors = _word_vectors(tokenised, list(counts), seed)
        vocabulary = Vocabulary.of(counts, len(tokenised), vectors)
        bag = vocabulary.bag(tokenise(taught))
        classifier = train_classifier(
            "body_part", BODY_PARTS, bag, body_parts, vocabulary, seed, epochs=7
        )
    # Taught by probabilities, it is not too sure, and needs none of the usual softening.
    hidden, last = classifier.network.layers
    network = Network((hidden, Layer(last.weights * TEMPERATURE, last.bias * TEMPERATURE)))
    classifier = replace(classifier, rows=len(narratives), network=network)
    return FeatureExtractor(vocabulary, (classifier,), (), InputLayout.current())


def tokenise(texts: Iterable[str]) -> list[list[str]]:
    """The words that the app's models would get."""
    return [words_of(STANDARD.read(text).english) for text in texts]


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


def _word_vectors(tokenised: list[list[str]], terms: list[str], seed: int) -> np.ndarray:
    """Skip-gram vectors, centred and turned so that their first axes carry the most."""
    settings: dict[str, Any] = {"sg": 1, "window": 8, "sample": 1e-4, "epochs": 10, "min_count": 3}
    learned = train_word2vec(tokenised, seed, vector_size=DIMENSIONS, **settings)
    is_word = np.array([term in learned for term in terms])
    words = learned[[term for term in terms if term in learned]]
    words -= words.mean(axis=0)
    vectors = np.zeros((len(terms), DIMENSIONS), np.float32)
    vectors[is_word] = words @ np.linalg.svd(words.T @ words).Vh.T
    return vectors
