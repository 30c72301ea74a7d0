"""The two things that a user chooses about the window itself."""

from PySide6.QtWidgets import QMenu

from gui.kit import theme
from gui.kit.language import Phrase, language, say, set_language, tr
from gui.kit.preferences import set_preference
from gui.kit.widgets import fill_menu


def switch_language() -> None:
    set_language("hi" if language().code == "en" else "en")
    set_preference("language", language().code)


def other_language() -> Phrase:
    """The name of the language that switching leads to, as its readers write it."""
    return tr("हिन्दी")


def add_appearance_menu(menu: QMenu) -> None:
    def choose(appearance: str) -> None:
        set_preference("appearance", appearance)
        theme.set_appearance(appearance)

    choices = QMenu(menu)
    say(choices.setTitle, tr("Appearance"))
    entries = [
        (tr("Like the system"), lambda: choose("system")),
        (tr("Light"), lambda: choose("light")),
        (tr("Dark"), lambda: choose("dark")),
    ]
    menu.addMenu(fill_menu(choices, entries))
