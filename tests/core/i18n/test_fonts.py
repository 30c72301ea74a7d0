import pytest
from PySide6.QtGui import QTextLayout
from PySide6.QtWidgets import QApplication

from core.i18n import scripts_without_font
from core.reporting.pdf.document import Document
from gui.kit import theme

WORDS = {
    "Devanagari": "सुरक्षा",
    "Bengali": "সুরক্ষা",
    "Oriya": "ସୁରକ୍ଷା",
    "Telugu": "రక్షణ",
    "Tamil": "பாதுகாப்பு",
}


def test_only_scripts_that_no_bundled_font_has_are_named():
    assert scripts_without_font(" ".join(WORDS.values()) + " Zażółć, 5 € ✓\n") == []
    assert scripts_without_font("Safety સલામતી ಸುರಕ್ಷತೆ") == ["Gujarati", "Kannada"]


@pytest.mark.parametrize("script", WORDS)
def test_a_pdf_embeds_the_fonts_of_its_scripts_and_no_others(script):
    document = Document("Form")
    document.paragraph(f"1. {WORDS[script]}", bold=script == "Tamil")
    content = bytes(document.output())
    assert [name for name in WORDS if f"NotoSans{name}".encode() in content] == [script]


def test_the_window_draws_each_script_in_its_bundled_font(qapp):
    theme.install()
    for script, word in WORDS.items():
        layout = QTextLayout(word, QApplication.font())
        layout.beginLayout()
        layout.createLine()
        layout.endLayout()
        [run] = layout.glyphRuns()
        assert run.rawFont().familyName() == f"Noto Sans {script}"
        assert 0 not in run.glyphIndexes()
