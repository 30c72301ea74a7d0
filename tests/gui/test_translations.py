import ast
from pathlib import Path
from string import Formatter

import pytest

import resources
from core.errors import MineRiskError
from core.files import write_error
from core.study import errors as study_errors
from core.study.keys import Key
from core.survey.entry.drafts import Withdrawn
from core.translation import catalogue, translate_message
from gui.kit.language import set_language, tr
from gui.kit.widgets import Banner, Button, Label

ROOT = resources.FOLDER.parent


def phrases(files):
    for file in files:
        for node in ast.walk(ast.parse(file.read_text("utf-8"))):
            match node:
                case ast.Call(
                    func=ast.Name(id="tr") | ast.Attribute(attr="_tr"),
                    args=[ast.Constant(value=text)],
                ):
                    yield text


def names_in(template):
    return {name for _, name, _, _ in Formatter().parse(template) if name}


def test_every_phrase_has_its_hindi():
    files = [*(ROOT / "gui").rglob("*.py"), ROOT / "core/reporting/pdf/paper_form.py"]
    used = set(phrases(files))
    assert len(used) > 100
    assert sorted(used - set(catalogue("hi"))) == []


def test_each_translation_has_the_same_blanks_to_fill():
    wrong = [key for key, hindi in catalogue("hi").items() if names_in(key) != names_in(hindi)]
    assert wrong == []


@pytest.mark.parametrize(
    "error",
    [
        study_errors.WrongPassphrase(Path("A.minerisk")),
        study_errors.DamagedStudy(Path("A.minerisk")),
        study_errors.StudyInUse(Path("A.minerisk")),
        study_errors.NewerFormat(Path("A.minerisk")),
        write_error(OSError(28, "full"), Path("A.minerisk")),
        write_error(PermissionError(), Path("A.minerisk")),
        Withdrawn(),
    ],
    ids=lambda error: type(error).__name__,
)
def test_errors_that_an_interviewer_can_meet_are_translated_whole(error):
    hindi = translate_message(str(error), "hi").replace("A.minerisk", "").replace("MineRisk", "")
    assert not any(letter.isascii() and letter.isalpha() for letter in hindi)


def test_a_translated_error_keeps_its_figures():
    with pytest.raises(MineRiskError) as short:
        Key.new("abc")
    assert "8 अक्षर" in translate_message(str(short.value), "hi")
    assert (
        translate_message("Nobody has translated {this}.", "hi") == "Nobody has translated {this}."
    )


def test_widgets_follow_a_change_of_language_unless_their_text_is_the_users():
    label, button, banner = Label(tr("Saved {name}", name="a")), Button(tr("Cancel")), Banner()
    banner.say(tr("Cancel"))
    banner.say("Cancel")
    set_language("hi")
    assert (label.text(), button.text(), banner.text()) == ("a सहेजा गया", "रद्द करें", "Cancel")
    set_language("en")
    assert label.text() == "Saved a"
