"""The window's part of the `interviews` and `incidents` benchmarks, which make its studies.

It runs as a process of its own, so that its memory is the window's, and prints JSON.
"""

import json
import sys
from collections.abc import Callable, Iterator
from datetime import date
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import Qt, QTimer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QTabWidget

from benchmarks.driving import ANSWERS, application, entered, narrating, showing, slowest, watch
from benchmarks.timing import PASSPHRASE, Timing
from core.progress import Progress
from gui.frame.screens import SCREENS
from gui.kit.progress import run_modal

Timings = Iterator[tuple[str, Timing]]

_NARRATIVE = "He slipped on a wet ladder and twisted his knee."
_INJURY_RETRAINING_MS = 15_000


def interviews(folder: Path) -> Timings:
    with entered(folder / "full.minerisk", "interview") as (window, opening):
        yield "Open the study and read ahead", opening
        for name, entry in SCREENS.items():
            yield f"Open {entry.title}", watch(partial(window.go, name))
        screens: Any = window.workspace and window.workspace.screens
        fieldwork, responses, risk = (screens[n] for n in ("fieldwork", "responses", "risk"))

        watch(lambda: window.go("fieldwork"))
        yield from _tabs("Fieldwork", fieldwork.page.tabs)
        yield "Record an absence", _absence(fieldwork.page)
        watch(lambda: window.go("responses"))
        yield from _table(responses.table, "supervisor")
        yield "Filter", watch(lambda: responses.filters["mine"].setCurrentIndex(1))
        watch(lambda: window.go("risk"))
        yield from _tabs("Risk", risk.tabs)
        watch(lambda: risk.go("Overview"))
        yield from _survey_work(window, risk, folder)
        watch(lambda: window.go("interview"))
        yield from _keying(window, screens["interview"])
    yield from _receiving(folder)


def _absence(page: Any) -> Timing:
    from core.survey.sampling.calls import Outcome
    from gui.fieldwork.attempts import Attempt

    watch(lambda: page.tabs.setCurrentWidget(page.workers))
    watch(lambda: page.workers.table.view.selectRow(0))
    return watch(lambda: page.workers._record(Attempt(Outcome.ABSENT)))


def _keying(window: Any, screen: Any) -> Timings:
    watch(lambda: screen.start(practice=True))
    _consent, *answers = (
        watch(lambda key=key: QTest.keyClick(window.focusWidget(), key))  # type: ignore[misc]
        for key in ["1", *ANSWERS]
    )
    yield "A keyed answer, median", Timing(sorted(answers)[len(answers) // 2].seconds)
    yield "A keyed answer, slowest", Timing(max(answers).seconds)


def _survey_work(window: Any, risk: Any, folder: Path) -> Timings:
    from core.reporting import write_report
    from core.survey.exchange.survey_export import export_survey

    study = risk.study
    yield "Retrain", watch(risk.retrain)
    export = partial(export_survey, study, folder / "window.xlsx")
    yield "Export xlsx", _modal(window, export)
    yield "Report", _modal(window, partial(write_report, study, folder / "window.pdf"))


def _receiving(folder: Path) -> Timings:
    """Into an empty study, with the screen in view that then has to show it all."""
    from benchmarks.measuring import copy_of_empty
    from core.fieldwork.merging import merge
    from core.fieldwork.returns import read_returns
    from core.survey.exchange.survey_import import import_survey

    def merging(study: Any, progress: Progress) -> object:
        return merge(study, read_returns(study, sorted(folder.glob("*.mrreturn"))), progress)

    importing = partial(import_survey, path=folder / "answers.csv")
    for job, screen, work in (
        ("Import CSV", "responses", importing),
        ("Merge", "fieldwork", merging),
    ):
        path = copy_of_empty(folder, f"{job} in the window")
        with entered(path, screen) as (window, _):
            yield job, _modal(window, partial(work, window.workspace.study))


def demo(folder: Path) -> Timings:
    """A newcomer who tries everything that brings a library with it."""
    from core import injury, reporting, review, risk
    from core import study as studies
    from core.demo import create_demo

    study = create_demo(folder / "demo.minerisk", PASSPHRASE)
    studies.recall(study.key.salt)
    with showing(study) as (window, opening):
        yield "Open the study and read ahead", opening
        for name, entry in SCREENS.items():
            yield f"Open {entry.title}", watch(partial(window.go, name))
            screen: Any = window.screen_named(name)
            if tabs := screen.findChild(QTabWidget):
                yield from _tabs(entry.title, tabs)
                watch(partial(tabs.setCurrentIndex, 0))
            if name == "incidents":
                yield "Predict, with similar incidents", narrating(screen.log, _NARRATIVE)
        yield "Report", _modal(window, partial(reporting.write_report, study, folder / "demo.pdf"))
        month = review.review_of(study, f"{date.today().year - 1}-01", f"{date.today():%Y-%m}")
        writing = partial(reporting.write_review, study, month, folder / "review.pdf")
        yield "Review", _modal(window, writing)
        yield "Compare algorithms", _modal(window, partial(risk.compare_methods, study, 1))
        yield "Retrain on incidents", _modal(window, partial(injury.retrain_model, study))
        yield "The injury paper", _modal(window, partial(injury.compare_methods, study))


def incidents(folder: Path) -> Timings:
    with entered(folder / "empty.minerisk", "incidents") as (window, _):
        from core.injury.register.incident_import import import_incidents

        screen: Any = window.screen_named("incidents")
        importing = partial(import_incidents, screen.study, folder / "incidents.txt")
        yield "Import, then read and index the register", _modal(window, importing)
        yield "Predict, with similar incidents", narrating(screen.log, _NARRATIVE)
        yield from _tabs("Incidents", screen.tabs)
        watch(lambda: screen.tabs.setCurrentWidget(screen.register))
        yield from _table(screen.register.table, "ladder")
        yield "Filter", watch(lambda: screen.register.showing.setCurrentIndex(2))
        QTimer.singleShot(_INJURY_RETRAINING_MS, screen, screen.tasks.cancel)
        retraining = watch(screen.training.retrain)
        yield (
            f"Retrain, for {_INJURY_RETRAINING_MS // 1000} s at most",
            Timing(stall=retraining.stall),
        )


def _tabs(screen: str, tabs: Any) -> Timings:
    for place in range(1, tabs.count()):
        yield f"{screen}: {tabs.tabText(place)} tab", watch(partial(tabs.setCurrentIndex, place))


def _table(table: Any, word: str) -> Timings:
    view, ascending = table.view, Qt.SortOrder.AscendingOrder
    columns = range(view.model().columnCount())
    sorts = [watch(partial(view.sortByColumn, place, ascending)) for place in columns]
    yield "Sort, slowest column", slowest(sorts)
    yield "Search", watch(lambda: table.search.setText(word))
    watch(table.search.clear)


def _modal(window: Any, work: Callable[..., object]) -> Timing:
    """The job as its dialog starts it, once the files have been chosen."""
    return watch(lambda: run_modal(window, "", lambda p: work(progress=p), failed=_give_up))


def _give_up(error: Exception) -> None:
    sys.exit(f"The job failed: {error!r}")


def main() -> None:
    subject, folder = sys.argv[1:]
    app = application(Path(folder))
    tour = {"interviews": interviews, "demo": demo, "incidents": incidents}[subject]
    print(json.dumps(dict(tour(Path(folder)))))
    app.quit()


if __name__ == "__main__":
    main()
