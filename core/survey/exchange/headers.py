"""The headers and spellings under which files hold a questionnaire's answers."""

from __future__ import annotations

import re
import uuid
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from difflib import get_close_matches
from functools import partial
from itertools import filterfalse

from core.i18n import Message, in_every_language
from core.survey.exchange.consent_cells import consent_column
from core.survey.form.answers import BANDED, DECLINED, Answer, AnswerError
from core.survey.form.definitions import earlier_wording
from core.survey.form.question_types import SingleChoice
from core.survey.form.questionnaire import (
    LABEL,
    RISK_CLASSES,
    STRATUM,
    Question,
    Questionnaire,
    in_language,
)
from core.survey.records.identity import parse_code, tidy_number, western_digits
from core.tables.parse import cells
from core.tables.parse.columns import Column, ValueList
from core.tables.parse.dates import DATE, Dates
from core.tables.read.table import Table

TURNED_DOWN, QUERIED = "turned down", "queried"
"""What a reviewer in Kobo or ODK Central may have said of a submission, short of approving it."""

DECLINED_LABEL = Message("Declined")
DETAIL_LABELS = {
    "respondent_id": Message("Employee number"),
    "round": Message("Round"),
    "consent": Message("Consent"),
    "interviewer": Message("Interviewer"),
    "mine": Message("Mine"),
    "date": Message("Date"),
}
"""What is recorded beside the answers."""

_DECLINED_AS = ("जवाब नहीं दिया", "refused", "prefer not to say", "won't say")
_OTHER_HEADERS = {
    STRATUM: ("post", "job title"),
    "gender": ("sex",),
    "experience": ("years of experience", "work experience"),
}
_NUMBERED = "employee emp PIS EIS NEIS personnel staff worker workman token ticket UM"
EMPLOYEE_NUMBERS = (
    *(f"{whose} {what}" for whose in _NUMBERED.split() for what in ("number", "no", "id", "code")),
    *("P no", "pers no", "personal no", "man no", "कर्मचारी संख्या"),
)
"""Headers for an employee number, the likeliest first."""
_WORDS = re.compile(r"\D+ \D+|[A-Z][a-z]{2,}|(?i:new|vacant|nil|pending|awaited)")
_FEWEST_MEANS = 8
_GRADE = re.compile(r"(?i)\(.*|\b(gr|grade|cat|category)\b.*|\b[ivx]{1,4}$")
# A "driver to the manager" is no manager, and "overman or manager" is no answer.
_NOT_A_PLAIN_TITLE = frozenset(
    {"to", "of", "for", "or", "and", "cum", "non", "not", "ex", "गैर", ""}
)
_TITLE_WORDS = {
    "executive": "engineer agent director superintendent geologist doctor",
    "supervisor": "incharge surveyor inspector",
}
"""Beside the questionnaire's own aliases, words that suggest a stratum but do not settle it."""
# In a grid of factors, a row called "Age" is not the person's age.
_GRID_ROWS = {"Age as an influence": ("Age", "उम्र")}


@dataclass(frozen=True)
class PaperCode:
    """An answer that a cell gives by the number which the paper form prints beside it."""

    cell: str
    answer: Answer


def choice_spellings(question: Question) -> dict[int | str, list[str]]:
    """Everything that a file may call each choice, for `cells.choice`."""
    spellings = {c.value: [*c.aliases, *c.label.values()] for c in question.choices}
    if earlier := earlier_wording(question):
        for value, label in ((c.value, c.label) for c in earlier.choices if c.value in spellings):
            spellings[value] += label.values()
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


def choice_list(question: Question) -> ValueList:
    """The answers that the user may give for a text which is none of the question's choices."""
    options = {str(value): label for value, label in question.labels().items()}
    options |= {str(choice.value): in_language(choice.label) for choice in question.off_scale}
    spellings = {
        cells.fold(name): str(value)
        for value, names in choice_spellings(question).items()
        for name in (*names, *_TITLE_WORDS.get(str(value), "").split())
    }

    def suggest(text: str) -> str | None:
        # A peon of a manager is a peon, and a non-executive no executive.
        own = re.sub(r"(?i)\b(to|of|for)\b.*|\bnon\W*\w+|\boffice\b", "", _GRADE.sub("", text))
        words = [own if question.name == STRATUM else text, *reversed(own.split())]
        for word in words if question.name == STRATUM else words[:1]:
            for close in get_close_matches(cells.fold(word), spellings, 1, 0.8):
                return spellings[close]
        # Most titles at a mine are those of its first and largest stratum.
        return next(iter(options)) if question.name == STRATUM else None

    shared = {"name": "factors", "label": "Answers to the factors"} if question.is_factor else {}
    return ValueList(options, suggest, **shared)  # type: ignore[arg-type]


def question_column(form: Questionnaire, question: Question) -> Column:
    position = form.questions.index(question) + 1
    # Files and online forms that were made from the first edition keep its wording.
    wordings = [question, *filter(None, [earlier_wording(question)])]
    texts = [text for each in wordings for text in (*each.text.values(), *each.title.values())]
    # Forms and spreadsheets often put the short name before the full question.
    both = [
        f"{in_language(q.title, code)} {text}" for q in wordings for code, text in q.text.items()
    ]
    without_zero = re.sub(r"(?<=\D)0+(?=\d+$)", "", question.name)
    others = _OTHER_HEADERS.get(question.name, ())
    return Column(
        question.name,
        in_language(question.title),
        aliases=(*texts, *both, without_zero, *others, f"Q{position}"),
        parse=_answer_parser(question),
        values=choice_list(question) if question.choices else None,
        one_of="any factor or the risk frequency"
        if question.is_factor or question.name == LABEL
        else "",
        grid_rows=_GRID_ROWS.get(in_language(wordings[-1].title), ()),
    )


def respondent_column(parse: cells.Parser) -> Column:
    return replace(
        _detail("respondent_id", (*EMPLOYEE_NUMBERS, "respondent"), parse),
        is_id=True,
        then=_reject_names,
    )


def _reject_names(table: Table) -> None:
    """Words among employee numbers show a table below with its columns in another order."""
    numbers = table.values["respondent_id"]
    if any(map(str.isdigit, next(filter(None, numbers), ""))):
        words = set(filter(_WORDS.fullmatch, filterfalse(str.isdigit, filter(None, numbers))))
        for position, number in enumerate(numbers if words else ()):
            if number in words:
                cause = f"“{number[:60]}” is words, where the rows above have employee numbers"
                table.reject(table.row_at(position), cause, "respondent_id")


def _reject_non_respondents(form: Questionnaire, table: Table) -> None:
    """Also a last row that alone has no number, and whose every rating is its column's mean."""
    _reject_names(table)
    *numbers, last = table.values["respondent_id"] or [None]
    if last or len(numbers) < 3 or not all(numbers):
        return
    gaps = []
    for factor in form.factors:
        *above, rating = table.values[factor.name]
        ratings = [each for each in above if isinstance(each, int)]
        if isinstance(rating, int) and len(set(ratings)) > 1:
            gaps.append(abs(rating - sum(ratings) / len(ratings)))
    if len(gaps) >= _FEWEST_MEANS and max(gaps) <= 0.5:
        cause = "it seems to hold the averages. Delete it if so; if not, give it an employee number"
        table.reject(table.row_at(len(numbers)), cause)


def survey_columns(form: Questionnaire) -> list[Column]:
    """All that an import reads from a file of interviews."""
    # Kobo and ODK give an edited submission a new instance id, but keep its root id or key.
    lasting_ids = ("interview", "rootUuid", "meta/rootUuid", "KEY")
    dates = ["interview date", "today", "start", "start time", "timestamp", "submission time"]
    dates += ["SubmissionDate", "start date", "date of interview"]
    return [
        *(question_column(form, question) for question in form.questions),
        replace(
            respondent_column(lambda cell: tidy_number(cells.identifier(cell))),
            then=partial(_reject_non_respondents, form),
        ),
        replace(
            _detail("round", ["survey round", "wave"], _round),
            in_titles=True,
            titled=lambda title: bool(re.fullmatch(r"(?i)round\s*\d+", title)),
            repeats=True,
        ),
        consent_column(DETAIL_LABELS["consent"]),
        _detail("interviewer", ["interviewer name", "enumerator", "साक्षात्कारकर्ता"]),
        _detail("mine", ["mine name", "colliery"]),
        _detail("date", dates, DATE),
        *(_band_column(name, bands) for name, bands in BANDED.items()),
        Column("interview_uuid", "Interview UUID", lasting_ids, _uuid),
        Column("submission_uuid", "Kobo or ODK submission UUID", ("_uuid", "instanceID"), _uuid),
        Column("withdrawal_code", "Withdrawal code made by a phone", parse=parse_code),
        Column("review_state", "Review in Kobo or ODK", ("_validation_status",), _review_state),
        Column("distribution_channel", "Distribution channel in Qualtrics", then=_no_trials),
        Column("questionnaire_id", "Questionnaire, as MineRisk exports it"),
    ]


def _no_trials(table: Table) -> None:
    for position, channel in enumerate(table.values["distribution_channel"]):
        if channel in ("preview", "test"):
            table.leave_out(position, "Left out, as previews or tests of the form")


def _detail(name: str, aliases: Iterable[str], parse: cells.Parser = cells.text) -> Column:
    labels = in_every_language(DETAIL_LABELS[name])
    return Column(name, labels["en"], (*labels.values(), *aliases), parse)


def _band_column(name: str, bands: Iterable[str]) -> Column:
    """Bands other than ours cannot be compared with them, and count as not given."""
    known = {cells.fold(band): band for band in bands}
    label = f"{name.capitalize()} band, as MineRisk exports it"
    return Column(f"{name}_band", label, parse=lambda cell: known.get(cells.fold(cell)))


def _answer_parser(question: Question) -> Callable[[str], Answer | PaperCode] | Dates:
    read = choice_parser(question) if isinstance(question, SingleChoice) else question.cell_parser()
    if isinstance(read, Dates):
        return read
    own = {cells.fold(str(value)) for value in question.labels()}
    declined = (*in_every_language(DECLINED_LABEL).values(), *_DECLINED_AS)
    others: dict[str, Answer] = dict.fromkeys(set(map(cells.fold, declined)) - own, DECLINED)
    for choice in question.off_scale:
        names = (str(choice.value), *choice.label.values(), *choice.aliases)
        others |= dict.fromkeys(set(map(cells.fold, names)) - own, choice.value)

    def parse(cell: str) -> Answer | PaperCode:
        if not question.has_value(cell):  # Before folding, which would lose the sign of -1.
            return str(cell)
        if other := others.get(cells.fold(cell)):
            return other
        try:
            return read(cell)
        except cells.BadValue:
            if question.choices and (keys := re.fullmatch(r"([\d ]+)(\.0)?", cell)):
                with suppress(AnswerError):
                    return PaperCode(cell, question.from_keys(keys[1]))
            raise

    return parse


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
