"""What the kit needs of the application before the first widget is made."""

from PySide6.QtCore import QLoggingCategory
from PySide6.QtWidgets import QApplication

from core import __version__
from gui.kit import tasks, theme
from gui.kit.language import set_language
from gui.kit.preferences import preference
from gui.kit.theme import app_icon
from gui.kit.threads import prepare_threads


def prepare_application() -> None:
    # Qt would complain each time that it passes Hindi on from the first font to the second.
    QLoggingCategory.setFilterRules("qt.text.font.db=false")
    QApplication.setApplicationName("MineRisk")
    QApplication.setApplicationVersion(__version__)
    QApplication.setWindowIcon(app_icon())
    prepare_threads(tasks.idle, tasks.keying)
    theme.install(preference("appearance", "system"))
    set_language(preference("language", "en"))
