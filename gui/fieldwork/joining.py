"""Joining from a field pack, and taking a later one."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtWidgets import QLineEdit, QWidget

from core.fieldwork import Joined, join, update_from_pack
from core.files import PACK_SUFFIX
from core.study import Study
from gui.frame.passphrase import remember_box, store_passphrase
from gui.kit.dialogs import Dialog, inform
from gui.kit.files import pick_file
from gui.kit.language import tr
from gui.kit.progress import run_modal
from gui.kit.screen import toast


def join_from_pack(
    parent: QWidget, opened: Callable[[Study], object], pack: Path | None = None
) -> None:
    """Create or update this computer's working study, and hand it to `opened`."""
    if not (pack := pack or _pick_pack(parent)):
        return
    dialog = JoinDialog(parent, pack)
    if dialog.ask() and dialog.result_of_joining:
        study, joined = dialog.result_of_joining
        if dialog.remember.isChecked():
            store_passphrase(parent, study, dialog.passphrase)
        opened(study)
        _tell(parent, joined)


def take_later_pack(parent: QWidget, study: Study, pack: Path | None = None) -> None:
    if path := pack or _pick_pack(parent):
        run_modal(
            parent,
            tr("Updating"),
            lambda _: update_from_pack(study, path),
            lambda joined: _tell(parent, joined),
            cancellable=False,
        )


class JoinDialog(Dialog):
    def __init__(self, parent: QWidget, pack: Path) -> None:
        text = tr(
            "Type the passphrase that the safety officer gave you for {name}. "
            "It also opens this laptop's study from now on.",
            name=pack.name,
        )
        super().__init__(parent, tr("Join from a field pack"), text)
        self.result_of_joining: tuple[Study, Joined] | None = None
        self._pack = pack
        # In plain sight: it is copied from a slip of paper, and is long.
        self.line = QLineEdit(placeholderText="xxxx-xxxx-xxxx-xxxx")
        self.remember = remember_box()
        self.add_field(tr("Passphrase"), self.line)
        self.body.addWidget(self.remember)
        self.add_buttons(tr("Join"), self._join)

    @property
    def passphrase(self) -> str:
        return self.line.text().strip()

    def _join(self) -> None:
        passphrase = self.passphrase
        run_modal(
            self,
            tr("Opening"),
            lambda _: join(self._pack, passphrase),
            self._joined,
            failed=self.fail,
            cancellable=False,
        )

    def _joined(self, result: tuple[Study, Joined]) -> None:
        self.result_of_joining = result
        self.accept()


def _pick_pack(parent: QWidget) -> Path | None:
    return pick_file(parent, tr("Choose the field pack"), f"MineRisk (*{PACK_SUFFIX})")


def _tell(parent: QWidget, joined: Joined) -> None:
    remarks = []
    if joined.outdated:
        remarks.append(tr("This laptop already has a later pack, so its list stays as it is."))
    if joined.erased:
        erased = tr(
            "Interviews erased, because their respondents have withdrawn: {count}.",
            count=joined.erased,
        )
        remarks.append(erased)
    if remarks:
        inform(parent, tr("Field pack"), " ".join(remarks))
    else:
        ready = tr(
            "{laptop} is ready. Workers on your list: {count}.",
            laptop=joined.laptop,
            count=joined.due,
        )
        toast(parent, ready)
