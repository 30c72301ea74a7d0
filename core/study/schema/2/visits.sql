-- Attempts to find a worker. Merging is a union, and a worker's highest turn holds.
CREATE TABLE new_visits (
    id          TEXT PRIMARY KEY,
    round       TEXT NOT NULL COLLATE NOCASE,
    person      TEXT NOT NULL, -- empty for someone who gave no number
    turn        INTEGER NOT NULL,
    outcome     TEXT NOT NULL CHECK (outcome IN ('refused', 'left', 'absent', 'later', 'again')),
    station     TEXT NOT NULL,
    reason      TEXT NOT NULL DEFAULT '',
    come_back   TEXT NOT NULL DEFAULT '', -- when to try again, such as a shift
    interviewer TEXT NOT NULL DEFAULT '',
    date        TEXT NOT NULL DEFAULT ''
) STRICT;
INSERT INTO new_visits (id, round, person, turn, outcome, station) SELECT * FROM visits;
DROP TABLE visits;
ALTER TABLE new_visits RENAME TO visits;
CREATE INDEX visits_by_person ON visits (round, person);

-- What helps to find a drawn worker, as the roster had it.
ALTER TABLE draws ADD COLUMN father TEXT NOT NULL DEFAULT '';
ALTER TABLE draws ADD COLUMN trade TEXT NOT NULL DEFAULT '';
ALTER TABLE draws ADD COLUMN shift TEXT NOT NULL DEFAULT '';
ALTER TABLE draws ADD COLUMN section TEXT NOT NULL DEFAULT '';
ALTER TABLE draws ADD COLUMN contractor TEXT NOT NULL DEFAULT '';
