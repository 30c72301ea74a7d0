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

-- What each import did to each row, in the order in which it was done.
CREATE TABLE import_changes (
    id          INTEGER PRIMARY KEY,
    import      INTEGER NOT NULL REFERENCES imports (number) ON DELETE CASCADE,
    table_name  TEXT NOT NULL,
    key         TEXT NOT NULL, -- JSON: the row's primary key, as an array
    action      TEXT NOT NULL CHECK (action IN ('added', 'changed', 'removed', 'repeated')),
    before      TEXT,          -- JSON: the cells that were changed or removed
    after       TEXT,          -- JSON: what the changed cells became
    fingerprint INTEGER        -- of an added row, which shows whether it was edited since
) STRICT;

CREATE TRIGGER forget_withdrawn_in_imports AFTER INSERT ON withdrawals BEGIN
    DELETE FROM import_changes
    WHERE action = 'removed' AND table_name = 'roster' AND key = json_array(new.token);
END;
CREATE INDEX import_changes_removed ON import_changes (key) WHERE action = 'removed';
