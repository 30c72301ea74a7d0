"""After the last question: the withdrawal code, and the respondent's result if there is one."""

from __future__ import annotations

import time
from typing import TYPE_CHECKING

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from core.i18n import Message
from core.progress import Progress
from core.study import Study
from core.survey import Consent, Draft, Source
from gui.interview.page import InterviewPage, save_printable
from gui.kit import theme
from gui.kit.language import tr
from gui.kit.layout import STRETCH, column, page, row, scrolling
from gui.kit.tasks import run
from gui.kit.widgets import Banner, Button, Card, Label

if TYPE_CHECKING:
    from core.risk import PersonResult

_PUSHES_SHOWN = 3
_SHORTEST_LOOK_SECONDS = 1.0


def class_names() -> list[Message]:
    return [tr("Very low"), tr("Low"), tr("Moderate"), tr("High"), tr("Very high")]


class EndingPage(InterviewPage):
    def __init__(self, study: Study, draft: Draft, code: str) -> None:
        super().__init__()
        interview = draft.interview
        self._result: PersonResult | None = None
        # A typist has no worker to give the code to, and goes straight on to the next form.
        look = 0 if interview.source is Source.PAPER else _SHORTEST_LOOK_SECONDS
        self._may_leave_at = time.monotonic() + look
        saved = tr("The interview is saved.")
        if interview.practice:
            saved = tr("Practice is over. It counts in no result.")
        self._code_card = Card(
            tr("Withdrawal code"),
            tr("Write this on a slip for the worker. With it they can have their answers erased."),
        )
        on_paper = interview.source is Source.PAPER
        if on_paper:
            self._code_card.note.setText(
                tr("The worker needs no code: they can withdraw by employee number.")
            )
        self._code_card.body.addWidget(Label(code, "display", selectable=True))
        for label in self._code_card.findChildren(Label):
            label.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._result_card = Card(
            tr("Risk tolerance"),
            tr("An estimate from these answers, not a judgement of the person."),
        )
        self._verdict, self._raised_by = Label(role="spoken"), Label(role="muted")
        self.read_aloud = [self._verdict]
        self._chances = _Chances()
        self._result_card.body.addLayout(
            column(self._verdict, self._chances, self._raised_by, spacing=4)
        )
        self._result_card.hide()
        # Behind a button, as the next worker in the queue may be looking on.
        self._reveal = Button(tr("Show the result"), self._show_result, icon="risk")
        content = page(
            STRETCH, Banner(saved, "good"), self._code_card, self._result_card, STRETCH, spacing=8
        )
        content.setMaximumWidth(720)
        centred = scrolling(content)
        centred.setAlignment(Qt.AlignmentFlag.AlignHCenter)
        done = Button(tr("Done (Enter)"), self.enter, "primary")
        slip = Button(
            tr("Print the slip…"),
            lambda: save_printable(self, study, draft.form, "slips", self.spoken, code=code),
            icon="paper",
        )
        self.setLayout(column(centred, row(slip, self._reveal, STRETCH, done), spacing=6))
        self._reveal.hide()
        slip.setVisible(not on_paper)

        def score(_: Progress) -> PersonResult | None:
            from core.risk import result_at_interview

            return result_at_interview(study, interview)

        if interview.consent is Consent.INDIVIDUAL and interview.source is Source.SPOKEN:
            run(self, score, self._scored)

    def enter(self) -> None:
        # The code is shown only once, and a doubled Enter on the review must not sweep it away.
        if time.monotonic() >= self._may_leave_at:
            self.left.emit()

    def redraw(self) -> None:
        if (result := self._result) is None:
            return
        names = class_names()
        best, low, high = (names[each - 1] for each in (result.predicted, result.low, result.high))
        ranged = tr(
            "Most likely: {best}. Likely range: {low} to {high}.", best=best, low=low, high=high
        )
        self._verdict.setText(tr("Most likely: {best}.", best=best) if low == high else ranged)
        self._chances.show_shares(list(result.probabilities))
        raised = [self.said(each.factor.title) for each in result.contributions if each.classes > 0]
        factors = "; ".join(raised[:_PUSHES_SHOWN])
        self._raised_by.setText(tr("Raised most by: {factors}", factors=factors) if raised else "")

    def _scored(self, result: PersonResult | None) -> None:
        self._result = result
        self._reveal.setVisible(result is not None)

    def _show_result(self) -> None:
        showing = self._result_card.isHidden()
        self.redraw()
        self._result_card.setVisible(showing)
        # The code is shown only once, so it gives way only where both would not fit.
        self._code_card.setVisible(self.roomy or not showing)
        back = tr("Hide the result") if self.roomy else tr("Back to the code")
        self._reveal.setText(back if showing else tr("Show the result"))


class _Chances(QWidget):
    """Five bars. Painted here, so that they are in the interviewer's language and up at once."""

    def __init__(self) -> None:
        super().__init__()
        self._bars: list[tuple[str, float, str]] = []
        self.setFixedHeight(96)

    def show_shares(self, shares: list[float]) -> None:
        from core.risk import chance_text

        self._bars = [
            (name, share / max(shares), chance_text(share))
            for name, share in zip(class_names(), shares, strict=True)
        ]
        self.setAccessibleName(", ".join(f"{name} {chance}" for name, _, chance in self._bars))
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        palette, text_height = theme.current(), 20
        width, floor = self.width() / 5, self.height() - text_height
        with QPainter(self) as painter:
            for place, (name, length, chance) in enumerate(self._bars):
                height = max(2, (floor - text_height) * length)
                bar = QRectF(place * width + 8, floor - height, width - 16, height)
                painter.fillRect(bar, QColor(palette.classes[place]))
                for top, text in ((bar.top() - text_height, chance), (floor, name)):
                    box = QRectF(place * width, top, width, text_height)
                    painter.drawText(box, Qt.AlignmentFlag.AlignCenter, text)
