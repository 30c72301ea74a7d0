"""The two things that a user chooses about the window itself."""

from PySide6.QtWidgets import QMenu

from core.i18n import Message, languages
from gui.kit import theme
from gui.kit.language import language, say, set_language, tr
from gui.kit.preferences import set_preference
from gui.kit.widgets import fill_menu


def _following(code: str) -> str:
    codes = list(languages())
    return codes[(codes.index(code) + 1) % len(codes) if code in codes else 0]


def switch_language() -> None:
    """Go to the next of the app's languages."""
    set_language(_following(language().code))
    set_preference("language", language().code)


class _NextLanguage(Message):
    def in_language(self, code: str) -> Message:
        return _NextLanguage(languages()[_following(code)])


def other_language() -> Message:
    """The name of the language that switching leads to, as its readers write it."""
    return tr(_NextLanguage(""))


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
