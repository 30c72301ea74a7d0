"""How right the injury models are: `python -m benchmarks.injury_quality --data DIR`.

Ours and the paper's are cross-validated on the same five folds of msha/accidents.csv.
"""

import argparse
from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn.metrics import roc_auc_score

from core.injury.model.cases import Cases, select_cases
from core.injury.model.evaluation import DaysScore, views_of
from core.injury.model.features import FeatureExtractor
from core.injury.model.storage import load_starter
from core.injury.predict_file import predict_incidents
from core.injury.register.fields import FIELDS, Severity, severity
from core.injury.register.frames import read_frame
from core.injury.replication.experiments import run_paper
from core.injury.replication.result_tables import outcome_scores
from core.injury.replication.split import Split
from core.injury.text.cues import mentions_aftermath
from core.injury.text.tokens import fingerprints
from models.corpus import read_msha
from models.starter import train_starter

FOLDS = 5
ALONE = "MineRisk, narrative alone"
VIEWS = (ALONE, "MineRisk, with the paper's fields", "MineRisk, with those and the mine")
BANDS = (0, 0.02, 0.1, 0.3, 0.5, 0.7, 0.9, 1)

Answers = dict[str, np.ndarray]


def cross_validate(cases: Cases, with_paper: bool) -> tuple[Answers, Answers]:
    """For each case, from models that did not see it: outcome probabilities, and the rest."""
    # These two learned nothing from accidents.csv, so every fold may share them.
    starter = load_starter().extractor
    language = FeatureExtractor(starter.vocabulary, starter.classifiers[:1], (), starter.layout)
    folds = cases.folds(FOLDS, seed=1)
    outcomes, extras = defaultdict(list), defaultdict(list)
    for fold in range(FOLDS):
        train, test = cases[np.flatnonzero(folds != fold)], cases[np.flatnonzero(folds == fold)]
        shares = np.bincount(train.classes, minlength=len(cases.outcomes)) / len(train)
        outcomes["Always the commonest"].append(np.tile(shares, (len(test), 1)))
        paper = Split.of(train, test, seed=0).outcomes() if with_paper else {}
        for (source, name), answer in paper.items():
            outcomes[f"Paper: {name.lower()}, {source.lower()}"].append(answer)
        model = train_starter(train, language)
        for view, fields in zip(VIEWS, views_of(test.fields), strict=True):
            forecast = model.predict_batch(test.narratives, fields)
            outcomes[view].append(forecast.probabilities)
            extras[view].append(forecast.days)
            if view == ALONE:
                extras["chances"].append(forecast.chances)
                for classifier, chances in model.extractor.by_field(forecast.suggestions):
                    extras[classifier.field].append(chances)
    order = np.argsort(np.argsort(folds, kind="stable"))

    def in_order(parts: dict[str, list[np.ndarray]]) -> Answers:
        return {name: np.concatenate(answers)[order] for name, answers in parts.items()}

    return in_order(outcomes), in_order(extras)


def show_outcomes(cases: Cases, outcomes: Answers) -> None:
    subsets = {
        "All": np.ones(len(cases), bool),
        "Sealed third": is_sealed(cases.fingerprints),
        "No aftermath": ~np.array([mentions_aftermath(text) for text in cases.narratives]),
    }
    rows = []
    for name, answer in outcomes.items():
        scores = [outcome_scores(answer[kept], cases.classes[kept]) for kept in subsets.values()]
        rows.append([name, *(f"{accuracy:.1%} / {loss:.3f}" for accuracy, _, loss in scores)])
    header = [f"{name} ({kept.sum():,})" for name, kept in subsets.items()]
    show("Outcome: accuracy / log loss", ["Model", *header], rows)


def is_sealed(hashes: np.ndarray) -> np.ndarray:
    """The third of the cases that is never scored while features and settings are chosen."""
    return hashes % 3 == 0


def show_calibration(cases: Cases, outcomes: Answers, extras: Answers) -> None:
    levels = np.array([severity(code) for code in cases.outcomes])[cases.classes]
    # Those that were misread as "nobody hurt" have no chances.
    unfit, lost, severe = np.nan_to_num(extras["chances"]).T
    chances = {
        "Each outcome": (
            outcomes[ALONE].ravel(),
            np.eye(len(cases.outcomes))[cases.classes].ravel(),
        ),
        "Unfit for the usual job": (unfit, levels >= Severity.RESTRICTED),
        "Lost time": (lost, levels >= Severity.TIME_LOST),
        "Death or permanent disability": (severe, levels >= Severity.PERMANENT),
    }
    rows = []
    for low, high in pairwise(BANDS):
        cells = []
        for said, happened in chances.values():
            band = (said > low) & (said <= high)
            told = band.any() and f"{said[band].mean():.1%} / {happened[band].mean():.1%}"
            cells.append(f"{told} ({band.sum():,})" if told else "")
        rows.append([f"{low:.0%} to {high:.0%}", *cells])
    rows.append(["Area under ROC", *(f"{roc_auc_score(h, s):.2f}" for s, h in chances.values())])
    show("Calibration, narrative alone: said / happened (count)", ["Chance", *chances], rows)


def show_days(cases: Cases, extras: Answers) -> None:
    rows = []
    for view in VIEWS[:2]:
        for name, kept in (("All", True), ("Sealed third", is_sealed(cases.fingerprints))):
            absent = np.isfinite(cases.final_days) & np.isfinite(extras[view][:, 1]) & kept
            if score := DaysScore.of(extras[view][absent], cases.days[absent]):
                errors = f"{score.mae:.1f}", f"{score.baseline_mae:.1f}"
                rows.append([view, f"{name} ({score.rows:,})", f"{score.coverage:.1%}", *errors])
    header = ["Model", "Cases", "Inside the 80% range", "MAE", "MAE of always the median"]
    show("Days away, in closed cases that lost time", header, rows)


def show_suggestions(cases: Cases, extras: Answers) -> None:
    rows = []
    for classifier in load_starter().extractor.classifiers:
        real, chances = cases.fields.column(classifier.field), extras[classifier.field]
        hits = np.array(classifier.codes)[np.argsort(-chances, axis=1)[:, :3]] == real[:, None]
        coded = real != ""
        shares = (
            hits[coded, 0].mean(),
            hits[coded & is_sealed(cases.fingerprints), 0].mean(),
            hits[coded].any(axis=1).mean(),
            chances[coded].max(axis=1).mean(),
            pd.Series(real[coded]).value_counts(normalize=True).max(),
        )
        rows.append([FIELDS[classifier.field].label, *(f"{share:.1%}" for share in shares)])
    header = ["Right", "Sealed third", "Among three", "Mean chance given", "Always the commonest"]
    show("Suggestions", ["Field", *header], rows)


def show_body_part(data: Path) -> None:
    """A larger test than the sealed third: the test split of narratives.csv.gz."""
    test = read_msha(data)[1].query("split == 'test'")
    real = test["INJ_BODY_PART_CD"]
    answers = predict_incidents(load_starter(), pd.DataFrame({"narrative": test["text"]}))
    answered = answers["body_part_code"].notna()
    shares = (answers["body_part_code"] == real)[answered], real == real.mode()[0], answered
    header = ["Right, of those answered", "Always the commonest", "Answered"]
    show(f"Body part of {len(test):,} narratives", header, [[f"{s.mean():.1%}" for s in shares]])


def show_answered(incidents: pd.DataFrame) -> None:
    answered = predict_incidents(load_starter(), incidents)["reason"].isna()
    sealed = answered[is_sealed(fingerprints(incidents["narrative"].fillna("")))]
    row = [f"{rows.mean():.1%} of {len(rows):,}" for rows in (answered, sealed)]
    show("Narratives answered", ["All", "Sealed third"], [row])


def show_paper(incidents: pd.DataFrame) -> None:
    for table in run_paper(incidents).tables.values():
        frame = table.frame.round(3).astype(object).fillna("")
        show(f"{table.title}. {table.note}", frame.columns, frame.to_numpy())


def show(title: str, header: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    print(f"\n{title}\n")
    for row in (header, ["---"] * len(header), *rows):
        print("| " + " | ".join(map(str, row)) + " |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="the folder that holds msha/")
    parser.add_argument("--no-paper", action="store_true", help="leave out the paper's models")
    options = parser.parse_args()
    folder = options.data / "msha"
    incidents = read_frame(folder / "accidents.csv")
    cases, _ = select_cases(incidents)
    outcomes, extras = cross_validate(cases, not options.no_paper)
    show_outcomes(cases, outcomes)
    show_calibration(cases, outcomes, extras)
    show_days(cases, extras)
    show_suggestions(cases, extras)
    show_body_part(folder.parent)
    show_answered(incidents)
    if not options.no_paper:
        show_paper(incidents)


if __name__ == "__main__":
    main()
