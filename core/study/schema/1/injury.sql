-- The columns after `stage` are those of core.injury.fields.
CREATE TABLE incidents (
    id               INTEGER PRIMARY KEY AUTOINCREMENT, -- the log cites it, so none is used twice
    stage            INTEGER NOT NULL, -- core.injury.incidents.Stage
    document_no      TEXT,
    date             TEXT,
    narrative        TEXT NOT NULL,
    outcome          TEXT,
    days_lost        REAL,
    days_restricted  REAL,
    body_part        TEXT,
    nature           TEXT,
    accident_type    TEXT,
    subunit          TEXT,
    mine_type        TEXT,
    classification   TEXT,
    activity         TEXT,
    injury_source    TEXT,
    occupation       TEXT,
    mine             TEXT,
    accident_time    REAL,
    shift_start      REAL,
    total_experience REAL,
    mine_experience  REAL,
    job_experience   REAL
) STRICT;

-- Every way in which an incident has been told, so that a file still finds it after an edit.
CREATE TABLE tellings (
    incident INTEGER NOT NULL REFERENCES incidents (id) ON DELETE CASCADE,
    story    BLOB NOT NULL,    -- a hash of the date and the narrative
    mine     TEXT NOT NULL,    -- or empty
    minute   INTEGER NOT NULL, -- of the day, or -1
    PRIMARY KEY (incident, story, mine, minute)
) STRICT, WITHOUT ROWID;

-- With no row in use, the study predicts with the starter model.
CREATE TABLE injury_models (
    number     INTEGER PRIMARY KEY AUTOINCREMENT,
    in_use     INTEGER NOT NULL DEFAULT 0,
    trained_at TEXT NOT NULL,
    incidents  INTEGER NOT NULL,
    verdict    TEXT NOT NULL -- how it compared with the model then in use
) STRICT;

-- Apart, so that choosing a model does not write its megabytes again.
CREATE TABLE injury_model_files (
    number  INTEGER PRIMARY KEY REFERENCES injury_models (number) ON DELETE CASCADE,
    content BLOB NOT NULL
) STRICT;
