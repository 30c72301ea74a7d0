-- The imports that stand. See core.study.imports.
CREATE TABLE imports (
    number  INTEGER PRIMARY KEY AUTOINCREMENT,
    at      TEXT NOT NULL,
    who     TEXT NOT NULL,
    kind    TEXT NOT NULL,
    file    TEXT NOT NULL, -- empty for interviews, whose file may be named after a worker
    summary TEXT NOT NULL,
    detail  TEXT NOT NULL  -- JSON: what the importer wants to remember of this file
) STRICT;

-- What each import did to each row. All that one added to a table, or found there again, is
-- packed into one entry until something needs it row by row.
CREATE TABLE import_changes (
    import      INTEGER NOT NULL REFERENCES imports (number) ON DELETE CASCADE,
    turn        INTEGER NOT NULL, -- the import that did it, which may since have passed it on
    table_name  TEXT NOT NULL,
    action      TEXT NOT NULL CHECK (action IN ('added', 'changed', 'removed', 'repeated')),
    key         TEXT,    -- JSON: the row's primary key, as an array
    before      TEXT,    -- JSON: the cells that were changed or removed
    after       TEXT,    -- JSON: what the changed cells became
    fingerprint INTEGER, -- of an added row, which shows whether it was edited since
    packed      TEXT     -- JSON: for each row its fingerprint, followed by its key's values
) STRICT;

CREATE VIEW import_rows AS
    SELECT import, turn, table_name, action, key, fingerprint
    FROM import_changes WHERE packed IS NULL
    UNION ALL
    SELECT import, turn, table_name, action, json_remove(each.value, '$[0]'), each.value ->> 0
    FROM import_changes, json_each(packed) each;

CREATE TRIGGER forget_withdrawn_in_imports AFTER INSERT ON withdrawals BEGIN
    DELETE FROM import_changes
    WHERE action = 'removed' AND table_name = 'roster' AND key = json_array(new.token);
END;
CREATE INDEX import_changes_removed ON import_changes (key) WHERE action = 'removed';
