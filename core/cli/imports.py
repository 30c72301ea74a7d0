"""Commands that list past imports and undo one."""

from pathlib import Path

import click

from core.cli.common import emit, opened, study_argument


@click.command("list")
@study_argument
def list_(study_path: Path) -> None:
    """List the imports that stand, newest first."""
    from core.study import past_imports

    with opened(study_path) as study:
        entries = past_imports(study)
    names = ("number", "at", "who", "kind", "file", "summary")
    rows = [{name: getattr(entry, name) for name in names} for entry in entries]
    text = "\n".join("  ".join(str(cell) for cell in row.values() if cell) for row in rows)
    emit({"imports": rows}, text or "There is no import to undo.")


@click.command()
@study_argument
@click.argument("number", type=click.IntRange(1), required=False)
def undo(study_path: Path, number: int | None) -> None:
    """Undo an import, by default the latest. Withdrawals stay, as does all work done since."""
    from core.study import undo_import

    with opened(study_path) as study:
        undone = undo_import(study, number)
    counts = {name: getattr(undone, name) for name in ("removed", "restored", "kept", "shared")}
    emit({"number": undone.undone.number, "kind": undone.undone.kind} | counts, undone.text())


COMMANDS: list[click.Command] = [list_, undo]
