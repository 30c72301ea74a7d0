"""What a worker who cannot read is handed: the answers in pictures, and a slip with their code."""

from pathlib import Path

from core.i18n import Message
from core.reporting.palette import PRINT, channels
from core.reporting.pdf.worded import WordedDocument
from core.survey.form.questionnaire import Question, Questionnaire
from core.survey.records.identity import CODE_LENGTH

_IN_A_ROW = 5
_SLIPS_ON_A_PAGE, _SLIP_HEIGHT = 5, 52.0
_CODE_BOX = 12.0


def write_show_card(form: Questionnaire, path: Path, language: str, study_name: str = "") -> None:
    """The kinds of risk and both scales, each answer with its picture and its key."""
    card = WordedDocument(form, language, Message("Show card"), study_name)
    for question in form.questions:
        if question.sensitive:
            _answers(card, card.said(question.text), question)
    _answers(card, card.said(form.prompt), form.factors[0])
    card.save(path)


def write_slips(
    form: Questionnaire, path: Path, language: str, study_name: str = "", code: str = ""
) -> None:
    """One worker's slip or, without a `code`, a page of blank ones to cut apart and fill in."""
    sheet = WordedDocument(form, language, Message("Withdrawal code"), study_name)
    for place in range(1 if code else _SLIPS_ON_A_PAGE):
        top = sheet.t_margin + place * _SLIP_HEIGHT
        sheet.set_y(top)
        sheet.paragraph(
            f"{sheet.tr('Withdrawal code')}  ·  {study_name}".strip(" ·"), 12, bold=True
        )
        sheet.use(20, bold=True)
        sheet.set_draw_color(*channels(PRINT.text))
        half = " " * ((CODE_LENGTH + 1) // 2)
        for symbol in code or f"{half}-{half}":
            sheet.cell(_CODE_BOX, _CODE_BOX, symbol, border=0 if symbol == "-" else 1, align="C")
        sheet.ln(_CODE_BOX + 3)
        sheet.paragraph(
            sheet.tr(
                "Keep this slip. To have your answers erased, show it to the mine's safety officer "
                "and say so. You need give no reason, and it costs you nothing."
            ),
            11,
        )
        with sheet.local_context(dash_pattern={"dash": 2, "gap": 2}):
            sheet.line(0, top + _SLIP_HEIGHT - 5, sheet.w, top + _SLIP_HEIGHT - 5)
    sheet.save(path)


def _answers(card: WordedDocument, heading: str, question: Question) -> None:
    choices = list(question.keyed_choices.items())
    across = len(choices) if len(choices) <= _IN_A_ROW else _IN_A_ROW - 1
    width = card.epw / across
    side = 26 if len(choices) <= _IN_A_ROW else 20
    height = side + 30
    card.keep_together(height + 10)
    card.paragraph(heading, 13, bold=True)
    for start in range(0, len(choices), across):
        card.keep_together(height)
        top = card.y
        for place, (key, choice) in enumerate(choices[start : start + across]):
            left = card.l_margin + place * width
            card.set_draw_color(*channels(PRINT.muted))
            card.rect(left, top, width - 2, height - 2, round_corners=True, corner_radius=2)
            card.set_xy(left, top + 1)
            card.use(18, bold=True)
            card.cell(width - 2, 9, key, align="C")
            if picture := question.picture(choice):
                card.picture(picture, left + (width - 2 - side) / 2, top + 10, side)
            card.set_xy(left + 1.5, top + side + 11.5)
            card.use(9.5)
            card.multi_cell(width - 5, 4.6, card.said(choice.label), align="C")
        card.set_y(top + height)
    card.ln(1)
