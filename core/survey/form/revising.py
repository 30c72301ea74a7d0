"""Taking an edited XLSForm as the next version, so that earlier interviews keep their meaning.

Answers are pooled by `Question.key`. A question keeps its key if its wording is the same, or if
the user says that it is only reworded; every other question gets a key that was never used.
"""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace
from enum import StrEnum, auto
from pathlib import Path

from core.errors import MineRiskError
from core.study.backups import back_up
from core.study.imports import recording
from core.study.study import Study
from core.survey.form.questionnaire import Question, Questionnaire, Text, in_language
from core.survey.form.versions import add_form, all_forms, current_form
from core.survey.form.xlsform_reader import read_xlsform


class Meaning(StrEnum):
    SAME = auto()
    """The same question reworded: old and new answers are pooled."""
    NEW = auto()
    """Another question under the old name: earlier answers stay apart."""


@dataclass(frozen=True)
class QuestionChange:
    """A question whose name stays and whose wording does not."""

    name: str
    before: str
    after: str
    can_be_same: bool
    """False if earlier answers would not fit it, as when a choice is gone."""


@dataclass(frozen=True)
class Proposal:
    """An XLSForm set against the study's current questionnaire."""

    current: Questionnaire
    form: Questionnaire
    kept_keys: dict[str, str]
    """By name, the key of each question that is worded as it was before."""
    changes: list[QuestionChange]
    added: list[Question]
    removed: list[Question]

    def summary(self) -> list[str]:
        """The differences that need no decision, one sentence each."""
        old_names = {question.key: question.name for question in self.current.questions}
        old_languages = self.current.languages
        lists = {
            "Added": [question.name for question in self.added],
            "No longer asked": [question.name for question in self.removed],
            "Renamed": [
                f"{old_names[key]} to {name}"
                for name, key in self.kept_keys.items()
                if old_names.get(key, name) != name
            ],
            "Asked again": [name for name, key in self.kept_keys.items() if key not in old_names],
            "New languages": [
                n for code, n in self.form.languages.items() if code not in old_languages
            ],
            "Languages dropped": [
                n for code, n in old_languages.items() if code not in self.form.languages
            ],
        }
        lines = [f"{what}: {', '.join(names)}." for what, names in lists.items() if names]
        if self.form.consent != self.current.consent:
            lines.append("The consent notice has changed.")
        return lines


def propose_version(study: Study, path: Path) -> Proposal:
    """Read an XLSForm and find what it changes. Nothing is stored yet."""
    study.require_office("The questionnaire is changed at the office, and comes in a field pack.")
    current = current_form(study)
    form = read_xlsform(path, fallback=current)
    kept = _kept_keys(form, list(reversed(all_forms(study).values())))
    left = {q.name: q for q in current.questions if q.key not in kept.values()}
    changes, added = [], []
    for question in form.questions:
        if question.name in kept:
            continue
        if old := left.pop(question.name, None):
            changes.append(_change(current, old, form, question))
        else:
            added.append(question)
    keyed = [replace(q, key=kept.get(q.name, "")) for q in form.questions]
    if replace(form, version=current.version, questions=keyed) == current:
        raise MineRiskError(f"{path.name} is the same as version {current.version}, now in use.")
    return Proposal(current, form, kept, changes, added, list(left.values()))


def adopt_version(
    study: Study, proposal: Proposal, decisions: Mapping[str, Meaning]
) -> Questionnaire:
    """Store the proposal as the next version, given a decision on each of its changes."""
    _check_decisions(proposal, decisions)
    back_up(study, "before new questionnaire")
    with recording(study, "questionnaire") as entry:
        if current_form(study).id != proposal.current.id:
            raise MineRiskError("The questionnaire has changed meanwhile. Import the file again.")
        used = {question.key for form in all_forms(study).values() for question in form.questions}
        questions = []
        for question in proposal.form.questions:
            name = question.name
            if name in proposal.kept_keys:
                key = proposal.kept_keys[name]
            elif decisions.get(name) is Meaning.SAME:
                key = proposal.current[name].key
            else:
                key = f"{name}.{proposal.current.version + 1}" if name in used else name
            if decisions.get(name) is Meaning.NEW:
                question = _without_old_title(proposal.current[name], question)
            questions.append(replace(question, key=key))
        form = add_form(study, replace(proposal.form, questions=questions))
        entry.summary = f"Added version {form.version}."
    return form


def _check_decisions(proposal: Proposal, decisions: Mapping[str, Meaning]) -> None:
    changes = {change.name: change for change in proposal.changes}
    if unknown := [name for name in decisions if name not in changes]:
        raise MineRiskError(f"There is no changed question named {', '.join(unknown)}.")
    if undecided := [change for name, change in changes.items() if name not in decisions]:
        listed = "".join(f"\n{c.name}\n  was: {c.before}\n  now: {c.after}" for c in undecided)
        raise MineRiskError(
            "Say of each changed question whether it is the same one reworded or a new one "
            f"(on the command line, --same NAME or --new NAME).{listed}"
        )
    for name, decision in decisions.items():
        old, new = proposal.current[name], proposal.form[name]
        if decision is Meaning.SAME and not changes[name].can_be_same:
            raise MineRiskError(
                f"{name} cannot be the same question: earlier answers do not fit its new choices."
            )
        stale = [code for code, words in new.text.items() if words == old.text.get(code)]
        if decision is Meaning.NEW and 0 < len(stale) < len(new.text):
            raise MineRiskError(
                f"{name} is a new question, but in {proposal.form.languages[stale[0]]} it still "
                "has the old wording. Translate it, or clear that label."
            )


def _kept_keys(form: Questionnaire, newest_first: list[Questionnaire]) -> dict[str, str]:
    """Questions are recognised by their wording, so renumbering them mixes up no answers."""
    kept: dict[str, str] = {}
    wordings = {question.name: _wording(form, question) for question in form.questions}
    earlier = [
        (old, _wording(version, old)) for version in newest_first for old in version.questions
    ]
    for by_name in (True, False):
        for old, old_wording in earlier:
            for question in form.questions:
                if (
                    (question.name == old.name) == by_name
                    and question.kind == old.kind
                    and question.name not in kept
                    and old.key not in kept.values()
                    and _same_wording(old_wording, wordings[question.name])
                ):
                    kept[question.name] = old.key
    return kept


def _wording(form: Questionnaire, question: Question) -> dict[str, Text]:
    """All that a respondent hears: the question, the prompt for factors and each choice."""
    prompt = {"prompt": form.prompt} if question.is_factor else {}
    choices = {f"{choice.value} = ": choice.label for choice in question.choices}
    return {"text": question.text, **prompt, **choices}


def _same_wording(old: dict[str, Text], new: dict[str, Text]) -> bool:
    return old.keys() == new.keys() and not any(_differing(old[p], new[p]) for p in old)


def _differing(old: Text, new: Text) -> list[tuple[str, str]]:
    """The wordings that differ. Adding or dropping a translation changes no meaning."""
    pairs = [(old[code], new[code]) for code in old if code in new]
    return [
        (before, after)
        for before, after in pairs or [(in_language(old), in_language(new))]
        if before != after and before.split() != after.split()
    ]


def _change(
    current: Questionnaire, old: Question, form: Questionnaire, new: Question
) -> QuestionChange:
    before, after = _wording(current, old), _wording(form, new)
    was, now = [in_language(old.text)], [in_language(new.text)]
    for part in {**before, **after}:
        mark = "" if part in ("text", "prompt") else part
        for first, second in _differing(before.get(part, {}), after.get(part, {})):
            was += [mark + first] if first and first not in was else []
            now += [mark + second] if second and second not in now else []
    fits = old.kind == new.kind and set(old.labels()) <= set(new.labels())
    return QuestionChange(new.name, " · ".join(was), " · ".join(now), fits)


def _without_old_title(old: Question, new: Question) -> Question:
    """Charts would otherwise call the new question by the old one's short name."""
    title = {
        code: words
        if new.title[code] == old.title.get(code) and words != old.text.get(code)
        else new.title[code]
        for code, words in new.text.items()
    }
    return replace(new, title=title)
