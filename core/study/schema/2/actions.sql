-- What the officer has decided to do. None is deleted, so its place in the table is its number.
CREATE TABLE actions (
    id       TEXT PRIMARY KEY, -- a UUID, or for one that an incident opened, the kind and its key
    turn     INTEGER NOT NULL, -- how often it was changed: of two copies, the higher holds
    kind     TEXT NOT NULL,    -- empty, or what an incident calls for; then `text` names the incident
    text     TEXT NOT NULL,
    owner    TEXT NOT NULL,
    due      TEXT NOT NULL,    -- YYYY-MM-DD
    mine     TEXT NOT NULL,    -- empty for every mine
    trade    TEXT NOT NULL,    -- empty for every trade
    source   TEXT NOT NULL,    -- the advice or incident that it came from, if any
    state    TEXT NOT NULL CHECK (state IN ('open', 'done', 'dropped')),
    closed   TEXT,             -- the day on which it was done or dropped
    result   TEXT NOT NULL,    -- what was done, or why it was dropped
    attended INTEGER           -- a count, and never a list of people
) STRICT;
