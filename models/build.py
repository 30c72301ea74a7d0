"""Rebuilds the alert model and the starter, teacher included: `python -m models.build DATA`."""

import argparse
from dataclasses import asdict
from pathlib import Path

import numpy as np
import pandas as pd

from core.files import replacing
from core.injury.model.cases import select_cases
from core.injury.model.network import softmax
from core.injury.model.storage import STARTER_FILE, to_bytes
from core.injury.register.frames import read_frame
from core.injury.text.alerts import ALERT_FILE
from models import corpus, student, transfer
from models.starter import BODY_PARTS, learn_language, train_starter
from models.teacher import Teacher, train_teacher

SEED = 0
FOLDER = Path(__file__).parent


def build_alerts(data: Path, teacher: Teacher, texts: pd.DataFrame, logits: np.ndarray) -> None:
    words = student.choose_words(texts["text"].tolist(), teacher.whole_words())
    model = student.distil(texts, logits, words, teacher.embeddings, SEED)
    accidents, narratives, _ = (rows[rows["split"] == "tune"] for rows in corpus.read_msha(data))
    injuries = accidents[accidents["DEGREE_INJURY_CD"].isin(corpus.ORDINARY_OUTCOMES)]
    model = student.with_thresholds(model, [*injuries["text"], *narratives["text"]])
    with replacing(FOLDER / ALERT_FILE) as scratch, scratch.open("wb") as file:
        np.savez_compressed(file, allow_pickle=False, **asdict(model))


def build_starter(data: Path, texts: pd.DataFrame, logits: np.ndarray) -> None:
    """The body part is learned from the teacher's probabilities, and from MSHA's own codes."""
    narratives = corpus.read_msha(data)[1].query("split == 'train'")["text"].tolist()
    taught = texts["source"].isin(["narratives", "sentences"]).to_numpy()
    chances = softmax(logits[taught, -len(BODY_PARTS) :])
    coded = texts["body_part"][taught].to_numpy(object)[:, None] == np.array(BODY_PARTS, object)
    chances = np.where(coded.any(axis=1, keepdims=True), 0.7 * chances + 0.3 * coded, chances)
    language = learn_language(narratives, texts["text"][taught].tolist(), chances.astype("f"), SEED)
    cases, _ = select_cases(read_frame(data / "msha" / "accidents.csv"))
    model = train_starter(cases, language, SEED)
    with replacing(FOLDER / STARTER_FILE) as scratch:
        scratch.write_bytes(to_bytes(model))
    print(model.card)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds msha/ and osha/")
    parser.add_argument(
        "--work",
        type=Path,
        default=Path("build/teacher"),
        help="keeps the teacher and its labels, so that a second build goes on from them",
    )
    arguments = parser.parse_args()
    data, work = arguments.data, arguments.work
    work.mkdir(parents=True, exist_ok=True)
    known = corpus.training_texts(data, SEED)
    teacher = train_teacher(known, BODY_PARTS, SEED, work / "teacher.pt")
    texts = pd.concat(
        [
            known,
            transfer.real_sentences(known, SEED),
            transfer.made_up(known, teacher.whole_words(), SEED),
        ],
        ignore_index=True,
    )
    texts = transfer.corrected(texts)
    logits = teacher.cached_logits(texts["text"].tolist(), work / "labels.pt")
    build_alerts(data, teacher, texts, logits)
    build_starter(data, texts, logits)


if __name__ == "__main__":
    main()
