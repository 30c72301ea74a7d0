"""What all commands share: the study argument, the passphrase, progress and output."""

from __future__ import annotations

import json
import os
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from glob import glob
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from core import study as studies
from core.errors import MineRiskError
from core.progress import Progress, Update

if TYPE_CHECKING:
    import pandas as pd


PASSPHRASE_VARIABLE = "MINERISK_PASSPHRASE"


class _FilePath(click.Path):
    """Windows' shells leave `~` to the program."""

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        return super().convert(os.path.expanduser(value), param, ctx)  # noqa: PTH111


FILE = _FilePath(path_type=Path)
"""Whether it exists is for the core to say: that is refused input, not wrong usage."""


def matching_files(patterns: Iterable[Path]) -> list[Path]:
    """Expand `*` and `?`, which Windows' shells leave to the program. Brackets are plain text."""
    paths: list[Path] = []
    for pattern in patterns:
        found = [] if pattern.exists() else glob(str(pattern).replace("[", "[[]"))  # noqa: PTH207
        paths += [Path(name) for name in sorted(found)] or [pattern]
    return paths


study_argument = click.argument("study_path", metavar="STUDY", type=FILE)
seed_option = click.option(
    "--seed",
    type=click.IntRange(0, 2**32 - 1),
    default=0,
    show_default=True,
    help="The same seed gives the same result.",
)


def passphrase(
    prompt: str = "Passphrase", *, confirm: bool = False, variable: str = PASSPHRASE_VARIABLE
) -> str:
    """From the environment, else from a prompt."""
    if given := os.environ.get(variable):
        return given
    try:
        return str(click.prompt(prompt, hide_input=True, confirmation_prompt=confirm, err=True))
    except click.Abort:
        raise MineRiskError(f"No passphrase was given. Set {variable}, or type it.") from None


@contextmanager
def opened(path: Path, meanwhile: Callable[[], object] = lambda: None) -> Iterator[studies.Study]:
    """`meanwhile` runs while another core derives the key: it is the time for slow imports."""
    from concurrent.futures import ThreadPoolExecutor

    salt = studies.read_salt(path)  # A missing file is named before the passphrase is asked for.
    with ThreadPoolExecutor() as pool:
        key = pool.submit(studies.Key.derive, passphrase(), salt)
        meanwhile()
    with studies.open_study(path, key.result()) as study:
        for message in filter(None, (study.upgraded, study.notice)):
            note(message)
        if study.simulated:
            note("This study is simulated. Its figures say nothing about real workers.")
        yield study


@contextmanager
def progress_bar(message: str) -> Iterator[Progress]:
    """A bar on standard error, if that is a terminal."""
    if not sys.stderr.isatty():
        yield Progress()
        return
    from rich import progress as rich
    from rich.console import Console

    columns = (
        rich.TextColumn("{task.description}", markup=False),
        rich.BarColumn(),
        rich.TaskProgressColumn(),
        rich.TimeRemainingColumn(),
    )
    with rich.Progress(*columns, console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task(message, total=1)

        def draw(update: Update) -> None:
            bar.update(task, completed=update.fraction, description=update.message or message)

        yield Progress(draw)


def wants_json() -> bool:
    return bool(click.get_current_context().meta.get("json"))


def emit(result: Mapping[str, Any], text: str = "") -> None:
    """A command's one output: `result` with `--json`, else `text`."""
    if wants_json():
        click.echo(json.dumps(_plain(result), allow_nan=False))
    elif text:
        click.echo(text)


def note(message: str) -> None:
    """A message beside the output, on standard error."""
    click.echo(message, err=True)


def table_text(table: pd.DataFrame) -> str:
    """Figures to three decimals, whole numbers to none, and nothing where a cell is empty."""
    if table.empty:
        return "None."
    floats = table.select_dtypes(float)
    whole = (floats.isna() | (floats % 1 == 0)).all()
    shown = {name: floats[name].map(f"{{:.{3 - 3 * whole[name]}f}}".format) for name in floats}
    return str(table.assign(**shown).astype(object).mask(table.isna(), "").to_string(index=False))


def _plain(value: Any) -> Any:
    """`value` in JSON's types: a data frame as a list of rows, NaN as null."""
    if hasattr(value, "columns"):
        return _plain(value.to_dict("records"))
    if hasattr(value, "tolist"):
        return _plain(value.tolist())
    if isinstance(value, Mapping):
        return {str(key): _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    if isinstance(value, Path):
        return str(value)
    return None if isinstance(value, float) and value != value else value
