"""The app's own words in other languages. Languages, their catalogues and fonts are all data."""

from core.i18n.languages import (
    SOURCE_LANGUAGE,
    code_and_name,
    font_families,
    font_file,
    font_for,
    languages,
    scripts_without_font,
)
from core.i18n.messages import Message, in_every_language, phrases, translate

__all__ = [
    "SOURCE_LANGUAGE",
    "Message",
    "code_and_name",
    "font_families",
    "font_file",
    "font_for",
    "in_every_language",
    "languages",
    "phrases",
    "scripts_without_font",
    "translate",
]
