"""Texts that carry their template and values, and the gettext catalogues that translate them."""

from __future__ import annotations

import gettext
import io
from collections.abc import Mapping
from functools import cache
from typing import Any

from core.i18n.languages import SOURCE_LANGUAGE, catalogue_files, languages


class Message(str):
    """A text that can be put into another language later. As a string it is the English.

        Message("{name} is damaged.", name=path.name)
        Message("{count} day left", "{count} days left", count=days)

    With a plural form, the value `count` chooses the form. A value that is itself a `Message` is
    translated with the rest.
    """

    template: str
    plural: str | None
    values: dict[str, Any]

    def __new__(cls, template: str, plural: str | None = None, /, **values: Any) -> Message:
        return cls._worded(SOURCE_LANGUAGE, template, plural, values)

    @staticmethod
    def worded(wordings: Mapping[str, str]) -> Message:
        """A text that brings its own translations, by language code, as a questionnaire's do."""
        return _OwnWording.chosen(wordings, SOURCE_LANGUAGE)

    def in_language(self, code: str) -> Message:
        """The same message in that language, or in English where it has no translation."""
        return self._worded(code, self.template, self.plural, self.values)

    @classmethod
    def _worded(
        cls, code: str, template: str, plural: str | None, values: dict[str, Any]
    ) -> Message:
        if plural is None:
            text = catalogue(code).gettext(template) if template else ""
        else:
            text = catalogue(code).ngettext(template, plural, int(values["count"]))
        if values:
            text = text.format_map({name: translate(v, code) for name, v in values.items()})
        message = str.__new__(cls, text)
        message.template, message.plural, message.values = template, plural, values
        return message


class _OwnWording(Message):
    @classmethod
    def chosen(cls, wordings: Mapping[str, str], code: str) -> Message:
        texts = wordings.get(code), wordings.get(SOURCE_LANGUAGE), *wordings.values()
        message = cls(next(filter(None, texts), ""))
        message.values = dict(wordings)
        return message

    def in_language(self, code: str) -> Message:
        return self.chosen(self.values, code)


def translate(text: Any, code: str) -> Any:
    """A `Message` in that language. Anything else, such as a user's own text, stays as it is."""
    return text.in_language(code) if isinstance(text, Message) else text


def phrases(*parts: str, separator: str = " ") -> str:
    """The parts that are not empty, joined so that each can still be translated."""
    values = {f"part{place}": part for place, part in enumerate(parts) if part}
    return Message(separator.join(f"{{{name}}}" for name in values), **values)


def in_every_language(message: Message) -> dict[str, str]:
    """The message by language code, as a questionnaire holds its wording."""
    return {code: str(message.in_language(code)) for code in languages()}


@cache
def catalogue(code: str) -> gettext.NullTranslations:
    """All of a language's .po files. They are compiled in memory, so none can be out of date."""
    merged = gettext.NullTranslations()
    for file in catalogue_files(code):
        from babel.messages import mofile, pofile  # English, which has no files, starts without it.

        compiled = io.BytesIO()
        with file.open("rb") as source:
            mofile.write_mo(compiled, pofile.read_po(source))
        compiled.seek(0)
        merged.add_fallback(gettext.GNUTranslations(compiled))
    return merged
