"""The rules of docs/architecture.md that import-linter cannot hold."""

import ast
from importlib import import_module
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
SOURCES = {
    path.relative_to(ROOT): ast.parse(path.read_text(encoding="utf-8"))
    for package in ("core", "gui")
    for path in (ROOT / package).rglob("*.py")
}
DOMAINS = sorted(stub.parent.name for stub in ROOT.glob("core/*/__init__.pyi"))


@pytest.mark.parametrize("name", DOMAINS)
def test_every_public_name_loads_and_no_module_hides_it(name):
    domain = import_module(f"core.{name}")
    modules = {path.stem for path in (ROOT / "core" / name).iterdir()}
    assert not modules.intersection(domain.__all__)
    assert all(hasattr(domain, public) for public in domain.__all__)
