"""A document in one of the questionnaire's languages."""

from pathlib import Path

import resources
from core.errors import MineRiskError
from core.i18n import Message, scripts_without_font
from core.reporting.palette import PRINT
from core.reporting.pdf.document import Document
from core.survey.form.questionnaire import Questionnaire, Text, in_language
from core.survey.form.xlsform import language_named


class WordedDocument(Document):
    """The app's own words are in English where it has no translation into that language."""

    def __init__(self, form: Questionnaire, language: str, title: Message, study_name: str) -> None:
        asked, names = language, {name.casefold(): code for code, name in form.languages.items()}
        if (language := asked.lower()) not in form.languages:
            language = names.get(asked.casefold()) or language_named(asked)[0]
        if language not in form.languages:
            known = ", ".join(form.languages)
            raise MineRiskError(f"The questionnaire has no language {asked!r}. It has: {known}.")
        self.form, self.language = form, language
        version = self.tr("Form version {version}", version=form.version)
        super().__init__(
            title.in_language(language), " · ".join(filter(None, (study_name, version)))
        )

    def tr(self, text: str, **values: object) -> str:
        return Message(text, **values).in_language(self.language)

    def said(self, text: Text) -> str:
        """The wording in this language. A script with no font would print blank, and is refused."""
        words = in_language(text, self.language)
        if scripts := scripts_without_font(words):
            raise MineRiskError(
                Message(
                    "MineRisk has no font for the {script} script, so it cannot print this.",
                    script=scripts[0],
                )
            )
        return words

    def picture(self, name: str, left: float, top: float, side: float) -> None:
        drawing = (resources.PICTURES / f"{name}.svg").read_bytes()
        self.image(drawing.replace(b"currentColor", PRINT.text.encode()), left, top, side, side)

    def save(self, path: Path) -> None:
        if path.suffix.lower() != ".pdf":
            raise MineRiskError(f"This is a PDF: try {path.stem}.pdf.")
        super().save(path)
