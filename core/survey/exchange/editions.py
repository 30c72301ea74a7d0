"""Files that word the standard factors as the first edition did, where they asked something else.

Their answers are stored under that wording, in version 0 of the study's questionnaire, and so are
never pooled with today's. A study in which nothing was asked yet takes that version as its own.
"""

from dataclasses import replace

from core.errors import MineRiskError
from core.study.study import Study
from core.survey.form.definitions import (
    FIRST_EDITION_ID,
    earlier_wording,
    first_edition,
    new_meanings,
    standard_questionnaire,
)
from core.survey.form.questionnaire import Question, Questionnaire
from core.survey.form.versions import all_forms, identified, store_form
from core.survey.store import forms as store
from core.tables.parse.cells import fold
from core.tables.read.table import Table
from core.text import counted, listed


def as_first_edition(study: Study, form: Questionnaire, table: Table) -> Questionnaire | None:
    """The version that the file answers, if its wording shows that this is not `form`.

    The study may not have it yet: see `adopt_first_edition`.
    """
    changed = {q.name: old for q in form.questions if (old := _meant_otherwise(q))}
    if not changed:
        return None
    marks = set(table.values["questionnaire_id"]) - {None, form.id}
    # Another study's export has the id of that study's version 0.
    exported = marks and marks <= {FIRST_EDITION_ID, _version_zero(form, changed).id}
    if not (exported or _is_worded_as(changed, form, table)):
        return None
    for known in reversed(all_forms(study).values()):
        if all(name in known and known[name].text == old.text for name, old in changed.items()):
            return known
    if not study.at_office:
        raise MineRiskError(f"{table.path.name} has an earlier wording. Import it at the office.")
    return _version_zero(form, changed)


def adopt_first_edition(study: Study, form: Questionnaire) -> str:
    """Add the result of `as_first_edition` to the study. Returns what to tell the user."""
    others = list(all_forms(study))
    store_form(study, form)
    factors = counted(sum(question.key.endswith(".0") for question in form.questions), "factor")
    start = f"The file has the wording of MineRisk 1.0.0, in which {factors} asked something else."
    if len(others) > 1 or store.has_been_used(study):
        return f"{start} Its answers to those are kept apart from today's, as version 0."
    store.remove(study, others[0])
    return (
        f"{start} The study now asks that wording too, as version 0, so that rounds can be "
        "compared. For today's, see Study, then Questionnaire (`survey mend-form`)."
    )


def _version_zero(form: Questionnaire, changed: dict[str, Question]) -> Questionnaire:
    """The form as the first edition worded it, with keys of their own for the changed factors."""
    if form.items == standard_questionnaire().items:
        form = replace(form, items=first_edition().items, prompt=first_edition().prompt)
    keyed = {name: replace(question, key=f"{name}.0") for name, question in changed.items()}
    return identified(replace(form, items=[keyed.get(i.name, i) for i in form.items], version=0))


def _meant_otherwise(question: Question) -> Question | None:
    return earlier_wording(question) if question.name in new_meanings() else None


def _is_worded_as(earlier: dict[str, Question], form: Questionnaire, table: Table) -> bool:
    """A short title counts only where no header has today's wording."""
    headers = {name: fold(table.header_of(name)) for name in earlier if name in table.present}

    def having(questions: dict[str, Question] | Questionnaire, part: str) -> list[str]:
        return [
            name
            for name, header in headers.items()
            if any(fold(text) in header for text in getattr(questions[name], part).values())
        ]

    def only(one: list[str], other: list[str]) -> list[str]:
        return [f"“{table.header_of(name)}”" for name in one if name not in other]

    old_texts, new_texts = having(earlier, "text"), having(form, "text")
    old, new = only(old_texts, new_texts), only(new_texts, old_texts)
    if old and new:
        raise MineRiskError(
            f"{table.path.name} mixes two editions of the questionnaire: {listed(old, 2)} is from "
            f"the first, and {listed(new, 2)} from today's. Leave out the columns of one."
        )
    if old:
        return True
    old_titles, new_titles = having(earlier, "title"), having(form, "title")
    return bool(only(old_titles, new_titles)) and not (new or only(new_titles, old_titles))
