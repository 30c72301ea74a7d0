"""Tables of individual scores, for a study's respondents or for the rows of a file."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from core.progress import SILENT, Progress
from core.risk.features import from_answers, from_responses
from core.risk.person import GROUP_ONLY, may_have_been_seen, range_name
from core.risk.predict import CHANCES, RESULTS, ScoredRows, Scorer, scorer_of
from core.risk.store import ModelRecord, Trust
from core.study.erasure import erased_interviews, withdrawn_people
from core.study.study import Study, Topic
from core.survey.exchange.answer_files import AnswerRow, read_answers
from core.survey.exchange.consent_cells import REFUSED
from core.survey.exchange.zeros import ZEROS_REMEDY, padded_namesakes
from core.survey.form.questionnaire import LABEL, RISK_CLASSES, STRATUM
from core.survey.form.versions import current_form, round_title
from core.survey.records.identity import person_of
from core.survey.records.interviews import Consent
from core.survey.records.responses import load_responses
from core.survey.records.rounds import rounds_in_order
from core.survey.sampling.plan import mine_key
from core.survey.store.roster import respondents_names
from core.tables.read.matching import Matching
from core.tables.read.receipt import check_apart
from core.tables.write.writer import check_suffix, write_frame
from core.text import counted

WITHDRAWN = "This person has withdrawn from the study."
OFFICE_ONLY = "Only the safety officer's study can score this interview."
_CAUTIONS = {
    Trust.UNCHECKED: "The model was not checked: it may be no better than guessing.",
    Trust.FAILED: "The model is no better than guessing.",
}


@dataclass(frozen=True)
class Scoring:
    """What `write_scores` wrote."""

    scored: int
    unscored: int
    """Rows with a reason in place of a score."""
    group_only: int = 0
    """A study's interviews that have no row, because of their consent."""
    caution: str = ""

    def summary(self, out: Path) -> str:
        parts = [f"Scored {counted(self.scored, 'row')} into {out.name}."]
        if self.unscored:
            parts.append(f"No score for {counted(self.unscored, 'row')}: see the column reason.")
        if self.group_only:
            left_out = counted(self.group_only, "interview")
            parts.append(f"Left out {left_out} with consent to group statistics only.")
        return " ".join(parts)


def predicted_classes(study: Study) -> pd.Series:
    """For every counted interview, whatever its consent: fit for group results only."""
    scorer_of(study)
    return study.cached(_score_study, Topic.RISK, Topic.INTERVIEWS)["predicted_class"]


def individual_scores(study: Study, *, force: bool = False) -> pd.DataFrame:
    """A row for each interview with consent to individual advice."""
    scorer_of(study, force=force)
    if force:
        scores = _score_study(study, force)
    else:
        scores = study.cached(_score_study, Topic.RISK, Topic.INTERVIEWS)
    shown = load_responses(study).disclosed().reindex(scores.index)
    details = shown.reindex(columns=["interview", "respondent_id", "round", STRATUM, "mine"])
    details["reported_class"] = shown[LABEL].astype("Int64")
    return pd.concat([details, scores], axis=1)[shown["consent"] == Consent.INDIVIDUAL]


def file_scores(
    study: Study,
    path: Path,
    *,
    force: bool = False,
    version: int | None = None,
    matching: Matching | None = None,
    progress: Progress = SILENT,
) -> pd.DataFrame:
    """A row for each of the file's, in its order. Nothing is stored."""
    scorer = scorer_of(study, force=force)
    rows = read_answers(
        study, path, version=version, matching=matching, progress=progress.part(0, 0.3)
    )
    consents = _Consents(study, rows)
    persons = [consents.person(row) for row in rows]
    barred = np.array(list(map(consents.bar, rows, persons)), dtype=object)
    answers = from_answers([row.answers for row in rows], scorer.record.factors)
    answers[barred != ""] = np.nan
    interviews = [row.interview_uuid for row in rows]
    scored = scorer.score(answers, interviews, persons, force=force, progress=progress.part(0.3, 1))
    table = _table(study, scorer, scored)
    table["reason"] = np.where(barred != "", barred, scored.reasons)
    table.insert(0, "row", [row.number for row in rows])
    table.insert(1, "respondent_id", [row.respondent_id for row in rows])
    return table


def write_scores(
    study: Study,
    out: Path,
    source: Path | None = None,
    *,
    force: bool = False,
    version: int | None = None,
    matching: Matching | None = None,
    progress: Progress = SILENT,
) -> Scoring:
    """Score the rows of `source`, or else the study's own respondents, into a file."""
    check_suffix(out)
    if source:
        check_apart(source, out)
        reading = progress.part(0, 0.7)
        table = file_scores(
            study, source, force=force, version=version, matching=matching, progress=reading
        )
    else:
        table = individual_scores(study, force=force).rename(
            columns={"interview": "interview_uuid"}
        )
    save_identified(study, table, out, progress.part(0.7, 1))
    scored = int(table["predicted_class"].count())
    group_only = 0 if source else len(load_responses(study).counted) - len(table)
    caution = _caution(study, scorer_of(study, force=force).record)
    return Scoring(scored, len(table) - scored, group_only, caution)


def save_identified(
    study: Study, table: pd.DataFrame, path: Path, progress: Progress = SILENT
) -> None:
    """Write a table that has employee numbers beside risk classes, and log that it was done."""
    write_frame(path, table, progress)
    study.log("Exported risk classes with identities", counted(len(table), "row"))


class _Consents:
    """What the study knows about who may be scored."""

    def __init__(self, study: Study, rows: list[AnswerRow]) -> None:
        self._study = study
        self._namesakes = padded_namesakes(study, (row.respondent_id for row in rows))
        self._withdrawn = withdrawn_people(study) | erased_interviews(study)
        order = {name: place for place, name in enumerate(rounds_in_order(study))}
        cases = load_responses(study).frame[["interview", "person", "round", "consent"]]
        cases = cases.sort_values("round", key=lambda names: names.map(order), kind="stable")
        interviews, persons = cases["interview"].tolist(), cases["person"].tolist()
        group_only = (cases["consent"] == Consent.GROUP).tolist()
        self._person_of_interview = dict(zip(interviews, persons, strict=True))
        # By interview, and by person as their latest round has it.
        self._group_only = dict(zip(interviews + persons, group_only * 2, strict=True))
        self._group_only.pop("", None)

    def person(self, row: AnswerRow) -> str:
        known = self._person_of_interview.get(row.interview_uuid)
        number = row.respondent_id
        return known or self._namesakes.get(number) or person_of(self._study, number)

    def bar(self, row: AnswerRow, person: str) -> str:
        """Why this row may not be scored, or nothing."""
        reason = self._objection(row, person)
        if reason and person == self._namesakes.get(row.respondent_id) and not row.consent:
            return f"Taken for the same number with zeros in front. {reason} {ZEROS_REMEDY}."
        return reason or row.problem or ""

    def _objection(self, row: AnswerRow, person: str) -> str:
        if not self._withdrawn.isdisjoint((person, row.interview_uuid)):
            return WITHDRAWN
        if row.consent == REFUSED:
            return "This person did not agree to take part."
        stored = self._group_only.get(row.interview_uuid, self._group_only.get(person))
        return GROUP_ONLY if stored or row.consent == Consent.GROUP else ""


def _score_study(study: Study, force: bool = False) -> pd.DataFrame:
    scorer, responses = scorer_of(study, force=True), load_responses(study)
    rows = responses.counted
    answers = from_responses(responses, rows, scorer.record.factors)
    withheld = np.zeros(len(rows), bool)
    if not study.at_office:
        interviews = (responses.cases[place].interview for place in rows.index)
        withheld[:] = [i.private or may_have_been_seen(study, scorer.record, i) for i in interviews]
        answers = np.where(withheld[:, None], np.nan, answers)
    scored = scorer.score(answers, rows["interview"].tolist(), rows["person"].tolist(), force=force)
    scored.reasons[withheld] = OFFICE_ONLY
    return _table(study, scorer, scored).set_axis(rows.index)


def _table(study: Study, scorer: Scorer, scored: ScoredRows) -> pd.DataFrame:
    has_score = scored.reasons == ""
    table = pd.DataFrame(scored.scores.round(8), columns=RESULTS)
    table = table.astype({name: "Int64" for name in RESULTS if name not in CHANCES})
    note = " ".join(
        ["Simulated model."] * study.simulated + [_caution(study, scorer.record)]
    ).strip()
    flattered = f"{note} It learned from these answers, so the score flatters it.".strip()
    notes = np.array(["", note, flattered], dtype=object)[has_score * (1 + scored.seen)]
    return table.assign(reason=scored.reasons, note=notes)


def _caution(study: Study, record: ModelRecord) -> str:
    """What travels with every score that deserves less trust than the check gives it."""
    if not study.at_office:
        return "A laptop can't tell whom the model learned from; their scores would flatter it."
    return _CAUTIONS.get(record.trust, "")


def class_names(classes: pd.Series) -> pd.Series:
    """Names that sort in the classes' order."""
    return classes.map(RISK_CLASSES).astype(pd.CategoricalDtype(RISK_CLASSES.values(), True))


def people_table(study: Study, round_name: str, mine: str = "") -> pd.DataFrame:
    """One round's people who agreed to individual advice, by interview. Classes sort in order."""
    scores, form = individual_scores(study), current_form(study)
    scores = scores[scores["round"] == round_title(study, round_name)].set_index("interview")
    if mine:
        scores = scores[scores["mine"].map(mine_key) == mine_key(mine)]
    names = study.cached(respondents_names, Topic.INTERVIEWS, Topic.FIELDWORK)
    ranges = {
        10 * low + high: range_name(low, high) for low in RISK_CLASSES for high in range(low, 6)
    }
    likely = (10 * scores["low_class"] + scores["high_class"]).map(ranges)
    table = pd.DataFrame(
        {
            "Employee number": scores["respondent_id"],
            "Name": [names.get(n) or None for n in scores["respondent_id"]],
            "Predicted": class_names(scores["predicted_class"]),
            "Likely range": pd.Categorical(likely, list(ranges.values()), ordered=True),
            "Reported": class_names(scores["reported_class"]),
            "Designation": scores[STRATUM].map(form[STRATUM].labels() if STRATUM in form else {}),
            "Mine": scores["mine"].replace("", None),
        }
    )
    unrecorded = [name for name in ("Name", "Designation", "Mine") if table[name].isna().all()]
    chances = scores[CHANCES].set_axis(list(RISK_CLASSES.values()), axis="columns")
    return pd.concat([table.drop(columns=unrecorded), chances], axis="columns")


def _high(people: pd.DataFrame, *columns: str) -> pd.DataFrame:
    """Those in the two highest classes by every one of `columns`, highest first."""
    high = (people[list(columns)] >= RISK_CLASSES[4]).all(axis="columns")
    return people[high].sort_values(list(columns), ascending=False, kind="stable")


PEOPLE_FILTERS: dict[str, Callable[[pd.DataFrame], pd.DataFrame]] = {
    "Everyone": lambda people: people,
    "Reported high": lambda people: _high(people, "Reported"),
    "Predicted high": lambda people: _high(people, "Predicted"),
    "High by both": lambda people: _high(people, "Reported", "Predicted"),
}
"""Ways to narrow `people_table`."""


def talk_list(people: pd.DataFrame) -> pd.DataFrame:
    """Rows of `people_table` as a list to carry round: names and room for notes, but no class."""
    table = people.filter(["Employee number", "Name", "Designation", "Mine"])
    return table.assign(**{"Talked on": "", "What was agreed": ""})
