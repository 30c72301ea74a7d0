"""The fields with which one item of the questionnaire is worded in one language."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from itertools import takewhile
from typing import Any

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QRegularExpressionValidator
from PySide6.QtWidgets import (
    QCheckBox,
    QLineEdit,
    QPlainTextEdit,
    QTableWidget,
    QTableWidgetItem,
    QVBoxLayout,
    QWidget,
)

from core.survey import (
    LABEL,
    Choice,
    Item,
    Number,
    Question,
    Questionnaire,
    SingleChoice,
    Text,
    described,
    in_language,
    is_essential,
    standard_questionnaire,
)
from gui.kit.layout import STRETCH, column, row
from gui.kit.widgets import Button, Label, MenuButton, choice, fill_menu, labelled, no_mnemonic


def wording_box(
    text: Text, language: str, change: Callable[[Text], object], lines: int
) -> QPlainTextEdit:
    """Until it is translated, the box shows what would be asked in its place."""
    box = QPlainTextEdit(text.get(language, ""), tabChangesFocus=True)
    box.setPlaceholderText(in_language(text))
    box.setFixedHeight(lines * box.fontMetrics().lineSpacing() + 24)
    box.textChanged.connect(lambda: change(_worded(text, language, box.toPlainText())))
    return box


class ChoiceTable(QWidget):
    edited = Signal(list)

    def __init__(self, choices: list[Choice], language: str, fixed: bool) -> None:
        """With `fixed`, only the labels can change."""
        super().__init__()
        self._choices, self._language, self._fixed = list(choices), language, fixed
        self.table = QTableWidget(0, 2)
        self.table.setTabKeyNavigation(False)
        self.table.setAccessibleName("Choices")
        self.table.setHorizontalHeaderLabels(["Name in files", "Label"])
        self.table.horizontalHeader().setStretchLastSection(True)
        self.table.setColumnWidth(0, 120)
        self.table.verticalHeader().hide()
        self.table.itemChanged.connect(self._changed)
        add, remove = (
            Button("Add choice", self._add, "quiet"),
            Button("Remove choice", self._remove, "quiet"),
        )
        self.setLayout(
            column(self.table, *([] if fixed else [row(add, remove, STRETCH)]), spacing=2)
        )
        self._fill()

    def _fill(self) -> None:
        table = self.table
        table.blockSignals(True)
        table.setRowCount(len(self._choices))
        for place, each in enumerate(self._choices):
            name, label = (
                QTableWidgetItem(str(each.value)),
                QTableWidgetItem(in_language(each.label, self._language)),
            )
            if self._fixed:
                name.setFlags(name.flags() & ~Qt.ItemFlag.ItemIsEditable)
            table.setItem(place, 0, name)
            table.setItem(place, 1, label)
        table.blockSignals(False)
        table.setFixedHeight(
            40 + min(len(self._choices), 8) * table.verticalHeader().defaultSectionSize()
        )

    def _changed(self, cell: QTableWidgetItem) -> None:
        old, typed = self._choices[cell.row()], cell.text().strip()
        label = _worded(old.label, self._language, typed)
        self._choices[cell.row()] = (
            replace(old, label=label) if cell.column() else replace(old, value=typed)
        )
        self._emit()

    def _add(self) -> None:
        self.table.setFocus()  # This takes what is typed in an open cell.
        values = {str(each.value) for each in self._choices}
        prefix = "" if all(value.isdecimal() for value in values) else "choice_"
        free = (f"{prefix}{n}" for n in range(len(values) + 1, 2 * len(values) + 2))
        self._choices.append(Choice(next(name for name in free if name not in values), {}))
        self._fill()
        self._emit()
        self.table.setCurrentCell(len(values), 1)

    def _remove(self) -> None:
        if (place := self.table.currentRow()) >= 0:
            del self._choices[place]
            self._fill()
            self._emit()

    def _emit(self) -> None:
        names = [str(each.value) for each in self._choices]
        typed = int if all(name.isdecimal() and name == str(int(name)) for name in names) else str
        self.edited.emit([replace(each, value=typed(each.value)) for each in self._choices])


class ItemFields(QWidget):
    edited = Signal(object)

    def __init__(self, form: Questionnaire, item: Item, language: str) -> None:
        super().__init__()
        self._item, self._language = item, language
        self._fields = column(spacing=8)
        self.setLayout(column(self._fields, STRETCH))
        if not item.shown:
            self._fields.addWidget(
                Label("A laptop cannot ask this row. It is kept for the exported XLSForm.", "muted")
            )
            return
        self._wording("Text", "text", 3)
        self._wording("Short name, for charts and the review", "title", 1)
        self._wording("Hint", "hint", 2)
        if isinstance(item, Question):
            self._answers(form, item)
        self._condition(form, self._line("Ask only if", "relevant", "Such as ${age} > 40"))
        if isinstance(item, Question):
            self._line("The answer must satisfy", "constraint", "Such as . <= ${experience}")
            self._wording("Message when it does not", "constraint_message", 1)
        self._line("Name in files", "name").setEnabled(not is_essential(form, item))

    def _condition(self, form: Questionnaire, line: QLineEdit) -> None:
        """A menu of the earlier questions and their choices, which writes the expression."""

        def write(term: str) -> None:
            line.setText(f"{line.text()} or {term}" if "${" in line.text() else term)
            line.setFocus()

        picker = MenuButton("Choose an earlier answer", [], "quiet")
        for each in takewhile(lambda other: other is not self._item, form.items):
            if not isinstance(each, Question) or each.is_factor:
                continue
            name = f"${{{each.name}}}"
            terms = {label: f"selected({name}, '{v}')" for v, label in each.labels().items()}
            terms = terms or {"Is answered": f"{name} != ''"} | (
                {"Is above 0": f"{name} > 0"} if each.numeric else {}
            )
            menu = picker.menu().addMenu(no_mnemonic(described(each)))
            fill_menu(menu, [(label, partial(write, term)) for label, term in terms.items()])
        if not picker.menu().isEmpty():
            self._fields.addLayout(row(picker, STRETCH))

    def _answers(self, form: Questionnaire, question: Question) -> None:
        if question.is_factor:
            groups = [(in_language(label), name) for name, label in form.groups.items()]
            group = choice(groups, "Group")
            group.setCurrentIndex(group.findData(question.group))
            group.currentIndexChanged.connect(lambda: self._set("group", group.currentData()))
            self._fields.addLayout(labelled("Group", group))
        elif question.has_choices:
            table = ChoiceTable(question.choices, self._language, fixed=question.name == LABEL)
            table.edited.connect(partial(self._set, "choices"))
            self._fields.addWidget(table)
        if isinstance(question, SingleChoice):
            offered = question.off_scale or standard_questionnaire()[LABEL].off_scale
            self._tick("Offer “don't know”", "off_scale", offered, [])
        if isinstance(question, Number):
            self._fields.addLayout(
                row(self._bound("Lowest", "minimum"), self._bound("Highest", "maximum"))
            )
            self._tick("Whole numbers only", "whole", True, False)

    def _wording(self, label: str, attribute: str, lines: int) -> None:
        text = getattr(self._item, attribute)
        box = wording_box(text, self._language, partial(self._set, attribute), lines)
        self._fields.addLayout(labelled(label, box))

    def _line(self, label: str, attribute: str, example: str = "") -> QLineEdit:
        line = QLineEdit(getattr(self._item, attribute), placeholderText=example)
        line.textChanged.connect(lambda typed: self._set(attribute, typed.strip()))
        self._fields.addLayout(labelled(label, line))
        return line

    def _tick(self, label: str, attribute: str, ticked: object, clear: object) -> None:
        box = QCheckBox(label)
        box.setChecked(bool(getattr(self._item, attribute)))
        box.toggled.connect(lambda on: self._set(attribute, ticked if on else clear))
        self._fields.addWidget(box)

    def _bound(self, label: str, attribute: str) -> QVBoxLayout:
        bound = getattr(self._item, attribute)
        line = QLineEdit("" if bound is None else f"{bound:.15g}", placeholderText="Any")
        line.setValidator(QRegularExpressionValidator(r"-?[0-9]{0,12}(\.[0-9]{0,6})?", line))

        def typed(text: str) -> None:
            self._set(attribute, float(text) if text.strip("-.") else None)

        line.textChanged.connect(typed)
        return labelled(label, line)

    def _set(self, attribute: str, value: Any) -> None:
        item, changes = self._item, {attribute: value}
        if attribute == "text":  # A short name that only repeated the text follows it.
            changes["title"] = value | {
                c: t for c, t in item.title.items() if t != item.text.get(c)
            }
        self._item = replace(item, **changes)
        self.edited.emit(self._item)


def _worded(text: Text, language: str, typed: str) -> Text:
    return {code: words for code, words in (text | {language: typed.strip()}).items() if words}
