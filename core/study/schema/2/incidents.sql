-- The rest of the official record: core.injury.register.fields.DETAILS. No model reads these.
ALTER TABLE incidents ADD COLUMN injured_name TEXT;
ALTER TABLE incidents ADD COLUMN injured_number TEXT;
ALTER TABLE incidents ADD COLUMN contractor TEXT;
ALTER TABLE incidents ADD COLUMN shift TEXT;
ALTER TABLE incidents ADD COLUMN cause_found TEXT;
ALTER TABLE incidents ADD COLUMN returned TEXT;
ALTER TABLE incidents ADD COLUMN remarks TEXT;
ALTER TABLE incidents ADD COLUMN own_class TEXT;
ALTER TABLE incidents ADD COLUMN alert TEXT;
ALTER TABLE incidents ADD COLUMN entered TEXT;
ALTER TABLE incidents ADD COLUMN suggested TEXT;
-- Shared by the people hurt in one accident. Null for a row that came from a file.
ALTER TABLE incidents ADD COLUMN event TEXT;
-- A deleted row stays, so that it can be brought back and no import adds it again.
ALTER TABLE incidents ADD COLUMN deleted INTEGER NOT NULL DEFAULT 0;

-- For a row that has revisions: their `incident`, the latest ones' ids, and whether those differ.
ALTER TABLE incidents ADD COLUMN uid TEXT;
ALTER TABLE incidents ADD COLUMN heads TEXT;
ALTER TABLE incidents ADD COLUMN conflict INTEGER NOT NULL DEFAULT 0;
CREATE UNIQUE INDEX incidents_by_uid ON incidents (uid) WHERE uid IS NOT NULL;

-- All that counting reads, so that it decrypts no narrative.
CREATE INDEX incidents_counted ON incidents (
    deleted, date, mine, document_no, event, accident_time, stage, outcome, days_lost, returned,
    alert, injured_name, body_part, nature, accident_type, classification, cause_found, subunit,
    occupation, shift, suggested
);

-- What people entered and changed by hand. Never updated: merging is a union.
CREATE TABLE incident_revisions (
    id       TEXT PRIMARY KEY,
    incident TEXT NOT NULL,    -- the same in every copy; for a row from a file, # and its id
    parents  TEXT NOT NULL,    -- the revisions that it replaces, set apart by spaces
    state    TEXT NOT NULL,    -- JSON: the row's columns
    gravity  INTEGER NOT NULL, -- of versions in conflict, the gravest counts until one is chosen
    at       TEXT NOT NULL,
    who      TEXT NOT NULL,
    station  TEXT NOT NULL,
    reason   TEXT NOT NULL
) STRICT;
CREATE INDEX incident_revisions_by_incident ON incident_revisions (incident);

-- What the starter model read in each narrative. It is derived, and filled when first needed.
CREATE TABLE incident_alerts (
    incident INTEGER PRIMARY KEY REFERENCES incidents (id) ON DELETE CASCADE,
    level    TEXT NOT NULL,
    hazard   TEXT NOT NULL
) STRICT;
CREATE TRIGGER forget_incident_alert AFTER UPDATE OF narrative, nature, suggested ON incidents
WHEN (new.narrative, new.nature, new.suggested) IS NOT (old.narrative, old.nature, old.suggested) BEGIN
    DELETE FROM incident_alerts WHERE incident = old.id;
END;

CREATE TABLE hours (
    mine    TEXT NOT NULL COLLATE NOCASE, -- empty for all of the study's mines together
    month   TEXT NOT NULL,                -- 2026-04
    hours   REAL NOT NULL,
    workers REAL,
    PRIMARY KEY (mine, month)
) STRICT;

-- A register that was kept in MSHA's classes goes on in them.
INSERT INTO settings SELECT 'injury_classes', '"msha"' WHERE (
    SELECT avg(outcome GLOB '[01][0-9]') FROM incidents
    WHERE coalesce(mine, '') NOT GLOB '[0-9][0-9][0-9][0-9][0-9][0-9][0-9]'
) > 0.5;
