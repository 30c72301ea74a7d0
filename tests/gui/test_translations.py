from gui.kit.language import set_language, tr
from gui.kit.widgets import Banner, Button, Label


def test_widgets_follow_a_change_of_language_unless_their_text_is_the_users():
    label, button, banner = Label(tr("Saved {name}", name="a")), Button(tr("Cancel")), Banner()
    banner.say(tr("Cancel"))
    banner.say("Cancel")
    set_language("hi")
    assert (label.text(), button.text(), banner.text()) == ("a सहेजा गया", "रद्द करें", "Cancel")
    set_language("en")
    assert label.text() == "Saved a"
