"""Merging returns into the office's study, as a union in one transaction, and undoing it."""

import json
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass

from core.errors import MineRiskError
from core.fieldwork import store
from core.fieldwork.receipts import FileReport, MergeReceipt
from core.fieldwork.returns import Return
from core.injury.register import history
from core.injury.store.revision_rows import conflicted as conflicted_incidents
from core.progress import SILENT, Progress
from core.study.backups import back_up, enforce_withdrawals
from core.study.erasure import doubtful_interviews, erased_interviews, withdrawn_people
from core.study.study import Study, Topic, now
from core.survey.form.versions import current_round
from core.survey.mines import tidy_mines
from core.survey.records.cases import all_cases, conflicts
from core.survey.records.interviews import Interview, Revision, Source, add_revisions
from core.survey.store import revisions as stored
from core.text import counted

_FROM_LAPTOPS = ("note", "reply")


class _Rehearsal(Exception):
    """Rolls a merge back once it has shown what it would do."""


def preview_merge(
    study: Study, returns: Sequence[Return], progress: Progress = SILENT
) -> MergeReceipt:
    """The receipt that `merge` would give. It merges and rolls back, so the two cannot differ."""
    with suppress(_Rehearsal), study.transaction():
        receipt = _unite(study, returns, progress)
        raise _Rehearsal
    return receipt


def merge(study: Study, returns: Sequence[Return], progress: Progress = SILENT) -> MergeReceipt:
    """Take in all that is new in the readable `returns`: all of it or, if stopped, none."""
    progress.report(0, "Backing up")
    back_up(study, "before a merge")
    return _unite(study, returns, progress.part(0.2, 1))


def _unite(study: Study, returns: Sequence[Return], progress: Progress) -> MergeReceipt:
    revisions = {revision.id: revision for each in returns for revision in each.revisions}
    for twin in _imported_here_too(study, revisions):
        del revisions[twin]
    conflicted = {r.id for case in conflicts(study) for r in case.revisions}
    with study.transaction(Topic.FORM, Topic.INTERVIEWS, Topic.FIELDWORK):
        history.prepare_merge(study)
        alerts_before = _alerts(study, returns)
        before, here_before = store.keys(study, store.MERGED), stored.interview_ids(study)
        doubtful_before = doubtful_interviews(study)
        withdrawn_before = store.count(study, "withdrawals")
        for done, each in enumerate(returns):
            progress.report(0.1 * done / len(returns), "Merging")
            for table, rows in each.rows.items():
                if table == "incident_revisions":
                    history.take_in_revisions(study, rows)
                elif table != "reviews":
                    store.insert(study, table, rows)
        add_revisions(study, [r for r in revisions.values() if r.id not in before["revisions"]])
        store.add_reviews(study, (row for each in returns for row in each.rows.get("reviews", ())))
        progress.report(0.6, "Looking for conflicts")
        brought = {t: keys - before[t] for t, keys in store.keys(study, store.MERGED).items()}
        sent = {row["id"] for each in returns for row in each.rows.get("incident_revisions", ())}
        brought["incident_revisions"] &= sent  # Not the office's own, made along the way.
        incidents = history.finish_merge(study, brought["incident_revisions"])
        tidy_mines(study)
        here, open_conflicts = stored.interview_ids(study), conflicts(study)
        offered = {revision.interview.id for revision in revisions.values()}
        practice = {r.interview.id for r in revisions.values() if r.interview.practice}
        changed = {revisions[each].interview.id for each in brought["revisions"]}
        this_round = current_round(study)
        in_this_round = {
            r.interview.id for r in revisions.values() if r.interview.round == this_round
        }
        doubtful = doubtful_interviews(study)
        added = changed - here_before - practice - doubtful
        receipt = MergeReceipt(
            at=now(),
            who=study.operator,
            files=_reports(returns, added, _drafts(study, returns) - here),
            added=len(added),
            other_rounds=len(added - in_this_round),
            practice=len((changed - here_before) & practice),
            corrected=len(changed & here_before),
            visits=len(brought["visits"]),
            incidents=incidents,
            alerts=len(_alerts(study, returns) - alerts_before),
            incident_conflicts=len(conflicted_incidents(study)),
            reviews=len(brought["reviews"]),
            messages=len(brought["messages"]),
            withdrawals=store.count(study, "withdrawals") > withdrawn_before,
            erased=len(here_before - here),
            set_aside=len(doubtful - doubtful_before),
            left_out=len(offered - here - here_before),
            conflicts=len(open_conflicts),
            new_conflicts=sum(
                conflicted.isdisjoint(r.id for r in case.revisions) for case in open_conflicts
            ),
        )
        if receipt.changes:
            store.add_merge(study, json.dumps(asdict(receipt)), brought)
            study.log("Merged returns", receipt.headline)
        # Should an older copy have taken this file's place, its packs must still count as later.
        if (issued := max((each.pack_issue for each in returns), default=0)) > study.generation:
            study.set_setting("generation", issued)
        progress.report(1, "Saving")
    return receipt


def _imported_here_too(study: Study, revisions: Mapping[str, Revision]) -> list[str]:
    """Those that came from a file that the office has imported as well, and were not edited."""

    def content(each: Interview) -> tuple[str, ...]:
        return each.person, each.round, each.consent, json.dumps(each.answers, sort_keys=True)

    edited = {r.interview.id for r in revisions.values() if r.parents}
    imported = {
        r.id: r.interview
        for r in revisions.values()
        if r.interview.source is Source.IMPORT and r.interview.person
    }
    here = {content(c.interview): c.interview.id for c in all_cases(study)} if imported else {}
    return [
        revision
        for revision, each in imported.items()
        if each.id not in edited and here.get(content(each), each.id) != each.id
    ]


def _alerts(study: Study, returns: Sequence[Return]) -> set[tuple[str, str]]:
    """The grave and high-potential incidents. It takes the model, so only if any may be new."""
    if not any(each.rows.get("incident_revisions") for each in returns):
        return set()
    from core.injury.figures.stored_alerts import alerted_incidents

    return {(each.key, each.alert) for each in alerted_incidents(study)}


def _reports(returns: Sequence[Return], new: set[str], drafts: set[str]) -> list[FileReport]:
    """An interview or a draft that several files hold is counted in the first of them."""
    reports = []
    for each in returns:
        held = {r.interview.id for r in each.revisions if not r.interview.practice}
        added = new & held
        new = new - added
        unfinished = drafts & each.drafts.keys()
        drafts = drafts - unfinished
        reports.append(
            FileReport(
                each.path.name,
                each.laptop,
                len(held),
                len(added),
                len(unfinished),
                each.problem,
                each.outdated,
            )
        )
    return reports


def _drafts(study: Study, returns: Sequence[Return]) -> set[str]:
    """The files' drafts, but for those that have since been withdrawn."""
    withdrawn = withdrawn_people(study)
    drafts = {d for each in returns for d, person in each.drafts.items() if person not in withdrawn}
    return drafts - erased_interviews(study)


@dataclass(frozen=True)
class Undone:
    receipt: MergeReceipt
    removed: int
    kept: int
    """Interviews of that merge that have been corrected, settled, reviewed or queried since."""
    incidents_kept: int = 0

    def text(self) -> str:
        removed = counted(self.removed, "interview")
        lines = [f"The merge of {self.receipt.at} is undone: {removed} taken out."]
        if self.kept:
            lines.append(f"Kept, as they were worked on here since: {self.kept:,}.")
        if self.receipt.incidents:
            gone = self.receipt.incidents - self.incidents_kept
            lines.append(f"Incidents put back as they were before it: {gone:,}.")
        if self.incidents_kept:
            lines.append(f"Incidents kept, being changed here since: {self.incidents_kept:,}.")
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
        logged = set(brought.get("incident_revisions", ()))
        brought["incident_revisions"] = history.not_built_on(study, logged)
        removed = store.take_back(study, brought, current_round(study))
        incidents = history.finish_merge(study, logged)
        tidy_mines(study)
        enforce_withdrawals(study)  # A mended number or a narrowed consent stays so.
        undone = Undone(MergeReceipt.from_json(merges[0]["receipt"]), removed, kept, incidents)
        study.log("Undid a merge", undone.text())
    return undone


def _not_built_on(study: Study, brought: set[str]) -> tuple[list[str], int]:
    """Those of the revisions that can go, and the number of interviews whose revisions cannot."""
    rows = store.lineage(study)
    parents = {row["id"]: row["parents"].split() for row in rows}
    interview_of = {row["id"]: row["interview"] for row in rows}
    # A decision to exclude would go with its interview, which the next merge would bring back.
    queried = {
        row["interview"] for row in store.messages(study) if row["kind"] not in _FROM_LAPTOPS
    }
    reviewed = (queried | stored.reviews(study).keys()) - {
        interview_of[r] for r in parents.keys() - brought
    }
    unvisited = [r for r in parents if r not in brought or interview_of[r] in reviewed]
    needed = set(unvisited)
    while unvisited:
        earlier = set(parents.get(unvisited.pop(), ())) - needed
        needed |= earlier
        unvisited += earlier
    kept = {interview_of[r] for r in brought & needed & parents.keys()}
    return sorted(brought - needed), len(kept)
