"""Where the fieldwork stands, as the officer sees it."""

from dataclasses import dataclass

import pandas as pd

from core.fieldwork import store
from core.fieldwork.lists import ListedWorker, worker_list
from core.fieldwork.packs import outdated_packs
from core.fieldwork.receipts import MergeReceipt, past_merges
from core.fieldwork.supervision.back_checks import (
    CheckFinding,
    back_check_results,
    failed_back_checks,
)
from core.fieldwork.supervision.field_checks import field_checks
from core.fieldwork.supervision.queries import Purpose, threads
from core.i18n import Message, phrases
from core.study.study import Study
from core.survey.form.versions import current_round, round_title
from core.survey.records.cases import conflicts
from core.survey.records.listing import GROUP_ONLY
from core.survey.records.rounds import round_titles
from core.survey.sampling.assignment import laptop_names, planned_mines
from core.survey.sampling.calls import State
from core.survey.sampling.tally import Tally, tally

_PURPOSES = {
    "note": Message("Note"),
    "query": Message("Query"),
    "sent_back": Message("Sent back"),
    "back_check": Message("Back-check"),
}
_FAILED = {
    CheckFinding.DIFFERS: Message("The designation, age or experience differs"),
    CheckFinding.DENIED: Message("The worker says that there was no interview"),
}

NO_PACK, OUTDATED, UP_TO_DATE = (
    Message("Not made yet"),
    Message("Needs a new one"),
    Message("Up to date"),
)


@dataclass(frozen=True)
class Supervision:
    by_interviewer: pd.DataFrame
    by_day: pd.DataFrame
    queries: pd.DataFrame
    """Queries, notes and failed back-checks, newest first."""
    back_checks_waiting: int
    back_checks_failed: int
    """Those on which the officer has yet to decide."""


@dataclass(frozen=True)
class OfficeView:
    round: str
    tally: Tally
    rounds: dict[str, Tally]
    """Every round's, the current one too."""
    supervision: Supervision
    roster_size: int
    mines: list[str]
    workers: list[ListedWorker]
    laptops: pd.DataFrame
    """The tally's columns, and `mine`, `pack` and `last_merged`, for laptops alone."""
    merges: list[MergeReceipt]
    conflicts: int

    @property
    def advice(self) -> str:
        """What the officer should do next, if anything."""
        packs = self.laptops.loc[self.laptops["laptop"].isin(self.postings), "pack"]
        if failed := self.supervision.back_checks_failed:
            return Message(
                "{count:,} interview failed a back-check. Keep or exclude each under Responses; "
                "until then it counts.",
                "{count:,} interviews failed a back-check. Keep or exclude each under Responses; "
                "until then it counts.",
                count=failed,
            )
        strata = self.tally.strata
        if len(short := strata[(strata["short"] > 0) & (strata["undrawn"] > 0)]):
            return Message(
                "The reserves have run out in {groups}. Draw the sample again, changing only the "
                "reserves, then make new packs.",
                groups="; ".join(short["stratum"]),
            )
        if self.tally.remaining and not (len(packs) or self.tally.interviewed):
            return Message(
                "Next, make a field pack for each laptop. You can also interview right here."
            )
        if outdated := int((packs == OUTDATED).sum()):
            return Message(
                "There is news for the laptops, such as a changed list, a query or a withdrawal. "
                "Make new field packs for {count:,} laptop.",
                "There is news for the laptops, such as a changed list, a query or a withdrawal. "
                "Make new field packs for {count:,} laptops.",
                count=outdated,
            )
        return ""

    @property
    def postings(self) -> dict[str, str]:
        """The laptops that share this round; before it is shared, all that are known."""
        return self.tally.plan.postings or dict.fromkeys(self.laptops["laptop"], "")


def office_view(study: Study, language: str = "en") -> OfficeView:
    counts, merges = tally(study, language=language), past_merges(study)
    return OfficeView(
        round_title(study, current_round(study)),
        counts,
        {
            title: counts if key == current_round(study) else tally(study, key, language)
            for key, title in round_titles(study).items()
        },
        _supervision(study),
        store.count(study, "roster"),
        planned_mines(study),
        worker_list(study, counts.calls, language),
        _laptop_table(study, counts, merges),
        merges,
        len(conflicts(study)),
    )


def headline(counts: Tally) -> str:
    """The answer to "how far are we?" in a sentence or two."""
    if not counts.target:
        return Message(
            "{count:,} interview so far, with no target set.",
            "{count:,} interviews so far, with no target set.",
            count=counts.interviewed,
        )
    if not counts.remaining:
        met = Message(
            "Every group has met its target, with {count:,} interview.",
            "Every group has met its target, with {count:,} interviews.",
            count=counts.interviewed,
        )
        due = sum(call.state is State.DUE for call in counts.calls)
        unseen = Message("Of the workers who were drawn, {due:,} are still to be seen.", due=due)
        return phrases(met, unseen if due else "")
    done, left = counts.interviewed, counts.remaining
    parts = [
        Message(
            "{done:,} of {target:,} planned interviews are in.", done=done, target=counts.target
        )
    ]
    if not done:
        return parts[0]
    if extra := counts.surplus:
        parts.append(
            Message(
                "With {extra:,} outside the plan, {left:,} are still to do.", extra=extra, left=left
            )
        )
    used_up = (counts.strata["short"] > 0) & (counts.strata["undrawn"] <= 0)
    if groups := "; ".join(counts.strata["stratum"][used_up]):
        parts.append(Message("Nobody is left to draw in {groups}.", groups=groups))
    lag = (counts.strata["remaining"] / counts.strata["target"])[~used_up]
    if lag.gt(0).any():
        group, left = counts.strata.loc[lag.idxmax(), ["stratum", "remaining"]]
        parts.append(
            Message("Furthest behind: {group}, with {left:,} to go.", group=group, left=left)
        )
    return phrases(*parts)


def _supervision(study: Study) -> Supervision:
    checks = back_check_results(study, current_round(study))
    rows = [
        (
            t.interview,
            t.respondent_id,
            t.purpose,
            t.text,
            Message("Waiting") if t.waiting else t.reply,
            t.at,
            t.interviewer,
        )
        for t in threads(study)
    ]
    rows += [
        (
            c.interview,
            c.respondent_id,
            Purpose.BACK_CHECK,
            _FAILED[c.finding],
            "",
            "",
            c.respondent_id and c.interviewer,
        )
        for c in checks
        if c.finding in _FAILED
    ]
    columns = ["interview", "respondent", "kind", "text", "reply", "at", "interviewer"]
    queries = pd.DataFrame(rows[::-1], columns=columns, dtype="str")
    queries["respondent"] = queries["respondent"].replace("", GROUP_ONLY)
    queries["kind"] = queries["kind"].map(_PURPOSES)
    waiting = sum(check.finding is CheckFinding.WAITING for check in checks)
    totals, days = (_checks_by_round(study, by_day) for by_day in (False, True))
    return Supervision(totals, days, queries, waiting, len(failed_back_checks(study)))


def _checks_by_round(study: Study, by_day: bool) -> pd.DataFrame:
    """The latest round first. With one round there is no column for it."""
    titles = round_titles(study)
    tables = {titles[key]: field_checks(study, key, by_day) for key in reversed(titles)}
    table = pd.concat(tables, names=["round"]).reset_index("round", drop=len(titles) == 1)
    return table.reset_index(drop=True)


def _laptop_table(study: Study, counts: Tally, merges: list[MergeReceipt]) -> pd.DataFrame:
    names = laptop_names(study)
    packs = dict.fromkeys(store.packs(study), UP_TO_DATE)
    packs |= dict.fromkeys(outdated_packs(study), OUTDATED)
    merged = {file.laptop: merge.at[:16] for merge in reversed(merges) for file in merge.files}
    table = counts.laptops.set_index("laptop").reindex(names, fill_value=0)
    table["mine"] = [counts.plan.postings.get(name, "") for name in names]
    table["pack"] = [packs.get(name, NO_PACK) for name in names]
    table["last_merged"] = [merged.get(name, "") for name in names]
    return table.assign(laptop=names).rename_axis(None)
