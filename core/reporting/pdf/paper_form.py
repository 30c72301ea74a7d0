"""The blank questionnaire on A4, for when there is no laptop. Its numbers are the keypad's keys."""

import re
from itertools import groupby
from pathlib import Path

from fpdf.enums import MethodReturnValue

from core.i18n import Message, translate
from core.reporting.palette import PRINT, channels
from core.reporting.pdf.worded import WordedDocument
from core.survey.form.editing import untranslated
from core.survey.form.expressions import REFERENCE
from core.survey.form.question_types import PracticeItem
from core.survey.form.questionnaire import Item, Question, Questionnaire, Text

_LINE = 4.8
_BOX = 5.0
_INDENT = 8.0
_SCALE_COLUMN = 12.0
_COMPARISON = re.compile(
    rf"""selected\(\s*{REFERENCE.pattern}\s*,\s*['"]([^'"]*)['"]\s*\)"""
    rf"""|{REFERENCE.pattern}\s*(!?=)\s*(?:['"]([^'"]*)['"]|(\d+)\b(?!\.))"""
)


def write_paper_form(form: Questionnaire, path: Path, language: str, study_name: str = "") -> None:
    _PaperForm(form, language, study_name).save(path)


class _PaperForm(WordedDocument):
    def __init__(self, form: Questionnaire, language: str, study_name: str) -> None:
        title = Message("Risk-tolerance survey")
        super().__init__(form, language, title, study_name)
        self._numbers = {question.name: n for n, question in enumerate(form.questions, 1)}
        self.title_block(title.in_language(self.language))
        if missing := len(untranslated(form, self.language)):
            self.paragraph(
                self.tr("Not translated: {count} of the questions.", count=missing), muted=True
            )
        self._cover()
        for scale, run in groupby((item for item in form.items if item.shown), self._scale_of):
            if scale:
                self._factors([form[item.name] for item in run])
            else:
                for item in run:
                    self._item(item)

    def said(self, text: Text) -> str:
        return REFERENCE.sub(lambda found: f"[{self._called(found[1])}]", super().said(text))

    def _called(self, name: str) -> str:
        number = self._numbers.get(name)
        return self.tr("question {number}", number=number) if number else name

    def _condition(self, item: Item) -> str:
        """When to ask the item, in words as far as its expression compares answers with choices."""

        def in_words(found: re.Match[str]) -> str:
            name, value = found[1] or found[3], found[2] or found[5] or found[6] or ""
            labels = self.form[name].labels(self.language) if name in self.form else {}
            label = next((text for each, text in labels.items() if str(each) == value), value)
            parts = {
                "question": self._called(name),
                "answer": f"“{label}”" if label else self.tr("Blank"),
            }
            if found[4] == "!=":
                return self.tr("{question} is not {answer}", **parts)
            return self.tr("{question} is {answer}", **parts)

        words = {"and": self.tr("and"), "or": self.tr("or")}
        rule = re.sub(r"(?<=\s)(and|or)(?=\s)", lambda found: words[found[1]], item.relevant)
        rule = REFERENCE.sub(lambda found: self._called(found[1]), _COMPARISON.sub(in_words, rule))
        return rule and self.tr("Only if {rule}:", rule=rule)

    def _rule(self, question: Question) -> str:
        """The constraint, where the form has words for it or it is a plain bound."""
        plain = question.rule_in_words().in_language(self.language)
        return question.constraint and (
            self.said(question.constraint_message) or (plain if plain.values else "")
        )

    def _options(self, question: Question) -> list[tuple[str, str]]:
        keyed = question.keyed_choices | question.keyed_off_scale
        options = [(key, self.said(choice.label)) for key, choice in keyed.items()]
        return [*options, (question.decline_key, self.tr("Declined"))]

    def _scale_of(self, item: Item) -> list[tuple[str, str]]:
        return self._options(self.form[item.name]) if item.is_factor else []

    def _cover(self) -> None:
        """A sheet of its own, even when printed on both sides: it alone says who answered."""
        self.paragraph(self.tr("Read this aloud"), bold=True)
        for part in self.said(self.form.consent).split("\n\n"):
            self.paragraph(part, size=11)
        consents = [self.tr("Group statistics only"), self.tr("Also individual advice")]
        self._tick_boxes([("1", consents[0]), ("2", consents[1])], indent=0)
        advice = self.tr(
            "If the worker refuses, fill in nothing. Paper has no code: they withdraw by number."
        )
        self.paragraph(advice, size=9, muted=True)
        self._blanks(self.tr("Employee number"), self.tr("Mine"), self.tr("Date"))
        self._blanks(self.tr("Interviewer"), self.tr("Round"), self.tr("Form number"))
        self.paragraph(
            self.tr(
                "Write the same form number on the answer sheet, and keep this sheet apart from "
                "it. Destroy this sheet once the form is typed in."
            ),
            bold=True,
        )
        self.add_page()
        self.paragraph(self.tr("Write nothing on this side."), muted=True)
        self.add_page()
        self._blanks(self.tr("Form number"))

    def _blanks(self, *names: str) -> None:
        self.ln(7)
        self.use(8.5, colour=PRINT.muted)
        self.set_draw_color(*channels(PRINT.muted))
        for name in names:
            self.cell(self.epw / 3 - 4, _LINE, name, border="T")
            self.set_x(self.x + 4)
        self.ln(9)

    def _item(self, item: Item) -> None:
        question = item if isinstance(item, Question) else None
        self.keep_together(18 + 3.5 * len(question.choices if question else ()))
        self.use(10 if question else 9.5, bold=bool(question))
        self.cell(_INDENT, _LINE, f"{self._numbers[item.name]}." if question else "")
        self._wrapped(self.epw - _INDENT, self.said(item.text))
        self._aside(self._condition(item).removesuffix(":"), PRINT.accent)
        self._aside(self.said(self.form.prompt if isinstance(item, PracticeItem) else item.hint))
        if question:
            self._aside(translate(question.paper_instruction, self.language))
            self._aside(self._rule(question))
        self.ln(1.2)
        if question and question.choices:
            self._tick_boxes(self._options(question), _INDENT)
        elif question:
            columns = 2 if question.may_be_blank else 1
            width, height = self._column_width(3) * columns, 2 * _BOX * columns - 3
            self.set_draw_color(*channels(PRINT.muted))
            self.rect(self.l_margin + _INDENT, self.y - 0.5, width - 6, height)
            bottom = self.y + height
            self._tick_boxes(self._options(question), _INDENT + width)
            self.set_y(max(self.y, bottom))
        self.ln(1.5)

    def _aside(self, text: str, colour: str = PRINT.muted) -> None:
        if text:
            self.use(8.5, colour=colour)
            self.set_x(self.l_margin + _INDENT)
            self._wrapped(self.epw - _INDENT, text)

    def _column_width(self, columns: int) -> float:
        return (self.epw - _INDENT) / columns

    def _tick_boxes(self, options: list[tuple[str, str]], indent: float) -> None:
        self.use(9)
        widest = max(self.get_string_width(label) for _, label in options) + _BOX + 6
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
                self._wrapped(width - _BOX - 4, label)
                bottom = max(bottom, self.y)
            self.set_y(bottom + 1.6)

    def _factors(self, factors: list[Question]) -> None:
        scale = self._options(factors[0])
        width = self.epw - _INDENT - _SCALE_COLUMN * len(scale)
        group = None
        for question in factors:
            text = f"{self._condition(question)} {self.said(question.text)}".strip()
            self.use(9)
            height = self._height(width, text) + 2.6
            if group is None or self.will_page_break(height + 8 * (question.group != group)):
                self.keep_together(35)
                self._scale_header(scale, width)
            if question.group != group:
                group = question.group
                self.use(9.5, bold=True, colour=PRINT.accent)
                self._wrapped(self.epw, self.said(self.form.groups.get(group, {})), 7)
            top = self.y
            self.set_draw_color(*channels(PRINT.line))
            self.line(self.l_margin, top, self.l_margin + self.epw, top)
            self.set_y(top + 1.3)
            self.use(9)
            self.cell(_INDENT, _LINE, f"{self._numbers[question.name]}.")
            self._wrapped(width, text)
            for place, (key, _) in enumerate(scale):
                middle = self.l_margin + _INDENT + width + (place + 0.5) * _SCALE_COLUMN
                self._box(middle - _BOX / 2, top + (height - _BOX) / 2, key)
            self.set_y(top + height)
        self.ln(4)

    def _scale_header(self, scale: list[tuple[str, str]], width: float) -> None:
        top = self.y
        self.use(10, bold=True)
        self._wrapped(width + _INDENT - 2, self.said(self.form.prompt), 5.5)
        bottom = self.y
        self.use(6.3, colour=PRINT.muted)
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
