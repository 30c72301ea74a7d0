"""What a merge did, or would do."""

from __future__ import annotations

import json
from dataclasses import dataclass

from core.fieldwork import store
from core.i18n import Message
from core.study.study import Study


@dataclass(frozen=True)
class FileReport:
    file: str
    laptop: str
    interviews: int
    added: int
    drafts: int
    problem: str
    outdated: bool = False


@dataclass(frozen=True)
class MergeReceipt:
    """Counts and file names only, since it outlives withdrawals."""

    at: str
    who: str
    files: list[FileReport]
    added: int
    """New interviews, without those made for practice."""
    practice: int
    corrected: int
    """Interviews that were here already and have new revisions."""
    visits: int
    withdrawals: bool
    erased: int
    """Interviews that were here, and that the laptops' withdrawals erased."""
    left_out: int
    """Interviews in the files whose respondents have withdrawn."""
    conflicts: int
    """All that await the officer afterwards."""
    new_conflicts: int
    reviews: int = 0
    """Decisions to keep or exclude, on interviews for which the office had none."""
    messages: int = 0
    incidents: int = 0
    """Logged or changed on a laptop."""
    incident_conflicts: int = 0
    alerts: int = 0
    """Incidents that are newly grave or of high potential."""
    other_rounds: int = 0
    """Of `added`, those that are not of the current round."""
    set_aside: int = 0
    """Interviews that share a withdrawn worker's number and round with another."""

    @property
    def changes(self) -> bool:
        new = (
            self.added + self.practice + self.corrected + self.visits + self.reviews + self.messages
        )
        return bool(new + self.incidents + self.set_aside) or self.withdrawals

    @property
    def problems(self) -> list[str]:
        return [report.problem for report in self.files if report.problem]

    @property
    def headline(self) -> str:
        if len(self.problems) == len(self.files):
            return Message("Nothing could be read")
        if not self.changes:
            return Message("Nothing new: what these files hold has been merged already")
        new = Message("{count:,} new interview", "{count:,} new interviews", count=self.added)
        if self.incidents:
            logged = Message("{count:,} incident", "{count:,} incidents", count=self.incidents)
            both = new, logged
            if self.alerts:
                logged = Message(
                    "{incidents} ({count:,} grave or high-potential)",
                    incidents=logged,
                    count=self.alerts,
                )
                both = logged, new
            new = Message("{one} and {other}", one=both[0], other=both[1]) if self.added else logged
        laptops = len({report.laptop for report in self.files if not report.problem})
        return Message(
            "{new} from {count:,} laptop", "{new} from {count:,} laptops", new=new, count=laptops
        )

    def details(self) -> list[str]:
        """Whatever else is worth saying, a line each, in words that suit a preview too."""
        counts = {
            Message("Of the new interviews, in another round than this one"): self.other_rounds,
            Message("Corrections to interviews already here"): self.corrected,
            Message("Incidents in conflict, to settle in the register"): self.incident_conflicts,
            Message("Attempts without an interview"): self.visits,
            Message("Notes, replies and back-checks"): self.messages,
            Message("Decisions to keep or exclude an interview"): self.reviews,
            Message("Practice interviews, which never count"): self.practice,
            Message("Interviews here that laptops' withdrawals erase, for good"): self.erased,
            Message("Left out, because the respondent has withdrawn"): self.left_out,
            Message("Set aside by a withdrawal, until you say under Responses whose each is"): (
                self.set_aside
            ),
            Message("New conflicts, such as a worker interviewed twice"): self.new_conflicts,
        }
        lines: list[str] = [
            Message("{what}: {count:,}.", what=w, count=n) for w, n in counts.items() if n
        ]
        if self.withdrawals:
            lines.append(
                Message("There are new withdrawals. New field packs pass them on to the laptops.")
            )
        if old := sorted({report.laptop for report in self.files if report.outdated}):
            lines.append(
                Message(
                    "Install this version of MineRisk on {laptops} before its next field pack.",
                    laptops=", ".join(old),
                )
            )
        if drafts := [report for report in self.files if report.drafts]:
            unfinished = Message(
                "Unfinished interviews are not merged: {where}. They come in once the interviewer "
                "finishes them and sends again. (If the laptop is lost, copy the file, make its "
                "name end in .minerisk, and open it.)",
                where=", ".join(f"{r.drafts:,} on {r.laptop} (in {r.file})" for r in drafts),
            )
            lines.append(unfinished)
        return lines

    def text(self) -> str:
        read = [
            f"{report.file} ({report.laptop}): {report.added:,} new of {report.interviews:,}."
            for report in self.files
            if not report.problem
        ]
        return "\n".join([f"{self.headline}.", *read, *self.details()])

    @classmethod
    def from_json(cls, text: str) -> MergeReceipt:
        data = json.loads(text)
        return cls(**data | {"files": [FileReport(**report) for report in data["files"]]})


def past_merges(study: Study) -> list[MergeReceipt]:
    """Those that changed something and have not been undone, newest first."""
    return [MergeReceipt.from_json(row["receipt"]) for row in store.merges(study)]
