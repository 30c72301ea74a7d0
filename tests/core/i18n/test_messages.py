import copy
import pickle
from pathlib import Path

import pytest

from core.errors import MineRiskError
from core.files import write_error
from core.i18n import Message, translate
from core.study import errors as study_errors
from core.study.keys import Key


def test_a_message_is_its_english_and_keeps_its_parts():
    message = Message("Saved {name}", name="{a}.csv")
    assert (message, message.template, message.values) == (
        "Saved {a}.csv",
        "Saved {name}",
        {"name": "{a}.csv"},
    )
    assert message.in_language("hi") == "{a}.csv सहेजा गया"
    assert message.in_language("hi").in_language("en") == message
    for twin in (copy.deepcopy(message), pickle.loads(pickle.dumps(message))):
        assert twin.in_language("hi") == "{a}.csv सहेजा गया"


def test_what_has_no_translation_stays_english():
    assert (
        Message("Nobody has translated {this}.").in_language("hi")
        == "Nobody has translated {this}."
    )
    assert Message("").in_language("hi") == ""
    assert Message("Cancel").in_language("xx") == "Cancel"
    days = [Message("{count} day", "{count} days", count=n).in_language("xx") for n in (0, 1, 2)]
    assert days == ["0 days", "1 day", "2 days"]


def test_a_users_text_is_not_translated_though_the_app_has_the_same_words():
    assert Message("Saved {name}", name="Cancel").in_language("hi") == "Cancel सहेजा गया"
    assert translate(MineRiskError("Cancel").message, "hi") == "Cancel"


@pytest.mark.parametrize(
    "error",
    [
        study_errors.WrongPassphrase(Path("A.minerisk")),
        study_errors.DamagedStudy(Path("A.minerisk")),
        study_errors.StudyInUse(Path("A.minerisk")),
        study_errors.NewerFormat(Path("A.minerisk")),
        write_error(OSError(28, "full"), Path("A.minerisk")),
        write_error(PermissionError(), Path("A.minerisk")),
    ],
    ids=lambda error: type(error).__name__,
)
def test_errors_that_an_interviewer_can_meet_are_translated_whole(error):
    hindi = translate(error.message, "hi").replace("A.minerisk", "").replace("MineRisk", "")
    assert not any(letter.isascii() and letter.isalpha() for letter in hindi)


def test_an_error_carries_its_values():
    with pytest.raises(MineRiskError) as short:
        Key.new("abc")
    assert short.value.message.values == {"count": 8}
    assert "8 अक्षर" in short.value.message.in_language("hi")


def test_a_questionnaires_wording_travels_inside_a_message():
    title = Message.worded({"hi": "उम्र {a}", "en": "Age {a}"})
    message = pickle.loads(pickle.dumps(Message("Saved {name}", name=title)))
    assert (message, message.in_language("hi")) == ("Saved Age {a}", "उम्र {a} सहेजा गया")
    assert Message.worded({"bn": "বয়স"}).in_language("hi") == "বয়স"
