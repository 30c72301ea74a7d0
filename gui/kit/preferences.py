"""What this computer's user chose last time. Nothing from a study's content belongs here."""

from pathlib import Path

from PySide6.QtCore import QSettings

_RECENT_STUDIES = 4


def preference(name: str, default: str = "") -> str:
    return str(_store().value(name, default))


def set_preference(name: str, value: str) -> None:
    _store().setValue(name, value)


def recent_studies() -> list[Path]:
    return [Path(line) for line in preference("recent").splitlines()]


def note_recent(path: Path) -> None:
    paths = list(dict.fromkeys([path, *recent_studies()]))[:_RECENT_STUDIES]
    set_preference("recent", "\n".join(map(str, paths)))


def _store() -> QSettings:
    return QSettings(QSettings.Format.IniFormat, QSettings.Scope.UserScope, "MineRisk", "MineRisk")
