"""Who did what to the study, and when."""

from typing import Any

from PySide6.QtWidgets import QWidget

from core.progress import Progress
from core.study import Study
from gui.frame.screens import importing
from gui.kit.dialogs import Dialog
from gui.kit.progress import run_modal


def show_log(parent: QWidget, study: Study) -> None:
    def read(_: Progress) -> tuple[Any, Any]:
        with importing:
            import pandas as pd

            from gui.kit.table import FrameTable
        columns = ["When", "Who", "What", "Detail"]
        return FrameTable, pd.DataFrame(study.log_entries(), columns=columns)

    def show(loaded: tuple[Any, Any]) -> None:
        make_table, entries = loaded
        dialog = Dialog(parent, "The study's log")
        table = make_table("Log")
        table.set_frame(entries, stretch="Detail")
        dialog.body.addWidget(table)
        dialog.add_buttons("Close", cancel=False)
        dialog.resize(860, 560)
        dialog.ask()

    run_modal(parent, "Reading the log", read, show)
