"""Group-only rows enter exports in batches, so that no two exports differ by one person's."""

import pandas as pd

from core.privacy import SMALLEST_GROUP
from core.study.study import Study
from core.survey.records.interviews import Consent
from core.survey.records.responses import Responses
from core.survey.store import revisions as store


def batch_up(study: Study, responses: Responses) -> pd.Series:
    """For each counted group-only row, the number of its batch, or NaN while it waits for one.

    A round's new rows form a batch once they are five. Imported rows never wait, as whoever
    imported them has them in a file already, and for that reason they are no cover for others.
    """
    rows = responses.counted[responses.counted["consent"] == Consent.GROUP]
    rows = rows[["interview", "round"]].assign(confidential=responses.confidential[rows.index])
    with study.reading():
        batches = store.export_batches(study)
        new = rows[~rows["interview"].isin({each for batch in batches for each in batch})]
        for (_, confidential), together in new.groupby(["round", "confidential"]):
            if len(together) >= SMALLEST_GROUP or not confidential:
                batches.append(together["interview"].tolist())
                store.add_export_batch(study, batches[-1])
    return rows["interview"].map({each: n for n, batch in enumerate(batches) for each in batch})
