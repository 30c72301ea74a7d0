"""Asking for files, and taking those that are dropped on a widget."""

import re
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from PySide6.QtCore import QEvent, QObject, QStandardPaths, QTimer, QUrl
from PySide6.QtGui import QDesktopServices, QDropEvent
from PySide6.QtWidgets import QFileDialog, QWidget

from core.files import file_name
from gui.kit.dialogs import confirm
from gui.kit.language import tr
from gui.kit.preferences import preference, set_preference


def pick_file(parent: QWidget, title: str, filter: str, folder: Path | None = None) -> Path | None:
    name, _ = QFileDialog.getOpenFileName(parent, title, str(folder or _last_folder()), filter)
    return _noted(name) if name else None


def pick_files(parent: QWidget, title: str, filter: str) -> list[Path]:
    names, _ = QFileDialog.getOpenFileNames(parent, title, str(_last_folder()), filter)
    return [_noted(name) for name in names]


def pick_folder(parent: QWidget, title: str) -> Path | None:
    name = QFileDialog.getExistingDirectory(parent, title, str(_last_folder()))
    return Path(name) if name else None


def pick_save(parent: QWidget, title: str, suggested_name: str, filter: str) -> Path | None:
    """A path for an unencrypted output, which ends in one of the suffixes of `filter`."""
    suggested = _export_folder() / file_name(suggested_name)
    name, chosen_filter = QFileDialog.getSaveFileName(parent, title, str(suggested), filter)
    if not name:
        return None
    path, suffixes = Path(name), re.findall(r"\*(\.\w+)", chosen_filter + filter)
    set_preference("exports", str(path.parent))
    if not suffixes or path.suffix.lower() in suffixes:
        return path
    path = path.with_name(path.name + suffixes[0])
    # The system's dialog has asked only about the name as it was typed.
    question = tr("{name} already exists.", name=path.name)
    if path.exists() and not confirm(parent, title, question, tr("Replace"), danger=True):
        return None
    return path


def open_outside(path: Path) -> None:
    """Show a file or folder in the program that the system has for it."""
    QDesktopServices.openUrl(QUrl.fromLocalFile(path))


def accept_drops(widget: QWidget, receive: Callable[[list[Path]], object]) -> None:
    widget.setAcceptDrops(True)
    widget.installEventFilter(_DropFilter(widget, receive))


class _DropFilter(QObject):
    def __init__(self, widget: QWidget, receive: Callable[[list[Path]], object]) -> None:
        super().__init__(widget)
        self._receive = receive

    def eventFilter(self, _watched: QObject, event: QEvent) -> bool:
        if not isinstance(event, QDropEvent):
            return False
        paths = [Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile()]
        if not paths:
            return False
        event.acceptProposedAction()
        if event.type() == QEvent.Type.Drop:
            # Later, or the file manager would hang for as long as any dialog of ours is open.
            QTimer.singleShot(0, self, lambda: self._receive(paths))
        return True


def _last_folder() -> Path:
    documents = QStandardPaths.writableLocation(QStandardPaths.StandardLocation.DocumentsLocation)
    return Path(preference("folder", documents))


def _export_folder() -> Path:
    """Where the last output went, else a folder that OneDrive leaves alone, unlike Documents."""
    if (last := preference("exports")) and Path(last).is_dir():
        return Path(last)
    folder = Path.home() / "MineRisk exports"
    with suppress(OSError):
        folder.mkdir(exist_ok=True)
    return folder


def _noted(name: str) -> Path:
    set_preference("folder", str(Path(name).parent))
    return Path(name)
