"""The tables `forms` and `rounds`."""

from core.study.connection import Row
from core.study.study import Study, Topic


def definitions(study: Study) -> list[Row]:
    """Each version's `id` and `definition`, oldest first."""
    return study.rows("SELECT id, definition FROM forms ORDER BY version, id")


def insert(study: Study, form_id: str, version: int, definition: str) -> None:
    with study.transaction(Topic.FORM, Topic.INTERVIEWS) as connection:
        connection.execute("INSERT INTO forms VALUES (?, ?, ?)", (form_id, version, definition))


def remove(study: Study, form_id: str) -> None:
    with study.transaction(Topic.FORM, Topic.INTERVIEWS) as connection:
        connection.execute("DELETE FROM forms WHERE id = ?", (form_id,))


def has_been_used(study: Study) -> bool:
    """Whether any interview was begun, here or perhaps on a laptop."""
    sql = "SELECT 1 FROM revisions UNION ALL SELECT 1 FROM drafts UNION ALL SELECT 1 FROM laptops"
    return bool(study.value(f"{sql} LIMIT 1"))


def rounds(study: Study) -> list[str]:
    """The rounds' names, in the order in which they were started."""
    return study.column("SELECT name FROM rounds ORDER BY rowid")


def insert_round(study: Study, name: str) -> str:
    """Add a round unless it exists in any letter case, and return the study's spelling."""
    with study.transaction(Topic.INTERVIEWS) as connection:
        connection.execute("INSERT OR IGNORE INTO rounds VALUES (?)", (name,))
        return str(study.value("SELECT name FROM rounds WHERE name = ?", (name,)))
