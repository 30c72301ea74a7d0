-- Group-only interviews that were first exported together. See core.survey.exchange.batches.
CREATE TABLE export_batches (
    id         TEXT PRIMARY KEY, -- random
    interviews TEXT NOT NULL     -- JSON: their ids, which must outlive the undoing of a merge
) STRICT;

-- Release 1.0.0 could export whatever the study already holds.
INSERT INTO export_batches
SELECT 'format 1', json_group_array(id) FROM interviews HAVING count(*) > 0;
