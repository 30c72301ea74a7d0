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
from gui.kit.progress import run_modal, submit
from gui.kit.screen import toast


def join_from_pack(
    parent: QWidget, opened: Callable[[Study], object], pack: Path | None = None
) -> None:
    """Create or update this computer's working study, and hand it to `opened`."""
    if not (pack := pack or _pick_pack(parent)):
        return
    text = tr(
        "Type the passphrase that the safety officer gave you for {name}. "
        "It also opens this laptop's study from now on.",
        name=pack.name,
    )
    dialog = Dialog(parent, tr("Join from a field pack"), text)
    # In plain sight: it is copied from a slip of paper, and is long.
    line, remember = QLineEdit(placeholderText="xxxx-xxxx-xxxx-xxxx"), remember_box()
    results: list[tuple[Study, Joined]] = []

    def try_joining() -> None:
        passphrase = line.text().strip()
        submit(dialog, tr("Opening"), lambda _: join(pack, passphrase), results.append)

    dialog.add_field(tr("Passphrase"), line)
    dialog.body.addWidget(remember)
    dialog.add_buttons(tr("Join"), try_joining)
    if dialog.ask():
        study, joined = results[0]
        if remember.isChecked():
            store_passphrase(parent, study, line.text().strip())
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
    if joined.queries:
        waiting = tr(
            "Queries and back-checks from the office: {count}. They are on the Interview screen.",
            count=joined.queries,
        )
        remarks.append(waiting)
    if remarks:
        inform(parent, tr("Field pack"), " ".join(remarks))
    else:
        ready = tr(
            "{laptop} is ready. Workers on your list: {count}.",
            laptop=joined.laptop,
            count=joined.due,
        )
        toast(parent, ready)
