"""`injury glossary`: a study's own words for reading narratives."""

from pathlib import Path

import click

from core import injury
from core.cli.common import emit, opened, study_argument


@click.command()
@study_argument
@click.argument("entries", metavar="[WORD=ENGLISH]...", nargs=-1)
@click.option("--remove", multiple=True, metavar="WORD", help="Forget one of the study's words.")
def glossary(study_path: Path, entries: tuple[str, ...], remove: tuple[str, ...]) -> None:
    """List or add the study's own words for reading narratives: Hindi, dialect or shorthand."""
    if not all("=" in entry for entry in entries):
        raise click.UsageError("Write each entry as WORD=ENGLISH, such as thehuna=knee.")
    with opened(study_path) as study:
        if entries or remove:
            injury.change_terms(study, dict(entry.split("=", 1) for entry in entries), remove)
        terms = injury.own_terms(study)
    lines = [f"{term} = {english}" for term, english in terms.items()]
    emit({"glossary": terms}, "\n".join(lines) or "The study has added no words.")
