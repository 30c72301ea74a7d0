"""`minerisk-cli check`: whether this installation works, part by part."""

import sys
import time
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from pathlib import Path

import click

from core import __version__
from core.cli.common import emit, note, wants_json
from core.cli.probes import PROBES


@dataclass(frozen=True)
class Finding:
    part: str
    ok: bool
    detail: str
    seconds: float

    def __str__(self) -> str:
        return f"{'ok' if self.ok else 'FAILED':<7}{self.part:<12}{self.detail}"


@click.command()
@click.option(
    "--only",
    "parts",
    type=click.Choice(list(PROBES)),
    multiple=True,
    help="Try just this part. May be repeated.",
)
def check(parts: tuple[str, ...]) -> None:
    """Try every part of this installation on made-up data.

    It opens none of your studies, so what it prints is safe to send to whoever supports you.
    """
    import platform

    say = note if wants_json() else click.echo
    system = f"Python {platform.python_version()} on {platform.system()} {platform.version()}"
    say(f"MineRisk {__version__}, {system}")
    findings = []
    for finding in _examine(parts or tuple(PROBES)):
        say(str(finding))  # At once, in case the next part brings the program down.
        findings.append(finding)
    failed = [finding.part for finding in findings if not finding.ok]
    result = {
        "ok": not failed,
        "version": __version__,
        "system": system,
        "frozen": hasattr(sys, "frozen"),
        "parts": [asdict(finding) for finding in findings],
    }
    emit(result, f"Not working: {', '.join(failed)}." if failed else "All of these work.")
    if failed:
        raise SystemExit(1)


def _examine(parts: tuple[str, ...]) -> Iterator[Finding]:
    from pkgutil import resolve_name
    from tempfile import TemporaryDirectory

    from core.crashlog import record

    for part in parts:
        started = time.perf_counter()
        try:
            # Some libraries stumble over a folder with a name such as Indian users give theirs.
            with TemporaryDirectory(prefix="MineRisk जाँच ") as folder:
                probe = resolve_name(f"core.cli.probes.{PROBES[part]}")
                ok, detail = True, probe(Path(folder))
        except Exception as error:
            # Elsewhere a message might quote an answer. Here all the data is made up.
            ok, detail = False, f"{type(error).__name__}: {error} (more in {record(error)})"
        yield Finding(part, ok, detail, round(time.perf_counter() - started, 2))


COMMANDS: list[click.Command] = [check]
