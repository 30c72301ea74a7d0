"""The headers and spellings under which files hold a questionnaire's answers."""

from __future__ import annotations

import re
import uuid
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import partial
from typing import Final

from core.i18n import Message, in_every_language
from core.survey.form.answers import BANDED, DECLINED, Answer
from core.survey.form.questionnaire import (
    LABEL,
    RISK_CLASSES,
    STRATUM,
    Question,
    Questionnaire,
    Text,
    in_language,
)
from core.survey.records.identity import tidy_number, western_digits
from core.survey.records.interviews import Consent
from core.tables.parse import cells
from core.tables.parse.columns import Column
from core.tables.parse.dates import DATE

REFUSED: Final = "refused"
"""The consent of someone who did not take part."""

TURNED_DOWN, QUERIED = "turned down", "queried"
"""What a reviewer in Kobo or ODK Central may have said of a submission, short of approving it."""

CONSENT_LABELS: dict[str, Text] = {
    Consent.GROUP: in_every_language(Message("Group statistics only")),
    Consent.INDIVIDUAL: in_every_language(Message("Also individual advice")),
    REFUSED: in_every_language(Message("Does not agree")),
}
DECLINED_LABEL = in_every_language(Message("Declined"))
DETAIL_LABELS = {
    "respondent_id": in_every_language(Message("Employee number")),
    "round": in_every_language(Message("Round")),
    "consent": in_every_language(Message("Consent")),
    "interviewer": in_every_language(Message("Interviewer")),
    "mine": in_every_language(Message("Mine")),
    "date": in_every_language(Message("Date")),
}
"""What is recorded beside the answers."""

_DECLINED_SPELLINGS = frozenset(
    map(
        cells.fold,
        [*DECLINED_LABEL.values(), "जवाब नहीं दिया", "refused", "prefer not to say", "won't say"],
    )
)
_BARE_AGREEMENT = frozenset(
    map(cells.fold, ["yes", "y", "true", "1", "ok", "agree", "agreed", "I agree", "हाँ", "हां"])
)
_OTHER_HEADERS = {
    STRATUM: ("post", "job title"),
    "gender": ("sex",),
    "experience": ("years of experience", "work experience"),
}
_GRADE = re.compile(r"(?i)\(.*|\b(gr|grade|cat|category)\b.*|\b[ivx]{1,4}$")
# A "driver to the manager" is no manager, and "overman or manager" is no answer.
_NOT_A_PLAIN_TITLE = frozenset(
    {"to", "of", "for", "or", "and", "cum", "non", "not", "ex", "गैर", ""}
)
# In a grid of factors, a row called "Age" is not the person's age.
_GRID_ROWS = {"Age as an influence": ("Age", "उम्र")}


def choice_spellings(question: Question) -> dict[int | str, list[str]]:
    """Everything that a file may call each choice, for `cells.choice`."""
    spellings = {c.value: [*c.aliases, *c.label.values()] for c in question.choices}
    if question.name == LABEL:
        return {value: [RISK_CLASSES[int(value)], *names] for value, names in spellings.items()}
    return spellings


def choice_parser(question: Question) -> Callable[[str], int | str]:
    choice = cells.choice(choice_spellings(question), {} if question.numeric else question.labels())
    return partial(_by_job_title, choice) if question.name == STRATUM else choice


def _by_job_title(choice: Callable[[str], int | str], title: str) -> int | str:
    """A title's last words name the trade: an assistant manager is a manager."""
    words = re.findall(r"[^\s.,/–-]+|/", _GRADE.sub("", title))
    if _NOT_A_PLAIN_TITLE.isdisjoint(map(cells.fold, words)):
        for ending in (title, *(" ".join(words[start:]) for start in range(len(words)))):
            with suppress(cells.BadValue):
                return choice(ending)
    return choice(title)


def question_column(form: Questionnaire, question: Question) -> Column:
    position = form.questions.index(question) + 1
    texts = [*question.text.values(), *question.title.values()]
    # Forms and spreadsheets often put the short name before the full question.
    both = [f"{in_language(question.title, code)} {text}" for code, text in question.text.items()]
    without_zero = re.sub(r"(?<=\D)0+(?=\d+$)", "", question.name)
    others = _OTHER_HEADERS.get(question.name, ())
    return Column(
        question.name,
        in_language(question.title),
        aliases=(*texts, *both, without_zero, *others, f"Q{position}"),
        parse=_answer_parser(question),
        one_of="any factor or the risk frequency"
        if question.is_factor or question.name == LABEL
        else "",
        grid_rows=_GRID_ROWS.get(in_language(question.title), ()),
    )


def respondent_column(parse: cells.Parser) -> Column:
    others = ["employee no", "employee id", "employee code", "emp no", "emp id", "emp code"]
    others += ["personnel number", "staff number", "staff id", "worker id", "respondent"]
    return _detail("respondent_id", others, parse)


def survey_columns(form: Questionnaire) -> list[Column]:
    """All that an import reads from a file of interviews."""
    # Kobo and ODK give an edited submission a new instance id, but keep its root id or key.
    lasting_ids = ("interview", "rootUuid", "meta/rootUuid", "KEY")
    dates = ["interview date", "today", "start", "start time", "timestamp", "submission time"]
    dates += ["SubmissionDate"]
    return [
        *(question_column(form, question) for question in form.questions),
        respondent_column(lambda cell: tidy_number(cells.identifier(cell))),
        _detail("round", ["survey round", "wave"], _round),
        _detail("consent", [], _consent_parser()),
        _detail("interviewer", ["interviewer name", "enumerator", "साक्षात्कारकर्ता"]),
        _detail("mine", ["mine name", "colliery"]),
        Column("date", "Date", (*DETAIL_LABELS["date"].values(), *dates), DATE),
        *(_band_column(name, bands) for name, bands in BANDED.items()),
        Column("interview_uuid", "Interview UUID", lasting_ids, _uuid),
        Column("submission_uuid", "Kobo or ODK submission UUID", ("_uuid", "instanceID"), _uuid),
        Column("review_state", "Review in Kobo or ODK", ("_validation_status",), _review_state),
        Column("questionnaire_id", "Questionnaire, as MineRisk exports it"),
    ]


def _detail(name: str, aliases: Iterable[str], parse: cells.Parser = cells.text) -> Column:
    labels = DETAIL_LABELS[name]
    return Column(name, labels["en"], (*labels.values(), *aliases), parse)


def _band_column(name: str, bands: Iterable[str]) -> Column:
    """Bands other than ours cannot be compared with them, and count as not given."""
    known = {cells.fold(band): band for band in bands}
    label = f"{name.capitalize()} band, as MineRisk exports it"
    return Column(f"{name}_band", label, parse=lambda cell: known.get(cells.fold(cell)))


def _answer_parser(question: Question) -> Callable[[str], Answer]:
    read = choice_parser(question) if question.name in (STRATUM, LABEL) else question.cell_parser()
    declines = _DECLINED_SPELLINGS - {cells.fold(str(value)) for value in question.labels()}
    return lambda cell: DECLINED if cells.fold(cell) in declines else read(cell)


def _consent_parser() -> Callable[[str], str | None]:
    spellings = {consent: list(labels.values()) for consent, labels in CONSENT_LABELS.items()}
    spellings[Consent.GROUP] += ["group only", "group statistics"]
    spellings[Consent.INDIVIDUAL] += ["individual advice"]
    spellings[REFUSED] += ["no", "n", "false", "0", "declined", "I do not agree", "नहीं"]
    choice = cells.choice(spellings)
    # A bare yes does not say to what, so the import's own setting decides.
    return lambda cell: None if cells.fold(cell) in _BARE_AGREEMENT else choice(cell)


def _round(cell: str) -> str:
    """2, 2.0, 2,00 and २ are one round."""
    whole = re.fullmatch(r"(\d+)([.,]0+)?", cell)
    return western_digits(whole[1]) if whole else cell


def _review_state(cell: str) -> str | None:
    """Kobo writes "Not Approved" or validation_status_not_approved, as the export is set."""
    state = cells.fold(cell).removeprefix("validationstatus")
    if state in ("rejected", "notapproved"):
        return TURNED_DOWN
    return QUERIED if state in ("hasissues", "onhold") else None


def _uuid(cell: str) -> str | None:
    """None for anything else: a column called "interview" may just count them."""
    try:
        return str(uuid.UUID(cell))
    except ValueError:
        return None
