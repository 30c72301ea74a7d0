"""The blank questionnaire on A4, for when there is no laptop. Its numbers are the keypad's keys."""

from itertools import groupby
from pathlib import Path

from fpdf.enums import MethodReturnValue

from core.errors import MineRiskError
from core.i18n import Message
from core.reporting.palette import PRINT, channels
from core.reporting.pdf.document import Document
from core.survey.form.questionnaire import Question, Questionnaire, Text, in_language

_LINE = 4.8
_BOX = 5.0
_INDENT = 8.0
_SCALE_COLUMN = 12.5


def write_paper_form(form: Questionnaire, path: Path, language: str, study_name: str = "") -> None:
    if language not in form.languages:
        known = ", ".join(form.languages)
        raise MineRiskError(f"The questionnaire has no language {language!r}. It has: {known}.")
    if path.suffix.lower() != ".pdf":
        raise MineRiskError(f"The form is a PDF: try {path.stem}.pdf.")
    _PaperForm(form, language, study_name).save(path)


class _PaperForm(Document):
    def __init__(self, form: Questionnaire, language: str, study_name: str) -> None:
        self._form, self._language = form, language
        title = self._tr("Risk-tolerance survey")
        version = self._tr("Form version {version}", version=form.version)
        super().__init__(title, " · ".join(filter(None, (study_name, version))))
        self.title_block(title)
        self._cover()
        numbered = enumerate(form.questions, 1)
        for scale, run in groupby(numbered, lambda entry: self._scale_of(entry[1])):
            if scale:
                self._factors(list(run))
            else:
                for number, question in run:
                    self._question(number, question)

    def _tr(self, text: str, **values: object) -> str:
        return Message(text, **values).in_language(self._language)

    def _said(self, text: Text) -> str:
        return in_language(text, self._language)

    def _options(self, question: Question) -> list[tuple[str, str]]:
        options = [(key, self._said(c.label)) for key, c in question.keyed_choices.items()]
        return [*options, (question.decline_key, self._tr("Declined"))]

    def _scale_of(self, question: Question) -> list[tuple[str, str]]:
        return self._options(question) if question.is_factor else []

    def _cover(self) -> None:
        """A sheet of its own, even when printed on both sides: it alone says who answered."""
        self.paragraph(self._tr("Read this aloud"), bold=True)
        for part in self._said(self._form.consent).split("\n\n"):
            self.paragraph(part, size=11)
        consents = [self._tr("Group statistics only"), self._tr("Also individual advice")]
        self._tick_boxes([("1", consents[0]), ("2", consents[1])], indent=0)
        advice = self._tr(
            "If the worker refuses, fill in nothing. Paper has no code: they withdraw by number."
        )
        self.paragraph(advice, size=9, muted=True)
        self._blanks(self._tr("Employee number"), self._tr("Mine"), self._tr("Date"))
        self._blanks(self._tr("Interviewer"), self._tr("Form number"))
        self.paragraph(
            self._tr(
                "Write the same form number on the answer sheet, and keep this sheet apart from "
                "it. Destroy this sheet once the form is typed in."
            ),
            bold=True,
        )
        self.add_page()
        self.paragraph(self._tr("Write nothing on this side."), muted=True)
        self.add_page()
        self._blanks(self._tr("Form number"))

    def _blanks(self, *names: str) -> None:
        self.ln(7)
        self.use(8.5, colour=PRINT.muted)
        self.set_draw_color(*channels(PRINT.muted))
        for name in names:
            self.cell(self.epw / 3 - 4, _LINE, name, border="T")
            self.set_x(self.x + 4)
        self.ln(9)

    def _question(self, number: int, question: Question) -> None:
        self.keep_together(14 + 3.5 * len(question.choices))
        self.use(10, bold=True)
        self.cell(_INDENT, _LINE, f"{number}.")
        self._wrapped(self.epw - _INDENT, self._said(question.text))
        if hint := self._said(question.hint):
            self.use(8.5, colour=PRINT.muted)
            self.set_x(self.l_margin + _INDENT)
            self._wrapped(self.epw - _INDENT, hint)
        self.ln(1.2)
        if not question.choices:
            self.set_draw_color(*channels(PRINT.muted))
            self.rect(self.l_margin + _INDENT, self.y - 0.5, 24, _BOX + 1.5)
            self._tick_boxes(self._options(question), _INDENT + self._column_width(3))
        else:
            self._tick_boxes(self._options(question), _INDENT)
        self.ln(1.5)

    def _column_width(self, columns: int) -> float:
        return (self.epw - _INDENT) / columns

    def _tick_boxes(self, options: list[tuple[str, str]], indent: float) -> None:
        self.use(9)
        widest = max(self.get_string_width(label) for _, label in options) + _BOX + 5
        columns = max(2, min(4, int((self.epw - _INDENT) // widest)))
        width = self._column_width(columns)
        for start in range(0, len(options), columns):
            self.keep_together(2 * _LINE)
            top = bottom = self.y
            for place, (key, label) in enumerate(options[start : start + columns]):
                left = self.l_margin + indent + place * width
                self._box(left, top, key)
                self.use(9)
                self.set_xy(left + _BOX + 2, top)
                self._wrapped(width - _BOX - 2, label)
                bottom = max(bottom, self.y)
            self.set_y(bottom + 1.6)

    def _factors(self, numbered: list[tuple[int, Question]]) -> None:
        scale = self._options(numbered[0][1])
        width = self.epw - _INDENT - _SCALE_COLUMN * len(scale)
        group = None
        for number, question in numbered:
            text = self._said(question.text)
            self.use(9)
            height = self._height(width, text) + 2.6
            if group is None or self.will_page_break(height + 8 * (question.group != group)):
                self.keep_together(35)
                self._scale_header(scale, width)
            if question.group != group:
                group = question.group
                self.use(9.5, bold=True, colour=PRINT.accent)
                self._wrapped(self.epw, self._said(self._form.groups.get(group, {})), 7)
            top = self.y
            self.set_draw_color(*channels(PRINT.line))
            self.line(self.l_margin, top, self.l_margin + self.epw, top)
            self.set_y(top + 1.3)
            self.use(9)
            self.cell(_INDENT, _LINE, f"{number}.")
            self._wrapped(width, text)
            for place, (key, _) in enumerate(scale):
                middle = self.l_margin + _INDENT + width + (place + 0.5) * _SCALE_COLUMN
                self._box(middle - _BOX / 2, top + (height - _BOX) / 2, key)
            self.set_y(top + height)
        self.ln(4)

    def _scale_header(self, scale: list[tuple[str, str]], width: float) -> None:
        top = self.y
        self.use(10, bold=True)
        self._wrapped(width + _INDENT - 2, self._said(self._form.prompt), 5.5)
        bottom = self.y
        self.use(7, colour=PRINT.muted)
        for place, (_, label) in enumerate(scale):
            self.set_xy(self.l_margin + _INDENT + width + place * _SCALE_COLUMN, top)
            self.multi_cell(_SCALE_COLUMN, 3.8, label, align="C")
            bottom = max(bottom, self.y)
        self.set_y(bottom + 1)

    def _box(self, left: float, top: float, key: str) -> None:
        self.use(8, colour=PRINT.muted)
        self.set_draw_color(*channels(PRINT.muted))
        self.set_xy(left, top)
        self.cell(_BOX, _BOX, key, border=1, align="C")

    def _wrapped(self, width: float, text: str, line: float = _LINE) -> None:
        self.multi_cell(width, line, text, align="L", new_x="LMARGIN", new_y="NEXT")

    def _height(self, width: float, text: str) -> float:
        lines = self.multi_cell(width, _LINE, text, dry_run=True, output=MethodReturnValue.LINES)
        assert isinstance(lines, list)
        return _LINE * len(lines)
