"""`minerisk`: starts the window. Nothing heavy is imported until it is up."""

import argparse
import sys
from pathlib import Path

from PySide6.QtCore import QLoggingCategory, QTimer
from PySide6.QtWidgets import QApplication

from core import __version__
from gui.frame.self_test import self_test
from gui.kit import tasks, theme
from gui.kit.language import set_language
from gui.kit.preferences import preference
from gui.kit.theme import app_icon
from gui.window import MainWindow


def parse(arguments: list[str] | None = None) -> argparse.Namespace:
    parser = argparse.ArgumentParser("minerisk", description="Open the MineRisk window.")
    parser.add_argument("--version", action="version", version=f"MineRisk {__version__}")
    what = parser.add_mutually_exclusive_group()
    what.add_argument("file", nargs="?", type=Path, help="a study, a field pack or a return")
    what.add_argument("--demo", action="store_true", help="try it on simulated respondents")
    what.add_argument("--self-test", action="store_true", help="open every screen, and exit")
    return parser.parse_args(arguments)


def main() -> None:
    options = parse()
    app = QApplication(sys.argv[:1])
    prepare_application()
    tasks.catch_uncaught_errors()
    window = MainWindow()
    window.show_fitted()
    if options.self_test:
        QTimer.singleShot(0, lambda: self_test(window))
    elif options.demo:
        QTimer.singleShot(0, window.open_demo)
    else:
        QTimer.singleShot(0, lambda: window.start(options.file))
    status = app.exec()
    tasks.stop_all()
    sys.exit(status)


def prepare_application() -> None:
    # Qt would complain each time that it passes Hindi on from the first font to the second.
    QLoggingCategory.setFilterRules("qt.text.font.db=false")
    QApplication.setApplicationName("MineRisk")
    QApplication.setApplicationVersion(__version__)
    QApplication.setWindowIcon(app_icon())
    tasks.prepare_threads()
    theme.install(preference("appearance", "system"))
    set_language(preference("language", "en"))


if __name__ == "__main__":
    main()
