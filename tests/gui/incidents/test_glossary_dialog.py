from PySide6.QtCore import Qt

from core.injury import own_terms, translator_of
from gui.incidents.entry.glossary_dialog import GlossaryDialog, ReadAs


def test_unknown_words_are_offered_in_turn_and_keyed_in(study, show, qtbot, click, texts):
    dialog = show(GlossaryDialog(None, study, ["चिमटी", "kabada"]))
    qtbot.keyClick(dialog.english, Qt.Key.Key_Return)
    assert "Give the meaning of “चिमटी” in English." in texts(dialog)
    for english in ("finger", "scrap"):
        qtbot.keyClicks(dialog.focusWidget(), english)
        qtbot.keyClick(dialog.english, Qt.Key.Key_Return)
    assert own_terms(study) == {"चिमटी": "finger", "kabada": "scrap"}
    dialog.terms.setCurrentRow(0)
    click(dialog, "Remove")
    assert own_terms(study) == {"चिमटी": "finger"}


def test_the_english_is_shown_only_where_it_differs_from_what_was_typed(study, show):
    read_as = show(ReadAs(study))
    read_as.show_reading(translator_of(study).read("चिमटी पर पत्थर गिरा"))
    assert (read_as.isVisible(), read_as.text.text()) == (True, "Read as: rock fell on [चिमटी?]")
    read_as.show_reading(translator_of(study).read("A rock fell on his hand."))
    assert not read_as.isVisible()
