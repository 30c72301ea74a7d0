-- Group-only interviews that were first exported together. See core.survey.exchange.batches.
CREATE TABLE export_batches (
    id         TEXT PRIMARY KEY, -- random
    interviews TEXT NOT NULL     -- JSON: their ids, which must outlive the undoing of a merge
) STRICT;
