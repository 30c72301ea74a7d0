"""Carrying out withdrawals in one file.

What is erased depends only on the set of withdrawals and the set of revisions ever seen, so
copies of a study agree whatever the order in which they learn of either.
"""

from core.study.study import Study, Topic

PERMANENT_TABLES = ("withdrawals", "erased")

_WITHDRAWN_PEOPLE = """
    SELECT token AS person FROM withdrawals
    UNION SELECT person FROM erased WHERE person <> '' AND code IN withdrawals
    UNION SELECT person FROM revisions WHERE person <> '' AND interview IN (
        SELECT id FROM interviews WHERE code IN withdrawals)
"""

_WITHDRAWN_INTERVIEWS = f"""
    SELECT interview FROM erased
    UNION SELECT id FROM interviews WHERE code IN withdrawals
    UNION SELECT interview FROM revisions WHERE person IN ({_WITHDRAWN_PEOPLE})
"""


def withdrawn_people(study: Study) -> set[str]:
    """The keyed hashes of everyone who has withdrawn, by number or by code."""
    return set(study.column(_WITHDRAWN_PEOPLE))


def erased_interviews(study: Study) -> set[str]:
    """The ids of the interviews that withdrawals have erased."""
    return set(study.column("SELECT interview FROM erased"))


def erase_withdrawn(study: Study) -> int:
    """Erase every withdrawn interview and draft, and return how many interviews that was."""
    with study.transaction() as connection:
        connection.execute(f"""
            INSERT OR IGNORE INTO erased
            SELECT interview, code, person
            FROM revisions JOIN interviews ON interviews.id = interview
            WHERE interview IN ({_WITHDRAWN_INTERVIEWS})
        """)
        drafts = connection.execute(f"""
            DELETE FROM drafts
            WHERE person IN ({_WITHDRAWN_PEOPLE}) OR id IN (SELECT interview FROM erased)
        """).rowcount
        interviews: int = connection.execute(
            "DELETE FROM interviews WHERE id IN (SELECT interview FROM erased)"
        ).rowcount
        if drafts or interviews:
            study.touch(Topic.DRAFTS, Topic.INTERVIEWS, Topic.RISK, Topic.FIELDWORK)
    return interviews


def copy_rows(source: Study, target: Study, *tables: str) -> None:
    """Add to `target` the rows of `tables` that only `source` has."""
    with target.transaction() as connection:
        for table in tables:
            if rows := source.rows(f"SELECT * FROM {table}"):
                marks = ", ".join("?" * len(rows[0]))
                connection.executemany(f"INSERT OR IGNORE INTO {table} VALUES ({marks})", rows)


def pass_on_withdrawals(source: Study, target: Study) -> int:
    """Tell `target` of `source`'s withdrawals and carry them out there."""
    with target.transaction():
        copy_rows(source, target, *PERMANENT_TABLES)
        return erase_withdrawn(target)
