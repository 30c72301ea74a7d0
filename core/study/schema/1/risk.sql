-- Every risk model that was trained and not deleted. A laptop holds at most one.
CREATE TABLE risk_models (
    number           INTEGER PRIMARY KEY AUTOINCREMENT,
    summary          TEXT NOT NULL, -- JSON: settings, factor keys and the check; nothing per person
    in_use           INTEGER NOT NULL DEFAULT 0,
    lost_respondents INTEGER NOT NULL DEFAULT 0, -- someone whom it learned from has been deleted
    lost_track       INTEGER NOT NULL DEFAULT 0  -- and not by a withdrawal, so they may return
) STRICT;
CREATE UNIQUE INDEX one_risk_model_in_use ON risk_models (in_use) WHERE in_use;

-- Fold -1 is the model itself. Each of the others never saw the people of that fold.
CREATE TABLE risk_folds (
    model    INTEGER NOT NULL REFERENCES risk_models (number) ON DELETE CASCADE,
    fold     INTEGER NOT NULL,
    metadata TEXT NOT NULL, -- JSON
    arrays   BLOB NOT NULL, -- .npz, numbers only
    PRIMARY KEY (model, fold)
) STRICT;

-- Whom each model learned from.
CREATE TABLE risk_rows (
    model       INTEGER NOT NULL REFERENCES risk_models (number) ON DELETE CASCADE,
    interview   TEXT NOT NULL REFERENCES interviews (id) ON DELETE CASCADE,
    person      TEXT NOT NULL,
    fingerprint INTEGER NOT NULL, -- of the answers as they were then
    fold        INTEGER NOT NULL, -- -1 if the check was skipped
    score       BLOB NOT NULL,    -- from that fold's model: eight doubles, or empty
    PRIMARY KEY (model, interview)
) STRICT, WITHOUT ROWID;
CREATE INDEX risk_rows_by_interview ON risk_rows (interview);

CREATE TRIGGER mark_risk_model_for_retraining AFTER DELETE ON risk_rows BEGIN
    UPDATE risk_models SET lost_respondents = 1 WHERE number = old.model AND NOT lost_respondents;
    UPDATE risk_models SET lost_track = 1 WHERE number = old.model AND NOT lost_track
        AND NOT EXISTS (SELECT 1 FROM erased WHERE interview = old.interview);
END;
