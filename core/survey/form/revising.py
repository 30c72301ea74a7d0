"""Taking an edited questionnaire as the next version, so that earlier answers keep their meaning.

Answers are pooled by `Question.key`. A question keeps its key if its wording is the same, or if
the user says that it is only reworded; every other question gets a key that was never used.
"""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from enum import StrEnum, auto
from pathlib import Path

from core.errors import MineRiskError
from core.study.backups import back_up
from core.study.imports import recording
from core.study.study import Study
from core.survey.form.definitions import first_edition, new_meanings, standard_questionnaire
from core.survey.form.editing import problems, quoted, remarks
from core.survey.form.question_types import SingleChoice
from core.survey.form.questionnaire import Item, Question, Questionnaire, Text, in_language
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
    before: list[str]
    after: list[str]
    """The question, then each translation and choice that differs."""
    can_be_same: bool
    """False if earlier answers would not fit it, as when a choice is gone."""


@dataclass(frozen=True)
class Proposal:
    """An edited questionnaire set against the study's current one."""

    current: Questionnaire
    form: Questionnaire
    kept_keys: dict[str, str]
    """By name, the key of each question that is worded as it was before."""
    changes: list[QuestionChange]
    added: list[Question]
    removed: list[Question]
    suggested: dict[str, Meaning] = field(default_factory=dict)
    """The decisions that need not be asked for, by name."""

    def summary(self) -> list[str]:
        """The differences that need no decision, one sentence each."""
        old_names = {question.key: question.name for question in self.current.questions}
        old_skips = {question.name: question.relevant for question in self.current.questions}
        old_languages = self.current.languages
        lists = {
            "Added": list(map(quoted, self.added)),
            "No longer asked": list(map(quoted, self.removed)),
            "Renamed": [
                f"{old_names[key]} to {name}"
                for name, key in self.kept_keys.items()
                if old_names.get(key, name) != name
            ],
            "Asked again": [name for name, key in self.kept_keys.items() if key not in old_names],
            "Asked only of some": [
                f"{quoted(q)} (if {q.relevant})"
                for q in self.form.questions
                if q.relevant and q.relevant != old_skips.get(q.name)
            ],
            "Now asked of everyone": [
                quoted(q) for q in self.form.questions if old_skips.get(q.name) and not q.relevant
            ],
            "New languages": [
                n for code, n in self.form.languages.items() if code not in old_languages
            ],
            "Languages dropped": [
                n for code, n in old_languages.items() if code not in self.form.languages
            ],
        }
        for change in (each for each in self.changes if each.name not in self.suggested):
            for code in _left_behind(self.current[change.name], self.form[change.name]):
                stale = f"Reworded, but still in the old wording in {self.form.languages[code]}"
                lists.setdefault(stale, []).append(quoted(self.form[change.name]))
        lines = [f"{what}: {', '.join(names)}." for what, names in lists.items() if names]
        if self.form.consent != self.current.consent:
            lines.append("The consent notice has changed.")
        return lines + remarks(self.form)


def propose_version(study: Study, path: Path, *, adding: bool = False) -> Proposal:
    """Read an XLSForm and find what it changes. With `adding`, it only adds to the current form."""
    return propose_form(study, read_xlsform(path, current_form(study), adding=adding), path.name)


def propose_mended_wording(study: Study) -> Proposal:
    """Today's standard wording in the place of the first edition's. A study's own changes stay."""
    current, old, new = current_form(study), first_edition(), standard_questionnaire()
    if not (outdated := outdated_questions(current)):
        raise MineRiskError("This study has no question in the earlier standard wording.")
    meanings = {n: Meaning.NEW if n in new_meanings() else Meaning.SAME for n in outdated}
    names = {item.name for item in current.items}
    items: list[Item] = []
    for item in current.items:
        items += [note for note in _lead_in(item, current) if note.name not in names]
        items.append(_mended(item, meanings.get(item.name)) if isinstance(item, Question) else item)

    def updated(own: Text, before: Text, after: Text) -> Text:
        return own | after if in_language(own) == in_language(before) else own

    form = replace(
        current,
        items=items,
        consent=new.consent
        if in_language(current.consent) == old.consent["en"]
        else current.consent,
        prompt=updated(current.prompt, old.prompt, new.prompt),
        groups={
            g: updated(text, old.groups.get(g, {}), new.groups.get(g, {}))
            for g, text in current.groups.items()
        },
    )
    proposal = propose_form(study, form, "The mended wording")
    suggested = {
        change.name: meanings.get(change.name, Meaning.SAME) if change.can_be_same else Meaning.NEW
        for change in proposal.changes
    }
    return replace(proposal, suggested=suggested)


def outdated_questions(form: Questionnaire) -> list[str]:
    """The standard questions that the form asks as the first edition did, if any was mended."""
    old, new = first_edition(), standard_questionnaire()
    names = [
        q.name
        for q in form.questions
        if q.name in old and q.text.get("en") == old[q.name].text["en"]
    ]
    return names if any(old[name].text["en"] != new[name].text["en"] for name in names) else []


def propose_form(study: Study, form: Questionnaire, source: str = "This") -> Proposal:
    """Find what an edited questionnaire changes. `source` is what a message calls it."""
    study.require_office("The questionnaire is changed at the office, and comes in a field pack.")
    for item, problem in problems(form)[:1]:
        raise MineRiskError(f"{item.name}: {problem}." if item else f"{problem}.")
    current = current_form(study)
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
    if replace(_keyed(form, kept), version=current.version) == current:
        raise MineRiskError(f"{source} is the same as version {current.version}, now in use.")
    return Proposal(current, form, kept, changes, added, list(left.values()))


def adopt_version(
    study: Study, proposal: Proposal, decisions: Mapping[str, Meaning]
) -> Questionnaire:
    """Store the proposal as the next version, given a decision on each of its changes."""
    decisions = {**proposal.suggested, **decisions}
    _check_decisions(proposal, decisions)
    back_up(study, "before new questionnaire")
    with recording(study, "questionnaire") as entry:
        current = current_form(study)
        if current.id != proposal.current.id:
            raise MineRiskError("The questionnaire has changed meanwhile. Start from the new one.")
        used = {question.key for form in all_forms(study).values() for question in form.questions}
        names = [question.name for question in proposal.form.questions]
        keys = {name: f"{name}.{current.version + 1}" if name in used else name for name in names}
        keys |= {name: current[name].key for name, d in decisions.items() if d is Meaning.SAME}
        items = [
            _without_old_title(current[item.name], item)
            if decisions.get(item.name) is Meaning.NEW and item.name not in proposal.suggested
            else item
            for item in proposal.form.items
        ]
        keyed = _keyed(replace(proposal.form, items=items), keys | proposal.kept_keys)
        form = add_form(study, keyed)
        entry.summary = f"Added version {form.version}."
    return form


def _keyed(form: Questionnaire, keys: Mapping[str, str]) -> Questionnaire:
    items = [
        replace(i, key=keys.get(i.name, "")) if isinstance(i, Question) else i for i in form.items
    ]
    return replace(form, items=items)


def _lead_in(item: Item, form: Questionnaire) -> list[Item]:
    """The standard form's notes that come just before this item, or before the first factor."""
    standard = standard_questionnaire()
    name = (
        standard.factors[0].name if item is form.factors[0] else "" if item.is_factor else item.name
    )
    notes: list[Item] = []
    for each in standard.items:
        if each.name == name:
            return notes
        notes = [] if isinstance(each, Question) else [*notes, each]
    return []


def _mended(question: Question, meaning: Meaning | None) -> Question:
    """`meaning` is None for a study's own question, which takes at most the new scale."""
    model = question.name if meaning else first_edition().factors[0].name
    old, new = first_edition()[model], standard_questionnaire()[model]
    if meaning:
        # Another language's wording stays only where it still asks the same.
        kept = meaning is Meaning.SAME
        question = replace(
            question,
            title=(question.title if kept else {}) | new.title,
            text=(question.text if kept else {}) | new.text,
            hint=question.hint | new.hint,
        )
    if question.labels() != old.labels() or question.is_factor != old.is_factor:
        return question
    own = {choice.value: choice for choice in question.choices}
    choices = [
        replace(
            c,
            label=own[c.value].label | c.label,
            aliases=[*dict.fromkeys(c.aliases + own[c.value].aliases)],
        )
        for c in new.choices
    ]
    return replace(question, choices=choices, off_scale=question.off_scale or new.off_scale)


def _check_decisions(proposal: Proposal, decisions: Mapping[str, Meaning]) -> None:
    changes = {change.name: change for change in proposal.changes}
    if unknown := [name for name in decisions if name not in changes]:
        raise MineRiskError(f"There is no changed question named {', '.join(unknown)}.")
    if undecided := [change for name, change in changes.items() if name not in decisions]:
        listed = "".join(
            f"\n{c.name}\n  was: {' · '.join(c.before)}\n  now: {' · '.join(c.after)}"
            for c in undecided
        )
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
        stale = _left_behind(old, new)
        if decision is Meaning.NEW and stale:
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
                    and _same_type(question, old)
                    and question.name not in kept
                    and old.key not in kept.values()
                    and _same_wording(old_wording, wordings[question.name])
                ):
                    kept[question.name] = old.key
    return kept


def _left_behind(old: Question, new: Question) -> list[str]:
    """The languages whose text is as it was, although that of another has changed."""
    shared = [code for code in new.text if code in old.text]
    same = [code for code in shared if new.text[code] == old.text[code]]
    return same if same != shared else []


def _same_type(old: Question, new: Question) -> bool:
    """A choice that is made a factor keeps its answers."""
    return old.kind == new.kind or (isinstance(old, SingleChoice) and isinstance(new, SingleChoice))


def _wording(form: Questionnaire, question: Question) -> dict[str, Text]:
    """All that a respondent hears: the question, the prompt for factors and each choice."""
    prompt = {"prompt": form.prompt} if question.is_factor else {}
    choices = {
        f"choice {choice.value}": choice.label
        for choice in (*question.choices, *question.off_scale)
    }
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
        mark = "" if part in ("text", "prompt") else "• "
        for first, second in _differing(before.get(part, {}), after.get(part, {})):
            was += [mark + first] if first and first not in was else []
            now += [mark + second] if second and second not in now else []
    offered = [{*question.labels(), *question.non_answers()} for question in (old, new)]
    fits = _same_type(old, new) and offered[0] <= offered[1]
    return QuestionChange(new.name, was, now, fits)


def _without_old_title(old: Question, new: Item) -> Item:
    """Charts would otherwise call the new question by the old one's short name."""
    title = {
        code: words
        if new.title.get(code) == old.title.get(code) and words != old.text.get(code)
        else new.title.get(code, words)
        for code, words in new.text.items()
    }
    return replace(new, title=title)
