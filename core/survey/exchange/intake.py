"""What every import into a study shares: the study's memory of earlier files, and the undo."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from core.progress import SILENT, Progress
from core.study.backups import back_up
from core.study.imports import Import, recording
from core.study.study import Study
from core.survey.mines import MineNames, learn_spellings
from core.tables.parse.columns import Column, ValueList, value_key
from core.tables.read.matching import Corrections, Matching
from core.tables.read.reader import read_table
from core.tables.read.table import Table

_MATCHINGS, _VALUES = "matchings", "value_answers"
_MOST_KEPT = 50


def with_memory(
    study: Study | None, columns: Sequence[Column], matching: Matching | None, stores: bool = True
) -> tuple[list[Column], Matching]:
    """The columns with the study's mines, and the matching with all that the user said before.

    A file that is only scored, and `stores` nothing, is not asked about its mines.
    """
    mines = (
        MineNames(study) if study and stores and any(c.name == "mine" for c in columns) else None
    )
    known = ValueList(
        {name: name for name in mines.listed} if mines else {},
        doubts=mines.doubts if mines else lambda _: {},
        open=True,
    )
    columns = [
        replace(c, values=known, in_titles=True, repeats=True) if c.name == "mine" else c
        for c in columns
    ]
    matching = matching or Matching()
    if study:
        memory = study.setting(_MATCHINGS, {}), remembered_values(study)
        matching = replace(matching, remembered=memory[0], remembered_values=memory[1])
    return columns, matching


def read_for(
    study: Study | None,
    path: Path,
    columns: Sequence[Column],
    matching: Matching | None = None,
    progress: Progress = SILENT,
    *,
    aligned: bool = False,
) -> Table:
    """`read_table`, with what the study remembers."""
    return read_table(
        path, *with_memory(study, columns, matching, not aligned), progress, aligned=aligned
    )


@contextmanager
def importing(study: Study, kind: str, table: Table) -> Iterator[Import]:
    """The transaction in which a table is stored, which can be undone. Set the entry's `summary`.

    Within it, the table's mines have their listed names and simulated rows are rejected.
    """
    if not study.simulated:
        table.refuse_simulated()
    back_up(study, "before an import")
    with study.transaction():
        _remember_values(study, table)
        # A file of interviews may be named after a worker, and the log outlives withdrawals.
        with recording(study, kind, "" if kind == "interviews" else table.path.name) as entry:
            yield entry
        study.log(f"Imported {kind}", ": ".join(filter(None, (entry.file, entry.summary))))


def remembered_values(study: Study) -> dict[str, dict[str, str | None]]:
    """By field, the answer that the user gave for each text."""
    return dict(study.setting(_VALUES, {}))


def remember_values(study: Study, field: str, answers: dict[str, str | None]) -> None:
    kept = remembered_values(study)
    kept[field] = kept.get(field, {}) | {value_key(text): a for text, a in answers.items()}
    study.set_setting(_VALUES, kept)


def remember_matching(study: Study, layout_key: str, corrections: Corrections) -> None:
    """Add to the corrections for files with these headers."""
    if corrections:
        kept = dict(study.setting(_MATCHINGS, {}))
        kept[layout_key] = {**kept.pop(layout_key, {}), **corrections}
        study.set_setting(_MATCHINGS, dict(list(kept.items())[-_MOST_KEPT:]))


def _remember_values(study: Study, table: Table) -> None:
    for field, answers in table.matching.values.items():
        if field == "mine":
            learn_spellings(study, answers)
        else:
            # What 2 or "Yes" says of consent depends on its header, which the next file may change.
            lasting = {t: a for t, a in answers.items() if field != "consent" or len(t) > 5}
            remember_values(study, field, lasting)
    if mines := table.values.get("mine"):
        table.values["mine"] = MineNames(study).of_column(mines)
