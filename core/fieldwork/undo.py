"""Undoing merges, the latest first."""

from dataclasses import dataclass

from core.errors import MineRiskError
from core.fieldwork import store
from core.fieldwork.receipts import MergeReceipt
from core.study.backups import back_up, enforce_withdrawals
from core.study.study import Study
from core.survey.form.versions import current_round
from core.survey.store import revisions as stored
from core.text import counted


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
    study.require_office()
    if not (merges := store.merges(study)):
        raise MineRiskError("There is no merge to undo.")
    back_up(study, "before undoing a merge")
    with study.transaction():
        brought = store.drop_merge(study, merges[0]["number"])
        brought["revisions"], kept = _not_built_on(study, set(brought["revisions"]))
        removed = store.take_back(study, brought, current_round(study))
        enforce_withdrawals(study)  # A mended number or a narrowed consent stays so.
        undone = Undone(MergeReceipt.from_json(merges[0]["receipt"]), removed, kept)
        study.log("Undid a merge", undone.text())
    return undone


def _not_built_on(study: Study, brought: set[str]) -> tuple[list[str], int]:
    """Those of the revisions that can go, and the number of interviews whose revisions cannot."""
    rows = store.lineage(study)
    parents = {row["id"]: row["parents"].split() for row in rows}
    interview_of = {row["id"]: row["interview"] for row in rows}
    # A decision to exclude would go with its interview, which the next merge would bring back.
    reviewed = stored.reviews(study).keys() - {interview_of[r] for r in parents.keys() - brought}
    unvisited = [r for r in parents if r not in brought or interview_of[r] in reviewed]
    needed = set(unvisited)
    while unvisited:
        earlier = set(parents.get(unvisited.pop(), ())) - needed
        needed |= earlier
        unvisited += earlier
    kept = {interview_of[r] for r in brought & needed & parents.keys()}
    return sorted(brought - needed), len(kept)
