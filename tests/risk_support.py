"""Quick models, and small workforces, for the tests of risk results."""

import csv
from dataclasses import replace

import numpy as np

from core.demo.respondents import simulate_interviews
from core.risk.learning.settings import ENSEMBLE
from core.risk.train import retrain
from core.survey.form.questionnaire import LABEL
from core.survey.records.interviews import Consent, add_interviews
from tests.support import interview

QUICK = replace(ENSEMBLE, swarms=2, particles=3, iterations=2, trees=8)
QUICK_OPTIONS = ("--swarms", 2, "--particles", 3, "--iterations", 2, "--trees", 8)
FACTORS = [f"f{number:02d}" for number in range(1, 37)]


def populate(study, count=150, seed=0, *, shuffled=False):
    """Interviews whose class follows f01 closely, or not at all."""
    random, people = np.random.default_rng(seed), simulate_interviews(study, count, seed)
    for person in people:
        person.answers["f01"] = level = int(random.integers(1, 6))
        guessed = shuffled or random.random() < 0.1
        person.answers[LABEL] = int(random.integers(1, 6)) if guessed else level
    add_interviews(study, people)
    return people


def trained(study, *, shuffled=False, check=True):
    people = populate(study, shuffled=shuffled)
    retrain(study, QUICK, check=check)
    return people


def consenting(people, consent=Consent.INDIVIDUAL):
    return [person for person in people if person.consent == consent]


def add_crew(study, count, risk=3, mine="", **answers):
    crew = [
        interview(study, answers={"f01": 3, LABEL: risk, **answers}, mine=mine)
        for _ in range(count)
    ]
    add_interviews(study, crew)


def write_rows(path, rows):
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, list({name: None for row in rows for name in row}))
        writer.writeheader()
        writer.writerows(rows)
    return path


def factors_of(person):
    return {name: person.answers[name] for name in FACTORS}
