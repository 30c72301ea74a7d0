"""The rules of docs/architecture.md that import-linter cannot hold."""

import ast
import re
from collections import Counter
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


def test_sql_lives_in_the_stores():
    sql = re.compile(r"\bSELECT .|\bINSERT (OR \w+ )?INTO |\bUPDATE \S+ SET |\bDELETE FROM ")
    with_sql = {
        path
        for path, tree in SOURCES.items()
        for node in ast.walk(tree)
        if isinstance(node, ast.Constant) and sql.search(str(node.value))
    }
    assert Path("core/study/study.py") in with_sql
    # core/study is the storage layer itself.
    assert not {
        path
        for path in with_sql
        if path.parts[:2] != ("core", "study") and Path(path.parts[2]).stem != "store"
    }


def test_a_class_name_means_one_thing():
    names = Counter(
        node.name
        for tree in SOURCES.values()
        for node in tree.body
        if isinstance(node, ast.ClassDef) and not node.name.startswith("_")
    )
    assert [name for name, count in names.items() if count > 1] == []


def test_a_folder_holds_about_a_dozen_files_at_most():
    files = Counter(path.parent for path in SOURCES if path.name != "__init__.py")
    assert {folder: count for folder, count in files.items() if count > 14} == {}
