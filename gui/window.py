"""The main window: the start screen, or the workspace of one open study."""

import gc
import secrets
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

from PySide6.QtCore import QSize
from PySide6.QtGui import QCloseEvent, QShortcut
from PySide6.QtWidgets import QMainWindow, QStackedWidget

from core.errors import MineRiskError
from core.files import PACK_SUFFIX, RETURN_SUFFIX, STUDY_SUFFIX
from core.progress import Progress
from core.study import SALT_BYTES, Key, Study, back_up, default_folder, study_beside
from gui.frame.help import show_guide
from gui.frame.new_study import NewStudyDialog
from gui.frame.screens import import_screens, importing
from gui.frame.sidebar import switch_language
from gui.frame.start import StartScreen
from gui.frame.unlock import unlock
from gui.frame.workspace import StudyWorkspace
from gui.kit import tasks
from gui.kit.dialogs import confirm, inform, message_of
from gui.kit.files import accept_drops, pick_file
from gui.kit.language import tr
from gui.kit.preferences import note_recent
from gui.kit.progress import run_modal
from gui.kit.screen import Screen, toast
from gui.kit.tasks import on_ui_thread

_COMFORTABLE = QSize(1320, 820)


class MainWindow(QMainWindow):
    def __init__(self) -> None:
        super().__init__()
        self.workspace: StudyWorkspace | None = None
        self._demo_folder: TemporaryDirectory[str] | None = None
        self._returns: list[Path] = []
        """Files to merge as soon as the office's study is open."""

        self.start_screen = StartScreen(
            new=self.new_study,
            browse=self.browse,
            open_file=self.open_file,
            join=self.join,
            demo=self.open_demo,
            predict=lambda: self.enter(None),
        )
        self._pages = QStackedWidget()
        self._pages.addWidget(self.start_screen)
        self.setCentralWidget(self._pages)
        self.setWindowTitle("MineRisk")
        self.setMinimumSize(860, 440)
        accept_drops(self.start_screen, self._dropped)
        shortcuts = {"F1": self._help, "F2": switch_language, "Ctrl+W": self.leave}
        for keys, action in shortcuts.items():
            QShortcut(keys, self).activated.connect(action)

    def show_fitted(self) -> None:
        room = self.screen().availableSize()
        self.resize(_COMFORTABLE.boundedTo(room))
        if room.height() > _COMFORTABLE.height() + 40 and room.width() > _COMFORTABLE.width():
            self.show()
        else:
            self.showMaximized()

    def start(self, file: Path | None) -> None:
        """Load the screens' libraries while the user chooses a study or types its passphrase."""
        import_screens(self)
        if file:
            self.open_file(file)

    # Ways in

    def new_study(self) -> None:
        dialog = NewStudyDialog(self)
        if dialog.ask() and dialog.study:
            self.enter(dialog.study)

    def browse(self) -> None:
        kinds = f"MineRisk (*{STUDY_SUFFIX} *{PACK_SUFFIX} *{RETURN_SUFFIX} *.mrbackup)"
        folder = default_folder() if default_folder().exists() else None
        if path := pick_file(self, tr("Open a study"), kinds, folder):
            self.open_file(path)

    def open_file(self, path: Path) -> None:
        if path.suffix.lower() == PACK_SUFFIX:
            self.join(path)
        elif path.suffix.lower() == RETURN_SUFFIX:
            self._returns = list(dict.fromkeys([*self._returns, path]))
            names = ", ".join(file.name for file in self._returns)
            self.start_screen.notice.say(
                tr("Open the office's study to merge {names} into it.", names=names)
            )
        elif path.suffix.lower() == ".mrbackup":
            unlock(self, study_beside(path.resolve().parent), self.enter)
        else:
            unlock(self, path, self.enter)

    def join(self, pack: Path | None = None) -> None:
        def load(_: Progress) -> Callable[..., object]:
            with importing:
                from gui.fieldwork.joining import join_from_pack
            return join_from_pack

        run_modal(
            self, tr("Opening"), load, lambda join: join(self, self.enter, pack), cancellable=False
        )

    def open_demo(self) -> None:
        """A study that lasts until it is closed, under a key that nobody has to know."""
        self._demo_folder = TemporaryDirectory(prefix="minerisk-", ignore_cleanup_errors=True)
        path = Path(self._demo_folder.name, f"Demo{STUDY_SUFFIX}")

        def create(progress: Progress) -> Study:
            with importing:
                from core.demo import create_demo
            key = Key(secrets.token_bytes(32), secrets.token_bytes(SALT_BYTES))
            return create_demo(path, key, progress=progress)

        run_modal(self, tr("Simulating a study"), create, self.enter, cancellable=False)

    # With a study open

    def enter(self, study: Study | None, screen: str = "") -> None:
        """Take over `study`, to close it later. Without one, only injuries can be predicted."""
        lasting = study is not None and not self._is_demo(study)
        self.workspace = StudyWorkspace(study, lasting, self.leave)
        self._pages.addWidget(self.workspace)
        self._pages.setCurrentWidget(self.workspace)
        if study:
            mark = f" ({tr('simulated')})" if study.simulated else ""
            self.setWindowTitle(f"{study.name}{mark} – MineRisk")
        if study and lasting:
            note_recent(study.path)
        if study and lasting and study.at_office and self._returns:
            returns, self._returns = self._returns, []
            self.start_screen.notice.say("")
            self.workspace.go("fieldwork", lambda fieldwork: fieldwork.receive(returns))
        else:
            self.workspace.go(screen or self.workspace.home)
        if study and study.upgraded:
            toast(self, tr(study.upgraded))
        if study and study.notice:
            inform(self, tr("An older copy was found"), tr(study.notice))

    def go(self, screen: str) -> None:
        if self.workspace:
            self.workspace.go(screen)

    def screen_named(self, name: str) -> Screen | None:
        return self.workspace.screens.get(name) if self.workspace else None

    def leave(self) -> bool:
        """Close the study, unless the user would rather let its work finish."""
        workspace = self.workspace
        if workspace is None:
            return True
        if workspace.busy and workspace.lasting and not self._may_interrupt():
            return False
        self.workspace = None
        workspace.stop()
        self._pages.removeWidget(workspace)
        self.setWindowTitle("MineRisk")
        tasks.stop_all()
        workspace.destroyed.connect(lambda: on_ui_thread(gc.collect))
        workspace.deleteLater()
        if workspace.study:
            with workspace.study as study:
                if workspace.lasting:
                    self._last_backup(study)
        if self._demo_folder:
            self._demo_folder.cleanup()
        return True

    def closeEvent(self, event: QCloseEvent) -> None:
        event.setAccepted(self.leave())

    def _may_interrupt(self) -> bool:
        text = tr("Some work is still running. Closing stops it and keeps what was there before.")
        return confirm(self, tr("Close the study?"), text, tr("Stop and close"), danger=True)

    def _last_backup(self, study: Study) -> None:
        try:
            tasks.wait_for(lambda: back_up(study))
        except MineRiskError as error:
            inform(self, tr("The study is saved, but has no new backup"), message_of(error))
        else:
            toast(self, tr("The study is saved and backed up."))

    def _is_demo(self, study: Study) -> bool:
        folder = self._demo_folder
        return folder is not None and study.path.is_relative_to(Path(folder.name).resolve())

    def _dropped(self, paths: list[Path]) -> None:
        returns = [path for path in paths if path.suffix.lower() == RETURN_SUFFIX]
        for path in returns or paths[:1]:
            self.open_file(path)

    def _help(self) -> None:
        interviewing = self.workspace is not None and self.workspace.current == "interview"
        on_laptop = self.workspace is not None and self.workspace.on_laptop
        show_guide(self, "interviewers" if interviewing or on_laptop else "officers")
