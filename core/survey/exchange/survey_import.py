"""Importing interviews from a file."""

from __future__ import annotations

from collections import Counter
from dataclasses import replace
from functools import cache, partial
from pathlib import Path

from core.progress import SILENT, Progress
from core.study.erasure import erased_interviews
from core.study.imports import added_by
from core.study.study import Study
from core.survey.exchange.answer_files import answers_in, bands_in, read_as_asked, uuid_in
from core.survey.exchange.consent_cells import REFUSED
from core.survey.exchange.editions import adopt_first_edition
from core.survey.exchange.headers import (
    DETAIL_LABELS,
    QUERIED,
    TURNED_DOWN,
    survey_columns,
)
from core.survey.exchange.intake import importing
from core.survey.exchange.recognition import FileReading, Recognizer, Verdict
from core.survey.exchange.zeros import ZEROS_REMEDY
from core.survey.form.answers import DECLINED, AnswerError, Answers
from core.survey.form.questionnaire import STRATUM, Questionnaire, in_language
from core.survey.form.routing import Route
from core.survey.form.versions import add_round, all_forms, current_round
from core.survey.records.identity import person_of
from core.survey.records.interviews import (
    Consent,
    Interview,
    Revision,
    Source,
    add_interviews,
    add_revisions,
    new_revision,
)
from core.survey.store import revisions
from core.tables.read.matching import Matching
from core.tables.read.receipt import Receipt
from core.tables.read.table import Row, Table
from core.text import counted, listed

_REPORT_EVERY = 500
_MENDED = "Imported again from a mended file"
_REFUSED_BUT_STORED = (
    "consent is refused, but the study already has this interview. "
    "If the refusal is right, withdraw the respondent"
)
_MAY_HAVE_WITHDRAWN = (
    "someone in the earlier version of this file has withdrawn, and this row may be theirs. "
    "If it is surely another person's, import it in a file without the earlier rows"
)


def import_survey(
    study: Study,
    path: Path,
    *,
    consent: Consent | None = None,
    round_name: str | None = None,
    version: int | None = None,
    matching: Matching | None = None,
    progress: Progress = SILENT,
) -> Receipt:
    """Add the file's new interviews in one transaction.

    A row gets the narrower of its own consent and `consent`, and group statistics only if
    neither is given. `round_name` is for rows that name no round. `version` is that of the
    questionnaire which the file's respondents were asked.
    """
    form, table = read_as_asked(
        study, path, survey_columns, version, matching, progress.part(0, 0.3)
    )
    reading = FileReading(study, form, table)
    progress.report(0.3, "Backing up the study")
    with importing(study, "interviews", table) as entry:
        sifter = _Sifter(study, form, table, consent, round_name, reading.repeated)
        sifter.sift(progress.part(0.35, 0.65, "Looking for interviews already here"))
        if sifter.fresh and not sifter.is_mended:
            reading.check_same_as_before()
        is_new_form = sifter.fresh and form.id not in all_forms(study)
        adopted = [adopt_first_edition(study, form)] if is_new_form else []
        progress.report(0.65, "Storing the interviews")
        added = add_interviews(study, sifter.fresh) if sifter.fresh else 0
        updated = add_revisions(study, sifter.mended) if sifter.mended else 0
        reading.record(entry)
        if undecided := sifter.turned_down - revisions.reviews(study).keys():
            from core.survey.records.quality import Decision, decide  # Imports pandas.

            decide(study, undecided, Decision.EXCLUDED, "Rejected by a reviewer in Kobo or ODK")
        skipped = len(table) - len(table.left_out) - len(table.rejected) - added - updated
        notes = [*adopted, *sifter.notes(withdrawn=len(sifter.fresh) - added), *table.notes]
        receipt = Receipt(added, skipped, table.rejected, updated, notes)
        entry.repeated["interviews"] = list(zip(sifter.repeated))
        entry.summary = receipt.summary("interview")
        progress.report(1)
    return receipt


class _Sifter:
    """Turns the rows of one file into the interviews that the study lacks."""

    def __init__(
        self,
        study: Study,
        form: Questionnaire,
        table: Table,
        consent: Consent | None,
        round_name: str | None,
        repeated: bool,
    ) -> None:
        self._study, self._form, self._table = study, form, table
        self._consent, self._round_name = consent, round_name or current_round(study)
        self._repeated = repeated
        self._round_stated = bool(round_name) and not repeated
        self._round = cache(partial(add_round, study))
        self._numbers = Counter(table.values["respondent_id"])
        self._known = Recognizer(study, self._numbers)
        self._tally: Counter[str] = Counter()
        self._blank = Interview(id="", form=form.id, round="", consent=Consent.GROUP)
        self.fresh: list[Interview] = []
        self.mended: list[Revision] = []
        self.is_mended = False
        """The file is a mended version of one that was imported."""
        self.repeated: set[str] = set()
        """The study's interviews that the file holds too."""
        self.turned_down: set[str] = set()
        """The study's interviews that a reviewer has rejected since they were imported."""

    def sift(self, progress: Progress) -> None:
        met: list[tuple[Row, Interview, bool]] = []
        for row in self._table.all_rows():
            if row.position % _REPORT_EVERY == 0:
                progress.report(row.position / len(self._table))
            if row.values["consent"] == REFUSED:
                self._skip_refusal(row)
                refuser = replace(self._blank, answers=answers_in(row, self._form))
                met += [(row, refuser, True)] * bool(refuser.answers)
            elif row.values["review_state"] == TURNED_DOWN:
                self._turn_down(row)
            elif row.values["questionnaire_id"] and self._is_placeholder(row):
                self._tally["placeholder"] += 1
            elif row.problem is None and (sifted := self._sifted(row)):
                met.append((row, *sifted))
                if sifted[1]:
                    self._known.add(sifted[0])
        paired = self._take_mended(met)
        for at, (row, interview, is_new) in enumerate(met):
            if is_new and interview.id and at not in paired and self._table.is_good(row.position):
                self._tally["queried"] += row.values["review_state"] == QUERIED
                self.fresh.append(interview)

    def _is_placeholder(self, row: Row) -> bool:
        """For a row of our own export: whether it stands for an interview that still waits."""
        return row.problem is None and not (uuid_in(row) or answers_in(row, self._form))

    def _take_mended(self, met: list[tuple[Row, Interview, bool]]) -> set[int]:
        """Find the rows that are anonymous interviews of an earlier import, mended."""
        stated = self._round(self._round_name) if self._round_stated and met else None
        stored = self._known.anonymous_imports(stated)
        if not stored or not any(is_new for *_, is_new in met):
            return set()
        from core.survey.exchange.mended import pair_mended

        brought_by = added_by(self._study, "interviews")
        files = [brought_by.get(each.interview.id, 0) for each in stored]
        places = {each.interview.id: at for at, each in enumerate(stored)}
        # Rows that the study knows in another way keep their place, but can be paired with nothing.
        rows = [each.answers if new or each.id in places else {} for _, each, new in met]
        known = {
            at: places[e.id] for at, (_, e, new) in enumerate(met) if not new and e.id in places
        }
        pairs = pair_mended(rows, [each.interview.answers for each in stored], files, known)
        pairs = {
            at: other
            for at, other in pairs.items()
            if not met[at][0].values["round"]
            or met[at][1].round in ("", stored[other].interview.round)
        }
        for at, other in pairs.items():
            self._mend(met[at][0], met[at][1], stored[other])
        self.is_mended = bool(pairs)
        copied = {files[other] for other in pairs.values()}
        erased = {each for each in erased_interviews(self._study) if brought_by.get(each) in copied}
        if erased - {each.id for _, each, _ in met}:
            for at, (row, interview, is_new) in enumerate(met):
                if is_new and interview.id not in ("", *erased) and at not in pairs:
                    self._table.reject(row, _MAY_HAVE_WITHDRAWN)
        return set(pairs)

    def _mend(self, row: Row, new: Interview, latest: Revision) -> None:
        """The file's answers become the interview's next version, unless someone corrected it."""
        old = latest.interview
        self.repeated.add(old.id)
        if row.values["consent"] == REFUSED:
            self._tally["refused"] -= 1
            self._table.reject(row, _REFUSED_BUT_STORED, "consent")
            return
        details = {
            n: getattr(new, n) for n in ("mine", "date", "interviewer", "person") if getattr(new, n)
        }
        number = row.values["respondent_id"] or "" if old.consent is Consent.INDIVIDUAL else ""
        mended = replace(old, answers=old.answers | new.answers, respondent_id=number, **details)
        if row.values["consent"] or self._consent:
            self._tally["other consent"] += new.consent is not old.consent
        if mended != old and old.form == new.form and latest.reason in ("", _MENDED):
            self.mended.append(new_revision(self._study, mended, [latest.id], _MENDED))
        else:
            self._tally["known"] += 1

    def notes(self, withdrawn: int) -> list[str]:
        reasons = {
            "already in the study": self._tally["known"],
            "withdrawn": withdrawn,
            "exported without its answers": self._tally["placeholder"],
            "consent refused": self._tally["refused"],
        }
        notes = [f"Skipped, {why}: {counted(n, 'row')}." for why, n in reasons.items() if n]
        if self.mended:
            notes.append(
                f"Recognised as mended, and updated: {counted(len(self.mended), 'interview')}."
            )
        if self._tally["second"]:
            notes.append(
                f"{counted(self._tally['second'], 'interview')} of a worker who already has one "
                "in that round. Each worker counts once; settle the conflicts in Responses."
            )
        if self._tally["other consent"]:
            notes.append(
                f"Stored with another consent: {counted(self._tally['other consent'], 'row')}. "
                "An import never changes consent. Correct it in Responses, or undo the first "
                "import and import again."
            )
        if self._tally["queried"]:
            notes.append(
                "Added, though on hold or with issues in Kobo or ODK: "
                f"{counted(self._tally['queried'], 'interview')}."
            )
        present = self._table.present
        if "respondent_id" not in present and any(
            e.consent is Consent.INDIVIDUAL for e in self.fresh
        ):
            notes.append(
                "No column is read as the employee number, so nobody can be advised, or withdraw "
                "by number. If the file has one, match it and import again."
            )
        absent = [in_language(q.title) for q in self._form.questions if q.name not in present]
        if absent:
            notes.append(f"Not in the file, so unanswered: {listed(absent, 8)}.")
        return notes

    def _skip_refusal(self, row: Row) -> None:
        self._table.rejected.by_position.pop(row.position, None)
        if self._known.has(uuid_in(row)) or self._refuses_after_all(row):
            self._table.reject(row, _REFUSED_BUT_STORED, "consent")
        else:
            self._tally["refused"] += 1

    def _refuses_after_all(self, row: Row) -> bool:
        """Someone with a second row in the file may have refused first and agreed later."""
        number = row.values["respondent_id"]
        if uuid_in(row) or not number or self._numbers[number] > 1:
            return False
        round_name = row.values["round"] or self._round_name
        return self._known.has_worker(person_of(self._study, number), round_name)

    def _turn_down(self, row: Row) -> None:
        """The review is the reason to give, whatever else is wrong with the row."""
        remedy = "To load it all the same, clear this cell"
        if self._known.has(given_uuid := uuid_in(row)):
            self.turned_down.add(given_uuid)
            remedy = (
                "An earlier import added it, and it is excluded unless you keep it in Responses"
            )
        self._table.rejected.by_position.pop(row.position, None)
        cause = f"a reviewer in Kobo or ODK rejected this submission. {remedy}"
        self._table.reject(row, cause, "review_state")

    def _sifted(self, row: Row) -> tuple[Interview, bool] | None:
        """The row's interview and whether it is new, unless the row is rejected."""
        answers = answers_in(row, self._form)
        try:
            self._route(row, answers).check_together()
        except AnswerError as error:
            self._table.reject(row, str(error), error.question.name)
            return None
        given_uuid = uuid_in(row)
        interview = self._interview(row, answers, given_uuid)
        if not given_uuid:
            interview = self._known.past_mistyped(interview)
        verdict = self._known.verdict(interview, has_uuid=bool(given_uuid))
        if verdict is Verdict.KNOWN:
            self._tally["known"] += 1
            self.repeated |= self._known.ids_of(interview)
            if row.values["consent"] or self._consent:
                self._tally["other consent"] += not self._known.has_consent(interview)
            return interview, False
        if verdict is Verdict.DIFFERENT:
            known_by = (
                "its UUID" if given_uuid else f"its employee number in round {interview.round}"
            )
            self._table.reject(
                row,
                f"by {known_by} this interview is already in the study or higher up in the file, "
                "with other answers. Check the row, or correct the interview in Responses",
            )
        elif not (given_uuid or self._repeated) and self._known.is_anothers(interview):
            self._table.reject(
                row,
                "this number was once mistyped for a worker who has since withdrawn. If the row "
                "is not that worker's, enter it under Interview, Paper",
                "respondent_id",
            )
        elif not answers:
            self._table.reject(row, "it has no answers")
        elif not given_uuid and self._is_only_refusal(answers):
            self._table.reject(row, "it has nothing but a refusal, so they took no part")
        elif self._known.has_lost_zeros(interview, row.values["respondent_id"] or ""):
            self._table.reject(
                row,
                "with zeros in front, this worker is already in the study or has withdrawn. "
                f"{ZEROS_REMEDY}",
                "respondent_id",
            )
        else:
            self._tally["second"] += verdict is Verdict.SECOND
            return interview, True
        return None

    def _is_only_refusal(self, answers: Answers) -> bool:
        """As when "Refused" is written across the row. A designation may stand before it."""
        given = [answer for key, answer in answers.items() if key != STRATUM] or [*answers.values()]
        return len(self._table.present) > 4 and all(answer == DECLINED for answer in given)

    def _route(self, row: Row, answers: Answers) -> Route:
        names = DETAIL_LABELS if self._form.has_expressions else ()
        return self._form.route(answers, {name: str(row.values[name] or "") for name in names})

    def _interview(self, row: Row, answers: Answers, given_uuid: str) -> Interview:
        values = row.values
        number, mine = values["respondent_id"] or "", values["mine"] or ""
        day = values["date"].isoformat() if values["date"] else ""
        person = person_of(self._study, number)
        round_name = self._round(values["round"] or self._round_name)
        if given_uuid:
            interview_id = given_uuid
        elif person:
            interview_id = self._known.id_by_number(person, round_name)
        else:
            named = {
                q.name: values[q.name] for q in self._form.questions if values[q.name] is not None
            }
            # A form's running export repeats earlier rounds' rows, which their dates give away.
            stated_round = values["round"] or (self._round_stated and not day)
            details = (mine, day, round_name if stated_round else "")
            interview_id = self._known.id_by_answers(named, details)
        stated = {values["consent"], self._consent} - {None}
        consent = Consent.INDIVIDUAL if stated == {Consent.INDIVIDUAL} else Consent.GROUP
        return Interview(
            id=interview_id,
            form=self._form.id,
            round=round_name,
            consent=consent,
            person=person,
            respondent_id=number if consent is Consent.INDIVIDUAL else "",
            interviewer=self._known.spelling(values["interviewer"]),
            mine=mine,
            date=day,
            source=Source.IMPORT,
            station=self._study.station,
            answers=answers | bands_in(row),
        )
