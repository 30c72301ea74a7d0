-- The staff list. It stays at the office, and nothing joins it to answers.
CREATE TABLE roster (
    person      TEXT PRIMARY KEY, -- the keyed hash of the employee number
    number      TEXT NOT NULL,
    name        TEXT NOT NULL,
    designation TEXT NOT NULL,
    mine        TEXT NOT NULL
) STRICT, WITHOUT ROWID;

-- A round's sample or quotas: how it was made, its strata, and each laptop's share of them.
CREATE TABLE plans (
    round      TEXT PRIMARY KEY COLLATE NOCASE,
    definition TEXT NOT NULL -- JSON
) STRICT;

-- The drawn workers and their reserves, in the order in which they are called.
CREATE TABLE draws (
    round       TEXT NOT NULL COLLATE NOCASE,
    place       INTEGER NOT NULL,
    person      TEXT NOT NULL,
    number      TEXT NOT NULL,
    name        TEXT NOT NULL,
    designation TEXT NOT NULL,
    mine        TEXT NOT NULL,
    laptop      TEXT NOT NULL,    -- empty until assigned
    seen        INTEGER NOT NULL, -- in a pack: the office already has this worker's interview
    PRIMARY KEY (round, place)
) STRICT, WITHOUT ROWID;

-- Refusals and absences. Never updated: merging is a union, and a worker's highest turn holds.
CREATE TABLE visits (
    id      TEXT PRIMARY KEY,
    round   TEXT NOT NULL COLLATE NOCASE,
    person  TEXT NOT NULL, -- empty for someone who gave no number
    turn    INTEGER NOT NULL,
    outcome TEXT NOT NULL CHECK (outcome IN ('refused', 'absent', 'again')),
    station TEXT NOT NULL
) STRICT;
CREATE INDEX visits_by_person ON visits (round, person);

-- Only the office's file has rows here. A restore keeps them.
CREATE TABLE laptops (
    name       TEXT PRIMARY KEY COLLATE NOCASE,
    passphrase TEXT NOT NULL,
    key        TEXT NOT NULL -- the raw key and the salt, in hex
) STRICT;

-- The last pack made for each laptop.
CREATE TABLE packs (
    laptop   TEXT PRIMARY KEY COLLATE NOCASE,
    made_at  TEXT NOT NULL,
    contents TEXT NOT NULL -- a hash, which shows when a new pack is due
) STRICT;

-- The merges that stand, and what each brought, so that it can be undone.
CREATE TABLE merges (
    number  INTEGER PRIMARY KEY AUTOINCREMENT,
    receipt TEXT NOT NULL, -- JSON: counts and file names
    brought TEXT NOT NULL  -- JSON: for each table, the keys of the new rows
) STRICT;

-- On a laptop: the revisions, visits and withdrawals that the office has been given.
CREATE TABLE sent (
    id TEXT PRIMARY KEY
) STRICT, WITHOUT ROWID;
