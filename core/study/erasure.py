"""Carrying out withdrawals, mended employee numbers and narrowed consent in one file.

Whom a withdrawal reaches is worked out afresh from facts that only ever accumulate: withdrawals,
amendments, and the person that each interview was entered under. So copies of a study agree
whatever the order in which they learn of them. A copy that erased an interview under a mistyped
number takes it in again, from any copy that still has it, once it learns of the right number.

A number that stands on two interviews of one round may be two workers'. Such interviews are set
aside, out of every table and result, until a withdrawal code or a mended number says whose each is.
"""

import json
from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from core.study.connection import Row
from core.study.study import Study, Topic

PERMANENT_TABLES = ("withdrawals", "erased", "erased_rounds", "amendments")

_LISTED = "(SELECT value FROM json_each(?))"
_IS_LATEST = """NOT EXISTS (SELECT 1 FROM revisions AS later
    WHERE later.interview = revisions.interview AND instr(later.parents, revisions.id))"""
_ROUNDS = f"""SELECT interview, iif(practice OR decision IS 'excluded' OR id IN (
        SELECT value FROM revisions AS later, json_each(
            '["' || replace(later.parents, ' ', '","') || '"]') WHERE later.parents <> ''
    ), '', round) AS round
    FROM revisions LEFT JOIN reviews USING (interview)
    WHERE interview IN {_LISTED} AND {_IS_LATEST}"""
"""The listed interviews' rounds; empty for practice, the excluded and the losers of a conflict."""


class Reach(NamedTuple):
    """What withdrawals cover."""

    people: set[str]
    """Keyed hashes."""
    interviews: set[str]
    """Ids, of those that are erased already too."""
    doubtful: set[str]
    """Those of them that may be another worker's, and are set aside in place of being erased."""


def reach_of(study: Study, tokens: Iterable[str] | None = None) -> Reach:
    """What withdrawing these keyed hashes and codes covers; by default, the study's withdrawals."""
    with study.reading():
        asked = set(study.column("SELECT token FROM withdrawals") if tokens is None else tokens)
        if not asked:
            return Reach(set(), set(), set())
        mended = _amended(study, "person")
        # Of two numbers that copies have mended one interview to, one is wrong.
        disputed = {interview for interview, numbers in mended.items() if len(numbers) > 1}
        by_code = _entered_under(study, "code", asked)
        coded = {interview for interview, _ in by_code}
        people = asked | {mended.get(i, [p])[0] for i, p in by_code if i not in disputed} - {""}
        owners = {i: p for i, p in _entered_under(study, "person", people) if i not in mended}
        owners |= {i: p for i, numbers in mended.items() for p in numbers if p in people}
        contested = _contested(study, {i: p for i, p in owners.items() if i not in disputed})
    doubtful = (contested | disputed & owners.keys()) - coded
    # If only a code led to the number, then the code's own interview may be the mistyped one.
    unsure = {owners[interview] for interview in contested - coded} - asked
    doubtful |= {interview for interview, owner in owners.items() if owner in unsure} - coded
    return Reach(people, coded | owners.keys(), doubtful)


def withdrawn_people(study: Study) -> set[str]:
    """The keyed hashes of everyone who has withdrawn, by number or by code."""
    return reach_of(study).people


def erased_interviews(study: Study) -> set[str]:
    """The ids of the interviews that withdrawals have erased or set aside."""
    return reach_of(study).interviews


def doubtful_interviews(study: Study) -> set[str]:
    """The ids of those that are set aside in this file."""
    doubtful = json.dumps(list(reach_of(study).doubtful))
    return set(study.column(f"SELECT id FROM interviews WHERE id IN {_LISTED}", (doubtful,)))


def mended_numbers(study: Study) -> dict[str, list[str]]:
    """By interview, the keyed hash that its mistyped number was mended to."""
    return _amended(study, "person")


def amend(study: Study, interview: str, field: str, value: str, number: str = "") -> None:
    """Record that an interview's `person` or `consent` is now `value`, for every copy to follow."""
    with study.transaction() as connection:
        connection.execute(
            "INSERT INTO amendments SELECT ?1, ?2, coalesce(max(turn), 0) + 1, ?3, ?4 "
            "FROM amendments WHERE interview = ?1 AND field = ?2",
            (interview, field, value, number),
        )


def dispute(study: Study, interview: str, people: Iterable[str]) -> None:
    """Record that an interview is with one of these people, and nobody has said which."""
    with study.transaction() as connection:
        connection.execute(
            "INSERT INTO amendments SELECT ?1, 'person', (SELECT coalesce(max(turn), 0) + 1 "
            "FROM amendments WHERE interview = ?1 AND field = 'person'), value, '' "
            "FROM json_each(?2)",
            (interview, json.dumps(list(people))),
        )


def erase_withdrawn(study: Study) -> int:
    """Apply the amendments and withdrawals, and return how many interviews that erased."""
    with study.transaction() as connection:
        changes = connection.total_changes
        reach = reach_of(study)
        people, reached, doubtful = (json.dumps(list(each)) for each in reach)
        interviews = json.dumps(list(reach.interviews - reach.doubtful))
        connection.execute(
            "INSERT OR IGNORE INTO erased SELECT interview, code, person FROM revisions "
            f"JOIN interviews ON interviews.id = interview WHERE interview IN {_LISTED}",
            (reached,),
        )
        connection.execute(f"INSERT OR IGNORE INTO erased_rounds {_ROUNDS}", (reached,))
        connection.execute(
            f"DELETE FROM drafts WHERE person IN {_LISTED} OR id IN {_LISTED}", (people, interviews)
        )
        erased: int = connection.execute(
            f"DELETE FROM interviews WHERE id IN {_LISTED}", (interviews,)
        ).rowcount
        connection.execute(
            f"DELETE FROM messages WHERE interview IN {_LISTED} OR person IN {_LISTED} "
            "AND (kind = 'back_check' OR interview NOT IN (SELECT id FROM interviews))",
            (interviews, people),
        )
        connection.execute(
            "UPDATE visits SET reason = '', come_back = '' "
            f"WHERE reason || come_back <> '' AND person IN {_LISTED}",
            (people,),
        )
        connection.execute(f"DELETE FROM posts WHERE person IN {_LISTED}", (people,))
        _apply_amendments(study, reach)
        # What still names a withdrawn person is the history of somebody else's mistyped number.
        connection.execute(
            "UPDATE revisions SET person = '', respondent_id = '' "
            f"WHERE person IN {_LISTED} AND interview NOT IN {_LISTED}",
            (people, doubtful),
        )
        if connection.total_changes > changes:
            study.touch(Topic.DRAFTS, Topic.INTERVIEWS, Topic.RISK, Topic.FIELDWORK)
    return erased


def copy_rows(source: Study, target: Study, *tables: str) -> None:
    """Add to `target` the rows of `tables` that only `source` has."""
    with target.transaction() as connection:
        for table in tables:
            if rows := source.rows(f"SELECT * FROM {table}"):
                marks = ", ".join("?" * len(rows[0]))
                connection.executemany(f"INSERT OR IGNORE INTO {table} VALUES ({marks})", rows)


def pass_on_withdrawals(source: Study, target: Study) -> int:
    """Tell `target` of `source`'s withdrawals and amendments, and carry them out there."""
    with target.transaction():
        copy_rows(source, target, *PERMANENT_TABLES)
        return erase_withdrawn(target)


def coded_interviews(study: Study, person: str) -> set[str]:
    """The interviews, entered under this person, that were withdrawn by their codes."""
    codes = set(study.column("SELECT token FROM withdrawals"))
    mended = _amended(study, "person")
    coded = _entered_under(study, "code", codes)
    return {interview for interview, p in coded if mended.get(interview, [p]) == [person]}


def _contested(study: Study, owners: dict[str, str]) -> set[str]:
    """Those of the interviews that share their owner and their round with another."""
    listed = json.dumps(list(owners))
    rows = study.rows(
        f"{_ROUNDS} UNION SELECT interview, round FROM erased_rounds WHERE interview IN {_LISTED}",
        (listed, listed),
    )
    uncounted = {interview for interview, round_name in rows if not round_name}
    rivals = defaultdict(set)
    for interview, round_name in rows:
        if interview not in uncounted:
            rivals[owners[interview], round_name.casefold()].add(interview)
    return {interview for group in rivals.values() if len(group) > 1 for interview in group}


def _entered_under(study: Study, column: str, values: set[str]) -> list[Row]:
    """Each interview, here or erased, whose `code` or `person` is listed; and its person."""
    return study.rows(
        "SELECT interview, person FROM revisions JOIN interviews ON interviews.id = interview "
        f"WHERE {column} IN {_LISTED} "
        f"UNION SELECT interview, person FROM erased WHERE {column} IN {_LISTED}",
        [json.dumps(list(values))] * 2,
    )


def _amended(study: Study, field: str) -> dict[str, list[str]]:
    """By interview, the field's latest value; or several, if copies amended it at the same turn."""
    latest = defaultdict(list)
    for interview, value in study.rows(
        "SELECT interview, value FROM amendments AS this WHERE field = ?1 AND turn = "
        "(SELECT max(turn) FROM amendments WHERE interview = this.interview AND field = ?1)",
        (field,),
    ):
        latest[interview].append(value)
    return dict(latest)


def _apply_amendments(study: Study, reach: Reach) -> None:
    """Bring the latest revisions into line, in a copy that lacks the revision that amended them."""
    narrowed = [i for i, consents in _amended(study, "consent").items() if "group" in consents]
    mended = [(i, owners[0]) for i, owners in _amended(study, "person").items() if len(owners) == 1]
    with study.transaction() as connection:
        connection.execute(
            "UPDATE amendments SET number = '' "
            f"WHERE number <> '' AND (interview IN {_LISTED} OR value IN {_LISTED})",
            (json.dumps([*narrowed, *reach.interviews]), json.dumps(list(reach.people))),
        )
        connection.execute(
            f"""UPDATE revisions
            SET respondent_id = '', consent = iif({_IS_LATEST}, 'group', consent)
            WHERE interview IN {_LISTED} AND consent <> 'group'
                AND (respondent_id <> '' OR {_IS_LATEST})""",
            (json.dumps(narrowed),),
        )
        connection.executemany(
            f"""UPDATE revisions SET person = ?2, respondent_id = iif(consent = 'group', '',
                (SELECT max(number) FROM amendments WHERE interview = ?1 AND value = ?2))
            WHERE interview = ?1 AND person <> ?2 AND {_IS_LATEST}""",
            mended,
        )
