"""Respondents to learn from, and the ways of dividing them that keep each person whole."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from core.i18n import Message
from core.risk.forest import CLASSES, LEVELS
from core.risk.learning.settings import MIN_RESPONDENTS, BadInput, TooLittleData


def checked_answers(answers: np.ndarray) -> np.ndarray:
    """A table of floats from 1 to 5, with NaN for a missing answer."""
    answers = np.asarray(answers, float)
    if answers.ndim != 2:
        raise BadInput("The answers must be a table with a row for each respondent.")
    odd = answers[~(np.isin(answers, range(1, LEVELS + 1)) | np.isnan(answers))]
    if odd.size:
        raise BadInput(f"An answer must be a whole number from 1 to {LEVELS}, not {odd[0]:g}.")
    return answers


def to_levels(answers: np.ndarray, medians: np.ndarray) -> np.ndarray:
    """Answers as the kernel's levels, 0 to 4, with the median for a missing one."""
    return (np.where(np.isnan(answers), medians, answers) - 1).astype(np.uint8)


@dataclass(frozen=True)
class Dataset:
    """Rows of answers, each with its class, counted from 0, and a number for its person."""

    answers: np.ndarray
    classes: np.ndarray
    people: np.ndarray

    @classmethod
    def of(cls, answers: np.ndarray, classes: np.ndarray, groups: np.ndarray | None) -> Self:
        """A dataset from answers and classes that both run from 1 to 5."""
        answers, classes = checked_answers(answers), np.asarray(classes)
        groups = np.arange(len(answers)) if groups is None else np.asarray(groups)
        if not classes.shape == groups.shape == (len(answers),):
            raise BadInput("There must be one class and one person for each row of answers.")
        if not np.isin(classes, range(1, CLASSES + 1)).all():
            raise BadInput(f"A risk class must be a whole number from 1 to {CLASSES}.")
        # People are numbered as they first appear, so what they are called changes nothing.
        _, first_row, people = np.unique(groups, return_index=True, return_inverse=True)
        return cls(answers, classes.astype(np.intp) - 1, first_row[people])

    def __len__(self) -> int:
        return len(self.classes)

    def __getitem__(self, rows: np.ndarray) -> Self:
        return type(self)(self.answers[rows], self.classes[rows], self.people[rows])

    @cached_property
    def headcount(self) -> int:
        return len(np.unique(self.people))

    @cached_property
    def class_counts(self) -> np.ndarray:
        return np.bincount(self.classes, minlength=CLASSES)

    @cached_property
    def medians(self) -> np.ndarray:
        """Each factor's median answer; 1 for a factor that nobody answered."""
        up_to = np.stack([(self.answers <= answer).sum(0) for answer in range(1, LEVELS + 1)])
        return 1 + (2 * up_to < up_to[-1]).sum(axis=0)

    @cached_property
    def levels(self) -> np.ndarray:
        return to_levels(self.answers, self.medians)

    @cached_property
    def varying(self) -> np.ndarray:
        """The factors whose answers differ between people: only they can tell anything."""
        return self.levels.min(axis=0) < self.levels.max(axis=0)

    def require_enough(self) -> None:
        """Refuse data that nothing can be learned from, saying what it lacks."""
        if (missing := MIN_RESPONDENTS - self.headcount) > 0:
            raise TooLittleData(
                Message(
                    "Training needs at least {least} people who said how often they take risks, "
                    "and has {count}. Interview {missing} more.",
                    least=MIN_RESPONDENTS,
                    count=self.headcount,
                    missing=missing,
                ),
                missing,
            )
        if np.count_nonzero(self.class_counts) < 2:
            raise TooLittleData(
                "Everyone reported the same risk class, so there is nothing to tell apart. "
                "Training needs at least 1 more person, from another class."
            )
        if not self.varying.any():
            raise TooLittleData(
                "No factor was answered differently by any two people, so there is nothing to "
                "learn from. Training needs interviews with the factor questions answered."
            )

    def folds(self, count: int, rng: np.random.Generator) -> np.ndarray:
        """Each row's fold, of at most `count`, with the classes spread evenly over them."""
        return self._rank_by_class(rng) % count

    def stratified_mask(self, fraction: float, rng: np.random.Generator) -> np.ndarray:
        """A mask of the rows of so large a share of the people, with the classes in proportion."""
        place = self._rank_by_class(rng) + rng.random()
        return np.floor((place + 1) * fraction) > np.floor(place * fraction)

    def at_most(self, rows: int, rng: np.random.Generator) -> Self:
        """This dataset, or a share of it with about so many rows."""
        fraction = max(rows / len(self), MIN_RESPONDENTS / self.headcount)
        return self if fraction >= 1 else self[self.stratified_mask(fraction, rng)]

    def _rank_by_class(self, rng: np.random.Generator) -> np.ndarray:
        """The rank of each row's person, with people sorted by class and then at random."""
        _, first_row, person = np.unique(self.people, return_index=True, return_inverse=True)
        line = np.lexsort((rng.random(len(first_row)), self.classes[first_row]))
        return np.argsort(line)[person]
