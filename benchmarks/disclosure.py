"""How often subtracting two releases, either side of one withdrawal, gives that person's class.

python -m benchmarks.disclosure [--studies N]

The reader knows the person's mine, designation, age and experience. The five classes are equally
common, so guessing is right one time in five.
"""

import argparse
import tempfile
import uuid
from pathlib import Path

import numpy as np
import pandas as pd

from core.fieldwork.withdrawal import withdraw
from core.privacy import share_step
from core.risk.results.workforce import CLASS_NAMES, HIGH, HIGH_SHARE, RoundResults, round_results
from core.study.keys import Key
from core.study.study import Study
from core.survey.form.questionnaire import LABEL
from core.survey.form.versions import current_form, current_round
from core.survey.new_study import create_study
from core.survey.records.identity import person_of
from core.survey.records.interviews import Consent, Interview, add_interviews

SIZES = (60, 200, 360, 1000)
WITHDRAWALS = 10
"""From each study, one after another."""


def fill(study: Study, people: int, random: np.random.Generator) -> None:
    posts = ["non_executive", "supervisor", "executive"]
    interviews = [
        Interview(
            id=str(uuid.uuid4()),
            form=current_form(study).id,
            round=current_round(study),
            consent=Consent.INDIVIDUAL,
            person=person_of(study, str(number)),
            respondent_id=str(number),
            mine=str(random.choice(["North", "South", "East"])),
            answers={
                "designation": str(random.choice(posts, p=[0.7, 0.2, 0.1])),
                "age": int(random.integers(38, 60)),
                "experience": int(random.integers(20)),
                LABEL: int(random.integers(1, 6)),
            },
        )
        for number in range(people)
    ]
    add_interviews(study, interviews)


def guess(before: RoundResults, after: RoundResults, place: int) -> int:
    """The likeliest class of the person at `place`, if the figures' noise is normal."""
    earlier, later = (each.table.set_index(["By", "Group"]) for each in (before, after))
    evidence, classes = np.zeros(5), np.arange(1, 6)
    for group in before.groups:
        if not group.members[place] or group.key not in later.index:
            continue
        first, second = (tails(table.loc[group.key]) for table in (earlier, later))
        for start in set(first) & set(second):
            share = (first[start] + second[start]) / 2
            step = share_step(group.size, headline=group.members.all() and start == HIGH)
            expected = ((classes >= start) - share) / group.size
            evidence -= (first[start] - second[start] - expected) ** 2 / step**2
    return int(classes[evidence.argmax()])


def tails(row: pd.Series) -> dict[int, float]:
    """By class, the published share of those in it or above."""
    parts = row[CLASS_NAMES].to_numpy(float) / row["People"]
    found = {start: parts[start - 1 :].sum() for start in range(2, 6)} | {HIGH: row[HIGH_SHARE]}
    return {start: share for start, share in found.items() if not np.isnan(share)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--studies", type=int, default=50)
    studies, key = parser.parse_args().studies, Key.new("a benchmark")
    for people in SIZES:
        right = []
        for seed in range(studies):
            with (
                tempfile.TemporaryDirectory() as folder,
                create_study(Path(folder, "Study.minerisk"), key) as study,
            ):
                fill(study, people, np.random.default_rng(seed))
                for number in range(WITHDRAWALS):
                    before = round_results(study)
                    withdraw(study, str(number))
                    right.append(guess(before, round_results(study), 0) == before.classes[0])
        print(f"{people:5,} people: {np.mean(right):.0%} of {len(right)} guesses are right")


if __name__ == "__main__":
    main()
