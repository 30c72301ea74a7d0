"""The questionnaire's editor: its items, the chosen one's fields, and the interviewer's page."""

from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QListWidget, QPlainTextEdit, QWidget

from core.study import Study
from core.survey import (
    TYPES,
    Choice,
    Consent,
    Draft,
    Interview,
    Item,
    Proposal,
    Question,
    Questionnaire,
    in_language,
    is_essential,
    language_named,
    new_item,
    problems,
    propose_form,
    with_telling_names,
)
from gui.exchange.version_dialog import VersionDialog
from gui.interview.consent import ConsentPage
from gui.interview.page import InterviewPage, OpenInterview
from gui.interview.questions import QuestionPage
from gui.kit.dialogs import Dialog, ask_text, confirm
from gui.kit.layout import STRETCH, column, page, row, scrolling
from gui.kit.progress import run_for
from gui.kit.widgets import Banner, Button, Card, Label, MenuButton, choice, labelled
from gui.questionnaire.item_fields import ChoiceTable, ItemFields, wording_box

_SHARED = ("The consent notice", "The factors' prompt and scale")
"""The list's first lines, above the items."""


class FormEditor(Dialog):
    adopted = Signal(object)

    def __init__(self, parent: QWidget, study: Study, form: Questionnaire) -> None:
        super().__init__(parent, "Edit the questionnaire")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._study, self._stored, self.form = study, form, form
        self.items = QListWidget()
        self.items.setAccessibleName("Questions")
        self.items.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.items.currentRowChanged.connect(self._open)
        self._language = choice([(n, code) for code, n in form.languages.items()], "Language")
        self._language.currentIndexChanged.connect(self._list)
        kinds = [
            (t.type_name, partial(self._add, kind)) for kind, t in TYPES.items() if t.type_name
        ]
        self._remove = Button("Remove", self._remove_item)
        self._removed: list[tuple[int, Item]] = []
        self._put_back = Button("Put back what was removed", self._restore_item, "quiet")
        self._put_back.hide()
        self._up = Button("", partial(self._move, -1), icon="up", tip="Move up")
        self._down = Button("", partial(self._move, 1), icon="down", tip="Move down")
        self._fields, self._preview = scrolling(QWidget()), scrolling(QWidget())
        self._problem = Banner(tone="warning")

        tools = row(MenuButton("Add", kinds), self._remove, self._up, self._down, spacing=4)
        languages = row(
            self._language, Button("Add language…", self._add_language, "quiet"), STRETCH
        )
        preview = Card("The interviewer's page")
        preview.body.addWidget(self._preview)
        panes = row(
            column(self.items, self._put_back, tools, spacing=6),
            column(languages, self._fields, self._problem, spacing=6),
            preview,
            spacing=12,
        )
        for place, share in enumerate((5, 9, 13)):
            panes.setStretch(place, share)
        self.body.addLayout(panes, 1)
        # Enter belongs to the fields and the preview.
        self.add_buttons("Save as the next version…", self._save).setDefault(False)
        self.resize(1340, 700)
        self._list(select=len(_SHARED))

    def reject(self) -> None:
        text = "The changes have not been saved as a version."
        if self.form == self._stored or confirm(
            self, "Discard the changes?", text, "Discard", True
        ):
            super().reject()

    @property
    def _code(self) -> str:
        return str(self._language.currentData())

    @property
    def _place(self) -> int:
        """Among the items. It is negative for the shared lines."""
        return self.items.currentRow() - len(_SHARED)

    def _lines(self) -> list[str]:
        numbers = {id(question): f"{n}." for n, question in enumerate(self.form.questions, 1)}
        return [
            *_SHARED,
            *(
                f"{numbers.get(id(item), '•')} {in_language(item.title, self._code) or item.name}"
                + "  (not translated)" * bool(item.text and self._code not in item.text)
                for item in self.form.items
            ),
        ]

    def _list(self, _index: int = 0, select: int | None = None) -> None:
        current = self.items.currentRow() if select is None else select
        self.items.blockSignals(True)
        self.items.clear()
        self.items.addItems(self._lines())
        self.items.blockSignals(False)
        self.items.setCurrentRow(min(current, self.items.count() - 1))

    def _open(self) -> None:
        form, place = self.form, self._place
        if place >= 0:
            fields = ItemFields(form, form.items[place], self._code)
            fields.edited.connect(lambda item: self._splice(place, place + 1, item))
            self._fields.setWidget(fields)
        else:
            self._fields.setWidget(self._scale_fields() if place == -1 else self._notice_field())
        if content := self._fields.widget():
            content.setAutoFillBackground(False)
        self._remove.setEnabled(place >= 0 and not is_essential(form, form.items[place]))
        self._up.setEnabled(place > 0)
        self._down.setEnabled(0 <= place < len(form.items) - 1)
        self._show_preview()

    def _notice_field(self) -> QWidget:
        box = wording_box(
            self.form.consent, self._code, lambda text: self._change(consent=text), 22
        )
        return page(labelled("Notice", box), STRETCH)

    def _scale_fields(self) -> QWidget:
        box = wording_box(self.form.prompt, self._code, lambda text: self._change(prompt=text), 2)
        tables = []
        for attribute in ("choices", "off_scale"):
            if shared := getattr(self.form.factors[0], attribute):
                tables.append(ChoiceTable(shared, self._code, fixed=True))
                tables[-1].edited.connect(partial(self._change_shared, attribute))
        return page(labelled("Asked about every factor", box), *tables, STRETCH)

    def _change_shared(self, attribute: str, choices: list[Choice]) -> None:
        old, new = getattr(self.form.factors[0], attribute), dict[str, Any]({attribute: choices})
        items = self.form.items
        self._change(
            items=[replace(i, **new) if getattr(i, attribute, None) == old else i for i in items]
        )

    def _commit(self) -> None:
        """A table's open cell is taken only when it loses the keyboard, which no button takes."""
        self.items.setFocus()

    def _splice(self, start: int, stop: int, *items: Item) -> None:
        self._change(items=[*self.form.items[:start], *items, *self.form.items[stop:]])

    def _change(self, **changes: Any) -> None:
        self.form = replace(self.form, **changes)
        if len(lines := self._lines()) == self.items.count():
            self.items.currentItem().setText(lines[self.items.currentRow()])
            self._show_preview()

    def _add(self, kind: str) -> None:
        self._commit()
        place = max(0, self._place + 1)
        self._splice(place, place, new_item(self.form, kind, self.form.items[max(0, place - 1)]))
        self._list(select=place + len(_SHARED))
        if first := self._fields.findChild(QPlainTextEdit):
            first.setFocus()

    def _remove_item(self) -> None:
        self._commit()
        self._removed.append((self._place, self.form.items[self._place]))
        self._splice(self._place, self._place + 1)
        self._list()
        self._put_back.show()

    def _restore_item(self) -> None:
        self._commit()
        place, item = self._removed.pop()
        self._splice(place, place, item)
        self._list(select=place + len(_SHARED))
        self._put_back.setVisible(bool(self._removed))

    def _move(self, step: int) -> None:
        self._commit()
        upper = min(self._place, self._place + step)
        self._splice(upper, upper + 2, *reversed(self.form.items[upper : upper + 2]))
        self._list(select=self.items.currentRow() + step)

    def _add_language(self) -> None:
        if typed := ask_text(self, "Add a language", "Its name, such as Bengali or Odia", "Add"):
            code, name = language_named(typed)
            if code not in self.form.languages:
                self._change(languages=self.form.languages | {code: name})
                self._language.addItem(name, code)
            self._language.setCurrentIndex(self._language.findData(code))

    def _show_preview(self) -> None:
        form, place = self.form, self._place
        found = problems(form)
        own = [text for item, text in found if place >= 0 and item is form.items[place]]
        self._problem.say(f"This item: {own[0]}." if own else "")
        shown: InterviewPage | Label
        if place < -1:
            shown = ConsentPage(form)
        elif (item := form.factors[0] if place < 0 else form.items[place]).shown:
            shown = _question_page(form, item)
        else:
            shown = Label("The interviewer does not see this row.", "muted")
        if isinstance(shown, InterviewPage):
            shown.speak(self._code)
        self._preview.setWidget(shown)
        shown.setAutoFillBackground(False)
        shown.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        for widget in (shown, *shown.findChildren(QWidget)):
            widget.setFocusPolicy(Qt.FocusPolicy.NoFocus)

    def _save(self) -> None:
        self._commit()
        study, form = self._study, self.form
        for item, _ in problems(form)[:1]:
            if item:
                self.items.setCurrentRow(len(_SHARED) + [id(i) for i in form.items].index(id(item)))
                return
        named = with_telling_names(form, self._stored)
        run_for(self, "Comparing", lambda _: propose_form(study, named), self._decide)

    def _decide(self, proposal: Proposal) -> None:
        dialog = VersionDialog(self, self._study, proposal)
        dialog.adopted.connect(self.adopted)
        dialog.adopted.connect(self.accept)
        dialog.open()


def _question_page(form: Questionnaire, item: Item) -> QuestionPage:
    """Without the form's expressions, as a half-typed one cannot be worked out."""
    plain = [replace(each, relevant="") for each in form.items if each.shown]
    plain = [replace(i, constraint="") if isinstance(i, Question) else i for i in plain]
    nobody = Interview(id="", form=form.id, round="", consent=Consent.GROUP)
    shown = QuestionPage(OpenInterview(None, Draft(nobody, replace(form, items=plain))))
    shown.display(item)
    return shown
