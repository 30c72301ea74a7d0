"""Deriving the register's rows from their revisions, after an edit, a merge, an undo or a restore.

Revisions only accumulate, so copies of a study agree whatever the order in which they get them.
"""

import json
from collections import defaultdict

from core.study.study import Study, Topic

FROM_FILE = "#"
"""With its id, this names an incident that came from a file. No laptop has those."""


def apply_incident_revisions(study: Study, uid: str | None = None) -> list[int]:
    """Bring one incident's row, or all, into line. Returns the ids of the rows written."""
    only = "= :uid" if uid else "IS NOT NULL"
    with study.transaction() as connection:
        sql = f"SELECT id, uid, heads FROM incidents WHERE uid {only}"
        rows = {row["uid"]: row for row in study.rows(sql, {"uid": uid})}
        written = []
        for key, heads in _heads(study, only, uid).items():
            row = rows.pop(key, None)
            if row is None or row["heads"] != " ".join(heads):
                number = row["id"] if row else int(key[1:]) if key[0] == FROM_FILE else None
                written.append(_write(study, number, key, heads))
        undone = [key for key in rows if key[0] != FROM_FILE]
        connection.executemany("DELETE FROM incidents WHERE uid = ?", zip(undone))
        if written or undone:
            study.touch(Topic.INCIDENTS)
    return written


def _heads(study: Study, only: str, uid: str | None) -> dict[str, list[str]]:
    """By incident, the revisions that no other replaces, the gravest first."""
    revisions = study.rows(
        f"SELECT id, incident, parents FROM incident_revisions WHERE incident {only} "
        "ORDER BY gravity DESC, id",
        {"uid": uid},
    )
    replaced = {parent for row in revisions for parent in row["parents"].split()}
    heads = defaultdict(list)
    for row in revisions:
        if row["id"] not in replaced:
            heads[row["incident"]].append(row["id"])
    return heads


def _write(study: Study, number: int | None, uid: str, heads: list[str]) -> int:
    sql = "SELECT state FROM incident_revisions WHERE id = ?"
    first, *others = (json.loads(study.value(sql, (head,))) for head in heads)
    conflict = any(other != first for other in others)
    cells = first | {"uid": uid, "heads": " ".join(heads), "conflict": conflict}
    # The names come from another file, so only the table's own may enter the statement.
    columns = study.column("SELECT name FROM pragma_table_info('incidents') WHERE name <> 'id'")
    names = [name for name in columns if name in cells]
    return int(
        study.value(
            f"INSERT INTO incidents (id, {', '.join(names)}) VALUES (?{', ?' * len(names)}) "
            f"ON CONFLICT (id) DO UPDATE SET {', '.join(f'{n} = excluded.{n}' for n in names)} "
            "RETURNING id",
            (number, *map(cells.get, names)),
        )
    )
