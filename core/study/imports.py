"""A journal of what each import did to the study's rows, so that any one can be undone.

Temporary triggers watch the tables while an importer writes, so importers need no undo code of
their own. Undoing leaves alone whatever has been edited or built on since. A row that a later
import also holds passes to that import, and goes when that one is undone.
"""

import json
import zlib
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from core.errors import MineRiskError
from core.i18n import Message, phrases
from core.study.backups import back_up, enforce_withdrawals
from core.study.connection import Connection
from core.study.erasure import withdrawn_people
from core.study.study import Study, Topic, now

KINDS = {
    "interviews": ("reviews", "revisions", "interviews", "rounds", "forms"),
    "roster": ("roster",),
    "incidents": ("incidents",),
    "hours": ("hours",),
    "questionnaire": ("forms",),
}
"""The tables that each kind of import writes, each before any that it refers to."""

_PARTS = {
    ("revisions", "interviews"),
    ("risk_rows", "interviews"),
    ("tellings", "incidents"),
    ("incident_alerts", "incidents"),
}
"""References that make a row part of another or derived from it, and not work built on it."""

_WATCHED = {"revisions": "parents <> ''"}
"""Which rows of a table are journalled, if not all. A first revision goes with its interview."""

_IN_USE = {
    "revisions": """
        EXISTS (SELECT 1 FROM revisions WHERE interview = t.interview AND instr(parents, t.id))""",
    "interviews": """
        (SELECT count(*) FROM revisions WHERE interview = t.id) > 1
        OR t.id IN (SELECT interview FROM revisions WHERE id IN (
            SELECT value FROM revisions, json_each('["' || replace(parents, ' ', '","') || '"]')
            WHERE parents <> ''))""",
    "rounds": """
        t.name IN (SELECT round FROM revisions UNION SELECT round FROM visits
            UNION SELECT round FROM plans
            UNION SELECT state ->> 'round' FROM drafts WHERE json_valid(state)
            UNION SELECT value ->> '$' FROM settings WHERE name = 'round')""",
    "forms": "EXISTS (SELECT 1 FROM drafts WHERE instr(state, t.id))",
}
"""When a row `t` is needed in ways that no foreign key shows."""

_UNCOUNTED = {("interviews", "rounds"), ("interviews", "forms")}
_EVENTS = ("update", "delete")
_INSERT = "INSERT INTO import_changes (import, turn, table_name, action,"


@dataclass
class Import:
    """One import that stands."""

    kind: str
    file: str = ""
    summary: str = ""
    detail: dict[str, Any] = field(default_factory=dict)
    number: int = 0
    at: str = ""
    who: str = ""
    repeated: dict[str, list[tuple[object, ...]]] = field(default_factory=dict)
    """While it is recorded: by table, the primary keys of stored rows that the file holds too."""


@dataclass(frozen=True)
class UndoneImport:
    undone: Import
    removed: int
    """Rows that the import had added."""
    restored: int
    """Rows that it had changed or removed."""
    kept: int
    """Rows that have been corrected, reviewed or used since."""
    shared: int
    """Rows that a later import holds too."""

    def text(self) -> str:
        counts = {
            Message("Taken out"): self.removed,
            Message("Put back as they were"): self.restored,
            Message("Kept, as they were corrected, reviewed or used since"): self.kept,
            Message("Kept until a later import that holds them is undone too"): self.shared,
        }
        lines = [Message("{what}: {count:,}.", what=w, count=n) for w, n in counts.items() if n]
        kind, at = Message(self.undone.kind), self.undone.at
        return phrases(Message("The import of {kind} of {at} is undone.", kind=kind, at=at), *lines)


class _Table(NamedTuple):
    name: str
    columns: list[str]
    keys: list[str]

    @classmethod
    def read(cls, connection: Connection, name: str) -> "_Table":
        info = connection.execute("SELECT name, pk FROM pragma_table_info(?)", (name,)).fetchall()
        keys = [column for column, place in sorted(info, key=lambda each: each[1]) if place]
        return cls(name, [column for column, _ in info], keys)

    def key(self, row: str) -> str:
        return f"json_array({', '.join(f'{row}.{column}' for column in self.keys)})"

    def cells(self, row: str) -> str:
        return f"json_object({', '.join(f'{name!r}, {row}.{name}' for name in self.columns)})"

    def has_key(self, key: str) -> str:
        return " AND ".join(f"t.{name} = {key} ->> {at}" for at, name in enumerate(self.keys))

    def fingerprint(self, columns: Iterable[str]) -> str:
        """Renaming a mine is no edit of the rows that name it."""
        cells = ", ".join(f"t.{name}" for name in columns if name != "mine")
        return f"crc32(CAST(json_array({cells}) AS BLOB))"


@contextmanager
def recording(study: Study, kind: str, file: str = "") -> Iterator[Import]:
    """A transaction that can be undone later. The block fills in `summary` and `repeated`.

    An import that changes nothing is not listed.
    """
    with study.transaction() as connection:
        tables = [_Table.read(connection, name) for name in KINDS[kind]]
        # Without this, the row that INSERT OR REPLACE deletes would go unseen.
        connection.execute("PRAGMA recursive_triggers = ON")
        connection.execute(
            "CREATE TEMP TABLE touched (table_name, key, before, PRIMARY KEY (table_name, key)) "
            "WITHOUT ROWID"
        )
        added = {table.name: _watch(connection, table) for table in tables}
        entry = Import(kind, file, at=now(), who=study.operator)
        entry.detail["columns"] = {table.name: table.columns for table in tables}
        yield entry
        _store(connection, entry, tables, added)
        _forget_withdrawn(study)
        for table in tables:
            for event in _EVENTS:
                connection.execute(f"DROP TRIGGER IF EXISTS temp.watch_{table.name}_{event}")
            connection.execute(f"DROP TABLE IF EXISTS temp.had_{table.name}")
        connection.execute("DROP TABLE temp.touched")
        connection.execute("PRAGMA recursive_triggers = OFF")


def note_edited(study: Study, table_name: str, *key: object) -> None:
    """The user has corrected this row, so undoing the import that added it must keep it."""
    with study.transaction() as connection:
        _unpack(connection, table_name)
        connection.execute(
            "UPDATE import_changes SET fingerprint = -1 WHERE table_name = ? AND key = json(?)",
            (table_name, json.dumps(key, ensure_ascii=False)),
        )


def follow_mine(study: Study, table_name: str, old: str, new: str) -> None:
    """A mine has another name in that table now, and so must have in the journal."""
    with study.transaction() as connection:
        keys = _Table.read(connection, table_name).keys
        paths = {"before": "$.mine", "after": "$.mine"}
        if "mine" in keys:
            _unpack(connection, table_name)
            paths["key"] = f"$[{keys.index('mine')}]"
        for column, path in paths.items():
            connection.execute(
                f"UPDATE import_changes SET {column} = json_replace({column}, ?1, ?2) "
                f"WHERE table_name = ?3 AND {column} ->> ?1 = ?4",
                (path, new, table_name, old),
            )


def past_imports(study: Study, kind: str | None = None) -> list[Import]:
    """The imports that stand, newest first."""
    rows = study.rows(
        "SELECT kind, file, summary, detail, number, at, who FROM imports ORDER BY number DESC"
    )
    found = [Import(each, name, text, json.loads(d), *rest) for each, name, text, d, *rest in rows]
    return [entry for entry in found if kind in (None, entry.kind)]


def added_by(study: Study, table_name: str) -> dict[Any, int]:
    """The import that added each row, by the row's one-column primary key."""
    sql = "SELECT key ->> 0 AS row_key, import FROM import_rows "
    sql += "WHERE table_name = ? AND action = 'added'"
    return {row["row_key"]: row["import"] for row in study.rows(sql, (table_name,))}


def undo_import(study: Study, number: int | None = None) -> UndoneImport:
    """Undo the import with this number, or else the latest. Withdrawals stay in force."""
    entry = next((each for each in past_imports(study) if number in (None, each.number)), None)
    if entry is None:
        raise MineRiskError(f"There is no import{f' {number}' if number else ''} to undo.")
    back_up(study, "before undoing an import")
    with study.transaction(*(set(Topic) - {Topic.INJURY_MODEL})) as connection:
        connection.create_function("crc32", 1, zlib.crc32, deterministic=True)
        _forget_withdrawn(study)
        counts: Counter[str] = Counter()
        for name in KINDS[entry.kind]:
            table = _Table.read(connection, name)
            _unpack(connection, name)
            shared = _pass_on(connection, entry.number, table)
            undone = _revert(connection, entry, table) + Counter(shared=shared)
            if name in _WATCHED:  # Taking out a later revision puts the interview back as it was.
                undone["restored"] += undone.pop("removed", 0)
            counts.update(() if (entry.kind, name) in _UNCOUNTED else undone)
        connection.execute("DELETE FROM imports WHERE number = ?", (entry.number,))
        enforce_withdrawals(study)
        result = UndoneImport(
            entry, *(counts[n] for n in ("removed", "restored", "kept", "shared"))
        )
        study.log("Undid an import", result.text())
    return result


def _watch(connection: Connection, table: _Table) -> str:
    """Note how each of the present rows stood when the import first touched it.

    Returns the SQL condition that will hold for the rows `t` which it added.
    """
    name, keys = table.name, ", ".join(table.keys)
    wanted = f"{{0}}.{_WATCHED[name]}" if name in _WATCHED else "1"
    if not connection.execute(f"SELECT 1 FROM {name} LIMIT 1").fetchone():
        return wanted.format("t")
    if connection.execute("SELECT wr FROM pragma_table_list(?)", (name,)).fetchone()[0]:
        connection.execute(
            f"CREATE TEMP TABLE had_{name} ({keys}, PRIMARY KEY ({keys})) WITHOUT ROWID"
        )
        connection.execute(f"INSERT INTO had_{name} SELECT {keys} FROM {name}")
        same = " AND ".join(f"had.{key} = +{{0}}.{key}" for key in table.keys)
        present = f"EXISTS (SELECT 1 FROM had_{name} had WHERE {same})"
        absent = f"NOT {present}"
    else:
        last = connection.execute(f"SELECT max(rowid) FROM {name}").fetchone()[0]
        present, absent = f"{{0}}.rowid <= {last}", f"{{0}}.rowid > {last}"
    for event in _EVENTS:
        connection.execute(f"""
            CREATE TEMP TRIGGER watch_{name}_{event} AFTER {event} ON main.{name}
            WHEN {wanted.format("old")} AND {present.format("old")} BEGIN
                INSERT INTO touched SELECT '{name}', {table.key("old")}, {table.cells("old")}
                WHERE true ON CONFLICT DO NOTHING;
            END""")
    return f"{wanted} AND {absent}".format("t")


def _store(
    connection: Connection, entry: Import, tables: list[_Table], added: dict[str, str]
) -> None:
    """Turn the touched rows into the import's changes."""
    connection.create_function("crc32", 1, zlib.crc32, deterministic=True)
    entry.number = connection.execute(
        "INSERT INTO imports (at, who, kind, file, summary, detail) VALUES (?, ?, ?, ?, ?, ?)",
        (entry.at, entry.who, entry.kind, entry.file, entry.summary, json.dumps(entry.detail)),
    ).lastrowid
    changed = False
    for table in tables:
        joined = f"touched x LEFT JOIN {table.name} t ON {table.has_key('x.key')}"
        ours, exists = f"x.table_name = '{table.name}'", f"t.{table.keys[0]} IS NOT NULL"
        row = ", ".join([table.fingerprint(table.columns), *(f"t.{key}" for key in table.keys)])
        changed |= (
            connection.execute(
                f"""{_INSERT} packed) SELECT ?1, ?1, ?2, 'added',
                    json_group_array(json_array({row}))
                FROM {table.name} t WHERE {added[table.name]} HAVING count(*)""",
                (entry.number, table.name),
            ).rowcount
            > 0
        )
        others = [
            (entry.number, table.name, *_difference(before, after), key)
            for key, before, after in connection.execute(
                f"SELECT x.key, x.before, iif({exists}, {table.cells('t')}, NULL) "
                f"FROM {joined} WHERE {ours}"
            )
        ]
        connection.executemany(
            f"{_INSERT} before, after, key) VALUES (?1, ?1, ?, ?, ?, ?, ?)", others
        )
        changed |= any(change[2] != "repeated" for change in others)
    for name, keys in entry.repeated.items() if changed else ():
        connection.execute(
            f"{_INSERT} packed) VALUES (?1, ?1, ?, 'repeated', ?)",
            (entry.number, name, json.dumps([(0, *key) for key in keys], ensure_ascii=False)),
        )
    if not changed:
        connection.execute("DELETE FROM imports WHERE number = ?", (entry.number,))
        entry.number = 0


def _unpack(connection: Connection, table_name: str) -> None:
    """Give each of the table's journalled rows an entry of its own."""
    connection.execute(
        f"""{_INSERT} key, fingerprint) SELECT import, turn, table_name, action,
            json_remove(each.value, '$[0]'), each.value ->> 0
        FROM import_changes, json_each(packed) each WHERE table_name = ?""",
        (table_name,),
    )
    connection.execute(
        "DELETE FROM import_changes WHERE table_name = ? AND packed IS NOT NULL", (table_name,)
    )


def _difference(before: str, after: str | None) -> tuple[str, str | None, str | None]:
    """The action, and the cells that it changed, from a row's cells as JSON."""
    if after is None:
        return "removed", before, None
    if after == before:
        return "repeated", None, None
    old, new = json.loads(before), json.loads(after)
    names = [name for name in old if old[name] != new[name]]
    return "changed", json.dumps({n: old[n] for n in names}), json.dumps({n: new[n] for n in names})


def _pass_on(connection: Connection, number: int, table: _Table) -> int:
    """Hand each change to the next import that touched its row. Returns how many rows that was."""
    passed = connection.execute(
        """UPDATE import_changes SET import = later.import
        FROM (SELECT key, min(import) AS import FROM import_changes
            WHERE import > ?1 AND table_name = ?2 GROUP BY key) AS later
        WHERE import_changes.import = ?1 AND table_name = ?2 AND import_changes.key = later.key
        RETURNING key, action""",
        (number, table.name),
    )
    return len({key for key, action in passed if action != "repeated"})


def _revert(connection: Connection, entry: Import, table: _Table) -> Counter[str]:
    """Take back the import's changes to one table, the latest first. Counts rows by their fate."""
    ours = f"c.import = {entry.number} AND c.table_name = '{table.name}'"
    fates: dict[str, str] = {}
    additions = []
    for key, action, before, after, fingerprint in connection.execute(
        "SELECT key, action, before, after, fingerprint FROM import_changes c "
        f"WHERE {ours} AND action <> 'repeated' ORDER BY turn DESC"
    ).fetchall():
        if action == "added":
            additions.append((key, fingerprint))
            continue
        # A row that was removed and added again must go before it can be put back.
        if action == "removed" and additions:
            fates |= _take_out(connection, entry, table, additions)
            additions.clear()
        put_back = _put_back(connection, table, key, json.loads(before), json.loads(after or "{}"))
        fates[key] = "restored" if put_back else "kept"
    return Counter((fates | _take_out(connection, entry, table, additions)).values())


def _put_back(
    connection: Connection, table: _Table, key: str, before: dict[str, Any], after: dict[str, Any]
) -> bool:
    """Restore a removed row, or changed cells if all of them are still as the import left them."""
    if not after:
        marks = ", ".join("?" * len(before))
        sql = f"INSERT OR IGNORE INTO {table.name} ({', '.join(before)}) VALUES ({marks})"
        return bool(connection.execute(sql, list(before.values())).rowcount)
    sql = (
        f"UPDATE {table.name} AS t SET {', '.join(f'{name} = ?' for name in before)} WHERE "
        + " AND ".join([*(f"{name} IS ?" for name in after), table.has_key("?")])
    )
    values = [*before.values(), *after.values(), *[key] * len(table.keys)]
    return bool(connection.execute(sql, values).rowcount)


def _take_out(
    connection: Connection, entry: Import, table: _Table, additions: list[tuple[str, int]]
) -> dict[str, str]:
    """Delete the added rows that are unedited and unused. Returns the fate of each that existed."""
    references = connection.execute(
        'SELECT s.name, f."from", f."to" FROM sqlite_schema s, pragma_foreign_key_list(s.name) f '
        "WHERE s.type = 'table' AND f.\"table\" = ?",
        (table.name,),
    ).fetchall()
    needed = [
        f"{table.fingerprint(entry.detail['columns'][table.name])} <> a.value ->> 1",
        _IN_USE.get(table.name, "0"),
        *(
            f"t.{target or table.keys[0]} IN (SELECT {column} FROM {child})"
            for child, column, target in references
            if (child, table.name) not in _PARTS
        ),
    ]
    fates = dict(
        connection.execute(
            f"SELECT a.value ->> 0, iif({' OR '.join(needed)}, 'kept', 'removed') "
            f"FROM json_each(?) a CROSS JOIN {table.name} t ON {table.has_key('(a.value ->> 0)')}",
            (json.dumps(additions),),
        )
    )
    connection.executemany(
        f"DELETE FROM {table.name} AS t WHERE {table.has_key('?1')}",
        [(key,) for key, fate in fates.items() if fate == "removed"],
    )
    return fates


def _forget_withdrawn(study: Study) -> None:
    """A withdrawn worker whom an import took off the roster is not put back."""
    with study.transaction() as connection:
        connection.executemany(
            "DELETE FROM import_changes "
            "WHERE action = 'removed' AND table_name = 'roster' AND key = json_array(?)",
            [(person,) for person in withdrawn_people(study)],
        )
