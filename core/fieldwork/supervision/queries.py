"""Queries from the office, interviewers' replies and notes, and an interviewer's own interviews.

An interviewer knows who a group-only respondent is, and the officer must not. So of such an
interview the officer reads only `STOCK_PHRASES`, and never who wrote them, where or when.
"""

from collections.abc import Iterable
from dataclasses import replace
from enum import StrEnum, auto
from typing import NamedTuple

from core.errors import MineRiskError
from core.fieldwork import store
from core.i18n import Message
from core.study.study import Study
from core.survey.form.versions import current_round
from core.survey.records.cases import all_cases, case_of
from core.survey.records.interviews import Consent, Interview
from core.survey.sampling.plan import load_draws
from core.survey.store import revisions

_REDONE = Message("Interviewed again")
STOCK_NOTES = (
    Message("The interview was interrupted"),
    Message("Others were listening"),
    Message("The worker was in a hurry"),
    Message("The worker did not seem to understand"),
)
STOCK_REPLIES = (
    Message("Checked: it is right as it is"),
    Message("Corrected"),
    _REDONE,
    Message("It cannot be checked now"),
)
STOCK_PHRASES = {str(phrase): phrase for phrase in (*STOCK_NOTES, *STOCK_REPLIES)}

_WITHHELD = Message("Hidden, as it might name the respondent")


class Purpose(StrEnum):
    """Of a row of `messages`."""

    NOTE = auto()
    QUERY = auto()
    SENT_BACK = auto()
    BACK_CHECK = auto()
    REPLY = auto()


class Thread(NamedTuple):
    """A note or a query, with its reply, as far as consent lets it show."""

    id: str
    interview: str
    respondent_id: str
    purpose: Purpose
    text: str
    author: str
    at: str
    reply: str
    interviewer: str

    @property
    def waiting(self) -> bool:
        return self.purpose is not Purpose.NOTE and not self.reply


class OwnInterview(NamedTuple):
    """One that was finished on this computer."""

    id: str
    respondent_id: str
    name: str
    """Of a respondent who may be named, while the list still has it."""
    finished: str
    unsent: bool
    corrected: bool
    noted: bool
    excluded: bool


def send_queries(study: Study, interview_ids: Iterable[str], text: str, send_back: bool) -> int:
    """Ask the interviewers about these interviews, in their next packs. Returns how many.

    One that is sent back is excluded too, which reopens its place.
    """
    from core.survey.records.quality import Decision, decide  # Interviewers start without pandas.

    study.require_office()
    ids, held = list(dict.fromkeys(interview_ids)), _interviews(study)
    if unknown := set(ids) - held.keys():
        raise MineRiskError(f"This study has no interview {min(unknown)}.")
    with study.transaction():
        for each in ids:
            purpose = Purpose.SENT_BACK if send_back else Purpose.QUERY
            post(study, held[each], purpose, _required(text), station=held[each].station)
        if send_back:
            decide(study, ids, Decision.EXCLUDED, f"Sent back: {text.strip()}")
        study.log("Sent interviews back" if send_back else "Queried interviews", str(len(ids)))
    return len(ids)


def add_note(study: Study, interview_id: str, text: str) -> None:
    _write(study, interview_id, Purpose.NOTE, text)


def reply_to(study: Study, query_id: str, text: str) -> None:
    query = next((each for each in threads(study) if each.id == query_id and each.waiting), None)
    if not query:
        raise MineRiskError(Message("That query is not waiting for a reply."))
    _write(study, query.interview, Purpose.REPLY, text, query_id)


def threads(study: Study, *, for_this_computer: bool = False) -> list[Thread]:
    """The notes and queries on this study's interviews, oldest first."""
    rows = store.messages(study)
    replies = {row["reply_to"]: row["text"] for row in rows if row["kind"] == Purpose.REPLY}
    rows = [row for row in rows if row["kind"] not in (Purpose.REPLY, Purpose.BACK_CHECK)]
    held, found = _interviews(study) if rows else {}, []
    excluded = revisions.excluded(study)
    met = {(i.person, i.round) for i in held.values() if i.respondent_id and i.id not in excluded}
    for row in rows:
        interview, purpose = held.get(row["interview"]), Purpose(row["kind"])
        if interview and (row["station"] == study.station or not for_this_computer):
            text, author, at = row["text"], row["author"], row["at"][:16]
            if purpose is Purpose.NOTE:
                text = _disclosed(text, interview)
                if interview.consent == Consent.GROUP:
                    author = at = ""
            reply = _disclosed(replies.get(row["id"], ""), interview)
            number = interview.respondent_id
            redone = (
                number and interview.id in excluded and (interview.person, interview.round) in met
            )
            reply = reply or (_REDONE if redone and purpose is Purpose.SENT_BACK else "")
            found.append(
                Thread(
                    row["id"],
                    interview.id,
                    number,
                    purpose,
                    text,
                    author,
                    at,
                    reply,
                    number and interview.interviewer,
                )
            )
    return found


def own_interviews(study: Study) -> list[OwnInterview]:
    """This round's, newest first. The officer's computer lists no group-only ones: their order
    would say whose they are."""
    found: dict[str, OwnInterview] = {}
    excluded = revisions.excluded(study)
    names = {draw.worker.person: draw.worker.name for draw in load_draws(study)}
    noted = {row["interview"] for row in store.messages(study, Purpose.NOTE)}
    for row in store.own_revisions(study, current_round(study)):
        earlier = found.get(row["interview"])
        finished = earlier.finished if earlier else row["saved_at"][:16]
        unsent = bool(row["unsent"]) and not study.at_office
        interview, number = row["interview"], row["respondent_id"]
        name = names.get(row["person"], "") if number else ""
        found[interview] = OwnInterview(
            interview,
            number,
            name,
            finished,
            unsent,
            bool(earlier),
            interview in noted,
            interview in excluded,
        )
    return [each for each in reversed(found.values()) if each.respondent_id or not study.at_office]


def post(study: Study, interview: Interview, purpose: Purpose, text: str, **details: str) -> None:
    """Store a message. `details` override any other column of `messages`."""
    about = {"interview": interview.id, "person": interview.person, "reply_to": ""}
    store.add_message(study, about | {"kind": purpose, "text": text} | details)


def _write(study: Study, interview_id: str, purpose: Purpose, text: str, to: str = "") -> None:
    interview, text = case_of(study, interview_id).interview, _required(text)
    if interview.consent == Consent.GROUP and text not in STOCK_PHRASES:
        raise MineRiskError(
            Message(
                "This respondent must stay unnamed, so choose one of these: {phrases}.",
                phrases="; ".join(STOCK_NOTES if purpose is Purpose.NOTE else STOCK_REPLIES),
            )
        )
    post(study, interview, purpose, text, reply_to=to)


def _required(text: str) -> str:
    if not text.strip():
        raise MineRiskError(Message("Write what you want to say."))
    return text.strip()


def _disclosed(text: str, interview: Interview) -> str:
    """Consent may have been narrowed since the text was written."""
    if text in STOCK_PHRASES:
        return STOCK_PHRASES[text]
    return _WITHHELD if text and interview.consent == Consent.GROUP else text


def _interviews(study: Study) -> dict[str, Interview]:
    """By id, each under the narrowest consent of its case."""
    return {
        revision.interview.id: replace(
            revision.interview,
            consent=case.interview.consent,
            respondent_id=case.interview.respondent_id,
        )
        if len(case.revisions) > 1
        else revision.interview
        for case in all_cases(study)
        for revision in case.revisions
    }
