"""`minerisk-cli`: the commands put together, and the one place that presents their errors."""

import atexit
import gc
import io
import sys
from typing import Any

import click

from core import __version__
from core.cli import (
    check,
    exchange,
    field,
    importing,
    injury,
    injury_prediction,
    review,
    risk,
    risk_results,
    study,
    survey,
)
from core.cli.common import emit, note
from core.errors import MineRiskError


class Presenter(click.Group):
    """Ends a refused command with its message and status 1."""

    def invoke(self, context: click.Context) -> Any:
        try:
            return super().invoke(context)
        except (click.ClickException, click.Abort, click.exceptions.Exit, BrokenPipeError):
            raise
        except MineRiskError as error:
            message = str(error)
        except Exception as error:
            message = _explained(error)
        note(f"Error: {message}")
        emit({"error": message})
        raise click.exceptions.Exit(1)


def _explained(error: Exception) -> str:
    from core.crashlog import record

    if isinstance(error, OSError) and error.filename:
        return f"{error.filename} cannot be used: {error.strerror}."
    return f"Something unexpected went wrong. The details are in {record(error)}."


def _accept_json(command: click.Command) -> None:
    """Let `--json` stand anywhere on the line."""

    def remember(context: click.Context, _: click.Parameter, given: bool) -> None:
        if given:
            context.meta["json"] = True

    help_text = "Print the result as one JSON object."
    command.params.append(
        click.Option(
            ["--json"], is_flag=True, expose_value=False, callback=remember, help=help_text
        )
    )
    if isinstance(command, click.Group):
        for subcommand in command.commands.values():
            _accept_json(subcommand)


cli = Presenter(
    "minerisk-cli",
    help="MineRisk for scripts. The passphrase comes from MINERISK_PASSPHRASE, else a prompt.",
    context_settings={"help_option_names": ["-h", "--help"]},
    commands=[
        *study.COMMANDS,
        click.Group(
            "survey",
            [*exchange.COMMANDS, *survey.COMMANDS],
            help="Import, export, review and withdraw interviews.",
        ),
        click.Group("field", field.COMMANDS, help="Draw the sample, make packs, merge returns."),
        click.Group("risk", risk.COMMANDS, help="Train, score and compare risk models."),
        click.Group(
            "injury",
            [*injury.COMMANDS, importing.meanings, *injury_prediction.COMMANDS],
            help="Import incidents and predict outcomes.",
        ),
        click.Group("mine", importing.MINE_COMMANDS, help="List, rename and merge the mines."),
        click.Group("roster", importing.ROSTER_COMMANDS, help="List and correct the workers."),
        click.Group("action", review.ACTION_COMMANDS, help="Add, list and finish actions."),
        review.review,
        click.Group("imports", importing.COMMANDS, help="List past imports, and undo one."),
        click.Group("backup", study.BACKUP_COMMANDS, help="Make, list and restore backups."),
        risk_results.report,
        *check.COMMANDS,
    ],
)
click.version_option(__version__, message="MineRisk %(version)s")(cli)
_accept_json(cli)


def main() -> None:
    # A command makes millions of lasting objects and few cycles, so collecting often is wasted.
    gc.set_threshold(1_000_000, 20)
    atexit.register(gc.freeze)  # Python would walk them all, several times, on its way out.
    # Windows gives a pipe its legacy code page, which has no Hindi.
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    # Otherwise click, on Windows, reads `~`, `%NAME%` and brackets in any text as a path's.
    cli(windows_expand_args=False)
