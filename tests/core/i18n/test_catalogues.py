"""Every marked text has its translation, and every translation fits its text."""

import ast
import tomllib
from functools import cache
from string import Formatter

import pytest
from babel.messages.pofile import read_po

import resources
from core.i18n.languages import catalogue_files

ROOT = resources.FOLDER.parent
MARKERS = {"tr", "_tr", "Message"}
translations = pytest.mark.parametrize(
    "code", sorted(each.name for each in (resources.FOLDER / "translations").iterdir())
)


@cache
def marked_texts():
    """Each text in the code, or its singular and plural, that is to be translated."""
    found = set()
    for file in [*(ROOT / "core").rglob("*.py"), *(ROOT / "gui").rglob("*.py")]:
        for node in ast.walk(ast.parse(file.read_text("utf-8"))):
            match node:
                case ast.Call(
                    func=ast.Name(id=name) | ast.Attribute(attr=name), args=[first, *_] as forms
                ) if name in MARKERS:
                    assert not isinstance(first, ast.JoinedStr), (
                        f"An f-string: {file}:{node.lineno}"
                    )
                    if isinstance(first, ast.Constant):
                        found.add(tuple(form.value for form in forms))
    return found


@cache
def entries(code):
    """The English forms and the translated forms of each entry in the language's files."""
    found = []
    for file in catalogue_files(code):
        with file.open("rb") as source:
            catalogue = read_po(source, abort_invalid=True)
        assert catalogue.locale_identifier == code, f"{file.name} needs the header of its siblings"
        for entry in catalogue:
            if entry.id and not entry.fuzzy:
                forms = entry.id, entry.string
                found.append(forms if entry.pluralizable else tuple((form,) for form in forms))
    return found


def blanks(template):
    return {name for _, name, _, _ in Formatter().parse(template) if name}


def test_every_marked_text_has_its_hindi():
    assert len(marked_texts()) > 300
    translated = {english for english, hindi in entries("hi") if all(hindi)}
    assert sorted(marked_texts() - translated) == []


@translations
def test_each_translation_has_the_blanks_of_its_english(code):
    wrong = [
        english
        for english, forms in entries(code)
        if any(form and blanks(form) != blanks(english[-1]) for form in forms)
    ]
    assert wrong == []


def test_the_labels_and_measures_that_are_data_have_their_hindi():
    codes, measures = (
        tomllib.loads((resources.FOLDER / name).read_text("utf-8")).values()
        for name in ("injury_codes.toml", "measures.toml")
    )
    texts = {label for field in codes for label in field.values()} | {m["text"] for m in measures}
    assert len(texts) > 400
    assert sorted(texts - {english[0] for english, _ in entries("hi")}) == []


def test_no_text_has_two_translations():
    seen = {}
    assert [text for text, hindi in entries("hi") if seen.setdefault(text, hindi) != hindi] == []
