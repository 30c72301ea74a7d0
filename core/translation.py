"""The app's own words in the interviewer's language. The English text is the key."""

import re
import tomllib
from functools import cache
from string import Formatter

import resources

LANGUAGES = {"en": "English", "hi": "हिंदी"}


@cache
def catalogue(language: str) -> dict[str, str]:
    phrases: dict[str, str] = {}
    for file in sorted((resources.FOLDER / "translations" / language).glob("*.toml")):
        phrases |= tomllib.loads(file.read_text("utf-8"))
    return phrases


def translate(text: str, language: str, /, **values: object) -> str:
    """`text` in `language`, or in English where it has no translation, with `values` filled in."""
    template = catalogue(language).get(text, text)
    return template.format(**values) if values else template


def translate_message(message: str, language: str) -> str:
    """Translate an error's finished message by finding the template that it was made from.

    This lets the core raise errors without knowing who will read them.
    """
    if message in catalogue(language):
        return catalogue(language)[message]
    for pattern, template in _patterns(language):
        if match := pattern.fullmatch(message):
            parts = match.groupdict().items()
            return template.format(**{k: translate_message(v, language) for k, v in parts})
    return message


@cache
def _patterns(language: str) -> list[tuple[re.Pattern[str], str]]:
    """Templates of whole sentences or clauses, longest first so that the most exact one wins."""
    patterns = []
    for english in sorted(catalogue(language), key=len, reverse=True):
        pieces = list(Formatter().parse(english))
        names = [name for _, name, _, _ in pieces if name]
        fixed_words = sum(len(literal.split()) for literal, *_ in pieces)
        if names and len(set(names)) == len(names) and fixed_words >= 4:
            pattern = "".join(
                re.escape(literal) + (f"(?P<{name}>.+?)" if name else "")
                for literal, name, _, _ in pieces
            )
            template = re.sub(r"\{(\w+)[:!][^}]*\}", r"{\1}", catalogue(language)[english])
            patterns.append((re.compile(pattern, re.DOTALL), template))
    return patterns
