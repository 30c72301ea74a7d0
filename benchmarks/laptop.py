"""An interviewer's day, as a process of its own: PACK PASSPHRASE INTERVIEWS.

It prints JSON: its timings, the modules that it loaded, and those whose source it kept.
"""

import json
import linecache
import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import Qt, QTimer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QFileDialog

from benchmarks.driving import ANSWERS, application, narrating, showing, watch
from benchmarks.timing import Timing
from core import study as studies
from gui.frame.help import show_guide
from gui.interview import page
from gui.kit import tasks
from gui.kit.language import set_language

_ENTER = Qt.Key.Key_Return


def day(pack: Path, passphrase: str, interviews: int) -> Iterator[tuple[str, Timing]]:
    from core.fieldwork import join
    from gui.fieldwork import joining  # noqa: F401  # As the window's way in does.

    study, _ = join(pack, passphrase, pack.with_suffix(".minerisk"))
    studies.recall(study.key.salt)
    with showing(study) as (window, opening):
        yield "Open the study", opening
        screens = window.workspace.screens
        screens["interview"].lobby.interviewer.setText("Asha")
        for number in range(interviews):
            _interview(window, screens["interview"], number)
        from core.survey import current_form

        form = current_form(study)
        for what in ("form", "slips"):
            printing = partial(page.save_printable, window, study, form, what, "hi")
            yield f"Print the {what}", watch(printing)
        watch(lambda: set_language("hi"))
        for name in ("fieldwork", "incidents"):
            yield f"Open {name.capitalize()}", watch(partial(window.go, name))
        log = screens["incidents"].log
        yield "Type an incident", narrating(log, "छत गिरने से मज़दूर का पैर टूट गया।")
        yield "Log an incident", watch(log.save)
        watch(lambda: screens["incidents"].tabs.setCurrentIndex(1))
        watch(lambda: window.go("fieldwork"))
        fieldwork = screens["fieldwork"].page
        yield "Search the list", watch(lambda: fieldwork.workers.table.search.setText("1"))
        yield "Send a return", watch(fieldwork._send)
        from core.fieldwork import own_interviews, update_from_pack, withdraw
        from gui.fieldwork.follow_up import open_own

        sent = own_interviews(study)[0].id
        yield "Open a sent interview", watch(partial(open_own, window, study, sent))
        watch(partial(withdraw, study, "900001"))
        watch(partial(update_from_pack, study, pack))
        yield "Open the guide", watch(lambda: show_guide(window, "interviewers"))
        from gui.exchange.import_history import ImportHistory

        yield "List past imports", watch(lambda: ImportHistory(window, study).open())


def _interview(window: Any, screen: Any, number: int) -> None:
    watch(screen.start)
    for key in ["12"[number % 2], *f"9{number:05}", _ENTER, *ANSWERS, _ENTER]:
        QTest.keyClick(window.focusWidget(), key)
    watch(lambda: None)
    assert screen.flow.finished
    watch(screen.close_flow)
    if number % 10 == 0:  # Garbage is collected only in a pause.
        watch(lambda: None, lambda: not tasks.keying())
        QTest.qWait(300)


def _agree() -> None:
    if dialog := QApplication.activeModalWidget():
        dialog.accept()


def main() -> None:
    pack, passphrase, interviews = Path(sys.argv[1]), sys.argv[2], int(sys.argv[3])
    QFileDialog.getExistingDirectory = lambda *_: str(pack.parent)
    QFileDialog.getSaveFileName = lambda *_: (str(pack.with_suffix(".pdf")), "")
    page.open_outside = lambda _: None
    clicker = QTimer(application(pack.parent), interval=20, timeout=_agree)
    clicker.start()
    timings = dict(day(pack, passphrase, interviews))
    print(
        json.dumps({"timings": timings, "modules": [*sys.modules], "sources": [*linecache.cache]})
    )


if __name__ == "__main__":
    main()
