"""The words that a study adds to the glossary: its mines' own terms, dialect and shorthand."""

from collections.abc import Iterable, Mapping

from core.errors import MineRiskError
from core.i18n import Message
from core.injury.store.count_rows import forget_alerts
from core.injury.text.hindi.glossary import Glossary, term_words
from core.injury.text.hindi.translator import STANDARD, Translator
from core.study.study import Study, Topic

MOST_TERMS = 5_000
LONGEST_MEANING = 100
_SETTING = "glossary"


def own_terms(study: Study) -> dict[str, str]:
    """The English for each term, as it was typed."""
    return dict(study.setting(_SETTING, {}))


def translator_of(study: Study | None) -> Translator:
    return study.cached(_translator, Topic.INJURY_MODEL) if study else STANDARD


def _translator(study: Study) -> Translator:
    terms = own_terms(study)
    return Translator(terms) if terms else STANDARD


def change_terms(study: Study, added: Mapping[str, str], removed: Iterable[str] = ()) -> None:
    """Remove and add terms, all or none. One that is there, in any letter case, is replaced."""
    study.require_office()
    with study.transaction(Topic.INJURY_MODEL):
        terms = {tuple(term_words(term)): (term, text) for term, text in own_terms(study).items()}
        for term in removed:
            if not terms.pop(tuple(term_words(term)), None):
                raise MineRiskError(
                    Message("“{term}” is not one of this study's own words.", term=term)
                )
        for term, english in added.items():
            terms[tuple(term_words(term))] = _checked(term, english)
        if len(terms) > MOST_TERMS:
            raise MineRiskError(Message("A study can add at most {most:,} words.", most=MOST_TERMS))
        study.set_setting(_SETTING, dict(sorted(terms.values())), Topic.INJURY_MODEL)
        forget_alerts(study)
        study.log("Changed the glossary")


def pass_on_terms(source: Study, target: Study) -> None:
    """Give a pack, or the laptop that takes it, the office's words."""
    if own_terms(source) != own_terms(target):
        target.set_setting(_SETTING, own_terms(source), Topic.INJURY_MODEL)
        forget_alerts(target)


def _checked(term: str, english: str) -> tuple[str, str]:
    term, english = " ".join(term.split()), " ".join(english.split())
    if not any(map(str.isalpha, term)):
        raise MineRiskError(Message("Give the word as it is typed in narratives."))
    if len(term_words(term)) > Glossary.LONGEST_TERM:
        raise MineRiskError(
            Message(
                "A term has at most {most} words: “{term}”.", most=Glossary.LONGEST_TERM, term=term
            )
        )
    if not (english.isascii() and any(map(str.isalpha, english))):
        raise MineRiskError(Message("Give the meaning of “{term}” in English.", term=term))
    if len(english) > LONGEST_MEANING:
        raise MineRiskError(
            Message(
                "Keep the meaning of “{term}” within {most} letters.",
                term=term,
                most=LONGEST_MEANING,
            )
        )
    return term, english
