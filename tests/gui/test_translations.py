from core.i18n import Message, phrases
from gui.kit.language import set_language, tr
from gui.kit.widgets import Banner, Button, Label, Tabs, choice


def test_widgets_follow_a_change_of_language_unless_their_text_is_the_users():
    label, button, banner = Label(tr("Saved {name}", name="a")), Button(tr("Cancel")), Banner()
    banner.say(tr("Cancel"))
    banner.say("Cancel")
    set_language("hi")
    assert (label.text(), button.text(), banner.text()) == ("a सहेजा गया", "रद्द करें", "Cancel")
    set_language("en")
    assert label.text() == "Saved a"


def test_choices_tabs_and_the_cores_messages_follow_too_and_keep_what_is_chosen():
    box, tabs = choice([(Message("Yes"), 1), ("No", 2), (Message("No"), 3)], ""), Tabs()
    box.setCurrentIndex(2)
    tabs.addTab(Label(), Message("Cancel"))
    set_language("hi")
    assert [box.itemText(place) for place in range(3)] == ["हाँ", "No", "नहीं"]
    assert (box.currentData(), tabs.tabText(0)) == (3, "रद्द करें")
    assert Label(phrases(Message("Yes"), "", "{No}", separator=", ")).text() == "हाँ, {No}"
