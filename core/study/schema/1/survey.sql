-- Versions of the questionnaire. New interviews use the highest.
CREATE TABLE forms (
    id         TEXT PRIMARY KEY, -- a hash of the definition
    version    INTEGER NOT NULL,
    definition TEXT NOT NULL     -- JSON
) STRICT;

-- In the order in which they were started.
CREATE TABLE rounds (
    name TEXT PRIMARY KEY COLLATE NOCASE
) STRICT;

-- Whatever is stored about an interview refers to this table with ON DELETE CASCADE,
-- which is how a withdrawal reaches it.
CREATE TABLE interviews (
    id   TEXT PRIMARY KEY, -- a UUID
    code TEXT NOT NULL     -- the withdrawal code that the respondent is given
) STRICT;
CREATE INDEX interviews_by_code ON interviews (code);

-- Never updated: a correction is a new row. Merging is a union of these rows.
CREATE TABLE revisions (
    id            TEXT PRIMARY KEY,
    parents       TEXT NOT NULL, -- the revisions that this one replaces, separated by spaces
    author        TEXT NOT NULL,
    reason        TEXT NOT NULL,
    saved_at      TEXT NOT NULL,
    interview     TEXT NOT NULL REFERENCES interviews (id) ON DELETE CASCADE,
    form          TEXT NOT NULL REFERENCES forms (id),
    round         TEXT NOT NULL,
    consent       TEXT NOT NULL CHECK (consent IN ('group', 'individual')),
    person        TEXT NOT NULL, -- a keyed hash of the employee number, or empty
    respondent_id TEXT NOT NULL CHECK (consent = 'individual' OR respondent_id = ''),
    interviewer   TEXT NOT NULL,
    mine          TEXT NOT NULL,
    date          TEXT NOT NULL,
    source        TEXT NOT NULL,
    station       TEXT NOT NULL,
    seconds       REAL,
    practice      INTEGER NOT NULL,
    private       INTEGER NOT NULL,
    answers       TEXT NOT NULL  -- JSON: question key to answer
) STRICT;
CREATE INDEX revisions_by_interview ON revisions (interview, person);
CREATE INDEX revisions_by_person ON revisions (person, round);
CREATE INDEX revisions_with_parents ON revisions (parents) WHERE parents <> '';

-- Interviews under way. They stay on the laptop that started them.
CREATE TABLE drafts (
    id     TEXT PRIMARY KEY, -- becomes the interview's
    person TEXT NOT NULL,
    state  TEXT NOT NULL     -- JSON
) STRICT;

-- The officer's decisions on flagged interviews.
CREATE TABLE reviews (
    interview TEXT PRIMARY KEY REFERENCES interviews (id) ON DELETE CASCADE,
    decision  TEXT NOT NULL CHECK (decision IN ('kept', 'excluded')),
    reason    TEXT NOT NULL,
    author    TEXT NOT NULL,
    saved_at  TEXT NOT NULL
) STRICT, WITHOUT ROWID;

-- The next two tables only ever grow.
CREATE TABLE withdrawals (
    token TEXT PRIMARY KEY -- a person's keyed hash, or a withdrawal code
) STRICT, WITHOUT ROWID;

-- Which person each erased interview named, so that every copy of the study draws the same
-- conclusions from a withdrawal, whichever of the revisions it has seen.
CREATE TABLE erased (
    interview TEXT NOT NULL,
    code      TEXT NOT NULL,
    person    TEXT NOT NULL,
    PRIMARY KEY (interview, person)
) STRICT, WITHOUT ROWID;
