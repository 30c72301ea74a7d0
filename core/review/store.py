"""The SQL for actions."""

from collections.abc import Mapping

from core.study.connection import Row
from core.study.study import Study, Topic


def read_actions(study: Study) -> list[Row]:
    return study.rows(
        "SELECT row_number() OVER (ORDER BY rowid) AS number, * FROM actions ORDER BY rowid"
    )


def write_action(study: Study, cells: Mapping[str, object]) -> None:
    """Add the action, or change the one with its id."""
    with study.transaction(Topic.ACTIONS) as connection:
        connection.execute(
            f"INSERT INTO actions (turn, {', '.join(cells)}) VALUES (0, :{', :'.join(cells)}) "
            "ON CONFLICT DO UPDATE SET turn = turn + 1, "
            + ", ".join(f"{name} = excluded.{name}" for name in cells),
            cells,
        )


def last_interview_saved(study: Study) -> str:
    """When the newest real interview was entered, or nothing."""
    sql = "SELECT saved_at FROM revisions WHERE NOT practice AND parents = '' ORDER BY rowid DESC"
    return str(study.value(f"SELECT max(saved_at) FROM ({sql} LIMIT 2000)") or "")
