import os
import re
from pathlib import Path

import click

from core.cli.main import cli

ROOT = Path(__file__).parent.parent
REFERENCE = ROOT / "docs" / "command-line.md"
MARK = "<!-- Generated: UPDATE_DOCS=1 uv run pytest tests/test_docs.py -->\n"
HEADER = "\n|Command|Options|Job|\n|---|---|---|\n"


def reference(command, path=()):
    """A table row for each command: its arguments and options, and what it does."""
    if isinstance(command, click.Group):
        for name, subcommand in command.commands.items():
            yield from reference(subcommand, (*path, name))
        return
    context = click.Context(command)
    arguments = [piece for piece in command.collect_usage_pieces(context) if piece != "[OPTIONS]"]
    options = [p for p in command.params if isinstance(p, click.Option) and "--json" not in p.opts]
    records = filter(None, (option.get_help_record(context) for option in options))
    cells = [
        f"`{' '.join([*path, *arguments])}`",
        " ".join(f"`{name}`" for name, _ in records),
        " ".join(command.help.split()),
    ]
    yield "|" + "|".join(cell.replace("|", r"\|") for cell in cells) + "|\n"


def test_the_command_reference_is_current():
    written = REFERENCE.read_text(encoding="utf-8")
    current = written.split(MARK)[0] + MARK + HEADER + "".join(reference(cli))
    if os.environ.get("UPDATE_DOCS"):
        REFERENCE.write_text(written := current, encoding="utf-8")
    assert written == current


def test_every_link_in_the_docs_leads_to_a_file():
    for page in [ROOT / "README.md", *ROOT.glob("docs/*.md"), *ROOT.glob("models/*.md")]:
        for target in re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text(encoding="utf-8")):
            assert (page.parent / target).exists(), f"{page.name} links to {target}"
