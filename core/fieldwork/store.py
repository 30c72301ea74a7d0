"""Fieldwork's SQL: laptops, packs and merges, and the rows that travel between files."""

import json
import uuid
from collections.abc import Iterable, Mapping

from core.study.connection import Row
from core.study.erasure import PERMANENT_TABLES
from core.study.study import Study, Topic, now

Rows = Mapping[str, list[Row]]
"""By table."""

MERGED = {
    "forms": "id",
    "rounds": "name",
    "visits": "id",
    "messages": "id",
    "revisions": "id",
    "reviews": "interview",
    "incident_revisions": "id",
}
"""The tables that a merge unites and an undo takes back, each with its key."""
SENT = {
    "revisions": "id",
    "visits": "id",
    "messages": "id",
    "withdrawals": "token",
    "incident_revisions": "id",
}
"""The tables whose rows a laptop counts as sent or not, each with its key."""

_LISTED = "(SELECT value FROM json_each(?))"
_NEEDED = {
    "forms": "WHERE id IN (SELECT form FROM revisions)",
    "rounds": "WHERE name IN (SELECT round FROM revisions UNION SELECT round FROM visits)",
}


def count(study: Study, table: str) -> int:
    return int(study.value(f"SELECT count(*) FROM {table}"))


def keys(study: Study, tables: Mapping[str, str]) -> dict[str, set[str]]:
    return {table: set(study.column(f"SELECT {key} FROM {table}")) for table, key in tables.items()}


def insert(study: Study, table: str, rows: list[Row]) -> None:
    """Add those of another file's rows that are new."""
    with study.transaction() as connection:
        if rows:
            marks = ", ".join("?" * len(rows[0]))
            connection.executemany(f"INSERT OR IGNORE INTO {table} VALUES ({marks})", rows)


def drafts(study: Study) -> dict[str, str]:
    """The keyed hash of each one's respondent, by the id that its interview will have."""
    return dict(study.rows("SELECT id, person FROM drafts"))


# Laptops and their packs


def laptops(study: Study) -> list[Row]:
    return study.rows("SELECT * FROM laptops ORDER BY rowid")


def add_laptop(study: Study, name: str, passphrase: str, key: str) -> None:
    with study.transaction(Topic.FIELDWORK) as connection:
        connection.execute("INSERT INTO laptops VALUES (?, ?, ?)", (name, passphrase, key))


def packs(study: Study) -> dict[str, str]:
    """By laptop, the hash of its last pack's contents."""
    return dict(study.rows("SELECT laptop, contents FROM packs"))


def note_pack(study: Study, laptop: str, contents: str) -> None:
    with study.transaction(Topic.FIELDWORK) as connection:
        connection.execute(
            "INSERT OR REPLACE INTO packs VALUES (?, ?, ?)", (laptop, now(), contents)
        )


def rows_for_pack(study: Study, laptop: str, form: str, round_name: str) -> Rows:
    """Amendments of erased interviews go to all, as they say whom a withdrawal code stands for."""
    own = "interview IN (SELECT interview FROM revisions WHERE station = :laptop)"
    wanted = {
        "forms": "id = :form",
        "rounds": "true",
        "visits": "round = :round AND person IN "
        "(SELECT person FROM draws WHERE round = :round AND laptop = :laptop)",
        "withdrawals": "true",
        "erased": "true",
        "erased_rounds": "true",
        "amendments": f"{own} OR interview IN (SELECT interview FROM erased)",
    }
    values = {"laptop": laptop, "form": form, "round": round_name}
    return {
        t: study.rows(f"SELECT * FROM {t} WHERE {where}", values) for t, where in wanted.items()
    }


def drop_plans(study: Study) -> None:
    with study.transaction(Topic.FIELDWORK) as connection:
        connection.execute("DELETE FROM plans")
        connection.execute("DELETE FROM draws")


# Sending


def count_unsent(study: Study, table: str) -> int:
    return int(study.value(f"SELECT count(*) FROM {table} WHERE {SENT[table]} NOT IN sent"))


def count_interviews(study: Study, *, unsent: bool = False) -> int:
    """Without practice ones."""
    sql = "SELECT count(DISTINCT interview) FROM revisions WHERE NOT practice"
    return int(study.value(f"{sql} AND id NOT IN sent" if unsent else sql))


def count_unsent_incidents(study: Study) -> int:
    sql = "SELECT count(DISTINCT incident) FROM incident_revisions WHERE id NOT IN sent"
    return int(study.value(sql))


def sendable_ids(study: Study) -> set[str]:
    return set().union(*keys(study, SENT).values())


def mark_sent(study: Study, ids: Iterable[str]) -> None:
    with study.transaction(Topic.FIELDWORK) as connection:
        connection.executemany("INSERT OR IGNORE INTO sent VALUES (?)", ((each,) for each in ids))


# Merging


def rows_for_office(laptop: Study) -> Rows:
    """What a laptop adds to the office beside its revisions. Its lists and its model do not."""
    tables = (table for table in (*MERGED, *PERMANENT_TABLES) if table != "revisions")
    return {t: laptop.rows(f"SELECT * FROM {t} {_NEEDED.get(t, '')}") for t in tables}


def add_reviews(study: Study, rows: Iterable[Row]) -> None:
    """Those of interviews that the study holds and has made no decision on."""
    with study.transaction(Topic.INTERVIEWS) as connection:
        connection.executemany(
            "INSERT OR IGNORE INTO reviews SELECT id, ?2, ?3, ?4, ?5 FROM interviews WHERE id = ?1",
            rows,
        )


def merges(study: Study) -> list[Row]:
    """Each one's `number` and `receipt`, newest first."""
    return study.rows("SELECT number, receipt FROM merges ORDER BY number DESC")


def add_merge(study: Study, receipt: str, brought: Mapping[str, set[str]]) -> None:
    """Reviews are noted whole, since the officer may replace one under the same key."""
    sql = f"SELECT * FROM reviews WHERE interview IN {_LISTED}"
    reviews = study.rows(sql, (json.dumps(list(brought["reviews"])),))
    noted = {table: sorted(new) for table, new in brought.items()} | {"reviews": reviews}
    with study.transaction(Topic.FIELDWORK) as connection:
        connection.execute(
            "INSERT INTO merges (receipt, brought) VALUES (?, ?)",
            (receipt, json.dumps(noted, default=list)),
        )


def drop_merge(study: Study, number: int) -> dict[str, list[str]]:
    """Forget a merge and the reviews that it brought. Returns the other keys that it brought."""
    with study.transaction(Topic.FIELDWORK) as connection:
        brought = json.loads(study.value("SELECT brought FROM merges WHERE number = ?", (number,)))
        connection.execute("DELETE FROM merges WHERE number = ?", (number,))
        connection.executemany(
            "DELETE FROM reviews "
            "WHERE (interview, decision, reason, author, saved_at) = (?, ?, ?, ?, ?)",
            brought.pop("reviews", ()),
        )
    return dict(brought)


def lineage(study: Study) -> list[Row]:
    """Each revision's `id`, `parents` and `interview`."""
    return study.rows("SELECT id, parents, interview FROM revisions")


def take_back(study: Study, brought: Mapping[str, list[str]], current_round: str) -> int:
    """Delete these rows, but for forms and rounds in use. Returns how many interviews went."""
    unused = {
        "forms": "id NOT IN (SELECT form FROM revisions) "
        "AND NOT EXISTS (SELECT 1 FROM drafts WHERE instr(state, forms.id))",
        "rounds": "name <> :round AND name NOT IN (SELECT round FROM revisions "
        "UNION SELECT round FROM visits UNION SELECT round FROM plans)",
    }
    with study.transaction(*Topic) as connection:
        for table, key in reversed(MERGED.items()):
            connection.execute(
                f"DELETE FROM {table} WHERE {key} IN (SELECT value FROM json_each(:keys)) "
                f"AND {unused.get(table, 'true')}",
                {"keys": json.dumps(brought.get(table, [])), "round": current_round},
            )
        orphans = "DELETE FROM interviews WHERE id NOT IN (SELECT interview FROM revisions)"
        return int(connection.execute(orphans).rowcount)


# Withdrawals


def add_withdrawals(study: Study, tokens: Iterable[str]) -> None:
    with study.transaction(Topic.INTERVIEWS, Topic.FIELDWORK) as connection:
        connection.executemany("INSERT OR IGNORE INTO withdrawals VALUES (?)", zip(tokens))


def listed_as(study: Study, people: Iterable[str]) -> Row | None:
    """The `number` and `name` that the roster or a list has for any of these people."""
    return study.row(
        "SELECT number, name FROM (SELECT person, number, name FROM roster UNION ALL "
        f"SELECT person, number, name FROM draws) WHERE person IN {_LISTED} AND number <> ''",
        (json.dumps(list(people)),),
    )


# Queries, notes and back-checks


def messages(study: Study, kind: str = "") -> list[Row]:
    return study.rows("SELECT * FROM messages WHERE ? IN (kind, '') ORDER BY rowid", (kind,))


def open_messages(study: Study, station: str) -> list[Row]:
    """Those that await this computer's reply. A back-check's text says how to find its worker."""
    worker = """SELECT number || ' ' || name || iif(father = '', '', ' (' || father || ')')
        || rtrim(replace(replace(', ' || mine || ', ' || section || ', ' || shift,
            ', , ', ', '), ', , ', ', '), ', ')
        FROM {} WHERE person = messages.person"""
    return study.rows(
        f"""SELECT id, interview, kind, reply_to, station, person,
            coalesce(nullif(text, ''), ({worker.format("roster")}), ({worker.format("draws")}), '')
                AS text,
            author, at
        FROM messages WHERE station = ? AND kind NOT IN ('note', 'reply')
            AND id NOT IN (SELECT reply_to FROM messages) ORDER BY rowid""",
        (station,),
    )


def count_office_messages(study: Study) -> int:
    return int(study.value("SELECT count(*) FROM messages WHERE kind NOT IN ('note', 'reply')"))


def add_message(study: Study, given: Mapping[str, str]) -> None:
    usual = {
        "id": uuid.uuid4().hex,
        "station": study.station,
        "author": study.operator,
        "at": now(),
    }
    message = usual | dict(given)
    with study.transaction(Topic.FIELDWORK) as connection:
        connection.execute(
            f"INSERT INTO messages ({', '.join(message)}) VALUES (:{', :'.join(message)})", message
        )


def own_revisions(study: Study, round_name: str) -> list[Row]:
    """Those of the real interviews that were keyed in on this computer, oldest first.

    They are of that round or, on a laptop, unsent.
    """
    return study.rows(
        "SELECT interview, person, respondent_id, saved_at, id NOT IN sent AS unsent "
        "FROM revisions "
        "WHERE station = ? AND source <> 'import' AND NOT practice AND (round = ? OR ? "
        "AND interview IN (SELECT interview FROM revisions WHERE id NOT IN sent)) ORDER BY rowid",
        (study.station, round_name, not study.at_office),
    )


def named_by(study: Study, laptop: str) -> set[str]:
    """Those whom the laptop interviewed, and who agreed to be named."""
    sql = "SELECT person FROM revisions WHERE station = ? AND respondent_id <> ''"
    return set(study.column(sql, (laptop,)))


def decisions_on(study: Study, laptop: str) -> dict[str, str]:
    """The officer's decision on each of a laptop's interviews that has one."""
    sql = (
        "SELECT interview, decision FROM reviews JOIN revisions USING (interview) WHERE station = ?"
    )
    return dict(study.rows(sql, (laptop,)))
