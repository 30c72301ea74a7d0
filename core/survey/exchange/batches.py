"""Exports give group-only rows' answers in batches, never one person's alone."""

from collections.abc import Iterator
from contextlib import contextmanager

import pandas as pd

from core.privacy import SMALLEST_GROUP
from core.study.erasure import erased_interviews
from core.study.study import Study
from core.survey.records.interviews import Consent
from core.survey.records.responses import Responses
from core.survey.store import revisions as store


@contextmanager
def batching(study: Study, responses: Responses) -> Iterator[pd.Series]:
    """For each counted group-only row, the number of its batch, or NaN while it waits for one.

    A round's new rows form a batch once they are five. Imported rows never wait, as whoever
    imported them has them in a file already, and for that reason they are no cover for others.
    The new batches are stored once the block has exported them.
    """
    rows = responses.counted[responses.counted["consent"] == Consent.GROUP]
    rows = rows[["interview", "round"]].assign(confidential=responses.confidential[rows.index])
    earlier = store.export_batches(study)
    unexported = rows[~rows["interview"].isin({each for batch in earlier for each in batch})]
    new = [
        together["interview"].tolist()
        for (_, confidential), together in unexported.groupby(["round", "confidential"])
        if len(together) >= SMALLEST_GROUP or not confidential
    ]
    numbers = {each: n for n, batch in enumerate(earlier + new) for each in batch}
    for each in _cover_for_undone(study, earlier, set(rows["interview"][rows["confidential"]])):
        del numbers[each]
    yield rows["interview"].map(numbers)
    for batch in new:
        store.add_export_batch(study, batch)


def _cover_for_undone(study: Study, batches: list[list[str]], confidential: set[str]) -> list[str]:
    """Where undoing a merge took a few rows from a batch, others wait with them to make five."""
    known, cover = store.interview_ids(study) | erased_interviews(study) if batches else set(), []
    for batch in batches:
        if 0 < (gone := sum(each not in known for each in batch)) < SMALLEST_GROUP:
            cover += sorted(confidential.intersection(batch))[: SMALLEST_GROUP - gone]
    return cover
