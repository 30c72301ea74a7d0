"""Results that go to a file: a file's scores, and all of a round's tables."""

from core.progress import Progress
from core.risk import Scoring, result_tables, save_tables, scorer_of, write_scores
from core.survey import answer_columns
from core.tables import Matching
from gui.exchange.import_dialog import ImportDialog, choose_table
from gui.exchange.survey_import import asked_form
from gui.kit.dialogs import inform
from gui.kit.files import pick_save
from gui.kit.progress import run_modal
from gui.kit.screen import Screen
from gui.kit.tasks import wait_for

_WORKBOOK = "Excel (*.xlsx)"


def score_file(screen: Screen) -> None:
    study, title = screen.study, "Score a file"
    wait_for(lambda: scorer_of(study))  # Refuses now, not after the files have been chosen.
    if not (source := choose_table(screen, title)) or not (
        form := asked_form(screen, study, source)
    ):
        return
    if not (out := pick_save(screen, "Save the scores", f"{source.stem} scores.xlsx", _WORKBOOK)):
        return

    def job(matching: Matching, progress: Progress) -> Scoring:
        return write_scores(
            study, out, source, version=form.version, matching=matching, progress=progress
        )

    def tell(scoring: Scoring) -> None:
        inform(screen, "The scores are saved", f"{scoring.summary(out)} {scoring.caution}".strip())

    dialog = ImportDialog(
        screen,
        title=title,
        noun="row",
        path=source,
        columns=answer_columns(form),
        study=study,
        job=job,
        action="Score",
    )
    dialog.imported.connect(tell)
    dialog.open()


def save_all_tables(screen: Screen, round_name: str, mine: str) -> None:
    study = screen.study
    if path := pick_save(
        screen, "Save all tables", f"{mine or study.name} risk tables.xlsx", _WORKBOOK
    ):
        run_modal(
            screen,
            "Saving the tables",
            lambda _: save_tables(study, result_tables(study, round_name, mine), path),
            lambda _: screen.notify(f"Saved {path.name}"),
            cancellable=False,
        )
