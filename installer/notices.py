"""Gathers the licences of everything in the frozen app into one text."""

import json
import re
import sys
import sysconfig
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from importlib import metadata
from pathlib import Path

import resources

_TEXTS = Path(__file__).parent / "licences"
_LICENCE_FILE = re.compile(r"licen[cs]e|copying|notice", re.IGNORECASE)

# Libraries that are compiled into a package whose wheel leaves out their licence.
_LEFT_OUT = {
    "pyside6_essentials": ("LGPL-3.0.txt", "GPL-3.0.txt"),
    "shiboken6": ("LGPL-3.0.txt",),
    "sqlcipher3": ("SQLCipher.txt", "Apache-2.0.txt"),  # The second is OpenSSL's.
    "uharfbuzz": ("HarfBuzz.txt",),
    "pyreadstat": ("ReadStat.txt",),
}


@dataclass(frozen=True)
class Component:
    title: str
    licences: list[Path]


def notices(modules: Iterable[str], binaries: Iterable[Path]) -> str:
    """For an app that holds these top-level modules and was given these shared libraries."""
    components = [
        *_interpreter(set(binaries)),
        *(_package(name) for name in _distributions(modules)),
        Component("Noto fonts", [resources.FONTS / "OFL.txt"]),
    ]
    if missing := [component.title for component in components if not component.licences]:
        raise SystemExit(f"No licence was found for {', '.join(missing)}. Add it to {_TEXTS}.")
    parts = [_read(_TEXTS / "preface.txt"), "\n".join(f"  {c.title}" for c in components)]
    for component in components:
        parts.append(f"{'=' * 79}\n{component.title}\n{'=' * 79}")
        parts += dict.fromkeys(_read(licence) for licence in component.licences)
    return "\n\n".join(parts) + "\n"


def _distributions(modules: Iterable[str]) -> list[str]:
    providers = metadata.packages_distributions()
    found = {name for module in modules for name in providers.get(module, ())}
    return sorted(found - {"minerisk"}, key=str.lower)


def _package(name: str) -> Component:
    distribution = metadata.distribution(name)
    own = [
        Path(file.locate())
        for file in distribution.files or ()
        # Qt's wheels carry only the commercial terms, which are not the ones that we use.
        if _LICENCE_FILE.search(str(file))
        and file.suffix not in (".py", ".pyc")
        and "Qt-Commercial" not in file.name
    ]
    added = [_TEXTS / text for text in _LEFT_OUT.get(name.lower().replace("-", "_"), ())]
    return Component(f"{name} {distribution.version}", own + added)


def _interpreter(binaries: set[Path]) -> Iterator[Component]:
    """python.org's one file covers the libraries that Python links. conda packs each apart."""
    home = Path(sys.base_prefix)
    places = (home / "LICENSE.txt", Path(sysconfig.get_path("stdlib"), "LICENSE.txt"))
    if found := [place for place in places if place.exists()]:
        yield Component(f"Python {sysconfig.get_python_version()}", found)
    for record in sorted(home.glob("conda-meta/*.json")):
        package = json.loads(record.read_bytes())
        if any(home / file in binaries for file in package["files"]):
            files = Path(package["extracted_package_dir"], "info", "licenses").rglob("*")
            texts = [f for f in files if f.is_file() and f.suffix.lower() not in (".rtf", ".docx")]
            yield Component(f"{package['name']} {package['version']}", texts)


def _read(path: Path) -> str:
    return path.read_text("utf-8", errors="replace").strip("\n")
