"""A study's cases as one table, and what of it consent allows anyone to see."""

from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import pandas as pd

from core.privacy import BLANK, SMALLEST_GROUP, suppress_traits
from core.study.study import Study, Topic
from core.survey.form.answers import BANDED, DECLINED, Answer, Answers
from core.survey.form.question_types import MultipleChoice, Number, SingleChoice
from core.survey.form.questionnaire import LABEL, RISK_TYPE, Question, Questionnaire
from core.survey.form.versions import ROUND_TITLES, all_forms
from core.survey.records.cases import Case, all_cases
from core.survey.records.interviews import IDENTIFYING, STANDARD_QUESTIONS, TRAITS, Consent, Source
from core.survey.store import revisions as store

_TEXT_FIELDS = (
    "person", "respondent_id", "round", "consent", "interviewer", "mine", "date", "source",
    "station",
)  # fmt: skip
_BATCH = "export batch"


@dataclass(frozen=True)
class Responses:
    """One row for each case. Shared between threads: never alter the frames."""

    form: Questionnaire
    retired: list[Question]
    """Questions of earlier versions that this one lacks, named like `f07_v1`."""
    cases: list[Case]
    """By the frames' index."""
    frame: pd.DataFrame
    """Everything, for counting and training. Rows that a person will see come from `disclosed`.

    Columns: `interview`, the text fields of `Interview` (empty where unknown), `seconds`,
    `practice`, `private`, `conflict`, `excluded`, `age_band`, `experience_band`, and each
    question by name (missing where not asked, declined or off the scale).
    """
    declined: pd.DataFrame
    """For each question by name, whether the respondent declined it."""
    round_titles: dict[str, str] = field(default_factory=dict)
    """Of the renamed rounds, by key."""
    batches: pd.Series | None = None
    """For an export, the batch of each group-only row. Its traits must hide among the batch's."""

    @cached_property
    def counted(self) -> pd.DataFrame:
        """The rows for training and results: neither practice nor excluded."""
        return self.frame[~(self.frame["practice"] | self.frame["excluded"])]

    @cached_property
    def confidential(self) -> pd.Series:
        """Whether the row is group-only and was keyed, so that nobody has it in a file."""
        return (self.frame["consent"] == Consent.GROUP) & (self.frame["source"] != Source.IMPORT)

    @cached_property
    def order(self) -> pd.Index:
        """The order in which to show rows: as entered, then the group-only ones, shuffled.

        Between its neighbours such a row would give away its date, its interviewer and its place
        in the interviewer's list or the imported file. An export is shuffled unlike the screen,
        where a new row is seen to arrive.
        """
        group_only = self.frame["consent"] == Consent.GROUP
        key = "screen" if self.batches is None else "export"
        shuffled = pd.util.hash_pandas_object(
            self.frame["interview"][group_only], index=False, hash_key=key.ljust(16)
        )
        return self.frame.index[~group_only].append(shuffled.sort_values().index)

    @cached_property
    def traits(self) -> dict[str, str]:
        """`TRAITS`, then the form's own questions of one choice or a number, such as a village.

        Nothing says which of those describe the person, so all are taken to.
        """
        return TRAITS | self._own(SingleChoice, Number)

    def _own(self, *kinds: type[Question]) -> dict[str, str]:
        return {
            question.name: question.name
            for question in (*self.form.questions, *self.retired)
            if isinstance(question, kinds)
            and not question.is_factor
            and question.name.split("_v")[0] not in STANDARD_QUESTIONS
        }

    @cached_property
    def withheld(self) -> pd.DataFrame:
        """For each of `traits`, whether it is blanked so that five group-only rows look alike.

        Likewise for each multiple choice. Its combinations are so many that five rows need share
        only that, and not their traits too.
        """
        rows = self.frame.loc[self.order]
        rows = rows[rows["consent"] == Consent.GROUP]
        # An export holds only the rows that count, so those must hide among themselves.
        crowds = [["round", "practice", "excluded"]]
        if self.batches is not None:
            rows = rows.assign(**{_BATCH: self.batches.fillna(-1)})
            crowds.insert(0, ["round", _BATCH])
        parts = [_blanks(rows, self.traits, crowds)]
        for name in self._own(MultipleChoice):
            parts.append(_blanks(rows, {name: name}, crowds, fewest=SMALLEST_GROUP))
        return pd.concat(parts, axis=1).reindex(self.frame.index, fill_value=False)

    def withheld_of(self, interview_id: str) -> set[str]:
        blanked = self.withheld[self.frame["interview"] == interview_id].any()
        return set(blanked.index[blanked])

    def disclosed(self, *, with_private: bool = False) -> pd.DataFrame:
        """The rows as consent lets them show.

        Answers on risk taking that were keyed in privately are left out too, unless asked for.
        """
        shown = self.frame.drop(columns="person").replace({"round": self.round_titles})
        group_only = shown["consent"] == Consent.GROUP
        shown.loc[group_only, IDENTIFYING] = ""
        shown.loc[group_only, "seconds"] = np.nan
        shown.loc[self.withheld["mine"], "mine"] = ""
        for name in BANDED:
            shown.loc[self.withheld[name], TRAITS[name]] = np.nan
        masked = self.frame["private"] & (not with_private)
        hidden = {
            **self.withheld,
            **dict.fromkeys(BANDED, group_only),
            LABEL: masked,
            RISK_TYPE: masked,
        }
        for question in (*self.form.questions, *self.retired):
            if (name := self._base_name(question)) in hidden:
                shown.loc[hidden[name], question.name] = np.nan
            if question.identifying:
                shown.loc[group_only, question.name] = np.nan
        return shown

    def _base_name(self, question: Question) -> str:
        """A retired standard question, such as `gender_v1`, is withheld as its successor is."""
        return question.name if question.name in self.withheld else question.name.split("_v")[0]

    def non_answers(self, question: Question, rows: pd.Index) -> list[Answer | None]:
        """What each row has in the place of a value, such as "declined", and else None.

        To have declined a trait is as telling as to have one, so that is withheld with it.
        """
        words, base = question.non_answers().keys(), self._base_name(question)
        empty = self.frame[question.name].isna() & ~self.withheld.get(base, np.False_)
        given = {
            row: self.cases[row].interview.answers.get(question.key) for row in empty.index[empty]
        }
        return list(map({row: a for row, a in given.items() if a in words}.get, rows.tolist()))


def _blanks(
    rows: pd.DataFrame, columns: dict[str, str], crowds: list[list[str]], fewest: int = 1
) -> pd.DataFrame:
    """Which cells to blank, so that five rows look alike within each way of grouping them.

    A crowd of under `fewest` rows is left as it is.
    """
    traits = rows.reindex(columns=list(columns.values())).astype(object).replace("", None)
    codes = np.column_stack([traits[column].factorize()[0] for column in traits])
    for crowd in crowds:
        for places in rows.groupby(crowd).indices.values():
            if len(places) >= fewest:
                codes[places] = np.where(suppress_traits(codes[places]), BLANK, codes[places])
    return pd.DataFrame(codes == BLANK, rows.index, list(columns))


def load_responses(study: Study) -> Responses:
    return study.cached(_load_responses, Topic.INTERVIEWS, Topic.FORM)


def answer_columns(
    questions: list[Question], answers: list[Answers]
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The answers by question name, and which of them were declined."""
    values, declined = {}, {}
    by_key = pd.DataFrame(answers, columns=[question.key for question in questions], dtype=object)
    for question in questions:
        given = by_key[question.key].to_numpy(object, copy=True)
        declined[question.name] = given == DECLINED
        for without_value in (DECLINED, *(choice.value for choice in question.off_scale)):
            given[given == without_value] = np.nan
        values[question.name] = given.astype(float) if question.numeric else _text(given)
    return pd.DataFrame(values), pd.DataFrame(declined)


def band(years: pd.Series, bands: dict[str, int]) -> pd.Series:
    return pd.cut(years, [*bands.values(), np.inf], right=False, labels=list(bands))


def _load_responses(study: Study) -> Responses:
    cases, forms = all_cases(study), list(all_forms(study).values())
    form, retired = forms[-1], _retired_questions(forms)
    # One new interview must not cost a rebuild of all the rows, so the last load's are reused.
    last = study.stale(_load_responses)
    if last is None or (last.form, last.retired) != (form, retired):
        last = Responses(form, retired, [], *_tabulate([], form.questions + retired))
    places = {case.key: place for place, case in enumerate(last.cases)}
    fresh = [case for case in cases if case.key not in places]
    places.update((case.key, place) for place, case in enumerate(fresh, len(last.cases)))
    order = [places[case.key] for case in cases]
    frame, declined = (
        pd.concat([old, new]).take(order).reset_index(drop=True)
        for old, new in zip(
            (last.frame, last.declined), _tabulate(fresh, form.questions + retired), strict=True
        )
    )
    frame["excluded"] = frame["interview"].isin(store.excluded(study))
    return Responses(form, retired, cases, frame, declined, study.setting(ROUND_TITLES, {}))


def _tabulate(cases: list[Case], questions: list[Question]) -> tuple[pd.DataFrame, pd.DataFrame]:
    interviews = [case.interview for case in cases]
    answers, declined = answer_columns(questions, [i.answers for i in interviews])
    details = pd.DataFrame(
        {
            "interview": _text([i.id for i in interviews]),
            **{name: _text([str(getattr(i, name)) for i in interviews]) for name in _TEXT_FIELDS},
            "seconds": np.array([i.seconds for i in interviews], dtype=float),
            "practice": np.array([i.practice for i in interviews], dtype=bool),
            "private": np.array([i.private for i in interviews], dtype=bool),
            "conflict": np.array([case.conflict for case in cases], dtype=bool),
            "excluded": False,
        }
    )
    unknown = pd.Series(np.nan, index=details.index)
    for name, bands in BANDED.items():
        column = f"{name}_band"
        starts = [bands.get(str(i.answers.get(column)), np.nan) for i in interviews]
        years = answers.get(name, unknown).fillna(pd.Series(starts, dtype=float))
        details[column] = band(years, bands)
    return pd.concat([details, answers], axis=1), declined


def _retired_questions(forms: list[Questionnaire]) -> list[Question]:
    by_key = {
        question.key: replace(question, name=f"{question.name}_v{form.version}")
        for form in forms
        for question in form.questions
    }
    current = {question.key for question in forms[-1].questions}
    return [question for key, question in by_key.items() if key not in current]


def _text(values: object) -> pd.Series:
    return pd.Series(values, dtype="str")
