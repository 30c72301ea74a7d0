"""The languages that resources/languages.toml lists, and the fonts for their scripts."""

import tomllib
import unicodedata
from functools import cache
from pathlib import Path

import resources

SOURCE_LANGUAGE = "en"
"""The language of the code's own texts, which needs no catalogue."""


@cache
def _listed() -> dict[str, dict[str, str]]:
    return tomllib.loads((resources.FOLDER / "languages.toml").read_text("utf-8"))


def catalogue_files(code: str) -> list[Path]:
    if code not in _listed():
        return []
    return sorted((resources.FOLDER / "translations" / code).glob("*.po"))


@cache
def languages() -> dict[str, str]:
    """The own name of each language that the window is translated into, by its code."""
    return {
        code: language["name"]
        for code, language in _listed().items()
        if code == SOURCE_LANGUAGE or (catalogue_files(code) and not language.get("printouts_only"))
    }


def code_and_name(name: str) -> tuple[str, str] | None:
    """The code and own name of the listed language that is called `name`, in any letter case."""
    for code, language in _listed().items():
        if name.casefold() in map(str.casefold, [language["name"], *language.get("also", ())]):
            return code, language["name"]
    return None


def font_families() -> list[str]:
    """The bundled font families. A letter is drawn in the first of them that has it."""
    return list(dict.fromkeys(language["font"] for language in _listed().values()))


def font_file(family: str, bold: bool = False) -> Path:
    return resources.FONTS / f"{family.replace(' ', '')}-{'Bold' if bold else 'Regular'}.ttf"


@cache
def _characters(family: str) -> frozenset[str]:
    from fontTools.ttLib import TTFont

    with TTFont(font_file(family), lazy=True) as font:
        return frozenset(map(chr, font.getBestCmap()))


def font_for(character: str) -> str | None:
    """The first bundled family that has the character."""
    return next((family for family in font_families() if character in _characters(family)), None)


def scripts_without_font(text: str) -> list[str]:
    """The scripts, such as "Gujarati", of the letters in `text` that a PDF would leave blank."""
    missing = (letter for letter in set(text) if letter.isalpha() and not font_for(letter))
    return sorted({unicodedata.name(letter, "Unnamed").split()[0].title() for letter in missing})
