"""Undoing merges, the latest first."""

import json
from dataclasses import dataclass

from core.errors import MineRiskError
from core.fieldwork.receipts import MergeReceipt
from core.study.backups import back_up, enforce_withdrawals
from core.study.study import Study, Topic
from core.survey.form.versions import current_round
from core.survey.sampling.plan import require_office
from core.text import counted

_LISTED = "(SELECT value FROM json_each(?))"


@dataclass(frozen=True)
class Undone:
    receipt: MergeReceipt
    removed: int
    kept: int
    """Interviews of that merge that have been corrected, settled or reviewed since."""

    def text(self) -> str:
        removed = counted(self.removed, "interview")
        lines = [f"The merge of {self.receipt.at} is undone: {removed} taken out."]
        if self.kept:
            lines.append(f"Kept, as they were corrected or reviewed here since: {self.kept:,}.")
        if self.receipt.withdrawals:
            lines.append("Its withdrawals stay in force.")
        return " ".join(lines)


def undo_merge(study: Study) -> Undone:
    """Take out what the latest merge brought, but for withdrawals and what was worked on since.

    Only the latest, because a later merge may have been offered the same interviews.
    """
    require_office(study)
    latest = study.rows("SELECT number, receipt, brought FROM merges ORDER BY number DESC LIMIT 1")
    if not latest:
        raise MineRiskError("There is no merge to undo.")
    number, receipt, brought = latest[0][0], latest[0][1], json.loads(latest[0][2])
    back_up(study, "before undoing a merge")
    with study.transaction(Topic.FORM, Topic.INTERVIEWS, Topic.FIELDWORK, Topic.RISK) as connection:
        connection.executemany(
            "DELETE FROM reviews "
            "WHERE (interview, decision, reason, author, saved_at) = (?, ?, ?, ?, ?)",
            brought.get("reviews", ()),
        )
        doomed, kept = _not_built_on(study, set(brought["revisions"]))
        connection.execute(f"DELETE FROM revisions WHERE id IN {_LISTED}", (json.dumps(doomed),))
        removed = connection.execute(
            "DELETE FROM interviews WHERE id NOT IN (SELECT interview FROM revisions)"
        ).rowcount
        connection.execute(
            f"DELETE FROM visits WHERE id IN {_LISTED}", (json.dumps(brought["visits"]),)
        )
        connection.execute(
            f"DELETE FROM forms WHERE id IN {_LISTED} AND id NOT IN (SELECT form FROM revisions) "
            "AND NOT EXISTS (SELECT 1 FROM drafts WHERE instr(state, forms.id))",
            (json.dumps(brought["forms"]),),
        )
        connection.execute(
            f"DELETE FROM rounds WHERE name IN {_LISTED} AND name <> ? AND name NOT IN ("
            "SELECT round FROM revisions UNION SELECT round FROM visits "
            "UNION SELECT round FROM plans)",
            (json.dumps(brought["rounds"]), current_round(study)),
        )
        enforce_withdrawals(study)  # A mended number or a narrowed consent stays so.
        connection.execute("DELETE FROM merges WHERE number = ?", (number,))
        undone = Undone(MergeReceipt.from_json(receipt), removed, kept)
        study.log("Undid a merge", undone.text())
    return undone


def _not_built_on(study: Study, brought: set[str]) -> tuple[list[str], int]:
    """Those of the revisions that can go, and the number of interviews whose revisions cannot."""
    rows = study.rows("SELECT id, parents, interview FROM revisions")
    parents = {revision: replaced.split() for revision, replaced, _ in rows}
    # A decision to exclude would go with its interview, which the next merge would bring back.
    reviewed = set(study.column("SELECT interview FROM reviews"))
    reviewed -= {interview for revision, _, interview in rows if revision not in brought}
    unvisited = [r for r, _, interview in rows if r not in brought or interview in reviewed]
    needed = set(unvisited)
    while unvisited:
        earlier = set(parents.get(unvisited.pop(), ())) - needed
        needed |= earlier
        unvisited += earlier
    kept = {interview for r, _, interview in rows if r in brought and r in needed}
    return sorted(brought - needed), len(kept)
